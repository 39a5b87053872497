"""The tables in which a sync remembers how far it has read."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, Table, Text

from intents.store.schema import UtcTime, metadata

sync_positions = Table(
    "sync_positions",
    metadata,
    Column("repository", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("updated_at", UtcTime),
    Column("etag", Text),
    Column("retry_at", UtcTime),
)

branches = Table(
    "branches",
    metadata,
    Column("repository", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("tip", Text, nullable=False),
    Column("committed_at", UtcTime, nullable=False),
    Column("status", Text, nullable=False),
    Column("files", JSON, nullable=False),
    Column("other_tip", Text),
    Column("started_at", UtcTime),
    Column("closed_at", UtcTime),
)

pull_requests = Table(
    "pull_requests",
    metadata,
    Column("repository", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("branch", Text, nullable=False),
    Column("head", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("updated_at", UtcTime, nullable=False),
    Column("settled", Boolean, nullable=False),
    Column("ended_at", UtcTime),
    Column("comment_id", BigInteger),
    Column("comment_checksum", Text),
)

followed_repositories = Table(
    "followed_repositories",
    metadata,
    Column("site", Text, primary_key=True),
    Column("forge_id", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("gone_at", UtcTime),
)

# A forge redirects an old address, so clones keep it long after a rename.
former_remotes = Table(
    "former_remotes",
    metadata,
    Column("remote", Text, primary_key=True),
    Column("repository", Text, nullable=False),
)
