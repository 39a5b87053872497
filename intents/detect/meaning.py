"""Turns a clause of either language into a decision made of known words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from intents.detect.actions import RESIZES, SWAPS, action_of
from intents.detect.clause import Clause
from intents.detect.slots import Slots, has_named_thing
from intents.detect.verbs import change_named_by
from intents.detect.words import Word
from intents.model import Action, Decision
from intents.vocabulary.lexicon import Kind, Term

# With these caps, known words cannot be strung into a sentence for an agent's prompt.
MOST_SUBJECTS = 4
MOST_LEFT = 2
MOST_SUBJECT_WORDS = 6

# "Remove the frobnicator from redis" must not become remove-redis.
_NEEDS_OWN_SUBJECT = frozenset({Action.REMOVE, Action.DISABLE, Action.AVOID, Action.REPLACE})


def interpret(clause: Clause, slots: Slots, environment: str | None) -> Decision:
    if _is_trade(clause, slots):
        clause = replace(clause, action=Action.REMOVE)
        slots = replace(slots, rival=slots.scope, scope=[])
    if "verb:settles" in clause.cues and not slots.target:
        slots = replace(slots, target=slots.scope, scope=[])
    action = action_of(clause, slots)
    if action in SWAPS:
        leaves, subjects = _sides(clause, slots, action)
    else:
        leaves, subjects = [], _subjects(clause, slots, action)
    head = [term.name for term in slots.theme[-1:]]
    decision = Decision(
        action,
        _capped((term.name for term in subjects if term not in leaves), MOST_SUBJECTS, head),
        # Of "the build tool maven", the last words name what is left.
        _capped((term.name for term in leaves[-MOST_LEFT:]), MOST_LEFT),
        environment=environment,
    )
    if action is Action.AVOID:
        return replace(decision, forbids=_change_named(clause.theme))
    return _ruled_out(decision, clause) if clause.negated else decision


def _is_trade(clause: Clause, slots: Slots) -> bool:
    """To "drop flake8 for ruff" is to replace it."""
    products = _ends_in_product(slots.theme) and _ends_in_product(slots.scope)
    leaves = clause.action is Action.REMOVE or clause.lemma == "leave"
    return leaves and products and any(word.text == "for" for word in clause.words)


def _capped(terms: Iterable[str], most: int, head: Sequence[str] = ()) -> tuple[str, ...]:
    """The `head` stays: without it, "the redis backup job alert" would be the job."""
    kept = list(dict.fromkeys(terms))
    while len(kept) > most or sum(term.count("-") + 1 for term in kept) > MOST_SUBJECT_WORDS:
        kept.pop(-2 if kept[1:] and kept[-1] in head else -1)
    return tuple(kept)


def _change_named(words: Sequence[Word]) -> Action | None:
    """The change in "hold off on upgrading postgres" or "on the postgres upgrade"."""
    if named := next(filter(None, map(change_named_by, words[-1:])), None):
        return named
    verbs = (word.verb for word in (*words[:1], *words[-1:]))
    return next(
        (v.action for v in verbs if v and not v.loose and v.action is not Action.AVOID), None
    )


def _ruled_out(decision: Decision, clause: Clause) -> Decision:
    # "Don't use redis" rules out the thing; "don't upgrade redis" rules out the change.
    forbids = None if clause.cues & {"verb:uses", "verb:exposes"} else decision.action
    subjects = decision.subjects or decision.leaves
    if forbids is Action.REPLACE:
        subjects = decision.leaves or subjects
    return replace(decision, action=Action.AVOID, forbids=forbids, subjects=subjects, leaves=())


def _sides(clause: Clause, slots: Slots, action: Action) -> tuple[list[Term], list[Term]]:
    """What is left, and what is adopted."""
    if slots.rival and clause.action is Action.REMOVE:
        return slots.theme, slots.rival
    if clause.rival:
        return slots.rival, slots.target + slots.theme + slots.scope
    if slots.source:
        # With nothing adopted, a subject would read as the destination.
        moved = slots.target + slots.theme
        return (slots.source, moved) if slots.target else (slots.theme + slots.source, [])
    if action is Action.REPLACE:
        return slots.theme, slots.target + slots.scope if slots.target else []
    # Of "the flask service", flask is left behind.
    left = [term for term in slots.theme if term.kind is not Kind.GENERAL]
    adopts_product = any(term.kind is Kind.PRODUCT for term in slots.target)
    if "verb:swaps" in clause.cues and _ends_in_product(left) and adopts_product:
        return left, slots.target
    return [], _all(slots)


def _all(slots: Slots) -> list[Term]:
    return slots.theme + slots.target + slots.scope


def _subjects(clause: Clause, slots: Slots, action: Action) -> list[Term]:
    if clause.theme and not slots.theme and (action in _NEEDS_OWN_SUBJECT or clause.negated):
        return []
    setting = slots.scope + slots.source + slots.target
    if action is Action.AVOID and _change_named(clause.theme):
        return slots.theme + slots.target
    if action in RESIZES and not has_named_thing(slots.theme):
        # "The timeout on redis" and "the redis timeout" give one tag.
        own = slots.theme + slots.target
        return slots.scope[: max(0, MOST_SUBJECTS - len(own))] + own or setting
    return slots.theme + setting


def _ends_in_product(terms: Sequence[Term]) -> bool:
    return bool(terms) and terms[-1].kind is Kind.PRODUCT
