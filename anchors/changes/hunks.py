"""The changed lines of each file in a patch that git printed."""

from dataclasses import dataclass, field

from unidiff.patch import Hunk, PatchSet

MAX_PATCH_CHARACTERS = 2_000_000
MAX_LINE_LENGTH = 300
_NEW = "new://"
# For `git diff`. No path holds `//`, so a heading is unambiguous even with spaces in the paths.
PREFIX_OPTIONS = ("--src-prefix=old://", f"--dst-prefix={_NEW}")


@dataclass(slots=True, repr=False)
class FilePatch:
    path: str
    # Each hunk's lines, with their leading " ", "-" or "+".
    hunks: list[list[str]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(not line.startswith(" ") for hunk in self.hunks for line in hunk)


def read_patch(patch: str) -> list[FilePatch]:
    """Takes one made with PREFIX_OPTIONS. Files past the size limit are left out."""
    if len(patch) > MAX_PATCH_CHARACTERS:
        patch = patch[: patch.rfind("\ndiff --git ", 0, MAX_PATCH_CHARACTERS) + 1]
    return [
        FilePatch(file.target_file.removeprefix(_NEW), list(map(_lines, file)))
        for file in PatchSet(patch)
    ]


def _lines(hunk: Hunk) -> list[str]:
    """The first is the enclosing section, as git names it."""
    lines = (f" {hunk.section_header}", *map(str, hunk))
    return [line.rstrip("\r\n")[:MAX_LINE_LENGTH] for line in lines]
