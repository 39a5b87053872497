"""Turns a statement into decisions made of known words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from intents.match.areas import ROLE_WORDS
from intents.model import WHOLE_REPOSITORY, Action, Decision
from intents.reading.actions import RESIZES, SWAPS, VERSION_CHANGES, action_of
from intents.reading.extents import with_whole_phrases
from intents.reading.freezes import as_freeze, is_of_everything
from intents.reading.phrases import WHOLES, Phrase, is_pronoun, split_off_change
from intents.reading.statement import Role, Stance, Statement
from intents.reading.topics import TAKES_AWAY, Topic, last_topics, referent
from intents.vocabulary.lexicon import Kind, Term
from intents.vocabulary.tags import MAX_SUBJECT_WORDS
from intents.vocabulary.tokens import tokenize
from intents.vocabulary.vocabulary import Vocabulary

# With these caps, known words cannot be strung into a sentence for an agent's prompt.
MAX_SUBJECTS = 4
MAX_LEFT = 2
MAX_REACH = 200

_LIST_JOINT = re.compile(r"[,、&]|\b(?:and|or)\b|以及|[和与跟]", re.ASCII)
_CLAUSE_END = re.compile(r"[,;!?。\n]|\.\s|\b(?:and|but|so|not|then|because|like|before|after)\b")
_STAYS_OFF = re.compile(r"\b(?:off|disabled)\b(?! the)|关着|关闭", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True, slots=True, repr=False)
class _Parts:
    thing: Phrase
    left: Phrase
    adopted: Phrase
    scope: Phrase


@dataclass(frozen=True, slots=True, repr=False)
class Meaning:
    decision: Decision
    # For a freeze or its lifting, what the message calls the thing. It is message text.
    frozen: str = ""


def meanings_of(
    statement: Statement, prose: str, vocabulary: Vocabulary, topics_before: Sequence[Topic] = ()
) -> list[Meaning]:
    """One for each thing and environment. None if "it" could be anything."""
    statement = with_whole_phrases(statement, prose, vocabulary)
    if freeze := as_freeze(statement, prose):
        statement = freeze
        if is_of_everything(freeze, prose):
            whole = Decision(freeze.action, WHOLE_REPOSITORY, confidence=freeze.confidence)
            is_lift = freeze.action is Action.UNFREEZE
            return [Meaning(whole if is_lift else _ruled_out(whole), WHOLE_REPOSITORY[0])]
    left, adopted, scope = (
        Phrase.of(statement.texts(role, prose), vocabulary)
        for role in (Role.LEFT, Role.ADOPTED, Role.SCOPE)
    )
    environments = _environments(statement, prose, vocabulary)
    found: list[Meaning] = []
    for text in _things(statement, prose):
        own = statement
        name, change = split_off_change(text)
        if change and name.strip() and not freeze:
            own, text = _about_change(statement, change), name
        thing: Phrase | None = _thing(own, text, prose, vocabulary)
        if is_pronoun(text) and not (left.pieces or (own.action in SWAPS and not text)):
            thing = _meant(own, prose, scope, adopted, vocabulary, topics_before)
        if thing is not None:
            decision = _decision(own, prose, _Parts(thing, left, adopted, scope))
            if freeze and decision.words <= ROLE_WORDS:
                # "The frobnicator service" is not every service.
                decision = replace(decision, subjects=())
            named = " ".join(t.name for t in thing.terms) if is_pronoun(text) else text
            frozen = " ".join([*statement.texts(Role.SCOPE, prose), named]) if freeze else ""
            found += [
                Meaning(replace(decision, environment=each), frozen)
                for each in environments or [None]
            ]
    return found


def _things(statement: Statement, prose: str) -> list[str]:
    """ "Redis, memcached and kafka" are three."""
    spans = [span for span in statement.spans if span.role is Role.THING]
    joined = statement.texts(Role.THING, prose)[:1]
    for before, span in pairwise(spans):
        is_listed = _LIST_JOINT.search(prose[before.end : span.start]) and not (
            before.end <= statement.cue[0] < span.start
        )
        joined += ["," if is_listed else " ", prose[span.start : span.end]]
    return [text for text in _LIST_JOINT.split("".join(joined)) if text.strip()] or [""]


def _about_change(statement: Statement, change: Action) -> Statement:
    """To "skip the postgres upgrade" leaves postgres running."""
    if statement.action is Action.REVERT or (change in SWAPS and statement.action in RESIZES):
        return statement
    if statement.stance in (Stance.FORBIDDEN, Stance.WITHDRAWN):
        return replace(statement, action=change)
    if statement.action in (Action.DISABLE, Action.REMOVE) and change is not Action.MIGRATE:
        return replace(statement, stance=Stance.FORBIDDEN, action=change)
    return statement


def _thing(statement: Statement, text: str, prose: str, vocabulary: Vocabulary) -> Phrase:
    thing = Phrase.of([text], vocabulary)
    # "Cache the responses" adds a cache; "never log the token" rules out no token.
    named = vocabulary.match(tokenize(prose[slice(*statement.cue)]), as_object=True)
    kinds = {Action.ADD: [Kind.TECHNICAL], Action.AVOID: [Kind.TECHNICAL, Kind.GENERAL]}
    own = [term for term in named if term.kind in kinds.get(statement.action, ())]
    return Phrase((*own, *(piece for piece in thing.pieces if piece not in own)))


def _meant(
    statement: Statement,
    prose: str,
    scope: Phrase,
    adopted: Phrase,
    vocabulary: Vocabulary,
    topics_before: Sequence[Topic],
) -> Phrase | None:
    """What "it" stands for. Something in the message that has no one name leaves it unnamed."""
    if not statement.texts(Role.THING, prose) and (scope.terms or adopted.terms):
        return Phrase()
    earlier = prose[max(0, statement.start - MAX_REACH) : statement.start]
    *clauses, _ = _CLAUSE_END.split(earlier)
    is_own = Phrase.of([each for each in clauses if len(each.strip()) > 5], vocabulary).names_more
    topics = last_topics(earlier, vocabulary) or (() if is_own else topics_before)
    meant = referent(topics, statement.action)
    return Phrase(meant) if meant or is_own else None


def _decision(statement: Statement, prose: str, parts: _Parts) -> Decision:
    action = action_of(statement, prose, parts.thing.terms)
    is_ruled_out = statement.stance in (Stance.FORBIDDEN, Stance.WITHDRAWN)
    rest = _CLAUSE_END.split(prose[statement.cue[0] : statement.cue[0] + MAX_REACH])[0]
    keeps = action is Action.KEEP or rest.lower().startswith(("keep", "leav"))
    if keeps and action not in SWAPS and not is_ruled_out and _STAYS_OFF.search(rest):
        action, is_ruled_out = Action.ENABLE, True
    if action in SWAPS and _only_sets(parts):
        action = Action.UPDATE
    leaves, subjects = _sides(action, parts) if action in SWAPS else ([], _subjects(action, parts))
    if _is_widened(
        action, parts, takes_away=is_ruled_out or action in (*TAKES_AWAY, Action.UNFREEZE)
    ):
        leaves, subjects = [], []
    head = [term.name for term in parts.thing.terms[-1:]]
    decision = Decision(
        action,
        _capped((term.name for term in subjects if term not in leaves), MAX_SUBJECTS, head),
        # Of "the build tool maven", the last words name what is left.
        _capped((term.name for term in leaves[-MAX_LEFT:]), MAX_LEFT),
        confidence=statement.confidence,
    )
    return _ruled_out(decision) if is_ruled_out else decision


def _only_sets(parts: _Parts) -> bool:
    """To "switch the disk to gp3" leaves no disk behind."""
    is_value = bool(parts.adopted.pieces) and not (parts.adopted.terms or parts.left.terms)
    return is_value and _is_sized(parts.thing)


def _is_sized(thing: Phrase) -> bool:
    return [term.kind for term in thing.terms[-1:]] == [Kind.QUANTITY]


def _sides(action: Action, parts: _Parts) -> tuple[list[Term], list[Term]]:
    """What is left, and what is adopted."""
    thing, left, adopted = parts.thing.terms, parts.left.terms, parts.adopted.terms
    if left:
        # With nothing adopted, a subject would read as the destination.
        return (left, adopted + thing + parts.scope.terms) if adopted else (thing + left, [])
    if action is Action.REPLACE and not parts.left.pieces:
        return thing, adopted + parts.scope.terms if adopted else []
    return [], thing + adopted + parts.scope.terms


def _subjects(action: Action, parts: _Parts) -> list[Term]:
    thing, scope = parts.thing.terms, parts.scope.terms
    is_setting = action in RESIZES or (action is Action.UPDATE and _is_sized(parts.thing))
    if is_setting and not any(term.kind in WHOLES for term in thing):
        # "The timeout on redis" and "the redis timeout" give one tag.
        return scope[: max(0, MAX_SUBJECTS - len(thing))] + thing
    # What is given up for a thing that is added, or the other way round, is not the subject.
    other = parts.left if action in (Action.REMOVE, Action.DISABLE) else parts.adopted
    return thing + scope + other.terms


def _is_widened(action: Action, parts: _Parts, *, takes_away: bool) -> bool:
    """The "redis frobnicator" is not redis, and nor is "redis in the frobnicator"."""
    thing, left, scope = parts.thing, parts.left, parts.scope
    if action in SWAPS and left.pieces:
        is_one_use = left.is_whole and not thing.terms and thing.names_more
        return left.has_unknown_head or (is_one_use and not parts.adopted.terms)
    if not thing.terms:
        # To "raise somaxconn on the nodes" adds no node, but "move it to redis" adopts redis.
        adopts = action in SWAPS | VERSION_CHANGES and bool(parts.adopted.terms)
        return bool(thing.pieces) and (takes_away or thing.names_more) and not adopts
    if thing.has_unknown_head:
        return takes_away or all(term.kind in WHOLES for term in thing.terms + scope.terms)
    # Nor is the "frobnicator cache" every cache.
    if action is Action.REMOVE and len(thing.terms + scope.terms) == 1 and thing.names_more:
        return True
    if action is Action.MIGRATE or not takes_away or not thing.is_whole:
        return False
    setting = Phrase(scope.pieces + left.pieces)
    return not setting.terms and (thing.names_more or setting.names_more)


def _capped(terms: Iterable[str], most: int, head: Sequence[str] = ()) -> tuple[str, ...]:
    """The `head` stays: without it, "the redis backup job alert" would be the job."""
    kept = list(dict.fromkeys(terms))
    while len(kept) > most or sum(term.count("-") + 1 for term in kept) > MAX_SUBJECT_WORDS:
        kept.pop(-2 if kept[1:] and kept[-1] in head else -1)
    return tuple(kept)


def _ruled_out(decision: Decision) -> Decision:
    # "Don't use redis" rules out the thing; "don't upgrade redis" rules out the change.
    forbids = None if decision.action is Action.AVOID else decision.action
    subjects = decision.subjects or decision.leaves
    if forbids is Action.REPLACE:
        subjects = decision.leaves or subjects
    return replace(decision, action=Action.AVOID, forbids=forbids, subjects=subjects, leaves=())


def _environments(statement: Statement, prose: str, vocabulary: Vocabulary) -> Sequence[str | None]:
    """Those in its spans, or else the one in its clause, or the one that "there" points to."""

    def named_in(*texts: str) -> list[str]:
        terms = (term for text in texts for term in vocabulary.match(tokenize(text)))
        return list(dict.fromkeys(term.name for term in terms if term.kind is Kind.ENVIRONMENT))

    if named := named_in(*statement.texts(Role.SCOPE, prose), *statement.texts(Role.THING, prose)):
        return named
    before = prose[max(0, statement.cue[0] - MAX_REACH) : statement.cue[0]]
    after = _CLAUSE_END.split(prose[statement.cue[0] : statement.cue[0] + MAX_REACH])[0]
    named = named_in(_CLAUSE_END.split(before)[-1], after)
    if not named and re.search(r"\bthere\b", after):
        named = named_in(before)
    return named if len(named) == 1 else []
