"""A revert cancels what it reverts, and a squash says what its commits said."""

import pytest

from intents.model import Source, State
from tests.bot.services.sync.team import POOL_FILE, RAISE_POOL
from tests.bot.services.sync.test_branch_endings import merge, squash

RAISED, REVERTED = "increase-redis-pool-size", "revert-redis-pool-size"

either_way = pytest.mark.parametrize("synced", [True, False], ids=["synced", "unseen"])


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path / 'intents.db'}"


def revert(team, branch, *options):
    team.git.switch(branch)
    team.run("revert", "--no-edit", *options, "HEAD")
    team.git.switch("main")


@either_way
@pytest.mark.parametrize("branch", ["cache", "main"])
def test_a_revert_and_then_its_revert(team, branch, synced):
    team.run("branch", "cache")
    chat = team.decide(branch=branch)
    team.commit_on(branch, RAISE_POOL, POOL_FILE)
    if synced:
        team.sync_once()
    revert(team, branch)
    team.sync()
    assert (team.now(chat), team.tags()) == (chat, {REVERTED})

    revert(team, branch)
    team.sync()

    assert (team.now(chat).state, team.tags(Source.COMMIT)) == (State.RECORDED, {RAISED})


def test_a_revert_is_followed_through_a_rebase_and_a_reset(team):
    team.start("cache", RAISE_POOL, POOL_FILE)
    revert(team, "cache")
    team.commit("wip")
    team.run("rebase", "main", "cache")
    team.sync()
    assert team.tags(branch="cache") == {REVERTED}

    team.run("reset", "--hard", "HEAD~")
    team.sync()

    assert team.tags(branch="cache") == {RAISED}


@either_way
@pytest.mark.parametrize(("land", "options"), [(merge, ["-m1"]), (squash, [])])
def test_what_landed_guards_until_its_revert_lands_too(team, land, options, synced):
    team.start("cache")
    chat = team.decide(branch="cache")
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    land(team)
    team.run("branch", "undo")
    revert(team, "undo", *options)
    if synced:
        team.sync()
        assert team.told("undo") == {chat.id}
    team.run("merge", "undo")

    team.sync()

    assert team.told("main") == set()
    assert RAISED not in team.tags()
    assert team.now(chat).merged_silent


def test_a_revert_cancels_the_pull_requests_title_and_reopens_the_comment(team, forge):
    team.configure(path=team.git.path, comment=True, **forge.settings)
    chat = team.decide(branch="cache")
    team.start("cache", RAISE_POOL, POOL_FILE)
    pull = forge.open("cache", RAISE_POOL)
    team.sync()
    revert(team, "cache")

    team.sync()

    assert (team.now(chat), team.tags()) == (chat, {REVERTED})
    assert any(f"`{chat.tag}`" in remark.body for remark in pull.remarks)


@pytest.mark.parametrize("title", ["", "Cache work\n\n"], ids=["default", "titled"])
def test_a_squash_with_gits_own_message_gives_its_commits_intents(team, title):
    team.start("cache", RAISE_POOL, POOL_FILE)
    recorded, silent = team.decide(branch="cache"), team.decide("disable sentry", "cache")
    team.commit_on("cache", "Enable tracing", {"trace.txt": "on"})
    team.commit_on("cache", "Disable sentry", {"sentry.txt": "off"})
    revert(team, "cache")
    team.run("merge", "--squash", "cache")
    team.commit(title + (team.git.path / ".git/SQUASH_MSG").read_text())
    team.run("branch", "-D", "cache")

    team.sync()

    tags = team.tags(Source.COMMIT)
    assert tags >= {RAISED, "enable-tracing"}
    assert not tags & {"disable-sentry", "update-squashed-commit"}
    assert team.told("main") == {recorded.id}
    assert team.now(silent).state is State.ARCHIVED


def test_githubs_list_of_a_squash_takes_back_what_it_reverts(team):
    reverting = f'Revert "{RAISE_POOL}"\n\nThis reverts commit {"a" * 40}.'
    team.commit("\n\n* ".join([f"{RAISE_POOL} (#7)", RAISE_POOL, "Enable tracing", reverting]))

    team.sync()

    assert team.tags() == {"enable-tracing", REVERTED}
