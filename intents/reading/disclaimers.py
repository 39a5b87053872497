"""Words that take a change back, deny it, date it long ago or mark it as a joke.

No score may outweigh them, so they are found apart from the model.
"""

import re
from dataclasses import replace

from intents.model import Action
from intents.reading.statement import Stance, Statement

# How far from a statement its denial or its date may stand, in characters.
MAX_REACH = 80

_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_NEW_PHRASE = r"(?:^|(?<=[,.;!?。…\n(—~-])) \s{0,3}"
_PHRASE_ENDS = r"(?=\s{0,3}(?:$|[,.;!。…\n)—~-]))"
_UNSAID = re.compile(
    rf"""
    (?<!not\ )(?<!n't\ ) \b (?:
        (?:scratch|strike|disregard)\ (?:that|this|the\ above) | j/?k | kidding | joking | sike
        | take\ (?:that|it)\ back {_PHRASE_ENDS} | on\ second\ thoughts? | changed\ my\ mind
        | that\ was\ (?:a\ joke|sarcasm) ) \b
    | {_NEW_PHRASE} (?:(?:oh|ah|hm+|ok|no|wait|actually|sorry|oops)[\ ,]{{1,2}}){{0,3}}
      (?: never\ ?mind | nvm | (?:ignore|forget|cancel)\ (?:that|it|this|me|the\ above)
        | (?:actually|wait),?\ (?:no|nope|don't|let's\ not) | let's\ not | wrong\ channel
      ) {_PHRASE_ENDS}
    | (?<![\w/])(?<!\d\ ) /s (?=\s|$|[.!)]) | </sarcasm> | 🙃
    | {_NEW_PHRASE} [哦啊额呃哎嗯]? (?:还是)?
      (?:算了|作废|撤回|取消|不对|发错群?了?|说错了|别了) [吧啦]? {_PHRASE_ENDS}
    | 当我没[说讲] | 收回(?:刚才|上面|前面|这句) | \ 算了(?:不|先不|别)
    | (?<![不没别])(?<!不是)(?<!没有)(?<!不是在) 开个?玩笑 | 逗你们?[的玩] | 说着玩
    | 狗头 | [\[(]doge
    """,
    _FLAGS,
)
_DENIAL = re.compile(
    r"""
    \b (?: (?:nobody|no\ one|no-one|who|never|not|didn't|didnt|haven't|hasn't|don't|doesn't)
           (?:\ (?:has|had|is|ever|even|really|actually|here)){0,2}
           \ (?:sa(?:id|ys?|ying)|told|claim(?:ed|ing)?|suggest(?:ed|ing)|mean[ts]?|promised
               |decided|agreed|asked)
         | not\ true | (?:false|untrue|a\ myth|a\ rumou?r)\ that | (?:not|isn't)\ (?:like|as\ if)
         | no\ (?:plans?|intention|decision) | (?:nobody|no\ one)(?:'s|\ is|\ will)
         | (?:dropped|scrapped|shelved|abandoned)\ (?:the|our)\ (?:plans?|idea)
       ) \b
    | (?:没有?人?|谁|从[没未]|不是|并非|又没)(?:说|讲|决定|同意|答应|打算|计划) | 不是要 | 并非要
    | 没有?人要 | 没有?(?:让|叫)你 | 不存在 | 谣[言传]
    """,
    _FLAGS,
)
_NO_FREEZE = re.compile(
    r"""
    (?: \b(?:no|not|never) | n'?t ) (?:\ (?:in|under|an?|any|more|be|to|going|need|doing)){0,3}
    (?:\ (?:code|change|feature|merge|holiday))? \ (?:freez(?:e|ing)|frozen) \b
    | (?:不|别|不用|没有?|无需) (?:代码)? (?:冻结|封[版板网])
    """,
    _FLAGS,
)
_DENIED_AFTER = re.compile(
    r"[^,.;!?。\n]{0,12}?(?:是谣[言传]|是假的|是误传)|[,\s]{1,3}said\ no\ ?(?:one|body)", _FLAGS
)
_LONG_AGO = re.compile(
    r"""
    \b (?: (?:in|during|around|circa)\ (?:(?:early|late|mid|q[1-4]|[a-z]{3,9}\ of|
             (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})[\ -])?(?:19|20)\d\d
           (?![\d.]\d|\ ?(?:ms|s|mb)\b)
         | (?:years?|months?|weeks|ages|long|a\ while|long\ time)\ (?:ago|back)
         | last\ (?:year|quarter|spring|summer|autumn|fall|winter) | back\ (?:then|in\ the\ day)
         | (?:last|old|previous)\ (?:job|company|employer) | in\ the\ past ) \b
    | (?:(?:19|20)\d\d|(?<!\d)[012]\d)\ ?年(?:的时候|就|那会) | (?:19|20)\d\d\ ?年
    | 去年 | 前年 | 当年 | 那年 | (?:年|个月)[以之]?前 | 很久[以之]?前
    """,
    _FLAGS,
)
_AHEAD = re.compile(
    r"将|会|计划|打算|准备|年底|年起|年开始|\b(?:let's|will|now)\b|'ll|ing\b", _FLAGS
)
# "I'll raise it if it happens again", but not "if nobody minds" or "to see if it helps".
_ON_CONDITION = re.compile(
    r"""
    (?:'ll|\bwill)\b .* (?<!see)(?<!check) \ if\ (?!no|that's|it's\ ok|you\ (?:don|like|want))
    """,
    _FLAGS,
)
_UNTIL = re.compile(r"\b(?:until|till|til|through|for\ now)\b | 之前 | 为止 | 期间", _FLAGS)
_RULES_OUT = re.compile(
    r"""
    n'?t\b | \b(?:
        no | not | never | nobody | nothing | without | avoid\w* | hold\w* | held | stop\w*
        | skip\w* | cancel\w* | fr[eo]+z\w+ | wait\w* | postpon\w+ | defer\w* | delay\w* | ban\w*
        | forbid\w* | shelv\w+ | park\w* | paus\w+ | lock\w* | block\w* | leav\w+ | stay\w*
        | keep\w* | on\ ice | (?:hands|is|are)\ off | (?:put\w*|call\w*)\ (?:\w+\ )?off
        | off.limits
    )\b | [不别勿禁暂停缓没冻延封] | 取消 | 搁置 | 推迟 | 杜绝
    """,
    _FLAGS,
)
_BREAK = re.compile(r"[,;!?。\n—]|\.\s|\ -+\ |\b(?:but|so)\b|但|所以|不过|现在", _FLAGS)


def without_disclaimed(statements: list[Statement], prose: str) -> list[Statement]:
    if not statements:
        return []
    unsaid_until = max((found.start() for found in _UNSAID.finditer(prose)), default=0)
    standing = (s for s in statements if s.cue[0] >= unsaid_until and not _is_void(s, prose))
    return [_without_false_freeze(statement, prose) for statement in standing]


def _without_false_freeze(statement: Statement, prose: str) -> Statement:
    """Freezes have end dates too, but "turn it off until Monday" rules nothing out."""
    around = prose[max(0, statement.start - MAX_REACH // 4) : statement.end + MAX_REACH // 4]
    is_freeze = statement.stance is Stance.FORBIDDEN and statement.action is not Action.AVOID
    if is_freeze and _UNTIL.search(around) and not _RULES_OUT.search(around):
        return replace(statement, stance=Stance.DECIDED)
    return statement


def _is_void(statement: Statement, prose: str) -> bool:
    start, end = statement.cue
    *before, lead_in = _BREAK.split(prose[max(0, start - MAX_REACH) : start])
    rest = prose[statement.end : statement.end + MAX_REACH]
    # A quoted name is written as one identifier, and is never a verb.
    is_quoted = re.search(r"(?:^|\s)_\w*$", prose[max(0, start - MAX_REACH) : start + 1])
    no_freezes = _NO_FREEZE.finditer(prose, max(0, start - MAX_REACH), end + MAX_REACH)
    is_denied = _DENIAL.search(lead_in) or any(f.start() <= start < f.end() for f in no_freezes)
    if is_quoted or is_denied or _DENIED_AFTER.match(rest):
        return True
    clause = lead_in + prose[start:end] + _BREAK.split(prose[end : end + MAX_REACH])[0]
    if statement.stance is Stance.DECIDED and _ON_CONDITION.search(clause):
        return True
    # "In 2019, we removed it".
    opener = before[-1] if before and len(_LONG_AGO.sub("", before[-1])) < len("back in") else ""
    looks_back = statement.stance is Stance.DECIDED and not _AHEAD.search(
        lead_in + prose[start:end]
    )
    return looks_back and bool(_LONG_AGO.search(f"{opener} {_without_relative(clause)}"))


def _without_relative(clause: str) -> str:
    """The date in 去年加的缓存删了, or in "the cache that we added last year", is the cache's."""
    return re.sub(r"^.*的(?=.{2})(?<!年的)|[a-z] (?:that|which|we) \w+ .*", "", clause)
