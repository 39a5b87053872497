"""A repository keeps its decisions when its address or its folder changes."""

import pytest

from tests.bot.services.sync.team import RAISE_POOL


@pytest.mark.parametrize("first", ["https://git.example.com/acme/shop.git", None])
def test_a_checkout_whose_remote_is_renamed_or_added(repository, anchors, first):
    repository.commit("Start", {"redis.py": "pool = 1\n"})
    if first:
        repository.git("remote", "add", "origin", first)
    anchors("add", "raise the redis pool")
    anchors("keep", "1", "--standing")

    change = "set-url" if first else "add"
    repository.git("remote", change, "origin", "https://git.example.com/acme/store.git")

    assert "increase-redis-pool" in anchors("compress").stdout
    anchors("sync")
    assert "increase-redis-pool" in anchors("compress").stdout


@pytest.mark.parametrize("command", ["compress", "sync"])
def test_a_released_store_that_never_noted_its_name(repository, anchors, command):
    repository.commit("Start", {"redis.py": "pool = 1\n"})
    repository.git("remote", "add", "origin", "https://git.example.com/acme/shop.git")
    anchors("add", "raise the redis pool")
    (noted,) = (repository.path / ".git" / "anchors").glob("name-*")
    noted.unlink()
    repository.git("remote", "set-url", "origin", "https://git.example.com/acme/store.git")

    anchors(command)

    assert "increase-redis-pool" in anchors("compress").stdout


def test_a_mirror_whose_address_changes(team, tmp_path):
    team.configure(url=str(team.git.path))
    team.start("cache", RAISE_POOL)
    rule = team.store.corrections.keep(team.decide(), team.clock(), standing=True)
    team.sync()
    team.run("clone", "--bare", ".", str(tmp_path / "store.git"))
    team.configure(url=str(tmp_path / "store.git"), name=None)

    outcome = team.sync_once()

    assert (outcome.tally.added, outcome.notices) == (
        0,
        ("it was called shop, and keeps its intents",),
    )
    assert list(team.store.team.repositories()) == ["store"]
    briefing = team.store.queries.briefing("store", "main", team.clock())
    assert [intent.id for intent in briefing.intents] == [rule.id]


def test_a_fork_beside_its_original_takes_nothing(team):
    team.configure(url=str(team.git.path))
    chat = team.decide()
    team.sync()
    team.configure({"name": "fork", "url": str(team.git.path)}, url=str(team.git.path))

    team.sync()

    assert team.now(chat) == chat
