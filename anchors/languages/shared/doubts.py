"""For languages whose objects gain members as they run: searches the repository for such ways."""

import re
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from anchors.languages.shared.reader import Reader
from anchors.languages.shared.values import Members, Missing
from anchors.languages.syntax import text

_THIS_CODE = "this code"
_SUBTYPE_HAS_IT = "the value may be of a subtype, and {} has such a member"
_PLACEHOLDER = re.compile("NAME|OWNER|VALUE")


class Dynamics(NamedTuple):
    """Patterns, in which NAME is a member, OWNER its class, and VALUE an expression."""

    own_objects: tuple[str, ...]
    # Code that puts it on some object.
    added: str
    # Code that gives a member of this name to anything.
    declared: str
    subtype: str
    # A test of the value's type.
    narrowed: str
    # A call that may be one.
    guarded: str
    # Code that adds members by computed names.
    filled: str
    # A second declaration of the class, which adds to the first.
    reopened: str = "(?!)"
    # A class with this base among others.
    mixed: str = "(?!)"


class DynamicReader(Reader):
    dynamics: ClassVar[Dynamics]

    def doubt_about(self, node: Node, missing: Missing, was_there: bool) -> str | None:
        if missing.doubt or not missing.holder:
            return missing.doubt
        holder, patterns = missing.holder, self.dynamics
        owner = holder.name.partition(".")[0]
        sources = dict(sources_with(self, missing.name))
        for path, source in sources.items():
            if _has(source, r"\bOWNER\.NAME\s*=(?!=)", OWNER=owner, NAME=missing.name):
                return None
            is_reopened = path != holder.path and _has(source, patterns.reopened, OWNER=owner)
            if is_reopened or _has(source, patterns.added, NAME=missing.name):
                return f"{path} may add it"
        declaring = (p for p, s in sources.items() if _has(s, patterns.declared, NAME=missing.name))
        elsewhere = next(declaring, "")
        tests = self._type_tests(node, patterns.narrowed)
        if elsewhere and (tests or self._type_tests(node, patterns.guarded)):
            return _SUBTYPE_HAS_IT.format(elsewhere)
        if missing.may_be_subtype and (doubt := self._as_subtype(holder, elsewhere)):
            return doubt
        if not all(map(self._names_own_types, tests)):
            return "the value may be of a library's type as well"
        # Members can be made as the code runs, but hardly a method that nothing else ever names.
        is_only_called_here = sources.keys() <= {self.path, _THIS_CODE} and not _has(
            self.source, r"(?<![\w$])NAME(?![\w$(])", NAME=missing.name
        )
        is_unheard_of = not elsewhere and (was_there or is_only_called_here)
        return "" if is_unheard_of else self._filled_in(holder)

    def doubt_about_call(self, callee: Node) -> str:
        if text(callee).rpartition(".")[0] in ("", *self.dynamics.own_objects):
            return ""
        if _has(self.source, r"(?<![\w$.])VALUE\s*=(?!=)", VALUE=text(callee)):
            return "this file replaces it"
        is_narrowed = self._type_tests(callee, self.dynamics.narrowed)
        return "the value may be of a subtype" if is_narrowed else ""

    def _type_tests(self, member: Node, pattern: str) -> list[str]:
        """The types named in each test of the receiver's type."""
        receiver = re.escape(text(member).rpartition(".")[0].rstrip("?!"))
        test = pattern.replace("VALUE", receiver)
        return re.findall(rf"(?:{test})([ (|,.\w$]*)", self.source) if receiver else []

    def _names_own_types(self, tested: str) -> bool:
        """Then a member that the test promises would be declared in the repository."""
        names = re.findall(r"(?<![\w$])[A-Za-z_][\w$]*(?![\w$.])", tested)
        declaration = r"\b(?:class|interface) OWNER\b"
        return all(
            any(_has(source, declaration, OWNER=name) for _, source in sources_with(self, name))
            for name in names
        )

    def _as_subtype(self, holder: Members, elsewhere: str) -> str:
        """`elsewhere` is a file in which something else has a member of the name."""
        sources = [source for _, source in sources_with(self, holder.name)]

        def is_found(pattern: str) -> bool:
            return any(_has(source, pattern, OWNER=holder.name) for source in sources)

        if holder.name.endswith("Mixin") or is_found(self.dynamics.mixed):
            return f"`{holder.name}` is mixed with other classes"
        narrows_anything = _has(self.source, self.dynamics.narrowed.replace("VALUE", r"\S+?"))
        if elsewhere and (narrows_anything or is_found(self.dynamics.subtype)):
            return _SUBTYPE_HAS_IT.format(elsewhere)
        return ""

    def _filled_in(self, holder: Members) -> str:
        if any(each.fills_itself for each in holder.lineage()):
            return f"`{holder.name}` gains members as it runs"
        owner = holder.name.partition(".")[0]
        filled = rf"\bOWNER(?:\.\w+)*\[[^]\n]+\]\s*=(?!=)|{self.dynamics.filled}"
        sources = sources_with(self, owner) if holder.name != holder.path else ()
        found = (path for path, source in sources if _has(source, filled, OWNER=owner))
        return next((f"{path} adds members to `{holder.name}` as it runs" for path in found), "")


def sources_with(reader: Reader, word: str) -> Iterator[tuple[str, str]]:
    """The files of the reader's language that have the word, and then its own code."""
    project = reader.project
    paths = (p for p in project.files.with_word(word) if project.same_language(p, reader.path))
    yield from ((path, project.files.text(path)) for path in paths)
    yield _THIS_CODE, reader.source


def _has(source: str, pattern: str, **words: str) -> bool:
    return bool(re.search(_PLACEHOLDER.sub(lambda m: re.escape(words[m[0]]), pattern), source))
