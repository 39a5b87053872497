"""Keeps the author's own words: code blocks, quotes, logs and links are blanked in place."""

import re
from collections.abc import Sequence

from intents.attribution.mention import Mention, MentionKind
from intents.vocabulary.tokens import fold

# Private-use characters hold the place of what was hidden, so the model still sees a noun.
THING, PERSON, PLACE = "\ue000", "\ue001", "\ue002"
MAX_QUOTED_NAME = 3

_NOT_PROSE = re.compile(
    r"""
    (?=[`~] | ^) (?:                                        # most characters start none of these
    ```(?s:.*?)(?:```|\Z)
    | ^[ \t]{0,8}>>>(?s:.*)                                 # Slack quotes all that follows
    | ~~[^~\n]{1,300}~~ | (?<!\S)~[a-zA-Z][^~\n]{1,300}~    # struck out
    | ^[ \t]{0,8}(?:
        > | &gt; | \$[ ] | Traceback[ ] | at[ ][\w.$<>]{1,200}[ ]?\( | File[ ]" | \{"
        | \[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d: | \[?\d\d:\d\d:\d\d
        | \[(?:告警|报警|恢复|已恢复|警告|严重|P\d)[^\]\n]{0,8}\]
        | (?:Normal|Warning)[ ]+[A-Z][a-z]+[A-Z]
        | [A-Z][a-z]{2}[ ]+\d\d?[ ]\d\d:\d\d:
        | \[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|TRACE|CRITICAL|FIRING|RESOLVED|ALERT)\b
        | (?:[\w.]{0,80}(?:[Ee]rror|Exception)|warning|fatal|panic|hint):
        | npm[ ](?:ERR|WARN) | (?:level|time|ts)= | // | (?:PROBLEM|RECOVERY)[ ]-
        # Notices of commits and reviews, and titles of links.
        | (?:feat|chore|refactor|perf)(?:\([\w/-]{1,40}\))?!?:
        | \S{1,60}[ ](?=[a-f]*\d)[0-9a-f]{7,12}[ ][^:\n]{1,40}:
        | (?:Merged|[^:\n]{1,40}[ ]proposed)[ ][\w.-]{1,40}/\S{1,60}[ ]\S{1,40}:
        | \[[^\]\n]{1,60}\][ ]\S{1,40}[ ](?:pushed|opened|merged|closed|commented)[ ]
        | \[[ ][^\n]{1,300}[ ]\][ ]-[ ]
      ).* )
    """,
    re.VERBOSE | re.MULTILINE,
)
_INLINE = re.compile(
    r"""
    (?=[hw.`"'@:👍\[*_\ufe0f\U0001f3fb-\U0001f3ff] | ^ ) (?:  # most characters start none of these
    (?P<link> \b(?:https?://|www\.)[!-~]*[\w/] )
    | (?P<quoted> `[^`\n]{1,300}` | "[^"\n]{1,300}" | (?<!\w)'[^'\n]{2,300}'(?!\w) )
    | (?P<person> (?<![a-zA-Z0-9])@[\w.-]{1,40}(?![\w/]) )
    | (?P<thumb> :(?:\+1|thumbsup|thumbs_up): | 👍 | \[(?:赞|强)\] )
    | (?P<noise>
        (?<!\w):[a-z][\w+-]{0,40}: | \*+ | (?<!\w)_+ | (?<!_)_+(?!\w)
        | [\ufe0f\U0001f3fb-\U0001f3ff] | (?:(?<=\be\.g)|(?<=\bi\.e)|(?<=\bvs))\.
        | ^[ \t]{0,8}(?:[-•]|\d{1,2}[.)、])(?!\d)(?!>) ) )
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_VALUE = re.compile(r"v?\d[\w.%]*|true|false|on|off", re.IGNORECASE)


def is_quote_or_log(line: str) -> bool:
    return _NOT_PROSE.match(line) is not None


def own_words(text: str, mentions: Sequence[Mention] = ()) -> str:
    hidden = [mention for mention in mentions if mention.kind is not MentionKind.REPOSITORY]
    if hidden:
        characters = list(text)
        for mention in hidden:
            characters[mention.start : mention.end] = PLACE.ljust(mention.end - mention.start)
        text = "".join(characters)
    text = _NOT_PROSE.sub(lambda found: "\n".ljust(len(found[0])), fold(text))
    return _INLINE.sub(lambda found: _stand_in(found).ljust(len(found[0])), text)


def _stand_in(found: re.Match[str]) -> str:
    if found.lastgroup != "quoted":
        return {"link": THING, "person": PERSON, "thumb": "👍"}.get(found.lastgroup or "", "")
    inner = found[0][1:-1]
    if PLACE in inner or _VALUE.fullmatch(inner):
        return " " + inner
    if len(inner.split()) > MAX_QUOTED_NAME or not inner.isascii():
        return THING
    # As one identifier it can name a subject, but can never be read as a verb.
    return "_" + re.sub(r"\W", "_", inner)
