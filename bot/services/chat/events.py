"""What happens in chat, in terms that are the same on every platform."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from intents.model import Pointer

# Slack's own limit. A longer message is not read at all: half of it could mean the opposite.
MAX_MESSAGE_CHARACTERS = 40_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    pointer: Pointer
    # Plain, Markdown-like text. It lives here and nowhere else, so it stays out of repr.
    text: str = field(repr=False)
    sent_at: datetime
    author: str | None = field(default=None, repr=False)
    edited_at: datetime | None = None
    # Given again, without what came before it, only so that what follows is understood.
    is_only_context: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Deletion:
    pointer: Pointer


@dataclass(frozen=True, slots=True, kw_only=True)
class ThumbsUp:
    """A person's approval of the message that the pointer names."""

    pointer: Pointer
    author: str = field(repr=False)
    at: datetime

    @property
    def own_pointer(self) -> Pointer:
        """A reaction has no id. All thumbs on one message share this one, so they count once."""
        return replace(self.pointer, message=f"{self.pointer.message}:+1")


Event = Message | Deletion | ThumbsUp
