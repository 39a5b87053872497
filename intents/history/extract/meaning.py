"""Decides what a clause acts on, and what its negation rules out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from intents.history.extract.clause import Clause
from intents.history.extract.senses import (
    CUED,
    MOVES,
    RESIZES,
    VERSION_CHANGES,
    action_of,
    has_quantity,
)
from intents.history.extract.subjects import (
    is_name,
    is_technical,
    is_unspeakable,
    terms_of,
    untranslated_name,
)
from intents.history.extract.tables import grammar
from intents.history.extract.words import Word, split_at
from intents.model import Action
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.verbs import Verb
from intents.vocabulary.vocabulary import Vocabulary

_TAKES_AWAY = (Action.REMOVE, Action.DISABLE, Action.AVOID)


@dataclass(frozen=True, slots=True, repr=False)
class Meaning:
    # None if the clause has no verb and no cue.
    action: Action | None
    terms: Sequence[str]
    leaves: Sequence[str] = ()
    forbids: Action | None = None
    # Whether the action was stated, and not guessed from a loose verb or a cue.
    firm: bool = True


def meanings(clause: Clause, vocabulary: Vocabulary) -> list[Meaning]:
    """One for each thing that the clause acts on."""
    action, firm = action_of(clause, vocabulary)
    if action is Action.REMOVE and _is_trade(clause, vocabulary):
        action, clause = Action.REPLACE, replace(clause, new=clause.place, place=())
    if action in MOVES:
        found = [_move(action, clause, vocabulary)]
    else:
        things = _things(clause, action, vocabulary)
        found = [Meaning(action, terms, firm=firm) for terms in things]
    if clause.negated:
        return [_negated(meaning, clause.verb, vocabulary) for meaning in found]
    return [_without_double_negative(meaning) for meaning in found]


def _is_trade(clause: Clause, vocabulary: Vocabulary) -> bool:
    """To "drop flake8 for ruff" is to replace it, but not to "drop wheels for Python 3.8"."""
    return clause.may_trade and all(
        len(side) == 1
        and [vocabulary.kind(t) for t in terms_of(side, vocabulary)] == [Kind.PRODUCT]
        for side in (clause.thing, clause.place)
    )


def _negated(meaning: Meaning, verb: Verb | None, vocabulary: Vocabulary) -> Meaning:
    """ "Don't use Redis" rules out a thing, "don't upgrade it" a change, "don't retry" a deed."""
    terms, forbids = meaning.leaves or meaning.terms, None
    if verb and verb.loose and meaning.action in (Action.ADD, Action.UPDATE, *CUED):
        terms = [*terms_of([Word(verb.lemma, verb.lemma)], vocabulary), *terms]
    elif meaning.action is not Action.ADD and meaning.action not in CUED:
        forbids = meaning.action
    return Meaning(Action.AVOID, terms, forbids=forbids, firm=verb is not None)


def _without_double_negative(meaning: Meaning) -> Meaning:
    """Removing `disable_cache` enables the cache, and `cache.enabled` is the cache."""
    action, terms = meaning.action, list(meaning.terms)
    if action in (Action.REMOVE, Action.DISABLE) and terms[:1] == ["disable"] and terms[1:]:
        return replace(meaning, action=Action.ENABLE, terms=terms[1:])
    if action in (Action.ENABLE, Action.DISABLE):
        return replace(meaning, terms=[t for t in terms if t not in ("enable", "enabled")])
    return meaning


def _move(action: Action, clause: Clause, vocabulary: Vocabulary) -> Meaning:
    wary = not grammar()["credential"].isdisjoint(terms_of(clause.thing, vocabulary))
    thing, old, new, place = (
        terms_of(words, vocabulary, wary=wary and words is not clause.thing)
        for words in (clause.thing, clause.old, clause.new, clause.place)
    )
    where = [term for term in thing + place if vocabulary.kind(term) is Kind.ENVIRONMENT]
    if old:
        is_whole = _is_whole(old, vocabulary)
        moved = [term for term in thing if is_whole or (new and is_technical(term, vocabulary))]
        return (
            Meaning(action, new + moved + where, old)
            if new
            else Meaning(action, where, moved + old)
        )
    if not new and action is Action.MIGRATE:
        return Meaning(action, thing + where or untranslated_name(clause.words))
    # "Migrate sessions to Redis" leaves no sessions behind; "Migrate MySQL to Postgres" does.
    if action is Action.REPLACE or any(is_name(term, vocabulary) for term in thing):
        is_narrowed = new and _is_whole(thing, vocabulary)
        return Meaning(action, new + (place if is_narrowed else []) + where, thing)
    return Meaning(action, thing + new + where)


def _things(clause: Clause, action: Action | None, vocabulary: Vocabulary) -> list[list[str]]:
    packages = action in VERSION_CHANGES
    thing = terms_of(clause.thing, vocabulary, packages=packages)
    wary = not grammar()["credential"].isdisjoint(thing)
    # What a setting changes to is a value.
    valued = action is Action.UPDATE or action in RESIZES or packages
    beside = clause.place if valued and thing else [*clause.new, *clause.old, *clause.place]
    context = terms_of(beside, vocabulary, packages=packages, wary=wary)
    # Without its use, "don't use the lodash library for cloning" would rule out all of lodash.
    is_ban = clause.negated and any(is_name(term, vocabulary) for term in thing)
    if is_ban and not context and any(word.text != "now" for word in clause.place):
        return [[]]
    if (clause.negated or action in _TAKES_AWAY) and _is_whole(thing, vocabulary):
        part = _part_meant(clause, vocabulary)
        if part is None:
            return [[]]
        context = part + context
    elif packages and (named := [term for term in thing if term not in grammar()["versioned"]]):
        # "Upgrade dependency eslint", but "Upgrade the example's dependencies".
        thing = thing if thing[-1] == "dependency" else named
        context = [t for t in context if vocabulary.kind(t) is Kind.ENVIRONMENT]
    elif not is_ban and (len(thing) > 1 or any(is_name(term, vocabulary) for term in thing)):
        context = [term for term in context if is_technical(term, vocabulary)]
    listed = [
        terms_of(words, vocabulary, packages=packages, wary=wary)
        for words in split_at(clause.thing, grammar()["conjunction"] | {","})
    ]
    if len(listed) > 1 and (packages or all(_stands_alone(one, vocabulary) for one in listed)):
        return [terms + context for terms in listed if terms] or [context]
    terms = ["release"] if action is Action.CHORE else thing + context
    if (len(terms) < 2 and action in CUED) or grammar()["light"].issuperset(terms):
        terms += terms_of(clause.aside, vocabulary, wary=wary)
    if grammar()["light"].issuperset(terms) and not wary:
        terms = untranslated_name(clause.words) + terms
    return [terms]


def _is_whole(terms: Sequence[str], vocabulary: Vocabulary) -> bool:
    return len(terms) == 1 and is_name(terms[0], vocabulary)


def _part_meant(clause: Clause, vocabulary: Vocabulary) -> list[str] | None:
    """The words that make it less than the whole product. None if no tag may hold them."""
    at = next((at for at, w in enumerate(clause.thing) if terms_of([w], vocabulary)), 0)
    tail = clause.thing[at + 1 :]
    part = [word.text for word in tail if word.text in grammar()["part"]] + untranslated_name(tail)
    if clause.aside and clause.aside[0].text in grammar()["condition"]:
        part += terms_of(clause.aside, vocabulary)
    is_lost = any(is_unspeakable(word, vocabulary) for word in tail)
    return None if is_lost and not part else part


def _stands_alone(terms: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Each half of "Redis and Memcached" does; "read" of "read and write timeouts" does not."""
    return has_quantity(terms, vocabulary) or any(is_name(term, vocabulary) for term in terms)
