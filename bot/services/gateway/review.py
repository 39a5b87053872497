"""One request's two checks: of its pack before inference, and of the reply's code after."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from anchors.pack.model import Mode
from anchors.verify.report import Finding, Status
from bot.services.edits.tool_calls import ToolCall
from bot.services.gateway.given_pack import VERSION, GivenPack
from bot.services.gateway.open_branch import BranchSnapshot
from bot.services.gateway.refusal import RefusalError, VerificationReport
from bot.services.gateway.reply_checks import REPLY, check_answers
from bot.services.gateway.reply_code import Answer
from bot.services.gateway.snapshots import Snapshots
from bot.services.operations.counts import (
    GATEWAY_REQUESTS,
    GATEWAY_STALE,
    Counts,
    verification_counts,
)
from intents.model import Clock

T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class RequestSubject:
    """What a request says that it is about."""

    repository: str | None = None
    branch: str | None = None
    pack: object = None
    # Those of the conversation so far.
    calls: Sequence[ToolCall] = ()


class Review:
    """Both steps raise RefusalError, with status 422 for a failure."""

    def __init__(
        self, snapshots: Snapshots, counts: Counts, clock: Clock, subject: RequestSubject
    ) -> None:
        self._snapshots, self._counts, self._clock = snapshots, counts, clock
        self._given = None if subject.pack is None else GivenPack(subject.pack)
        self._repository, self._earlier = subject.repository, subject.calls
        self._branch = subject.branch or (self._given.branch if self._given else None)
        self._began = time.monotonic()

    async def pack(self) -> str:
        """The text for the prompt."""
        text, self._version, self._before = await self._use(self._check_pack, self._began)
        if _failures(self._before):
            await self._count({GATEWAY_STALE: 1})
            raise _refusal("stale_pack", self._before, [each.as_json() for each in self._before])
        return text

    async def verify(self, answers: Sequence[Answer]) -> VerificationReport:
        def check(snapshot: BranchSnapshot) -> tuple[str, list[list[Finding]]]:
            found = check_answers(snapshot, answers, self._earlier)
            return snapshot.rendered.pack.anchor_version, found

        version, by_choice = await self._use(check, self._began)
        if any(map(_failures, by_choice)):
            # While the model wrote, the name may have been added, or the decision dropped.
            version, by_choice = await self._use(check, time.monotonic())
        findings = [finding for choice in by_choice for finding in choice]
        has_failed = bool(_failures(findings))
        counts = verification_counts((f.kind, f.status) for f in findings if f.kind != REPLY)
        await self._count(counts | {GATEWAY_STALE: int(has_failed and version != self._version)})
        report: list[Mapping[str, object]] = [finding.as_json() for finding in self._before]
        for place, choice in enumerate(by_choice):
            report += ({**finding.as_json(), "choice": place} for finding in choice)
        if has_failed:
            raise _refusal("verification_failed", findings, report)
        return report

    def _check_pack(self, snapshot: BranchSnapshot) -> tuple[str, str, list[Finding]]:
        pack = snapshot.rendered.pack
        if self._given:
            return self._given.text, pack.anchor_version, self._given.check(snapshot)
        built = Finding(VERSION, Status.PASS, f"the pack is current: {pack.anchor_version}")
        if pack.mode is Mode.SAFE:
            cause = f"the pack is in safe mode: {pack.reason}"
            built = Finding(VERSION, Status.UNKNOWN, cause, "see the gateway's log")
        elif pack.reason:
            built = Finding(VERSION, Status.UNKNOWN, pack.reason, "see the gateway's log")
        return snapshot.rendered.text, pack.anchor_version, [built]

    async def _use(self, work: Callable[[BranchSnapshot], T], since: float) -> T:
        return await self._snapshots.use(self._repository, self._branch, work, since)

    async def _count(self, counts: Mapping[str, int]) -> None:
        await asyncio.to_thread(self._counts.add, {GATEWAY_REQUESTS: 1, **counts}, self._clock())


def _failures(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.status is Status.FAIL]


def _refusal(code: str, findings: Sequence[Finding], report: VerificationReport) -> RefusalError:
    first, *others = _failures(findings)
    more = f" (and {len(others)} more in verification_report)" if others else ""
    return RefusalError(422, code, first.evidence + more, first.fix, report)
