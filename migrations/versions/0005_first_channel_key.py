"""The key that a channel had before its platform gave it a new id."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("channels", sa.Column("first_key", sa.Text()))
