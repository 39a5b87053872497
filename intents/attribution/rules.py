"""Chooses a decision's repositories and branch. No branch is better than a wrong one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from intents.attribution.mention import Mention, MentionKind
from intents.attribution.mentions import tickets_in
from intents.attribution.place import KnownRepository
from intents.git import USUAL_DEFAULTS
from intents.match.subject import Names
from intents.model import EVERYTHING, BranchRule, Decision
from intents.vocabulary.vocabulary import Vocabulary

RECENT_ACTIVITY = timedelta(days=3)

_STATING = {
    MentionKind.BRANCH: BranchRule.NAMED,
    MentionKind.TICKET: BranchRule.TICKET,
    MentionKind.PULL_REQUEST: BranchRule.PULL_REQUEST,
}


@dataclass(frozen=True, kw_only=True)
class Clues:
    at: datetime
    mentions: Sequence[Mention] = ()
    # From the other messages of the thread, and from its stored intents.
    thread_mentions: Sequence[Mention] = ()
    thread_branches: Collection[tuple[str, str]] = ()
    # The speaker's `link`, by repository.
    linked: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Placement:
    repository: str
    # As it reads in this repository.
    decision: Decision
    branch: str | None = None
    rule: BranchRule | None = None


def attribute(
    decision: Decision,
    clues: Clues,
    places: Sequence[KnownRepository],
    mapped: Collection[str],
    vocabulary: Vocabulary,
    bound: Mapping[str, Decision],
) -> list[Placement]:
    """`mapped` names the channel's repositories; `bound` has those with a key for the decision."""
    meant = _named(places, clues.mentions) or [place for place in places if place.name in mapped]
    if frozen := [p for p in meant if any(k.is_area for k in bound.get(p.name, decision).keys)]:
        return list(_frozen(clues, frozen, bound))
    candidates = _candidates(places, mapped, clues)
    chosen = _named(places, clues.mentions) or likeliest(decision, candidates, bound, vocabulary)
    return [_place(bound.get(each.name, decision), clues, each, vocabulary) for each in chosen]


def likeliest(
    decision: Decision,
    places: list[KnownRepository],
    bound: Mapping[str, Decision],
    vocabulary: Vocabulary,
) -> list[KnownRepository]:
    """Where it has a key, it goes to none that has no key for it."""
    having = [place for place in places if place.name in bound]
    return _by_key(decision, having, bound, vocabulary) or _by_subject(
        decision, having or places, vocabulary
    )


def reachable(
    places: Sequence[KnownRepository], mapped: Collection[str], mentions: Sequence[Mention]
) -> list[KnownRepository]:
    """Every repository that a decision with these mentions may be given to."""
    named = _named(places, mentions)
    return [p for p in places if p.name in mapped or p in named or _branches(p, mentions)]


def _named(places: Sequence[KnownRepository], mentions: Sequence[Mention]) -> list[KnownRepository]:
    names = {mention.name for mention in mentions if mention.kind is MentionKind.REPOSITORY}
    return [place for place in places if place.name in names]


def _candidates(
    places: Sequence[KnownRepository], mapped: Collection[str], clues: Clues
) -> list[KnownRepository]:
    """A branch points to the repositories that have it, the channel's own first."""
    own = [place for place in places if place.name in mapped]
    for mentions, among in (
        (clues.mentions, own),
        (clues.mentions, places),
        (clues.thread_mentions, own),
    ):
        if having := [place for place in among if _branches(place, mentions)]:
            return having
    return own


def _by_key(
    decision: Decision,
    places: Sequence[KnownRepository],
    bound: Mapping[str, Decision],
    vocabulary: Vocabulary,
) -> list[KnownRepository]:
    """Those whose key names most of the subject: beside `redis.timeout`, `db.timeout` is not it."""
    keys = (Names.of(map(str, bound[place.name].keys)) for place in places)
    shares = [names.share_of(decision, vocabulary) for names in keys]
    return [place for place, share in zip(places, shares, strict=True) if share == max(shares) > 0]


def _by_subject(
    decision: Decision, places: list[KnownRepository], vocabulary: Vocabulary
) -> list[KnownRepository]:
    """Those that know the subject best. A term that none of them uses yet may concern any."""
    if len(places) < 2:
        return places
    shares = [place.names.share_of(decision, vocabulary) for place in places]
    return [place for place, share in zip(places, shares, strict=True) if share == max(shares)]


def _frozen(
    clues: Clues, places: Sequence[KnownRepository], bound: Mapping[str, Decision]
) -> Iterator[Placement]:
    """A freeze is for everyone's work, whatever its speaker is on, unless it names a branch."""
    pointing = [m for m in clues.mentions if m.kind is not MentionKind.REPOSITORY]
    named = {m.name for m in pointing if m.kind is MentionKind.BRANCH}
    # All work is on its way to the trunk.
    is_of_trunk = not named.isdisjoint(USUAL_DEFAULTS)
    for place in places:
        decision = bound[place.name]
        if named and not is_of_trunk:
            if len(own := named & place.branches) == 1:
                yield Placement(place.name, decision, own.pop(), BranchRule.NAMED)
        # "OPS-12 is frozen" is not of everything.
        elif is_of_trunk or not pointing or decision.keys != (EVERYTHING,):
            yield Placement(place.name, decision)


def _place(
    decision: Decision, clues: Clues, place: KnownRepository, vocabulary: Vocabulary
) -> Placement:
    for rule, branches in _evidence(decision, clues, place, vocabulary):
        if len(branches) == 1 and None not in branches:
            return Placement(place.name, decision, branches.pop(), rule)
        if branches:
            break
    return Placement(place.name, decision)


def _evidence(
    decision: Decision, clues: Clues, place: KnownRepository, vocabulary: Vocabulary
) -> Iterator[tuple[BranchRule, set[str | None]]]:
    """Each rule's branches, strongest first. None stands for one that this repository lacks."""
    for kind, rule in _STATING.items():
        stated = [mention for mention in clues.mentions if mention.kind is kind]
        found = _branches(place, stated)
        lacks = bool(stated) and not found
        yield rule, {*found, None} if lacks or _has_unknown(clues.mentions) else {*found}
    stored = {branch for name, branch in clues.thread_branches if name == place.name}
    in_thread = _branches(place, clues.thread_mentions) | (stored & place.branches)
    yield BranchRule.THREAD, {None} if _has_unknown(clues.thread_mentions) else {*in_thread}
    yield BranchRule.LINK, {*({clues.linked.get(place.name)} & place.branches)}
    yield (
        BranchRule.ACTIVITY,
        {
            branch
            for branch, activity in place.activity.items()
            if abs(clues.at - activity.committed_at) <= RECENT_ACTIVITY
            and activity.files.share_of(decision, vocabulary) == 1
        },
    )


def _has_unknown(mentions: Sequence[Mention]) -> bool:
    return any(mention.kind is MentionKind.UNKNOWN_BRANCH for mention in mentions)


def _branches(place: KnownRepository, mentions: Sequence[Mention]) -> set[str]:
    found: set[str] = set()
    for mention in mentions:
        if mention.kind is MentionKind.BRANCH:
            found |= {mention.name} & place.branches
        elif mention.kind is MentionKind.TICKET:
            found |= {branch for branch in place.branches if mention.name in tickets_in(branch)}
        elif mention.kind is MentionKind.PULL_REQUEST:
            repository, _, number = mention.name.rpartition("#")
            if repository == place.name and int(number) in place.pull_requests:
                found.add(place.pull_requests[int(number)])
    return found
