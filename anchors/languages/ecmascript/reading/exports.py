"""What a JavaScript or TypeScript module exports, whether ES or CommonJS."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from tree_sitter import Node

from anchors.languages.ecmascript.reading.evaluator import Evaluator
from anchors.languages.ecmascript.reading.scopes import declared_by
from anchors.languages.ecmascript.reading.shapes import ON_EVERY_OBJECT
from anchors.languages.facts import DEFAULT
from anchors.languages.shared.values import Function, Members, Value, agreed
from anchors.languages.syntax import child, descendants, field, parts, text

_COMMONJS = re.compile(r"(?:module\.)?exports\.([\w$]+)|module\.exports")
_EXPORTS = re.compile(rb"(?<![\w$.])(?:module\.)?exports\b(?!\.[\w$])")
_STAR = re.compile(r"^export (?:type )?\* from", re.MULTILINE)
_SET_ANYWHERE = re.compile(r"\bexports\.([\w$]+)\s*=(?!=)")


@dataclass(eq=False, kw_only=True)
class Module(Members):
    # What `module.exports` is set to.
    assigned: Callable[[], Value]
    needs_a_default: bool

    def default(self) -> Value:
        if DEFAULT in self.own:
            return self.get(DEFAULT)
        return self.missing(DEFAULT) if self.needs_a_default and not self.is_open else self

    def whole(self) -> Value:
        return self.assigned()

    def callee(self) -> Function | None:
        return self.whole().callee()

    def instance(self) -> Value:
        return self.whole().instance()


class Exports:
    def __init__(self, reader: Evaluator) -> None:
        self._reader = reader
        self.named: defaultdict[str, list[Callable[[], Value]]] = defaultdict(list)
        self.stars: list[Node] = []
        # What `module.exports` is set to.
        self.wholes: list[Node] = []
        self.is_es = False
        self._understood = 0
        for statement in parts(reader.root):
            self.is_es |= statement.type in ("export_statement", "import_statement")
            if statement.type == "export_statement":
                self._read_export(statement)
            elif statement.type == "expression_statement":
                self._read_assignment(statement.named_child(0))

    def module(self) -> Module:
        reader = self._reader
        is_ambient = reader.path.endswith((".d.ts", ".d.mts", ".d.cts"))
        is_computed = self._mentions() > self._understood
        set_anywhere = _SET_ANYWHERE.findall(reader.source)
        wholes = [cache(partial(reader.named, "exports", each)) for each in self.wholes]
        # Bundlers and Node give a CommonJS module a default.
        given = ON_EVERY_OBJECT | {"__esModule", *[DEFAULT] * (not self.is_es)}
        return Module(
            reader.path,
            reader.path,
            {*self.named, *set_anywhere},
            cache(lambda name: agreed([get() for get in self.named.get(name, ())])),
            parents=lambda: [
                *(agreed([reader.value(s)]) for s in self.stars),
                *(w() for w in wholes),
            ],
            is_open=is_ambient
            or is_computed
            or len(_STAR.findall(reader.source)) > len(self.stars),
            is_extensible=not self.is_es,
            built_in=lambda name: name in given or reader.may_hide(name),
            complaint=f"is not exported by {reader.path}",
            assigned=lambda: agreed([whole() for whole in wholes]),
            needs_a_default=self.is_es and not (wholes or set_anywhere or reader.root.has_error),
        )

    def _mentions(self) -> int:
        """How often the code names the whole of `exports`, outside comments and strings."""
        root = self._reader.root
        starts = (root.start_byte + each.start() for each in _EXPORTS.finditer(root.text or b""))
        nodes = (root.descendant_for_byte_range(start, start + 1) for start in starts)
        return sum(node is not None and node.type == "identifier" for node in nodes)

    def _read_export(self, statement: Node) -> None:
        reader, source = self._reader, child(statement, "source")
        keywords = {part.type for part in statement.children}
        declared = [text(b.name).partition(".")[0] for b in declared_by(statement)]
        if "=" in keywords:
            self.wholes.append(parts(statement)[-1])
        elif DEFAULT in keywords and not declared:
            self.named[DEFAULT].append(partial(reader.named, DEFAULT, parts(statement)[-1]))
        elif "*" in keywords and source:
            self.stars.append(source)
        for name in declared:
            public = DEFAULT if DEFAULT in keywords else name
            self.named[public].append(partial(reader.look_up, statement, name))
        for node in () if declared or DEFAULT in keywords else descendants(statement):
            if node.type == "export_specifier":
                public = (field(node, "alias") or field(node, "name")).strip("\"'")
                self.named[public].append(partial(reader.value, node))
            elif node.type == "namespace_export":
                self.named[text(node.children[-1])].append(partial(reader.value, source))

    def _read_assignment(self, node: Node | None) -> None:
        targets = []
        while node and node.type == "assignment_expression":
            targets.append(field(node, "left"))
            node = child(node, "right")
        for target in targets if node else ():
            match = _COMMONJS.fullmatch(target)
            self._understood += target in ("module.exports", "exports")
            if match and match[1]:
                self.named[match[1]].append(partial(self._reader.named, match[1], node))
            elif match and node:
                self.wholes.append(node)
