"""An organisation's repositories, with signs of what has changed in each, in neutral terms."""

import re
from dataclasses import dataclass, field
from datetime import datetime

_PATH = re.compile(r"(?:(?!\.+/)[\w.-]{1,255}/){0,20}(?!\.+$)[\w.-]{1,255}", re.ASCII)


@dataclass(frozen=True, slots=True, kw_only=True)
class Listed:
    # The forge's own, which outlives a rename or a transfer.
    id: int
    # Below the organisation.
    path: str
    is_archived: bool
    is_fork: bool
    # Differs after a push. None while the forge would not show one.
    pushes: str | None
    # No pull request has changed since. None where there is none to tell of.
    pulls_changed_at: datetime | None


@dataclass(slots=True)
class Listing:
    repositories: dict[int, Listed] = field(default_factory=dict)
    # Why some may be missing.
    problem: str | None = None


def path_below(organization: str, full_path: str) -> str | None:
    """None if it lies elsewhere, or could not be part of an address."""
    start, path = full_path[: len(organization) + 1], full_path[len(organization) + 1 :]
    return path if start.lower() == f"{organization.lower()}/" and _PATH.fullmatch(path) else None
