"""Which rows have outlived their use. Plain SQL, so that a hook can afford to ask."""

from datetime import datetime, timedelta

from intents.model import CHAT_LIFETIME, Source, State
from intents.store.briefing_query import Fetch, as_stored

MAX_RETENTION = timedelta(days=30)
# Longer than any platform goes on redelivering.
REVISION_RETENTION = timedelta(days=7)
VERDICT_RETENTION = timedelta(days=90)

_LEFT_PACKS = "coalesce(ended_at, expires_at)"
_AWAITS_DIGEST = f"""(
    listed_at IS NULL
    AND (state IN ('{State.PENDING}', '{State.UNNAMED}') OR merged_silent IS NOT NULL)
)"""
# Without the place where it was done, a decision that is kept elsewhere would read as silent.
_SHOWS_IT_DONE = f"""(
    ref IS NOT NULL AND source = '{Source.CHAT}' AND state != '{State.DISMISSED}'
    AND coalesce(decision_id, id) IN (
        SELECT coalesce(decision_id, id) FROM intents
        WHERE source = '{Source.CHAT}' AND state = '{State.KEPT}'
        AND (expires_at IS NULL OR expires_at > :now)
    )
)"""
# By table. While backfill can still read its message, an erased intent would come back.
OUTLIVED = {
    "intents": f"""({_LEFT_PACKS} <= :longest OR (
        source = '{Source.CHAT}' AND decided_at <= :backfill
        AND {_LEFT_PACKS} <= :retention AND NOT {_AWAITS_DIGEST}
    )) AND NOT {_SHOWS_IT_DONE}""",
    "verdicts": "hour <= :counted",
    "revisions": "revised_at <= :redelivery",
    "pauses": "ends_at <= :redelivery",
    "speaker_links": "ends_at <= :now",
    "gaps": "ends_at <= :longest",
    "digests": "started_at <= :longest",
    "digest_marks": """NOT EXISTS (SELECT 1 FROM intents WHERE id = digest_marks.decision_id)
        AND NOT EXISTS (SELECT 1 FROM intents WHERE decision_id = digest_marks.decision_id)""",
}


def cut_offs(now: datetime, retention: timedelta) -> dict[str, str]:
    ages = {
        "now": timedelta(0),
        "retention": retention,
        "longest": MAX_RETENTION,
        "backfill": CHAT_LIFETIME,
        "counted": VERDICT_RETENTION,
        "redelivery": REVISION_RETENTION,
    }
    return {name: as_stored(now - age) for name, age in ages.items()}


def holds_outlived(fetch: Fetch, now: datetime, retention: timedelta) -> bool:
    """Asked first by commands, most of which should not queue for the write lock."""
    found = (f"EXISTS (SELECT 1 FROM {table} WHERE {rule})" for table, rule in OUTLIVED.items())
    return bool(
        fetch(f"SELECT {' OR '.join(found)} AS found", cut_offs(now, retention))[0]["found"]
    )
