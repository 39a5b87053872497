"""HCL: Terraform, Terragrunt, Packer and Nomad."""

import re
from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_hcl

from anchors.config.dependencies import pin
from anchors.config.errors import Unreadable
from anchors.config.flatten import flatten
from anchors.config.syntax import SLASHES, ConfigSource, Syntax, line_of, parts
from anchors.config.tree import Fields, Node
from intents.keys import Entry, ValueKind

# The grammar's time grows with the square of a run of blanks.
MAX_BLANKS = 500
_TOO_MANY_BLANKS = re.compile(rf"(?<!\s)\s{{{MAX_BLANKS + 1}}}")
_WRAPPERS = ("expression", "literal_value", "collection_value", "template_expr")
_NAME = re.compile(r"[\w./-]{1,100}")
_REF = re.compile(r"(?:git::)?(?:\w+://)?(?:[^@/]*@)?(.+?)\?(?:.*&)?(?:ref|version)=([^&]+).*")
_PROVIDER = re.compile(r"(?:terraform\.required_providers|provider)\.([\w-]+)(?:\.version)?")
_TOOLS = {
    "terraform.required_version": "terraform",
    "terraform_version_constraint": "terraform",
    "terragrunt_version_constraint": "terragrunt",
}


def entries(path: str, text: str) -> Iterator[Entry]:
    if _TOO_MANY_BLANKS.search(text):
        raise Unreadable("too many blanks in a row")
    source = ConfigSource(text, tree_sitter_hcl.language, ("#", *SLASHES))
    top = Fields({})
    for key, node in _members(source, source.root):
        if key == "locals" and isinstance(node.value, dict):
            # A file can have many such blocks, and a value is the same in any of them.
            for name, value in node.value.items():
                top.append(f"locals.{name}", value)
        else:
            top.append(key, node)
    found = list(flatten(Node(1, top.fields)))
    values = {entry.key: entry.value for entry in found}
    yield from (_pinned(entry, values) for entry in found)
    source.check()


def _members(source: ConfigSource, parent: Syntax) -> Iterator[tuple[str, Node]]:
    for member in parts(parent):
        if member.type in ("body", "ERROR"):
            yield from _members(source, member)
        elif member.type == "attribute":
            yield source.text(member.children[0]), _described(source, member)
        elif member.type == "block":
            yield _block(source, member)


def _block(source: ConfigSource, block: Syntax) -> tuple[str, Node]:
    labels = [part for part in parts(block) if part.type in ("identifier", "string_lit")]
    names = [source.text(label).strip('"') for label in labels]
    members = Fields({})
    for key, member in _members(source, block):
        members.append(key, member)
    node = Node(line_of(block), members.fields, source.comment(block))
    if names[0] in ("variable", "output"):
        description = " ".join(node.text("description").split())
        node.comment = f"{description} {node.comment}".strip()
        default = node.get("default")
        node.value = {"default": default} if default else {}
        if default:
            default.comment = f"{node.comment} {default.comment}".strip()
    elif len(names) == 1 and _NAME.fullmatch(name := node.text("name")):
        # Blocks such as `set` and `parameter` repeat, and only their names tell them apart.
        names.append(name)
    return ".".join(names), node


def _described(source: ConfigSource, pair: Syntax) -> Node:
    node = _value(source, parts(pair)[-1])
    node.comment = source.comment(pair)
    return node


def _value(source: ConfigSource, written: Syntax) -> Node:
    while written.type in _WRAPPERS and written.named_child_count == 1:
        written = written.named_children[0]
    line, text = line_of(written), source.text(written)
    if written.type in ("string_lit", "quoted_template"):
        return Node(line, text[1:-1])
    if written.type == "heredoc_template":
        return Node(line, "\n".join(row.strip() for row in text.split("\n")[1:-1]))
    if written.type == "tuple":
        return Node(line, _expressions(source, written))
    if written.type == "object":
        pairs = (pair for pair in parts(written) if pair.type == "object_elem")
        fields = {source.field(pair, "key").strip('"'): _described(source, pair) for pair in pairs}
        return Node(line, fields)
    if written.type == "function_call":
        # As in `jsonencode({…})`, `merge(local.tags, {…})` and `toset([…])`.
        arguments = _expressions(source, parts(written)[-1])
        if len(arguments) == 1 and not isinstance(arguments[0].value, str):
            return arguments[0]
        objects = [each.value for each in arguments if isinstance(each.value, dict)]
        if any(objects) and text.startswith("merge"):
            return Node(line, {key: node for each in objects for key, node in each.items()})
    return Node(line, " ".join(text.split()))


def _expressions(source: ConfigSource, parent: Syntax) -> list[Node]:
    return [_value(source, part) for part in parts(parent) if part.type == "expression"]


def _pinned(entry: Entry, values: dict[str, str]) -> Entry:
    parent, _, name = entry.key.rpartition(".")
    if entry.kind is ValueKind.SECTION:
        return entry
    if name == "source" and (found := _REF.fullmatch(entry.value)):
        package = re.sub(r"\.git(?=/|$)", "", found[1]).replace(":", "/")
        return pin(entry.key, entry.line, package, found[2], "terraform", entry.comment)
    package = _TOOLS.get(entry.key, "")
    provider = _PROVIDER.fullmatch(entry.key)
    if name == "version":
        package = values.get(f"{parent}.source", "")
    if provider and not package:
        package = provider[1]
    if not package or "${" in package:
        return entry
    return replace(entry, kind=ValueKind.VERSION, package=package, ecosystem="terraform")
