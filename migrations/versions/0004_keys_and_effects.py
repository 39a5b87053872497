"""The keys that a decision is bound to, its amount, and what a commit does to keys."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("bound_keys", "amount", "effects"):
        op.add_column("intents", sa.Column(name, sa.Text()))
