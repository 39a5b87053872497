"""Holds an agent's edits to the team's decisions: before each, and at the end of its turn."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from anchors.markup import code_span, visible
from anchors.text import text_of
from anchors.verify.report import Finding, Status
from anchors.verify.wording import why_unconfirmed
from bot.services.code.briefing import HOOK_SECONDS, ReadBriefing
from bot.services.edits.draft import MAX_FILE_LENGTH, Draft
from bot.services.edits.file_edits import Copy, FileEdit, MisfitError
from bot.services.edits.tool_calls import ToolCall, effects_of
from bot.services.hooks.agent_memory import SessionFile, newsworthy, reminder
from bot.services.hooks.checkout import WorkTree
from bot.services.hooks.concern import bound_to, may_go_against
from bot.services.hooks.detached import Errand, short_cause
from bot.services.hooks.reply import HookReply
from bot.services.hooks.turn import AgentTurn
from intents.model import Intent

MAX_FINDINGS = 10
MAX_FINDING_LENGTH = 600

_REFUSED = "This edit was not made, because it goes against a decision of the team:"
_ONLY_A_PERSON = "Only a person can drop a decision. If the task needs this edit, tell the user."
_REFUSED_ONCE = "This edit was not made, because it goes against an unconfirmed report from chat:"
_MAY_REPEAT = (
    "The report may be wrong. If the edit is right all the same, it is let through when repeated."
)
_WARNED = "This edit may go against a decision of the team:"
_HANDED_BACK = "Changes made in this turn go against decisions of the team, or may:"
_SAID_ONCE = "This is said once. A change that has to stay is worth mentioning to the user."
_ABOUT_THE_FILE = "# Team decisions about the file being edited"


@dataclass(frozen=True)
class Guard:
    checkout: WorkTree
    config: Path | None
    branch: str | None
    now: datetime
    # By time.monotonic.
    deadline: float
    read_briefing: ReadBriefing
    session: SessionFile
    # A subagent shares the session, but not what the session has read.
    listener: str = ""
    only_advises: bool = False

    def before_edit(self, call: ToolCall, directory: Path, *, can_remark: bool) -> HookReply:
        """`can_remark`: whether the agent reads anything but a refusal at this point."""
        return self._in_time(lambda: self._before_edit(call, directory, can_remark), can_remark)

    def after_edit(self, call: ToolCall, directory: Path) -> HookReply:
        """For agents that read remarks only now."""

        def remarks() -> HookReply:
            paths = [self._placed(directory, edit.path) or "" for edit in _edits_of(call)]
            turn = AgentTurn.load(self.session.turn_file(self.checkout.top))
            warning = self._so_far(turn) if self.only_advises else ""
            return HookReply(_joined(warning, self._about_files(self._intents, paths)))

        return self._in_time(remarks, can_remark=True)

    def at_stop(self) -> HookReply:
        """The note of a turn is used once, so however the agent answers, this cannot loop."""

        def hand_back() -> HookReply:
            file = self.session.turn_file(self.checkout.top)
            turn = AgentTurn.load(file)
            file.unlink(missing_ok=True)
            text = self._so_far(turn)
            return HookReply(text, bool(text) and not self.only_advises)

        return self._in_time(hand_back, can_remark=False)

    def _in_time(self, work: Callable[[], HookReply], can_remark: bool) -> HookReply:
        reply = Errand(work).result(self.deadline)
        if isinstance(reply, HookReply):
            return reply
        text = f"Edits are not being checked against the team's decisions: {short_cause(reply)}."
        is_told = can_remark and self.session.is_first("failure", self.listener)
        return HookReply(text * is_told, failure=str(reply))

    def _before_edit(self, call: ToolCall, directory: Path, can_remark: bool) -> HookReply:
        draft = self._draft(call, directory)
        intents = self._intents if draft.written else ()
        findings: list[Finding] = []
        if intents and any(
            may_go_against(intents, path, self._text(path) or "", text or "")
            for path, text in draft.written.items()
        ):
            from bot.services.hooks.objections import against_edit

            findings = against_edit(self.checkout.top, self.config, intents, draft)
        if not self.only_advises:
            if failed := [each for each in findings if each.status is Status.FAIL]:
                return HookReply(_listed(_REFUSED, failed, _ONLY_A_PERSON), blocks=True)
            reported = [f for f in findings if f.opposes and why_unconfirmed(f.opposes)]
            if untold := list(filter(self._is_first_refusal, reported)):
                return HookReply(_listed(_REFUSED_ONCE, untold, _MAY_REPEAT), blocks=True)
            # It was repeated and let through, so the end of the turn does not raise it again.
            self._untold(reported)
        if not can_remark:
            return HookReply()
        warning = _listed(_WARNED, self._untold(findings))
        return HookReply(_joined(warning, self._about_files(intents, draft.written)))

    def _so_far(self, turn: AgentTurn | None) -> str:
        top = self.checkout.top
        if turn is None or turn.is_as_it_began(top) or not self._intents:
            return ""
        from bot.services.hooks.objections import against_turn

        findings = against_turn(top, self.config, self._intents, turn)
        return _listed(_HANDED_BACK, self._untold(findings, turn), _SAID_ONCE)

    def _is_first_refusal(self, finding: Finding) -> bool:
        return self.session.is_first("refusal", finding.file, finding.fix, self.listener)

    def _untold(self, findings: Sequence[Finding], turn: AgentTurn | None = None) -> list[Finding]:
        """A doubt is raised once in a session. A sure fault is raised again in a later turn."""

        def is_first(finding: Finding) -> bool:
            began = turn.began if turn and finding.status is Status.FAIL else None
            return self.session.is_first(finding.status, finding.file, finding.fix, began)

        return list(filter(is_first, findings))

    def _about_files(self, intents: Sequence[Intent], paths: Collection[str]) -> str:
        bound = bound_to(newsworthy(intents).values(), paths)
        untold = (each for each in bound if self.session.is_first(each.tag, self.listener))
        return reminder(_ABOUT_THE_FILE, untold)

    @cached_property
    def _intents(self) -> Sequence[Intent]:
        return self.read_briefing(self.branch, self.now, HOOK_SECONDS).intents

    def _draft(self, call: ToolCall, directory: Path) -> Draft:
        draft = Draft(self._text)
        try:
            for edit in _edits_of(call):
                if path := self._placed(directory, edit.path):
                    source = (
                        self._placed(directory, edit.source) if isinstance(edit, Copy) else path
                    )
                    draft.apply(edit, path, source)
        except MisfitError:
            # The agent's tool will most likely refuse it. If not, the end of the turn sees it.
            return Draft(self._text)
        return draft

    def _placed(self, directory: Path, written: str) -> str | None:
        """From the top of the work tree, with links followed as the tool would. None outside it."""
        path = Path(os.path.realpath(directory / written.replace("\0", "")))
        top = self.checkout.top
        is_inside = top in path.parents and ".git" not in path.relative_to(top).parts
        return str(path.relative_to(top)) if is_inside else None

    def _text(self, path: str) -> str | None:
        file = self.checkout.top / path
        with suppress(OSError):
            if file.is_file() and file.stat().st_size <= MAX_FILE_LENGTH:
                return text_of(file.read_bytes())
        return None


def _edits_of(call: ToolCall) -> list[FileEdit]:
    return [effect for effect in effects_of(call) if isinstance(effect, FileEdit)]


def _listed(heading: str, findings: Sequence[Finding], ending: str = "") -> str:
    if not findings:
        return ""
    lines = [
        f"- {code_span(f'{each.file}:{each.line}')}:"
        f" {visible(each.evidence[:MAX_FINDING_LENGTH])}. {visible(each.fix[:MAX_FINDING_LENGTH])}"
        for each in findings[:MAX_FINDINGS]
    ]
    if rest := len(findings[MAX_FINDINGS:]):
        lines.append(f"- and {rest} more, which `anchors verify` lists")
    return "\n".join(filter(None, [heading, *lines, ending]))


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
