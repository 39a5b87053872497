"""Lays recorded shapes over the declared types, and finds the fields that were not there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from anchors.runtime.recordings import Recorded
from anchors.runtime.sources import NameInFile, Sources
from anchors.runtime.types import MAX_NESTING, Field, Type

_OTHER_KEYS = "*"


@dataclass(slots=True)
class Sighting:
    """How often one field was there, among the distinct shapes that each test file recorded."""

    # The type that was recorded, or the nearest named one around the field.
    owner: NameInFile
    # From the owner: `profile`, or `address.city` within a type that has no name.
    field: str
    # Where the field is declared, which may be in a base type.
    path: str
    line: int
    optional: bool
    shapes: int = 0
    absent: int = 0
    tests: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.owner.name}.{self.field}"

    @property
    def tally(self) -> str:
        return f"{self.absent} of {self.shapes} recorded shape{'s' * (self.shapes > 1)}"


def find_absences(sources: Sources, recorded: Sequence[Recorded]) -> list[Sighting]:
    """Required fields first, and those that were never there before the others."""
    survey = _Survey(sources)
    for entry in recorded:
        # The recorder unpacks a list: `shapes` are values of the type, or its elements.
        for shape in [*entry.shapes, entry.shapes]:
            survey.visit(entry, entry.path, Type(names=(entry.name,)), shape, None, "", 0)
    found = (sighting for sighting in survey.sightings.values() if sighting.absent)
    return sorted(found, key=lambda s: (s.optional, -s.absent / s.shapes, s.owner, s.line))


class _Survey:
    def __init__(self, sources: Sources) -> None:
        self.sightings: dict[tuple[NameInFile, str], Sighting] = {}
        self._sources = sources

    def visit(
        self,
        entry: Recorded,
        path: str,
        declared: Type,
        shape: Any,
        owner: NameInFile | None,
        prefix: str,
        depth: int,
    ) -> None:
        if depth > MAX_NESTING or not isinstance(shape, dict | list):
            return
        if len(declared.names) == 1 and not declared.fields:
            owner, prefix = self._sources.type_named(path, declared.names[0]), ""
        flat = self._sources.flat(path, declared)
        if owner is None:
            return
        others = shape.get(_OTHER_KEYS) if isinstance(shape, dict) else shape
        for home, part in (flat.values if isinstance(shape, dict) else flat.elements)[:1]:
            for other in others if isinstance(others, list) else ():
                self.visit(entry, home, part, other, owner, prefix, depth + 1)
        if isinstance(shape, list):
            return
        for name, (home, member) in flat.fields.items():
            if member.type is not None and name in entry.declared:
                seen = shape.get(name, "undefined")
                self._note(entry, home, member, seen, owner, prefix + name)
                self.visit(entry, home, member.type, seen, owner, f"{prefix}{name}.", depth + 1)

    def _note(
        self, entry: Recorded, path: str, member: Field, seen: Any, owner: NameInFile, name: str
    ) -> None:
        optional = member.optional or self._sources.flat(path, member.type or Type()).may_be_empty
        sighting = self.sightings.setdefault(
            (owner, name), Sighting(owner, name, path, member.line, optional)
        )
        sighting.shapes += 1
        if seen == "undefined" or (seen == "null" and not optional):
            sighting.absent += 1
            sighting.tests = tuple(dict.fromkeys([*sighting.tests, entry.test]))
