"""Finds the clauses of a Chinese sentence that speak of a change."""

from collections.abc import Iterator, Sequence

from intents.detect.chinese.objects import fill_slots
from intents.detect.clause import Clause, Frame
from intents.detect.verbs import change_named_by, verb_cues
from intents.detect.words import Roles, Word, role_cues, role_table, roles_in
from intents.model import Action

LONGEST_CLAUSE = 40
MOST_UNKNOWN_PAIRS = 3

_AGENCY = ("first", "object", "please", "decided", "dont", "interim", "already", "suggest")
_SECOND_PREDICATE = ("must", "copula", "copes", "degree", "could", "assesses", "please")


def chinese_clauses(words: Sequence[Word]) -> Iterator[Clause]:
    parts = list(_parts(words))
    for number, (start, end) in enumerate(parts):
        part = words[start:end]
        index = _main_verb(part)
        if index is None:
            continue
        before, after = roles_in(part[:index]), roles_in(part[index + 1 :])
        earlier, later = roles_in(words[:start]), roles_in(words[end:])
        # "……，可以吗？" asks about what went before.
        tail = words[end:] if number >= len(parts) - 2 else ()
        asks = "asks" in before | after or _is_tag_question(tail)
        frame = _frame(before, after, earlier, asks)
        if frame is None or _is_remarked_on(before, after) or _is_either_way(part):
            continue
        clause = _clause(part, index, frame)
        clause.earlier = list(words[:start])
        clause.cues.update(
            role_cues("before", before, "chinese before"),
            role_cues("after", after, "chinese after"),
            role_cues("earlier", earlier, "chinese elsewhere"),
            role_cues("later", later, "chinese elsewhere"),
        )
        clause.source = clause.source or _former_value(words[end : end + 5])
        if frame is Frame.PROPOSAL and any(word.has("or") for word in words):
            clause.cues.add("after:or")
        if _negate(clause, part, index):
            yield clause


def _parts(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Clauses end at a pause, and where a conjunction or a new topic follows a verb."""
    start, has_verb = 0, False
    for index, word in enumerate(words):
        turns = has_verb and (word.has("then", "object") or _is_spaced(words[index - 1], word))
        if "pause" in word.roles or turns or index - start >= LONGEST_CLAUSE:
            if index > start:
                yield start, index
            start, has_verb = index + word.has("pause"), False
        if word.verb and not has_verb:
            has_verb = _is_verb(words, index) and not word.has("using", "term", "dont")
    if start < len(words):
        yield start, len(words)


def _former_value(following: Sequence[Word]) -> list[Word]:
    """The old value in "……，原来是3秒"."""
    return list(following[2:]) if any(word.has("formerly") for word in following[:2]) else []


def _is_spaced(left: Word, right: Word) -> bool:
    """A space after 吧 or 了 stands for a comma."""
    return left.has("lets", "done") and right.tokens[0].start > left.tokens[-1].end


def _is_verb(words: Sequence[Word], index: int) -> bool:
    word = words[index]
    if word.verb is None:
        return False
    following = [other for other in words[index + 1 : index + 3] if not other.has("done")][:1]
    if any(other.has("of", "when", "nominal") for other in following):
        return False
    if index == 0:
        return True
    previous = words[index - 1]
    # After a noun, 上 means "on".
    follows_noun = previous.has("term", "latin", "unknown", "social") and not previous.has("pause")
    near = words[max(0, index - 3) : index]
    if _cancels(words, index):
        return True
    if word.has("term") and any(other.verb and not other.has("term", "dont") for other in near):
        # "开启加密": the object of the verb before.
        return False
    return not previous.has("of", "determiner") and not (word.has("locative") and follows_noun)


def _main_verb(part: Sequence[Word]) -> int | None:
    verbs = [(i, word.verb) for i, word in enumerate(part) if word.verb and _is_verb(part, i)]
    # An English verb at the very end is the object of a Chinese one: "关闭 swap".
    verbs = [
        (i, verb) for i, verb in verbs if not part[i].has("latin") or i + 1 < len(part)
    ] or verbs
    if not verbs:
        return _adopting_verb(part)
    verbs = [(i, verb) for i, verb in verbs if not part[i].has("arrow", "dont")] or verbs
    firm = [index for index, verb in verbs if not verb.loose]
    (first, _), (final, final_verb) = verbs[0], verbs[-1]
    # In "迁移取消了" and "保留从30天砍到7天" the first verb is a noun.
    calls_off = final_verb.action is Action.AVOID or "verb:cancels" in verb_cues(final_verb)
    closes = all(word.has("done", "lets") for word in part[final + 1 :])
    names_change = change_named_by(part[first]) or (closes and first in firm)
    if len(verbs) > 1 and _cancels(part, verbs[1][0]):
        return verbs[1][0]
    if (calls_off and names_change) or "from" in roles_in(part[first:final]):
        return final
    has_value = "number" in roles_in(part[final + 1 : final + 2])
    is_done_to = closes and "object" in roles_in(part[:first])
    if not firm and (is_done_to or (has_value and final_verb.lemma.endswith(tuple("到成为")))):
        # So it is in "限制放到 4G" and "把自动建表关了".
        return final
    sure = [i for i, _ in verbs if not part[i].has("doubtful", "term")]
    if not firm:
        # In "不用改" and "用脚本改" the 用 only leads to the verb.
        return next((i for i in sure if not part[i].has("using")), (sure or [first])[0])
    # In "升级 redis 改到周五" the first verb leads; in "自动升级关掉" it is the object of the last.
    last = firm[-1]
    closes = all(word.has("done", "lets", "briefly") for word in part[last + 1 :])
    if closes or dict(verbs)[last].action is Action.AVOID:
        return last
    return firm[0]


def _cancels(part: Sequence[Word], index: int) -> bool:
    """Whether the verb is called off, as in "取消升级postgres"."""
    verb, before = part[index].verb, part[index - 1].verb if index else None
    has_object = any(word.is_noun or word.has("to") for word in part[index + 1 :])
    if not (verb and before and has_object) or (verb.loose and "verb:uses" not in verb_cues(verb)):
        return False
    return before.action is Action.AVOID or "verb:cancels" in verb_cues(before)


def _adopting_verb(part: Sequence[Word]) -> int | None:
    """The 上 of "图片上CDN", which elsewhere follows a noun as "on"."""
    adopts = len(part) > 2 and part[-2].has("locative") and part[-1].has("latin", "term")
    return len(part) - 2 if adopts else None


def _is_either_way(part: Sequence[Word]) -> bool:
    """A verb doubled around 不 or 没 asks: "升不升级", "开没开"."""
    return any(
        one.verb and middle.text in ("不", "没") and other.text.startswith(one.text)
        for one, middle, other in zip(part, part[1:], part[2:], strict=False)
    )


def _is_tag_question(tail: Sequence[Word]) -> bool:
    content = [word for word in tail if not word.has("pause")]
    if not content:
        return any(word.has("question") for word in tail)
    return any(word.has("invites") for word in content)


def _frame(before: Roles, after: Roles, earlier: Roles, asks: bool) -> Frame | None:
    inside = before | after
    if inside & {"wh", "condition"} or after & {"when", "futile"}:
        return None
    if before & {"tried", "purpose", "opposes", "futile", "thanks"}:
        return None
    if "never-did" in before and "dont" not in before:
        return None
    if "permits" in before and "done" in after and not asks and "hedge" not in inside:
        # "可以下线了" gives the go-ahead.
        return Frame.ORDER
    if asks or inside & {"hedge", "suggest", "invites"} or "could" in before or "floats" in earlier:
        about_past = ("done" in after and "suggest" not in before) or "already" in before
        return None if about_past or "condition" in earlier else Frame.PROPOSAL
    if "decided" in before or "lets" in after:
        return Frame.JOINT
    return _frame_of_statement(before, after)


def _is_remarked_on(before: Roles, after: Roles) -> bool:
    """In "升级redis需要停机" the change is only the subject of a remark."""
    return before.isdisjoint(_AGENCY) and not after.isdisjoint(_SECOND_PREDICATE)


def _frame_of_statement(before: Roles, after: Roles) -> Frame:
    if "passive" in before and "first" not in before:
        return Frame.PASSIVE
    if "third" in before:
        return Frame.OTHERS
    if "already" in before or ("done" in after and "not" not in before and "dont" not in before):
        return (
            Frame.REPORT
            if not before.isdisjoint({"first", "object", "already"})
            else Frame.TERSE_REPORT
        )
    if "first" in before or "will" in before:
        return Frame.COMMIT
    if "must" in before or "dont" in before:
        return Frame.RULE
    ordered = not before.isdisjoint({"object", "please", "interim", "for"}) or "briefly" in after
    return Frame.ORDER if ordered else Frame.STATE


def _clause(part: Sequence[Word], index: int, frame: Frame) -> Clause:
    verb = part[index].verb
    assert verb is not None
    span = part[0].tokens[0].start, part[-1].tokens[-1].end, part[index].tokens[0].start
    clause = Clause(
        "zh", verb.action, verb.lemma, frame, *span, words=list(part), cues={*verb_cues(verb)}
    )
    if part[index].has("doubtful"):
        clause.cues.add("verb:doubtful")
    clause.cues |= _shape_cues(part, index)
    fill_slots(clause, part[: index - _cancels(part, index)], part[index + 1 :])
    return clause


def _shape_cues(part: Sequence[Word], index: int) -> set[str]:
    """A decision is mostly known words; remarks about a change run on in unknown ones."""
    cues, listed = {"verb:opens"} if index == 0 else set(), role_table("chinese.txt")
    for side, words in (("before", part[:index]), ("after", part[index + 1 :])):
        unknown = sum([len(word.text) for word in words if "unknown" in word.roles])
        cues.add(f"unknown-{side}:{min(MOST_UNKNOWN_PAIRS, (unknown + 1) // 2)}")
        cues |= {f"{side}={word.text}" for word in words if word.text in listed}
    cues.add(f"previous:{_kind(part[index - 1]) if index else 'start'}")
    cues.add(f"next:{_kind(part[index + 1]) if index + 1 < len(part) else 'end'}")
    if any(word.has("object") for word in part[1:index]) and part[0].is_noun:
        # "脚本把日志删了": a thing did it.
        cues.add("thing-acts")
    cues.add(f"last:{_kind(part[-1])}")
    return cues


def _kind(word: Word) -> str:
    if word.text in role_table("chinese.txt"):
        return word.text
    roles = (role for role in ("term", "number", "latin") if role in word.roles)
    return "verb" if word.verb else next(roles, "word")


def _negate(clause: Clause, part: Sequence[Word], index: int) -> bool:
    """Applies 别, 不 and 不再. False if the clause only says that something cannot be done."""
    if any(word.has("cannot") for word in part):
        return False
    forbids = not roles_in(part[:index]).isdisjoint({"dont", "not", "cease"})
    if _cancels(part, index) and not part[index - 1].has("dont"):
        # "别取消升级" decides nothing new.
        clause.negated = True
        return not forbids
    if "verb:forbiddable" in clause.cues and not forbids:
        return False
    near = roles_in(part[max(0, index - 3) : index])
    stops_using = "not" in near and "after:done" in clause.cues
    if ("cease" in near or stops_using) and "verb:uses" in clause.cues:
        clause.action = Action.REMOVE
        clause.cues.add("ceases")
    elif "dont" in roles_in(part[:index]) or "not" in near or "cease" in near:
        clause.negated = True
    return True
