from datetime import timedelta

import pytest

from bot.services.sync.repository import RepositorySync
from intents.model import BranchRule, Source, State
from tests.bot.services.sync.team import POOL_FILE, RAISE_POOL


def test_a_commit_on_its_branch_records_a_decision_past_its_24_hours(team):
    team.git.git("remote", "add", "origin", "https://user:secret@git.example.com/acme/shop.git")
    team.start("cache")
    chat = team.decide(branch="cache")
    commit = team.commit_on("cache", RAISE_POOL, POOL_FILE)

    assert team.sync().recorded == 1

    team.clock.advance(days=10)
    after = team.now(chat)
    assert (after.state, after.ref, after.expires_at) == (State.RECORDED, commit, None)
    assert after.recorded_link == f"https://git.example.com/acme/shop/commit/{commit}"
    assert team.intents(Source.COMMIT)[-1].files == ("redis-client.js",)


def test_the_diff_speaks_for_a_commit_whose_message_names_nothing(team):
    team.commit("Add settings", {"cache.yaml": "redis:\n  pool_size: 10\n"})
    chat = team.decide()
    commit = team.commit("wip", {"cache.yaml": "redis:\n  pool_size: 50\n"})

    team.sync()

    assert team.now(chat).ref == commit


def test_a_commit_is_read_with_the_terms_that_chat_knows(team):
    team.configure(path=team.git.path, terms={"ledger": ["账本"]})
    chat = team.decide("disable ledger")
    team.commit("禁用账本")

    team.sync()

    assert team.now(chat).state is State.RECORDED


def test_a_shared_word_another_branch_or_the_opposite_records_nothing(team):
    team.start("cache")
    chat = team.decide(branch="cache")
    for message in ("Increase redis timeout", "Increase postgres pool", "Reduce the redis pool"):
        team.commit_on("cache", message)
    team.start("other", RAISE_POOL)

    team.sync()

    assert team.now(chat) == chat


@pytest.mark.parametrize(("minutes", "state"), [(10, State.RECORDED), (300, State.PENDING)])
def test_only_a_commit_just_before_the_decision_records_it(team, minutes, state):
    team.start("cache", RAISE_POOL)
    team.sync()
    team.clock.advance(minutes=minutes)
    team.commit("Fix the footer")
    team.run("rebase", "main", "cache")
    chat = team.decide(branch="cache")

    team.sync()

    assert team.now(chat).state is state


def test_an_expired_decision_is_recorded_late_by_a_chinese_commit(team):
    chat = team.decide()
    team.clock.advance(hours=30)
    team.start("cache", "perf：调大 redis 连接池")

    team.sync()

    assert (team.now(chat).state, team.now(chat).branch) == (State.RECORDED, None)


def test_on_the_trunk_intents_are_archived_three_days_after_their_commit(team):
    team.git.commit("Enable tracing", at=team.clock() - timedelta(days=4))
    chat = team.decide()
    team.commit(RAISE_POOL, POOL_FILE)
    team.sync()
    team.clock.advance(hours=71)
    assert [intent.state for intent in team.intents()] == [State.RECORDED] * 2

    team.clock.advance(hours=2)
    team.sync()

    assert [intent.state for intent in team.intents()] == [State.ARCHIVED] * 2
    assert team.now(chat).merged_silent is None


def test_a_commit_made_during_a_long_outage_still_records(team):
    team.sync()
    chat = team.decide()
    commit = team.commit(RAISE_POOL)
    team.clock.advance(days=5)

    team.sync()

    assert (team.now(chat).state, team.now(chat).ref) == (State.ARCHIVED, commit)


@pytest.mark.parametrize("branch", ["cache", "main"])
def test_a_force_push_that_drops_the_commit_unrecords(team, branch):
    team.start("cache")
    chat = team.decide(branch=branch)
    team.commit_on(branch, RAISE_POOL, POOL_FILE)
    team.sync()
    assert team.now(chat).state is State.RECORDED

    team.git.switch(branch)
    team.run("reset", "--hard", "HEAD~")
    team.sync()

    assert team.now(chat) == chat
    assert not any("redis" in tag for tag in team.tags())


def test_a_rebase_moves_the_record_to_the_new_commit(team):
    chat = team.decide(branch="cache")
    team.start("cache", RAISE_POOL)
    team.sync()
    team.commit("Fix the footer", {"footer.html": "x"})
    team.run("rebase", "main", "cache")

    team.sync()

    assert {each.ref for each in team.intents(branch="cache")} == {team.run("rev-parse", "cache")}
    assert team.now(chat).state is State.RECORDED


def test_the_only_new_branch_on_its_subject_takes_a_decision(team):
    team.start("older", files={"redis.conf": "x"})
    chat = team.decide()
    team.start("cache", files=POOL_FILE)
    team.start("workers", files={"thread-pool.js": "x"})

    assert team.sync().attached == 1

    after = team.now(chat)
    assert (after.branch, after.branch_rule) == ("cache", BranchRule.ACTIVITY)
    assert (after.state, after.expires_at) == (State.PENDING, chat.expires_at)


def test_two_new_branches_or_a_late_one_take_nothing(team):
    contested, lapsed = team.decide(), team.decide("upgrade postgres")
    team.start("one", files=POOL_FILE)
    team.start("two", files={"redis.conf": "x"})
    team.clock.advance(hours=25)
    team.start("late", files={"postgres.tf": "x"})

    team.sync()

    assert (team.now(contested).branch, team.now(lapsed).branch) == (None, None)


def test_a_kept_decision_that_loses_its_record_is_kept_again_but_not_for_ever(team):
    chat = team.store.corrections.keep(team.decide(), team.clock(), standing=False)
    team.start("cache", RAISE_POOL)
    assert team.sync().recorded == 1
    team.run("branch", "-D", "cache")

    team.sync()

    after = team.now(chat)
    assert (after.state, after.expires_at) == (State.KEPT, team.clock() + timedelta(days=30))


def test_a_standing_rule_is_left_alone(team):
    rule = team.store.corrections.keep(team.decide(), team.clock(), standing=True)
    team.commit(RAISE_POOL)

    team.sync()

    assert team.now(rule) == rule


def test_of_two_syncs_at_once_the_slower_stores_nothing(team, monkeypatch):
    team.start("cache", RAISE_POOL)
    apply = RepositorySync._apply

    def overtaken(self, findings, now):
        monkeypatch.setattr(RepositorySync, "_apply", apply)
        team.run("branch", "-f", "cache", "main")
        team.sync_once()
        return apply(self, findings, now)

    monkeypatch.setattr(RepositorySync, "_apply", overtaken)
    team.sync_once()

    assert team.intents() == []


def test_past_the_limit_the_newest_silent_decisions_are_weighed(team, monkeypatch):
    monkeypatch.setattr("intents.store.history_intents.MAX_SILENT_WEIGHED", 1)
    older, newer = team.decide("upgrade postgres"), team.decide()
    team.commit("Upgrade postgres")
    team.commit(RAISE_POOL, POOL_FILE)
    team.sync_once()
    states = {intent.id: intent.state for intent in team.intents()}
    assert (states[older.id], states[newer.id]) == ("pending", "recorded")
