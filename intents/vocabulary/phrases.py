"""Finds the longest known phrase at each place, whatever its case style or number."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from intents.vocabulary.tokens import Token, has_chinese, parts_of, tokenize

# Stands between parts that no phrase may join.
_GAP = "|"
_MIN_SINGULAR_LENGTH = 3
# How a plural or "python3" ends.
_INFLECTED = frozenset("s0123456789")


@dataclass(slots=True, repr=False)
class PhraseIndex:
    # By a phrase's parts, joined with spaces.
    _names: dict[str, str] = field(default_factory=dict)
    _ambiguous: dict[str, str] = field(default_factory=dict)
    # Every run of parts that a longer phrase starts with. Most words start none.
    _openings: set[str] = field(default_factory=set)

    def copy(self) -> "PhraseIndex":
        return PhraseIndex(dict(self._names), dict(self._ambiguous), set(self._openings))

    def add(self, spelling: str, name: str, *, replace: bool = True) -> None:
        parts = parts_of(spelling)
        key = " ".join(parts)
        if replace or key not in self._names:
            self._names[key] = name
        if len(parts) > 1:
            self._names.setdefault("".join(parts), name)
            self._openings.update(" ".join(parts[:end]) for end in range(1, len(parts)))

    def add_ambiguous(self, word: str, name: str) -> None:
        self._ambiguous[word] = name

    def exactly(self, spelling: str) -> str | None:
        parts = self._parts(tokenize(spelling))
        name, length = self.longest_at(parts, 0) if parts else (None, 0)
        return name if length == len(parts) else None

    def covers(self, hyphenated: str, fillers: Container[str]) -> bool:
        """Whether known phrases and `fillers` account for every word."""
        parts, start = parts_of(hyphenated), 0
        while start < len(parts):
            length = self.longest_at(parts, start)[1] or parts[start] in fillers
            if not length:
                return hyphenated in self._ambiguous or "".join(parts) in self._names
            start += length
        return True

    def find(self, tokens: Sequence[Token], *, ambiguous: bool) -> list[str]:
        parts, found, free = self._parts(tokens), [], 0
        for start, part in enumerate(parts):
            if start < free:
                continue
            name = self._names.get(part)
            if part in self._openings or (name is None and part[-1:] in _INFLECTED):
                name, length = self.longest_at(parts, start)
                free = start + length
            if name is None and ambiguous:
                name = self._ambiguous.get(part)
                if name is None and not part.isascii():
                    # A Chinese word is two parts.
                    name = self._ambiguous.get("".join(parts[start : start + 2]))
            if name:
                found.append(name)
        return found

    def pieces(self, tokens: Sequence[Token]) -> Iterator[tuple[str, bool]]:
        """Each known phrase's name and each other part, with whether it is known."""
        parts, start = self._parts(tokens), 0
        while start < len(parts):
            name, length = self.longest_at(parts, start)
            name = name or self._ambiguous.get(parts[start])
            yield name or parts[start], name is not None
            start += length or 1

    def longest_at(self, parts: Sequence[str], start: int) -> tuple[str | None, int]:
        key, end = parts[start], start + 1
        found: tuple[str | None, int] = (None, 0)
        while True:
            if name := self._names.get(key) or (key[-1:] in _INFLECTED and self._lookup(key)):
                found = name, end - start
            if end == len(parts) or key not in self._openings:
                return found
            key, end = f"{key} {parts[end]}", end + 1

    def _lookup(self, key: str) -> str | None:
        name = self._names.get(key)
        if name or len(key) <= _MIN_SINGULAR_LENGTH:
            return name
        if key.endswith("s"):
            return self._names.get(key[:-1]) or self._names.get(_without_es(key))
        # "python3", "redis6".
        return self._names.get(key.rstrip("0123456789")) if key[-1].isdigit() else None

    def _parts(self, tokens: Sequence[Token]) -> list[str]:
        found: list[str] = []
        for token in tokens:
            text = token.text
            is_plain = text == token.cased and text.isalpha()
            # "PostgreSQL" and "GitHub" are not identifiers of two words.
            if text.isascii() and (is_plain or self._lookup(text)):
                found.append(text)
            elif is_plain and has_chinese(text):
                found += text
            else:
                found += parts_of(token.cased.removesuffix("'s")) or [_GAP]
        return found


def _without_es(plural: str) -> str:
    if plural.endswith("ies"):
        return plural[:-3] + "y"
    return plural[:-2] if plural.endswith(("ses", "xes", "ches", "shes")) else plural
