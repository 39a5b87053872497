"""The records that every layer shares. None of them can hold message text."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum

CHAT_LIFETIME = timedelta(hours=24)
KEPT_WITHOUT_BRANCH = timedelta(days=30)
MAX_KEPT = timedelta(days=366)
RULES_FILE = "anchors-rules.toml"

Clock = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC)


class Action(StrEnum):
    ADD = "add"
    REMOVE = "remove"
    INCREASE = "increase"
    DECREASE = "decrease"
    ENABLE = "enable"
    DISABLE = "disable"
    UPGRADE = "upgrade"
    DOWNGRADE = "downgrade"
    MIGRATE = "migrate"
    REVERT = "revert"
    REPLACE = "replace"
    UPDATE = "update"
    KEEP = "keep"
    AVOID = "avoid"
    # A review's constraint.
    MUST = "must"
    # These end a freeze or another decision, and are themselves never in force.
    UNFREEZE = "unfreeze"
    WITHDRAW = "withdraw"
    # Change types, from commits and pull requests only.
    FEAT = "feat"
    FIX = "fix"
    REFACTOR = "refactor"
    PERF = "perf"
    DOCS = "docs"
    TEST = "test"
    BUILD = "build"
    CI = "ci"
    STYLE = "style"
    CHORE = "chore"


class Source(StrEnum):
    CHAT = "chat"
    COMMIT = "commit"
    PULL_REQUEST = "pull_request"
    REVIEW = "review"


class State(StrEnum):
    PENDING = "pending"
    RECORDED = "recorded"
    KEPT = "kept"
    UNNAMED = "unnamed"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    DISMISSED = "dismissed"
    ARCHIVED = "archived"


IN_FORCE = frozenset({State.PENDING, State.RECORDED, State.KEPT})


class BranchRule(StrEnum):
    """How a chat intent came by its branch."""

    NAMED = "named"
    TICKET = "ticket"
    PULL_REQUEST = "pull_request"
    THREAD = "thread"
    LINK = "link"
    ACTIVITY = "activity"
    MOVED = "moved"


@dataclass(frozen=True, slots=True)
class Key:
    """A setting of the repository. With no name, every setting of the file.

    A name that ends in a star makes it an area: `src/pay/::*`, `compose.yml::services.db.*`.
    """

    path: str
    name: str
    # Where it was when it was read; 0 if that is not known.
    line: int = field(default=0, compare=False)
    # For a key that a change adds to an overlay: the file whose value it now overrides.
    base: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def is_area(self) -> bool:
        return self.name == "*" or self.name.endswith(".*")

    def holds(self, path: str) -> bool:
        """Whether all of that file lies in this area."""
        # A person may leave out a folder's slash.
        folder = f"{self.path.removesuffix('/')}/".removeprefix("./")
        return self.name == "*" and (path.startswith(folder) or path == self.path)


EVERYTHING = Key("./", "*")
WHOLE_REPOSITORY = ("repository",)


class Bound(StrEnum):
    TARGET = "target"
    FLOOR = "floor"
    CEILING = "ceiling"


@dataclass(frozen=True, slots=True)
class Amount:
    """How far a setting is to go."""

    bound: Bound
    # A number with its unit, a version, `true` or `false`. None unless the team keeps amounts.
    value: str | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    """What was decided. Subjects are lower-case terms, hyphenated if they have several words."""

    action: Action
    # For migrate and replace: what is adopted.
    subjects: tuple[str, ...] = ()
    # For migrate and replace: what is left behind.
    leaves: tuple[str, ...] = ()
    # For avoid: the change ruled out ("don't upgrade postgres"), if not the subject itself.
    # For withdraw: the action that is taken back.
    forbids: Action | None = None
    environment: str | None = None
    confidence: float = 1.0
    weakens_security: bool = False
    # From chat: the one key that is meant, or up to three candidates, the likeliest first.
    # Of a freeze: its areas, all of which are meant.
    # From a diff: the key that changed and then, if it moved too, where it was.
    keys: tuple[Key, ...] = ()
    amount: Amount | None = None

    @property
    def is_named(self) -> bool:
        return bool(self.subjects or self.leaves)

    @property
    def is_rule(self) -> bool:
        """It asks for no change."""
        return self.action in (Action.AVOID, Action.KEEP)

    @property
    def is_retraction(self) -> bool:
        return self.action in (Action.UNFREEZE, Action.WITHDRAW)

    @property
    def forbids_changes(self) -> bool:
        return self.action is Action.AVOID and self.forbids is Action.UPDATE

    @property
    def is_freeze(self) -> bool:
        return self.forbids_changes and any(key.is_area for key in self.keys)

    @property
    def words(self) -> frozenset[str]:
        """The single words of everything that the decision is about."""
        return words_of(self.subjects + self.leaves)

    @property
    def overridden(self) -> tuple[Key, ...]:
        """The keys of other files that its own override."""
        return tuple(Key(key.base, key.name) for key in self.keys if key.base)

    @property
    def limit(self) -> tuple[str, str] | None:
        """The amount's bound and value, if it has one. A version must stay `below` its ceiling."""
        if self.amount is None or self.amount.value is None:
            return None
        is_version = (self.forbids or self.action) in (Action.UPGRADE, Action.DOWNGRADE)
        is_below = is_version and self.amount.bound is Bound.CEILING
        return "below" if is_below else self.amount.bound, self.amount.value

    @property
    def tag(self) -> str:
        verbs = ["freeze"] if self.is_freeze else [self.action, self.forbids]
        parts = [*verbs, *self._objects(), self.environment]
        return "-".join(part for part in parts if part)

    def _objects(self) -> tuple[str, ...]:
        if self.leaves and self.subjects:
            joint = "with" if self.action is Action.REPLACE else "to"
            return (*self.leaves, joint, *self.subjects)
        if self.leaves and self.action is Action.MIGRATE:
            return ("from", *self.leaves)
        if self.subjects and self.action is Action.REPLACE:
            return ("with", *self.subjects)
        return self.leaves + self.subjects


def words_of(terms: tuple[str, ...]) -> frozenset[str]:
    return frozenset(word for term in terms for word in term.split("-"))


@dataclass(frozen=True, slots=True, kw_only=True)
class Channel:
    platform: str
    id: str
    name: str
    private: bool = False
    # False for a private channel that has not opted in to packs, the API and pull requests.
    shared: bool = True

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.id}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Pointer:
    """Where a chat message is."""

    channel: Channel
    message: str
    # The parent's id, for a reply.
    thread: str | None = None
    link: str | None = None
    # Addressed to the bot, so its intents are shared even if the channel's are not.
    opted_in: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Intent:
    """A decision in its place: one repository, perhaps one branch, one source."""

    decision: Decision
    source: Source
    repository: str
    state: State
    decided_at: datetime
    # The decision's number, the same in each of its repositories. None until stored.
    id: int | None = None
    # The store's own number for this one place.
    row: int | None = field(default=None, compare=False)
    branch: str | None = None
    branch_rule: BranchRule | None = None
    expires_at: datetime | None = None
    channel: Channel | None = None
    # The message, commit, pull request or review comment.
    link: str | None = None
    # From git: the commit id or pull request number. From chat: that of the one that recorded it.
    ref: str | None = None
    recorded_link: str | None = None
    files: tuple[str, ...] = ()
    # Kept as a rule of the whole repository.
    standing: bool = False
    # A person said that the bot understood it rightly, or kept it.
    confirmed: bool = False
    # A person kept it, so it may reach packs even if it weakens security.
    kept: bool = False
    # The end that its message named. If that is past the 24 hours, a person must keep it.
    named_end: datetime | None = None
    # The end that the person gave. Neither its branch's end nor git's record brings that forward.
    kept_until: datetime | None = None
    # When its branch merged without git having recorded it.
    merged_silent: datetime | None = None
    # From git: what its diff does to each setting, and the tags that its text cites.
    # From chat: those of them that recorded it.
    effects: tuple[Decision, ...] = ()

    @property
    def tag(self) -> str:
        return self.decision.tag

    @property
    def keys(self) -> tuple[Key, ...]:
        """Once git has changed some of the candidates, those are the ones that were meant."""
        recorded = (effect.keys[0] for effect in self.effects if effect.keys)
        return (self.source is Source.CHAT and tuple(recorded)) or self.decision.keys

    @property
    def is_unsure(self) -> bool:
        """Whether its keys are only candidates."""
        has_several = len(self.decision.keys) > 1 and not self.decision.keys[0].is_area
        return has_several and not any(effect.keys for effect in self.effects)

    @property
    def is_done(self) -> bool:
        """Git recorded it, and not on a branch that was then abandoned."""
        return bool(self.ref) and (self.state is not State.ARCHIVED or self.expires_at is not None)

    @property
    def has_landed(self) -> bool:
        """It is on a long-lived branch, or what recorded it is, so it concerns every branch."""
        return self.state is State.RECORDED and self.expires_at is not None

    @property
    def sure_branch(self) -> str | None:
        """None too for a branch that was only guessed from recent activity."""
        is_guess = self.branch_rule is BranchRule.ACTIVITY and not self.kept
        return None if is_guess else self.branch

    @property
    def is_unconfirmed(self) -> bool:
        """Neither a person nor git has borne it out."""
        return self.state is State.PENDING and not self.confirmed

    @property
    def unkept_end(self) -> datetime:
        """When it ends with nothing but chat behind it."""
        return min(filter(None, (self.decided_at + CHAT_LIFETIME, self.named_end)))

    @property
    def end_to_offer(self) -> datetime | None:
        """The named end, while keeping it until then would make it last longer."""
        is_open = not self.kept and self.state in (State.PENDING, State.EXPIRED)
        return self.named_end if is_open and self.named_end != self.unkept_end else None

    @property
    def is_from_rules_file(self) -> bool:
        return self.link == RULES_FILE

    @property
    def is_held_back(self) -> bool:
        """Chat that weakens security counts only once a person has kept it."""
        return self.source is Source.CHAT and self.decision.weakens_security and not self.kept


@dataclass(frozen=True, slots=True)
class Captured:
    intent: Intent
    # The message that holds the decision: the one just heard, or the proposal that it agreed to.
    pointer: Pointer
    # Which of the message's decisions it is a place of.
    ordinal: int = 0


def end_of_keeping(branch: str | None, until: datetime | None, now: datetime) -> datetime | None:
    """No merge ends an intent without a branch, and only a standing rule may last for ever."""
    return until or (None if branch else now + KEPT_WITHOUT_BRANCH)


def chat_intent(
    decision: Decision,
    at: datetime,
    *,
    repository: str,
    branch: str | None = None,
    branch_rule: BranchRule | None = None,
    channel: Channel | None = None,
    link: str | None = None,
    named_end: datetime | None = None,
) -> Intent:
    """A decision as it starts out from chat, with at most 24 hours ahead of it."""
    intent = Intent(
        decision=decision,
        source=Source.CHAT,
        repository=repository,
        state=State.PENDING if decision.is_named else State.UNNAMED,
        decided_at=at,
        named_end=named_end,
        branch=branch,
        branch_rule=branch_rule,
        channel=channel,
        link=link,
    )
    return replace(intent, expires_at=intent.unkept_end)
