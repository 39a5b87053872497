"""Compares the store's schema with the program's, and upgrades it."""

from sqlalchemy import Text, column, inspect, select, table

from intents.errors import StoreError
from intents.store.database import Database
from intents.store.revisions import MIGRATIONS, known_revisions

_VERSION_TABLE = "alembic_version"
# In every revision. Other programs use Alembic too, with the same revision numbers.
_TELLTALE_TABLES = (_VERSION_TABLE, "intents", "hash_keys")


def stored_revision(database: Database) -> str | None:
    """None for an empty database. Raises StoreError for another program's."""
    with database.reading() as connection:
        tables = set(inspect(connection).get_table_names())
        if not tables:
            return None
        if not tables.issuperset(_TELLTALE_TABLES):
            raise StoreError(
                f"store {database.name} holds another program's tables, and was left alone; "
                "name a new file or an empty database"
            )
        query = select(column("version_num", Text)).select_from(table(_VERSION_TABLE))
        revision: str | None = connection.scalar(query)
        return revision


def ensure_current(database: Database, *, may_upgrade: bool) -> None:
    """Raises StoreError, having changed nothing, if the schema cannot be made current."""
    known, stored = known_revisions(), stored_revision(database)
    if stored == known[-1]:
        return
    if stored is not None and stored not in known:
        raise StoreError(
            f"store {database.name} has schema {stored}, newer than this program's {known[-1]}; "
            "upgrade intent-anchors"
        )
    if not may_upgrade:
        raise StoreError(
            f"store {database.name} has schema {stored or 'none'}, older than this program's "
            f"{known[-1]}; run `anchors migrate` where the daemon runs"
        )
    upgrade(database, known[-1])


def upgrade(database: Database, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    database.use_write_ahead_log()
    with database.writing() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
