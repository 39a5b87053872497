"""Tells a freeze, and the lifting of one, by the word that carries it.

The model finds the statement and its thing. It has no class for a freeze, and takes "don't touch
payments" for a ban on payments as readily as for a ban on changing them.
"""

import re
from dataclasses import replace

from intents.model import Action
from intents.reading.phrases import function_words, listed
from intents.reading.prose import PERSON, PLACE
from intents.reading.statement import Role, Span, Stance, Statement

MAX_REACH = 80

_FLAGS = re.IGNORECASE | re.ASCII
_FREEZE = re.compile(
    r"\b(?:(?:code|change|feature|merge|hard|soft|full|holiday)[ -]?){0,2}(?<!un)"
    r"(?:freez(?:e|ing)|frozen?|moratorium|lockdown)\b|(?:代码|程式码|变更)?(?:冻结|封[版板网])期?",
    _FLAGS,
)
_THAW = re.compile(r"\b(?:un-?fr(?:eez(?:e|ing)|ozen?)|thaw(?:ed|ing)?)\b|解冻", _FLAGS)
# Follows the word for a freeze. In "freeze on payments until the demo is over", the demo ends.
_IS_OVER = re.compile(
    r"(?: (?:on|for|of)(?: (?!until|till?\b|while|when|after|before)\S+){1,3})?"
    r"(?: is|'s| has(?: been)?| was)(?: now| \w+ly)? (?:over|lifted|ended|done|off|cancell?ed)\b"
    r"(?! (?:the|on|at|in|by|after|when|once|tomorrow|next|\w+day)\b)"
    r"|已?经?(?:结束|解除)(?![前后])",
    _FLAGS,
)
_WHEN = re.compile(r"\b(?:until|till?|when|once|after|before|if|unless)\b|等|直到", _FLAGS)
_TOUCH = re.compile(r"\btouch\w*|\b(?:hands off|off.limits|alone)\b|(?<![启自手滚])[动碰]", _FLAGS)
_CHANGE = re.compile(
    r"\b(?:chang|modif|edit|merg|commit|lock)\w*|\b(?:goes|out)\b|改(?![名成为到])|变更|提交|[合锁封]",
    _FLAGS,
)
_LIFT = re.compile(r"\b(?:lift\w*|over|end(?:ed|ing)|cancel\w*|remov\w+)\b|解除|结束|取消", _FLAGS)
_AGAIN = re.compile(r"\bagain\b|可以|恢复", _FLAGS)
# It also unblocks an address, which takes nothing back.
_UNSEAL = re.compile("解封")
# To freeze deploys or an account leaves people free to change the code.
_NOT_OF_CODE = re.compile(
    r"\bdeploy(?:ment)?s?[ -](?:are )?fr[eo]+z|fr[eo]+z\w+ (?:all )?deploy(?:ment)?s\b"
    r"|fr[eo]+z\w+ (?:the|their|that|his|her) (?:\S+ )?accounts?\b(?![ -](?:service|module))"
    r"|[账帐][号户](?!服务|模块|中心)",
    _FLAGS,
)
_ONLY = re.compile(r"\b(?:only|just|except)\b|[只仅除]", _FLAGS)
_PAUSE = re.compile(r"[,;!?。\n]|\.\s")
_VALUES = (Role.ADOPTED, Role.LEFT, Role.NEW_AMOUNT, Role.OLD_AMOUNT, Role.STEP)
_NAMING = (Role.THING, Role.SCOPE)


def as_freeze(statement: Statement, prose: str) -> Statement | None:
    """A forbidden update, or an unfreezing, whose things are what is frozen. Else None."""
    if statement.is_command or any(span.role in _VALUES for span in statement.spans):
        return None
    start, end = _clause(statement, prose)
    if _NOT_OF_CODE.search(prose, start, end):
        return None

    def is_cued(words: re.Pattern[str]) -> bool:
        first, last = statement.cue
        return any(f.start() < last and first < f.end() for f in words.finditer(prose, start, end))

    stance, action = statement.stance, statement.action
    names_one = _FREEZE.search(prose, start, end) is not None
    if stance is Stance.WITHDRAWN:
        is_open_again = action is Action.UPDATE and _AGAIN.search(prose, start, end)
        is_lift = names_one or is_cued(_THAW) or is_cued(_UNSEAL) or bool(is_open_again)
    elif is_cued(_FREEZE) and _is_over(prose, start, end):
        is_lift = True
    else:
        is_of_one = any(map(_FREEZE.search, statement.texts(Role.THING, prose)))
        is_lift = stance is not Stance.FORBIDDEN and (
            is_cued(_THAW) or (is_of_one and is_cued(_LIFT))
        )
    is_forbidden = stance is Stance.FORBIDDEN and (
        (is_cued(_TOUCH) and action in (Action.UPDATE, Action.AVOID))
        or (is_cued(_CHANGE) and action is Action.UPDATE)
    )
    if not (is_lift or is_forbidden or is_cued(_FREEZE)):
        return None
    return replace(
        statement,
        stance=Stance.DECIDED if is_lift else Stance.FORBIDDEN,
        action=Action.UNFREEZE if is_lift else Action.UPDATE,
        spans=_frozen_spans(statement, prose),
    )


def _is_over(prose: str, start: int, end: int) -> bool:
    return any(
        _IS_OVER.match(prose, found.end(), end) and not _WHEN.search(prose, start, found.start())
        for found in _FREEZE.finditer(prose, start, end)
    )


def is_of_everything(freeze: Statement, prose: str) -> bool:
    """Only if its clause has no other word that could name something. The model may miss one."""
    ends = [span for span in freeze.spans if span.role is Role.END_TIME]
    others = tuple(span for span in freeze.spans if span not in ends)
    start, end = _clause(replace(freeze, spans=others), prose)
    if _ONLY.search(prose, end, end + MAX_REACH):
        return False
    for span in ends:
        prose = prose[: span.start].ljust(span.end) + prose[span.end :]
    clause = prose[start:end]
    whole = listed()["everything"]
    rest, count = re.subn(f"{_FREEZE.pattern}|{_THAW.pattern}|解封", " ", clause, flags=_FLAGS)
    if not count and not any(word in rest.lower() for word in ("repo", "codebase", "仓库")):
        return False
    rest = re.sub("|".join(word for word in whole if not word.isascii()), " ", rest)
    words = re.findall(rf"(?:(?![{PERSON}{PLACE}])[\w\ue000])+", re.sub(r"'\w+", "", rest.lower()))
    return all(word in whole or word in function_words() for word in words)


def _clause(statement: Statement, prose: str) -> tuple[int, int]:
    first, last = max(0, statement.start - MAX_REACH), statement.end + MAX_REACH
    pauses = _PAUSE.finditer(prose, first, statement.start)
    closing = _PAUSE.search(prose, statement.end, last)
    return max((p.end() for p in pauses), default=first), closing.start() if closing else last


def _frozen_spans(statement: Statement, prose: str) -> tuple[Span, ...]:
    """In "code freeze on payments" the code is no thing, and payments is no mere scope."""
    around = (max(0, statement.start - MAX_REACH), statement.end + MAX_REACH)
    wording = [found.span() for found in _FREEZE.finditer(prose, *around)]
    spans = []
    for span in statement.spans:
        start, end = span.start, span.end
        for first, last in wording if span.role in _NAMING else ():
            if first < end and start < last:
                start, end = (start, first) if start < first else (last, end)
        if prose[start:end].strip():
            spans.append(Span(span.role, start, end))
    if any(span.role is Role.THING for span in spans):
        return tuple(spans)
    return tuple(replace(s, role=Role.THING) if s.role is Role.SCOPE else s for s in spans)
