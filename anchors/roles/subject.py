"""A file and its place in the graph: all that its card is made from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from anchors.languages.facts import FileFacts
from anchors.roles.rules import is_test


class Subject(NamedTuple):
    path: str
    facts: FileFacts
    # The outside modules that it imports.
    packages: Sequence[str] = ()
    # Files, those with the most edges first.
    dependencies: Sequence[str] = ()
    users: Sequence[str] = ()


def subject_of(
    path: str,
    facts: FileFacts,
    packages: Sequence[str],
    dependencies: Mapping[str, int],
    dependents: Mapping[str, int],
) -> Subject:
    """The mappings count the edges to and from each file. A test is no user."""
    users = [file for file in _closest_first(dependents) if not is_test(file)]
    return Subject(path, facts, packages, _closest_first(dependencies), users)


def _closest_first(edges: Mapping[str, int]) -> list[str]:
    return sorted(edges, key=lambda file: (-edges[file], file))
