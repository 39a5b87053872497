"""ES imports, re-exports, `require` and `import()`."""

from tree_sitter import Node

from anchors.languages.ecmascript.bindings import is_name, unwrapped
from anchors.languages.facts import DEFAULT, STAR
from anchors.languages.shared.outline import Outline
from anchors.languages.syntax import field, parts, text


def unquoted(written: str) -> str:
    return written.strip("\"'`")


def specifier_names(specifier: Node) -> tuple[str, str]:
    """The two sides of `name as alias`."""
    name = unquoted(field(specifier, "name"))
    return name, unquoted(field(specifier, "alias")) or name


def add_statement(outline: Outline, statement: Node) -> None:
    forwarded = statement.type == "export_statement"
    module = unquoted(field(statement, "source"))
    taken = [pair for clause in parts(statement) for pair in _taken(clause)]
    for clause in parts(statement):
        if clause.type == "import_require_clause":
            module, taken = unquoted(field(clause, "source")), [("", text(clause.child(0)))]
    if not taken:
        everything = forwarded and all(part.type != "export_clause" for part in parts(statement))
        taken = [(STAR if everything else "", "")]
    add = outline.add_forward if forwarded else outline.add_import
    for name, alias in taken:
        add(statement, module, name, alias)


def _taken(clause: Node) -> list[tuple[str, str]]:
    if clause.type == "import_clause":
        return [
            pair
            for part in parts(clause)
            for pair in ([(DEFAULT, text(part))] if part.type == "identifier" else _taken(part))
        ]
    if clause.type in ("namespace_import", "namespace_export"):
        return [("", unquoted(text(clause.children[-1])))]
    if clause.type in ("named_imports", "export_clause"):
        return [specifier_names(specifier) for specifier in parts(clause)]
    return []


def loaded_module(value: Node | None) -> tuple[str, str]:
    """The module and name in `require('module')` or `require('module').name`; else nothing."""
    value, name = unwrapped(value), ""
    if value and value.type == "member_expression":
        value, name = unwrapped(value.child_by_field_name("object")), field(value, "property")
    if not value or value.type != "call_expression":
        return "", ""
    callee = value.child_by_field_name("function")
    if not callee or callee.child_count > 1 or text(callee) not in ("require", "import"):
        return "", ""
    for argument in parts(value.child_by_field_name("arguments"))[:1]:
        if argument.type in ("string", "template_string") and "${" not in text(argument):
            return unquoted(text(argument)), name
    return "", ""


def add_declarator(outline: Outline, declarator: Node) -> bool:
    """Record `const … = require(…)`. False if the declarator is something else."""
    module, name = loaded_module(declarator.child_by_field_name("value"))
    target = declarator.child_by_field_name("name")
    if not module or target is None:
        return False
    if target.type == "identifier":
        outline.add_import(declarator, module, name, text(target))
    for part in parts(target) if target.type == "object_pattern" and not name else []:
        taken = field(part, "key") or field(part, "left") or text(part)
        alias = field(part, "value") or taken
        if is_name(taken) and is_name(alias):
            outline.add_import(declarator, module, taken, alias)
    return True


def add_other_loads(outline: Outline, calls: list[Node]) -> None:
    """Record the loads whose result gets no name."""
    known = {item.module for item in outline.imports}
    for call in sorted(calls, key=lambda node: node.start_byte):
        module = loaded_module(call)[0]
        if module not in known:
            known.add(module)
            outline.add_import(call, module)
