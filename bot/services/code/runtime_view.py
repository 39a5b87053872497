"""What is left of TypeScript files at run time, beside what tests recorded."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from anchors.pack.focus import files_named
from anchors.runtime.absences import Sighting, find_absences
from anchors.runtime.compiler import Compiler, Compilers
from anchors.runtime.declarations import Declaration
from anchors.runtime.recordings import read_recordings
from anchors.runtime.sources import NameInFile, Sources, is_typescript
from bot.services.code.indexing import open_repository
from intents.errors import AnchorsError


class FileView(NamedTuple):
    path: str
    compiler: Compiler
    declarations: list[Declaration]


class RuntimeView(NamedTuple):
    files: list[FileView]
    absences: list[Sighting]
    recorded_types: int
    # Recorded types that are no longer declared where they were.
    stale: list[str]


def runtime_view(directory: Path, config: Path | None, names: Sequence[str]) -> RuntimeView:
    """Of the named files and folders, or else of the files with a recorded or lacking type."""
    with open_repository(directory, config) as index:
        recorded, problems = read_recordings(index)
        if problems:
            raise AnchorsError(problems[0])
        sources, compilers = Sources(index), Compilers(index)
        absences = find_absences(sources, recorded)
        places = {NameInFile(entry.path, entry.name) for entry in recorded}
        live = {place for place in places if sources.types_at(place)}
        paths = [path for name in names for path in files_named(index, directory, name)]
        paths = paths or sorted({place.path for place in (*live, *(a.owner for a in absences))})
        paths = list(filter(is_typescript, dict.fromkeys(paths)))
        if names and not paths:
            raise AnchorsError(f"no TypeScript file is in {', '.join(names)}")
        return RuntimeView(
            [FileView(path, compilers.of(path), sources.declarations(path)) for path in paths],
            [each for each in absences if each.owner.path in paths or each.path in paths],
            len(live),
            [f"{place.path}::{place.name}" for place in sorted(places - live)],
        )
