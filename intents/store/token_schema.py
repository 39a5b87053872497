"""The table of API tokens."""

from sqlalchemy import JSON, Column, Table, Text

from intents.store.schema import UtcTime, metadata

api_tokens = Table(
    "api_tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("sha256", Text, nullable=False, index=True),
    Column("repositories", JSON, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime),
)
