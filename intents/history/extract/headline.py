"""Takes the prefixes off a subject line: type, scope, gitmoji, ticket, area."""

import re
from dataclasses import dataclass

from intents.history.extract.tables import chinese_verbs, declared_action, prefixes
from intents.history.extract.words import MAX_LINE
from intents.model import Action
from intents.vocabulary.tokens import fold, has_chinese

MAX_PREFIXES = 6
MAX_CHINESE_AREA = 6

_NOISE = re.compile(
    r"""
    \s+ | [-*+•>\ufe0f]+ (?!\w*[a-z]) | [-*+•]\s | \d{1,2}(?:[.)]\s|、)     # a list item
    | (?:fixup|squash|amend)! | [#!]\d+:? | \d+\ (?=[a-z]+[:(]) | (?:WIP|Draft)\b:?
    | (?:Refs|Fixed)\ \#\d+(?:,\ [\w\ ]{0,5}\#\d+)*\ --
    | [A-Z][A-Z0-9]{1,9}-\d+\b:?                                            # a ticket
    """,
    re.VERBOSE,
)
_GITMOJI = re.compile(r":([a-z_0-9]+):|([\u2190-\u2bff\U0001f000-\U0001faff])")
_BRACKETED = re.compile(r"\[([^\[\]]{1,40})\]\s*(?:\(([^()]{0,40})\))?\s*:?")
_LABELLED = re.compile(
    r"""
    (?P<label> BREAKING[ ]CHANGE | [\w./@*-]{1,40} (?:,[ ]?[\w./-]{1,40}){0,3} )
    (?: \s* \( (?P<scope>[^()]{0,60}) \) !? \s* (?: : | $ | (?=\s) ) | !?: (?![:/]) | \s+:\s )
    """,
    re.VERBOSE,
)
# A forge offers the branch's name as a title: "Fix/2463 pool leak".
_BRANCH_STYLE = re.compile(r"(feat|feature|fix|bugfix|hotfix|chore|refactor)/", re.IGNORECASE)
# "remove 删除旧接口".
_BEFORE_CHINESE = re.compile(r"(add|remove|update|feat|docs) +(?=[\u4e00-\u9fff])", re.IGNORECASE)
_RELEASE_PREFIX = re.compile(r"(?:release|chore\(release\)):", re.IGNORECASE)
_SKIP_MARK = re.compile(r"\[(?:skip[ -]?ci|ci[ -]?skip|no ci)\]", re.IGNORECASE)


@dataclass(frozen=True, slots=True, repr=False)
class Headline:
    text: str
    # What the prefix says: a change type such as `fix`, or an action such as `remove`.
    declared: Action | None = None
    scope: str = ""
    is_release: bool = False


def read_headline(line: str) -> Headline:
    text = _SKIP_MARK.sub("", fold(line[:MAX_LINE]))
    declared, pictured, scopes = None, None, []
    for _ in range(MAX_PREFIXES):
        while noise := _NOISE.match(text):
            text = text[noise.end() :]
        if found := _GITMOJI.match(text):
            pictured = pictured or declared_action(found[1] or found[2])
        elif found := _BRANCH_STYLE.match(text) or _BEFORE_CHINESE.match(text):
            declared = declared or declared_action(found[1].lower())
        elif (found := _BRACKETED.match(text) or _LABELLED.match(text)) and _is_prefix(found):
            action = declared_action(found[1].lower())
            scopes += [found[2] or ""] if action else [found[1], found[2] or ""]
            declared = declared or action
        else:
            break
        text = text[found.end() :]
    is_release = _RELEASE_PREFIX.match(line) is not None
    named = (scope for scope in scopes if _names_an_area(scope))
    return Headline(text.strip(), declared or pictured, " ".join(named), is_release)


def _is_prefix(found: re.Match[str]) -> bool:
    label, rest = found[1], found.string[found.end() :]
    if declared_action(label.lower()):
        return True
    if found.re is _BRACKETED:
        return not rest.startswith("(")
    if has_chinese(label):
        # 升级依赖：… is a statement, and 订单模块：… names an area.
        states = any(verb in label for verb in chinese_verbs() if len(verb) > 1)
        return len(label) <= MAX_CHINESE_AREA and not states
    return found[0].rstrip().endswith(":")


def _names_an_area(scope: str) -> bool:
    ticket = re.fullmatch(r"[A-Za-z]+-\d+", scope)
    return bool(scope) and not ticket and scope.lower() not in prefixes()["silent"]
