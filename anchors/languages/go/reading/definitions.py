"""Go's functions, types and variables as values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node

from anchors.languages.go.reading.evaluator import Declared, Package
from anchors.languages.go.reading.library_bases import library_base
from anchors.languages.shared.signatures import NUMBER, TEXT, TRUTH, Parameter, Signature
from anchors.languages.shared.values import UNKNOWN, Class, Function, Value
from anchors.languages.syntax import child, field, line, one_line, parts, text

_TAKES = {"string": TEXT, "bool": TRUTH} | dict.fromkeys(
    ("int", "int32", "int64", "uint", "uint32", "uint64", "float64"), NUMBER
)
_CALLABLE = ("function_declaration", "method_declaration", "method_elem")
_WITHOUT_MEMBERS = ("slice_type", "map_type", "function_type", "array_type", "channel_type")


@dataclass(eq=False, kw_only=True)
class GoType(Class):
    has_fields: bool

    def member(self, name: str) -> Value:
        """A method expression, which takes its receiver as an argument."""
        return UNKNOWN

    def instance(self) -> Value:
        return self.result()


def value_of(package: Package, name: str) -> Value:
    forms = package.declared[name]
    if all(form.node.type in _CALLABLE for form in forms):
        return function_of(name, forms)
    if len(forms) > 1:
        return UNKNOWN
    reader, node = forms[0]
    if node.type == "type_spec":
        return _type_of(package, name, forms[0])
    if node.type == "type_alias":
        return reader.type_named(child(node, "type"))
    return reader.variable(node, name)


def function_of(name: str, forms: Sequence[Declared]) -> Function:
    reader, node = forms[0]

    def returns(position: int) -> Value:
        results = _types(child(node, "result"))
        is_told = len(forms) == 1 and position < len(results)
        return reader.type_named(results[position]).instance() if is_told else UNKNOWN

    return Function(
        name, reader.path, line(node), [_signature(name, form.node) for form in forms], returns
    )


def _signature(name: str, node: Node) -> Signature:
    listed = child(node, "parameters")
    parameters = [
        Parameter(text(label), takes=_TAKES.get(field(declaration, "type"), ""))
        for declaration in parts(listed)
        if declaration.type == "parameter_declaration"
        for label in declaration.children_by_field_name("name") or [declaration]
    ]
    return Signature(
        one_line(f"{name}{text(listed)} {field(node, 'result')}"),
        tuple(parameters),
        more_positional=any(each.type.startswith("variadic") for each in parts(listed)),
        results=len(_types(child(node, "result"))),
    )


def _types(result: Node | None) -> list[Node | None]:
    if result is None or result.type != "parameter_list":
        return [result] if result else []
    return [
        child(declaration, "type")
        for declaration in parts(result)
        for _ in declaration.children_by_field_name("name") or [declaration]
    ]


def _type_of(package: Package, name: str, declared: Declared) -> Value:
    reader, body = declared.reader, child(declared.node, "type")
    if body is None:
        return UNKNOWN
    prefix = f"{name}."
    own = {
        key.removeprefix(prefix): forms
        for key, forms in package.declared.items()
        if key.startswith(prefix)
    }
    embedded: list[Node | None] = []
    for member in parts(
        body.named_child(0)
        if body.type == "struct_type"
        else body
        if body.type == "interface_type"
        else None
    ):
        names = [text(each) for each in member.children_by_field_name("name")]
        if not names:
            embedded.append(child(member, "type") or member.named_child(0))
            names = [text(embedded[-1]).partition("[")[0].rpartition(".")[2]] * (
                body.type == "struct_type"
            )
        own |= {each: [Declared(reader, member)] for each in names}

    def get(key: str) -> Value:
        if own[key][0].node.type in _CALLABLE:
            return function_of(key, own[key])
        return reader.type_named(child(own[key][0].node, "type")).instance()

    is_closed = (
        body.type in ("struct_type", "interface_type", *_WITHOUT_MEMBERS) or text(body) in _TAKES
    )
    return GoType(
        name,
        reader.path,
        own,
        cache(get),
        parents=lambda: [library_base(text(each), reader.type_named(each)) for each in embedded],
        is_open=package.is_open or not is_closed,
        is_extensible=False,
        built_in=package.built_in,
        complaint=f"is not a field or method of `{name}` ({reader.path})",
        has_fields=body.type == "struct_type",
    )
