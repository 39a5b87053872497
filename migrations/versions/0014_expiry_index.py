"""Finds what is in force without passing over a week of what has expired."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_index("ix_intents_state_expires_at", "intents", ["state", "expires_at"])
