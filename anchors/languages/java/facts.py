"""Facts from Java source."""

from collections.abc import Collection, Iterator

from tree_sitter import Node

from anchors.languages.facts import STAR, FileFacts, Use
from anchors.languages.java import lombok, spring
from anchors.languages.java.declarations import (
    CONSTRUCTORS,
    FIELDS,
    METHODS,
    TYPE_KINDS,
    bases,
    class_name,
    declared_names,
    declared_type,
    import_of,
    members,
    qualified_name,
)
from anchors.languages.java.grammar import parse, uses_and_bindings
from anchors.languages.java.heads import head_of, is_private
from anchors.languages.java.names import NO_PACKAGE
from anchors.languages.java.uses import Uses
from anchors.languages.shared.layout import braced
from anchors.languages.shared.outline import Outline
from anchors.languages.syntax import child, field, line, parts, summary_of, text


def read_facts(source: bytes) -> FileFacts:
    root = parse(source).root_node
    declared = _Declarations(source)
    outline, package, summary = declared.outline, NO_PACKAGE, ""
    top_level = list(members(root))
    for node in top_level:
        if node.type == "package_declaration":
            package = qualified_name(node) or NO_PACKAGE
        elif node.type in TYPE_KINDS:
            declared.add_type(node, "", is_visible=True)
            summary = summary or _summary(node)
        elif node.type in METHODS:
            declared.add_method(node, "", is_visible=True)
    for node in top_level:
        if node.type == "import_declaration":
            _add_import(outline, node)
    found = uses_and_bindings(root)
    uses = Uses(outline, source, declared.fields, declared.bases, found)
    calls, references = uses.calls(), uses.references(root)
    extends = uses.extends()
    types = {
        name: uses.qualified(written, name) for name, written in declared.member_types().items()
    }
    covered = {use[:2] for use in (*calls, *extends)}
    return FileFacts(
        definitions=tuple(outline.definitions.values()),
        imports=tuple(sorted(outline.imports, key=lambda item: item.line)),
        calls=calls,
        extends=extends,
        references=tuple(use for use in references if use[:2] not in covered),
        types=tuple(types.items()),
        keys_read=tuple(_keys_read(outline, found.get("annotation", []))),
        summary=summary,
        package=package,
        has_syntax_errors=root.has_error,
    )


class _Declarations:
    def __init__(self, source: bytes) -> None:
        self.outline = Outline(source, (), class_name)
        # By `Class.field`, the name of its class; empty if it has none.
        self.fields: dict[str, str] = {}
        self.bases: dict[str, list[Node]] = {}
        self._results: dict[str, str] = {}
        self._generated: dict[str, str] = {}
        self._source = source
        self._uses_lombok = b"lombok" in source

    def member_types(self) -> dict[str, str]:
        results = {name: result for name, result in self._results.items() if result}
        return self._generated | self.fields | results

    def add_type(self, node: Node, owner: str, is_visible: bool) -> None:
        name, body = _member(owner, field(node, "name")), child(node, "body")
        head, kind = head_of(node, self._source, body), TYPE_KINDS[node.type]
        is_visible = is_visible and not is_private(head)
        self.outline.define(name, kind, head, node, is_visible)
        self.bases[name] = bases(node)
        getters = lombok.generated(node).methods if self._uses_lombok else {}
        self._generated |= {f"{name}.{each}": class_name(of) for each, of in getters.items()}
        for component in parts(child(node, "parameters")):
            self._add_fields(component, name)
        shown = []
        for member in members(body):
            if member.type in METHODS or member.type in CONSTRUCTORS:
                self.add_method(member, name, is_visible)
            elif member.type in TYPE_KINDS:
                self.add_type(member, name, is_visible)
            elif member.type == "enum_constant":
                self.fields[f"{name}.{field(member, 'name')}"] = name
                shown.append(field(member, "name"))
            elif member.type in FIELDS:
                self._add_fields(member, name)
                shown += self._define_fields(member, name, is_visible, getters.keys())
        if shown and (symbol := self.outline.definitions.get(name)):
            listed = braced(shown, ", " if kind == "enum" else "; ")
            self.outline.definitions[name] = symbol._replace(declaration=f"{head} {listed}")

    def add_method(self, node: Node, owner: str, is_visible: bool) -> None:
        name = _member(owner, field(node, "name"))
        head = head_of(node, self._source, child(node, "body") or child(node, "value"))
        is_visible = is_visible and not is_private(head)
        kind = "method" if owner else "function"
        self.outline.define(name, kind, head.removesuffix(" default"), node, is_visible)
        # One overload that others can call is enough.
        if is_visible and (symbol := self.outline.definitions.get(name)) and not symbol.exported:
            self.outline.definitions[name] = symbol._replace(exported=True)
        result = class_name(child(node, "type"))
        if self._results.setdefault(name, result) != result:
            self._results[name] = ""

    def _add_fields(self, node: Node, owner: str) -> None:
        for name in declared_names(node):
            self.fields[f"{owner}.{text(name)}"] = class_name(declared_type(name, node))

    def _define_fields(
        self, node: Node, owner: str, is_visible: bool, accessors: Collection[str]
    ) -> Iterator[str]:
        """Define the constants, and yield the other fields that code elsewhere can get at."""
        start = head_of(node, self._source, child(node, "declarator"))
        is_constant = node.type == "constant_declaration" or {"static", "final"} <= {*start.split()}
        for name in map(text, declared_names(node)):
            if is_constant:
                is_public = is_visible and not is_private(start)
                self.outline.define(
                    f"{owner}.{name}", "constant", f"{start} {name}", node, is_public
                )
            elif name in accessors or not is_private(start):
                words = (word for word in start.split() if word[0] != "@" and word != "private")
                yield " ".join([*words, name])


def _member(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


def _summary(declaration: Node) -> str:
    above = declaration.prev_sibling
    return summary_of(text(above)) if above and above.type == "block_comment" else ""


def _add_import(outline: Outline, node: Node) -> None:
    name, is_static, is_star = import_of(node)
    holder, _, last = name.rpartition(".")
    if is_star:
        outline.add_import(node, name, STAR)
    elif is_static:
        outline.add_import(node, holder, last, last)
    else:
        outline.add_import(node, name, "", last)


def _keys_read(outline: Outline, annotations: list[Node]) -> Iterator[Use]:
    with_values = (node for node in annotations if node.type == "annotation")
    for node in sorted(with_values, key=lambda each: each.start_byte):
        for key in (*(key for key, _ in spring.placeholders(node)), *spring.bound_sections(node)):
            yield Use(outline.scope_at(node.start_byte), key, line(node))
