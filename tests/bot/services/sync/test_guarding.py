"""A recorded decision goes on guarding for three days after it reaches a long-lived branch."""

from datetime import timedelta

import pytest

from intents.model import BranchRule, State
from tests.bot.services.sync.team import POOL_FILE, RAISE_POOL
from tests.bot.services.sync.test_branch_endings import fast_forward, merge, rebase, squash

MINUTES = timedelta(minutes=5)


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path / 'intents.db'}"


@pytest.mark.parametrize("synced", [True, False], ids=["synced", "first-sync"])
@pytest.mark.parametrize("land", [merge, fast_forward, squash, rebase])
def test_three_days_count_from_the_landing_of_old_work(team, land, synced):
    team.start("cache")
    decisions = {team.decide(branch="cache").id, team.decide().id}
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    if synced:
        team.sync_once()
    team.clock.advance(days=5)
    land(team)
    landed_at = team.clock()
    team.clock.advance(days=1)

    team.sync()

    team.clock.advance(
        seconds=(landed_at + timedelta(days=3) - MINUTES - team.clock()).total_seconds()
    )
    assert team.told("main") == team.told("cut-later") == decisions
    team.clock.advance(minutes=10)
    assert team.told("main") == team.told("cache") == set()
    assert {each.state for each in team.intents() if each.id in decisions} == {State.ARCHIVED}


def test_a_mirror_dates_a_fast_forward_by_its_syncs(team):
    team.configure(url=str(team.git.path))
    team.start("cache")
    chat = team.decide(branch="cache")
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    team.clock.advance(days=5)
    team.sync_once()
    fast_forward(team)

    team.sync()

    assert abs(team.now(chat).expires_at - team.clock() - timedelta(days=3)) < MINUTES


@pytest.mark.parametrize("branch", [None, "main", "cache"])
def test_a_commit_straight_on_the_trunk_guards_every_branch(team, branch):
    team.start("cache")
    chat = team.decide(branch=branch)
    team.commit(RAISE_POOL, POOL_FILE)
    team.sync()

    team.clock.advance(days=2)

    assert team.told("main") == team.told("cut-later") == {chat.id}


def test_before_it_lands_it_reaches_its_branch_and_those_stacked_on_it(team):
    team.start("cache")
    chat = team.decide(branch="cache")
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    team.run("branch", "stacked", "cache")

    team.sync()

    assert [team.told(name) for name in ("cache", "stacked", "main")] == [
        {chat.id},
        {chat.id},
        set(),
    ]


def test_a_guessed_branch_keeps_a_decision_from_no_other(team):
    chat = team.decide()
    team.start("cache", RAISE_POOL, POOL_FILE)

    team.sync()

    assert (team.now(chat).state, team.now(chat).branch_rule) == ("recorded", BranchRule.ACTIVITY)
    assert team.told("other") == {chat.id}


def test_keeping_a_lapsed_decision_is_not_undone_by_the_next_sync(team):
    chat = team.decide()
    team.commit(RAISE_POOL, POOL_FILE)
    team.sync_once()
    team.clock.advance(days=4)
    team.store.corrections.keep(team.now(chat), team.clock(), standing=False)

    team.sync()

    assert team.now(chat).state is State.KEPT
