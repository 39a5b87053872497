"""A decision has one id, one line and one correction, in however many repositories it applies."""

from datetime import timedelta

import pytest

from bot.services.chat.commands import is_command
from bot.services.digest.destinations import audiences
from bot.services.digest.gathering import gather
from bot.services.digest.items import Need
from bot.wiring import sync_all
from intents.store.queries import Scope
from intents.store.retention import erase_outlived
from tests.bot.services.chat import INFRA, OPS, RAISE, SECRET
from tests.repository import Repository

TRACING = "let's enable tracing"
FILES = {
    "api": {"config.yaml": "redis:\n  pool_size: 10\n", "app.yaml": "redis:\n  timeout: 5\n"},
    "jobs": {
        "deploy/values.yaml": "redis:\n  pool_size: 10\nkafka:\n  partitions: 3\n",
        "app.yaml": "db:\n  timeout: 5\n",
    },
}


def with_repositories(chat, tmp_path):
    chat.others = {name: Repository.create(tmp_path / name, files) for name, files in FILES.items()}
    chat.others["jobs"].git("branch", "feat/queue")
    chat.restart(repositories=[{"path": each.path} for each in (chat.git, *chat.others.values())])
    return chat


@pytest.fixture
def team(chat, tmp_path):
    return with_repositories(chat, tmp_path)


@pytest.fixture
def sqlite_team(sqlite_chat, tmp_path):
    return with_repositories(sqlite_chat, tmp_path)


def rows(team):
    return sorted((each.id, each.repository, each.state) for each in team.intents() if each.channel)


def lines(team, command="status", **details):
    shown = team.command(command, **details).splitlines()
    return [line.strip() for line in shown if line.startswith("  [")]


def carry_out(team, name, message, files):
    team.others[name].commit(message, files, at=team.clock.advance(minutes=1))
    team.clock.advance(seconds=1)
    assert not any(outcome.problem for outcome in sync_all(team.resources))


def silent(team):
    [audience] = (
        a for a in audiences(team.resources.settings.digest, team.store) if a.channel == INFRA
    )
    return [i.placed for i in gather(team.store, team.catalog, audience, team.clock()).new]


def test_keys_choose_the_repositories_and_each_says_when_it_is_done(team):
    team.say(RAISE)
    assert rows(team) == [(1, "api", "pending"), (1, "jobs", "pending")]
    [line] = lines(team)
    assert "api:config.yaml::redis.pool_size jobs:deploy/values.yaml::redis.pool_size" in line
    carry_out(team, "api", "Tune", {"config.yaml": "redis:\n  pool_size: 50\n"})
    [line] = lines(team)
    assert "done in api · still to do in jobs" in line
    [placed] = silent(team)
    assert (placed.lead.repository, placed.is_silent) == ("jobs", False)


def test_a_decision_without_a_key_is_done_once_anywhere(team):
    team.say(TRACING)
    assert "api, jobs, shop · no branch" in team.command("status")
    assert [each.is_silent for each in silent(team)] == [True]
    carry_out(team, "api", "Enable tracing", {"tracing.py": "start()\n"})
    [line] = lines(team)
    assert "done in api" in line
    assert "still to do" not in line
    assert silent(team) == []


def test_a_key_that_only_shares_a_word_is_owed_nothing(sqlite_team):
    sqlite_team.command("add raise the timeout")
    carry_out(sqlite_team, "api", "Tune", {"app.yaml": "redis:\n  timeout: 9\n"})
    assert rows(sqlite_team) == [(1, "api", "recorded"), (1, "jobs", "pending")]
    assert silent(sqlite_team) == []
    [line] = lines(sqlite_team, "add lower the redis timeout")
    assert "db.timeout" not in line


def test_two_decisions_conflict_once_wherever_they_meet(sqlite_team):
    for command in ("add enable tracing", "keep 1", "add disable tracing"):
        sqlite_team.command(command)
    assert sqlite_team.command("status").count("conflicts with [1]") == 1
    [audience, *_] = audiences(sqlite_team.resources.settings.digest, sqlite_team.store)
    digest = gather(sqlite_team.store, sqlite_team.catalog, audience, sqlite_team.clock())
    assert [len(each.objections) for each in digest.needing(Need.OPPOSED)] == [1]


def test_erasure_does_not_make_a_kept_decision_silent_again(team):
    team.say(TRACING)
    team.command("keep 1")
    carry_out(team, "api", "Enable tracing", {"tracing.py": "start()\n"})
    erase_outlived(team.store.database, team.clock.advance(days=20), timedelta(days=1))
    assert "done in api" in lines(team)[0]
    erase_outlived(team.store.database, team.clock.advance(days=20), timedelta(days=1))
    assert team.store.decisions.by_id(Scope(), 1, team.clock()) == []


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("drop 1", dict.fromkeys(("api", "jobs", "shop"), "dismissed")),
        ("drop enable-tracing", dict.fromkeys(("api", "jobs", "shop"), "dismissed")),
        ("keep 3", dict.fromkeys(("api", "jobs", "shop"), "kept")),
        ("move 1 main", dict.fromkeys(("api", "jobs", "shop"), "pending")),
        ("move 1 feat/queue", {"jobs": "pending"}),
        ("bind 1 config.yaml::redis.pool_size", {"api": "pending"}),
        ("name 1 remove kafka", {"jobs": "pending"}),
        ("name 1 raise the kafka partitions", {"jobs": "pending"}),
    ],
)
def test_one_correction_reaches_every_place_and_outlasts_an_edit(sqlite_team, command, left):
    message = sqlite_team.say(TRACING)
    assert len(lines(sqlite_team, command)) == 1
    expected = [(1, *each) for each in left.items()]
    assert rows(sqlite_team) == expected
    if not command.startswith(("name", "bind")):
        sqlite_team.edit(message, f"{TRACING}!")
        assert rows(sqlite_team) == expected


def test_a_correction_may_lead_to_another_repository(team):
    message = team.say(RAISE)
    team.command("bind 1 2")
    assert rows(team) == [(1, "jobs", "pending")]
    assert "no such key" in team.command("bind 1 api:config.yaml::kafka.partitions")
    team.command("bind 1 config.yaml::redis.pool_size")
    assert rows(team) == [(1, "api", "pending")]
    team.command("move 1 feat/session")
    assert team.places() == [("shop", "feat/session", "moved")]
    assert team.delete(message).erased == 1
    assert rows(team) == []


def test_an_edit_that_names_a_repository_keeps_the_id(team):
    message = team.say(TRACING)
    change = team.edit(message, f"{TRACING} in shop")
    assert (rows(team), change.retained, change.erased) == ([(1, "shop", "pending")], 1, 0)
    team.command("drop 1")
    team.edit(message, TRACING)
    assert rows(team) == [(1, name, "dismissed") for name in ("api", "jobs", "shop")]


def test_added_decisions_have_one_id_each(sqlite_team):
    assert len(lines(sqlite_team, "add enable tracing")) == 1
    assert len(lines(sqlite_team, "add raise the redis pool")) == 1
    assert [each[0] for each in rows(sqlite_team)] == [1, 1, 1, 4, 4]
    assert sqlite_team.command("drop --since 1h") == "Dismissed: 2."


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("status", "[1] [3]"),
        ("status --repository Shop", "[3]"),
        ("status --repo=api --channel infra", "[1]"),
        ("status shop", "[3]"),
        ("status #ops", "[3]"),
        ("status <#C2|ops>", "[3]"),
        ("状态 仓库shop", "[3]"),
        ("状态 频道 infra 第1页", "[1]"),
    ],
)
def test_status_filters(sqlite_team, typed, numbers):
    sqlite_team.command("add raise the redis pool")
    sqlite_team.command("add enable tracing", channel=OPS, member_of=[OPS])
    assert is_command(typed)
    shown = lines(sqlite_team, typed, member_of=[INFRA, OPS])
    assert " ".join(line.split()[0] for line in shown) == numbers


def test_a_filter_does_not_tell_a_hidden_channel_from_none(sqlite_chat):
    sqlite_chat.say(RAISE, channel=SECRET)
    assert sqlite_chat.command("status #security") == sqlite_chat.command("status #nowhere")


def test_nor_does_a_name_tell_of_a_hidden_decision_on_such_a_branch(sqlite_chat):
    sqlite_chat.git.git("branch", "shop")
    sqlite_chat.restart()
    sqlite_chat.say("let's enable tracing")
    sqlite_chat.command("add upgrade nginx", channel=SECRET, member_of=[SECRET])
    sqlite_chat.command("move 2 shop", member_of=[SECRET])
    assert sqlite_chat.intents()[1].branch == "shop"
    assert "enable-tracing" in sqlite_chat.command("status shop")


def test_each_decision_that_was_read_has_one_verdict(team):
    start = team.clock() - timedelta(hours=1)

    def counted(channels=None):
        count = team.store.verdicts.count(start, team.clock(), channels)
        return count.captured, count.confirmed, count.corrected, count.dismissed

    texts = (TRACING, RAISE, "let's upgrade postgres", "let's remove nginx", "let's upgrade helm")
    messages = [team.say(text) for text in texts]
    team.say("let's upgrade vault", channel=SECRET)
    team.command("add upgrade docker")
    for command in (
        "confirm enable-tracing",
        "keep enable-tracing",
        "drop enable-tracing",
        "move increase-redis-pool feat/queue",
        "confirm increase-redis-pool",
        "drop upgrade-postgres",
        "drop upgrade-docker",
    ):
        assert len(lines(team, command)) == 1
    assert (counted(), counted([INFRA.key])) == ((6, 1, 1, 1), (5, 1, 1, 1))
    team.delete(messages[2])
    team.delete(messages[3])
    erase_outlived(team.store.database, team.clock.advance(days=60), timedelta(days=1))
    assert (team.intents(), counted()) == ([], (5, 1, 1, 1))
    erase_outlived(team.store.database, team.clock.advance(days=31), timedelta(days=1))
    assert counted() == (0, 0, 0, 0)


def test_a_shell_reads_status_filters_as_chat_does(repository, anchors):
    repository.commit("Start", FILES["api"])
    anchors("add", "raise the redis pool", "--channel", "ops")
    anchors("add", "enable tracing")
    for words, count in {("#ops",): 1, ("频道", "ops", "第1页"): 1, ("SHOP",): 2}.items():
        assert anchors("status", *words).stdout.count("  [") == count
    assert "give it as" in anchors("status", "main", "shop", exit_code=2).stderr


@pytest.mark.parametrize("place", ["web", "the web repo"])
def test_naming_the_repository_does_not_lose_the_key(sqlite_chat, tmp_path, place):
    web = Repository.create(tmp_path / "web", {"nginx.conf": "http {\n  gzip on;\n}\n"})
    sqlite_chat.restart(repositories=[{"path": each.path} for each in (sqlite_chat.git, web)])
    sqlite_chat.say(f"let's turn off gzip in {place}")
    sqlite_chat.say(f"let's turn off tracing in {place}")
    assert [list(map(str, each.keys)) for each in sqlite_chat.intents()] == [
        ["nginx.conf::http.gzip"],
        [],
    ]
