"""Words that take a change back, deny it, date it long ago or mark it as a joke.

No score may outweigh them, so they are found apart from the grammar.
"""

import re

from intents.detect.clause import Clause, Frame
from intents.detect.prose import own_words

# How far from a clause its denial or its date may stand, in characters.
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
       ) \b
    | (?:没有?人?|谁|从[没未]|不是|并非|又没)(?:说|讲|决定|同意|答应|打算|计划) | 不是要 | 并非要
    | 没有?人要 | 没有?(?:让|叫)你 | 不存在 | 谣[言传]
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
_AHEAD = re.compile("将|会|计划|打算|准备|年底|年起|年开始")
_BREAK = re.compile(r"[,;!?。\n—]|\.\s|\ -+\ |\b(?:but|so)\b|但|所以|不过|现在", _FLAGS)
_SAYS_AHEAD = frozenset({Frame.JOINT, Frame.ORDER, Frame.PROPOSAL, Frame.RULE, Frame.NEED})


class Disclaimers:
    """Of one message. It holds the text, so it must not outlive the reading."""

    def __init__(self, text: str) -> None:
        self._text = own_words(text)
        self._unsaid_until = max((m.start() for m in _UNSAID.finditer(self._text)), default=0)

    def void(self, clause: Clause) -> bool:
        *before, lead_in = _BREAK.split(self._text[max(0, clause.start - MAX_REACH) : clause.start])
        own = self._text[clause.start : clause.end]
        rest = self._text[clause.end : clause.end + MAX_REACH]
        if clause.verb_at < self._unsaid_until:
            return True
        up_to_verb = lead_in + self._text[clause.start : clause.verb_at]
        if (
            _DENIAL.search(up_to_verb)
            or _DENIED_AFTER.match(rest)
            or _DENIED_AFTER.match(own[-12:])
        ):
            return True
        # "In 2019, we removed it".
        opener = (
            before[-1] if before and len(_LONG_AGO.sub("", before[-1])) < len("back in") else ""
        )
        return _looks_back(clause, own) and bool(
            _LONG_AGO.search(f"{opener} {lead_in}{_without_relative(own)}")
        )


def _looks_back(clause: Clause, own: str) -> bool:
    if clause.language == "zh":
        return clause.frame not in _SAYS_AHEAD - {Frame.ORDER} and not _AHEAD.search(own)
    is_ahead = clause.frame in (*_SAYS_AHEAD, Frame.COMMIT, Frame.UNDERWAY)
    return "helper:decided" in clause.cues or not (is_ahead or "helper:will" in clause.cues)


def _without_relative(own: str) -> str:
    """The date in 去年加的缓存删了 is the cache's."""
    return re.sub(r"^.*的(?=.{2})(?<!年的)", "", own)
