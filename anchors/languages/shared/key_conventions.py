"""The ways of reading settings that libraries share: `config.get("a.b")`, `settings["a"]["b"]`."""

import re

from tree_sitter import Node

from anchors.languages.shared.keys import KeyRead, KeySource
from anchors.languages.shared.reader import Reader
from anchors.languages.syntax import ancestors, field, text

VARIABLE_NAME = "([A-Z][A-Z0-9_]+)"
_MAX_READ_BYTES = 300
_QUOTED = r"""["'`]([\w.:-]+)["'`]"""
_AFTER_A_VARIABLE = r"""(?:["']\s*(?:[])]|(,.*)))?"""
_HOLDER = r"(?:[\w$]+\.)*(\w*(?i:config|conf|cfg|settings|viper)(?:Service|_service)?)(?:\(\))?"
_GETTER = re.compile(
    rf"{_HOLDER}\.(?:get|Get|Must|require)\w*(?:<.*>)?\(\s*{_QUOTED}\s*(?:\)|(,.*))", re.DOTALL
)
_SUBSCRIPTS = re.compile(rf"""{_HOLDER}((?:\[["'][\w.-]+["']\])+)""")
_FALLS_BACK = re.compile(r"\s*\)?\s*(?:\|\||\?\?|or\b|[!=]=|\?|&&)")
_CONDITION = re.compile(r"\b(?:el)?if\s*\(?\s*(?:!|not )?$")
_IS_SET = re.compile(r"\s*=(?!=)")


def conventional_reads(reader: Reader, node: Node) -> list[KeyRead]:
    if node.end_byte - node.start_byte > _MAX_READ_BYTES:
        return []
    written = text(node)
    variable = re.fullmatch(
        f"(?s:{reader.variable_read}{VARIABLE_NAME}{_AFTER_A_VARIABLE})", written
    )
    setting = _GETTER.fullmatch(written) or _SUBSCRIPTS.fullmatch(written)
    if not variable and not setting:
        return []
    after = reader.rows[node.end_point[0]].encode()[node.end_point[1] :].decode(errors="replace")
    if _IS_SET.match(after):
        return []
    has_default = bool(_FALLS_BACK.match(after)) or _is_tested(reader, node)
    if variable:
        return [KeyRead(variable[1], KeySource.ENVIRONMENT, has_default or bool(variable[2]))]
    if setting is None or after.startswith(('["', "['")):
        return []
    key = ".".join(re.findall(r"[\w-]+", setting[2]))
    has_default = has_default or (setting.re is _GETTER and bool(setting[3]))
    has_default = has_default or _is_asked_about(reader, key)
    return [KeyRead(key, KeySource.OBJECT, has_default, _keys_beside(reader, node, setting[1]))]


def _is_tested(reader: Reader, node: Node) -> bool:
    """As a condition, or in the lines after it was given a name."""
    row, column = node.start_point
    before = reader.rows[row].encode()[:column].decode(errors="replace")
    if _CONDITION.search(before):
        return True
    named = re.search(r"(\w+)\s*:?=\s*$", before)
    following = "\n".join(reader.rows[row + 1 : row + 3])
    return bool(named and re.search(rf"\bif\W*(?:not )?{named[1]}\b(?![.(])", following))


def _keys_beside(reader: Reader, node: Node, holder: str) -> list[str]:
    """A parameter is another object in each function, whatever its name."""
    word = re.escape(holder)
    takers = (e for e in ancestors(node) if re.search(rf"\b{word}\b", field(e, "parameters")))
    source = next(map(text, takers), reader.source)
    return re.findall(rf"\b{word}(?:\.\w+\(|\[){_QUOTED}", source)


def _is_asked_about(reader: Reader, key: str) -> bool:
    quoted = rf"""["'`](?:{re.escape(key)}|{re.escape(key.rpartition(".")[2])})["'`]"""
    return bool(re.search(rf"\.(?:has|IsSet|InConfig)\(\s*{quoted}|{quoted} in\b", reader.source))
