"""Makes intents of commits, pull requests and reviews. Their text goes no further."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from intents.history.commits import commit_patch
from intents.history.extract.commits import commit_decisions
from intents.history.extract.diffs import diff_decisions
from intents.history.extract.pull_requests import is_thin, pull_request_decisions, review_decisions
from intents.history.forges.forge import Comment, FileChange, PullRequest
from intents.history.records import MAX_FILES, Commit
from intents.history.remote import Remote
from intents.model import Action, Decision, Intent, Source, State
from intents.vocabulary.vocabulary import Vocabulary

MAX_DIFF_FILES = 20

# The symbols that a pull request adds and removes in these files.
SymbolReader = Callable[[PullRequest, Sequence[str]], Sequence[tuple[Action, str]]]


@dataclass(frozen=True)
class Reader:
    repository: str
    directory: Path
    remote: Remote | None
    vocabulary: Vocabulary
    now: datetime
    read_symbols: SymbolReader

    def commits(
        self, branch: str, commits: Sequence[Commit], lifetime: timedelta | None
    ) -> list[Intent]:
        """Oldest first. Only commits on a long-lived branch have a lifetime."""
        return [
            Intent(
                decision=decision,
                source=Source.COMMIT,
                repository=self.repository,
                state=State.RECORDED,
                # The author's date, because a rebase must not make old work look new.
                decided_at=min(commit.authored_at, self.now),
                expires_at=min(commit.reached_at, self.now) + lifetime if lifetime else None,
                branch=branch,
                link=self.remote.commit_link(commit.id) if self.remote else None,
                ref=commit.id,
                files=commit.files[:MAX_FILES],
            )
            for commit in reversed(commits)
            # A merge's message adds nothing but a branch's name, which may be a fork's.
            if not commit.is_merge
            for decision in self._decisions(commit)
        ]

    def _decisions(self, commit: Commit) -> list[Decision]:
        """From the message or, if that names nothing ("wip"), from a small commit's diff."""
        stated = commit_decisions(commit.message, self.vocabulary)
        if any(each.is_named for each in stated) or not 0 < len(commit.files) <= MAX_DIFF_FILES:
            return stated
        return diff_decisions(commit_patch(self.directory, commit.id), self.vocabulary) or stated

    def pull_request(
        self,
        pull: PullRequest,
        changes: Sequence[FileChange],
        reviews: Iterable[Comment],
        written_at: datetime,
    ) -> list[Intent]:
        files = tuple(change.path for change in changes)

        def intent(
            decision: Decision, source: Source, at: datetime, link: str, file: str | None = None
        ) -> Intent:
            return Intent(
                decision=decision,
                source=source,
                repository=self.repository,
                state=State.RECORDED,
                decided_at=at,
                branch=pull.tracked.branch,
                link=link,
                ref=str(pull.tracked.number),
                files=(file,) if file else files,
            )

        stated = pull_request_decisions(pull.title, pull.description, self.vocabulary)
        if is_thin(pull.description):
            patch = "".join(change.patch for change in changes)
            stated += diff_decisions(patch, self.vocabulary, self.read_symbols(pull, files))
        return [intent(each, Source.PULL_REQUEST, written_at, pull.link) for each in stated] + [
            intent(
                each, Source.REVIEW, review.written_at, f"{pull.link}#{review.anchor}", review.file
            )
            for review in reviews
            for each in review_decisions(review.body, self.vocabulary)
        ]
