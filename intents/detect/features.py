"""The grammar's evidence for a clause. It names roles and listed words, never a message's own."""

from collections.abc import Sequence
from itertools import chain, pairwise

from intents.detect.amounts import may_be_version, names_version
from intents.detect.clause import Clause, Frame
from intents.detect.slots import Slots, has_named_thing
from intents.detect.words import Word, group, role_cues, role_table, roles_in
from intents.model import Action, Decision
from intents.vocabulary.lexicon import Kind, Term, everyday_words

LONGEST_USUAL_OBJECT = 4
LONGEST_USUAL_CLAUSE = 12
LONGEST_USUAL_SENTENCE = 28
# A message's length is evidence, in a few steps.
LENGTH_STEP = 80
LONGEST_STEP = 4
MOST_DOUBLINGS = 6

_TELLING_KINDS = frozenset({Kind.PRODUCT, Kind.QUANTITY})


def message_cues(
    text: str, sentences: Sequence[Sequence[Word]], clauses: Sequence[Clause]
) -> set[str]:
    """Decisions are mostly short. Long messages with code, "you" or "would" mostly explain."""
    others = sum(map(len, sentences)) - sum(len(clause.words) for clause in clauses)
    cues = {
        f"length:{min(len(text) // LENGTH_STEP, LONGEST_STEP)}",
        f"other-words:{min(max(0, others).bit_length(), MOST_DOUBLINGS)}",
        *role_cues("message", roles_in(chain.from_iterable(sentences))),
    }
    return cues | {"message:code"} if "```" in text else cues


def sentence_cues(words: Sequence[Word], number: int) -> set[str]:
    facts = {"sentence:long": len(words) > LONGEST_USUAL_SENTENCE, "sentence:later": number > 1}
    return {name for name, holds in facts.items() if holds}


def features(clause: Clause, slots: Slots, decision: Decision) -> set[str]:
    named = slots.theme + slots.target + slots.source + slots.rival
    grounding = _grounding(named, clause)
    facts, cues = _facts(clause, slots, decision), clause.cues
    # A value or a direction leaves no doubt about a loose verb: "set it to 5".
    if "verb:loose" in cues and grounding == "technical" and facts & {"has:value", "has:direction"}:
        cues = cues - {"verb:loose", "verb:errand"} | {"verb:firm"}
    strength = "loose" if "verb:loose" in cues else "firm"
    thing = clause.theme or clause.target
    found = {
        *cues,
        f"about:{grounding}",
        f"action:{decision.action}",
        f"verb:{strength}+about:{grounding}",
        *facts,
        *_crossed(cues, facts, grounding),
        *_object_cues(thing, named),
        *[f"kind:{term.kind}" for term in named if term.kind in _TELLING_KINDS],
        *[f"term={term.name}" for term in named if term.kind is Kind.GENERAL],
        *role_cues("object", roles_in(thing)),
        *role_cues("head", roles_in(thing[-1:]), "object"),
        *role_cues("place", roles_in(clause.target + clause.scope)),
        *role_cues("clause", roles_in(clause.words)),
    }
    if clause.frame is Frame.PROPOSAL:
        moot = tuple(group("mood cues"))
        found = {name for name in found if not name.startswith(moot)}
        if "or" in roles_in(clause.words) or "after:or" in clause.cues:
            found.add("alternatives")
    return found


def _crossed(cues: set[str], facts: set[str], grounding: str) -> list[str]:
    """A technical reason speaks for a thing that the vocabulary lacks, and so does a value."""
    marks = (cues | facts) & {"reason:technical", "has:value", "has:version", "reason:before"}
    about = "known" if grounding == "technical" else "unknown"
    return [f"about:{about}+{'+'.join(sorted(marks))}", *(f"about:{grounding}+{m}" for m in marks)]


def _facts(clause: Clause, slots: Slots, decision: Decision) -> set[str]:
    marks = [word.text for word in clause.earlier]
    facts = {
        "negated": clause.negated,
        "has:value": any(word.has("number", "true", "false") for word in clause.target),
        "has:version": may_be_version(clause.target)
        or (decision.action is Action.UPGRADE and names_version(clause.theme)),
        "has:direction": bool((clause.source and clause.target) or clause.rival),
        "has:destination": bool(slots.target),
        "has:environment": decision.environment is not None,
        "has:technical-scope": any(term.kind is not Kind.GENERAL for term in slots.scope),
        "in-brackets": marks.count("(") > marks.count(")"),
        "enumerated": ")" in marks and any(a.isdigit() and b == ")" for a, b in pairwise(marks)),
        "late": len(marks) > LONGEST_USUAL_CLAUSE,
        "object:has-verb": any(word.verb and not word.has("noun") for word in clause.theme),
        "product-acts": "subject:acts" in clause.cues and has_named_thing(slots.scope),
        "vendor-acts": clause.words[0].text in group("vendors"),
        "has:percent": any(word.text.endswith("%") for word in clause.target),
        "unknown-conjunct": "conjunct" in clause.cues and len(slots.theme) < _nouns(clause.theme),
        "has:scope": bool(slots.scope),
        "has:several-terms": len(decision.subjects + decision.leaves) > 1,
        "has:long-object": len(clause.theme) > LONGEST_USUAL_OBJECT,
        "has:long-clause": len(clause.words) > LONGEST_USUAL_CLAUSE,
    }
    return {name for name, holds in facts.items() if holds}


def _nouns(words: Sequence[Word]) -> int:
    return sum(word.is_noun for word in words)


def _object_cues(words: Sequence[Word], terms: Sequence[Term]) -> set[str]:
    """Hints at whether words that the vocabulary lacks are jargon or plain talk."""
    nouns = [word for word in words if word.is_noun]
    if not nouns:
        return set()
    facts = {
        "object:capitalised": any(word.tokens[0].cased[0].isupper() for word in nouns),
        "object:everyday": nouns[-1].text.removesuffix("s") in everyday_words(),
        "object:all-known": len(terms) >= len(nouns),
        "object:indefinite": words[0].text in ("a", "an", "some"),
        "object:bare": not words[0].has("determiner"),
        f"object={words[0].text}": words[0].text in role_table("english.txt"),
    }
    return {name for name, holds in facts.items() if holds}


def _grounding(terms: Sequence[Term], clause: Clause) -> str:
    """How surely the object is a technical thing."""
    if any(term.kind is not Kind.GENERAL for term in terms):
        return "technical"
    if terms:
        return "general"
    words: list[Word] = clause.theme + clause.target + clause.source
    if any(word.has("identifier") for word in words):
        return "identifier"
    if "it:unnamed" in clause.cues:
        return "earlier"
    nouns = (word for word in words if word.is_noun)
    return "unknown" if any(nouns) else "nothing"
