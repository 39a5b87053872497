"""Makes intents of commits, pull requests and reviews. Their text goes no further."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from intents.history.extract.commits import commit_decisions
from intents.history.extract.diffs import diff_decisions
from intents.history.extract.effects import cited_tags, key_effects
from intents.history.extract.pull_requests import is_thin, pull_request_decisions, review_decisions
from intents.history.forges.forge import Comment, PullRequest
from intents.history.records import MAX_FILES, Commit
from intents.history.remote import Remote
from intents.keys import Diff, PathChange
from intents.match.words import is_only_filler
from intents.model import Action, Decision, Intent, Source, State
from intents.vocabulary.vocabulary import Vocabulary

MAX_DIFF_FILES = 20

# By id, what each commit of these series does.
CommitDiffReader = Callable[[Sequence[Sequence[str]]], Mapping[str, Diff]]
# What a pull request does to these files; nothing, if git has not fetched it yet.
PullRequestDiffReader = Callable[[PullRequest, Sequence[str]], Diff]
_Stated = tuple[Decision, tuple[Decision, ...]]


@dataclass(frozen=True)
class IntentReader:
    repository: str
    remote: Remote | None
    vocabulary: Vocabulary
    now: datetime
    read_commits: CommitDiffReader
    read_pull_request: PullRequestDiffReader
    amounts: bool = False

    def commits(
        self, branch: str, commits: Sequence[Commit], lifetime: timedelta | None
    ) -> list[Intent]:
        """Oldest first. Only commits on a long-lived branch have a lifetime."""
        # A merge's message adds nothing but a branch's name, which may be a fork's.
        own = [commit for commit in reversed(commits) if not commit.is_merge]
        # On a long-lived branch, what arrived together is one piece of work.
        works: dict[datetime | None, list[str]] = {}
        for commit in (each for each in own if each.files):
            works.setdefault(commit.reached_at if lifetime else None, []).append(commit.id)
        diffs = self.read_commits(list(works.values()))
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
                effects=effects,
            )
            for commit in own
            for decision, effects in self._read_commit(commit, diffs.get(commit.id, Diff()))
        ]

    def _read_commit(self, commit: Commit, diff: Diff) -> list[_Stated]:
        effects = key_effects(diff.settings, self.vocabulary, amounts=self.amounts)
        return _with_effects(self._decisions(commit, diff), effects + cited_tags(commit.message))

    def _decisions(self, commit: Commit, diff: Diff) -> list[Decision]:
        """From the message or, if that names nothing ("wip"), from a small commit's diff."""
        stated = commit_decisions(commit.message, self.vocabulary)
        # "Update config" says less than the setting that it changes.
        is_told = any(not (diff.settings and is_only_filler(d)) for d in stated if d.is_named)
        if is_told or not 0 < len(commit.files) <= MAX_DIFF_FILES:
            return stated
        return diff_decisions(diff, self.vocabulary) or stated

    def pull_request(
        self,
        pull: PullRequest,
        changes: Sequence[PathChange],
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
            diff = self.read_pull_request(pull, files)._replace(files=changes)
            stated += diff_decisions(diff, self.vocabulary)
        # What it does to settings is known from its commits.
        cited = cited_tags(f"{pull.title}\n{pull.description or ''}")
        own = [
            replace(intent(each, Source.PULL_REQUEST, written_at, pull.link), effects=effects)
            for each, effects in _with_effects(stated, cited)
        ]
        return own + [
            intent(
                each, Source.REVIEW, review.written_at, f"{pull.link}#{review.anchor}", review.file
            )
            for review in reviews
            for each in review_decisions(review.body, self.vocabulary)
        ]


def _with_effects(decisions: Sequence[Decision], effects: Sequence[Decision]) -> list[_Stated]:
    """The main decision carries them."""
    if not effects:
        return [(decision, ()) for decision in decisions]
    main, *others = decisions or [Decision(Action.UPDATE)]
    return [(main, tuple(effects)), *((other, ()) for other in others)]
