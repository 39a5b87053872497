"""Finds the clauses of a Chinese line, where the verb may come first, last or in between."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from intents.history.extract.clause import Clause
from intents.history.extract.tables import chinese_verbs, grammar
from intents.history.extract.words import Word, partition, split_at, texts_of
from intents.model import Action
from intents.vocabulary.verbs import Verb

_PAUSES = frozenset({",", ":", "—"})
_VAGUE = frozenset({Action.UPDATE, Action.REFACTOR})
_FRONTING = frozenset({"把", "将"})
_MEANS = frozenset({"用", "使用", "采用", "改用", "换用", "以"})
# A verb that ends in one of these is followed by its target: 改为, 迁到.
_TARGET_ENDINGS = tuple("为成到至用往向回")
_REPLACE = Verb("替换", Action.REPLACE, loose=False)
_FIX = Verb("修复", Action.FIX, loose=False)


def has_chinese_verb(words: Sequence[Word]) -> bool:
    return any(word.text in chinese_verbs() for word in words)


def chinese_clauses(sentence: Sequence[Word]) -> Iterator[Clause]:
    for stretch in split_at(sentence, _PAUSES):
        start = 0
        for at in range(2, len(stretch) - 1):
            if _starts_clause(stretch[start:at], stretch[at]):
                yield _clause(stretch[start:at])
                start = at
        yield _clause(stretch[start:])


def _starts_clause(before: Sequence[Word], word: Word) -> bool:
    verb = chinese_verbs().get(word.text)
    if verb is None or verb.loose or not before:
        return False
    joined = before[-1].text in grammar()["conjunction"]
    clause = before[:-1] if joined else before
    # "支持启用和禁用用户" lists what is supported.
    complete = has_chinese_verb(clause[:-1]) and not _is_verb(clause[-1])
    return complete and (joined or (word.after_gap and not verb.lemma.endswith(_TARGET_ENDINGS)))


def _is_verb(word: Word) -> bool:
    return word.text in chinese_verbs()


def _clause(words: list[Word]) -> Clause:
    main, aside = partition(words, "aside")
    if not main:
        return Clause(None, aside, direct=False)
    at = _main_verb(texts_of(main))
    if at is None:
        return Clause(None, main, negated="不再" in texts_of(main), direct=False)
    verb = chinese_verbs()[main[at].text]
    before, after = main[:at], main[at + 1 :]
    negated = bool(before) and before[-1].text in grammar()["negation"]
    direct = all(w.term is None and not w.text.isascii() for w in before) or (
        not verb.loose and "的" not in texts_of(after)[:1]
    )
    if before and _is_verb(before[0]) and before[0].text not in _MEANS:
        before = before[1:]
    if verb.action in _VAGUE and _names_a_fault(verb, texts_of(main)):
        verb = _FIX
    elif verb.action is not Action.FIX and _is_symptom(texts_of(main), at):
        return Clause(replace(_FIX, loose=True), main, direct=False)
    return replace(_roles(verb, before, after), aside=aside, negated=negated, direct=direct)


def _main_verb(texts: list[str]) -> int | None:
    verbs = {at: chinese_verbs()[text] for at, text in enumerate(texts) if text in chinese_verbs()}
    if not verbs:
        return None
    first, last = min(verbs), len(texts) - 1
    firm = [at for at, verb in verbs.items() if not verb.loose]
    fixes = [at for at in firm if verbs[at].action is Action.FIX]
    # Whatever else a fix mentions is its symptom: 修复删除用户报错.
    if fixes and fixes[0] in (first, last):
        return fixes[0]
    opens = all(text in grammar()["particle"] or not text.isalpha() for text in texts[:first])
    if opens and first in firm and verbs[first].action not in _VAGUE:
        return first
    if opens and verbs[first].action is Action.FIX:
        return first
    acting = [at for at in firm if not _is_noun(texts, at)]
    specific = [at for at in acting if verbs[at].action not in _VAGUE]
    if opens and verbs[first].action in _VAGUE and _names_a_fault(verbs[first], texts):
        return first
    targeted = [at for at in acting if texts[at].endswith(_TARGET_ENDINGS)]
    builds = opens and verbs[first].action is Action.ADD and texts[first] not in _MEANS
    if builds and not (targeted or last in specific or _is_noun(texts, first)):
        return first
    return next(iter(specific + targeted + acting + [first] * opens), _loose_verb(texts, verbs))


def _loose_verb(texts: list[str], verbs: dict[int, Verb]) -> int | None:
    acting = (at for at in verbs if len(texts[at]) > 1 and not _is_noun(texts, at))
    return next(acting, None)


def _is_noun(texts: list[str], at: int) -> bool:
    """删除 in 批量删除功能, 用户删除优化 or 优化用户的删除."""
    following = texts[at + 1] if at + 1 < len(texts) else ""
    if at and texts[at - 1] in grammar()["negation"]:
        return False
    if texts[:at][-1:] == ["的"] and any(text in chinese_verbs() for text in texts[:at]):
        return True
    closing = chinese_verbs().get(following) if at + 2 == len(texts) else None
    if closing and closing.action in _VAGUE and not closing.loose:
        return True
    verb = chinese_verbs()[texts[at]]
    brings = (verb.action is Action.ADD and not verb.loose) or verb.lemma == "增加"
    return following in grammar()["nominal"] and not brings


def _names_a_fault(verb: Verb, texts: list[str]) -> bool:
    """修改登录失败的问题 is a fix, whatever it opens with."""
    ending = [text for text in texts if text != verb.lemma and text.isalpha()][-1:]
    return bool(ending) and ending[0] in grammar()["cue fix"]


def _is_symptom(texts: list[str], verb_at: int) -> bool:
    """注销时无法清除 Cookie tells what was wrong, and clears nothing."""
    complains = not grammar()["symptom"].isdisjoint(texts[:verb_at])
    return complains or (verb_at > 0 and texts[-1] in ("问题", "bug", "失败", "报错"))


def _roles(verb: Verb, before: list[Word], after: list[Word]) -> Clause:
    front = [word for word in before if word.text not in _FRONTING]
    means = next((at for at, word in enumerate(front) if word.text in _MEANS), None)
    if verb.action is Action.REPLACE and means is not None and after:
        return Clause(verb, old=after, new=front[means + 1 :])
    if verb.lemma in ("替代", "取代", "代替") and front:
        return Clause(verb, old=after, new=front)
    adopted, left = partition(after, "rather-than")
    if left:
        return Clause(_REPLACE, old=left, new=adopted)
    if verb.lemma.endswith(_TARGET_ENDINGS) and verb.action not in (Action.ADD, Action.REMOVE):
        if verb.action in (Action.ENABLE, Action.DISABLE, Action.KEEP):
            return Clause(verb, front + after)
        middle, new = after[:0], after
    else:
        middle, new = partition(after, "to")
    thing, old = partition(front + middle, "from")
    if verb.lemma.endswith("支持"):
        thing.append(Word("support", "support"))
    return Clause(verb, thing, old, new)
