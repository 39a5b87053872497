"""Gives a file its role, from rules about its path, its name and what it imports."""

import tomllib
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from anchors.languages.registry import language_for
from anchors.roles.patterns import PathPatterns
from intents.errors import AnchorsError
from intents.vocabulary.tokens import parts_of

MAX_TEAM_RULES = 200
MAX_TEXT_LENGTH = 200
MAX_WILDCARDS = 6

_SHIPPED = Path(__file__).with_name("rules.toml")
_TEXT_KEYS = ("name", "responsibility")
_LIST_KEYS = ("paths", "words", "last_words", "imports")
_LEARNED_CHOICES = ("off", "confident", "all")


class FileRole(NamedTuple):
    name: str
    responsibility: str


UNKNOWN = FileRole("unknown", "")


class _RoleRule(NamedTuple):
    role: FileRole
    paths: PathPatterns
    words: frozenset[str]
    last_words: frozenset[str]
    # Each package followed by `/` and by `.`.
    imports: tuple[str, ...]

    def fits_imports(self, packages: Collection[str]) -> bool:
        return bool(self.imports) and any(f"{name}/".startswith(self.imports) for name in packages)


class RoleRules:
    """The team's `[[roles]]` tables, then the shipped ones. Raises AnchorsError for a bad table."""

    def __init__(self, team_tables: object = ()) -> None:
        tables = _tables(team_tables)
        self._team = _parse_rules(tables)
        # Which of the learned model's guesses a card may show.
        self.learned = next((t["learned"] for t in tables if "learned" in t), "confident")

    def role_of(self, path: str, packages: Collection[str] = ()) -> FileRole:
        plain = _as_matched(path)
        *folders, name = plain.split("/")
        own_words = parts_of(name.rpartition(".")[0] or name)
        last_words = {*own_words[-1:], *(folder.lower() for folder in folders[-1:])}
        words = {*own_words, *last_words}
        for rules, matched in ((self._team, path), (_shipped_rules(), plain)):
            for rule in rules:
                if rule.words & words or rule.last_words & last_words or rule.paths.fit(matched):
                    return rule.role
            for rule in rules:
                if rule.fits_imports(packages):
                    return rule.role
        return UNKNOWN

    def knows_package(self, package: str) -> bool:
        return any(rule.fits_imports([package]) for rule in (*self._team, *_shipped_rules()))


@lru_cache(maxsize=20_000)
def is_test(path: str) -> bool:
    return _test_patterns().fit(_as_matched(path))


def _as_matched(path: str) -> str:
    language = language_for(path)
    return language.path_for_roles(path) if language else path


def shipped_role(name: str) -> FileRole:
    return next(rule.role for rule in _shipped_rules() if rule.role.name == name)


@cache
def _test_patterns() -> PathPatterns:
    return next(rule.paths for rule in _shipped_rules() if rule.role.name == "test")


@cache
def _shipped_rules() -> tuple[_RoleRule, ...]:
    rules = _parse_rules(tomllib.loads(_SHIPPED.read_text(encoding="utf-8"))["roles"])
    described = {rule.role.name: rule.role for rule in rules if rule.role.responsibility}
    return tuple(rule._replace(role=described[rule.role.name]) for rule in rules)


def _tables(tables: object) -> Sequence[dict[str, object]]:
    if not isinstance(tables, list | tuple) or not all(isinstance(t, dict) for t in tables):
        raise AnchorsError("write each role as a [[roles]] table, with two pairs of brackets")
    if len(tables) > MAX_TEAM_RULES:
        raise AnchorsError(f"more than {MAX_TEAM_RULES} [[roles]] tables")
    return tables


def _parse_rules(tables: Sequence[dict[str, object]]) -> tuple[_RoleRule, ...]:
    rules = []
    for number, table in enumerate(tables, start=1):
        try:
            if "learned" in table:
                _check_learned(table, tables[: number - 1])
            else:
                rules.append(_parse_rule(table))
        except ValueError as error:
            raise AnchorsError(f"[[roles]] table {number}: {error}") from None
    return tuple(rules)


def _check_learned(table: dict[str, object], earlier: Sequence[dict[str, object]]) -> None:
    if table["learned"] not in _LEARNED_CHOICES:
        raise ValueError(f"`learned` takes one of {', '.join(map(repr, _LEARNED_CHOICES))}")
    if len(table) > 1 or any("learned" in other for other in earlier):
        raise ValueError("write `learned` once, in a [[roles]] table of its own")


def _parse_rule(table: dict[str, object]) -> _RoleRule:
    if unknown := sorted(table.keys() - {*_TEXT_KEYS, *_LIST_KEYS}):
        known = ", ".join((*_TEXT_KEYS, *_LIST_KEYS, "learned"))
        raise ValueError(f"unknown key {unknown[0]!r}; the keys are {known}")
    name, responsibility = (_text(key, table.get(key, "")) for key in _TEXT_KEYS)
    paths, words, last_words, imports = (_texts(key, table.get(key, [])) for key in _LIST_KEYS)
    if not name:
        raise ValueError("it needs a `name`")
    if not (paths or words or last_words or imports):
        raise ValueError("it needs `paths`, `words`, `last_words` or `imports`")
    for pattern in paths:
        if pattern.startswith("!") or pattern.replace("**", "*").count("*") > MAX_WILDCARDS:
            raise ValueError(f"{pattern!r} may have no `!` and at most {MAX_WILDCARDS} wildcards")
    return _RoleRule(
        FileRole(name, responsibility),
        PathPatterns(paths),
        frozenset(word.lower() for word in words),
        frozenset(word.lower() for word in last_words),
        tuple(name + mark for name in imports for mark in "/."),
    )


def _text(key: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"`{key}` takes text of at most {MAX_TEXT_LENGTH} characters")
    return " ".join(value.split())


def _texts(key: str, value: object) -> list[str]:
    texts = (_text(key, item) for item in (value if isinstance(value, list) else [value]))
    return [text for text in texts if text]
