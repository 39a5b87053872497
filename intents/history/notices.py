"""Says what a sync could not see, and which limits it reached."""

from collections.abc import Iterator
from pathlib import Path

from intents.git import current_branch, git, is_shallow
from intents.history.commits import MAX_COMMITS_PER_BRANCH, MAX_MESSAGE_CHARACTERS
from intents.history.records import MAX_FILES, Poll, Survey


def sync_notices(directory: Path, survey: Survey, poll: Poll) -> Iterator[str]:
    if is_shallow(directory):
        yield "this shallow clone may lack commits and merges; run `git fetch --unshallow`"
    if survey.lacks_trunk:
        standing_in = "".join(f", so {name} stands in for it" for name in survey.long_lived)
        yield f"no default branch was found{standing_in}; fetch it, or name it in long_lived"
    strays = ("rev-list", "--max-count=1", "HEAD", "--not", "--branches", "--remotes", "--")
    if current_branch(directory) is None and git(directory, *strays):
        yield "HEAD is detached, and its commits that no branch holds were not read"
    read = {**survey.unmerged, **survey.arrived}
    for name, commits in sorted(read.items()):
        if len(commits) >= MAX_COMMITS_PER_BRANCH:
            yield f"only the newest {MAX_COMMITS_PER_BRANCH:,} commits of {name} were read"
    by_id = {commit.id: commit for commits in read.values() for commit in commits}
    long = [each.id for each in by_id.values() if len(each.message) >= MAX_MESSAGE_CHARACTERS]
    if long:
        yield f"only {MAX_MESSAGE_CHARACTERS:,} characters were read of {_some(long)}"
    if wide := [each.id for each in by_id.values() if len(each.files) > MAX_FILES]:
        yield f"intents name only the first {MAX_FILES} files of {_some(wide)}"
    for number, found in poll.intents.items():
        if any(len(intent.files) >= MAX_FILES for intent in found):
            yield f"only the first {MAX_FILES} files of pull request {number} were read"


def _some(commit_ids: list[str]) -> str:
    others = f" and {len(commit_ids) - 1:,} more" if commit_ids[1:] else ""
    return f"commit {commit_ids[0][:8]}{others}"
