"""What a pack says of fields that are absent at run time."""

from collections.abc import Collection, Iterator

from anchors.languages.facts import MAX_SIGNATURE_LENGTH, shortened
from anchors.runtime.recordings import Tree, read_recordings

MAX_TYPES = 2
MAX_FIELDS = 4


def absence_clauses(tree: Tree, paths: Collection[str]) -> Iterator[str]:
    """For the types that these files declare. Without recordings, nothing is parsed or loaded."""
    recorded = read_recordings(tree).entries
    if not recorded:
        return
    from anchors.runtime.absences import find_absences
    from anchors.runtime.sources import NameInFile, Sources

    ranks = {path: rank for rank, path in enumerate(dict.fromkeys(paths))}
    found = [each for each in find_absences(Sources(tree), recorded) if each.owner.path in ranks]
    by_type: dict[NameInFile, list[str]] = {}
    for each in sorted(found, key=lambda each: (each.optional, ranks[each.owner.path])):
        name = f"{each.name}{'?' * each.optional} in {each.tally}"
        by_type.setdefault(each.owner, []).append(shortened(name, MAX_SIGNATURE_LENGTH))
    for names in list(by_type.values())[:MAX_TYPES]:
        more = f" and {len(names) - MAX_FIELDS} more" if len(names) > MAX_FIELDS else ""
        yield f"declared but absent at run time: {', '.join(names[:MAX_FIELDS])}{more}"
