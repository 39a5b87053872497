"""What an API token may read, as its holder is told by `GET /v1/token`."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from intents.store.decision_json import checked, optional, text, texts
from intents.store.registered import Registered


@dataclass(frozen=True)
class Access:
    name: str
    expires_at: datetime | None
    repositories: Registered

    def to_json(self) -> dict[str, Any]:
        known = self.repositories
        return {
            "name": self.name,
            "expires_at": optional(datetime.isoformat, self.expires_at),
            "repositories": [
                {"name": name, "remote": known[name], "former_remotes": known.former_remotes(name)}
                for name in sorted(known)
            ],
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> Self:
        """Raises KeyError, TypeError or ValueError if it has any other shape."""
        listed = checked(list, value["repositories"])
        remotes = {text(each["name"]): optional(text, each["remote"]) for each in listed}
        former = {old: each["name"] for each in listed for old in texts(each["former_remotes"])}
        expires_at = optional(datetime.fromisoformat, value["expires_at"])
        return cls(
            text(value["name"]),
            optional(datetime.astimezone, expires_at),
            Registered(remotes, former),
        )


def token_hash(token: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
