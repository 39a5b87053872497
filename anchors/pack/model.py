"""The pack, as records. `render` writes them as JSON or Markdown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING

# Hooks word decisions with these records, and cannot afford the rules for roles.
if TYPE_CHECKING:
    from anchors.roles.cards import RoleCard


class Mode(StrEnum):
    FULL = "full"
    # Structure only.
    SAFE = "safe"


class Check(StrEnum):
    EXISTENCE = "existence"
    CONSISTENCY = "consistency"
    NEGATIVE = "negative"


@dataclass(frozen=True, slots=True)
class StructureAnchor:
    file: str
    # How the branch changed it, if it did.
    change: str = ""
    # In source order, with members indented under their class.
    signatures: tuple[str, ...] = ()
    config_keys: tuple[str, ...] = ()
    intents: tuple[str, ...] = ()
    # The names of the symbols and keys that the branch touched, under `added`, `edited`, `removed`.
    touched: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Relationship:
    source: str
    kind: str
    targets: tuple[str, ...]
    weight: float
    intents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class IntentAnchor:
    tag: str
    source: str
    status: str
    channel: str = ""
    expires_at: datetime | None = None
    # Tags merged into this one.
    like: tuple[str, ...] = ()
    binds: tuple[str, ...] = ()
    # How many of the first `binds` are candidates for one key; 0 when it is sure, or has none.
    candidates: int = 0
    # As in "to 50" or "below 2".
    amount: str = ""


@dataclass(frozen=True, slots=True)
class Instruction:
    kind: Check
    rule: str
    # What the rule means for this change.
    particulars: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Pack:
    anchor_version: str
    mode: Mode
    branch: str | None
    chat_last_heard: datetime | None = None
    # Why the mode is safe, or what a full pack had no time for.
    reason: str = ""
    intent_anchors: tuple[IntentAnchor, ...] = ()
    verification_instructions: tuple[Instruction, ...] = ()
    structure_anchors: tuple[StructureAnchor, ...] = ()
    related_files: tuple[str, ...] = ()
    relationship_anchors: tuple[Relationship, ...] = ()
    role_cards: tuple["RoleCard", ...] = ()
    # How many of each kind of thing did not fit.
    omitted: Mapping[str, int] = field(default_factory=dict)
