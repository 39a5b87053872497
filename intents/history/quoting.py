"""The other commits that a message speaks of: those that it reverts, and those that it squashed."""

import re
from collections.abc import Mapping
from textwrap import dedent

_REVERTED_ID = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
_REVERTED_SUBJECT = re.compile(r'(Revert|Reapply):? "(.*)"(?: \(#\d+\))?', re.IGNORECASE)
_SQUASHED = re.compile(r"^Squashed commit of the following:$", re.MULTILINE)
_BULLET = "\n\n* "
_LOG_ENTRY = re.compile(
    r"^commit ([0-9a-f]{40,64}).*\n(?:\w+: .*\n)+((?:\n| {4}.*\n?)*)", re.MULTILINE
)


def squashed_messages(message: str) -> dict[str, str]:
    """What `git merge --squash` lists, by commit id and newest first."""
    heading = _SQUASHED.search(message)
    entries = _LOG_ENTRY.findall(message, heading.end()) if heading else []
    return {commit_id: dedent(text).strip() for commit_id, text in entries}


def split_squash(message: str) -> tuple[str, dict[str, str]]:
    """A squash's own words, and the messages that it lists, newest first."""
    if listed := squashed_messages(message):
        return _SQUASHED.split(message)[0], listed
    title, *bullets = message.split(_BULLET)
    # GitHub's list reads well enough as one body, unless a part of it takes back another.
    if any(map(is_reverting, bullets)):
        return title, {f"#{place}": text for place, text in enumerate(reversed(bullets))}
    return message, {}


def is_reverting(message: str) -> bool:
    return bool(_REVERTED_ID.search(message) or _REVERTED_SUBJECT.fullmatch(_subject(message)))


def reverted_ids(messages: Mapping[str, str]) -> set[str]:
    """Those that a later one reverts. The messages are by commit id, newest first.

    A revert that is reverted is among them, and so is its target: the newest speaks for both.
    """
    ids = list(messages)
    found: set[str] = set()
    for place, message in enumerate(messages.values()):
        if not is_reverting(message):
            continue
        named = tuple(_REVERTED_ID.findall(message))
        targets = [each for each in ids if each.startswith(named)]
        if not targets:
            # A rebase changes the ids, and leaves the messages as they were.
            subjects = _reverted_subjects(message)
            targets = [each for each in ids[place + 1 :] if _subject(messages[each]) in subjects][
                :1
            ]
        found.update(targets)
    return found


def _reverted_subjects(message: str) -> tuple[str, ...]:
    found = _REVERTED_SUBJECT.fullmatch(_subject(message))
    if found is None:
        return ()
    return (f'Revert "{found[2]}"',) if found[1].lower() == "reapply" else (found[2],)


def _subject(message: str) -> str:
    return message.strip().partition("\n")[0].strip()
