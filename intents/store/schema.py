"""The tables for intents and chat. docs/privacy.md says why each column is there."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    false,
)


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops an offset without converting, so times are stored as naive UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={"pk": "pk_%(table_name)s", "ix": "ix_%(table_name)s_%(column_0_N_name)s"}
)

intents = Table(
    "intents",
    metadata,
    Column("id", Integer, primary_key=True),
    # In a decision's second and later repositories: the id of its first row.
    Column("decision_id", Integer, index=True),
    Column("action", Text, nullable=False),
    Column("subjects", Text, nullable=False),
    Column("leaves", Text, nullable=False),
    Column("forbids", Text),
    Column("environment", Text),
    Column("confidence", Float, nullable=False),
    Column("weakens_security", Boolean, nullable=False),
    Column("source", Text, nullable=False),
    Column("repository", Text, nullable=False),
    Column("branch", Text),
    Column("branch_rule", Text),
    Column("state", Text, nullable=False),
    Column("standing", Boolean, nullable=False),
    Column("confirmed", Boolean, nullable=False),
    Column("kept", Boolean, nullable=False, server_default=false()),
    Column("kept_until", UtcTime),
    Column("named_end", UtcTime),
    Column("corrected", Boolean, nullable=False, server_default=false()),
    Column("opted_in", Boolean, nullable=False, default=False),
    Column("decided_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime),
    Column("ended_at", UtcTime),
    Column("listed_at", UtcTime),
    Column("merged_silent", UtcTime),
    Column("superseded_by", Integer, index=True),
    Column("channel", Text),
    Column("message_id", Text),
    Column("thread_id", Text),
    Column("message_key", Text, index=True),
    Column("thread_key", Text, index=True),
    Column("agreement_key", Text, index=True),
    Column("link", Text),
    Column("ref", Text),
    Column("recorded_link", Text),
    Column("files", JSON, nullable=False),
    # JSON as text, so that both databases can search it.
    Column("bound_keys", Text),
    Column("amount", Text),
    Column("effects", Text),
    Index(None, "repository", "branch", "state"),
    # Lapsed rows keep their stored state, so the index itself must be able to rule them out.
    Index("ix_intents_in_force", "source", "state", "decided_at", "expires_at", "channel"),
    Index(None, "state", "expires_at"),
    # A button in an old digest must never reach a newer intent that reused its number.
    sqlite_autoincrement=True,
)

subject_marks = Table(
    "subject_marks",
    metadata,
    Column("intent_id", Integer, primary_key=True),
    Column("mark", Text, primary_key=True),
    Column("decided_at", UtcTime, nullable=False),
    Index(None, "mark", "decided_at"),
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("decision_id", Integer, primary_key=True, autoincrement=False),
    Column("channel", Text, nullable=False),
    Column("hour", UtcTime, nullable=False, index=True),
    Column("verdict", Text),
)

revisions = Table(
    "revisions",
    metadata,
    Column("message_key", Text, primary_key=True),
    Column("revised_at", UtcTime, nullable=False),
    Column("deleted", Boolean, nullable=False),
)

channels = Table(
    "channels",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("shared", Boolean, nullable=False),
    Column("watched", Boolean, nullable=False),
    Column("first_key", Text),
    Column("read_until", UtcTime),
)

pauses = Table(
    "pauses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("starts_at", UtcTime, nullable=False),
    Column("ends_at", UtcTime, nullable=False),
)

speaker_links = Table(
    "speaker_links",
    metadata,
    Column("speaker_key", Text, primary_key=True),
    Column("repository", Text, primary_key=True),
    Column("branch", Text, nullable=False),
    Column("starts_at", UtcTime, nullable=False),
    Column("ends_at", UtcTime, nullable=False),
)

quiet_speakers = Table("quiet_speakers", metadata, Column("speaker_key", Text, primary_key=True))

terms = Table("terms", metadata, Column("term", Text, primary_key=True))

repositories = Table(
    "repositories",
    metadata,
    Column("name", Text, primary_key=True),
    Column("remote", Text),
)

health = Table(
    "health",
    metadata,
    Column("component", Text, primary_key=True),
    Column("ok_at", UtcTime),
    Column("heard_at", UtcTime),
    Column("problem", Text),
)

gaps = Table(
    "gaps",
    metadata,
    Column("platform", Text, primary_key=True),
    Column("starts_at", UtcTime, primary_key=True),
    Column("ends_at", UtcTime, nullable=False),
    Column("recovered", Boolean, nullable=False),
)

digests = Table(
    "digests",
    metadata,
    Column("destination", Text, primary_key=True),
    Column("local_date", Date, primary_key=True),
    Column("started_at", UtcTime, nullable=False),
    Column("attempted", Boolean, nullable=False),
    Column("complete", Boolean, nullable=False),
    Column("weekly", Boolean, nullable=False, server_default=false()),
)

digest_marks = Table(
    "digest_marks",
    metadata,
    Column("destination", Text, primary_key=True),
    Column("decision_id", Integer, primary_key=True),
    Column("mark", Text, primary_key=True),
)

hash_keys = Table("hash_keys", metadata, Column("secret", Text, primary_key=True))
