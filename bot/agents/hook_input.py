"""What an agent sends to a hook, under any of the four agents' names for it."""

import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from bot.agents.formats import Json
from bot.services.hooks.detached import read_until

_INPUT_SECONDS = 2


@dataclass(frozen=True, repr=False)
class HookInput:
    """It holds the user's prompt, so none of it is stored or logged."""

    fields: Json

    @classmethod
    def read(cls) -> "HookInput":
        received = bytearray()
        read_until(sys.stdin.fileno(), time.monotonic() + _INPUT_SECONDS, received)
        try:
            return cls(dict(json.loads(received)))
        except (ValueError, TypeError, RecursionError):
            return cls({})

    @property
    def session(self) -> str:
        return self._text("conversation_id", "session_id", "sessionId")

    @property
    def subagent(self) -> str:
        return self._text("agent_id")

    @property
    def prompt(self) -> str:
        return self._text("prompt")

    @property
    def directory(self) -> Path:
        written = self._text("cwd")
        return Path(written).resolve() if os.path.isdir(written) else Path.cwd()  # noqa: PTH112

    @property
    def tool(self) -> tuple[str, str]:
        """Its name and arguments."""
        given = self.fields.get("tool_input") or self.fields.get("toolArgs")
        arguments = given if isinstance(given, str) else json.dumps(given)
        return self._text("tool_name", "toolName"), arguments

    @property
    def must_end(self) -> bool:
        """Whether a hook has prolonged this turn already, or the user broke it off."""
        was_prolonged = self.fields.get("stop_hook_active") or self.fields.get("loop_count")
        return bool(was_prolonged) or self._text("status") in ("aborted", "error")

    def _text(self, *names: str) -> str:
        values = (self.fields.get(name) for name in names)
        return next((value for value in values if value and isinstance(value, str)), "")
