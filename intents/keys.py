"""A repository's settings as the intent layer sees them. `anchors.config` reads them."""

from dataclasses import dataclass, field
from enum import StrEnum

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


@dataclass(frozen=True, slots=True)
class KeyChange:
    """What happened to one key between two versions of a file."""

    path: str
    # Add, remove, increase, decrease, enable, disable, upgrade or downgrade; else update.
    # Enable and disable are of the value: `skip_tls` going to true is enable.
    action: Action
    before: Entry | None
    after: Entry | None

    @property
    def entry(self) -> Entry:
        entry = self.after or self.before
        assert entry is not None
        return entry
