"""What two decisions about the same key mean for each other."""

from collections.abc import Iterable
from dataclasses import replace

from intents.match.values import satisfies
from intents.model import Action, Amount, Bound, Decision, Intent, Key

_UP = (Action.INCREASE, Action.UPGRADE, Action.ENABLE, Action.ADD)
_DOWN = (Action.DECREASE, Action.DOWNGRADE, Action.DISABLE, Action.REMOVE)
_SIGNS = dict.fromkeys(_UP, 1) | dict.fromkeys(_DOWN, -1)
_ADJUSTING = (Action.INCREASE, Action.DECREASE, Action.UPGRADE, Action.DOWNGRADE)


def share_a_key(a: Decision, b: Decision) -> bool:
    """The likeliest key of one is a key of the other, or one overrides a key of the other."""
    if not (a.keys and b.keys):
        return False
    if a.keys[0] in b.keys or b.keys[0] in a.keys:
        return True
    is_elsewhere = a.environment and b.environment and a.environment != b.environment
    overridden = {*a.overridden, *b.overridden}
    return not is_elsewhere and not overridden.isdisjoint((*a.keys, *b.keys))


def carries_out(decided: Decision, change: Decision) -> bool:
    """A value with no order, such as a machine type, is changed as decided by any change."""
    if change.action is Action.REFACTOR or _is_rule(change):
        return (decided.action, decided.forbids) == (change.action, change.forbids)
    if _is_rule(decided):
        # A limit is written down by a change towards it, as when `<2` is added to a requirement.
        towards = _SIGNS.get(decided.forbids or Action.KEEP, 0) * _SIGNS.get(change.action, 0) < 0
        is_asked = decided.amount is not None or decided.forbids in (Action.ADD, Action.ENABLE)
        return towards and is_asked and _reaches(decided, change) is not False
    # Versions move all the time, which says nothing of a decision that only may be about one.
    if not has_direction(decided) and not _is_like_the_likeliest(decided, change):
        return False
    # That the key came to be is not yet the change that was decided.
    if change.action is Action.ADD and decided.action not in (Action.ADD, Action.ENABLE):
        return False
    return not _opposes(decided, change) and _reaches(decided, change) is not False


def goes_against(decided: Decision, change: Decision) -> bool:
    """A change that still leaves the setting where the decision wants it goes against nothing."""
    if change.action is Action.REFACTOR or _is_rule(change) or _reaches(decided, change):
        return False
    if not _is_rule(decided):
        return _opposes(decided, change)
    if is_step_under_ceiling(decided, change):
        return False
    forbidden, done = _SIGNS.get(decided.forbids or Action.KEEP, 0), _SIGNS.get(change.action, 0)
    only_appears = change.action is Action.ADD and decided.forbids is not Action.ADD
    return forbidden * done >= 0 and not (forbidden and only_appears)


def is_step_under_ceiling(decided: Decision, change: Decision) -> bool:
    """Where the ceiling's value was not kept, only a new major version or cap is surely past it."""
    is_small = change.amount is not None and change.amount.bound is Bound.CEILING
    return is_small and decided.amount == Amount(Bound.CEILING)


def has_direction(decision: Decision) -> bool:
    return decision.action in _SIGNS


def guarding(chat: Intent) -> list[Decision]:
    """What the intent holds changes to: once recorded, each key that git moved, and which way."""
    decision = chat.decision
    recorded = [effect for effect in chat.effects if effect.keys]
    is_directed = has_direction(decision) or _is_rule(decision)
    return [
        replace(
            decision, keys=each.keys[:1], action=decision.action if is_directed else each.action
        )
        for each in recorded
    ] or [decision]


def is_move(effect: Decision) -> bool:
    return len(effect.keys) == 2


def after_moves(decision: Decision, moves: Iterable[Decision]) -> Decision:
    keys = decision.keys
    for move in moves:
        keys = tuple(followed(key, move) for key in keys)
    return replace(decision, keys=keys)


def followed(key: Key, move: Decision) -> Key:
    """Where the key is after a rename."""
    if move.keys[1].path != key.path:
        return key
    new, old = move.keys
    if not old.name:
        return Key(new.path, key.name, key.line)
    return new if old.name == key.name else key


def _is_rule(decision: Decision) -> bool:
    return decision.action in (Action.KEEP, Action.AVOID)


def _is_like_the_likeliest(decided: Decision, change: Decision) -> bool:
    is_routine = change.action in (Action.UPGRADE, Action.DOWNGRADE)
    endings = {key.name.rpartition(".")[2] for key in change.keys}
    return not (decided.keys and is_routine) or decided.keys[0].name.rpartition(".")[2] in endings


def _opposes(decided: Decision, change: Decision) -> bool:
    if decided.action in _ADJUSTING and change.action in (Action.ADD, Action.REMOVE):
        return change.action is Action.REMOVE
    return _SIGNS.get(decided.action, 0) * _SIGNS.get(change.action, 0) < 0


def _reaches(decided: Decision, change: Decision) -> bool | None:
    """None unless both amounts were kept."""
    if not (decided.amount and change.amount and change.amount.value):
        return None
    way = decided.forbids or decided.action
    is_version = not {way, change.action}.isdisjoint((Action.UPGRADE, Action.DOWNGRADE))
    sign = 0 if _is_rule(decided) else _SIGNS.get(way, 0)
    name = change.keys[0].name if change.keys else ""
    return satisfies(change.amount.value, name, decided.amount, sign, is_version=is_version)
