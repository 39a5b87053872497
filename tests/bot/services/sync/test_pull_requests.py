from intents.model import Action, Source, State
from intents.store.history import History
from tests.bot.services.sync.team import POOL_FILE, RAISE_POOL
from tests.fakes.forge_projects import BOT, HIDDEN_MEMBER, OUTSIDER

FORGE = (Source.PULL_REQUEST, Source.REVIEW)
CONSTRAINT = "Please ensure session timeout is configurable"
POOL_DIFF = {"config.yaml": "@@ -1,2 +1,2 @@\n redis:\n-  pool_size: 10\n+  pool_size: 50\n"}


def test_title_and_reviews_become_intents(team, forge):
    team.start("sso")
    pull = forge.open("sso", "Refactor auth flow to support SSO", files={"auth.py": ""})
    inline = forge.remark(pull, CONSTRAINT, author=HIDDEN_MEMBER, kind="inline", path="session.py")

    team.sync()

    assert "add-sso-support" in team.tags(Source.PULL_REQUEST, branch="sso")
    places = {(each.ref, each.link, each.files) for each in team.intents(Source.PULL_REQUEST)}
    assert places == {("1", forge.link(pull), ("auth.py",))}
    (review,) = team.intents(Source.REVIEW)
    assert (review.decision.action, review.files) == (Action.MUST, ("session.py",))
    assert {"session", "timeout"} <= review.decision.words
    assert review.link.startswith(f"{forge.link(pull)}#")
    assert review.link.endswith(str(inline.id))
    assert History(team.store.database).open_pull_requests("shop") == {1: "sso"}


def test_with_no_description_the_diff_records_a_decision(team, forge):
    team.commit("Add settings", {"config.yaml": "redis:\n  pool_size: 10\n"})
    commit = team.start("cache", files={"config.yaml": "redis:\n  pool_size: 50\n"})
    chat = team.decide(branch="cache")
    forge.open("cache", "WIP", None, files=POOL_DIFF)

    team.sync()

    assert (team.now(chat).state, team.now(chat).ref) == (State.RECORDED, commit)
    assert "increase-redis-pool-size" in team.tags(Source.PULL_REQUEST)


def test_a_tag_pasted_into_a_description_records_its_decision(team, forge):
    team.start("cache")
    chat = team.decide(branch="cache")
    pull = forge.open("cache", "Prepare for the sale", "What we agreed on, nothing more.")
    team.sync()
    assert team.now(chat).state is State.PENDING

    forge.edit(pull, body="What we agreed on: `increase-redis-pool`.")
    team.sync()
    assert team.now(chat).recorded_link == forge.link(pull)


def test_edits_and_deletions_are_followed(team, forge):
    team.start("cache")
    pull = forge.open("cache", "Enable tracing")
    forge.remark(pull, CONSTRAINT, kind="review")
    team.sync()
    assert team.tags(Source.REVIEW)
    team.clock.advance(days=1)
    chat = team.decide(branch="cache")
    forge.edit(pull, body=f"- {RAISE_POOL} for the sale")
    team.sync()
    assert team.now(chat).state is State.RECORDED

    team.clock.advance(minutes=10)
    forge.edit(pull, body=None, remarks=[])
    team.sync()

    assert team.now(chat) == chat
    assert team.tags(*FORGE) == {"enable-tracing"}


def test_nothing_from_outside_the_team_is_read(team, forge):
    team.start("cache")
    chat = team.decide(branch="cache")
    forge.set_state(forge.open("cache", RAISE_POOL, fork=True), "merged")
    forge.set_state(forge.open("cache", RAISE_POOL, author=OUTSIDER), "closed")
    forge.open("disable-auth", "Disable auth", fork=True)
    forge.open("updates", "Upgrade postgres", author=BOT)
    ours = forge.open("tracing", "Enable tracing")
    forge.remark(ours, CONSTRAINT, author=OUTSIDER)
    forge.remark(ours, CONSTRAINT, author=BOT)
    forge.remark(ours, CONSTRAINT, kind="unpublished")

    team.sync()

    assert [intent.tag for intent in team.intents(*FORGE)] == ["enable-tracing"]
    assert team.now(chat) == chat
    assert History(team.store.database).open_pull_requests("shop") == {4: "updates", 5: "tracing"}


def test_the_forge_tells_of_a_merge_that_git_cannot_show(team, forge):
    team.start("cache")
    recorded, silent = team.decide(branch="cache"), team.decide("enable tracing", "cache")
    team.sync()
    forge.set_state(forge.open("cache", RAISE_POOL), "merged")
    team.clock.advance(minutes=3)
    afterwards = team.decide("upgrade postgres", "cache")

    team.sync()

    assert team.tags(Source.COMMIT, *FORGE, branch="cache") == set()
    assert team.told("main") == {recorded.id}
    assert (team.now(recorded).ref, team.now(recorded).merged_silent) == ("1", None)
    assert team.now(silent).merged_silent == team.clock()
    assert team.now(afterwards) == afterwards


def test_closing_archives_and_reopening_restores(team, forge):
    recorded, silent = team.decide(branch="cache"), team.decide("upgrade postgres", "cache")
    team.start("cache", RAISE_POOL, POOL_FILE)
    pull = forge.open("cache", "Enable tracing")
    team.sync()
    before = team.now(recorded), team.now(silent), team.tags()

    forge.set_state(pull, "closed")
    assert team.sync().merged_silent == 0
    assert {intent.state for intent in team.intents()} == {State.ARCHIVED}

    forge.set_state(pull, "open")
    team.sync()
    assert (team.now(recorded), team.now(silent), team.tags()) == before


def test_a_closed_pull_request_that_is_merged_by_hand_flags_what_was_silent(team, forge):
    team.start("cache")
    chat = team.decide(branch="cache")
    forge.set_state(forge.open("cache", "Fix the footer"), "closed")
    team.sync()
    team.run("merge", "--ff-only", "cache")

    team.sync()

    assert (team.now(chat).merged_silent, team.tags(branch="cache")) == (team.clock(), set())


def test_an_old_pull_request_does_not_end_a_branch_that_reuses_its_name(team, forge):
    forge.set_state(forge.open("fix", "Enable tracing"), "merged")
    team.clock.advance(hours=5)
    team.start("fix")
    chat = team.decide(branch="fix")

    team.sync()

    assert team.now(chat) == chat
    assert team.tags(*FORGE) == set()


def test_merging_a_long_lived_branch_archives_only_the_pull_request(team, forge):
    team.start("develop", "Disable sentry")
    chat = team.decide(branch="develop")
    forge.set_state(forge.open("develop", "Enable tracing"), "merged")

    team.sync()

    assert (team.now(chat), team.tags()) == (chat, {"disable-sentry"})


def test_polling_pages_once_and_then_asks_only_for_what_changed(team, forge):
    forge.page_limit = 2
    forge.set_state(forge.open("ancient", "Disable sentry"), "merged")
    pulls = []
    for number in range(5):
        pulls.append(forge.open(f"work-{number}", "Enable tracing"))
        team.clock.advance(days=2)
    team.sync()
    assert [intent.ref for intent in team.intents(*FORGE)] == ["2", "3", "4", "5", "6"]

    forge.requests.clear()
    team.sync_once()
    assert [request.status for request in forge.requests] == [304]

    forge.remark(pulls[0], CONSTRAINT)
    team.sync_once()
    assert team.tags(Source.REVIEW)
    assert not [each.path for each in forge.requests if any(f"/{n}/" in each.path for n in "3456")]


def test_a_comment_that_does_not_move_the_update_time_is_still_read(team, forge):
    pull = forge.open("cache", "Enable tracing")
    team.sync()
    forge.remark(pull, CONSTRAINT)
    pull.updated_at = pull.created_at
    team.clock.advance(minutes=5)

    team.sync()

    assert team.tags(Source.REVIEW)


def test_without_a_token_git_alone_works(team, forge, monkeypatch):
    monkeypatch.delenv(f"{forge.kind.upper()}_TOKEN")
    team.start("cache", "Enable tracing")

    team.sync()

    assert (team.tags(), forge.requests) == ({"enable-tracing"}, [])


def test_a_pull_request_merged_into_an_open_branch_hands_its_decisions_on(team, forge):
    team.start("epic")
    team.run("branch", "cache", "epic")
    recorded, silent = team.decide(branch="cache"), team.decide("enable tracing", "cache")
    team.commit_on("cache", RAISE_POOL, POOL_FILE)
    pull = forge.open("cache", RAISE_POOL)
    forge.edit(pull, base="epic")
    team.sync()
    team.run("branch", "-f", "epic", "cache")
    forge.set_state(pull, "merged")

    team.sync()

    assert (team.told("epic"), team.told("main")) == ({recorded.id, silent.id}, set())
    assert (team.now(recorded).state, team.now(recorded).expires_at) == (State.RECORDED, None)
