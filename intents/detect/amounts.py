"""Finds the values in two phrases, so that their direction can be kept and the values dropped."""

import re
from collections.abc import Sequence

from intents.amounts import amount_direction, is_unit, version_direction
from intents.detect.words import Word

# An address is none.
_VERSION = re.compile(r"(?!(?:0|\d\d+)(?:\.\d+){3}$)(?:v\d|\d+\.(?:\d+[.-]|x))")
_SIZE = re.compile(r"[\d.]+(?:[kmgt]i?b|[mgt]i|[gt])")
_DIGITS = "0123456789."
_DECIMAL = re.compile(r"\d+\.\d+")


def is_rising(before: Sequence[Word], after: Sequence[Word], *, versions: bool) -> bool | None:
    """None unless both phrases hold a value and the two differ."""
    old, new = _value(before), _value(after)
    if not old or not new:
        return None
    versions = versions or any(map(_VERSION.match, (old, new)))
    if new.isdecimal() and not versions:
        # "From 30s to 60" gives the unit once.
        new += old.lstrip(_DIGITS)
    sign = (version_direction if versions else amount_direction)(old, new)
    return sign > 0 if sign else None


def has_unit(words: Sequence[Word]) -> bool:
    unit = _value(words).lstrip(_DIGITS)
    return bool(unit) and is_unit(unit)


def has_decimal(words: Sequence[Word]) -> bool:
    return _DECIMAL.fullmatch(_value(words)) is not None


def may_be_version(words: Sequence[Word]) -> bool:
    """Less than one is more often a share."""
    return looks_like_version(words) or (has_decimal(words) and not _value(words).startswith("0"))


def is_version_or_size(word: Word) -> bool:
    return word.has("number") and (may_be_version([word]) or _SIZE.fullmatch(word.text) is not None)


def names_version(words: Sequence[Word]) -> bool:
    """As the object does in "take the patch release" and "pick up 3.8.1"."""
    return may_be_version(words) or any(word.has("release") for word in words)


def looks_like_version(words: Sequence[Word]) -> bool:
    return any(
        word.has("newest") or (word.has("number") and _VERSION.match(word.text)) for word in words
    )


def _value(words: Sequence[Word]) -> str:
    """The first number, with its unit: "30s". Empty if there is none."""
    for index, word in enumerate(words):
        if word.has("number") and not word.text.isalpha():
            following = (after.text for after in words[index + 1 : index + 2])
            # "100/s" is a hundred.
            return word.text.partition("/")[0] + "".join(filter(is_unit, following))
    return ""
