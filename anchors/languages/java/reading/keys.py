"""The Spring keys that an annotation asks for, and why the config files may not have one."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from anchors.languages.java.reading.evaluator import Evaluator
from anchors.languages.java.spring import placeholders
from anchors.languages.shared.keys import KeyRead, KeySource

# Set by the JVM or by Spring itself; a name in capitals is an environment variable.
_PROVIDED = re.compile(
    r"(?:java|os|random|local)\..*|user\.(?:dir|home|name|timezone|language|country)"
    r"|(?:file|line|path)\.(?:separator|encoding)|spring\.(?:profiles\..*|cloud\.client\..*)|[A-Z\d_]+"
)
_CONFIG_SERVER = re.compile(
    r"(?:nacos|consul|vault|zookeeper|polaris|starter|kubernetes.*)-config|config-client"
    r"|apollo-client|secrets-manager|parameter-store"
)


def keys_read(reader: Evaluator, annotation: Node) -> Iterator[KeyRead]:
    for key, has_default in placeholders(annotation):
        if not _PROVIDED.fullmatch(key) and not reader.resolver.keys(reader.path, key):
            doubt = "" if has_default else _set_elsewhere(reader, key)
            yield KeyRead(key, KeySource.FRAMEWORK, has_default, doubt=doubt)


def _set_elsewhere(reader: Evaluator, key: str) -> str:
    files = reader.project.files
    if any(map(_CONFIG_SERVER.search, reader.project.dependencies)):
        return "a config server may provide it"
    variables = {re.sub(r"\W", "_", each).upper() for each in (key, key.replace("-", ""))}
    # As in another properties file, `-Dkey=…`, `setProperty("key", …)` or a container's variables.
    names = "|".join(map(re.escape, (key, *variables)))
    setting = re.compile(rf"""(?:-D|(?<![\w.{{]))(?:{names})(?:\s*[=:]|["']\s*,|$)""", re.MULTILINE)
    for path in files.with_any_word({key, f"D{key}", *variables}):
        if not path.endswith(".md") and setting.search(files.text(path)):
            return f"{path} may set it"
    return ""
