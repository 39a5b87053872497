"""Checks a branch, a patch or some code against the repository and the team's intents."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from anchors.changes.change import Change
from anchors.changes.files import MISSING_BASE_FIX, resolve_commit
from anchors.changes.patches import change_of_patch, is_patch
from anchors.index.contents import language_of
from anchors.index.listing import locate
from anchors.index.snapshot import Snapshot
from anchors.languages.registry import TITLES, is_code
from anchors.pack.focus import path_from_top
from anchors.pack.fuse import fuse
from anchors.text import decode
from anchors.verify.checks import Checks
from anchors.verify.project import Project
from anchors.verify.reminders import asks_for_work, reminders
from anchors.verify.report import EXISTENCE, NEGATIVE, Finding, Status
from anchors.verify.rule_keys import check_rule_keys
from anchors.verify.snippets import Snippet, check_snippets, placed
from bot.services.code.briefing import PATIENT_SECONDS, ReadBriefing, missed_intents_notice
from bot.services.code.context import CodeScope, open_scope
from bot.services.code.indexing import read_index_settings
from bot.services.code.settings import load_code_settings
from intents.errors import AnchorsError, SettingsError
from intents.git import current_branch, without_credentials
from intents.model import Intent

MAX_INPUT_BYTES = 20 * 1024 * 1024
MAX_CODE_BYTES = 1024 * 1024
_SEE_THEM = "`anchors intents` lists them all."
_MEND_IT = "Until it is mended, that is not checked."
_NO_STORE = Finding(
    NEGATIVE,
    Status.UNKNOWN,
    "there is no store of intents here, so none of its decisions was checked",
    "Give this job ANCHORS_STORE and ANCHORS_STORE_TOKEN.",
)


@dataclass(frozen=True, kw_only=True)
class VerifyRequest(CodeScope):
    # Whose intents; by default the checked-out branch's.
    branch: str | None = None
    # A patch or some code, to check in place of the branch.
    given: bytes | None = field(default=None, repr=False)
    # Of that code: one of them says how to read it.
    language: str = ""
    path: str = ""


def verify_with_briefing(
    request: VerifyRequest, now: datetime, read_briefing: ReadBriefing
) -> tuple[Finding, ...]:
    """With the intents that a pack would carry. A store that is down fails nothing."""
    branch = request.branch or current_branch(request.directory)
    intents: Sequence[Intent] | str
    notes: list[Finding] = []
    try:
        told = read_briefing(branch, now, PATIENT_SECONDS)
        intents = told.intents
        if told.left_out:
            notes.append(Finding(NEGATIVE, Status.UNKNOWN, told.left_out_notice, _SEE_THEM))
        notes += [Finding(NEGATIVE, Status.UNKNOWN, fault, _MEND_IT) for fault in told.faults]
        if told.store_failure:
            notes.append(_unavailable(without_credentials(told.store_failure)))
    except SettingsError:
        raise
    except AnchorsError as error:
        intents = without_credentials(str(error))
    return verify(request, intents, now, [*notes, *_blind_spots(request, branch, intents)])


def with_missing_store(findings: Sequence[Finding]) -> Sequence[Finding]:
    """In CI, a store that was never set up must not look like a team without decisions."""
    return [*(f for f in findings if (f.kind, f.status) != (NEGATIVE, Status.PASS)), _NO_STORE]


def missed_intents(findings: Sequence[Finding]) -> bool:
    """Whether the intents could not be had, as against a doubt about some line."""
    return any(
        (each.kind, each.status, each.file, each.line) == (NEGATIVE, Status.UNKNOWN, None, None)
        for each in findings
    )


def _blind_spots(
    request: VerifyRequest, branch: str | None, intents: Sequence[Intent] | str
) -> Iterator[Finding]:
    """What would otherwise pass unchecked, and without a word."""
    directory = request.directory
    if notice := missed_intents_notice(request.config):
        yield Finding(NEGATIVE, Status.UNKNOWN, notice, "Or set ANCHORS_STORE.")
    if isinstance(intents, str) or (branch and any(each.branch == branch for each in intents)):
        return
    if branch is None:
        evidence = "no branch is checked out, so no branch's intents were checked"
        yield Finding(NEGATIVE, Status.UNKNOWN, evidence, "Give `--branch`.")
    elif request.branch and not any(resolve_commit(directory, p + branch) for p in ("", "origin/")):
        evidence = f"neither git nor any intent knows the branch `{branch}`"
        yield Finding(NEGATIVE, Status.UNKNOWN, evidence, "Check the spelling of `--branch`.")


def verify(
    request: VerifyRequest,
    intents: Sequence[Intent] | str,
    now: datetime,
    notes: Sequence[Finding] = (),
) -> tuple[Finding, ...]:
    """Takes the intents, or the reason why there are none. Raises AnchorsError for bad input."""
    known = () if isinstance(intents, str) else intents
    checks = Checks(known)
    for note in notes:
        checks.note(note)
    if isinstance(intents, str):
        checks.note(_unavailable(intents))
    if snippet := _snippet(request):
        check_snippets(checks, Project(Snapshot.open(request.directory, request.commit)), [snippet])
        return placed(checks.findings())
    if request.given is None:
        change = Change.of_branch(request.directory, request.base, request.commit)
    else:
        change = change_of_patch(Snapshot.open(request.directory, request.commit), request.given)
    if change.missing_base:
        checks.note(Finding(EXISTENCE, Status.UNKNOWN, change.missing_base, MISSING_BASE_FIX))
    roles = load_code_settings(request.config).roles
    checks.check_change(change, read_index_settings(request.config), roles)
    for note in (*check_rule_keys(known, change), *_reminders(request, known, change.origins, now)):
        checks.note(note)
    return checks.findings()


def _unavailable(cause: str) -> Finding:
    evidence = f"intents are unavailable: {cause}"
    return Finding(NEGATIVE, Status.UNKNOWN, evidence, "Run `anchors doctor`.")


def _snippet(request: VerifyRequest) -> Snippet | None:
    given = request.given
    if given is None:
        if request.path or request.language:
            raise AnchorsError("a path or a language describes some code, but none was given")
        return None
    if request.base:
        raise AnchorsError("a base is for checking the branch; leave it out with a patch or code")
    if len(given) > MAX_INPUT_BYTES:
        raise AnchorsError(
            f"the input is over {MAX_INPUT_BYTES >> 20} MB; check the branch instead"
        )
    if not (request.language or request.path):
        if is_patch(given) or not given.strip():
            return None
        raise AnchorsError("the input is not a patch; if it is code, give its path or its language")
    if (code := decode(given)) is None:
        raise AnchorsError("the input is not text in a known encoding; save it as UTF-8")
    snippet = Snippet(code, request.language, _from_top(request))
    if snippet.place.startswith(("/", "..")):
        raise AnchorsError(
            "the path must start here or at the top of the repository, and stay inside it"
        )
    if not (snippet.is_code or (request.path and language_of(request.path))):
        raise AnchorsError(f"only {', '.join(TITLES[:-1])} and {TITLES[-1]} can be checked")
    if len(given) > MAX_CODE_BYTES:
        raise AnchorsError(f"the code is over {MAX_CODE_BYTES >> 20} MB")
    return snippet


def _from_top(request: VerifyRequest) -> str:
    """The path starts at the current folder if its own folder is there, or else at the top."""
    here = request.directory / request.path
    if not request.path or not (Path(request.path).is_absolute() or here.parent.is_dir()):
        return request.path
    return path_from_top(locate(request.directory).root, here)


def _reminders(
    request: VerifyRequest, intents: Sequence[Intent], changed: Collection[str], now: datetime
) -> Iterator[Finding]:
    """Only these need the code index, which is slow to build in a fresh checkout."""
    # A decision without a branch concerns this one only through its code.
    has_code = any(map(is_code, changed))
    if waiting := [i for i in intents if asks_for_work(i) and (i.branch or has_code)]:
        with open_scope(request) as (code, focus, _):
            yield from reminders(fuse(code, focus, waiting, now).bindings, {*changed, *focus.paths})
