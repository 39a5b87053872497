"""The repositories that a store knows. Hooks read them without SQLAlchemy."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self


class Registered(dict[str, str | None]):
    """Each repository's name, and its remote as `host/path`."""

    def __init__(self, remotes: Mapping[str, str | None], former: Mapping[str, str]) -> None:
        """`former` gives the name of the repository that last had each remote."""
        super().__init__(remotes)
        self._former = {remote: name for remote, name in former.items() if name in self}

    @classmethod
    def read(cls, fetch: Callable[[str, Mapping[str, Any]], Sequence[Mapping[Any, Any]]]) -> Self:
        rows = fetch("SELECT name, remote FROM repositories", {})
        former = fetch("SELECT remote, repository FROM former_remotes", {})
        return cls(
            {row["name"]: row["remote"] for row in rows},
            {row["remote"]: row["repository"] for row in former},
        )

    def only(self, is_wanted: Callable[[str], bool]) -> Self:
        return type(self)({name: self[name] for name in filter(is_wanted, self)}, self._former)

    def former_remotes(self, name: str) -> list[str]:
        return sorted(remote for remote, owner in self._former.items() if owner == name)

    def name_at(self, remote: str | None) -> str | None:
        """The repository that is at this remote, or else the one that last was."""
        wanted = (remote or "").lower()
        names = (name for name, known in self.items() if known and known.lower() == wanted)
        return next(names, None) or self._former.get(wanted)
