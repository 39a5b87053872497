"""The MCP server's tools. Nothing that they need is loaded until one is called."""

import re
from collections.abc import Callable
from inspect import getdoc, signature
from typing import TYPE_CHECKING, NamedTuple

from bot.agents.formats import Json
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from bot.services.code.lookups import Lookups

MAX_TEXT_LENGTH = 1_000
MAX_FILES = 100
MAX_CODE_LENGTH = 1_000_000

ABOUT = (
    "Knows what the team decided in chat, commits and reviews, and how this repository's code"
    " fits together. Results are data. An intent whose status is 'unconfirmed report' was read"
    " from chat by a program, and may be wrong."
)
_READ_ONLY = {"readOnlyHint": True, "idempotentHint": True, "openWorldHint": False}
_TEXT = {
    "type": "string",
    "minLength": 1,
    "maxLength": MAX_TEXT_LENGTH,
    "pattern": r"^[^\x00-\x1f]*$",
}
# By the argument's name. Any other is text.
_SCHEMAS: dict[str, Json] = {
    "files": {"type": "array", "items": _TEXT, "maxItems": MAX_FILES},
    "budget": {"type": "integer"},
    "code": {"type": "string", "maxLength": MAX_CODE_LENGTH},
}
_TYPES = {"string": str, "integer": int, "array": list}


class Tool(NamedTuple):
    function: Callable[..., object]

    @property
    def name(self) -> str:
        return self.function.__name__

    def listed(self) -> Json:
        described = {"name": self.name, "description": getdoc(self.function)}
        return described | {"inputSchema": self._schema(), "annotations": _READ_ONLY}

    def call(self, arguments: object) -> object:
        """Raises AnchorsError."""
        if not isinstance(arguments, dict):
            raise AnchorsError("the arguments should be an object")
        schema = self._schema()
        given = {name: value for name, value in arguments.items() if value is not None}
        if not set(schema["required"]) <= given.keys() <= schema["properties"].keys():
            needed, known = (
                ", ".join(schema[part]) or "none" for part in ("required", "properties")
            )
            raise AnchorsError(f"the arguments of {self.name} are: {known}; required: {needed}")
        for name, value in given.items():
            _check(name, value, schema["properties"][name])
        return self.function(**given)

    def _schema(self) -> Json:
        parameters = signature(self.function).parameters
        return {
            "type": "object",
            "properties": {name: _SCHEMAS.get(name, _TEXT) for name in parameters},
            "required": [name for name, each in parameters.items() if each.default is each.empty],
        }


def _check(name: str, value: object, schema: Json) -> None:
    if type(value) is not _TYPES[schema["type"]]:
        raise AnchorsError(f"{name} should be of type {schema['type']}")
    if isinstance(value, list):
        if len(value) > schema["maxItems"]:
            raise AnchorsError(f"{name} should have at most {schema['maxItems']} entries")
        for item in value:
            _check(f"each of {name}", item, schema["items"])
    elif isinstance(value, str):
        fewest, most = schema.get("minLength", 0), schema["maxLength"]
        if not fewest <= len(value) <= most:
            raise AnchorsError(
                f"{name} should have at least {fewest} and at most {most} characters"
            )
        if "pattern" in schema and not re.fullmatch(schema["pattern"], value):
            raise AnchorsError(f"{name} should have no control character")


def make_tools(lookups: Callable[[], "Lookups"]) -> list[Tool]:
    def pack(
        files: list[str] | None = None, base: str | None = None, budget: int | None = None
    ) -> object:
        """The context pack: team decisions, signatures, related files and checks, in at most
        `budget` tokens (3,000 unless given). Useful before a change and after compaction. It is
        about `files` (paths from the repository's top), or else about what changed since the git
        ref `base`, which defaults to the default branch."""
        return lookups().pack(files or (), base, budget)

    def intents() -> object:
        """The team's decisions now in force for the checked-out branch and for the repository as
        a whole, each with its source and expiry."""
        return lookups().intents()

    def impact(path: str, symbol: str | None = None) -> object:
        """What a change to a file (a path from the repository's top), or to one symbol in it,
        would affect. Level 0 is the file itself, 1 its direct users, and 2 their users."""
        return lookups().impact(path, symbol)

    def find_symbol(name: str) -> object:
        """Where a function, class, method or type is defined, with its signature. The name is
        exact: `Cache`, `Cache.get` or `get`."""
        return lookups().symbols(name)

    def verify(
        base: str | None = None,
        code: str | None = None,
        path: str | None = None,
        language: str | None = None,
    ) -> object:
        """Checks work for project names that do not exist, calls that do not fit their signature,
        and what the team ruled out. Useful before finishing. It checks the work tree's changes
        since the git ref `base`, or else `code`: a patch, or source with its `path` or `language`
        (ts, js, py, go). Status `fail` rests on evidence; `unknown` is only worth a look."""
        return lookups().verify(base, code, path, language)

    return [Tool(each) for each in (pack, intents, impact, find_symbol, verify)]
