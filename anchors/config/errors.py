"""Why a config file could not be read whole."""

from intents.errors import AnchorsError


class Unreadable(AnchorsError):  # noqa: N818
    """Its few words are shown to people, so they hold nothing from the file."""

    @classmethod
    def at(cls, line: int) -> "Unreadable":
        return cls(f"syntax error at line {line}")
