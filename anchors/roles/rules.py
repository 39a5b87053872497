"""Rules about a file's path, name and imports: the team's, and the shipped ones."""

import tomllib
from collections.abc import Collection, Iterator, Sequence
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

_RULES, _HINTS = "rules.toml", "hints.toml"
_TEXT_KEYS = ("name", "responsibility")
_LIST_KEYS = ("paths", "words", "last_words", "imports")
_LEARNED_CHOICES = ("off", "confident", "all")


class FileRole(NamedTuple):
    name: str
    responsibility: str


UNKNOWN = FileRole("unknown", "")


class _Name(NamedTuple):
    path: str
    words: Sequence[str]
    # Its own folder, unless it is at the top.
    folder: Sequence[str]


class _RoleRule(NamedTuple):
    role: FileRole
    paths: PathPatterns
    words: frozenset[str]
    last_words: frozenset[str]
    # Each package followed by `/` and by `.`.
    imports: tuple[str, ...]

    def fits_name(self, name: _Name) -> bool:
        return (
            not self.last_words.isdisjoint((*name.words[-1:], *name.folder))
            or not self.words.isdisjoint((*name.words, *name.folder))
            or self.paths.fit(name.path)
        )

    def fits_imports(self, packages: Collection[str]) -> bool:
        return bool(self.imports) and any(f"{name}/".startswith(self.imports) for name in packages)


class RoleRules:
    """The team's `[[roles]]` tables, then the shipped ones. Raises AnchorsError for a bad table."""

    def __init__(self, team_tables: object = ()) -> None:
        tables = _tables(team_tables)
        self._team = _parse_rules(tables)
        # Which of the learned model's guesses a card may show.
        self.learned = next((t["learned"] for t in tables if "learned" in t), "confident")

    def role_of(self, path: str) -> FileRole:
        """By path alone: enough to tell the product from its docs, fixtures and the like."""
        return self.teams_role(path) or _first_fit(_shipped(_RULES), _name_of(path), ()) or UNKNOWN

    def teams_role(self, path: str, packages: Collection[str] = ()) -> FileRole | None:
        if not self._team:
            return None
        return _first_fit(self._team, _name_of(path)._replace(path=path), packages)

    def knows_package(self, package: str) -> bool:
        return any(rule.fits_imports([package]) for rule in (*self._team, *_shipped(_HINTS)))


def hints_about(path: str, packages: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each role that a shipped convention suggests, after the way in which it fits."""
    name = _name_of(path)
    if rule_says := _first_fit(_shipped(_RULES), name, ()):
        yield "rule", rule_says.name
    rules = (*_shipped(_RULES), *_shipped(_HINTS))
    yield "first", (_first_fit(rules, name, packages) or UNKNOWN).name
    for rule in rules:
        ways = {
            "name": not rule.last_words.isdisjoint(name.words[-1:]),
            "folder": not rule.last_words.isdisjoint(name.folder),
            "path": rule.paths.fit(name.path),
            "import": rule.fits_imports(packages),
        }
        yield from ((way, rule.role.name) for way, fits in ways.items() if fits)


def shipped_role(name: str) -> FileRole:
    rules = (rule for file in (_RULES, _HINTS) for rule in _shipped(file))
    return next(rule.role for rule in rules if rule.role.name == name and rule.role.responsibility)


@lru_cache(maxsize=20_000)
def is_test(path: str) -> bool:
    return _test_patterns().fit(plain_path(path))


def plain_path(path: str) -> str:
    language = language_for(path)
    return language.path_for_roles(path) if language else path


def _name_of(path: str) -> _Name:
    plain = plain_path(path)
    *folders, name = plain.split("/")
    words = parts_of(name.rpartition(".")[0] or name)
    return _Name(plain, words, [folder.lower() for folder in folders[-1:]])


def _first_fit(
    rules: Sequence[_RoleRule], name: _Name, packages: Collection[str]
) -> FileRole | None:
    by_name = next((rule.role for rule in rules if rule.fits_name(name)), None)
    return by_name or next((rule.role for rule in rules if rule.fits_imports(packages)), None)


@cache
def _test_patterns() -> PathPatterns:
    return next(rule.paths for rule in _shipped(_RULES) if rule.role.name == "test")


@cache
def _shipped(file: str) -> tuple[_RoleRule, ...]:
    text = Path(__file__).with_name(file).read_text(encoding="utf-8")
    rules = _parse_rules(tomllib.loads(text)["roles"])
    described = {rule.role.name: rule.role for rule in rules if rule.role.responsibility}
    return tuple(rule._replace(role=described.get(rule.role.name, rule.role)) for rule in rules)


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
