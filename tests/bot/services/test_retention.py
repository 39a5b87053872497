"""Outlived intents are erased by whatever opens the store, since there may be no daemon."""

import json
from datetime import timedelta

import pytest

from bot.resources import Resources
from intents.model import CHAT_LIFETIME, utc_now
from intents.store import database
from intents.store.store import Store
from tests.anchors.pack.shop import intent
from tests.bot.agents.team import change_store, decide
from tests.bot.services.test_forget import agent_files, hook

TAG = b"increase-redis-pool"


def made(days_ago):
    then = utc_now() - timedelta(days=days_ago)
    return intent(decided_at=then, expires_at=then + CHAT_LIFETIME, branch="main")


def dropped(days_ago):
    def add(store):
        stored = store.corrections.add(made(days_ago), made(days_ago).decided_at)
        store.corrections.drop(stored, stored.decided_at)

    return add


def count(anchors):
    anchors("status")
    return len(json.loads(anchors("intents", "--all", "--json").stdout))


@pytest.fixture
def shop(repository):
    repository.commit("Start", {"a.py": ""})
    return repository


@pytest.mark.parametrize("command", ["sync", "digest", "status", "compress", "verify"])
def test_any_command_erases_an_outlived_intent_and_its_copies(shop, anchors, command):
    old = decide(shop, made(90))
    anchors("index")
    assert TAG.decode() in hook(shop, old.decided_at).at_start("session")
    assert b"redis pool" in agent_files(shop)
    anchors(command)
    assert b"redis" not in agent_files(shop)


def test_hooks_alone_erase_it_too(shop, anchors):
    old = decide(shop, made(90))
    anchors("index")
    hook(shop, old.decided_at + timedelta(days=2)).at_start("session")
    hook(shop, utc_now()).at_prompt("session")
    assert b"redis" not in agent_files(shop)


def test_a_retention_that_is_not_trusted_neither_shortens_nor_is_undercut(shop, anchors):
    change_store(shop, dropped(10))
    for days in (0, 20):
        shop.write({"anchors.toml": f"retention_days = {days}"})
        assert count(anchors) == 1
    shop.write({"anchors.toml": None})
    assert count(anchors) == 0


def test_a_laptop_leaves_a_shared_stores_retention_to_the_team(
    shop, anchors, postgres_url, monkeypatch
):
    store = Store(postgres_url, owns_schema=True)
    for days in (40, 10):
        dropped(days)(store)
    store.close()
    monkeypatch.setenv("ANCHORS_STORE", postgres_url)
    assert count(anchors) == 1
    monkeypatch.setenv("ANCHORS_RETENTION_DAYS", "7")
    assert count(anchors) == 0


def test_a_locked_store_is_still_read(shop, anchors, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    old = decide(shop, made(90))
    with Resources(None, clock=lambda: old.decided_at) as other, other.store.database.writing():
        assert count(anchors) == 1
    assert count(anchors) == 0
