"""What a digest lists, and that it says each thing once."""

import json
from datetime import timedelta

import pytest
from sqlalchemy import select

from bot.chat.dingtalk import markdown
from bot.chat.slack import blocks
from bot.services.digest.destinations import audiences
from bot.services.digest.digest_json import digests_to_json
from bot.services.digest.gathering import MAX_LISTED, gather
from bot.services.digest.writing import DigestWriter
from bot.wiring import sync_all
from intents.model import Action, Decision, Key, chat_intent
from intents.store.channel_moves import move_channel
from intents.store.retention import erase_outlived
from intents.store.schema import digest_marks
from tests.bot.services.chat import INFRA, OPS, RAISE, SECRET
from tests.bot.services.outbox import MONDAY_NOON, scheduled
from tests.fakes.slack_blocks import refusal
from tests.repository import Repository

RULE = "don't upgrade postgres"
POOL = "redis:\n  pool_size: {}\n  timeout: 5\n"
IMAGE = "services:\n  db:\n    image: postgres:{}\n"
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri"]


def configured(chat, **digest):
    files = {"config.yaml": POOL.format(10), "compose.yaml": IMAGE.format(15), "payments/a.py": ""}
    chat.git.commit("Configure", files, at=MONDAY_NOON - timedelta(days=10))
    return scheduled(chat, **digest)


def commit(chat, files, message="Tidy", git=None):
    git = git or chat.git
    git.commit(message, files, at=chat.clock.advance(minutes=1))
    assert not any(outcome.problem for outcome in sync_all(chat.resources))
    return git.git("rev-parse", "HEAD").strip()[:7]


def tonight(outbox):
    """The text of #infra's next digest, at 21:30."""
    now = outbox.chat.clock.now
    wait = (now.replace(hour=21, minute=30, second=0) - now).total_seconds() % 86_400
    return dict(outbox.tick(seconds=wait or 86_400)).get("infra", "")


def previews(chat):
    everyone = audiences(chat.resources.settings.digest, chat.store)
    return [gather(chat.store, chat.catalog, each, chat.clock()) for each in everyone]


def as_json(chat):
    return digests_to_json(chat.store, previews(chat), [], chat.clock())


def test_a_rule_is_never_owed_work_and_is_asked_about_once_for_each_end(chat):
    outbox = configured(chat)
    chat.say(RULE)
    found = as_json(chat)
    assert (found["silent"], found["to_do"], found["decisions"]) == ([], [], 0)
    assert [each["tag"] for each in found["lapsing"]] == ["avoid-upgrade-postgres"]
    assert (
        "Rules about to lapse\n  [1] avoid-upgrade-postgres · compose.yaml::services.db.image"
        " · in shop · lapses Tuesday 12:00"
    ) in tonight(outbox)
    assert outbox.commands == ["keep 1"]
    chat.command("keep 1 --until Thursday")
    chat.restart(digest={"timezone": "UTC"})
    chat.say("let's remove kafka")
    text = tonight(outbox)
    assert "postgres" not in text
    assert "Rules that hold: 1." in text
    assert tonight(outbox) == ""
    assert "lapses Thursday ·" in tonight(outbox)
    assert tonight(outbox) == ""


def test_a_rule_is_asked_about_before_a_weekend_or_after_it(sqlite_chat):
    chat = sqlite_chat
    outbox = configured(chat, start=MONDAY_NOON + timedelta(days=4), days=WEEKDAYS)
    chat.say(RULE)
    chat.command("keep 1 --until Sunday")
    assert "lapses Sunday" in tonight(outbox)
    chat.say("don't upgrade nginx")
    assert (tonight(outbox), tonight(outbox)) == ("", "")
    text = tonight(outbox)
    assert "avoid-upgrade-nginx · in shop · has lapsed" in text
    assert "postgres" not in text


def test_one_tap_keeps_a_freeze_to_its_named_end_and_there_it_ends_quietly(sqlite_chat):
    chat = sqlite_chat
    outbox = configured(chat)
    chat.say("Code freeze on payments till Wednesday")
    assert "[1] freeze-payments · payments/ · in shop" in tonight(outbox)
    assert outbox.commands[0] == "keep 1 --until 2027-01-06"
    chat.command(outbox.commands[0])
    ref = commit(chat, {"payments/a.py": "1"})
    assert f"commit {ref} (shop, main) changed payments/a.py" in tonight(outbox)
    assert tonight(outbox) == ""
    chat.clock.advance(hours=12)
    commit(chat, {"payments/a.py": "2"})
    assert tonight(outbox) == ""


def test_each_commit_against_a_standing_rule_is_told_once_though_rebased(chat):
    outbox = configured(chat)
    chat.say(RULE)
    chat.command("keep 1 --standing", user="BOSS")
    assert tonight(outbox) == ""
    chat.git.git("switch", "--create", "feat/db")
    ref = commit(chat, {"compose.yaml": IMAGE.format(16)})
    assert (
        f"Git goes against these\n  [1] avoid-upgrade-postgres · commit {ref} (shop, feat/db)"
        " upgraded compose.yaml::services.db.image"
    ) in tonight(outbox)
    [conflict] = as_json(chat)["conflicts"]
    assert (conflict["key"], conflict["new"]) == ("compose.yaml::services.db.image", False)
    chat.git.switch("main")
    commit(chat, {"notes.txt": "1"})
    chat.git.git("rebase", "main", "feat/db", at=chat.clock.advance(minutes=1))
    sync_all(chat.resources)
    assert tonight(outbox) == ""
    assert commit(chat, {"compose.yaml": IMAGE.format(17)}) in tonight(outbox)


def test_a_change_that_was_merged_the_same_day_is_still_told(sqlite_chat):
    chat = sqlite_chat
    outbox = configured(chat)
    chat.say(RULE)
    chat.git.git("switch", "--create", "feat/db")
    ref = commit(chat, {"compose.yaml": IMAGE.format(16)})
    chat.git.switch("main")
    chat.git.git("merge", "--no-ff", "-m", "Merge", "feat/db", at=chat.clock.advance(minutes=1))
    sync_all(chat.resources)
    assert f"commit {ref} (shop, main) upgraded" in tonight(outbox)


def test_the_commit_that_a_decision_sets_out_to_undo_is_not_against_it(sqlite_chat):
    outbox = scheduled(sqlite_chat)
    commit(sqlite_chat, {"notes.txt": "1"}, "Disable tracing")
    sqlite_chat.say("let's enable tracing")
    assert [each["settled"]["tag"] for each in as_json(sqlite_chat)["conflicts"]] == [
        "disable-tracing"
    ]
    text = tonight(outbox)
    assert "Decided, and not done" in text
    assert "Git goes" not in text


def test_a_commits_own_words_go_against_a_kept_rule(sqlite_chat):
    outbox = scheduled(sqlite_chat)
    sqlite_chat.say("don't upgrade nginx")
    sqlite_chat.command("keep 1")
    commit(sqlite_chat, {"notes.txt": "1"}, "Upgrade nginx")
    assert "(shop, main) says upgrade-nginx" in tonight(outbox)


def test_a_decision_against_a_kept_one_is_not_blamed_on_git_or_shown_a_private_one(sqlite_chat):
    chat = sqlite_chat
    outbox = scheduled(chat)
    for number, channel, name in ((1, INFRA, "nginx"), (2, SECRET, "kafka")):
        chat.say(f"don't upgrade {name}", channel=channel)
        chat.command(f"keep {number}", member_of=[channel])
    chat.say("let's upgrade nginx")
    chat.say("let's upgrade kafka")
    text = tonight(outbox)
    assert "earlier decision\n  [3] upgrade-nginx · conflicts with [1] avoid-upgrade-nginx" in text
    assert "avoid-upgrade-kafka" not in text
    assert "Git goes" not in text


def test_work_is_told_again_only_when_it_changes(sqlite_chat, tmp_path):
    chat = sqlite_chat
    outbox = configured(chat)
    api = Repository.create(tmp_path / "api", {"config.yaml": POOL.format(10)})
    repositories = [{"path": each.path} for each in (chat.git, api)]
    chat.restart(digest={"timezone": "UTC"}, repositories=repositories)
    message = chat.say(RAISE)
    assert as_json(chat)["silent"][0]["new"]
    text = tonight(outbox)
    assert text.count("increase-redis-pool") == 1
    assert "config.yaml::redis.pool_size · to do in api, shop" in text
    assert "anchors record" not in text
    assert not as_json(chat)["silent"][0]["new"]
    chat.command("keep 1")
    chat.edit(message, f"{RAISE} now")
    assert tonight(outbox) == ""
    chat.command("bind 1 config.yaml::redis.timeout")
    assert "redis.timeout · to do in api, shop" in tonight(outbox)
    commit(chat, {"config.yaml": POOL.format(10).replace("5", "9")}, git=api)
    assert "to do in shop · done in api" in tonight(outbox)
    assert tonight(outbox) == ""


def test_each_destination_is_told_once_and_remembers_under_a_new_id(chat):
    outbox = scheduled(
        chat, destinations=[{"channel": "ops", "covers": ["infra"], "time": "22:00"}]
    )
    message = chat.say(RAISE)
    assert [name for name, _ in outbox.tick(hours=9)] == ["infra"]
    assert [name for name, _ in outbox.tick(hours=1)] == ["ops"]
    assert move_channel(chat.store.database, OPS.key, "slack:C9", chat.clock())
    assert outbox.tick(days=1) == []
    chat.delete(message)
    erase_outlived(chat.store.database, chat.clock(), timedelta(days=7))
    with chat.store.database.reading() as connection:
        assert connection.execute(select(digest_marks)).all() == []


def test_the_weekly_line_goes_once_on_the_last_day_or_after_it(chat):
    outbox = scheduled(chat, days=WEEKDAYS)
    for name in ("nginx", "kafka", "postgres", "redis"):
        chat.say(f"let's upgrade {name}")
    chat.say("let's upgrade mysql", channel=SECRET)
    for command in ("confirm 1", "drop 2", "name 3 grafana"):
        chat.command(command)
    assert ["in the week" in tonight(outbox) for _ in range(4)] == [False] * 4
    assert tonight(outbox) == (
        "#infra, 2027-01-08: nothing needs you\n\nDecisions in the week to"
        " 2027-01-08: 4 noted, of which people confirmed 1, corrected 1 and dismissed 1."
    )
    assert as_json(chat)["week"] == {"captured": 5, "confirmed": 1, "corrected": 1, "dismissed": 1}
    chat.say("let's enable tracing")
    assert not any("in the week" in tonight(outbox) for _ in range(6))
    chat.clock.advance(days=3)
    assert "in the week to 2027-01-15: 1 noted" in tonight(outbox)
    assert not any(tonight(outbox) for _ in range(7))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_flood_fits_each_platform_and_what_is_left_over_comes_next(sqlite_chat, language):
    chat = sqlite_chat
    outbox = scheduled(chat)
    for n in range(MAX_LISTED + 5):
        keys = tuple(Key(f"{'deep/' * 30}{n}.yaml", f"pool.size{k}") for k in range(3))
        for action in (Action.INCREASE, Action.AVOID):
            decision = Decision(action, (f"{action}{n}x",), keys=keys * (action is Action.INCREASE))
            intent = chat_intent(decision, chat.clock(), repository="shop", channel=INFRA)
            chat.store.corrections.add(intent, chat.clock())
    digest = next(each for each in previews(chat) if each.audience.channel == INFRA)
    writer = DigestWriter(digest, chat.catalog, language, chat.clock())
    pages = blocks.split(writer.report())
    for page in pages:
        assert refusal(blocks.to_message(page)) is None
    assert len(writer.items_on(pages)) == 2 * MAX_LISTED
    typed = [markdown.render(page, language) for page in markdown.pages(writer.report(), language)]
    assert all(len(each.parameter.encode()) <= markdown.MAX_BYTES for each in typed)
    assert "→ keep 49 · drop 49" in json.dumps([each.text for each in typed], ensure_ascii=False)

    outbox.pages = lambda report: [report]
    assert "10 more wait for the next digest" in tonight(outbox)
    first = set(outbox.commands)
    assert "10 to look at" in tonight(outbox)
    assert not first & set(outbox.commands)
