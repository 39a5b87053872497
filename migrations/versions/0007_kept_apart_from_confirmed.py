"""Confirming a decision is less than keeping it, and a person may keep one until a date."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column(
        "intents", sa.Column("kept", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("intents", sa.Column("kept_until", sa.DateTime()))
    # Until this revision, only `keep` confirmed a decision.
    op.execute("UPDATE intents SET kept = confirmed")
