"""The order of single versions, by each ecosystem's rules."""

import re
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

_RELEASE = re.compile(
    r"(?P<prefix>(?:[a-z]++[-_./]?)*)"
    r"(?P<numbers>\d{4}-\d\d-\d\d|\d+(?:\.\d+)*)(?P<rest>[\w.+~:-]*)"
)
_COMMIT = re.compile(r"(?:(?:sha|git|main|master)[-_]?)?(?=\d*[a-f])[\da-f]{7,64}")
_TOKEN = re.compile(r"\d+|[a-z]+")
_FINAL = 0
# https://maven.apache.org/pom.html#version-order-specification
_STAGES = {"dev": -7, "alpha": -6, "a": -6, "beta": -5, "b": -5, "milestone": -4, "m": -4}
_STAGES |= {"pre": -3, "preview": -3, "rc": -2, "cr": -2, "snapshot": -1}
_STAGES |= {"ga": _FINAL, "final": _FINAL, "release": _FINAL}
_SEMVER = ("npm", "go", "cargo", "terraform", "helm")

_Token = tuple[int, int, str]
# Closes a suffix, so that a pre-release sorts below it and a later build above.
_END: _Token = (_FINAL, 0, "")


class Release(NamedTuple):
    """Ordered as tuples are."""

    # Without zeros at the end.
    numbers: tuple[int, ...]
    suffix: tuple[_Token, ...] = (_END,)


class Parsed(NamedTuple):
    release: Release
    # As many as were written.
    numbers: tuple[int, ...]
    # Words that name a flavour and have no order: `alpine`, `jre`.
    flavour: str


def parse_release(text: str, ecosystem: str) -> Parsed | None:
    """`text` is in lower case."""
    if ecosystem == "pypi" and (parsed := _pep_440(text)):
        return parsed
    found = None if _COMMIT.fullmatch(text) else _RELEASE.fullmatch(text.partition("@")[0])
    if found is None:
        return None
    numbers = tuple(map(int, re.split("[.-]", found["numbers"])))
    flavour = [word for word in _TOKEN.findall(found["prefix"]) if word != "v"]
    if ecosystem in _SEMVER:
        suffix = _semver_suffix(found["rest"])
    else:
        suffix, words = _qualifiers(found["rest"])
        flavour += words
    return Parsed(Release(_trimmed(numbers), suffix), numbers, " ".join(flavour))


def _trimmed(numbers: tuple[int, ...]) -> tuple[int, ...]:
    while numbers and not numbers[-1]:
        numbers = numbers[:-1]
    return numbers


def _pep_440(text: str) -> Parsed | None:
    try:
        version = Version(text)
    except InvalidVersion:
        return None
    suffix = []
    if version.pre:
        suffix.append((_STAGES[version.pre[0]], version.pre[1], ""))
    if version.post is not None:
        suffix.append((1, version.post, ""))
    if version.dev is not None:
        suffix.append((_STAGES["dev"], version.dev, ""))
    # A later epoch outranks any number.
    numbers = (version.epoch * 10**20 + version.major, *version.release[1:])
    release = Release(_trimmed(numbers), (*suffix, _END))
    return Parsed(release, numbers, version.local or "")


def _semver_suffix(rest: str) -> tuple[_Token, ...]:
    """Go's pseudo-versions are pre-releases that start with a time, so they sort by it."""
    prerelease = rest.partition("+")[0].lstrip("-.")
    if not prerelease:
        return (_END,)
    return tuple(
        (-2, int(part), "") if part.isdecimal() else (-1, 0, part) for part in prerelease.split(".")
    )


def _qualifiers(rest: str) -> tuple[tuple[_Token, ...], list[str]]:
    """Maven's qualifiers, which also serve for image tags and system packages."""
    suffix, words = [], []
    for token in _TOKEN.findall(rest):
        if token.isdecimal():
            suffix.append((1, int(token), ""))
        elif token not in _STAGES:
            words.append(token)
        elif _STAGES[token] != _FINAL:
            suffix.append((_STAGES[token], 0, ""))
    return (*suffix, _END), words
