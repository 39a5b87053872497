"""Names for a list's items and a command's options, which last when their neighbours change."""

import re
from dataclasses import replace
from functools import lru_cache

from anchors.config.tree import Fields, Node

MAX_NAME_LENGTH = 100
MAX_COMMAND_LENGTH = 4000
# The first of these that an item has is its name.
_NAMING_KEYS = (
    *("name", "Name", "id", "alias", "job_name", "alert", "record", "role", "repo", "uses"),
    *("topic", "queue", "host", "hostname", "hosts", "secretName", "package-ecosystem"),
    *("identifier", "server_name", "service_name", "cluster_name", "instance_name"),
)
_VARIABLE_LISTS = re.compile(r"(?i)(?:env|envs|environment|vars|labels|sysctls|literals|args)$")
_VARIABLE = re.compile(r"([A-Za-z_][\w.-]{0,99})=(?!=)(.*)|([A-Z][A-Z_\d]{1,63})", re.DOTALL)
_COMMANDS = re.compile(r"(?i)(?:args|arguments|command|flags|opts|options|entrypoint|execstart)$")
_WORD = re.compile(r"""(?:\{\{[^{}]*\}\}|"[^"]*"|'[^']*'|\S)+""")
# Not `-psecret`, whose value would become a name.
_OPTION = re.compile(
    r"""--([A-Za-z][\w.-]{0,79})(?:[=\ ](.*))?
    | -D([\w.-]{1,80})=(.*)
    | -(Xm[xsn]|Xss)(.+)
    | -(XX:\w{1,80})=(.*)
    | -([a-z][a-z._-]{2,79})=(.+)""",
    re.VERBOSE | re.DOTALL,
)
# `postgres -c max_connections=200`
_SETTERS = frozenset({"-c", "-o", "-e", "--set", "--env", "--conf"})


def named_items(name: str, items: list[Node]) -> tuple[list[str], dict[str, Node]]:
    """The plain values that have no name, and the items that have one."""
    plain = [item for item in items if isinstance(item.value, str)]
    named = Fields({})
    if plain and _VARIABLE_LISTS.search(name[-20:]) and all(map(_variable, plain)):
        for variable, node in filter(None, map(_variable, plain)):
            named.replace(variable, node)
        plain = []
    elif _is_command(name) or (plain and plain[0].text().startswith("--")):
        plain = _take_options(plain, named)
    unnamed = 0
    for item in items:
        if isinstance(item.value, str):
            continue
        item_name, node = _named(item)
        named.append(item_name or str(unnamed), node)
        unnamed += not item_name
    return [item.text() for item in plain], named.fields


def options_in(name: str, value: str, line: int) -> tuple[str, dict[str, Node]]:
    """A command line without its options, and those options."""
    if "-" not in value or len(value) > MAX_COMMAND_LENGTH or not _is_command(name):
        return value, {}
    if "\n" in value.strip():
        return value, {}
    named = Fields({})
    rest = _take_options([Node(line, word) for word in _WORD.findall(value)], named)
    return (" ".join(word.text() for word in rest) if named.fields else value), named.fields


@lru_cache(maxsize=4096)
def _is_command(name: str) -> bool:
    return bool(_COMMANDS.search(name[-20:]))


def _variable(item: Node) -> tuple[str, Node] | None:
    match = _VARIABLE.fullmatch(item.text())
    return (match[1] or match[3], replace(item, value=match[2] or "")) if match else None


def _take_options(words: list[Node], named: Fields) -> list[Node]:
    rest: list[Node] = []
    waiting = words[::-1]
    while waiting:
        word = waiting.pop()
        following = waiting[-1].text() if waiting else "-"
        if word.value in _SETTERS and "=" in following and (setting := _variable(waiting[-1])):
            named.gather(*setting)
            waiting.pop()
        elif match := _OPTION.fullmatch(word.text()):
            name, *given = (part for part in match.groups() if part is not None)
            if not given and not (following.startswith("-") and not following[1:].isdigit()):
                given = [waiting.pop().text()]
            named.gather(name, replace(word, value=given[0].strip("\"'") if given else "true"))
        else:
            rest.append(word)
    return rest


def _named(item: Node) -> tuple[str, Node]:
    if not isinstance(item.value, dict):
        return "", item
    fields = item.value
    naming = next((key for key in _NAMING_KEYS if key in fields and item.text(key)), "")
    if not naming and "value" in fields and item.text("key"):
        naming = "key"
    written = item.text(naming) if naming else item.text("metadata", "name")
    name = written.partition("@")[0] if naming == "uses" else written
    if naming == "repo":
        name = written.rstrip("/").rpartition("/")[2].removesuffix(".git")
    # A name is kept in the index and the store, so an address, which may hold a password, is none.
    if len(name) > MAX_NAME_LENGTH or "\n" in name or "://" in name or "@" in name[1:]:
        return "", item
    held = fields.get("value")
    if held and naming and len(fields) == 2 and isinstance(held.value, str):
        return name, replace(held, comment=" ".join(filter(None, [item.comment, held.comment])))
    return name, item
