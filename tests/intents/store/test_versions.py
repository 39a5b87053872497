import re
import stat
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, Table, inspect

from intents.errors import SettingsError, StoreError
from intents.model import Action, Decision, Intent, Source, State, chat_intent
from intents.store import schema
from intents.store.database import Database, parse_url
from intents.store.queries import Scope
from intents.store.revisions import known_revisions
from intents.store.rows import to_values
from intents.store.store import Store
from intents.store.versions import stored_revision, upgrade

for tables in Path(schema.__file__).parent.glob("*_schema.py"):
    import_module(f"intents.store.{tables.stem}")


def test_the_migrations_build_the_tables_that_the_code_uses(store):
    with store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_the_privacy_page_explains_every_column():
    page = (Path(__file__).parents[3] / "docs" / "privacy.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", page, re.DOTALL | re.MULTILINE))
    unexplained = [
        f"{table.name}.{column.name}"
        for table in schema.metadata.tables.values()
        for column in table.columns
        if f"`{column.name}`" not in sections.get(table.name, "")
    ]
    assert unexplained == []


def test_an_older_store_is_upgraded_with_its_data(store_url, tmp_path):
    (tmp_path / "store").mkdir()
    database = Database(parse_url(store_url))
    upgrade(database, known_revisions()[0])
    database.put(schema.terms, {"term": "ledger"}, {})
    store = Store(store_url, owns_schema=True)
    assert store.team.taught_terms() == {"ledger"}
    assert stored_revision(database) == known_revisions()[-1]
    database.close()
    store.close()


def test_a_newer_store_is_refused_untouched(store, store_url):
    with store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    store.close()
    file = store.database.file
    before = file and file.read_bytes()
    with pytest.raises(StoreError, match="schema 9999, newer than this program's"):
        Store(store_url, owns_schema=True)
    assert (file and file.read_bytes()) == before
    assert stored_revision(store.database) == "9999"


@pytest.mark.parametrize("revision", [None, "0001", "ae1027a6acf"])
def test_another_programs_database_is_never_migrated(store_url, tmp_path, revision):
    (tmp_path / "store").mkdir()
    database = Database(parse_url(store_url))
    with database.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE notes (body TEXT)")
        if revision:
            connection.exec_driver_sql("CREATE TABLE alembic_version (version_num TEXT)")
            connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{revision}')")
    before = database.file and database.file.read_bytes()
    with pytest.raises(StoreError, match="another program's tables"):
        Store(store_url, owns_schema=True)
    assert (database.file and database.file.read_bytes()) == before
    assert set(inspect(database.engine).get_table_names()) - {"alembic_version"} == {"notes"}
    database.close()


def test_a_laptop_never_changes_a_shared_schema(postgres_url):
    with pytest.raises(StoreError, match="anchors migrate"):
        Store(postgres_url)
    database = Database(parse_url(postgres_url))
    assert stored_revision(database) is None
    database.close()


def test_a_failed_transaction_leaves_nothing(store):
    def teach_then_fail():
        with store.database.writing() as connection:
            store.team.teach("ledger")
            connection.execute(schema.terms.insert().values(term="ledger"))

    with pytest.raises(StoreError, match=r"IntegrityError$"):
        teach_then_fail()
    assert store.team.taught_terms() == set()


def test_a_new_file_is_its_owners_alone(tmp_path):
    Store(f"sqlite:///{tmp_path / 'new.db'}").close()
    assert stat.S_IMODE((tmp_path / "new.db").stat().st_mode) == 0o600


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not a database " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(f"sqlite:///{notes}")
    assert notes.read_text() == "not a database " * 100


@pytest.mark.parametrize("url", ["nonsense", "mysql://u:hunter2@127.0.0.1/x", "sqlite://"])
def test_a_bad_url_is_named_without_its_password(url):
    with pytest.raises(SettingsError, match=r"^store should be sqlite:///PATH or \S+$"):
        Store(url)


def test_intents_stored_at_revision_0003_open_whole(store_url, tmp_path, clock):
    (tmp_path / "store").mkdir()
    database = Database(parse_url(store_url))
    upgrade(database, "0003")
    kept = Intent(
        id=7,
        decision=Decision(Action.INCREASE, ("redis", "pool"), environment="staging"),
        source=Source.CHAT,
        repository="shop",
        state=State.KEPT,
        decided_at=clock(),
        branch="feat/session",
        confirmed=True,
        kept=True,
        files=("config.yaml",),
    )
    with database.writing() as connection:
        released = Table("intents", MetaData(), autoload_with=connection)
        values = to_values(kept) | {"id": 7, "opted_in": False, "message_key": "a"}
        values["decided_at"] = clock().replace(tzinfo=None)
        connection.execute(released.insert(), {c: values.get(c) for c in released.c.keys()})  # noqa: SIM118
    database.close()
    store = Store(store_url, owns_schema=True)
    assert store.queries.every(Scope(), clock()) == [kept]
    earlier = chat_intent(
        Decision(Action.DECREASE, ("redis", "pool")),
        clock() - timedelta(hours=1),
        repository="shop",
        branch="feat/session",
    )
    assert store.corrections.add(earlier, clock()).state is State.SUPERSEDED
    store.close()


def test_copies_stored_at_revision_0006_become_one_decision(store_url, tmp_path, clock):
    (tmp_path / "store").mkdir()
    database = Database(parse_url(store_url))
    upgrade(database, "0006")
    heard, other = ({"message_key": key, "thread_key": key} for key in "ab")
    # Each with the id of the decision that it should become a place of.
    stored = [
        (1, "api", "redis pool", heard),
        (1, "jobs", "redis pool", heard | {"state": "kept", "confirmed": True}),
        (1, "shop", "redis pool-size", heard),
        (4, "web", "redis timeout", heard),
        (5, "api", "redis pool", heard | {"branch": "feat/session"}),
        (6, "web", "redis pool", other),
        (7, "api", "kafka", {"message_key": "added-1"}),
        (7, "jobs", "kafka", {"message_key": "added-2", "state": "dismissed"}),
        (9, "api", "nginx", {"source": "commit"}),
        (10, "jobs", "nginx", {"source": "commit"}),
    ]
    base = to_values(chat_intent(Decision(Action.INCREASE), clock(), repository=""))
    base |= {"state": "pending", "opted_in": False, "expires_at": None}
    base["decided_at"] = clock().replace(tzinfo=None)
    with database.writing() as connection:
        released = Table("intents", MetaData(), autoload_with=connection)
        for _, repository, subjects, changes in stored:
            values = base | {"repository": repository, "subjects": subjects} | changes
            known = {name: value for name, value in values.items() if name in released.c}
            connection.execute(released.insert(), known)
    database.close()
    store = Store(store_url, owns_schema=True)
    found = store.queries.every(Scope(), clock())
    assert [(i.id, i.repository, " ".join(i.decision.subjects)) for i in found] == [
        each[:3] for each in stored
    ]
    assert [each.row for each in found if each.kept] == [2]
    [by_old_id] = store.decisions.by_id(Scope(), 3, clock())
    assert (by_old_id.id, by_old_id.repositories) == (1, ("api", "jobs", "shop"))
    assert store.decisions.by_id(Scope(), 8, clock())[0].repositories == ("api",)
    store.close()
