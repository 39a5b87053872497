"""Verifies a reply's code, and fails it only where the rest of the reply leaves no doubt."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from anchors.changes.change import Change
from anchors.index.snapshot import Snapshot as Files
from anchors.languages.registry import is_code
from anchors.verify.checks import Checks
from anchors.verify.project import Project
from anchors.verify.report import Finding, Status
from anchors.verify.snippets import Snippet, check_snippets, placed, verify_snippets
from bot.services.edits.tool_calls import ToolCall
from bot.services.gateway.open_branch import BranchSnapshot
from bot.services.gateway.proposal import Proposal
from bot.services.gateway.reply_code import Answer, snippets_in
from bot.services.gateway.reply_doubts import Doubts

REPLY = "reply"
# Of all choices together: about 50,000 tokens.
MAX_VERIFIED_CHARACTERS = 200_000
MAX_VERIFIED_BLOCKS = 200

logger = logging.getLogger(__name__)


def check_answers(
    snapshot: BranchSnapshot, answers: Sequence[Answer], earlier: Sequence[ToolCall] = ()
) -> list[list[Finding]]:
    """`earlier` has the tool calls of the conversation so far."""
    if sum(answer.length for answer in answers) > MAX_VERIFIED_CHARACTERS:
        return [[_unchecked(f"the reply is over {MAX_VERIFIED_CHARACTERS:,} characters")]]
    return [_guarded(snapshot, answer, earlier) for answer in answers or [Answer("")]]


def _guarded(
    snapshot: BranchSnapshot, answer: Answer, earlier: Sequence[ToolCall]
) -> list[Finding]:
    try:
        return list(dict.fromkeys(_check_answer(snapshot, answer, earlier)))
    except Exception:
        # A bug in the checks must not fail a reply that took minutes to write.
        logger.exception("could not verify a reply")
        return [_unchecked("the checks broke off; the gateway's log says where")]


def _check_answer(
    snapshot: BranchSnapshot, answer: Answer, earlier: Sequence[ToolCall]
) -> Iterator[Finding]:
    proposal = Proposal(snapshot.files, answer.calls)
    said = (_placed(snippet, snapshot) for snippet in snippets_in(answer.text))
    snippets = [each for each in said if not proposal.takes_out(each.text)] + proposal.pieces
    yield from (_unchecked(each.cause) for each in proposal.unread)
    if len(snippets) > MAX_VERIFIED_BLOCKS:
        yield _unchecked(f"the reply has over {MAX_VERIFIED_BLOCKS} code blocks")
        snippets = []
    elif not snippets and not answer.calls:
        yield Finding(REPLY, Status.UNKNOWN, "the reply has no fenced code to check")
    for language in sorted({each.language[:20] for each in snippets if not each.is_code} - {""}):
        yield _unchecked(f"a block of {language} was not checked as code")
    findings: Sequence[Finding] = ()
    if proposal.written:
        findings = _verified_writes(snapshot, proposal, snippets)
    elif snippets:
        findings = verify_snippets(snapshot.code, snippets, snapshot.rendered.bindings)
        findings = findings or [_unchecked("no block is in a known language")]
    doubts = Doubts(snippets, proposal, earlier)
    for finding in findings:
        if finding.status is Status.FAIL and (doubt := doubts.about(finding)):
            yield replace(
                finding, status=Status.UNKNOWN, evidence=f"{finding.evidence}; but {doubt}"
            )
        else:
            yield finding


def _verified_writes(
    snapshot: BranchSnapshot, proposal: Proposal, snippets: Sequence[Snippet]
) -> Sequence[Finding]:
    """As `anchors verify` would, once the calls had run."""
    after = proposal.files()
    origins = {path: proposal.origins.get(path, path) for path in proposal.written}
    checks = Checks([binding.intent for binding in snapshot.rendered.bindings])
    change = Change(snapshot.files, after, origins)
    checked = checks.check_change(change, snapshot.index_settings, snapshot.code.roles)
    read = set(filter(is_code, checked))
    check_snippets(checks, Project(after), snippets)
    return [*placed(checks.findings()), *_passed_over(after, read)]


def _passed_over(after: Files, read: set[str]) -> Iterator[Finding]:
    for path, content in after.overlay.items():
        if content is not None and path not in read:
            yield replace(_unchecked("this file was not checked as code"), file=path)


def _placed(snippet: Snippet, snapshot: BranchSnapshot) -> Snippet:
    """A bare name such as `routes.ts` does not say which folder is meant."""
    if not snippet.path or "/" in snippet.path or snippet.path in snapshot.code.index.paths:
        return snippet
    return Snippet(snippet.text, snippet.path.rpartition(".")[2]) if snippet.is_code else snippet


def _unchecked(cause: str) -> Finding:
    return Finding(REPLY, Status.UNKNOWN, cause, "run `anchors verify` once the code is written")
