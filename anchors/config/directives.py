"""Names for the directives of servers' own formats, where a line is a word and its arguments."""

import re

from anchors.config.comments import unquoted
from anchors.config.tree import Fields, Node

# Their first argument says which one is meant: `timeout connect 5s`.
_QUALIFIED = re.compile(
    r"timeout|option|stats|server|acl|client-output-buffer-limit|rename-command"
    r"|set|env|Header|SetEnv|php_\w+|\w+_(?:set_header|param)|add_header"
)
_QUALIFIER = re.compile(r"[\w$\ue000][\w.:$\ue000-]{0,79}")
# `max_fails=3`. In lower case and with a number, so that no part of a secret becomes a name.
_PARAMETER = re.compile(r"(?<!\S)([a-z_]{3,40})=(\d\S*)")


def add_directive(section: Fields, name: str, node: Node) -> None:
    value = node.text()
    first, *rest = value.split(None, 1) or [""]
    is_qualifier = _QUALIFIER.fullmatch(first) and not first.isdigit()
    if is_qualifier and _QUALIFIED.fullmatch(name) and (rest or name == "option"):
        name, value = f"{name}.{first}", "".join(rest)
    parameters = _PARAMETER.findall(value)
    if parameters:
        value = " ".join(_PARAMETER.sub("", value).split())
    # A directive alone, such as `skip-name-resolve`, turns something on.
    value = unquoted(value) if value or parameters else "true"
    section.gather(name, Node(node.line, value, node.comment))
    for parameter, amount in parameters:
        section.gather(f"{name}.{parameter}", Node(node.line, amount, node.comment))
