"""What the words around a clause say of it. A change is mostly announced with its reason."""

from collections.abc import Sequence
from itertools import chain, pairwise

from intents.detect.amounts import may_be_version
from intents.detect.clause import Clause, Frame
from intents.detect.words import Word, roles_in, terms_of
from intents.model import Action
from intents.vocabulary.lexicon import Kind, everyday_words
from intents.vocabulary.vocabulary import Vocabulary

# Fewer words before a clause greet or agree, and give no reason.
FEWEST_IN_REASON = 3
MAX_WORDS_IN_ANNOUNCEMENT = 32

# "Exports get cut off", "the pool was retired".
_BEFALLS = ("helper:past", "helper:gets")
_OTHER_TALK = ("second", "yours", "question", "opaque", "local", "hedge", "thinks", "joke")
_DESCRIPTIONS = frozenset({Frame.STATE, Frame.OTHERS, Frame.HEADLINE, Frame.HABIT})
_PLANS = frozenset({Frame.JOINT, Frame.COMMIT, Frame.UNDERWAY, Frame.ORDER, Frame.NEED})


def reason_cues(
    clause: Clause,
    clauses: Sequence[Clause],
    nearby: Sequence[Sequence[Word]],
    vocabulary: Vocabulary,
) -> set[str]:
    words = list(chain.from_iterable(nearby))
    before = [word for word in words if word.tokens[-1].end <= clause.start]
    others = before + [word for word in words if word.tokens[0].start >= clause.end]
    roles, terms = roles_in(others), terms_of(others, vocabulary, as_object=False)
    is_set_off = any(word.has("pause", "so") for word in before[-2:])
    facts = {
        "reason:before": is_set_off and len(before) > FEWEST_IN_REASON,
        "reason:technical": any(term.kind is not Kind.GENERAL for term in terms),
        "reason:starved": not roles.isdisjoint({"starved", "lacking"}),
        "reason:fault": not roles.isdisjoint({"starved", "lacking", "excessive", "fault"}),
        "reason:version": _names_a_version(others, vocabulary),
        "reason:release": not roles.isdisjoint({"release", "outdated"}),
        "before-plan": any(c.start >= clause.end and c.frame in _PLANS for c in clauses),
        "before-change": any(c.start >= clause.end for c in clauses),
        "after-plan": any(c.end <= clause.start and c.frame in _PLANS for c in clauses),
    }
    cues = {name for name, holds in facts.items() if holds}
    return cues | {"announces"} if _announces(clause, words, others, vocabulary) else cues


def _announces(
    clause: Clause, words: Sequence[Word], others: Sequence[Word], vocabulary: Vocabulary
) -> bool:
    """The usual shape of one: a short, technical reason beside what the speaker will do."""
    is_plan = clause.frame in _PLANS or (clause.language == "zh" and clause.frame is Frame.STATE)
    is_brief = len(others) > FEWEST_IN_REASON and len(words) <= MAX_WORDS_IN_ANNOUNCEMENT
    if not (is_plan and is_brief and roles_in(words).isdisjoint(_OTHER_TALK)):
        return False
    terms = terms_of(words, vocabulary, as_object=False)
    has_value = "number" in roles_in(clause.target)
    return has_value or any(term.kind is not Kind.GENERAL for term in terms)


def is_reason(clause: Clause) -> bool:
    """In "upstream dropped the flag, I'm removing it" only the second clause decides."""
    if clause.language == "zh":
        complains = not roles_in(clause.words).isdisjoint({"fault", "symptom", "starved", "itself"})
        return complains and clause.frame is Frame.STATE and "before-change" in clause.cues
    befell = clause.frame is Frame.PASSIVE and not clause.cues.isdisjoint(_BEFALLS)
    describes = clause.frame in _DESCRIPTIONS or befell
    is_news = not roles_in(clause.words).isdisjoint({"now", "lasting", "announce"})
    stays = clause.action is Action.KEEP and "symptom" not in roles_in(clause.words)
    is_own = is_news or stays or "number" in roles_in(clause.target)
    return describes and "before-plan" in clause.cues and not is_own


def _names_a_version(words: Sequence[Word], vocabulary: Vocabulary) -> bool:
    return any(may_be_version([word]) for word in words if word.has("number")) or any(
        number.text.isdecimal() and vocabulary.kind(name.text) is Kind.PRODUCT
        for name, number in pairwise(words)
    )


def names_something(sentences: Sequence[Sequence[Word]]) -> bool:
    """Whether they say anything of a thing, known or not, and do not merely agree."""
    words = [word for word in chain.from_iterable(sentences) if not word.has("pause", "filler")]
    nouns = (word for word in words if word.is_noun and word.text not in everyday_words())
    return len(words) >= FEWEST_IN_REASON and any(nouns) and not words[0].has("agree", "assent")
