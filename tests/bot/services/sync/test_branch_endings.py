"""Merges, squashes, rebases, renames and deletions, told from git alone."""

from datetime import timedelta

import pytest

from intents.model import Source, State
from tests.bot.services.sync.team import POOL_FILE, RAISE_POOL

LINES = "".join(f"line {number}\n" for number in range(9))


def merge(team):
    team.run("merge", "--no-ff", "--no-edit", "cache")


def fast_forward(team):
    team.run("rebase", "main", "cache")
    team.git.switch("main")
    team.run("merge", "--ff-only", "cache")


def squash(team):
    team.run("merge", "--squash", "cache")
    team.commit("Cache work (#7)")


def rebase(team):
    team.run("cherry-pick", "main..cache")


@pytest.mark.parametrize("deleted", [False, True], ids=["kept", "deleted"])
@pytest.mark.parametrize("land", [merge, fast_forward, squash, rebase])
def test_landing_archives_the_branch_and_flags_what_was_silent(team, land, deleted):
    team.commit("Add notes", {"notes.txt": LINES})
    team.start("cache", files={"notes.txt": LINES.replace("line 1", "one")})
    team.start("other", files={"notes.txt": LINES.replace("line 8", "eight")})
    recorded, silent = team.decide(branch="cache"), team.decide("enable tracing", "cache")
    bystander = team.decide("enable tracing", "other")
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    team.sync()
    team.commit("Fix a nearby line", {"notes.txt": LINES.replace("line 3", "three")})
    land(team)
    if deleted:
        team.run("branch", "-D", "cache")

    assert team.sync().merged_silent == 1

    in_force = [each.id for each in team.intents(branch="cache") if each.state != State.ARCHIVED]
    assert in_force == [recorded.id]
    assert (team.now(recorded).merged_silent, team.now(silent).merged_silent) == (
        None,
        team.clock(),
    )
    assert team.now(bystander) == bystander


def test_a_date_that_a_person_gave_outlasts_the_branch_and_the_record(team):
    team.start("cache")
    decided = team.decide(branch="cache"), team.decide("enable tracing", "cache")
    until = team.clock() + timedelta(days=90)
    for each in decided:
        team.store.corrections.keep(each, team.clock(), standing=False, until=until)
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    team.sync()
    merge(team)
    team.sync()
    team.clock.advance(days=89)
    assert team.told("main") == {each.id for each in decided}
    team.clock.advance(days=1)
    assert team.told("main") == set()


@pytest.mark.parametrize("deleted", [False, True], ids=["kept", "deleted"])
def test_a_branch_that_merged_before_any_sync_saw_it(team, deleted):
    team.start("cache")
    recorded, silent = team.decide(branch="cache"), team.decide("enable tracing", "cache")
    commit = team.commit_on("cache", RAISE_POOL, POOL_FILE)
    merge(team)
    if deleted:
        team.run("branch", "-d", "cache")

    team.sync()

    assert (team.now(recorded).state, team.now(recorded).ref) == (State.RECORDED, commit)
    assert team.now(silent).merged_silent == team.clock()


def test_a_squash_with_unseen_commits_counts_once_the_branch_is_deleted(team):
    team.start("cache", files=POOL_FILE)
    chat = team.decide("enable tracing", "cache")
    team.sync()
    team.clock.advance(days=2)
    team.commit_on("cache", "Address review", {"redis-client.js": "pool = 60\n"})
    squash(team)
    team.run("branch", "-D", "cache")

    team.sync()

    assert team.now(chat).merged_silent == team.clock()


def test_a_branch_with_no_commits_of_its_own_is_not_merged(team):
    team.start("cache")
    team.commit("Fix the footer")
    team.run("branch", "fresh")
    team.git.switch("cache")
    team.run("merge", "--no-edit", "main")
    team.git.switch("main")
    merge(team)
    chat = team.decide(branch="fresh")
    team.sync()
    team.commit("Fix the header")
    team.run("branch", "-f", "fresh", "main")

    team.sync()

    assert team.now(chat) == chat


def test_a_stacked_branch_outlives_the_merge_of_its_base(team):
    team.start("cache", RAISE_POOL)
    team.sync()
    team.run("branch", "stacked", "cache")
    chat = team.decide("enable tracing", "stacked")
    team.sync()
    merge(team)

    team.sync()

    assert team.now(chat) == chat
    assert team.tags(branch="stacked") == set()


def test_one_cherry_picked_commit_of_two_is_no_merge(team):
    first = team.start("cache")
    team.commit_on("cache", "Fix the client", POOL_FILE)
    chat = team.decide(branch="cache")
    team.sync()
    team.run("cherry-pick", first)

    team.sync()

    assert team.now(chat) == chat


def test_an_abandoned_branch_is_archived_and_records_nothing_for_the_repository(team):
    team.start("cache")
    own, general = team.decide("enable tracing", "cache"), team.decide()
    team.commit_on("cache", RAISE_POOL)
    team.sync()
    assert team.now(general).state is State.RECORDED
    team.run("branch", "-D", "cache")

    team.sync()

    assert (team.now(own).state, team.now(own).merged_silent) == (State.ARCHIVED, None)
    assert team.now(general) == general


def test_a_decision_without_a_branch_follows_its_record_into_the_squash(team):
    team.start("cache")
    chat = team.decide()
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    team.sync()
    squash(team)

    team.sync()

    assert (team.now(chat).state, team.now(chat).ref) == ("recorded", team.run("rev-parse", "main"))


@pytest.mark.parametrize("old", ["cache", "main"])
def test_a_renamed_branch_takes_its_intents_along(team, old):
    team.start("cache")
    team.commit_on(old, RAISE_POOL)
    chat = team.decide("enable tracing", old)
    team.sync()
    before = team.tags(branch=old)
    team.run("branch", "-m", old, "trunk" if old == "main" else "redis")

    team.sync()

    after = team.now(chat)
    assert (after.state, after.branch) == (State.PENDING, "trunk" if old == "main" else "redis")
    assert team.tags(branch=after.branch) == before
    assert team.intents(branch=old) == []


def test_a_branch_that_goes_on_straight_after_its_merge_stays_open(team):
    team.start("cache", RAISE_POOL)
    team.sync()
    merge(team)
    team.commit_on("cache", "Enable tracing", {"trace.yaml": "on"})

    team.sync()

    assert team.tags(branch="cache") == {"enable-tracing"}


def test_work_after_a_squash_is_in_force_and_the_squashed_work_is_not(team):
    team.start("cache", RAISE_POOL)
    team.sync()
    squash(team)
    team.sync()
    team.commit_on("cache", "Enable tracing", {"trace.yaml": "on"})

    team.sync()

    assert team.tags(branch="cache") == {"enable-tracing"}


def test_a_decision_given_to_a_dead_branch_goes_on_as_the_repositorys(team):
    team.start("cache")
    team.sync()
    merge(team)
    team.run("branch", "-d", "cache")
    team.sync()
    chat = team.decide(branch="cache")

    team.sync()

    assert (team.now(chat).state, team.now(chat).branch) == (State.PENDING, None)


def test_a_long_lived_branch_is_never_merged_away(team):
    team.start("develop")
    team.run("branch", "cache", "develop")
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    chat = team.decide("enable tracing", "develop")
    team.sync()
    team.git.switch("develop")
    merge(team)
    team.git.switch("main")
    team.run("merge", "--no-ff", "--no-edit", "develop")

    team.sync()

    assert team.now(chat) == chat
    assert team.tags(Source.COMMIT, branch="cache") == set()


def test_a_branch_squashed_and_deleted_before_any_sync_still_counts_as_merged(team):
    team.start("cache")
    recorded, silent = team.decide(branch="cache"), team.decide("enable tracing", "cache")
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    squash(team)
    team.run("branch", "-D", "cache")

    team.sync()

    assert (team.told("main"), team.now(silent).merged_silent) == ({recorded.id}, team.clock())


@pytest.mark.parametrize("place", ["path", "url"])
@pytest.mark.parametrize("synced", [True, False], ids=["synced", "unseen"])
@pytest.mark.parametrize("land", [merge, squash])
def test_a_branch_cut_from_one_that_merges_keeps_its_decisions(team, land, synced, place):
    team.configure(**{place: str(team.git.path)})
    team.start("cache", RAISE_POOL)
    team.run("branch", "next", "cache")
    chat = team.store.corrections.keep(
        team.decide("remove kafka", "next"), team.clock(), standing=False
    )
    if synced:
        team.sync_once()
    land(team)
    if synced or land is merge or place == "path":
        team.run("branch", "-D", "cache")

    team.sync()

    assert team.now(chat) == chat


@pytest.mark.parametrize("land", [merge, fast_forward, squash])
def test_a_decision_outlives_an_earlier_merge_and_returns_when_its_branch_goes_on(team, land):
    team.start("cache")
    earlier = team.decide("enable tracing", "cache")
    land(team)
    later = team.decide("remove kafka", "cache")
    team.sync()
    assert (team.now(earlier).state, team.now(later)) == (State.ARCHIVED, later)

    team.commit_on("cache", "Fix the footer", {"footer.html": "x"})
    team.sync()

    assert (team.now(earlier), team.now(later)) == (earlier, later)


def test_the_end_of_a_guessed_branch_does_not_end_the_decision(team):
    chat = team.decide()
    team.start("cache", files=POOL_FILE)
    assert team.sync().attached == 1
    merge(team)

    team.sync()

    assert team.now(chat) == chat


def test_a_deleted_branch_that_is_pushed_again_has_its_intents_back(team):
    chat = team.decide(branch="cache")
    commit = team.start("cache", RAISE_POOL)
    team.sync()
    before = team.now(chat), team.tags()
    team.run("branch", "-D", "cache")
    team.sync()
    team.run("branch", "cache", commit)

    team.sync()

    assert (team.now(chat), team.tags()) == before
