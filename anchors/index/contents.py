"""What the index knows of a file: the facts of code, or the names and lines of config keys."""

from itertools import islice

from anchors.config.formats import format_of, read_config
from anchors.languages.facts import ConfigKey, FileFacts
from anchors.languages.parse import parse_facts
from anchors.languages.registry import dialect_of

# Past this many, a file is data rather than configuration.
MAX_KEYS = 2000
MAX_KEY_LENGTH = 200
# About that many keys. Reading all of each translation and fixture would slow a cold index.
MAX_JSON_BYTES = 100_000


def language_of(path: str) -> str | None:
    """The dialect of code, or the format of a config file."""
    if dialect := dialect_of(path):
        return dialect
    module = format_of(path)
    ending = path.rpartition(".")[2].lower()
    return module and (ending if ending in ("json", "toml") else module.rpartition(".")[2])


def is_config(path: str) -> bool:
    """Code may hold settings too, but the index knows those as symbols."""
    return not dialect_of(path) and format_of(path) is not None


def facts_in(path: str, content: bytes) -> FileFacts:
    """Never a config file's values or comments, which may be secrets."""
    if dialect := dialect_of(path):
        return parse_facts(dialect, content)
    if format_of(path) is None:
        return FileFacts()
    if len(content) > MAX_JSON_BYTES and format_of(path) == "json":
        content = content[:MAX_JSON_BYTES].rpartition(b",")[0]
    entries, problem = read_config(path, content)
    keys = (ConfigKey(entry.key, entry.line) for entry in entries if _is_name(entry.key))
    return FileFacts(config_keys=tuple(islice(keys, MAX_KEYS)), has_syntax_errors=bool(problem))


def _is_name(key: str) -> bool:
    """A sentence, such as a translation's key or the title of a task, is none."""
    return len(key) <= MAX_KEY_LENGTH and key.isprintable() and " " not in key
