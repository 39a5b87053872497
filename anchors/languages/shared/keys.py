"""A config key or an environment variable that code reads."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple


class KeySource(Enum):
    ENVIRONMENT = auto()
    # An object such as `config`, which may have been loaded from any file.
    OBJECT = auto()
    # The files that `Resolver.config_files` names.
    FRAMEWORK = auto()


class KeyRead(NamedTuple):
    key: str
    source: KeySource
    has_default: bool
    # The other keys that are read from the same object.
    beside: Sequence[str] = ()
    # Why its absence from the framework's files would be no proof.
    doubt: str = ""
