"""An index of chat decisions by subject, so that storing one does not read all the others."""

import sqlalchemy as sa
from alembic import op

from intents.merge.marks import marks_held
from intents.model import Action, Decision

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    marks = op.create_table(
        "subject_marks",
        sa.Column("intent_id", sa.Integer(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.Column("decided_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("intent_id", "mark", name="pk_subject_marks"),
    )
    op.create_index("ix_subject_marks_mark_decided_at", "subject_marks", ["mark", "decided_at"])
    in_force = sa.text(
        "SELECT id, subjects, leaves, decided_at FROM intents"
        " WHERE source = 'chat' AND state IN ('pending', 'kept', 'recorded')"
    ).columns(decided_at=sa.DateTime())
    rows = [
        {"intent_id": row.id, "mark": mark, "decided_at": row.decided_at}
        for row in op.get_bind().execute(in_force).all()
        for mark in marks_held(
            Decision(Action.UPDATE, tuple(row.subjects.split()), tuple(row.leaves.split()))
        )
    ]
    op.bulk_insert(marks, rows)
