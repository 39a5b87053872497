"""What the detector is told about a message, and what it gives back. Neither holds text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo

from intents.attribution.mention import Mention
from intents.model import Decision


@dataclass(frozen=True, slots=True)
class Turn:
    # The channel's key.
    conversation: str
    id: str
    speaker: str | None
    at: datetime
    # The id of the thread's first message.
    thread: str | None = None
    # The channel's, in which "until Monday" is meant.
    zone: tzinfo = UTC
    is_edited: bool = False


@dataclass(frozen=True, slots=True)
class Detection:
    decision: Decision
    mentions: tuple[Mention, ...] = ()
    # Set when the turn only agreed to this earlier one, whose decision and mentions these are.
    proposal: Turn | None = None
    # By repository, the decision as it reads once it is bound to a key there.
    bound: Mapping[str, Decision] = field(default_factory=dict, hash=False)
    named_end: datetime | None = None

    @property
    def best(self) -> Decision:
        return next(iter(self.bound.values()), self.decision)
