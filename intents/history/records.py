"""What a sync remembers between runs, and what it found in one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from intents.history.branches import Branch
from intents.model import Intent

# An intent names at most this many of the files that its commit or pull request touched.
MAX_FILES = 200


class MergeStatus(StrEnum):
    """Of a branch or a pull request."""

    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    authored_at: datetime
    committed_at: datetime
    message: str
    files: tuple[str, ...]
    # When it came to a long-lived branch.
    landed_at: datetime | None = None

    @property
    def reached_at(self) -> datetime:
        return self.landed_at or self.committed_at

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


@dataclass(frozen=True, slots=True)
class TrackedBranch:
    branch: Branch
    status: MergeStatus = MergeStatus.OPEN
    # When its first commit was written. None while it has none of its own, or if long-lived.
    started_at: datetime | None = None
    files: tuple[str, ...] = ()
    # When a sync archived its intents because its pull request was closed.
    closed_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Ending:
    status: MergeStatus
    # Unknown for a deletion, and for some fast-forwards. Decisions made later outlive the branch.
    at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackedPullRequest:
    number: int
    branch: str
    head: str
    status: MergeStatus
    updated_at: datetime
    ended_at: datetime | None = None
    # Read so long after its last change that no other can share that timestamp.
    settled: bool = False


@dataclass(frozen=True, slots=True)
class PollPosition:
    """How far the forge's list of pull requests has been read."""

    updated_at: datetime | None = None
    etag: str | None = None
    # The forge asked for a pause until then.
    retry_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class PostedComment:
    id: int
    # The text is made of tags, which must not outlive their intents here.
    checksum: str


@dataclass(frozen=True, slots=True)
class SyncMemory:
    """What the last sync of a repository left."""

    revision: int = 0
    branches: Mapping[str, TrackedBranch] = field(default_factory=dict)
    pull_requests: Mapping[int, TrackedPullRequest] = field(default_factory=dict)
    position: PollPosition = PollPosition()


@dataclass(slots=True)
class Survey:
    """How git's branches differ from the remembered ones."""

    branches: dict[str, TrackedBranch]
    long_lived: frozenset[str] = frozenset()
    # Neither git nor the settings say which branch work merges into.
    lacks_trunk: bool = False
    # For each short-lived branch that moved: all of its unmerged commits.
    unmerged: dict[str, list[Commit]] = field(default_factory=dict)
    # For each long-lived branch that moved: its new commits, and the ids that a force-push dropped.
    arrived: dict[str, list[Commit]] = field(default_factory=dict)
    dropped: dict[str, list[str]] = field(default_factory=dict)
    # For each branch that moved: the ids of its commits that it has reverted.
    reverted: dict[str, set[str]] = field(default_factory=dict)
    # By the id of a short-lived branch's commit: the arrived one that squashed or picked it.
    copies: dict[str, Commit] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    endings: dict[str, Ending] = field(default_factory=dict)
    # Deleted now, after they ended.
    cleared_away: set[str] = field(default_factory=set)

    @property
    def undone(self) -> set[str]:
        """The commits that a long-lived branch has just reverted or lost."""
        lost = {each for ids in self.dropped.values() for each in ids}
        return lost.union(*(self.reverted.get(name, ()) for name in self.long_lived))


@dataclass(slots=True)
class Poll:
    """The pull requests that changed, as far as the forge answered."""

    position: PollPosition
    pull_requests: dict[int, TrackedPullRequest] = field(default_factory=dict)
    intents: dict[int, list[Intent]] = field(default_factory=dict)
    # The branch that each is to merge into.
    bases: dict[int, str] = field(default_factory=dict)
    failure: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncFindings:
    """Everything that one sync learned about a repository, to be stored at once."""

    repository: str
    memory: SyncMemory
    survey: Survey
    poll: Poll
    # How long an intent stays in force after it reaches a long-lived branch.
    lifetime: timedelta
    # The intents of the survey's unmerged and arrived commits, by branch.
    commit_intents: Mapping[str, list[Intent]]


@dataclass(slots=True)
class SyncTally:
    """What a sync changed."""

    # Intents from commits, pull requests and reviews.
    added: int = 0
    # Chat intents.
    recorded: int = 0
    attached: int = 0
    merged_silent: int = 0
    # Of either kind.
    archived: int = 0
