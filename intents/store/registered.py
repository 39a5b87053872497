"""The repositories that a store knows. Hooks read them without SQLAlchemy."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any


class Registered(dict[str, str | None]):
    """Each repository's name, and its remote as `host/path`."""

    def __init__(
        self, fetch: Callable[[str, Mapping[str, Any]], Sequence[Mapping[Any, Any]]]
    ) -> None:
        rows = fetch("SELECT name, remote FROM repositories", {})
        super().__init__((row["name"], row["remote"]) for row in rows)
        former = fetch("SELECT remote, repository FROM former_remotes", {})
        self._former = {row["remote"]: row["repository"] for row in former}

    def name_at(self, remote: str | None) -> str | None:
        """The repository that is at this remote, or else the one that last was."""
        wanted = (remote or "").lower()
        names = (name for name, known in self.items() if known and known.lower() == wanted)
        return next(names, None) or self._former.get(wanted)
