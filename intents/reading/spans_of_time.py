"""Lengths of time as people type them: `2h`, `1h30m`, `two more days`, `半小时`."""

import re
from datetime import timedelta

_UNITS = {
    timedelta(minutes=1): "m min mins minute minutes 分 分钟",
    timedelta(hours=1): "h hr hrs hour hours 小时 个小时 个钟头",
    timedelta(days=1): "d day days 天",
    timedelta(weeks=1): "w wk wks week weeks 周 星期 个星期 礼拜 个礼拜",
    timedelta(days=30): "month months 个月",
}
_SPANS = {name: span for span, names in _UNITS.items() for name in names.split()}
_PART = re.compile(r"(\d{1,5}(?:\.\d{1,2})?) ?([^\d\s.]+) ?(?:and )?")
_PADDING = re.compile(r"\b(?:the|next|another|more|about)\b|接下来的?|未来|再")
_COUNTED = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {"half an": 0.5, "half a": 0.5, "a couple of": 2, "a couple": 2, "an": 1, "a": 1} | {
    word: number for number, word in enumerate(_COUNTED.split(), start=1)
}
_NUMBER = re.compile(rf"\b(?:{'|'.join(_NUMBERS)})\b")
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
# In 周一 it names a day.
_CHINESE_NUMBER = re.compile(r"(?<![周期拜])(?:([一二三四五])?(十))?([一二两三四五六七八九])?")


def span_named(words: str) -> timedelta | None:
    """Of folded, lower-case words. None unless all of them are understood."""
    words = _NUMBER.sub(lambda found: str(_NUMBERS[found[0]]), _PADDING.sub("", words))
    words = re.sub(r"(\d+)个半", r"\1.5个", with_digits(words)).replace("半", "0.5")
    words = " ".join(words.split())
    parts = _PART.findall(words)
    if not parts or _PART.sub("", words) or any(unit not in _SPANS for _, unit in parts):
        return None
    return sum((float(count) * _SPANS[unit] for count, unit in parts), timedelta())


def with_digits(words: str) -> str:
    """`十五号` is `15号`."""

    def digits(found: re.Match[str]) -> str:
        tens = _DIGITS.get(found[1], 1) if found[2] else 0
        return str(10 * tens + _DIGITS.get(found[3], 0)) if found[0] else ""

    return _CHINESE_NUMBER.sub(digits, words)
