"""Whether two decisions are about the same thing, say the same, or say the opposite."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from intents.match.words import same_thing
from intents.merge.keyed import carries_out, goes_against, share_a_key
from intents.model import Action, Decision

_MOVES = frozenset({Action.MIGRATE, Action.REPLACE})
_BRINGING = frozenset({Action.ADD, Action.ENABLE})
_DROPPING = frozenset({Action.REMOVE, Action.DISABLE})
_COMING_AND_GOING = frozenset({Action.ADD, Action.REMOVE})
_RESETTING = frozenset({Action.INCREASE, Action.DECREASE, Action.UPDATE})
_ADJUSTING = frozenset({Action.INCREASE, Action.DECREASE, Action.UPGRADE, Action.DOWNGRADE})

# What git may do, besides the very same action, to carry out what chat decided.
_CARRIED_OUT_BY = {
    Action.ADD: _BRINGING,
    Action.ENABLE: _BRINGING,
    Action.DISABLE: _DROPPING,
    Action.AVOID: _DROPPING,
    Action.REVERT: frozenset({Action.DOWNGRADE}),
    Action.DOWNGRADE: frozenset({Action.REVERT}),
    Action.UPDATE: _ADJUSTING,
}

_OPPOSITES = frozenset(
    frozenset(pair)
    for pair in (
        (Action.INCREASE, Action.DECREASE),
        (Action.UPGRADE, Action.DOWNGRADE),
        *product(_BRINGING, _DROPPING),
        *product([Action.KEEP], _DROPPING | _ADJUSTING),
        *product([Action.AVOID], _BRINGING | {Action.KEEP}),
        *product([Action.REVERT], _BRINGING | {Action.INCREASE, Action.UPGRADE}),
    )
)


def same_subject(a: Decision, b: Decision) -> bool:
    """Both are about one thing, in one environment. A move is about both of its ends."""
    if a.is_freeze or b.is_freeze:
        # Deciding something about payments neither ends their freeze nor is ended by it.
        is_alike = a.keys == b.keys if a.keys and b.keys else same_thing(a.subjects, b.subjects)
        return a.forbids_changes and b.forbids_changes and is_alike
    return share_a_key(a, b) or any(_shared_effects(a, b))


def agrees(chat: Decision, git: Decision) -> bool:
    """Git does what chat decided."""
    if chat.is_freeze:
        return same_subject(chat, git)
    if share_a_key(chat, git):
        return carries_out(chat, git) and not contradicts(chat, git)
    if _overrides(chat, git):
        return carries_out(chat, replace(git, action=Action.UPDATE))
    if not same_subject(chat, git) or contradicts(chat, git):
        return False
    if chat.action in _MOVES and git.action in _MOVES:
        ends = ((chat.leaves, git.leaves), (chat.subjects, git.subjects))
        return all(same_thing(said, done) for said, done in ends if said and done)
    if chat.action in _MOVES and chat.leaves and chat.subjects:
        # Adding the new or removing the old is only half of the move.
        return False
    if _forbidden(chat) or _forbidden(git):
        return _forbidden(chat) == _forbidden(git) or git.action is Action.KEEP
    return any(
        done is said or done in _CARRIED_OUT_BY.get(said, ())
        for said, done in _shared_effects(chat, git)
    )


def contradicts(a: Decision, b: Decision) -> bool:
    """The two cannot both stand. The order does not matter."""
    if share_a_key(a, b):
        return goes_against(a, b) or goes_against(b, a)
    if not same_subject(a, b):
        return False
    if _forbidden(a) or _forbidden(b):
        return _rules_out(a, b) or _rules_out(b, a)
    if a.subjects and b.subjects and same_thing(a.leaves, b.leaves):
        return not same_thing(a.subjects, b.subjects)
    return any(frozenset(pair) in _OPPOSITES for pair in _shared_effects(a, b))


def breaks(change: Decision, decided: Decision) -> bool:
    """A change to a setting goes against a decision: by its key or, if it has none, its words."""
    if decided.keys:
        return (
            share_a_key(decided, change) or not set(decided.keys).isdisjoint(change.keys)
        ) and goes_against(decided, change)
    return change.action not in _COMING_AND_GOING and contradicts(decided, change)


def _overrides(chat: Decision, git: Decision) -> bool:
    """Git writes down a key that was left to its default."""
    if not (git.keys and git.action is Action.ADD and chat.action in _RESETTING):
        return False
    return not chat.keys and same_subject(chat, git)


def _forbidden(decision: Decision) -> Action | None:
    return decision.forbids if decision.action is Action.AVOID else None


def _rules_out(ban: Decision, change: Decision) -> bool:
    if ban.action is not Action.AVOID or ban.forbids is None:
        return False
    banned = Decision(ban.forbids, ban.subjects, ban.leaves, environment=ban.environment)
    return not _forbidden(change) and change.action is not Action.AVOID and agrees(banned, change)


def _effects(decision: Decision) -> tuple[tuple[Action, tuple[str, ...]], ...]:
    """A move adds one thing and removes another; any other decision does one thing."""
    if decision.action in _MOVES:
        return (Action.ADD, decision.subjects), (Action.REMOVE, decision.leaves)
    return (decision.action, decision.subjects), (decision.action, decision.leaves)


def _shared_effects(a: Decision, b: Decision) -> Iterator[tuple[Action, Action]]:
    """What each does to every thing that both are about."""
    is_elsewhere = a.environment and b.environment and a.environment != b.environment
    # Where both have keys, their words add nothing.
    if is_elsewhere or (a.keys and b.keys):
        return
    for (first, first_terms), (second, second_terms) in product(_effects(a), _effects(b)):
        if same_thing(first_terms, second_terms):
            yield first, second
