"""Python's functions and classes as values."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from tree_sitter import Node

from anchors.languages.python.reading.evaluator import Evaluator
from anchors.languages.python.reading.library_bases import library_base
from anchors.languages.python.reading.scopes import decorators, parameter_name
from anchors.languages.shared.signatures import NUMBER, TEXT, Parameter, Signature
from anchors.languages.shared.values import UNKNOWN, Class, Function, Promised, Value, agreed
from anchors.languages.syntax import child, descendants, field, line, one_line, parts, text

# Any other decorator may change how a function is called, or what a class has.
_PLAIN = frozenset(
    {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "final"}
    | {"dataclass", "total_ordering", "runtime_checkable", "unique"}
)
_KEEP_PARAMETERS = _PLAIN | {"cache", "lru_cache", "contextmanager", "asynccontextmanager"}
_PROPERTIES = frozenset({"property", "cached_property"})
_EMPTY_BASE = re.compile(r"(?:\w+\.)?(?:object|ABC|Generic|Protocol)(?:\[.*)?|metaclass=.*ABCMeta")
# Library classes whose subclasses are only what they declare, and what is named here.
_RECORD_BASES = {
    re.compile(r"(?:enum\.)?(?:Int|Str)?Enum"): re.compile(r"_.*|[a-z].*"),
    re.compile(r"(?:typing\.)?NamedTuple"): re.compile(r"_.*|count|index"),
    re.compile(r"(?:pydantic\w*\.)?Base(?:Model|Settings)"): re.compile(
        r"_.*|(?:model|parse|schema|from|update)_.*|dict|json|copy|schema|construct|validate|Config"
    ),
}
_DYNAMIC = re.compile(r"def __getattr(?:ibute)?__|__class__ =|extra\W+allow")
_FILLS_ITSELF = re.compile(r"__dict__|\bsetattr\(|__setattr__|\b(?:vars|locals)\(")
_OWN_ATTRIBUTE = re.compile(r"\b(?:self|cls)\.(\w+)")
_DUNDER = re.compile(r"__\w+__|_\w+__\w+|mro|register")
_TAKES = {"str": TEXT, "int": NUMBER, "float": NUMBER}


def function_of(reader: Evaluator, definitions: Sequence[Node]) -> Value:
    last = definitions[-1]
    marks = {mark for definition in definitions for mark in decorators(definition)}
    if marks & _PROPERTIES:
        return reader.declared(child(definitions[0], "return_type"))
    if not marks <= _KEEP_PARAMETERS:
        return UNKNOWN

    def returns(_: int) -> Value:
        is_plain = len(definitions) == 1 and not any("contextmanager" in mark for mark in marks)
        value = reader.declared(child(last, "return_type")) if is_plain else UNKNOWN
        return Promised(value) if text(last.child(0)) == "async" else value

    name = field(last, "name")
    is_method = owner_of(last) is not None
    return Function(
        name,
        reader.path,
        line(last),
        [_signature(definition) for definition in definitions],
        returns,
        bound_by_instance=is_method and "staticmethod" not in marks,
        bound_by_class="classmethod" in marks or name in ("__init_subclass__", "__class_getitem__"),
    )


def owner_of(function: Node) -> Node | None:
    """The class that it is a method of."""
    holder = function.parent
    while holder and not holder.type.endswith(("function_definition", "class_definition")):
        holder = holder.parent
    return holder if holder and holder.type == "class_definition" else None


def class_of(reader: Evaluator, node: Node) -> Value:
    is_decorated = not set(decorators(node)) <= _PLAIN
    declared = reader.scope(node).bindings
    assigned = cache(lambda: _assigned_attributes(node))
    bases = [b for b in parts(child(node, "superclasses")) if not _EMPTY_BASE.fullmatch(text(b))]
    given = {
        base: names
        for base in bases
        for pattern, names in _RECORD_BASES.items()
        if pattern.fullmatch(text(base)) and not isinstance(reader.value(base), Class)
    }
    if given and "Enum" in text(child(node, "superclasses")):
        bases = [base for base in bases if text(base) not in ("str", "int")]

    def get(name: str) -> Value:
        statements = [*declared.get(name, ()), *assigned().get(name, ())]
        # A placeholder such as `handler = None` is there for subclasses to fill.
        return reader.bound(statements)

    @cache
    def constructor() -> Value | None:
        if "__new__" in declared or given or is_decorated:
            return UNKNOWN
        if "__init__" in declared:
            found = reader.bound(declared["__init__"])
            return found.bound() if isinstance(found, Function) else UNKNOWN
        if "dataclass" in decorators(node):
            return UNKNOWN if bases else _dataclass_constructor(reader.path, node)
        return None

    source = text(node)
    return Class(
        field(node, "name"),
        reader.path,
        {*declared, *assigned()} if _OWN_ATTRIBUTE.search(source) else declared,
        get,
        parents=lambda: [_base(reader, base) for base in bases if base not in given],
        is_open=reader.is_fragment or node.has_error or bool(_DYNAMIC.search(source)),
        fills_itself=is_decorated or bool(_FILLS_ITSELF.search(source)),
        built_in=lambda name: any(p.fullmatch(name) for p in (_DUNDER, *given.values())),
        constructor=constructor,
    )


def _base(reader: Evaluator, base: Node) -> Value:
    named = child(base, "value") if base.type == "subscript" else base
    value = agreed([reader.value(named)])
    is_rebound = value is UNKNOWN and text(named) in reader.module.own
    return value if is_rebound else library_base(text(named), value)


def _assigned_attributes(node: Node) -> dict[str, list[Node]]:
    """`self.name = …` in any method, and the names in `__slots__`."""
    found = defaultdict(list)
    source = node.text or b""
    for match in re.finditer(
        rb"\b(?:self|cls|obj|instance)\.(\w+)\s*(?:=(?!=)|[:,)\]]|in\b)", source
    ):
        start = node.start_byte + match.start()
        target = node.descendant_for_byte_range(start, node.start_byte + match.end(1))
        holder = target and target.parent
        while target and holder and "pattern" in holder.type and holder.type != "as_pattern_target":
            target, holder = holder, holder.parent
        if holder and (holder.type == "as_pattern_target" or child(holder, "left") == target):
            found[match[1].decode()].append(holder)
    for slots in re.findall(rb"__slots__[^=\n]*=\s*([(\[{][^)\]}]*|.*)", source):
        for name in re.findall(rb"\w+", slots):
            found.setdefault(name.decode(), [])
    return found


def _signature(definition: Node) -> Signature:
    parameters: list[Parameter] = []
    is_positional, more_positional, more_keywords = True, False, False
    for node in parts(child(definition, "parameters")):
        written = text(node)
        if written == "/":
            parameters = [parameter._replace(by_name=False) for parameter in parameters]
        elif written.startswith("**"):
            more_keywords = True
        elif written.startswith("*"):
            is_positional, more_positional = False, written != "*"
        else:
            takes = _TAKES.get(field(node, "type"), "")
            is_required = child(node, "value") is None
            parameters.append(
                Parameter(parameter_name(node), is_required, is_positional, True, takes)
            )
    return Signature(
        _written(field(definition, "name"), child(definition, "parameters")),
        tuple(parameters),
        more_positional,
        more_keywords,
    )


def _written(name: str, parameters: Node | None) -> str:
    """Without default values, which may be secrets."""
    shown = (
        text(node)[: value.start_byte - node.start_byte] + "…"
        if (value := child(node, "value"))
        else text(node)
        for node in parts(parameters)
    )
    return one_line(f"{name}({', '.join(shown)})")


def _dataclass_constructor(path: str, node: Node) -> Value:
    if re.search(r"\b(?:init|kw_only)\s*=|KW_ONLY", text(node.parent)):
        return UNKNOWN
    parameters = []
    for statement in descendants(
        child(node, "body") or node, {"assignment", "function_definition", "class_definition"}
    ):
        annotation, default = field(statement, "type"), field(statement, "right")
        if statement.type == "assignment" and annotation and "ClassVar" not in annotation:
            is_bare = re.match(r"(?:\w+\.)?field\(", default) and "default" not in default
            required = not default or bool(is_bare)
            parameters.append(Parameter(field(statement, "left"), required, by_name=True))
    name = field(node, "name")
    written = f"{name}({', '.join(p.name + '=…' * (not p.required) for p in parameters)})"
    return Function(name, path, line(node), [Signature(written, tuple(parameters))])
