"""When an API token ends. Those made earlier never do."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("api_tokens", sa.Column("expires_at", sa.DateTime()))
