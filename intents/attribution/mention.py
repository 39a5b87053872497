"""A place that a message points at: a branch, ticket, pull request or repository."""

from dataclasses import dataclass
from enum import Enum, auto


class MentionKind(Enum):
    BRANCH = auto()
    UNKNOWN_BRANCH = auto()
    TICKET = auto()
    PULL_REQUEST = auto()
    REPOSITORY = auto()


@dataclass(frozen=True, slots=True)
class Mention:
    kind: MentionKind
    # The branch or repository as git knows it, never as it was typed; empty for an unknown branch.
    name: str
    start: int
    end: int
    # For a repository that only says where ("in the jobs repo"), the end of those words; else 0.
    place_end: int = 0

    def moved(self, by: int) -> "Mention":
        place_end = self.place_end and self.place_end + by
        return Mention(self.kind, self.name, self.start + by, self.end + by, place_end)
