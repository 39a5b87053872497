"""Reads the commands that an admin pastes to say what was done: `sysctl -w vm.swappiness=10`."""

import re
from collections.abc import Iterator

from intents.amounts import flag_of
from intents.model import Action
from intents.reading.prose import is_quote_or_log
from intents.reading.statement import Role, Span, Stance, Statement
from intents.vocabulary.tokens import fold

MAX_COMMANDS = 10
MAX_LINE = 1000

_KEY = r"(?P<thing>[a-z][\w.\[\]-]*)"
_VALUE = r"['\"]?(?P<value>[^\s,;`'\"]+)"
_OPTIONS = r"(?:\s+-[\w-]+(?:[= ][\w.:/-]+)?){0,5}?"
_WORKLOAD = (
    r"(?:deploy(?:ments?)?|sts|statefulsets?|rs|ds|daemonsets?)(?:\.apps)?[/ ](?P<scope>[\w.-]+)"
)
# How each command opens, and each setting that follows.
_COMMANDS = [
    (re.compile(rf"\b(?P<cue>{name}){rest}", re.I | re.A), re.compile(setting, re.I | re.A))
    for name, rest, setting in [
        ("sysctl", r"(?:\s+-q?w)?(?=\s+[\w.-]+=)", rf"\s{_KEY}={_VALUE}"),
        (
            "kubectl",
            rf"{_OPTIONS}\s+scale\b(?=.*?\b{_WORKLOAD})",
            rf"--(?P<thing>replicas)[= ]{_VALUE}",
        ),
        ("kubectl", rf"{_OPTIONS}\s+set\s+env\b(?=.*?\b{_WORKLOAD})", rf"\s{_KEY}={_VALUE}"),
        (
            "helm",
            rf"{_OPTIONS}\s+upgrade(?:\s+--install|\s+-i)?{_OPTIONS}(?:\s+(?P<scope>\w[\w.-]*))?",
            rf"(?:--set(?:-string)?[= ]['\"]?|(?<=\S),){_KEY}={_VALUE}",
        ),
        ("set", r"\s+(?:global|persist)(?=\s+\w+\s*=)", rf"(?:^\s|,\s*){_KEY}\s*=\s*{_VALUE}"),
        ("alter", r"\s+system\s+set", rf"^\s{_KEY}\s*(?:=|to\b)\s*{_VALUE}"),
        ("redis-cli", rf"{_OPTIONS}\s+config\s+set", rf"^\s{_KEY}\s+{_VALUE}"),
    ]
]
_NOT_DONE = re.compile(
    r"""
    \?(?!\w) | --dry-run | \.\.\.$
    | \b(?: if | would | could | should | might | maybe | try | tried | you | usage | example | e\.g
          | docs? | says? | said | not | never | don't | didn't | won't | can't | without | how
          | fail(?:s|ed)? | errors? | denied | locally | laptop | thinking | suggests? | who
      )\b(?![-=.]\w)
    | [吗呢]|如果|要不|可以|试试|试了|建议|比如|例如|文档|不要|别|没|报错|失败|本地|是不是|怎么|谁
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_PROMPT = re.compile(r"\s*(?:\S*[$#]|\w+>|\w+=#) ")
_FENCED = re.compile(r"```(.*?)(?:```|\Z)", re.DOTALL)
_ANY_COMMAND = re.compile(r"\s*(?:$|[a-z]{2,8}$|(?:sudo|cd|ssh|export|kubectl|helm|systemctl)\s)")
_ROLES = {"scope": Role.SCOPE, "thing": Role.THING, "value": Role.NEW_AMOUNT}


def pasted_commands(text: str) -> Iterator[Statement]:
    """None from a message that asks, advises or reports a failure, or from a quote or a log."""
    text = fold(text).replace("\\\n", "  ")
    lines = [line for line in re.finditer(r"[^\n]+", text) if _opens(line[0][:MAX_LINE])]
    if not lines or _NOT_DONE.search(text) or ">>>" in text:
        return
    logs = [block.span() for block in _FENCED.finditer(text) if _is_log(block[1])]
    for line in lines[:MAX_COMMANDS]:
        own = line[0][:MAX_LINE]
        in_log = any(start < line.end() and line.start() < end for start, end in logs)
        if not in_log and (own.lstrip().startswith("$ ") or not is_quote_or_log(own.strip("`"))):
            yield from _settings(own, line.start())


def _opens(line: str) -> bool:
    return any(opening.search(line) for opening, _ in _COMMANDS)


def _is_log(block: str) -> bool:
    """A session has a prompt before each command. Without any, other text makes it a log."""
    lines = [line[:MAX_LINE] for line in block.split("\n")]
    if all(_PROMPT.match(line) for line in lines if _opens(line)):
        return False
    return sum(not (_opens(line) or _ANY_COMMAND.match(line)) for line in lines) > 1


def _settings(line: str, offset: int) -> Iterator[Statement]:
    for opening, setting in _COMMANDS:
        for command in opening.finditer(line):
            arguments = re.split(r"[`;|]|&&", line[command.end() :])[0]
            for found in setting.finditer(arguments):
                spans = (*_spans(command, offset), *_spans(found, offset + command.end()))
                flag = flag_of(found["value"])
                action = {None: Action.UPDATE, True: Action.ENABLE, False: Action.DISABLE}[flag]
                cue = offset + command.start(), offset + command.end("cue")
                yield Statement(Stance.DECIDED, action, cue, spans, is_command=True)


def _spans(found: re.Match[str], offset: int) -> Iterator[Span]:
    for name, role in _ROLES.items():
        if found.groupdict().get(name):
            yield Span(role, offset + found.start(name), offset + found.end(name))
