"""Finds the clauses of an English sentence that speak of a change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from intents.detect.amounts import is_version_or_size, names_version
from intents.detect.clause import Clause, Frame
from intents.detect.english.assembly import assemble
from intents.detect.english.context import (
    asks_here,
    context_cues,
    frame_in_context,
    is_question,
    lead_in_to,
)
from intents.detect.english.frames import VerbGroup, frame_of, inherited, verb_group
from intents.detect.english.objects import FINITE, Predicate, next_object, read_predicate
from intents.detect.english.verbless import verbless_clauses
from intents.detect.verbs import verb_cues
from intents.detect.words import Word, roles_in
from intents.model import Action
from intents.vocabulary.verbs import Form, Verb

_UNLISTED = Verb("unlisted", Action.UPDATE, loose=True)
_MAY_BE_NOUN = frozenset({Frame.STATE, Frame.OTHERS, Frame.HEADLINE})
_SURELY_VERB = frozenset(Frame) - _MAY_BE_NOUN - {Frame.ORDER}
_NEVER_OFFERS = _MAY_BE_NOUN | {
    Frame.REPORT,
    Frame.TERSE_REPORT,
    Frame.PASSIVE,
    Frame.HABIT,
    Frame.RULE,
}


def english_clauses(words: Sequence[Word]) -> Iterator[Clause]:
    asks = is_question(words)
    words = _with_unlisted_verbs(words)
    read_up_to, found = 0, False
    for index, word in enumerate(words):
        if word.verb is None or index < read_up_to:
            continue
        for clause, end in _clauses_at(words, index, word.verb, asks):
            # A noun that passed for a verb must not swallow the real one: "the cache stays".
            if clause.frame not in _MAY_BE_NOUN:
                read_up_to = end
                found = found or bool(clause.theme or clause.target)
            yield clause
    if not asks:
        yield from verbless_clauses(words, beside_verb=found)


def _with_unlisted_verbs(words: Sequence[Word]) -> Sequence[Word]:
    """Before a version or a size, any verb sets it: "we'll offer 2G", "doing 3.4.0"."""
    if not any(is_version_or_size(word) for word in words):
        return words
    read = list(words)
    for index, word in enumerate(words):
        if word.verb or not word.text.isalpha() or not word.roles <= {"performs", "do"}:
            continue
        before = words[index - 1].roles if index else frozenset({"pause"})
        is_gerund = word.text.endswith("ing") and not before.isdisjoint({"pause", "so", "be"})
        if is_gerund or not before.isdisjoint({"will", "lets"}):
            end = read_predicate(words, index + 1).end
            if any(map(is_version_or_size, words[index + 1 : end])):
                forms = frozenset({Form.GERUND if is_gerund else Form.BASE})
                read[index] = replace(word, verb=replace(_UNLISTED, forms=forms))
    return read


def _clauses_at(
    words: Sequence[Word], index: int, verb: Verb, asks: bool
) -> Iterator[tuple[Clause, int]]:
    group = _carried_over(words, verb_group(words, index), verb)
    frame = frame_of(verb, group)
    if frame is None or _is_aspectual(verb, words[index + 1 : index + 2]):
        return
    first = read_predicate(words, index + 1, _first_slot(verb))
    if _is_subject_of_next_verb(words, first, frame):
        return
    lead_in = lead_in_to(words, group.start)
    frame = frame_in_context(frame, roles_in(lead_in), asks and asks_here(words, first.end))
    if frame and any(word.text == "if" for word in words[first.end : first.end + 1]):
        # "I'll raise it if nobody minds" is not settled yet.
        frame = None if frame in _NEVER_OFFERS else Frame.PROPOSAL
    predicate: Predicate | None = first
    while frame and predicate:
        clause = assemble(words, index, group, frame, predicate)
        clause.cues |= context_cues(words, group, lead_in, predicate.end)
        if predicate is not first:
            clause.cues.add("conjunct")
        if _says_nothing(clause):
            return
        yield clause, predicate.end
        predicate = next_object(words, predicate)


def _says_nothing(clause: Clause) -> bool:
    if "verb:phrasal" in clause.cues or (clause.negated and clause.action is Action.AVOID):
        return True
    has_direction = bool(clause.source or clause.target or clause.rival)
    if "verb:fetches" in clause.cues and names_version(clause.theme):
        return False
    if "verb:valued" in clause.cues:
        # "We got the quota raised to 400" has a verb of its own.
        has_verb = any(word.verb and not word.verb.loose for word in clause.theme)
        return has_verb or "number" not in roles_in(clause.target)
    if "verb:light" in clause.cues:
        return not (has_direction or roles_in(clause.theme) & {"more", "less"})
    is_up = clause.lemma == "up" and clause.frame is not Frame.HEADLINE
    if is_up or "verb:self-naming" in clause.cues:
        # Mostly a noun or an adverb: "cache hit rate", "load up again".
        opens_object = any(word.has("determiner") for word in clause.theme[:1])
        is_verb = opens_object or clause.negated or clause.frame in _SURELY_VERB
        return not is_verb or not clause.theme
    # A noun: "increase in errors".
    is_bare = clause.frame is Frame.ORDER and not clause.theme
    return is_bare and bool(clause.scope) and not has_direction


def _is_aspectual(verb: Verb, following: Sequence[Word]) -> bool:
    """In "stop using redis" and "keep digging" the second verb is the one that counts."""
    if "verb:aspect" not in verb_cues(verb) or not following:
        return False
    word = following[0]
    if word.verb and not (verb.action is Action.KEEP and word.has("noun")):
        return Form.GERUND in word.verb.forms
    return verb.action is Action.KEEP and word.text.endswith("ing") and not word.has("noun")


def _carried_over(words: Sequence[Word], group: VerbGroup, verb: Verb) -> VerbGroup:
    if not (group.is_bare and group.start and words[group.start - 1].has("and", "or")):
        return group
    if not group.roles <= {"adverb", "now", "time", "filler", "so"}:
        return group
    earlier = inherited(words, group)
    if earlier is None:
        opens_with_verb = any(word.verb or word.has("act") for word in words[:3])
        return group if opens_with_verb else replace(group, roles=group.roles | {"third"})
    keeps_negation = words[group.start - 1].has("or")
    roles = earlier.roles if keeps_negation else earlier.roles - {"not", "cease"}
    if verb.forms == {Form.PAST}:
        roles -= {"be", "past", "do", "must"}
    return replace(earlier, roles=roles | ({"third"} if earlier.subject else set()), subject=())


def _first_slot(verb: Verb) -> str:
    leaves = verb.action is Action.MIGRATE and verb.lemma.endswith((" off", " from"))
    return "source" if leaves else "theme"


def _is_subject_of_next_verb(words: Sequence[Word], predicate: Predicate, frame: Frame) -> bool:
    """Nothing is decided by "raising the pool would help" or "upgrade is done"."""
    if frame not in (Frame.UNDERWAY, Frame.ORDER, Frame.TERSE_REPORT, Frame.STATE):
        return False
    if predicate.end >= len(words):
        return False
    following = words[predicate.end]
    return following.has(*FINITE) and not following.has("first", "second", "third")
