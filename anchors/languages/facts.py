"""What one file says, whatever its path and whatever the rest of the repository holds."""

import hashlib
from typing import NamedTuple

MAX_SIGNATURE_LENGTH = 200
MAX_SUMMARY_LENGTH = 120
# As an imported name: everything that the module exports.
STAR = "*"
# The one value that a module may export without a name.
DEFAULT = "default"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


class Symbol(NamedTuple):
    # A method is `Class.method`.
    name: str
    # function, class, method, property, interface, type, enum, namespace, constant or variable.
    kind: str
    # In canonical layout, without bodies, comments or values, but of any length.
    declaration: str
    line: int
    end_line: int
    exported: bool

    @property
    def signature(self) -> str:
        return shortened(self.declaration, MAX_SIGNATURE_LENGTH)

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.declaration.encode()).hexdigest()


class Import(NamedTuple):
    # As written: `..models`, `@/lib/redis`, `example.com/shop/cache`.
    module: str
    # What is taken from it; empty for the module itself.
    name: str
    # What this file calls it; empty if it gets no name of its own.
    alias: str
    line: int
    # The symbol that holds the import; empty at the top level.
    scope: str = ""
    # `export … from`: passed on under the alias, and not usable in this file.
    forwarded: bool = False


class Use(NamedTuple):
    """The first place where a symbol (or, with an empty scope, the top level) uses a name."""

    scope: str
    # Dotted. A receiver of known type is replaced by that type: `self.get` is `Cache.get`.
    # The result of a call stands under the callee's name: `connect.get`.
    # Any other local receiver is left out: `.get`.
    name: str
    line: int


class ConfigKey(NamedTuple):
    # Dotted, as `anchors.config` gives it: `services.redis.image`.
    name: str
    line: int


class FileFacts(NamedTuple):
    # Top-level symbols and methods, private ones too, each once, in source order.
    definitions: tuple[Symbol, ...] = ()
    imports: tuple[Import, ...] = ()
    # Pairs of public name and local name, where a module lists what it exports.
    exports: tuple[tuple[str, str], ...] = ()
    calls: tuple[Use, ...] = ()
    # Base classes, implemented interfaces and embedded types.
    extends: tuple[Use, ...] = ()
    # Types and values that are named without being called.
    references: tuple[Use, ...] = ()
    # Pairs of a variable, field or function and the type whose methods its value has.
    types: tuple[tuple[str, str], ...] = ()
    config_keys: tuple[ConfigKey, ...] = ()
    # The config keys that its symbols are given by a framework.
    keys_read: tuple[Use, ...] = ()
    # The first line of the file's doc comment.
    summary: str = ""
    # The package that it says it is in. The files of one package see one another's names.
    package: str = ""
    # Whether an error may have cost some facts. It is no check of the whole syntax.
    has_syntax_errors: bool = False

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        """The exported symbols and their public methods."""
        return tuple(symbol for symbol in self.definitions if symbol.exported)
