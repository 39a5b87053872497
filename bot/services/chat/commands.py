"""Reads what follows `/anchors`, on any platform, and carries it out."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass

from bot.services.chat.branch_check import BranchCheck
from bot.services.chat.caller import Caller, CommandReply
from bot.services.chat.catalog import Catalog
from bot.services.chat.corrections import Corrector
from bot.services.chat.durations import parse_duration
from bot.services.chat.status import status_report
from bot.services.chat.status_query import STATUS_SHAPE, STATUS_USAGE, parse_status
from bot.services.reports.report import CodeSpan, Line, Report, Section
from bot.services.reports.wording import CommandError, Wording
from intents.errors import StoreError
from intents.model import Clock
from intents.store.store import Store

MAX_COMMAND_CHARACTERS = 1_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Syntax:
    usage: str
    aliases: tuple[str, ...]
    # What may follow the name when `/anchors` is left out. Anything else may be a decision.
    unmistakable: str | None


_UNTIL = r"(?:--until[ =]|(?=(?:until|till|through) |直?到|至))"
_SYNTAX = {
    "status": _Syntax(STATUS_USAGE, ("状态", "狀態"), STATUS_SHAPE),
    "verify": _Syntax("verify BRANCH", ("验证", "驗證"), r"[!-~]+"),
    "add": _Syntax("add DECISION [on BRANCH]", ("添加", "新增"), None),
    "drop": _Syntax(
        "drop ID | --since 1h", ("dismiss", "忽略", "删除", "刪除"), r"#?\d+|--since .+"
    ),
    "confirm": _Syntax("confirm ID", ("确认", "確認"), r"#?\d+"),
    "keep": _Syntax(
        "keep ID [--until DATE | --standing]",
        ("保留",),
        rf"#?\d+(?: (?:--standing|长期|長期)| ?{_UNTIL}.+)?",
    ),
    "move": _Syntax("move ID BRANCH|none", ("移动", "移動"), r"#?\d+ [!-~]+"),
    "name": _Syntax("name ID WORDS", ("命名",), r"#?\d+ .+"),
    "bind": _Syntax("bind ID PATH::KEY|none", ("绑定", "綁定"), r"#?\d+ (?:.+::.+|\d|none)"),
    "link": _Syntax("link BRANCH|none", ("关联", "關聯"), r"[!-~]+"),
    "replies": _Syntax("replies on|off", ("回复", "回覆"), r"(?i:on|off)|开|開|关|關"),
    "pause": _Syntax("pause 2h", ("暂停", "暫停"), r"\d[\d.]* ?\w{1,7}"),
    "resume": _Syntax("resume", ("恢复", "恢復"), ""),
    "teach": _Syntax("teach WORD", ("学习", "學習"), r"\S+"),
    "help": _Syntax("help", ("帮助", "幫助"), ""),
}
_NAMES = {alias: name for name, syntax in _SYNTAX.items() for alias in (name, *syntax.aliases)}
_PREFIX = re.compile(r"\s*[/／]anchors(?![a-z])", re.IGNORECASE)
# Chinese needs no space after the command's name.
_NAME = re.compile("|".join([*(name for name in _NAMES if not name.isascii()), r"\S*"]))
# Phones turn two hyphens into a dash.
_DASHES = re.compile(r"(?:^|(?<= ))[—–](?=[a-z])")
_SWITCH = dict.fromkeys(("on", "开", "開"), True) | dict.fromkeys(("off", "关", "關"), False)
_SINCE = ("--since", "since", "最近")
_DATED = re.compile(rf"(?P<target>\S+ |#?\d+)(?:{_UNTIL}|(?=for ))(?P<end>.+)", re.IGNORECASE)
_STANDING = ("--standing", "standing", "长期", "長期")


def is_command(text: str) -> bool:
    """Tells `keep 12` from "keep the redis pool", where a message may be either."""
    if _PREFIX.match(text):
        return True
    name, rest = _split(text[:MAX_COMMAND_CHARACTERS])
    shape = _SYNTAX[name].unmistakable if name and text.strip() else None
    return shape is not None and re.fullmatch(shape, rest) is not None


def _split(text: str) -> tuple[str | None, str]:
    prefix = _PREFIX.match(text)
    typed = _DASHES.sub("--", " ".join(text[prefix.end() if prefix else 0 :].split()))
    word = _NAME.findall(typed)[0]
    return _NAMES.get(word.lower() or "help"), typed[len(word) :].strip()


class Commands:
    def __init__(
        self, store: Store, clock: Clock, catalog: Catalog, maintainers: Collection[str]
    ) -> None:
        self._store, self._clock = store, clock
        self._maintainers = maintainers
        self._catalog = catalog
        self._branch_check = BranchCheck(store, catalog)

    def run(self, caller: Caller, text: str) -> CommandReply:
        """Bad input is answered, not raised, and the answer never repeats what was typed."""
        say = Wording(caller.language, self._clock())
        try:
            return self._run(caller, text, say)
        except CommandError as refusal:
            return CommandReply(Report(say(refusal.phrase, **refusal.values)))
        except StoreError as error:
            logger.error("a command failed: %s", error)
            return CommandReply(Report(say("store_failed")))

    def _run(self, caller: Caller, text: str, say: Wording) -> CommandReply:
        if len(text) > MAX_COMMAND_CHARACTERS:
            raise CommandError("too_long", most=MAX_COMMAND_CHARACTERS)
        name, rest = _split(text)
        if name is None:
            raise CommandError("unknown_command")
        if name == "help":
            return CommandReply(_help(say))
        if caller.channels is not None and not caller.channels:
            raise CommandError("no_channels")
        words = [word.strip("`") for word in rest.split()]
        if name == "status" and (query := parse_status(words)):
            store, places = self._store, self._catalog.known.places
            return CommandReply(status_report(store, places, caller, query, say.now))
        self._catalog.refresh_branches()
        if name == "verify" and len(words) == 1:
            return CommandReply(self._branch_check.report(caller, words[0], say))
        corrector = Corrector(self._store, self._catalog, caller, say.now, self._maintainers)
        reply = _correct(corrector, name, words) or _arrange(corrector, name, words)
        if reply is None:
            raise CommandError("usage", usage=_SYNTAX[name].usage)
        return reply


def _correct(corrector: Corrector, name: str, words: list[str]) -> CommandReply | None:
    match name, words:
        case "add", [_, *_]:
            return corrector.add(" ".join(words))
        case "drop", [flag, *span] if flag.partition("=")[0] in _SINCE:
            return corrector.drop_since(parse_duration(" ".join([flag.partition("=")[2], *span])))
        case "drop", [target]:
            return corrector.drop(target)
        case "confirm", [target]:
            return corrector.confirm(target)
        case "keep", _:
            return _keep(corrector, words)
        case "move", [target, branch] | [target, "to", branch]:
            return corrector.move(target, branch)
        case "name", [target, first, *others]:
            return corrector.name(target, " ".join([first, *others]))
        case "bind", [target, first, *others]:
            return corrector.bind(target, " ".join([first, *others]))
    return None


def _keep(corrector: Corrector, words: list[str]) -> CommandReply | None:
    rest = [word for word in words if word not in _STANDING]
    if dated := _DATED.fullmatch(" ".join(rest)):
        return corrector.keep_until(dated["target"].strip(), dated["end"], standing=rest != words)
    return corrector.keep(rest[0], standing=rest != words) if len(rest) == 1 else None


def _arrange(corrector: Corrector, name: str, words: list[str]) -> CommandReply | None:
    match name, words:
        case "link", [branch]:
            return corrector.link(branch)
        case "replies", [switch] if switch.lower() in _SWITCH:
            return corrector.replies(wanted=_SWITCH[switch.lower()])
        case "pause", [_, *_]:
            return corrector.pause(parse_duration(" ".join(words)))
        case "resume", []:
            return corrector.resume()
        case "teach", [_, *_]:
            return corrector.teach(" ".join(words))
    return None


def _help(say: Wording) -> Report:
    lines = tuple(
        Line((CodeSpan(f"/anchors {syntax.usage}"), say(f"help_{name}")))
        for name, syntax in _SYNTAX.items()
        if name != "help"
    )
    return Report(say("help_title"), (Section(None, lines),), (say("help_note"),))
