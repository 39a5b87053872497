"""What either language's grammar makes of one verb of change."""

from dataclasses import dataclass, field
from enum import StrEnum

from intents.detect.words import Word
from intents.model import Action


class Frame(StrEnum):
    """How the speaker stands to the change."""

    ORDER = "order"  # raise the pool
    JOINT = "joint"  # let's raise it; we decided to
    COMMIT = "commit"  # I'll raise it; we're raising it
    UNDERWAY = "underway"  # raising the pool now
    REPORT = "report"  # I raised it
    TERSE_REPORT = "terse-report"  # raised the pool
    OTHERS = "others"  # Ana raised it
    NEED = "need"  # we have to raise it
    HABIT = "habit"  # we use redis
    PASSIVE = "passive"  # the pool has been raised
    HEADLINE = "headline"  # tracing enabled on payments
    STATE = "state"  # tracing is off; the pool stays at 50
    RULE = "rule"  # services must use TLS; no more redis
    PROPOSAL = "proposal"  # should we raise it?


@dataclass(slots=True, repr=False)
class Clause:
    language: str
    action: Action
    lemma: str
    frame: Frame
    # Offsets in the message, for finding the branch that the clause names.
    start: int
    end: int
    verb_at: int
    negated: bool = False
    # "Move [theme] from [source] to [target] in [scope]".
    theme: list[Word] = field(default_factory=list)
    source: list[Word] = field(default_factory=list)
    target: list[Word] = field(default_factory=list)
    scope: list[Word] = field(default_factory=list)
    # What the theme is chosen over: "use redis instead of [rival]".
    rival: list[Word] = field(default_factory=list)
    # Everything in the clause, and what the sentence said before it.
    words: list[Word] = field(default_factory=list)
    earlier: list[Word] = field(default_factory=list)
    # Evidence for the scorer: names of roles and listed words, never the message's own.
    cues: set[str] = field(default_factory=set)
