"""What a forge is shown to let us in."""

from dataclasses import dataclass, field
from typing import Protocol


class Credential(Protocol):
    def token(self) -> str:
        """One that will outlast a fetch. Raises ForgeError."""

    def discard(self, token: str) -> bool:
        """The forge turned this one down. True if `token` will now give another."""


@dataclass(frozen=True)
class FixedToken:
    value: str = field(repr=False)

    def token(self) -> str:
        return self.value

    def discard(self, token: str) -> bool:
        return False
