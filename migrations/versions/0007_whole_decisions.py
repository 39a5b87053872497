"""A decision's rows share one number, confirming is less than keeping, and verdicts are counted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name in ("kept", "corrected"):
        op.add_column(
            "intents", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("intents", sa.Column("kept_until", sa.DateTime()))
    op.add_column("intents", sa.Column("decision_id", sa.Integer()))
    op.create_index("ix_intents_decision_id", "intents", ["decision_id"])
    # Before this revision, only `keep` confirmed a decision.
    op.execute("UPDATE intents SET kept = confirmed WHERE confirmed")
    op.execute("UPDATE intents SET corrected = true WHERE branch_rule = 'moved'")
    _join_copies()
    op.create_table(
        "verdicts",
        sa.Column("decision_id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("hour", sa.DateTime(), nullable=False),
        sa.Column("verdict", sa.Text()),
        sa.PrimaryKeyConstraint("decision_id", name="pk_verdicts"),
    )
    op.create_index("ix_verdicts_hour", "verdicts", ["hour"])


def _join_copies() -> None:
    connection = op.get_bind()
    said_together = defaultdict(list)
    from_chat = sa.text("SELECT * FROM intents WHERE source = 'chat' ORDER BY id")
    for row in connection.execute(from_chat):
        # What `add` stored has no thread, and a message key of its own in each repository.
        said_together[row.channel, row.decided_at, row.thread_key and row.message_key].append(row)
    copies = [
        {"first": first.id, "copy": copy.id}
        for rows in said_together.values()
        for first, *others in _decisions(rows)
        for copy in others
    ]
    if copies:
        joining = sa.text("UPDATE intents SET decision_id = :first WHERE id = :copy")
        connection.execute(joining, copies)


def _decisions(rows: Sequence[Any]) -> Iterator[list[Any]]:
    """Equal tags are joined first, so that a tag with a word more does not take their place."""
    groups = [[row] for row in rows]
    for is_alike in (frozenset.__eq__, _one_holds_the_other):
        joined: list[list[Any]] = []
        for group in groups:
            fitting = (each for each in joined if _are_copies(each, group, is_alike))
            if earlier := next(fitting, None):
                earlier += group
            else:
                joined.append(group)
        groups = joined
    yield from groups


def _one_holds_the_other(a: frozenset[str], b: frozenset[str]) -> bool:
    """Binding adds the words of each repository's own key."""
    return a <= b or b <= a


def _are_copies(ours: Sequence[Any], theirs: Sequence[Any], is_alike: Any) -> bool:
    a, b = ours[0], theirs[0]
    return bool(
        {row.repository for row in ours}.isdisjoint(row.repository for row in theirs)
        and (a.action, a.forbids, a.environment) == (b.action, b.forbids, b.environment)
        and is_alike(_words(a), _words(b))
    )


def _words(row: Any) -> frozenset[str]:
    return frozenset(f"{row.subjects} {row.leaves}".replace("-", " ").split())
