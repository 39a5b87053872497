"""The text of the file that holds a repository's standing rules. Any branch may have written it."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from intents.model import (
    EVERYTHING,
    RULES_FILE,
    Amount,
    Bound,
    Decision,
    Intent,
    Key,
    Source,
    State,
)
from intents.vocabulary.lexicon import shipped_terms
from intents.vocabulary.security import weakens_security
from intents.vocabulary.tags import split_tag

MAX_BYTES = 512 * 1024
MAX_RULES = 500
MAX_KEYS = 50
MAX_TAG_LENGTH = 160
MAX_KEY_LENGTH = 600
UNDATED = datetime.fromtimestamp(0, UTC)
DIVIDER = "# `anchors export` writes all that is below this line. Rules of your own go above it."

_HEADING = "# Standing rules, which coding agents are told and `anchors verify` checks.\n"
_FIELDS = ("tag", "keys", "bound", "value", "since")
_VALUE = re.compile(r"[\w.<>=~^!*,%+ -]{1,40}", re.ASCII)
_ALL_BELOW = re.compile(r"(?<![^/])\*\*?(?:/\*)?$")
_OUTSIDE = re.compile(r"^[/~]|(?:^|/)\.(?:\.|git)(?:/|$)|\\", re.IGNORECASE)


class Rules(NamedTuple):
    intents: list[Intent]
    # A faulty rule costs only itself.
    faults: list[str]


class _RuleError(Exception):
    pass


def read_rules(content: bytes) -> Rules:
    found = Rules([], [])
    try:
        entries = _entries(content)
    except _RuleError as error:
        return Rules([], [str(error)])
    for number, entry in enumerate(entries, start=1):
        try:
            found.intents.append(_rule(entry))
        except _RuleError as error:
            found.faults.append(f"rule {number}: {error}")
    return found


def with_exported(text: str, intents: Iterable[Intent]) -> str:
    """What people wrote above the divider stays as it is."""
    own = text.partition(DIVIDER)[0] if text.strip() else _HEADING
    line_end = "\r\n" if "\r\n" in text else "\n"
    ordered = sorted(intents, key=lambda intent: (intent.tag, list(map(str, intent.keys))))
    lines = ["", "", DIVIDER, *(line for intent in ordered for line in _lines(intent)), ""]
    return own.rstrip("\r\n") + line_end.join(lines)


def _lines(intent: Intent) -> Iterator[str]:
    amount = intent.decision.amount
    keys = [str(key) if key.name else key.path for key in intent.keys]
    fields = (intent.tag, keys, amount and amount.bound, amount and amount.value)
    yield from ("", "[[rules]]")
    for name, value in zip(_FIELDS, fields, strict=False):
        if value:
            # JSON's strings and lists are TOML's, but for this one character.
            yield f"{name} = " + json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    yield f"since = {intent.decided_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _entries(content: bytes) -> list[object]:
    if len(content) > MAX_BYTES:
        raise _RuleError(f"it is over {MAX_BYTES >> 10} KB")
    try:
        table = _folded(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise _RuleError("it is not UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise _RuleError("it is nested too deeply") from None
    except ValueError as error:
        raise _RuleError(f"it is not valid TOML: {str(error)[-120:]}") from None
    entries = table.pop("rules", [])
    if table or not isinstance(entries, list):
        raise _RuleError("it may hold only [[rules]]")
    if len(entries) > MAX_RULES:
        raise _RuleError(f"it has over {MAX_RULES} rules")
    return entries


def _folded(table: Mapping[str, object]) -> dict[str, object]:
    folded = {name.lower(): value for name, value in table.items()}
    if len(folded) < len(table):
        raise _RuleError("a name is written twice, in different letter case")
    return folded


def _rule(entry: object) -> Intent:
    fields = _folded(entry) if isinstance(entry, dict) else {}
    if "tag" not in fields or not fields.keys() <= set(_FIELDS):
        raise _RuleError(f"it needs a tag, and may have {', '.join(_FIELDS[1:])}")
    decision, keys = _decision(fields["tag"]), _keys(fields.get("keys", []))
    if str(fields["tag"]).strip().lower().startswith("freeze-"):
        keys = _frozen(keys)
    return Intent(
        decision=replace(
            decision,
            weakens_security=weakens_security(decision),
            keys=keys,
            amount=_amount(fields.get("bound"), fields.get("value")),
        ),
        source=Source.CHAT,
        repository="",
        state=State.KEPT,
        decided_at=_moment(fields.get("since", UNDATED)),
        link=RULES_FILE,
        standing=True,
        confirmed=True,
        kept=True,
    )


def _decision(tag: object) -> Decision:
    shape = split_tag(tag) if isinstance(tag, str) and len(tag) <= MAX_TAG_LENGTH else None
    if not (shape and shape.fits):
        raise _RuleError("its tag must be an action and a few words, like avoid-upgrade-postgres")
    subjects, leaves = (_terms("-".join(words)) for words in (shape.subjects, shape.leaves))
    return Decision(shape.action, subjects, leaves, shape.forbids, shape.environment)


def _terms(words: str) -> tuple[str, ...]:
    """To avoid `spring-boot` is not to avoid Spring."""
    joined = [term.name for term in shipped_terms() if "-" in term.name and term.name in words]
    longest_first = sorted(map(re.escape, joined), key=len, reverse=True)
    return tuple(re.findall(f"(?:{'|'.join([*longest_first, '[^-]+'])})(?![^-])", words))


def _keys(written: object) -> tuple[Key, ...]:
    texts = [written] if isinstance(written, str) else written
    if not isinstance(texts, list) or len(texts) > MAX_KEYS:
        raise _RuleError(f"its keys must be a list of up to {MAX_KEYS}")
    return tuple(dict.fromkeys(map(_key, texts)))


def _key(text: object) -> Key:
    if not (isinstance(text, str) and text.isprintable() and len(text) <= MAX_KEY_LENGTH):
        raise _RuleError("each key must be PATH::KEY, in quotes and on one line")
    path, _, name = text.strip().partition("::")
    if not path or _OUTSIDE.search(path):
        raise _RuleError("a key's path must start at the top of the repository, and stay inside it")
    return Key(path.removeprefix("./") or "./", name or "*" * path.endswith("/"))


def _frozen(keys: tuple[Key, ...]) -> tuple[Key, ...]:
    """A path alone is all that is there. A freeze that holds no file would pass every check."""
    if not keys:
        raise _RuleError('a freeze needs keys, such as ["services/payments/"] or ["."]')
    return tuple(dict.fromkeys(key if key.name else _area(key.path) for key in keys))


def _area(written: str) -> Key:
    path = _ALL_BELOW.sub("", written)
    if "*" in path:
        raise _RuleError("a freeze takes folders and files, and no patterns")
    return EVERYTHING if path in ("", ".") else Key(path, "*")


def _amount(bound: object, value: object) -> Amount | None:
    if bound is None and value is None:
        return None
    if str(bound).lower() not in list(Bound):
        raise _RuleError(f"its bound must be one of {', '.join(Bound)}")
    # Without quotes, version 1.10 would be the number 1.1.
    if not (value is None or (isinstance(value, str) and _VALUE.fullmatch(value))):
        raise _RuleError("its value must be a number, version or switch, in quotes")
    return Amount(Bound(str(bound).lower()), value)


def _moment(written: object) -> datetime:
    try:
        moment = datetime.fromisoformat(written) if isinstance(written, str) else written
    except ValueError:
        moment = None
    if not isinstance(moment, date):
        raise _RuleError("its `since` must be a date, such as 2031-12-24")
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return max(UNDATED, moment if moment.tzinfo else moment.replace(tzinfo=UTC))
