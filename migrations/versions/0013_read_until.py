"""How far each channel has been read, so that catching up need not read a whole day again."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("channels", sa.Column("read_until", sa.DateTime()))
