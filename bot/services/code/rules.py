"""Reads a repository's own file of standing rules, which needs no store."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from intents.errors import AnchorsError, StoreError
from intents.git import GitError, branch_name, git_bytes, trunk_ref
from intents.model import RULES_FILE, Action, Decision, Intent
from intents.store.briefing import Briefing

_BLOB_HEADER = re.compile(rb"[0-9a-f]+ blob (\d+)\n")
_WEAKENING_WAYS = (Action.DISABLE, Action.ENABLE, Action.INCREASE)


def with_rules(read_store: Callable[[], Briefing], top: Path, now: datetime) -> Briefing:
    """The store's briefing and the file's rules. Raises StoreError only if there is neither."""
    rules = rules_of(top, now)
    try:
        stored = read_store()
    except StoreError as error:
        if not rules.intents:
            raise
        return replace(rules, store_failure=str(error))
    return replace(stored, intents=merged(stored.intents, rules.intents), faults=rules.faults)


def merged(intents: Iterable[Intent], rules: Iterable[Intent]) -> tuple[Intent, ...]:
    """A rule that is among the intents already is not repeated."""
    found = list(intents)
    standing = {_identity(intent) for intent in found if intent.standing}
    for rule in rules:
        if _identity(rule) not in standing:
            standing.add(_identity(rule))
            found.append(rule)
    return tuple(found)


def rules_of(top: Path, now: datetime) -> Briefing:
    """Only the default branch's file was reviewed, so any other can add rules and lift none."""
    faults = []
    try:
        own = own_rules_file(top)
    except AnchorsError as error:
        own, faults = b"", [str(error)]
    trunk, reviewed = _reviewed_file(top)
    if not (own or reviewed):
        return Briefing(faults=tuple(faults))
    from intents.rules_file import UNDATED, read_rules

    accepted = read_rules(reviewed)
    proposed = accepted if own == reviewed else read_rules(own)
    faults += [f"{RULES_FILE}: {fault}" for fault in proposed.faults]
    faults += [f"{RULES_FILE} on {trunk}: {f}" for f in accepted.faults if f not in proposed.faults]
    rules = [replace(rule, decided_at=min(rule.decided_at, now)) for rule in accepted.intents]
    # A later decision overrules an earlier one, so these count as the earliest.
    known = set(map(_identity, rules))
    added = (replace(r, decided_at=UNDATED) for r in proposed.intents if _identity(r) not in known)
    harmless = (rule for rule in added if not _needs_review(rule.decision))
    return Briefing(merged(rules, harmless), faults=tuple(faults))


def own_rules_file(top: Path) -> bytes:
    """Empty if there is none."""
    file = top / RULES_FILE
    if file.is_symlink() or (file.exists() and not file.is_file()):
        raise AnchorsError(f"{RULES_FILE} must be a plain file, not a link or a folder")
    if not file.exists():
        return b""
    from intents.rules_file import MAX_BYTES

    try:
        with file.open("rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise AnchorsError(f"cannot read {RULES_FILE}: {error.strerror}") from None


def _reviewed_file(top: Path) -> tuple[str, bytes]:
    """The default branch's name, and its file if it has one."""
    try:
        trunk = trunk_ref(top)
    except GitError:
        trunk = None
    if trunk is None:
        return "", b""
    answer = git_bytes(top, "cat-file", "--batch", stdin=f"{trunk}:{RULES_FILE}\n".encode())
    header = _BLOB_HEADER.match(answer)
    return branch_name(trunk), answer[header.end() :][: int(header[1])] if header else b""


def _needs_review(decision: Decision) -> bool:
    """Its author chose the tag, which may be another word for a safeguard or belie the key."""
    from intents.keys import Entry, ValueKind
    from intents.match.key_names import key_terms
    from intents.vocabulary.security import weakens_security
    from intents.vocabulary.vocabulary import Vocabulary

    vocabulary = Vocabulary.load()
    subjects, leaves = (
        vocabulary.terms_in(" ".join(side)) for side in (decision.subjects, decision.leaves)
    )
    readings = [decision, replace(decision, subjects=subjects, leaves=leaves)]
    for key in () if decision.forbids_changes else decision.keys:
        terms = key_terms(key.path, Entry(key.name, 1, ValueKind.TEXT), vocabulary)
        # Any way, since a key such as `skip_tls` turns the tag's direction round.
        readings += (Decision(action, terms) for action in _WEAKENING_WAYS)
    return any(map(weakens_security, readings))


def _identity(intent: Intent) -> object:
    return intent.tag, intent.keys, intent.decision.amount
