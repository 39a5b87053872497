"""Finds the clauses of an English line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from intents.history.extract.clause import Clause
from intents.history.extract.tables import (
    MAX_PHRASE,
    english_verbs,
    find_phrase,
    grammar,
    phrase_end,
)
from intents.history.extract.words import Word, split_at, texts_of
from intents.model import Action
from intents.vocabulary.verbs import Form, Verb

_VAGUE = frozenset({Action.UPDATE, Action.REFACTOR})
_MOVES = frozenset({Action.MIGRATE, Action.REPLACE})
_PAUSES = frozenset({",", "-", "—", ":"})
_REPLACE = Verb("replace", Action.REPLACE, loose=False)
_TRADES = frozenset({"drop", "ditch", "dump", "abandon", "retire"})
_PARTICLES = frozenset({"on", "off", "up", "down", "back", "out"})


def english_clauses(sentence: Sequence[Word]) -> Iterator[Clause]:
    texts = texts_of(sentence)
    start, first = 0, None
    opening = _opening(texts)
    for at in range(1, len(texts)):
        if at > opening[1] and _starts_clause(texts, at, opening[0]):
            clause = _clause(sentence[start : at - 1])
            first = first or clause
            yield clause
            start, opening = at, _opening(texts, at)
            # "Don't add x and remove y" could mean either.
            if first.negated:
                return
    yield _clause(sentence[start:])


def verb_at(texts: Sequence[str], start: int) -> tuple[Verb | None, int]:
    """The longest verb at `texts[start]`, and the index after it."""
    for end in range(min(start + MAX_PHRASE, len(texts)), start, -1):
        if verb := english_verbs().get(" ".join(texts[start:end])):
            return verb, end
    return None, start


def _opening(texts: Sequence[str], start: int = 0) -> tuple[Verb | None, int, bool]:
    """The verb that a clause opens with, the index after it, and whether it is negated."""
    negated, at = False, start
    while at < len(texts):
        if end := phrase_end("negation", texts, at):
            negated, at = True, end
        elif texts[at] in grammar()["lead-in"] and not _is_verb_here(texts, at, start):
            at += 1
        else:
            break
    verb, end = verb_at(texts, at)
    if verb and verb.lemma in ("avoid", "stop") and texts[end:] and texts[end].endswith("ing"):
        return *verb_at(texts, end), True
    return verb, end if verb or negated else start, negated


def _is_verb_here(texts: Sequence[str], at: int, start: int) -> bool:
    """ "Change the port", but not "This change adds a port"."""
    return texts[at] in english_verbs() and "this" not in texts[start:at]


def _starts_clause(texts: Sequence[str], at: int, before: Verb | None) -> bool:
    joint = texts[at - 1]
    if joint not in _PAUSES | grammar()["conjunction"] | {"to", "by", "but"}:
        return False
    verb, end, negated = _opening(texts, at)
    if verb is None or (end == len(texts) and (joint != "," or negated)):
        return False
    if joint == "by":
        return Form.GERUND in verb.forms and not verb.loose
    if joint == "to":
        # "Add an option to disable the cache" disables nothing.
        vague = before is not None and before.action in _VAGUE and not before.loose
        firm = not (verb.loose or negated) or verb.lemma == "use"
        return Form.BASE in verb.forms and (verb.lemma == "support" or (vague and firm))
    if before and "to" in texts[:at] and before.action in (Action.ADD, Action.ENABLE):
        # "Allow users to enable and disable alerts".
        purpose = verb_at(texts, texts.index("to") + 1)[0]
        return purpose is None and not verb.loose
    same_form = before is None or bool(verb.forms & before.forms)
    return same_form and (negated or not verb.loose or verb.lemma in ("use", "set", "allow"))


def _clause(words: Sequence[Word]) -> Clause:
    verb, end, negated = _opening(texts_of(words))
    rest = list(words[end:])
    if verb is None:
        return _without_opening_verb(rest, negated)
    verb, rest = _with_particle(verb, rest)
    if swap := _swap(verb, rest):
        return replace(swap, negated=negated)
    clause = _roles(verb, rest)
    if verb.lemma.endswith(("support", "support for", "supporting")):
        clause = replace(clause, thing=[*clause.thing, Word("support", "support")])
    may_trade = verb.lemma in _TRADES and texts_of(rest[len(clause.thing) :])[:1] == ["for"]
    return replace(clause, negated=negated, may_trade=may_trade)


def _without_opening_verb(words: list[Word], negated: bool) -> Clause:
    """ "Pool size increase", "Cache is now disabled", or no verb at all."""
    texts = texts_of(words)
    for at in range(1, len(texts)):
        if texts[at - 1] in grammar()["aside"] | grammar()["qualifier"] | {"to", "not", "should"}:
            break
        verb, end = verb_at(texts, at)
        if verb is None or verb.loose or negated:
            continue
        closes = end == len(texts) or texts[end] in grammar()["qualifier"] | {"to", "from"}
        listed = texts[at - 1] in grammar()["conjunction"] | {",", "/"}
        if (closes and not listed) or texts[at - 1] == "now":
            clause = _roles(verb, words[:at] + words[end:])
            return replace(clause, direct=False)
    return replace(_swap(None, words) or _roles(None, words), negated=negated, direct=negated)


def _with_particle(verb: Verb, rest: list[Word]) -> tuple[Verb, list[Word]]:
    """ "Turn the cache off" is "turn off the cache"."""
    texts = texts_of(rest)
    for at, text in enumerate(texts):
        if text in _PARTICLES and (phrasal := english_verbs().get(f"{verb.lemma} {text}")):
            following = texts[at + 1 : at + 2]
            closes = not following or following[0] in grammar()["qualifier"] | {"to", "from"}
            if closes or verb.lemma == "turn":
                return phrasal, rest[:at] + rest[at + 1 :]
    return verb, rest


def _swap(verb: Verb | None, rest: list[Word]) -> Clause | None:
    """ "Use x instead of y" and "Drop y in favour of x"."""
    if verb and verb.action is Action.FIX:
        return None
    texts = texts_of(rest)
    if span := find_phrase("in-favour-of", texts):
        old, new = _roles(None, rest[: span[0]]), _roles(None, rest[span[1] :])
    elif span := find_phrase("over" if verb and verb.lemma == "prefer" else "rather-than", texts):
        new, old = _roles(None, rest[: span[0]]), _roles(None, rest[span[1] :])
        if verb and not verb.loose and verb.action not in _VAGUE | _MOVES:
            return _roles(verb, rest[: span[0]])
    else:
        return None
    return Clause(_REPLACE, old=old.thing or old.words, new=new.new or new.thing or new.words)


def _roles(verb: Verb | None, words: list[Word]) -> Clause:
    """Sort the words by the preposition that they follow."""
    roles: dict[str, list[Word]] = {"thing": [], "from": [], "to": [], "qualifier": []}
    moves = verb is not None and verb.action in _MOVES
    swaps = verb is not None and verb.action is Action.REPLACE
    texts, role, aside = texts_of(words), "thing", words[:0]
    for at, word in enumerate(words):
        named = any(roles.values())
        purpose = word.text == "to" and _is_purpose(texts, at + 1, moves and not roles["to"])
        if named and (purpose or word.text in grammar()["aside"] | {"-", "—"}):
            aside = words[at:]
            break
        if swaps and named and word.text in ("with", "by", "for") and not roles["to"]:
            role = "to"
        elif word.text == "with":
            role = "qualifier"
        elif word.text == "on" and role == "to" and not roles["to"]:
            roles[role].append(word)
        elif found := next((r for r in roles if word.text in grammar().get(r, ())), None):
            role = found if named or found != "qualifier" else role
        else:
            roles[role].append(word)
    thing = roles["thing"]
    # "Remove the cache, it is never read".
    if len(pieces := split_at(thing, frozenset(","))) > 1 and len(pieces[1]) > 2:
        thing = pieces[0]
    return Clause(verb, thing, roles["from"], roles["to"], roles["qualifier"], aside)


def _is_purpose(texts: Sequence[str], at: int, wants_target: bool) -> bool:
    verb, _ = verb_at(texts, at)
    if verb is None or Form.BASE not in verb.forms or at + 1 == len(texts):
        return False
    # "Set the mode to disable in tests".
    return not wants_target and texts[at + 1] not in ("in", "for", "by")
