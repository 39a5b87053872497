"""A repository's settings as the intent layer sees them. `anchors.config` reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from intents.amounts import flag_of
from intents.model import Action


class ValueKind(StrEnum):
    # With or without a unit: 10, 30s, 512Mi, 80%.
    NUMBER = "number"
    FLAG = "flag"
    # A version, a range of them, or an image's tag.
    VERSION = "version"
    TEXT = "text"
    # Of plain values. The value is the items, one a line.
    LIST = "list"
    # Holds other keys, or nothing.
    SECTION = "section"


@dataclass(frozen=True, slots=True)
class Entry:
    """One key of one file. The value and the comment live only in memory."""

    # Dotted, with a list's items under their names: `spec.containers.api.env.POOL_SIZE`.
    key: str
    # Where the value is written, from 1. For an inherited value, that is at its anchor.
    line: int
    kind: ValueKind
    # Without quotes, and with the file's own variables resolved.
    value: str = field(default="", repr=False)
    # Above it or beside it, or its `description`.
    comment: str = field(default="", repr=False)
    # The dependency, image, chart, provider or module that this entry asks for or pins.
    package: str = ""
    # Whose rules order its versions: pypi, npm, go, maven, docker or terraform.
    ecosystem: str = ""
    # What the file calls the thing that the key belongs to: a workload's name, a Spring profile.
    owner: str = ""

    @property
    def flag(self) -> bool | None:
        """As `flag_of`, and also 0 and 1 under a key that names a switch."""
        if self.kind is ValueKind.FLAG and self.value in ("0", "1"):
            return self.value == "1"
        return flag_of(self.value)


@dataclass(frozen=True, slots=True)
class KeyChange:
    """What happened to one key between two versions of a file."""

    path: str
    # Add, remove, increase, decrease, enable, disable, upgrade or downgrade; else update.
    # Enable and disable are of the value: `skip_tls` going to true is enable.
    action: Action
    before: Entry | None
    after: Entry | None
    # Where `before` was, if that is known to differ. A key that only moved is a refactoring.
    old_path: str = ""
    # For a key that is new in an overlay: the file that `before` is inherited from.
    base: str = ""

    @property
    def entry(self) -> Entry:
        entry = self.after or self.before
        assert entry is not None
        return entry


# Both sides of the change that renames a file.
WHOLE_FILE = Entry("", 1, ValueKind.SECTION)


class PathChange(NamedTuple):
    # None for a new file, and for a deleted one.
    old_path: str | None
    new_path: str | None

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""


class Diff(NamedTuple):
    """What a commit or a pull request does, as far as a parser can tell."""

    files: Sequence[PathChange] = ()
    settings: Sequence[KeyChange] = ()
    # The main symbols that it adds and removes.
    symbols: Sequence[tuple[Action, str]] = ()
