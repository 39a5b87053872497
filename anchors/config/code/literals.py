"""The value of an expression in Python, JavaScript, TypeScript, Go or Java, as far as it shows."""

import math
import re
from pathlib import PurePosixPath

from anchors.config.syntax import ConfigSource, Syntax, line_of, parts
from anchors.config.tree import Node
from intents.amounts import flag_of, is_amount

_STRINGS = frozenset(
    {"string", "template_string", "string_literal", "raw_string_literal"}
    | {"interpreted_string_literal"}
)
_COLLECTIONS = frozenset(
    {"dictionary", "list", "tuple", "set", "object", "array", "literal_value", "array_initializer"}
)
_PAIRS = ("pair", "keyed_element", "keyword_argument")
_CALLS = ("call", "call_expression", "method_invocation")
_OPERATIONS = ("boolean_operator", "comparison_operator", "binary_expression")
# Where in each the value is.
_WRAPPERS = {"parenthesized_expression": 0, "as_expression": 0, "satisfies_expression": 0}
_WRAPPERS |= {"literal_element": 0, "composite_literal": -1}
_STRING = re.compile(r"""[A-Za-z]*("{3}|'{3}|["'`])(.*)\1""", re.DOTALL)
_KEY = re.compile(r"(?!.*://)@?[^@\n]{1,100}")
_LONG = re.compile(r"(?<=\d)[LlFfDd]$")
_GO_DURATION = re.compile(r"(?:\d{1,9} ?\* ?){0,4}time\.([A-Z][a-z]+)(?: ?\* ?\d{1,9}){0,4}")
_CONVERSION = re.compile(
    r"int|float|str|bool|list|set|tuple|frozenset|Number|parseInt|parseFloat|Object\.freeze"
    r"|define\w*Config|(?:List|Set)\.of|Arrays\.asList"
)
_LOOKUP = re.compile(r"(?i).*(?:env|config|setting|\.get$|getProperty|getInteger)")
_TYPES = ("str", "int", "float", "bool", "list", "dict")
_SETTINGS_NAME = re.compile(r"(?:^|[_.-])(?:settings?|conf|configs?|configuration|defaults)\b")


def is_settings_file(path: str) -> bool:
    file = PurePosixPath(path.lower())
    return bool(_SETTINGS_NAME.search(file.stem)) or file.parent.name in (
        "settings",
        "config",
        "conf",
    )


def described(source: ConfigSource, statement: Syntax, written: Syntax) -> Node:
    """With the statement's comment. What cannot be worked out is its own text."""
    node = literal(source, written) or _as_text(source, written)
    node.comment = source.comment(statement)
    return node


def literal(source: ConfigSource, written: Syntax) -> Node | None:
    line, kind = line_of(written), written.type
    if kind in _WRAPPERS and (inner := parts(written)):
        return literal(source, inner[_WRAPPERS[kind]])
    if kind in _COLLECTIONS:
        return _collection(source, written)
    if kind in _CALLS:
        return _call(source, written)
    text = source.text(written)
    if kind in _STRINGS:
        return Node(line, found[2] if (found := _STRING.fullmatch(text)) else text)
    if is_amount(number := _LONG.sub("", text)) or text.lower() in ("true", "false"):
        return Node(line, number) if kind != "identifier" else None
    if found := _GO_DURATION.fullmatch(text):
        count = math.prod(map(int, re.findall(r"\d+", text)))
        return Node(line, f"{count} {found[1].lower()}s")
    return _operation(source, written) if kind in _OPERATIONS else None


def _as_text(source: ConfigSource, written: Syntax) -> Node:
    return Node(line_of(written), " ".join(source.text(written).split()))


def _collection(source: ConfigSource, written: Syntax) -> Node:
    items = parts(written)
    if written.type == "tuple" and len(items) == 2 and source.text(items[0]) in _TYPES:
        # django-environ's `DEBUG=(bool, False)`.
        return literal(source, items[1]) or _as_text(source, items[1])
    if (fields := _fields(source, items)) or written.type in ("dictionary", "object"):
        return Node(line_of(written), fields)
    return Node(line_of(written), [described(source, item, item) for item in items])


def _fields(source: ConfigSource, items: list[Syntax]) -> dict[str, Node]:
    fields: dict[str, Node] = {}
    for pair in items:
        if pair.type in _PAIRS:
            name = source.text(parts(pair)[0]).strip("\"'")
            # A key is stored, so an address, which may hold a password, goes by its position.
            key = name if _KEY.fullmatch(name) else str(len(fields))
            fields[key] = described(source, pair, parts(pair)[-1])
    return fields


def _call(source: ConfigSource, call: Syntax) -> Node | None:
    function = source.field(call, "function") or ".".join(
        source.field(call, field) for field in ("object", "name")
    )
    arguments = parts(call.child_by_field_name("arguments"))
    plain = [argument for argument in arguments if argument.type not in _PAIRS]
    named = _fields(source, arguments)
    if function.endswith((".lower", ".strip", ".toLowerCase")):
        return literal(source, parts(parts(call)[0])[0]) if call.type != _CALLS[-1] else None
    if function.endswith("timedelta") and named:
        spans = (f"{node.text()} {unit}" for unit, node in named.items())
        return Node(line_of(call), " ".join(spans))
    if function.startswith("Duration.of") and plain:
        unit = function.removeprefix("Duration.of").lower()
        return Node(line_of(call), f"{_LONG.sub('', source.text(plain[0]))} {unit}")
    if "default" in named:
        return named["default"]
    if _CONVERSION.fullmatch(function) and plain:
        is_list = function.endswith((".of", ".asList"))
        return _collection(source, parts(call)[-1]) if is_list else literal(source, plain[0])
    if function.endswith("Field") and plain:
        return literal(source, plain[0])
    if len(plain) > 1 and plain[0].type in _STRINGS and _LOOKUP.match(function):
        return literal(source, plain[1])
    return Node(line_of(call), named) if named and not plain else None


def _operation(source: ConfigSource, written: Syntax) -> Node | None:
    if written.child_count != len(("left", "operator", "right")):
        return None
    left, operator, right = written.children
    if operator.type in ("or", "||", "??"):
        return literal(source, right)
    if operator.type in ("==", "===") and (node := literal(source, left)):
        # `getenv("DEBUG", "false") == "true"`
        other = literal(source, right)
        if other and (flag_of(other.text()) or other.text() == "1"):
            return Node(node.line, str(node.text().lower() == other.text().lower()).lower())
    return None
