"""Reads a subject line or a body into decisions, the main one first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from intents.history.extract.cancelling import as_negation
from intents.history.extract.chinese import chinese_clauses, has_chinese_verb
from intents.history.extract.clause import Clause
from intents.history.extract.english import english_clauses, verb_at
from intents.history.extract.headline import Headline, read_headline
from intents.history.extract.meaning import Meaning, meanings
from intents.history.extract.senses import MOVES, VERSION_CHANGES
from intents.history.extract.subjects import decide, is_name, is_quantity, is_technical, terms_of
from intents.history.extract.tables import grammar
from intents.history.extract.words import SENTENCE_ENDS, Word, read_words, split_at, texts_of
from intents.model import Action, Decision
from intents.vocabulary.verbs import Form
from intents.vocabulary.vocabulary import Vocabulary

MAX_DECISIONS = 8
MAX_NESTED_REVERTS = 4
MAX_SCOPE_TERMS = 2
STATED, IN_BODY, GUESSED = 1.0, 0.8, 0.6

CHANGE_TYPES = frozenset(
    {
        *(Action.FEAT, Action.FIX, Action.REFACTOR, Action.PERF, Action.DOCS),
        *(Action.TEST, Action.BUILD, Action.CI, Action.STYLE, Action.CHORE),
    }
)
# Adding to the docs or tests of a thing is not adding the thing.
_ABOUT = frozenset({Action.DOCS, Action.TEST})
_UPDATES = ("update", "improve", "更新", "修改", "调整")
_SETS = ("set", "change", "改为", "改成")
_QUOTED_REVERT = re.compile(
    r"""(revert|reapply|回滚|回退|撤销|还原)\w*\s*:?\s*["'](.*)""", re.IGNORECASE
)
_PLAIN_REVERT = re.compile(
    r"^(?:(?:partial(?:ly)? )?revert(?:s|ed|ing)? |undo |回滚|revert(?=[^!-~]))", re.I
)
_PACKAGE_AT_VERSION = re.compile(r"^(@?[\w./-]+)@[~^v]?\d\S*")
_RELEASE = re.compile(
    r"""
    (?: (?:release[ds]?|releasing|version|bumped|prep|prepare|preparing|cut|tag|for|the|发布|发版)
        \W{0,3} | \(pre\)\ ){0,5}
    (?: v?\d+\.\d[\w.-]* (?:\ release)? | (?<=release) ) \s* (?:\(\#\d+\))?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def title_decisions(line: str, vocabulary: Vocabulary) -> list[Decision]:
    headline, undone = _unwrap_reverts(read_headline(line))
    found = _headline_decisions(headline, vocabulary)
    return reverted(found, vocabulary) if undone else found


def is_revert(line: str) -> bool:
    """The body of a revert quotes the change that it undoes, and so is not read."""
    return _unwrap_reverts(read_headline(line))[1]


def reverted(decisions: Sequence[Decision], vocabulary: Vocabulary) -> list[Decision]:
    """What undoing these decides."""
    changes = [d for d in decisions if d.action not in CHANGE_TYPES] or decisions[:1]
    undone = [
        decide(
            # A revert carries out a downgrade, so it cannot also stand for undoing one.
            Action.UPGRADE if change.action is Action.DOWNGRADE else Action.REVERT,
            [*change.subjects, *filter(None, [change.environment])],
            vocabulary,
            leaves=change.leaves,
        )
        for change in changes
    ]
    return undone or [Decision(Action.REVERT)]


def body_decisions(lines: Iterable[str], vocabulary: Vocabulary) -> Iterator[Decision]:
    """Only what is stated as a change: a body also tells of symptoms, history and alternatives."""
    for line in lines:
        headline, undone = _unwrap_reverts(read_headline(line))
        if undone or headline.declared:
            found = title_decisions(line, vocabulary)[:1]
        else:
            words = read_words(headline.text, vocabulary)
            found = [
                _decision(meaning, [], vocabulary)
                for clause in _clauses(words, vocabulary, statements_only=True)
                for meaning in meanings(clause, vocabulary)
                if _is_worth_stating(meaning, vocabulary)
            ]
        yield from (replace(d, confidence=min(d.confidence, IN_BODY)) for d in found if d.is_named)


def distinct(decisions: Iterable[Decision]) -> list[Decision]:
    """The first few that do not repeat an earlier one."""
    kept: list[Decision] = []
    for decision in decisions:
        if not any(_repeats(decision, earlier) for earlier in kept):
            kept.append(decision)
        if len(kept) == MAX_DECISIONS:
            break
    return kept


def _repeats(later: Decision, earlier: Decision) -> bool:
    same_kind = (later.action, later.forbids) == (earlier.action, earlier.forbids)
    same_place = later.environment in (None, earlier.environment)
    return same_kind and same_place and later.words <= earlier.words


def _unwrap_reverts(headline: Headline) -> tuple[Headline, bool]:
    """The innermost subject line, and whether it ends up undone."""
    undone = False
    for _ in range(MAX_NESTED_REVERTS):
        quoted = _QUOTED_REVERT.match(headline.text)
        if quoted:
            undone ^= quoted[1].lower() != "reapply"
            inner = read_headline(quoted[2])
        elif headline.declared is Action.REVERT or _PLAIN_REVERT.match(headline.text):
            undone = not undone
            inner = read_headline(_PLAIN_REVERT.sub("", headline.text))
        else:
            break
        headline = replace(inner, scope=inner.scope or headline.scope)
    return headline, undone


def _headline_decisions(headline: Headline, vocabulary: Vocabulary) -> list[Decision]:
    versioned = headline.is_release and re.search(r"\d\.\d", headline.text)
    if versioned or _RELEASE.fullmatch(headline.text):
        return [Decision(Action.CHORE, ("release",))]
    declared = headline.declared
    scope = terms_of(read_words(headline.scope, vocabulary), vocabulary)[-MAX_SCOPE_TERMS:]
    words = read_words(_PACKAGE_AT_VERSION.sub(r"upgrade \1", headline.text), vocabulary)
    found = _ranked(_meanings(words, vocabulary))
    main, *others = found or [Meaning(None, [], firm=False)]
    others = [m for m in others if _is_worth_stating(m, vocabulary)]
    if declared and _gives_way(main, declared):
        names = any(is_name(t, vocabulary) or is_quantity(t, vocabulary) for t in main.terms)
        if names and main.action not in (None, *CHANGE_TYPES) and declared not in _ABOUT:
            others.insert(0, main)
        main = Meaning(declared, [*main.leaves, *main.terms])
    if main.action in (None, Action.UPDATE) and not (main.terms or scope or others):
        return []
    # "oops", "sheesh".
    if main.action is None and len(terms := [*scope, *main.terms]) == 1 and not others:
        return [_decision(main, scope, vocabulary)] if vocabulary.kind(terms[0]) else []
    about = [str(declared)] if declared in _ABOUT else []
    decisions = [_decision(meaning, scope, vocabulary, about) for meaning in (main, *others)]
    if declared in CHANGE_TYPES and main.action is not declared:
        terms = [term for term in scope or main.terms or main.leaves if term != declared]
        decisions.append(decide(declared, terms, vocabulary, confidence=GUESSED))
    return decisions


def _gives_way(meaning: Meaning, declared: Action) -> bool:
    """Whether the prefix says more about the change than the sentence does."""
    if meaning.action in (None, Action.UPDATE):
        return True
    vague_prefix = declared in (Action.CHORE, Action.BUILD, Action.CI, Action.UPDATE)
    if declared is Action.FEAT and meaning.action in (Action.ADD, Action.ENABLE):
        return False
    if meaning.action is Action.REFACTOR and declared is not Action.FEAT:
        return not vague_prefix
    return not meaning.firm and not vague_prefix and meaning.action is not Action.UPGRADE


def _meanings(words: Sequence[Word], vocabulary: Vocabulary) -> list[Meaning]:
    found: list[Meaning] = []
    for clause in _clauses(words, vocabulary, statements_only=False):
        for meaning in meanings(clause, vocabulary):
            # "Redis 连接池，调大到 50".
            if found and meaning.action and _is_bare(meaning):
                meaning = replace(meaning, terms=found[-1].terms or meaning.terms)
            # "Increase and centralise the limits".
            elif found and found[-1].firm and _is_bare(found[-1]) and clause.direct:
                found[-1] = replace(found[-1], terms=meaning.terms)
            found.append(meaning)
    return found


def _is_bare(meaning: Meaning) -> bool:
    return not meaning.leaves and set(meaning.terms) <= {"version"}


def _ranked(found: list[Meaning]) -> list[Meaning]:
    """A vague opener gives first place to the change that it introduces."""
    if found and (found[0].action in (None, Action.UPDATE) or not found[0].terms):
        stated = (
            m for m in found if m.firm and m.action is not Action.REFACTOR and not _is_bare(m)
        )
        if main := next(stated, None):
            return [main, *(meaning for meaning in found if meaning is not main)]
    return found


def _clauses(
    words: Sequence[Word], vocabulary: Vocabulary, *, statements_only: bool
) -> Iterator[Clause]:
    for spoken in split_at(words, SENTENCE_ENDS):
        sentence = as_negation(spoken, vocabulary)
        opening, _ = verb_at(texts_of(sentence), 0)
        vague = opening is None or opening.loose or opening.action is Action.UPDATE
        chinese = vague and has_chinese_verb(sentence)
        if opening and opening.loose and any(word.term for word in sentence):
            chinese = True
        clauses = list(chinese_clauses(sentence) if chinese else english_clauses(sentence))
        if not statements_only:
            yield from clauses
        elif chinese or clauses[0].direct:
            yield from (clause for clause in clauses if _states_a_change(clause))


def _states_a_change(clause: Clause) -> bool:
    """In a body, "Returns the cache" and "Use this to…" describe the code."""
    verb = clause.verb
    describes = verb is not None and verb.loose and Form.THIRD_PERSON in verb.forms
    vague = verb is not None and verb.action is Action.UPDATE and verb.lemma not in _UPDATES
    valued = any(word.text[0].isdigit() for word in clause.new) or (
        verb is not None and verb.lemma in _SETS
    )
    return clause.direct and not describes and (not vague or valued or clause.negated)


def _is_worth_stating(meaning: Meaning, vocabulary: Vocabulary) -> bool:
    terms = [*meaning.terms, *meaning.leaves]
    if meaning.action is None or not terms:
        return False
    technical = any(is_technical(term, vocabulary) for term in terms)
    if meaning.action in CHANGE_TYPES:
        # Not "fix tests" or "fix lint", which every squashed branch has.
        return meaning.firm and len(terms) > 1
    return technical or (meaning.firm and not grammar()["light"].issuperset(terms))


def _decision(
    meaning: Meaning, scope: Sequence[str], vocabulary: Vocabulary, about: Sequence[str] = ()
) -> Decision:
    action = meaning.action or Action.UPDATE
    # "feat(db): upgrade postgres" is about Postgres, which chat would not call the db.
    whole = action in MOVES | VERSION_CHANGES and (
        meaning.leaves or any(is_name(term, vocabulary) for term in meaning.terms)
    )
    terms = [*(() if whole else scope), *meaning.terms]
    decision = decide(
        action,
        [term for term in terms if term != action],
        vocabulary,
        leaves=meaning.leaves,
        forbids=meaning.forbids,
        confidence=STATED if meaning.firm else GUESSED,
    )
    extra = [word for word in about if action not in CHANGE_TYPES and word not in decision.words]
    return replace(decision, subjects=(*decision.subjects, *extra))
