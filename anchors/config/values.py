"""What kind of value a key holds, and which way a value moved."""

import re
from collections import Counter
from functools import lru_cache

from anchors.config.versions import compare_versions, is_version
from intents.amounts import compare_amounts, flag_of, is_amount
from intents.keys import Entry, ValueKind
from intents.model import Action

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_DIGIT = re.compile(r"\d")
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}(?:[/:]\d+)?")
_PLAIN_VERSION = re.compile(r"v\d+\.\d[\w.+-]*|\d+\.\d+\.[\dx][\w.+-]*|(?:\^|~[>=]?|[<>=]=) ?\d.*")
_MACHINE_SIZES = ("nano", "micro", "small", "medium", "large", "xlarge")
# As AWS and Google Cloud name them.
_MACHINE = re.compile(
    rf"(?:[a-z]+\.)?[a-z]+\d[\w-]*?(?:\.(\d{{0,3}})({'|'.join(_MACHINE_SIZES)})(?:\.\w+)?"
    r"|-(?:standard|highmem|highcpu)-(\d{1,3}))"
)
_OPTION = re.compile(r"(-X(?:m[xsn]|ss)|--?[\w.:+-]+=|\w[\w.-]*=)(.+)")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They say nothing of the value, which the word before them names.
_HOLDERS = _words("default value")
_VERSIONED = _words("version versions ver tag release revision ref")
_UNORDERED = _words(
    "port ports id ids uid gid user group mode umask code status db database index seed "
    "password passwd secret token key pin account phone"
)
_SWITCHES = _words("enable enabled disable disabled debug use skip allow is")
_DURATIONS = _words("timeout ttl interval period delay duration age lifetime expiry retention wait")
_LIMITS = _words("limit limits max maximum maxmemory timeout ttl quota deadline retention lifetime")
# Zero of these is none at all, whatever else the key says.
_COUNTED = _words("replica replicas retries retry attempts surge unavailable idle overflow min")
_COUNTED |= _words("asg node nodes instances")
_SIZES = _words("memory mem heap size buffer storage disk")
_KEY_UNITS = _words("ms millis milliseconds sec secs seconds minutes hours days bytes kb mb gb")

# Data files repeat their numbers thousands of times.
_is_amount = lru_cache(maxsize=4096)(is_amount)


def kind_of(key: str, value: str) -> ValueKind:
    """Of a plain value. Lists and sections are known to whoever read them."""
    if flag_of(value) is not None:
        return ValueKind.FLAG
    if not _DIGIT.search(value):
        is_newest = value == "latest" and _is_versioned(key)
        return ValueKind.VERSION if is_newest else ValueKind.TEXT
    # `python3.12`, but not the seconds that a job may run.
    is_runtime = value[0].isalpha() and _name(key)[-1:] == ("runtime",)
    if (is_runtime or _is_versioned(key)) and is_version(value):
        return ValueKind.VERSION
    if value in ("0", "1") and _is_switch(key):
        return ValueKind.FLAG
    if _is_amount(value):
        return ValueKind.NUMBER
    if _PLAIN_VERSION.fullmatch(value) and not _ADDRESS.match(value) and is_version(value):
        return ValueKind.VERSION
    return ValueKind.TEXT


def with_unit(key: str, value: str) -> str:
    """The amount with the unit that its key implies: `3000` under `timeout_ms` is `3000ms`."""
    words = _name(key)
    if value[-1:].isdecimal() and (unit := next((w for w in words[::-1] if w in _KEY_UNITS), "")):
        return value + unit if is_amount(value + unit) else value
    if value.endswith("m") and value[:-1].isdecimal():
        if not _DURATIONS.isdisjoint(words):
            return value + "in"
        if not _SIZES.isdisjoint(words):
            return value + "b"
    return value


def direction(before: Entry, after: Entry) -> Action | None:
    """None if the two mean the same. Enable and disable are of the value, not of the key."""
    kinds = {before.kind, after.kind}
    if before.package != after.package and before.package and after.package:
        return Action.UPDATE
    if before.value == after.value:
        return None
    if ValueKind.LIST in kinds:
        return _of_lists(before.value.splitlines(), after.value.splitlines())
    if ValueKind.FLAG in kinds:
        return _of_flags(before, after)
    if ValueKind.VERSION in kinds:
        sign = compare_versions(after.value, before.value, after.ecosystem or before.ecosystem)
        return _by_sign(sign, Action.UPGRADE, Action.DOWNGRADE)
    if kinds == {ValueKind.NUMBER}:
        return _of_amounts(after.key, before.value, after.value)
    resized = _of_machines(before.value, after.value)
    return resized or _of_options(before.value.split(), after.value.split())


def _of_flags(before: Entry, after: Entry) -> Action | None:
    digits = {"0": False, "1": True}
    old, new = (digits.get(entry.value, flag_of(entry.value)) for entry in (before, after))
    if old == new:
        return None
    if new is None:
        # `off` to `30s` turns it on, but a template may give anything.
        return Action.ENABLE if old is False and after.kind is ValueKind.NUMBER else Action.UPDATE
    return Action.ENABLE if new else Action.DISABLE


def _of_amounts(key: str, old: str, new: str) -> Action | None:
    sign = compare_amounts(with_unit(key, new), with_unit(key, old))
    words = _name(key)
    if sign and words and words[-1] in _UNORDERED and _LIMITS.isdisjoint(words):
        return Action.UPDATE
    if sign and not _LIMITS.isdisjoint(words):
        lowest = new if sign < 0 else old
        is_zero = compare_amounts(lowest, "0") == 0
        if lowest.startswith("-") or (is_zero and _COUNTED.isdisjoint(words)):
            return Action.UPDATE
    return _by_sign(sign, Action.INCREASE, Action.DECREASE)


def _of_lists(old: list[str], new: list[str]) -> Action | None:
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if lost and gained:
        return _of_options(old, new)
    return Action.ADD if gained else Action.REMOVE if lost else None


def _of_options(old: list[str], new: list[str]) -> Action | None:
    """The way that `-Xmx512m` or `--workers=4` moved in a command line, if all agree."""
    if len(old) != len(new):
        return Action.UPDATE
    actions = set()
    for at, (was, now) in enumerate(zip(old, new, strict=True)):
        if was == now:
            continue
        first, second = _OPTION.fullmatch(was), _OPTION.fullmatch(now)
        if first and second and first[1] == second[1]:
            name, was, now = first[1], first[2], second[2]
        elif at and old[at - 1] == new[at - 1] and old[at - 1].startswith("--"):
            name = old[at - 1]
        else:
            return Action.UPDATE
        pair = [Entry(name, 0, kind_of(name, value), value) for value in (was, now)]
        is_text = any(entry.kind is ValueKind.TEXT for entry in pair)
        actions.add(Action.UPDATE if is_text else direction(*pair))
    actions.discard(None)
    return Action.UPDATE if len(actions) > 1 else next(iter(actions), None)


def _of_machines(old: str, new: str) -> Action | None:
    """`t3.medium` to `t3.large` is up. None unless both name a size, and not the same one."""
    first, second = _MACHINE.fullmatch(old), _MACHINE.fullmatch(new)
    if not first or not second or bool(first[3]) != bool(second[3]):
        return None
    before, after = (
        (_MACHINE_SIZES.index(size[2] or "xlarge"), int(size[1] or size[3] or 1))
        for size in (first, second)
    )
    return _by_sign((after > before) - (after < before), Action.INCREASE, Action.DECREASE)


def _by_sign(sign: int | None, up: Action, down: Action) -> Action | None:
    return Action.UPDATE if sign is None else up if sign > 0 else down if sign else None


def _is_versioned(key: str) -> bool:
    return not _VERSIONED.isdisjoint(_name(key)[-1:]) or _name(key)[:1] == ("version",)


def _is_switch(key: str) -> bool:
    words = _name(key)
    return not _SWITCHES.isdisjoint(words[:1] + words[-1:])


@lru_cache(maxsize=4096)
def _name(key: str) -> tuple[str, ...]:
    """The words of the key's last part that says something."""
    for part in reversed(key.split(".")):
        words = tuple(word.lower() for word in _WORD.findall(part))
        if not _HOLDERS.issuperset(words):
            return words
    return ()
