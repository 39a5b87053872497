"""What a verification found."""

from dataclasses import dataclass, field
from enum import StrEnum

from intents.model import Intent

EXISTENCE, CONSISTENCY, NEGATIVE, REMINDER = "existence", "consistency", "negative", "reminder"


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    # Worth a look, but the evidence does not settle it.
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    status: Status
    evidence: str
    fix: str = ""
    file: str | None = None
    line: int | None = None
    # The decision that it goes against.
    opposes: Intent | None = field(default=None, compare=False, repr=False)
    # Something is gone, so `line` holds nothing that the change wrote.
    is_removal: bool = field(default=False, compare=False, repr=False)

    def as_json(self) -> dict[str, str | int | None]:
        return {
            "kind": self.kind,
            "status": self.status.value,
            "evidence": self.evidence,
            "fix": self.fix,
            "file": self.file,
            "line": self.line,
        }
