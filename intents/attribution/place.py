"""What attribution knows of one repository."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from intents.match.key_index import KeyIndex
from intents.match.subject import Names


@dataclass(frozen=True)
class Activity:
    committed_at: datetime
    files: Names


@dataclass(frozen=True, kw_only=True)
class KnownRepository:
    name: str
    # `host/path`, to recognise links to its pull requests.
    remote: str | None = None
    branches: frozenset[str] = frozenset()
    # From the default branch.
    names: Names = field(default_factory=Names)
    keys: KeyIndex | None = None
    pull_requests: Mapping[int, str] = field(default_factory=dict)
    # Short-lived branches with recent commits.
    activity: Mapping[str, Activity] = field(default_factory=dict)

    def branch_called(self, typed: str) -> str | None:
        """The branch as git spells it."""
        if typed in self.branches:
            return typed
        return next((name for name in sorted(self.branches) if name.lower() == typed.lower()), None)
