"""Decides which of a verb's senses a clause means: "bump" and 增加 each have two."""

import re
from collections.abc import Callable, Sequence

from intents.amounts import amount_direction, is_unit, version_direction
from intents.history.extract.clause import Clause
from intents.history.extract.subjects import (
    is_file_name,
    is_name,
    is_quantity,
    is_technical,
    terms_of,
)
from intents.history.extract.tables import grammar
from intents.history.extract.words import Word, texts_of
from intents.model import Action
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.verbs import Verb
from intents.vocabulary.vocabulary import Vocabulary

MOVES = frozenset({Action.MIGRATE, Action.REPLACE})
VERSION_CHANGES = frozenset({Action.UPGRADE, Action.DOWNGRADE})
RESIZES = frozenset({Action.INCREASE, Action.DECREASE})
CUED = (Action.FIX, Action.DOCS, Action.TEST, Action.REFACTOR, Action.PERF, Action.STYLE)
_NUMBER = re.compile(r"v?\d")
_VERSION = re.compile(r"v\d|\d+\.\d+(?:\.|$|-)|\d+\.x")
_MAJOR_VERSION = re.compile(r"\d{1,2}")
# With a unit, or too large for a version.
_AMOUNT = re.compile(r"\d+[^\d.x]+|\d{3,}")
_UPDATES = ("update", "refresh", "更新")
_USES = ("use", "使用", "采用", "用")
_RENAMES = ("rename", "重命名")
_BECOMES = ("改为", "改成", "调整为", "change", "move", "mv")


def action_of(clause: Clause, vocabulary: Vocabulary) -> tuple[Action | None, bool]:
    """The action, and whether it is stated and not guessed."""
    verb = clause.verb
    open_ended = verb is None or verb.action is Action.UPDATE or _takes_a_value(verb)
    if open_ended and (stated := _from_values(clause, vocabulary)):
        return stated, True
    if verb is None:
        return _without_verb(clause), False
    if verb.action in RESIZES:
        return _resize(verb, clause, vocabulary)
    if verb.lemma in ("drop", "cut") and _number(clause.new):
        return Action.DECREASE, True
    if verb.action is Action.UPGRADE and _direction(clause, version_direction) < 0:
        return Action.DOWNGRADE, True
    if verb.lemma in _RENAMES and not clause.new:
        return Action.REFACTOR, True
    if _changes_into(verb, clause, vocabulary):
        return Action.MIGRATE if verb.lemma in ("move", "mv") else Action.REPLACE, True
    if verb.action is Action.REFACTOR and verb.lemma in ("优化", "optimize"):
        return _cue(clause, (Action.PERF, Action.DOCS)) or verb.action, True
    if verb.action is Action.UPDATE and not verb.loose:
        return _update(verb, clause, vocabulary), False
    return _other_sense(verb, clause, vocabulary) or (verb.action, not verb.loose)


def _other_sense(verb: Verb, clause: Clause, vocabulary: Vocabulary) -> tuple[Action, bool] | None:
    terms = terms_of(clause.thing, vocabulary)
    # "Use a shorter name" brings nothing in.
    if verb.lemma in _USES and not any(is_technical(term, vocabulary) for term in terms):
        return _cue(clause, (Action.FIX,)) or Action.UPDATE, False
    if verb.lemma == "lock" and (clause.new or any(is_name(t, vocabulary) for t in terms)):
        return Action.KEEP, True
    # 关闭 is also "close".
    if verb.lemma in ("关闭", "打开") and not grammar()["closable"].isdisjoint(terms[-1:]):
        return Action.UPDATE, False
    return None


def _without_verb(clause: Clause) -> Action | None:
    texts = texts_of(clause.words)
    # "kubernetes 1.29".
    versioned = len(texts) == 2 and texts[0].isascii() and _VERSION.match(texts[1])
    return _cue(clause, (*CUED, Action.ADD, Action.CHORE)) or (
        Action.UPGRADE if versioned else None
    )


def _takes_a_value(verb: Verb) -> bool:
    return verb.action in MOVES or verb.lemma in ("move", "优化", *_USES)


def _from_values(clause: Clause, vocabulary: Vocabulary) -> Action | None:
    """The action that "from 10 to 50", "to v2.1" or "to false" shows, whatever the verb."""
    target = texts_of(clause.new)[:1]
    if target and len(clause.new) == 1:
        for group, action in (("true", Action.ENABLE), ("false", Action.DISABLE)):
            if target[0] in grammar()[group]:
                return None if _is_negative_flag(clause) else action
    number = _number(clause.new)
    moves = clause.verb is not None and clause.verb.action in MOVES
    if not number or (moves and set(terms_of(clause.new, vocabulary)) - {"version"}):
        return None
    terms = terms_of(clause.thing, vocabulary)
    if has_quantity(terms, vocabulary) and number.count(".") < 2 and number[0] != "v":
        return _by_sign(_direction(clause, amount_direction), Action.INCREASE, Action.DECREASE)
    is_product = bool(terms) and (is_name(terms[-1], vocabulary) or terms[-1] == "version")
    updates = clause.verb is not None and clause.verb.lemma in _UPDATES
    if _VERSION.match(number) or is_product or (updates and _MAJOR_VERSION.fullmatch(number)):
        sign = _direction(clause, version_direction)
        if not sign and not updates:
            return None
        return Action.DOWNGRADE if sign < 0 else Action.UPGRADE
    return None


def _is_negative_flag(clause: Clause) -> bool:
    return any(re.match("disable|skip|no[_-]", word.text) for word in clause.thing)


def _resize(verb: Verb, clause: Clause, vocabulary: Vocabulary) -> tuple[Action, bool]:
    terms = terms_of(clause.thing, vocabulary)
    number = _number(clause.new)
    sized = _ends_in_quantity(terms, vocabulary) or _AMOUNT.fullmatch(number)
    if verb.lemma.startswith("bump"):
        package = len(clause.thing) == 1 and bool(clause.old)
        if not sized or (_VERSION.match(number) and (number.count(".") > 1 or package)):
            down = verb.action is Action.DECREASE or _direction(clause, version_direction) < 0
            return Action.DOWNGRADE if down else Action.UPGRADE, True
    elif verb.lemma != "增加" and terms[-1:] == ["version"]:
        return Action.UPGRADE if verb.action is Action.INCREASE else Action.DOWNGRADE, True
    if verb.action is Action.DECREASE and "<" in texts_of(clause.words):
        return Action.KEEP, True
    if sign := _direction(clause, amount_direction):
        return Action.INCREASE if sign > 0 else Action.DECREASE, True
    if verb.lemma == "增加":
        return Action.INCREASE if number or _ends_in_measure(clause) else Action.ADD, True
    if verb.lemma == "raise" and (not terms or grammar()["raised"].intersection(terms[-2:])):
        return verb.action if sized else Action.UPDATE, bool(sized)
    if (verb.loose or verb.lemma in grammar()["needs-quantity"]) and not (sized or number):
        return _cue(clause, (Action.PERF,)) or Action.UPDATE, False
    return verb.action, True


def _update(verb: Verb, clause: Clause, vocabulary: Vocabulary) -> Action:
    cue = _cue(Clause(verb, clause.thing), (Action.DOCS, Action.PERF))
    if cue is None and verb.lemma in _UPDATES and _is_versioned(clause, vocabulary):
        return Action.UPGRADE
    return cue or Action.UPDATE


def _is_versioned(clause: Clause, vocabulary: Vocabulary) -> bool:
    """ "Update the dependencies" or "Update Redis", but not "Update redis.py"."""
    if not grammar()["newest"].isdisjoint(texts_of(clause.new)):
        return True
    terms = terms_of(clause.thing, vocabulary)
    if not terms or is_file_name(clause.thing[-1]):
        return False
    return (
        terms[-1] in grammar()["versioned"] - {"module"}
        or all(vocabulary.kind(term) is Kind.PRODUCT for term in terms)
        or _VERSION.match(clause.thing[-1].text) is not None
    )


def _changes_into(verb: Verb, clause: Clause, vocabulary: Vocabulary) -> bool:
    """ "Change the store from MySQL to Postgres", but not "Change the colour to red"."""
    vague = verb.action is Action.UPDATE and not verb.loose
    if not (vague or verb.lemma in _BECOMES) or _number(clause.new):
        return False
    new = terms_of(clause.new, vocabulary)
    old = terms_of(clause.old or clause.thing, vocabulary)
    if verb.lemma in ("move", "mv"):
        return any(is_technical(term, vocabulary) for term in new)
    if clause.old:
        return all(any(is_technical(t, vocabulary) for t in end) for end in (old, new))
    return any(is_name(term, vocabulary) for term in new)


def _cue(clause: Clause, actions: Sequence[Action]) -> Action | None:
    texts = set(texts_of(clause.words))
    return next((action for action in actions if texts & grammar()[f"cue {action}"]), None)


def _number(words: Sequence[Word]) -> str:
    """The number or version that the words state, with its unit."""
    texts = texts_of(words[:4])
    for at, text in enumerate(texts):
        if _NUMBER.match(text):
            return text + "".join(filter(is_unit, texts[at + 1 : at + 2]))
    return ""


def _direction(clause: Clause, compare: Callable[[str, str], int]) -> int:
    return compare(_number(clause.old or clause.thing[-1:]), _number(clause.new))


def _by_sign(sign: int, up: Action, down: Action) -> Action | None:
    return {1: up, -1: down}.get(sign)


def has_quantity(terms: Sequence[str], vocabulary: Vocabulary) -> bool:
    return any(is_quantity(term, vocabulary) for term in terms)


def _ends_in_quantity(terms: Sequence[str], vocabulary: Vocabulary) -> bool:
    """ "The pool", but not "the pool library" or "a timeout error"."""
    return has_quantity(terms, vocabulary) and terms[-1] not in grammar()["sizeless"]


def _ends_in_measure(clause: Clause) -> bool:
    last = [word for word in clause.thing if word.text.isalpha()][-1:]
    return any({word.text, word.term} & grammar()["measure"] for word in last)
