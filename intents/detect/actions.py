"""Settles the action where the verb alone does not: "bump", "set", "move", 增加."""

from intents.detect.amounts import (
    has_decimal,
    has_unit,
    is_rising,
    looks_like_version,
    may_be_version,
    names_version,
)
from intents.detect.clause import Clause
from intents.detect.slots import Slots, has_named_thing, has_quantity
from intents.detect.verbs import change_named_by
from intents.detect.words import group, roles_in
from intents.model import Action
from intents.vocabulary.lexicon import Kind

SWAPS = frozenset({Action.MIGRATE, Action.REPLACE})
RESIZES = frozenset({Action.INCREASE, Action.DECREASE})
_MAY_RESIZE = frozenset({Action.ADD, Action.ENABLE, Action.UPDATE, Action.REMOVE})
_RESIZE_BY_VERSION_CHANGE = {Action.UPGRADE: Action.INCREASE, Action.DOWNGRADE: Action.DECREASE}


def action_of(clause: Clause, slots: Slots) -> Action:
    action = clause.action
    if action is Action.KEEP and roles_in(clause.theme[:1]) & {"more", "less"}:
        return Action.INCREASE if clause.theme[0].has("more") else Action.DECREASE
    if action is Action.KEEP and (clause.source or clause.rival):
        # "Keep 90 days instead of 30".
        return _action_by_value(clause, slots) or action
    puts_back = clause.lemma == "put back" and may_be_version(clause.theme)
    if puts_back or (action is Action.REVERT and _goes_to_version(clause, slots)):
        return Action.DOWNGRADE
    if action in (Action.KEEP, Action.AVOID, Action.REVERT):
        return action
    if takes_new_version(clause) and not has_quantity(slots.theme[-1:]):
        return Action.UPGRADE
    cancels = action is Action.DISABLE or "verb:cancels" in clause.cues
    if cancels and (any(map(change_named_by, clause.theme[-1:])) or _cancels_deed(clause)):
        # "Skip the postgres upgrade" leaves postgres running.
        return Action.AVOID
    if by_amount := _action_by_amount(clause, slots) or _action_by_value(clause, slots):
        return by_amount
    if action in RESIZES or action in _RESIZE_BY_VERSION_CHANGE:
        return _size_or_version(clause, slots)
    if slots.rival and action in (Action.ADD, Action.UPDATE, Action.REMOVE):
        return Action.REPLACE
    if action is Action.UPDATE:
        return _kind_of_update(clause, slots)
    return _kind_of_move(clause, slots)


def _cancels_deed(clause: Clause) -> bool:
    """The verb opens what is called off in "升级postgres取消了"."""
    verb = clause.theme[0].verb if clause.theme else None
    comes_first = bool(clause.theme) and clause.theme[0].tokens[0].start < clause.verb_at
    return comes_first and "verb:cancels" in clause.cues and verb is not None and not verb.loose


def takes_new_version(clause: Clause) -> bool:
    """In "take 2.4", and in "2.4 is out, rolling it out", the verb hardly matters."""
    if clause.source or clause.rival:
        return False
    things = [word for word in clause.theme + clause.target if not word.has("pronoun")]
    adopts = clause.action in (Action.ADD, *SWAPS) and all(word.has("number") for word in things)
    if adopts and may_be_version(things):
        return True
    if "verb:fetches" in clause.cues and names_version(clause.theme):
        return True
    is_out = not clause.cues.isdisjoint({"reason:release", "reason:version"})
    return is_out and not things and "verb:follows" in clause.cues


def _goes_to_version(clause: Clause, slots: Slots) -> bool:
    is_amount = has_quantity(slots.theme + slots.target) or has_unit(clause.target)
    return may_be_version(clause.target) and not is_amount


def _action_by_amount(clause: Clause, slots: Slots) -> Action | None:
    """Reads "give it more memory" and "add two replicas"."""
    roles = roles_in(clause.theme)
    adds_size = clause.lemma == "add" and has_unit(clause.theme) and clause.theme[-1].has("number")
    if ("verb:allots" in clause.cues or adds_size) and roles & {"more", "less"}:
        return Action.INCREASE if "more" in roles else Action.DECREASE
    if clause.action not in _MAY_RESIZE or not slots.theme:
        return None
    is_counted = slots.theme[-1].name in group("counted terms")
    if clause.action is Action.REMOVE:
        some = any(word.has("number") for word in clause.theme[:1])
        return Action.DECREASE if is_counted and some else None
    if (has_quantity(slots.theme) or is_counted) and roles & {"more", "less"}:
        return Action.INCREASE if "more" in roles else Action.DECREASE
    adds = clause.action is Action.ADD and "verb:uses" not in clause.cues
    # "Add replicas" and "加内存" are more of the same; "add a replica" may be the first.
    is_bare = clause.lemma in ("add", "加") and "determiner" not in roles
    has_amount = is_bare or "number" in roles or "by-amount" in clause.cues
    return Action.INCREASE if adds and is_counted and has_amount else None


def _action_by_value(clause: Clause, slots: Slots) -> Action | None:
    """What "from 30 to 5", "to false" or "down to 5" makes of the verb."""
    vague = clause.action is Action.UPDATE or clause.action in SWAPS
    if not (vague or clause.target or clause.rival):
        return None
    adopted = set(slots.target) - set(slots.source) - set(slots.theme)
    if clause.action in SWAPS and any(term.kind is not Kind.QUANTITY for term in adopted):
        return None
    versions = _is_versioned(clause, slots)
    # "Run 6 replicas instead of 4" has its new value in the object.
    new = clause.target or (clause.theme + clause.scope if clause.rival else [])
    old = clause.source or clause.rival
    # "Grow it from 256 to 1T" does not give the unit once.
    is_unclear = clause.action in RESIZES and has_unit(old) != has_unit(new)
    rising = None if is_unclear else is_rising(old, new, versions=versions)
    if rising is None:
        rising = _implied_direction(clause, vague)
    if rising is None:
        settable = vague and not slots.target
        return _action_by_setting(roles_in(clause.target), versions) if settable else None
    if versions or (clause.action in _RESIZE_BY_VERSION_CHANGE and not has_quantity(slots.theme)):
        return Action.UPGRADE if rising else Action.DOWNGRADE
    return Action.INCREASE if rising else Action.DECREASE


def _implied_direction(clause: Clause, vague: bool) -> bool | None:
    """With no old value: "down to 5", "drop it to 5", or "too small, set it to 50"."""
    has_value = _has_number(clause)
    heading = roles_in(clause.words) & {"higher", "lower"}
    if vague and heading:
        return "higher" in heading
    if has_value and clause.cues & {"verb:falls", "verb:rises"}:
        return "verb:rises" in clause.cues
    if "verb:allots" in clause.cues and has_value and "reason:starved" in clause.cues:
        return True
    complaint = roles_in(clause.earlier) & {"lacking", "excessive"}
    # "The files are too big, set the limit to 4G" complains of something else.
    nouns = {word.text for word in clause.theme if word.is_noun}
    if nouns and nouns.isdisjoint(word.text for word in clause.earlier):
        complaint -= {"excessive"}
    return "lacking" in complaint if vague and has_value and len(complaint) == 1 else None


def _action_by_setting(value: frozenset[str], versions: bool) -> Action | None:
    if value & {"true", "required", "false"}:
        return Action.DISABLE if "false" in value else Action.ENABLE
    if "number" in value or "newest" in value:
        return Action.UPGRADE if versions else Action.UPDATE
    return None


def _size_or_version(clause: Clause, slots: Slots) -> Action:
    """To "bump redis" is to upgrade, to "upgrade the memory" to increase. 增加 may add."""
    action = clause.action
    if action in _RESIZE_BY_VERSION_CHANGE:
        is_size = bool(slots.theme) and slots.theme[-1].kind is Kind.QUANTITY
        has_value = _has_number(clause) and not looks_like_version(clause.target)
        return _RESIZE_BY_VERSION_CHANGE[action] if is_size and has_value else action
    of_version = any(term.name == "version" for term in slots.theme[-1:])
    may_version = not clause.cues.isdisjoint({"verb:versions", "verb:advances"})
    if of_version or (may_version and _is_versioned(clause, slots)):
        return Action.UPGRADE if action is Action.INCREASE else Action.DOWNGRADE
    is_product = [term.kind for term in slots.theme] == [Kind.PRODUCT] and len(clause.theme) == 1
    if clause.lemma == "cap" and is_product and not has_unit(clause.target):
        # "Cap numpy at 2" holds a version.
        return Action.KEEP
    if clause.lemma == "加到" and slots.target and not _has_number(clause):
        return Action.ADD
    if "release" in roles_in(clause.theme):
        return Action.UPGRADE if action is Action.INCREASE else Action.DOWNGRADE
    if "newest" in roles_in(clause.target):
        return Action.UPGRADE
    if "verb:adds" in clause.cues and "mechanism" in roles_in(clause.theme[-1:]):
        return Action.ADD
    if has_quantity(slots.theme) or clause.target or "by-amount" in clause.cues:
        return action
    if "verb:adds" in clause.cues:
        return Action.ADD
    if "verb:adjusts" in clause.cues:
        return Action.UPDATE
    return Action.REMOVE if "verb:falls" in clause.cues else action


def _kind_of_move(clause: Clause, slots: Slots) -> Action:
    """To "move to postgres 16" is to upgrade."""
    if "verb:advances" in clause.cues and not slots.source and _is_versioned(clause, slots):
        same_product = not has_named_thing(slots.theme) or not has_named_thing(slots.target)
        if same_product and _has_number(clause):
            return Action.UPGRADE
    if clause.action in SWAPS and _only_sets(clause, slots):
        return Action.UPDATE
    # "以后走 grpc": something that exists changes its way.
    turns = clause.cues >= {"before:always", "verb:routes"}
    return Action.MIGRATE if turns and not clause.negated else clause.action


def _only_sets(clause: Clause, slots: Slots) -> bool:
    """To "switch the disk to gp3" leaves no disk behind."""
    is_product = has_named_thing(slots.theme[-1:])
    return bool(clause.target) and not (slots.target or slots.source or slots.rival or is_product)


def _kind_of_update(clause: Clause, slots: Slots) -> Action:
    if "verb:versions" in clause.cues and _is_versioned(clause, slots):
        return Action.UPGRADE
    if slots.source and slots.target:
        return Action.MIGRATE
    if slots.target and "verb:becomes" in clause.cues:
        kinds = {term.kind for term in slots.theme[-1:] + slots.target[-1:]}
        if slots.theme and kinds in ({Kind.PRODUCT}, {Kind.TECHNICAL}):
            return Action.REPLACE
        if has_named_thing(slots.target):
            return Action.MIGRATE
    return Action.UPDATE


def _has_number(clause: Clause) -> bool:
    return "number" in roles_in(clause.target)


def _is_versioned(clause: Clause, slots: Slots) -> bool:
    named = slots.target or (slots.source if clause.target else []) or slots.theme
    if named and named[-1].name == "version":
        return True
    if has_quantity(named) or has_unit(clause.target):
        return False
    if looks_like_version(clause.target) or any(
        term.name in group("versioned terms") for term in named
    ):
        return True
    moves, is_decimal = "verb:advances" in clause.cues, has_decimal(clause.target)
    if moves and may_be_version(clause.target):
        return True
    # "Node 10 is retired, taking it to 12".
    if "reason:version" in clause.cues and (is_decimal or (moves and _has_number(clause))):
        return True
    if has_decimal(clause.target) and (
        has_named_thing(slots.theme) or clause.lemma in ("bump", "update")
    ):
        return True
    # "Bump redis", but not "bump redis maxclients".
    last = next((word for word in reversed(clause.theme) if not word.has("number")), None)
    bare = last is None or not last.has("identifier") or len(clause.theme) == 1
    return bare and bool(named) and named[-1].kind is Kind.PRODUCT
