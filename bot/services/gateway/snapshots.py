"""Keeps the recently used branches open, and lends them to requests."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from bot.services.gateway.open_branch import BranchSnapshot, OpenBranch
from bot.services.gateway.refusal import RefusalError
from bot.services.repositories import WatchedRepository
from intents.errors import AnchorsError

MAX_OPEN_BRANCHES = 6

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Snapshots:
    """Use it from one event loop."""

    def __init__(
        self,
        repositories: Sequence[WatchedRepository],
        open_branch: Callable[[WatchedRepository, str | None], OpenBranch],
    ) -> None:
        self._watched = repositories
        self._open_branch = open_branch
        # The least recently used first.
        self._open: dict[tuple[str, str | None], OpenBranch] = {}

    @property
    def _repositories(self) -> dict[str, WatchedRepository]:
        return {each.name: each for each in self._watched}

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def warm_up(self) -> None:
        """Index each repository, so that no request waits for it. Raises AnchorsError."""
        for name, repository in self._repositories.items():
            if not repository.directory.exists():
                continue
            logger.info("indexing %s", name)
            try:
                asyncio.run(self._on_branch((name, None), lambda _: None, time.monotonic()))
            except (AnchorsError, RefusalError) as error:
                # Anyone in an organisation can add an empty or broken repository to it.
                if repository.forge_id is None:
                    raise
                logger.warning("cannot read %s: %s", name, error)

    async def use(
        self,
        repository: str | None,
        branch: str | None,
        work: Callable[[BranchSnapshot], T],
        since: float,
    ) -> T:
        """Run the work on a snapshot that was current at `since`, a monotonic time, or later."""
        name = self._named(repository)
        try:
            return await self._on_branch((name, branch), work, since)
        except AnchorsError as error:
            logger.warning("cannot read %s: %s", name, error)
            cause, fix = f"the gateway cannot read {name}", "see the gateway's log"
            raise RefusalError(503, "repository_unavailable", cause, fix) from None

    async def _on_branch(
        self, key: tuple[str, str | None], work: Callable[[BranchSnapshot], T], since: float
    ) -> T:
        branch = self._open.pop(key, None) or self._open_branch(self._repositories[key[0]], key[1])
        self._open[key] = branch
        branch.users += 1
        try:
            return await asyncio.wrap_future(
                branch.thread.submit(lambda: work(branch.as_of(since)))
            )
        finally:
            branch.users -= 1
            self._close_spare()

    def _close_spare(self) -> None:
        """A mistyped branch never opens, so it does not displace one that is in use."""
        opened = [key for key, branch in self._open.items() if branch.snapshot]
        for key in self._open.keys() - opened[-MAX_OPEN_BRANCHES:]:
            if not self._open[key].users:
                self._open.pop(key).close()

    def _named(self, repository: str | None) -> str:
        if repository is None and len(self._repositories) == 1:
            repository = next(iter(self._repositories))
        if repository not in self._repositories:
            cause = "no such repository is served" if repository else "no repository is named"
            fix = f"set `anchors.repository` to one of: {', '.join(self._repositories)}"
            raise RefusalError(404 if repository else 400, "unknown_repository", cause, fix)
        if not self._repositories[repository].directory.exists():
            cause, fix = f"{repository} has no mirror yet", "run `anchors sync` beside the gateway"
            raise RefusalError(503, "repository_unavailable", cause, fix)
        return repository
