"""A list of decisions, as replies and `anchors intents` give it. It needs no store."""

from collections.abc import Sequence

from bot.services.reports.intent_lines import IntentLines
from bot.services.reports.report import Line, Report
from bot.services.reports.wording import Wording
from intents.model import Intent, State
from intents.placed import PlacedDecision, by_decision


def intents_report(title: str, intents: Sequence[Intent], say: Wording) -> Report:
    """One line for each decision that the intents are places of."""
    lines = IntentLines(say)

    def line(placed: PlacedDecision) -> Line:
        is_unnamed = placed.lead.state is State.UNNAMED
        return lines.unnamed_line(placed) if is_unnamed else lines.status_line(placed)

    return Report(title, tuple(lines.by_branch(by_decision(intents), line)))
