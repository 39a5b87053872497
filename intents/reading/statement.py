"""What is said about one change, in chat or in git. It points into the text and holds none."""

from dataclasses import dataclass
from enum import StrEnum

from intents.model import Action


class Stance(StrEnum):
    DECIDED = "decided"
    PROPOSED = "proposed"
    FORBIDDEN = "forbidden"
    WITHDRAWN = "withdrawn"


class Role(StrEnum):
    """Move auth (thing) from JWT (left) to sessions (adopted) in staging (scope)."""

    THING = "thing"
    LEFT = "left"
    ADOPTED = "adopted"
    SCOPE = "scope"
    NEW_AMOUNT = "new amount"
    OLD_AMOUNT = "old amount"
    # "By 50G".
    STEP = "step"
    END_TIME = "end time"


# In the order of the model's outputs. Avoid is for a thing that is ruled out, and not a change.
ACTIONS = tuple(Action)[: list(Action).index(Action.MUST)]


@dataclass(frozen=True, slots=True)
class Span:
    role: Role
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Statement:
    stance: Stance
    action: Action
    # The offsets of the word that carries the change.
    cue: tuple[int, int]
    spans: tuple[Span, ...] = ()
    confidence: float = 1.0
    # A pasted command, whose spans may lie in code.
    is_command: bool = False

    @property
    def start(self) -> int:
        return min([self.cue[0], *(span.start for span in self.spans)])

    @property
    def end(self) -> int:
        return max([self.cue[1], *(span.end for span in self.spans)])

    def texts(self, role: Role, text: str) -> list[str]:
        return [text[span.start : span.end] for span in self.spans if span.role is role]
