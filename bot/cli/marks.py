"""How `anchors doctor` marks a finding. Only FAIL makes it exit 1."""

import click

from bot.services.chat.door import DoctorCheck


class NextStep(DoctorCheck):
    """Nothing is wrong, and there is more to set up."""


class Caution(DoctorCheck):
    """It works today."""


def mark_of(check: DoctorCheck) -> str:
    if isinstance(check, NextStep):
        return click.style("next", fg="cyan")
    if isinstance(check, Caution):
        return click.style("warn", fg="yellow")
    return click.style("ok  ", fg="green") if check.ok else click.style("FAIL", fg="red")
