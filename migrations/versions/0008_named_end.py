"""When a decision ends, if its message said so."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("intents", sa.Column("named_end", sa.DateTime()))
