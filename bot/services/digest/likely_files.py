"""Guesses which files a decision is about, from their paths and contents."""

from pathlib import Path

from anchors.roles.rules import is_test
from intents.git import GitError, default_branch_ref, git
from intents.match.subject import Names
from intents.model import Decision, words_of
from intents.vocabulary.vocabulary import Vocabulary

MAX_LIKELY_FILES = 3
SEARCH_SECONDS = 10

_NOT_CODE = (
    "*.md",
    "*.rst",
    "*.lock",
    "*-lock.*",
    "*.sum",
    "*.min.*",
    "*vendor/*",
    "*node_modules/*",
)


def likely_files(directory: Path, decision: Decision, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Files of the default branch with every word of the subject in their path or content."""
    words = words_of(decision.leaves or decision.subjects)
    holding = {word: _files_holding(directory, word) for word in words}
    paths = [
        path
        for path in set[str]().union(*holding.values())
        if all(path in holding[word] or word in path.lower() for word in words)
    ]

    def rank(path: str) -> tuple[bool, float, int, str]:
        named = Names.of([path]).share_of(decision, vocabulary)
        return is_test(path), -named, path.count("/"), path

    return tuple(sorted(paths, key=rank)[:MAX_LIKELY_FILES])


def _files_holding(directory: Path, word: str) -> set[str]:
    search = ("grep", "-z", "-l", "-i", "-I", "-F", "-e", word)
    skipped = (f":!{pattern}" for pattern in _NOT_CODE)
    try:
        ref = default_branch_ref(directory) or "HEAD"
        found = git(directory, *search, ref, "--", *skipped, timeout=SEARCH_SECONDS)
    except GitError:
        # Git fails when nothing matches, and a digest is worth sending without the guess.
        return set()
    return {entry.removeprefix(f"{ref}:") for entry in found.split("\0") if entry}
