"""Whether a number, a size, a duration or a version went up or down."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

MAX_AMOUNT_CHARACTERS = 80

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d[\d_]*)(?:\.\d+)?(?:e[-+]?\d{1,2})?|\.\d+"
_AMOUNT = re.compile(rf"([-+]?(?:{_NUMBER}))\s*((?:[^\W\d_]|[%/])*)", re.IGNORECASE)
_PRODUCT = re.compile(r"\d[\d_.]*l?(?:\s*(?:\*\*?|<<)\s*\d[\d_.]*l?)+", re.IGNORECASE)
_PART = re.compile(r"(\d+(?:\.\d+)?)\s*([^\W\d_]+)\s*")
_PARTS = re.compile(f"(?:{_PART.pattern})+")
_ISO_DURATION = re.compile(r"p((?:\d+[wd])*)(?:t((?:\d+(?:\.\d+)?[hms])+))?")
_VERSION = re.compile(r"\d{1,15}(?:\.\d{1,15})*")
_PRERELEASE = re.compile(r"[-.]?(?:a|b|rc|alpha|beta|dev|pre|snapshot)(?![a-z])", re.IGNORECASE)

_MILLI = Fraction(1, 1000)
_SECONDS: dict[str, Fraction | int] = {
    unit: seconds
    for units, seconds in {
        "ns nanosecond": _MILLI**3,
        "us µs microsecond 微秒": _MILLI**2,
        "ms msec milli millisecond 毫秒": _MILLI,
        "s sec second 秒 秒钟": Fraction(1),
        "m min minute 分 分钟": Fraction(60),
        "h hr hour 小时 个小时": Fraction(3600),
        "d day 天": Fraction(86_400),
        "w week 周 星期": Fraction(604_800),
        "month 个月": Fraction(2_592_000),
        "y year 年": Fraction(31_536_000),
    }.items()
    for unit in units.split()
}
# Of 1,000 or of 1,024.
_POWERS = {
    prefix + suffix: power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix in ("", "b", "i", "ib")
}
_POWERS |= {"b": 0, "byte": 0, "字节": 0, "兆": 2, "gig": 3, "pb": 5, "pi": 5, "pib": 5}
_COUNTS = {"": 1, "千": 1000, "万": 10_000, "million": 1_000_000, "亿": 100_000_000}
_NOUNS = ("core", "cpu", "vcpu", "核", "个", "次", "台", "条")
# Beside fewer than this, `500m` is half a processor and not 500 megabytes.
_MAX_PROCESSORS = 1024
_FLAGS = dict.fromkeys(("true", "on", "yes", "enable", "enabled", "开", "开启", "启用"), True)
_FLAGS |= dict.fromkeys(("false", "off", "no", "disable", "disabled", "关", "关闭", "禁用"), False)


class _Amount(NamedTuple):
    number: Fraction
    unit: str = ""


def is_unit(text: str) -> bool:
    return any(_singular(text) in scale for scale in (_SECONDS, _POWERS, _COUNTS))


def is_amount(text: str) -> bool:
    """A number, bare or with a known unit: `1_000`, `512Mi`, `1h30m`, `80%`, `10r/s`."""
    amount = _amount(text)
    return amount is not None and (amount.unit in ("%", "/s") or is_unit(amount.unit))


def flag_of(text: str) -> bool | None:
    return _FLAGS.get(text.strip().lower())


def magnitudes(text: str) -> dict[str, float]:
    """Roughly what it is as a `count`, in `seconds` and in `bytes`; `500m` may be any of them."""
    amount = _amount(text)
    if amount is None:
        return {}
    unit, number = amount.unit, float(amount.number)
    scales = {
        "count": 0.001 if unit == "m" else 1000 if unit == "k" else _COUNTS.get(unit),
        "seconds": _SECONDS.get(unit),
        "bytes": 1024 ** _POWERS[unit] if unit in _POWERS else None,
    }
    found = {name: number * float(scale) for name, scale in scales.items() if scale}
    return found or {unit: number}


def compare_amounts(a: str, b: str) -> int | None:
    """-1 if `a` is less than `b`, 0 if equal, 1 if more. None if they cannot be compared."""
    first, second = _amount(a), _amount(b)
    return None if first is None or second is None else _compare(first, second)


def amount_direction(old: str, new: str) -> int:
    """1 for up, -1 for down, 0 if equal or not comparable. `90s` to `2m` is up."""
    before, after = _amount(old), _amount(new)
    if before is None or after is None:
        return 0
    if not before.unit and after.unit not in (*_COUNTS, "k", "m"):
        # "from 30 to 60 seconds" gives the unit once.
        before = before._replace(unit=after.unit)
    return _compare(after, before) or 0


def version_direction(old: str, new: str) -> int:
    """As `amount_direction`, for versions in prose: `1.9` to `1.10` is up."""
    before, after = _version(old), _version(new)
    if before is None or after is None:
        return 0
    return (after > before) - (after < before)


def _compare(a: _Amount, b: _Amount) -> int | None:
    if a.unit == b.unit:
        return _sign(a.number - b.number)
    if not a.unit:
        sign = _compare(b, a)
        return None if sign is None else -sign
    signs = {_sign(a.number * left - b.number * right) for left, right in _scales(a, b)}
    if not a.number or not b.number:
        signs = signs or {_sign(a.number - b.number)}
    # A rewriting such as `64k` for 65536 is likelier than a change that happens to look like one.
    return 0 if 0 in signs else signs.pop() if len(signs) == 1 else None


def _scales(a: _Amount, b: _Amount) -> list[tuple[Fraction | int, Fraction | int]]:
    """What the two units are worth, in each way that they can be read together."""
    if a.unit in _COUNTS and b.unit in _COUNTS:
        return [(_COUNTS[a.unit], _COUNTS[b.unit])]
    if a.unit in _SECONDS and b.unit in _SECONDS:
        return [(_SECONDS[a.unit], _SECONDS[b.unit])]
    if a.unit in _POWERS and b.unit in _POWERS:
        # `1G` is less than `1Gi`, but is `1024m` to Java, MySQL and nginx.
        has_binary = "i" in a.unit[1:2] + b.unit[1:2]
        return [(_bytes(a.unit, not has_binary), _bytes(b.unit, not has_binary))]
    if b.unit:
        return []
    if a.unit == "m" and b.number < _MAX_PROCESSORS:
        return [(_MILLI, 1)]
    if a.unit in _POWERS:
        return [(_bytes(a.unit, True), 1), (_bytes(a.unit, False), 1)]
    if a.unit in _SECONDS:
        return [(_SECONDS[a.unit], 1), (_SECONDS[a.unit], _MILLI)]
    return [(1, 1 if b.number > 1 else 100)] if a.unit == "%" else []


def _bytes(unit: str, binary: bool) -> int:
    return int((1024 if binary or unit[1:2] == "i" else 1000) ** _POWERS[unit])


def _amount(written: str) -> _Amount | None:
    text = written.strip().lower()
    if len(text) > MAX_AMOUNT_CHARACTERS:
        return None
    if found := _AMOUNT.fullmatch(text):
        number = Fraction(re.sub("[_,]", "", found[1]))
        # Only a small m can be minutes or thousandths.
        return _with_unit(number, "mb" if written.rstrip()[-len(found[2]) :] == "M" else found[2])
    if _PRODUCT.fullmatch(text):
        return _product(re.sub(r"[\s_l]", "", text))
    if found := _ISO_DURATION.fullmatch(text):
        text = found[1] + (found[2] or "")
    parts = _PART.findall(text) if _PARTS.fullmatch(text) else []
    if parts and all(_singular(unit) in _SECONDS for _, unit in parts):
        seconds = (Fraction(number) * _SECONDS[_singular(unit)] for number, unit in parts)
        return _Amount(sum(seconds, Fraction()), "s")
    return None


def _with_unit(number: Fraction, unit: str) -> _Amount:
    counted, slash, period = unit.partition("/")
    if slash and counted in ("", "r", "req") and _singular(period) in _SECONDS:
        return _Amount(number / _SECONDS[_singular(period)], "/s")
    unit = _singular(unit)
    return _Amount(number, "" if unit in _NOUNS else unit)


def _product(text: str) -> _Amount | None:
    """`60*60`, `2**20` or `1<<20`."""
    text, *shifts = text.split("<<")
    powers = [factor.partition("^") for factor in text.replace("**", "^").split("*")]
    powers += [("2", "^", shift) for shift in shifts]
    if any(len(exponent) > len("99") for _, _, exponent in powers):
        return None
    try:
        factors = [Fraction(base) ** int(exponent or 1) for base, _, exponent in powers]
    except ValueError:
        return None
    return _Amount(math.prod(factors, start=Fraction(1)))


def _version(text: str) -> tuple[list[int], bool] | None:
    found = _VERSION.search(text)
    if found is None:
        return None
    numbers = [int(number) for number in found[0].split(".")]
    while numbers and not numbers[-1]:
        numbers.pop()
    return numbers, not _PRERELEASE.match(text, found.end())


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > len("ms") else unit


def _sign(difference: Fraction) -> int:
    return (difference > 0) - (difference < 0)
