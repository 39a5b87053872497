"""The people who have turned the bot's replies off."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "quiet_speakers",
        sa.Column("speaker_key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("speaker_key", name="pk_quiet_speakers"),
    )
