"""What each destination's digests have told, and which of them held the weekly line."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column(
        "digests", sa.Column("weekly", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "digest_marks",
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("decision_id", sa.Integer(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("destination", "decision_id", "mark", name="pk_digest_marks"),
    )
