"""What a Java file can name without declaring it: its imports, its package and java.lang."""

from functools import cached_property

from tree_sitter import Node

from anchors.languages.java.declarations import import_of, members
from anchors.languages.java.names import java_lang, package_part
from anchors.languages.java.reading import classes
from anchors.languages.java.reading.evaluator import Evaluator
from anchors.languages.java.reading.types import JavaType
from anchors.languages.shared.values import UNKNOWN, Missing, Outside, Value, agreed


class Imports:
    def __init__(self, reader: Evaluator) -> None:
        self._reader = reader
        nodes = (node for node in members(reader.root) if node.type == "import_declaration")
        self.listed = [import_of(node) for node in nodes]

    def value(self, node: Node) -> Value:
        name, is_static, is_star = import_of(node)
        if node.has_error:
            return UNKNOWN
        if is_star and not is_static and not package_part(name):
            return classes.package_named(self._reader, name)
        if is_star or not is_static:
            return self._class(name)
        holder, _, member = name.rpartition(".")
        found = self._class(holder)
        if isinstance(found, JavaType):
            return found.method(member) or found.member(member)
        return found

    def type(self, name: str) -> Value | None:
        reader = self._reader
        for each in self.listed:
            if not each.is_star and each.name.endswith(f".{name}"):
                return agreed([self._class(each.name)])
        if found := classes.in_package(reader, reader.package, name):
            return found
        for package in self._packages:
            if found := classes.in_package(reader, package, name):
                return found
        if name in java_lang():
            return Outside(f"java.lang.{name}")
        inner = (each.inner(name) for each in self._holders("") if isinstance(each, JavaType))
        return next(filter(None, inner), None)

    def unknown_type(self, name: str) -> Value:
        """For a name that nothing in sight declares."""
        reader = self._reader
        if found := classes.lodger(reader, reader.package, name):
            return found
        homes = [reader.package, *self._packages]
        were_own = (reader.project.was_own(reader.path, f"{each}.{name}") for each in homes)
        if not any(were_own) and self._has_unseen_names:
            return UNKNOWN
        absent = [classes.absent(reader, package, name) for package in homes]
        missing = [each for each in absent if isinstance(each, Missing)]
        if len(missing) < len(absent):
            return UNKNOWN
        return Missing(
            name,
            f"is neither imported nor a class of package {reader.package}",
            lambda: {known.rpartition(".")[2] for each in missing for known in each.known()},
            doubt=min(each.doubt for each in missing),
        )

    def method(self, name: str, count: int) -> Value | None:
        """A statically imported one. Several classes may each give a form of it."""
        found = [
            each.method(name, count) or (UNKNOWN if each.is_open else None)
            if isinstance(each, JavaType)
            else each.member(name)
            for each in self._holders(name)
        ]
        is_named = any(each.name.endswith(f".{name}") for each in self.listed)
        forms = list(filter(None, found))
        if is_named and len(forms) != 1:
            return UNKNOWN
        # A library's `*` may or may not be where it comes from.
        is_certain = is_named or not any(isinstance(each, Outside) for each in forms)
        return (agreed(forms) if is_certain else UNKNOWN) if forms else None

    def field(self, name: str) -> Value | None:
        fields = (each.field(name) for each in self._holders(name) if isinstance(each, JavaType))
        return next(filter(None, fields), None)

    def _holders(self, name: str) -> list[Value]:
        """The classes that this member is imported from, or else those whose every member is."""
        named = [
            each.name.rpartition(".")[0]
            for each in self.listed
            if each.is_static and not each.is_star and each.name.endswith(f".{name}")
        ]
        starred = [each.name for each in self.listed if each.is_star and package_part(each.name)]
        return [self._class(each) for each in (*named, *starred)]

    def _class(self, name: str) -> Value:
        return self._reader.once(("class", name), lambda: classes.qualified(self._reader, name))

    @cached_property
    def _packages(self) -> list[str]:
        return [each.name for each in self.listed if each.is_star and not package_part(each.name)]

    @cached_property
    def _has_unseen_names(self) -> bool:
        folders_of = self._reader.resolver.folders_of
        return not all(map(folders_of, self._packages)) or any(
            not isinstance(each, JavaType) or each.is_open for each in self._holders("")
        )
