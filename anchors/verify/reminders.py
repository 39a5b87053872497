"""The decisions whose files a branch left alone."""

from collections.abc import Collection, Iterable, Iterator

from anchors.pack.binding import Binding
from anchors.verify.report import REMINDER, Finding, Status
from anchors.verify.wording import described, how_to_drop
from intents.model import Action, Intent, State

_SHOWN_PLACES = 3


def asks_for_work(intent: Intent) -> bool:
    """Git already has what is recorded, and leaving files alone is how a ban or a rule is kept."""
    is_passive = intent.standing or intent.decision.action in (Action.AVOID, Action.KEEP)
    return intent.state is not State.RECORDED and not is_passive


def reminders(bindings: Iterable[Binding], changed: Collection[str]) -> Iterator[Finding]:
    for binding in bindings:
        files = binding.files
        is_owed = asks_for_work(binding.intent) and not binding.is_far
        if files and is_owed and not any(path in changed for path in files):
            places = ", ".join(map(str, binding.places[:_SHOWN_PLACES]))
            yield Finding(
                REMINDER,
                Status.UNKNOWN,
                f"{described(binding.intent)} is about {places}, which this change leaves alone",
                f"See whether {files[0]} should follow it.{how_to_drop(binding.intent)}",
                files[0],
                1,
            )
