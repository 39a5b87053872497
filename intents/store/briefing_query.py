"""What a briefing holds. It is plain SQL for both databases, so that hooks need no SQL library."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any

from intents.model import IN_FORCE, BranchRule, Source, State
from intents.store.briefing import Briefing
from intents.store.records import to_intent

# Far more than any pack has room for; the newest are kept.
MAX_BRIEFED_PER_SOURCE = 500

# Runs a statement with its `:named` values, and gives rows as the driver has them.
Fetch = Callable[[str, Mapping[str, Any]], Sequence[Mapping[Any, Any]]]

# Whether a change on `:branch` must respect the intent. With no branch it is empty.
REACHES = f"""(
    intents.branch IS NULL OR intents.branch = :branch OR (intents.source = '{Source.CHAT}' AND (
        /* What recorded it is on a long-lived branch. */
        (intents.state = '{State.RECORDED}' AND intents.expires_at IS NOT NULL)
        /* A guessed branch says where the work may be, and keeps the decision from no other. */
        OR (intents.branch_rule = '{BranchRule.ACTIVITY}' AND NOT intents.kept)
        /* The branch is stacked on the one that recorded it. */
        OR (intents.state = '{State.RECORDED}' AND intents.ref IN (
            SELECT commits.ref FROM intents AS commits
            WHERE commits.repository = intents.repository AND commits.source = '{Source.COMMIT}'
            AND (commits.branch = :branch OR (:branch = '' AND commits.branch IS NULL))
        ))
    ))
)"""
_STATES = ", ".join(f"'{state}'" for state in sorted(IN_FORCE))
_HERE = f"""
    FROM intents LEFT JOIN channels ON intents.channel = channels.key
    WHERE intents.repository = :repository AND {REACHES} AND intents.state IN ({_STATES})
    AND (intents.expires_at IS NULL OR intents.expires_at > :now)
"""
_MAY_LEAVE_CHAT = f"""
    intents.source = '{Source.CHAT}' AND (channels.shared OR intents.opted_in)
    AND (NOT intents.weakens_security OR intents.kept)
"""
# Read apart, so that a flood of one kind cannot push another out.
_KINDS = (
    f"{_MAY_LEAVE_CHAT} AND intents.state = '{State.KEPT}'",
    f"{_MAY_LEAVE_CHAT} AND intents.state != '{State.KEPT}'",
    f"intents.source != '{Source.CHAT}'",
)
_COLUMNS = "intents.*, channels.name, channels.private, channels.shared"
_NEWEST = "ORDER BY intents.decided_at DESC, intents.id DESC LIMIT :most"
_TIMES = ("decided_at", "expires_at", "kept_until", "named_end", "merged_silent")
_FLAGS = ("weakens_security", "standing", "confirmed", "kept", "opted_in", "private", "shared")


def read_briefing(fetch: Fetch, repository: str, branch: str | None, now: datetime) -> Briefing:
    """The only way from the store to a pack, the API or a pull request."""
    most = MAX_BRIEFED_PER_SOURCE
    values = {"repository": repository, "branch": branch or "", "now": as_stored(now), "most": most}
    rows: list[Mapping[str, Any]] = []
    left_out = 0
    for kind in _KINDS:
        page = fetch(f"SELECT {_COLUMNS} {_HERE} AND {kind} {_NEWEST}", values)
        rows += page
        if len(page) == most:
            left_out += fetch(f"SELECT count(*) AS n {_HERE} AND {kind}", values)[0]["n"] - most
    last_heard = fetch("SELECT max(heard_at) AS heard FROM health", {})[0]["heard"]
    return Briefing(tuple(to_intent(_typed(row), now) for row in rows), _time(last_heard), left_out)


def as_stored(moment: datetime) -> str:
    """SQLite compares times as text, in this form. PostgreSQL reads it too."""
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")


def _typed(row: Mapping[str, Any]) -> SimpleNamespace:
    """SQLite has no type for times, truth or JSON."""
    times = {name: _time(row[name]) for name in _TIMES}
    flags = {name: bool(row[name]) for name in _FLAGS}
    files = json.loads(row["files"]) if isinstance(row["files"], str) else row["files"]
    return SimpleNamespace(**{**row, **times, **flags, "files": files})


def _time(stored: datetime | str | None) -> datetime | None:
    moment = datetime.fromisoformat(stored) if isinstance(stored, str) else stored
    return moment and moment.replace(tzinfo=UTC)
