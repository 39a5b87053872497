"""Makes sense of code that comes without its imports, or without saying where it belongs."""

import re
from collections.abc import Callable
from dataclasses import replace

from anchors.languages.shared.reader import Reader
from anchors.languages.shared.values import UNKNOWN, Function, Members, Missing, Value
from anchors.paths import joined

# The name of a fragment that gave no path. No file has it, since it is not printable.
NOWHERE = "\0"
_MAX_FOLDERS = 2000


def is_placed(reader: Reader) -> bool:
    return not reader.path.startswith(NOWHERE)


def located(
    reader: Reader, written: str, find: Callable[[str], Value], last: str, climbs: int
) -> Value:
    """The module that a relative import could mean from any folder, for code that has none.

    `last` is the last name in it, and `climbs` is how many folders it goes up.
    """
    files, same_language = reader.project.files, reader.project.same_language
    if not last:
        return UNKNOWN
    # Only the folders that have something of that name at or below them can be the place.
    named = re.compile(rf"(?:^|/){re.escape(last)}[./]")
    homes = {path[: match.start()] for path in files.paths if (match := named.search(path))}
    folders = {
        joined(*home.split("/")[:depth], *["_"] * climbs)
        for home in homes
        for depth in range(home.count("/") + 2)
    }
    if len(folders) > _MAX_FOLDERS:
        return UNKNOWN
    found = [find(joined(folder, reader.path)) for folder in sorted(folders)]
    modules = list(dict.fromkeys(each for each in found if not isinstance(each, Missing)))
    if len(modules) == 1:
        return modules[0]
    if modules:
        return Members(
            written,
            written,
            (),
            lambda _: UNKNOWN,
            parents=lambda: modules,
            complaint=f"is in no module that `{written}` could mean",
        )
    return Missing(
        written,
        "is not a module of this repository",
        lambda: {
            path.rpartition(".")[0] for path in files.paths if same_language(path, reader.path)
        },
        is_module=True,
    )


def defined_elsewhere(reader: Reader, name: str) -> Value:
    """A fragment may call what its file defines or imports out of sight."""
    homes = [
        p for p in reader.project.definers(name) if reader.project.same_language(p, reader.path)
    ]
    if not homes:
        complaint = "is defined neither in this code nor in the repository"
        return Missing(name, complaint, tuple, doubt="a library may provide it", may_be_global=True)
    other = reader.project.reader(homes[0]) if len(homes) == 1 else None
    found = other.module.find(name) if other else None
    if isinstance(found, Function):
        return replace(found, doubt="another function of this name may be meant")
    return UNKNOWN
