"""`/anchors verify BRANCH`: the pushed branch, against the intents that the caller may see."""

import logging
import threading
from collections.abc import Sequence

from anchors.verify.report import Finding, Status
from bot.services.chat.caller import Caller, visible_channels
from bot.services.chat.catalog import Catalog
from bot.services.code.rules import merged, rules_of
from bot.services.reports.report import CodeSpan, Line, Report, Section
from bot.services.reports.wording import CommandError, Wording
from bot.services.repositories import WatchedRepository
from intents.errors import AnchorsError
from intents.history.branches import list_branches
from intents.store.queries import Scope
from intents.store.store import Store

MAX_FINDINGS = 10
# Each door answers on four threads, and `status` must not wait behind these.
MAX_AT_ONCE = 2

logger = logging.getLogger(__name__)


class BranchCheck:
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store = store
        self._catalog = catalog
        self._room = threading.Semaphore(MAX_AT_ONCE)

    def report(self, caller: Caller, typed: str, say: Wording) -> Report:
        branches = self._branches(caller, typed)
        if not self._room.acquire(blocking=False):
            raise CommandError("verify_busy")
        try:
            results = [(r, self._findings(caller, r, name, tip, say)) for r, name, tip in branches]
        finally:
            self._room.release()
        statuses = [each.status for _, findings in results for each in findings]
        failed, unknown = statuses.count(Status.FAIL), statuses.count(Status.UNKNOWN)
        title = say("verify_title", branch=branches[0][1], failed=failed, unknown=unknown)
        sections = (
            Section(
                f"{repository.name} @ {tip[:9]}",
                tuple(_line(each, say) for each in findings[:MAX_FINDINGS]),
            )
            for (repository, findings), (_, _, tip) in zip(results, branches, strict=True)
        )
        hidden = sum(len(findings[MAX_FINDINGS:]) for _, findings in results)
        return Report(title, tuple(sections), (say("verify_more", count=hidden),) if hidden else ())

    def _branches(self, caller: Caller, typed: str) -> list[tuple[WatchedRepository, str, str]]:
        """Its name and tip in each repository that one of the caller's channels is about."""
        known = self._store.channels.known()
        channels = [c for c in known if caller.channels is None or c.key in caller.channels]
        if not channels:
            raise CommandError("no_channels")
        allowed = set().union(*map(self._catalog.mapped_to, channels))
        places = {place.name: place for place in self._catalog.known.places}
        found = [
            (repository, branch.name, branch.tip)
            for repository in self._catalog.repositories
            if repository.name in allowed & places.keys()
            and (name := places[repository.name].branch_called(typed))
            for branch in list_branches(repository.directory)
            if branch.name == name
        ]
        if not found:
            raise CommandError("unknown_branch")
        return found

    def _findings(
        self, caller: Caller, repository: WatchedRepository, branch: str, tip: str, say: Wording
    ) -> Sequence[Finding]:
        # The parsers load only in a daemon that is asked to verify.
        from bot.services.code.verification import VerifyRequest, verify

        store = self._store
        scope = Scope(channels=visible_channels(caller, store), repository=repository.name)
        intents = [i for i in store.queries.reaching(scope, branch, say.now) if not i.is_held_back]
        request = VerifyRequest(repository.directory, config=self._catalog.config, commit=tip)
        try:
            return verify(
                request, merged(intents, rules_of(repository.directory, say.now).intents), say.now
            )
        except AnchorsError as error:
            # The cause may name a path of the daemon's host.
            logger.error("cannot verify a branch of %s: %s", repository.name, error)
            raise CommandError("verify_failed") from None


def _line(finding: Finding, say: Wording) -> Line:
    label = f"{say(f'verify_{finding.status}')} · {say(f'verify_{finding.kind}')}"
    place = (CodeSpan(f"{finding.file}:{finding.line}"),) if finding.file else ()
    # Chat gets plain text, in which a backquote is only noise.
    return Line((label, *place, f"{finding.evidence}. {finding.fix}".replace("`", "").strip()))
