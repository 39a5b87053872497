"""The repositories found in an organisation, and the remotes that renamed ones had."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "followed_repositories",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("forge_id", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("gone_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("site", "forge_id", name="pk_followed_repositories"),
    )
    op.create_table(
        "former_remotes",
        sa.Column("remote", sa.Text(), nullable=False),
        sa.Column("repository", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("remote", name="pk_former_remotes"),
    )
