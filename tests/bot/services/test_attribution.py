import pytest

from tests.bot.services.chat import OPS, RAISE
from tests.repository import Repository

NOWHERE = ("shop", None, None)


@pytest.fixture
def chat(sqlite_chat):
    return sqlite_chat


def work_on(chat, branch, path):
    chat.git.branch(branch, "main")
    chat.git.commit("Work", {path: branch})
    chat.git.switch("main")
    chat.catalog.refresh()


def test_each_rule_yields_to_a_stronger_one(chat):
    work_on(chat, "perf/client", "src/redis-client.js")
    chat.say(RAISE)
    chat.command("link main")
    chat.say(RAISE)
    parent = chat.say("feat/session is ready for review", author="U2")
    chat.say(RAISE, thread=parent)
    chat.say(f"{RAISE} for OPS-12", thread=parent)
    chat.say(f"{RAISE} for OPS-12 on feat/session", thread=parent)
    assert [place[1:] for place in chat.places()] == [
        ("perf/client", "activity"),
        ("main", "link"),
        ("feat/session", "thread"),
        ("feat/OPS-12-cache", "ticket"),
        ("feat/session", "named"),
    ]


def test_an_unknown_branch_is_not_stored_and_turns_off_weaker_rules(chat):
    chat.command("link main")
    chat.say(f"{RAISE} on feat/hunter2")
    chat.say("let's upgrade postgres", thread=chat.say("feat/hunter2 is broken"))
    assert chat.places() == [NOWHERE, NOWHERE]
    assert "hunter2" not in repr(chat.intents())


def test_doubt_gives_no_branch(chat):
    work_on(chat, "perf/one", "src/redis-client.js")
    work_on(chat, "perf/two", "src/redis-cache.js")
    chat.say(RAISE)
    chat.say("let's upgrade postgres on feat/session or feat/OPS-12-cache")
    assert chat.places() == [NOWHERE, NOWHERE]


def test_a_branch_idle_for_days_is_not_active(chat):
    work_on(chat, "perf/one", "src/redis-client.js")
    chat.clock.advance(days=4)
    chat.say(RAISE)
    assert chat.places() == [NOWHERE]


def test_the_threads_branch_outlives_a_restart(chat):
    parent = chat.say("let's upgrade postgres on feat/session")
    chat.restart()
    chat.say(RAISE, thread=parent)
    assert chat.places()[1] == ("shop", "feat/session", "thread")


def test_two_decisions_keep_their_own_branches(chat):
    chat.say(f"{RAISE} on feat/session. Let's upgrade postgres on main.")
    found = {intent.tag: intent.branch for intent in chat.intents()}
    assert found == {"increase-redis-pool": "feat/session", "upgrade-postgres": "main"}


def test_names_come_from_the_default_branch_only(chat):
    work_on(chat, "feat/new", "frobnicator/main.py")
    chat.say("let's remove the frobnicator")
    chat.git.git("merge", "-q", "feat/new")
    chat.catalog.refresh()
    chat.say("let's remove the frobnicator")
    assert chat.states() == [("remove", "unnamed"), ("remove-frobnicator", "pending")]


@pytest.mark.parametrize(
    ("text", "details", "repositories"),
    [
        (RAISE, {}, ["shop"]),
        ("let's upgrade kafka", {}, ["warehouse"]),
        ("let's enable tracing", {}, ["shop", "warehouse"]),
        ("let's enable tracing", {"channel": OPS}, ["shop"]),
        ("let's enable tracing on feat/session", {}, ["shop"]),
        (f"{RAISE} in warehouse", {}, ["warehouse"]),
    ],
)
def test_several_repositories(chat, tmp_path, text, details, repositories):
    other = Repository.create(
        tmp_path / "warehouse", {"package.json": '{"dependencies": {"kafkajs": "2"}}'}
    )
    chat.restart(
        repositories=[{"path": chat.git.path}, {"path": other.path, "channels": ["infra"]}]
    )
    chat.say(text, **details)
    assert [intent.repository for intent in chat.intents()] == repositories


def test_a_repository_that_only_says_where_is_not_in_the_tag(chat, tmp_path):
    made = [Repository.create(tmp_path / name, {"a.txt": ""}) for name in ("api", "jobs", "kafka")]
    chat.restart(repositories=[{"path": each.path} for each in made])

    def placed_by(send, text):
        known = {each.id for each in chat.intents()}
        send(text)
        return sorted(
            (each.tag, each.repository) for each in chat.intents() if each.id not in known
        )

    for text, tag, places in [
        (f"{RAISE} in jobs", "increase-redis-pool", ["jobs"]),
        ("let's remove lodash from api", "remove-lodash", ["api"]),
        ("let's upgrade postgres in api and jobs", "upgrade-postgres", ["api", "jobs"]),
        ("let's upgrade nginx in the jobs repo", "upgrade-nginx", ["jobs"]),
        ("let's raise the timeout in the jobs service", "increase-job-service-timeout", ["jobs"]),
        ("let's raise the timeout in kafka", "increase-kafka-timeout", ["kafka"]),
    ]:
        assert placed_by(chat.say, text) == [(tag, place) for place in places]
    assert placed_by(chat.command, 'add "upgrade mysql in jobs"') == [("upgrade-mysql", "jobs")]


def test_status_hints_alike_at_a_mistyped_branch_and_one_without_decisions(chat):
    chat.say(f"{RAISE} on feat/session")
    assert all("spelling" in chat.command(f"status {name}") for name in ("feat/sesion", "main"))
    assert "spelling" not in chat.command("status feat/session") + chat.command("status")
