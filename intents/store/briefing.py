"""What a pack is told about the team's intents."""

from dataclasses import dataclass
from datetime import datetime

from intents.model import Intent


@dataclass(frozen=True)
class Briefing:
    intents: tuple[Intent, ...] = ()
    chat_last_heard: datetime | None = None
    # Older intents in force, past the limit of one briefing.
    left_out: int = 0
    # What is wrong with the repository's file of rules.
    faults: tuple[str, ...] = ()
    # Why the store could not be read, so that the file's rules are all there is.
    store_failure: str = ""

    @property
    def left_out_notice(self) -> str:
        return f"{self.left_out:,} older intents were not read" if self.left_out else ""
