"""The words and values around one decision. They are message text, so nothing may keep them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from string import digits

from intents.amounts import is_amount, magnitudes
from intents.match.stems import (
    chinese_pairs,
    environments_in,
    related_words,
    stem,
    word_class,
)
from intents.model import Bound
from intents.vocabulary.glossary import glossary
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.tokens import fold, has_chinese, parts_of, tokenize
from intents.vocabulary.vocabulary import Vocabulary

# On each side of the decision's own clause.
MAX_CONTEXT_CHARACTERS = 200
MAX_CLAUSE_CHARACTERS = 400
MAX_IDEAS = 40
MAX_CHINESE_WORD = 5
# How much of a match another word for the same thing is worth.
ALIAS, RELATED = 0.9, 0.65

_HIDDEN = re.compile(r"```(?s:.*?)(?:```|\Z)|https?://\S+|(?<!\w)@[\w.-]+(?![\w/])", re.ASCII)
_VALUE = re.compile(
    r"""
    (?P<lead> from|was|currently|now\ at|instead\ of|still(?:\ on|\ at)?
            | 从|现在是?|目前是?|原来是?|还是
            | by|to|onto|->|=>|→|=|到|成|为|至|回 )? [\s`"']*
    (?<![a-z0-9_.#]) (?<![a-z]-) v? (?P<number> \d+(?:,\d{3})*(?:\.(?:\d+|x))* )
    (?: [ ]? (?P<unit> [a-z]+|%|毫秒|分钟|个?小时|个月|[秒天周万兆核] ) )?
    """,
    re.VERBOSE,
)
_NEW_LEADS = frozenset({"to", "onto", "->", "=>", "→", "=", "到", "成", "为", "至", "回"})
_BELOW = re.compile(r"\b(?:below|under|(?:less|lower|older) than)\b|<(?!=)|(?<!不)低于|小于|以下")
_UP_TO = re.compile(
    r"\b(?:at most|(?:no|not|never|n't)\b[^,.;]{0,40}\b(?:(?:more|higher|newer|later) than"
    r"|past|beyond|above|over))\b|<=|不超过|不高于|以内|最多|不[要能许]超过"
)
_FLOOR = re.compile(
    r"\b(?:at least|(?:no|not|never|n't)\b[^,.;]{0,40}\b(?:(?:less|lower|fewer|older) than"
    r"|below|under))\b|>=|不低于|至少|以上|不少于|不[要能许]低于"
)
_PINS = re.compile(r"\b(?:pin|pinn\w+|lock\w*|hold\w*|freez\w+|stay\w*|stick\w*)\b|锁|固定|钉")


@dataclass(frozen=True, slots=True, repr=False)
class Idea:
    """One thing that the message names, and the stems under which a key may have it."""

    forms: Mapping[str, float]
    in_clause: bool
    # A pair of Chinese characters, which may be no word at all.
    is_fragment: bool = False
    # What the vocabulary takes it for.
    kind: Kind | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Said:
    ideas: Sequence[Idea]
    # The value that the setting is to have, and every other one that is mentioned.
    new_value: str | None
    other_values: tuple[str, ...]
    bound: Bound
    # "Up to 15" allows 15; "below 15" does not.
    is_inclusive: bool
    pins: bool
    # In lower case: the decision's own clause, and that with what is around it.
    clause: str
    context: str
    # For a freeze or its lifting, what the message calls the thing.
    frozen: str = ""


def read_said(text: str, start: int, end: int, vocabulary: Vocabulary) -> Said:
    """`text` holds no other decision than the one from `start` to `end`."""
    end = min(end, start + MAX_CLAUSE_CHARACTERS)
    before, clause, after = (
        _HIDDEN.sub(" ", fold(part))
        for part in (
            text[max(0, start - MAX_CONTEXT_CHARACTERS) : start],
            text[start:end],
            text[end : end + MAX_CONTEXT_CHARACTERS],
        )
    )
    ideas: dict[str, Idea] = {}
    for part in (clause, before, after):
        for idea in chain(
            _ideas(part, vocabulary, in_clause=part is clause), _units(part, part is clause)
        ):
            # The environment is weighed apart: `knife4j.production` is not what "in prod" means.
            if not environments_in(idea.forms):
                ideas.setdefault(next(iter(idea.forms)), idea)
    own, context = clause.lower(), f"{before} {clause} {after}".lower()
    new, others = _values(own, after.lower(), before.lower())
    # A negation may stand just before the verb.
    stated = before[-20:].lower() + own
    bound = Bound.CEILING if _UP_TO.search(stated) or _BELOW.search(own) else Bound.TARGET
    return Said(
        list(ideas.values())[:MAX_IDEAS],
        new,
        others,
        Bound.FLOOR if _FLOOR.search(stated) else bound,
        is_inclusive=_UP_TO.search(stated) is not None,
        pins=_PINS.search(own) is not None,
        clause=own,
        context=context,
    )


def _ideas(text: str, vocabulary: Vocabulary, *, in_clause: bool) -> Iterator[Idea]:
    words: list[str] = []
    for token in tokenize(text):
        if has_chinese(token.text):
            yield from (Idea(forms, in_clause) for forms in _translated(token.text, vocabulary))
            yield from (Idea({pair: 1.0}, in_clause, True) for pair in chinese_pairs(token.text))
        elif token.text[0].isalpha() or token.text[0] == "_":
            is_one_word = token.text.isalnum() and vocabulary.term_for(token.text)
            words += [token.text] if is_one_word else parts_of(token.cased.removesuffix("'s"))
    for word in words:
        if len(word) > 1 and not word.isdigit() and stem(word) not in word_class("noise"):
            kind = vocabulary.kind(vocabulary.term_for(word) or "")
            yield Idea(_forms(word, vocabulary), in_clause, kind=kind)
    # "node local" is `nodelocal`.
    yield from (Idea({stem(a + b): 1.0}, in_clause, True) for a, b in pairwise(words))


def _units(text: str, in_clause: bool) -> Iterator[Idea]:
    """ "Give it 2G" is about memory or storage, and "5s" about a time."""
    for _, value in _numbers(text.lower()):
        measures = magnitudes(value).keys()
        if (
            len(measures) == 1
            and "count" not in measures
            and (forms := related_words().get(stem(next(iter(measures)))))
        ):
            yield Idea(dict.fromkeys(forms, RELATED), in_clause, is_fragment=True)


def _forms(word: str, vocabulary: Vocabulary) -> dict[str, float]:
    """The word's own stem comes first."""
    forms = {stem(word): 1.0}
    term = vocabulary.term_for(word)
    spellings = vocabulary.spellings(term) if term else ()
    aliases = (stem(each.replace("-", "")) for each in spellings if each.replace("-", "").isalnum())
    for found, worth in (
        ((stem(word.rstrip(digits)), *aliases), ALIAS),
        (related_words().get(stem(word), ()), RELATED),
    ):
        for form in found:
            forms.setdefault(form, worth)
    return forms


def _translated(run: str, vocabulary: Vocabulary) -> Iterator[dict[str, float]]:
    """The English of each Chinese word, the longest first."""
    start = 0
    while start < len(run):
        for end in range(min(start + MAX_CHINESE_WORD, len(run)), start + 1, -1):
            word = run[start:end]
            if usual := related_words().get(word):
                yield dict.fromkeys(usual, ALIAS)
            elif term := vocabulary.term_for(word) or glossary().get(word):
                yield from (_forms(part, vocabulary) for part in term.split("-"))
            else:
                continue
            start = end - 1
            break
        start += 1


def _values(clause: str, after: str, before: str) -> tuple[str | None, tuple[str, ...]]:
    """The new value follows "to", or else is the clause's last: "give it 4G"."""
    own, later, earlier = (list(_numbers(part)) for part in (clause, after, before))
    ranked = (
        [value for lead, value in own if lead in _NEW_LEADS],
        [value for lead, value in own if not lead],
        [value for lead, value in later + earlier if lead in _NEW_LEADS][:1],
    )
    new = next((found[-1] for found in ranked if found), None)
    others = (value for lead, value in own + later + earlier if value != new and lead != "by")
    return new, tuple(others)


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    for found in _VALUE.finditer(text):
        number = found["number"].removesuffix(".x")
        with_unit = number + (found["unit"] or "")
        yield found["lead"] or "", with_unit if is_amount(with_unit) else number
