"""Reads one message on its own: what it decides, proposes, answers and is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from intents.attribution.mention import Mention
from intents.detect.actions import RESIZES, takes_new_version
from intents.detect.amounts import looks_like_version, may_be_version
from intents.detect.chinese.grammar import chinese_clauses
from intents.detect.chinese.lexer import chinese_words
from intents.detect.clause import Clause, Frame
from intents.detect.disclaimers import Disclaimers
from intents.detect.english.grammar import english_clauses
from intents.detect.english.lexer import english_words
from intents.detect.features import features, message_cues, sentence_cues
from intents.detect.meaning import interpret
from intents.detect.narrowing import is_widened
from intents.detect.prose import sentences
from intents.detect.reasons import is_reason, names_something, reason_cues
from intents.detect.slots import Slots
from intents.detect.topics import SENTENCES_FOR_TOPIC, Topic, last_topics, referent
from intents.detect.words import Word, terms_of
from intents.model import Action, Decision
from intents.vocabulary.lexicon import Kind, Term
from intents.vocabulary.tokens import Token, has_chinese
from intents.vocabulary.vocabulary import Vocabulary

# Far more than any real message holds. Past it, a hostile one costs no more work.
MOST_CLAUSES = 100


@dataclass(slots=True)
class Candidate:
    """A clause that may be a decision, once weighed."""

    decision: Decision
    language: str
    frame: Frame
    features: set[str]
    start: int
    end: int

    @property
    def is_proposal(self) -> bool:
        return self.frame is Frame.PROPOSAL

    @property
    def is_guess(self) -> bool:
        """Whether "it" or an "or" leaves open what is meant, so that no score can help."""
        return "it:unresolved" in self.features or "alternatives" in self.features


@dataclass(slots=True, repr=False)
class Reading:
    sentences: list[list[Word]] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)


def read_message(
    text: str,
    vocabulary: Vocabulary,
    mentions: Sequence[Mention] = (),
    topics_before: Sequence[Topic] = (),
) -> Reading:
    """`topics_before` is what "it" may mean when the message itself has named nothing yet."""
    reading, found = Reading(), list[tuple[Clause, int]]()
    for tokens in sentences(text, mentions):
        words, clauses = _parse(tokens, vocabulary)
        if own := list(islice(clauses, MOST_CLAUSES - len(found))):
            found += [(clause, len(reading.sentences)) for clause in _joined(own)]
        reading.sentences.append(words)
    if not found:
        return reading
    disclaimers = Disclaimers(text)
    every = [clause for clause, _ in found]
    setting = message_cues(text, reading.sentences, every)
    for clause, number in found:
        spoken = [*reading.sentences[max(0, number - SENTENCES_FOR_TOPIC) : number], clause.earlier]
        nearby = reading.sentences[max(0, number - 1) : number + 2]
        clause.cues |= setting | sentence_cues(reading.sentences[number], number)
        clause.cues |= reason_cues(clause, every, nearby, vocabulary)
        if is_reason(clause) or disclaimers.void(clause):
            continue
        slots = Slots.of(clause, vocabulary)
        if _points_back(clause, slots):
            slots = replace(slots, theme=_meant(clause, spoken, topics_before, vocabulary))
        if any(earlier.frame is clause.frame for earlier in reading.candidates[-1:]):
            clause.cues.add("continues")
        reading.candidates.append(_candidate(clause, slots, vocabulary))
    return reading


def _meant(
    clause: Clause,
    spoken: Sequence[Sequence[Word]],
    topics_before: Sequence[Topic],
    vocabulary: Vocabulary,
) -> list[Term]:
    """What "it" stands for. Something in the message that has no one name leaves it unnamed."""
    is_own = names_something(spoken)
    topics = last_topics(spoken, vocabulary) or (() if is_own else topics_before)
    is_version = may_be_version(clause.target) and clause.action not in RESIZES
    upgrades = takes_new_version(clause)
    meant = list(referent(topics, Action.UPGRADE if is_version or upgrades else clause.action))
    if is_version and not meant and not looks_like_version(clause.target):
        meant = [t for t in referent(topics, Action.INCREASE) if t.kind is Kind.QUANTITY]
    # "Shipping it" speaks of the work, not of the last thing named.
    if "verb:delivers" in clause.cues and not (upgrades or clause.target or clause.theme[1:]):
        meant, is_own = [], False
    clause.cues.add("it:resolved" if meant else "it:unnamed" if is_own else "it:unresolved")
    if not clause.theme and not clause.target:
        clause.cues.add("it:omitted")
    return meant


def _parse(tokens: Sequence[Token], vocabulary: Vocabulary) -> tuple[list[Word], Iterator[Clause]]:
    if has_chinese("".join([token.text for token in tokens])):
        words = chinese_words(tokens, vocabulary)
        if not _is_english_with_chinese_terms(words):
            return words, chinese_clauses(words)
    words = english_words(tokens)
    return words, english_clauses(words)


def _joined(clauses: list[Clause]) -> list[Clause]:
    """Lets neighbours complete each other."""
    joined = clauses[:1]
    for clause in clauses[1:]:
        previous = joined[-1]
        lacks_source = not clause.source and (
            clause.action is Action.MIGRATE
            or (clause.action is Action.REPLACE and not clause.theme)
        )
        adopts = not clause.negated and not clause.cues.isdisjoint({"verb:becomes", "verb:uses"})
        turns = lacks_source or (adopts and "ceases" in previous.cues - clause.cues)
        is_news = previous.language == "en" and previous.frame in (Frame.OTHERS, Frame.HEADLINE)
        if previous.action is Action.REMOVE and not (previous.negated or is_news) and turns:
            # "Stop using eureka, switch to nacos" is one migration.
            clause.source, clause.start = previous.theme, joined.pop().start
            clause.action = clause.action if lacks_source else Action.MIGRATE
            if not clause.target:
                clause.target, clause.theme = clause.theme, []
        elif clause.action is Action.REMOVE and "ceases" in clause.cues and _adopts(previous):
            # So is "use uv, stop using pip".
            previous.rival, previous.end = clause.theme, clause.end
            continue
        elif previous.words[-1].verb and not previous.theme and previous.negated == clause.negated:
            # "Don't upgrade or remove redis" shares its object.
            shares = any(word.has("and", "or") for word in clause.words)
            previous.theme = clause.theme if shares else []
        joined.append(clause)
    return joined


def _adopts(clause: Clause) -> bool:
    return clause.action is Action.ADD and not clause.negated and "verb:uses" in clause.cues


def _is_english_with_chinese_terms(words: Sequence[Word]) -> bool:
    return all(word.has("latin") or (word.has("term") and not word.verb) for word in words)


def _candidate(clause: Clause, slots: Slots, vocabulary: Vocabulary) -> Candidate:
    decision = interpret(clause, slots, _environment(clause, vocabulary))
    found = features(clause, slots, decision)
    action = decision.forbids or decision.action
    if not clause.cues & {"it:resolved", "verb:self-naming"} and is_widened(
        clause, action, vocabulary
    ):
        decision = replace(decision, subjects=(), leaves=())
    return Candidate(decision, clause.language, clause.frame, found, clause.start, clause.end)


def _points_back(clause: Clause, slots: Slots) -> bool:
    if slots.theme or slots.target or slots.source:
        return False
    if clause.theme:
        return all(word.has("pronoun", "number", "unit", "newest") for word in clause.theme)
    # Chinese leaves the pronoun out, and so does "bumped to 50".
    return not slots.scope and all(word.has("number", "unit") for word in clause.target)


def _environment(clause: Clause, vocabulary: Vocabulary) -> str | None:
    """The one environment that the clause names, or else that the sentence opened with."""

    def named_in(words: Sequence[Word]) -> set[str]:
        terms = terms_of(words, vocabulary, as_object=False) if words else ()
        return {term.name for term in terms if term.kind is Kind.ENVIRONMENT}

    named = named_in(clause.words) or named_in(clause.earlier[:3])
    if not named and any(word.text == "there" for word in clause.words):
        named = named_in(clause.earlier)
    if len(named) > 1:
        named = named_in(clause.scope)
    return named.pop() if len(named) == 1 else None
