"""A speaker sees what was understood, and corrects it where it stands."""

from datetime import timedelta

import pytest

from bot.chat.slack.callers import REFUSED
from intents.model import State, utc_now
from tests.bot.chat.slack.phrases import PROPOSAL, RAISE, RAISED, UPGRADE, UPGRADED
from tests.fakes.slack import ALICE, BOB
from tests.fakes.slack_api import BOT
from tests.fakes.slack_blocks import control, controls, label_of, shown

DEEP = "a" * 80 + "/" + "b" * 80 + "/values.yaml"
FILES = {
    "config.yaml": "redis:\n  pool_size: 10\n  timeout: 5\ndatabase:\n  password: hunter2\n",
    DEEP: "queue:\n  depth: 3\n",
}


@pytest.fixture(autouse=True)
def settings_files(bot, repository):
    repository.commit("Configure", FILES)


def labels(message):
    return [label_of(each) for each in controls(message)]


def assert_no_more_replies(bot, slack, infra):
    """Replies start in order, so one that was due is under way before this one arrives."""
    slack.members[infra].add(slack.add_user("U0LAST"))
    slack.say(infra, "let's upgrade nginx", "U0LAST")
    slack.reply_to("U0LAST")
    bot.stop()
    assert slack.ephemerals == []


def test_the_speaker_alone_is_shown_tag_file_and_key_and_each_button_works(bot, slack, infra):
    bot.start()
    said = slack.say(infra, RAISE)
    reply = slack.reply_to(ALICE)
    assert (reply["channel"], reply.get("thread_ts"), slack.posts) == (infra, None, [])
    assert f"`{RAISED}` · unconfirmed, 23 h" in shown(reply)
    assert "`redis.pool_size` in `config.yaml` · shop · feat/session" in shown(reply)
    assert labels(reply) == ["Right", "Wrong", "Keep", "Another key", "Stop replying to me"]
    bot.wait(lambda: slack.reactions(infra, said.ts) == {"anchor"})

    reply = slack.press(reply, "Wrong")
    assert (reply["replace_original"], bot.intents()[0].state) == (True, State.DISMISSED)
    reply = slack.press(reply, "Undo, it was right")
    assert (bot.intents()[0].state, bot.intents()[0].confirmed) == (State.PENDING, True)
    assert "Right" not in labels(reply)
    reply = slack.press(reply, "Another key", typed="redis time")
    assert [str(key) for key in bot.intents()[0].keys] == ["config.yaml::redis.timeout"]
    assert "`redis.timeout` in `config.yaml`" in shown(reply)
    reply = slack.press(reply, "Another key", typed="queue dep")
    assert [str(key) for key in bot.intents()[0].keys] == [f"{DEEP}::queue.depth"]
    reply = slack.press(reply, "Another key", option=-1)
    assert (bot.intents()[0].keys, "No key found" in shown(reply)) == ((), True)
    slack.press(reply, "Keep")
    assert bot.intents()[0].state is State.KEPT


def test_whoever_agrees_is_answered_once_in_the_thread_where_they_did(bot, slack, infra):
    bot.start()
    parent = slack.say(infra, "morning").ts
    slack.say(infra, UPGRADE, thread=parent)
    assert slack.reply_to(ALICE)["thread_ts"] == parent

    proposal = slack.say(infra, PROPOSAL, thread=parent).ts
    slack.react(infra, proposal, user=BOB)
    reply = slack.reply_to(BOB)
    assert (reply["thread_ts"], "you agreed" in shown(reply)) == (parent, True)
    slack.say(infra, "+1", BOB, thread=parent)

    proposal = slack.say(infra, "should we upgrade mysql?").ts
    slack.say(infra, "+1", BOB, thread=proposal)
    assert "upgrade-mysql" in shown(slack.reply_to(BOB))
    assert_no_more_replies(bot, slack, infra)


def test_only_what_is_new_and_live_is_answered(bot, slack, infra):
    slack.say(infra, "let's upgrade mysql", deliver=False)
    bot.start()
    slack.say(infra, "let's remove kafka", at=utc_now() - timedelta(minutes=6))
    said = slack.say(infra, RAISE)
    old = slack.reply_to(ALICE)
    slack.event(said.payload["event"], first_attempt=1)
    slack.edit(infra, said.ts, f"{RAISE} today")
    slack.edit(infra, said.ts, UPGRADE)
    assert UPGRADED in shown(slack.reply_to(ALICE))
    gone = slack.press(old, "Right")
    assert (controls(gone), "no chat decision" in shown(gone)) == ([], True)
    assert bot.tags() == ["remove-kafka", "upgrade-mysql", UPGRADED]
    assert_no_more_replies(bot, slack, infra)


def test_a_person_turns_replies_off_and_on_and_a_guest_gets_none(bot, slack, infra):
    slack.members[infra].add(guest := slack.add_user("U0GUEST", guest=True))
    bot.start()
    slack.say(infra, RAISE)
    reply = slack.press(slack.reply_to(ALICE), "Stop replying to me")
    slack.say(infra, UPGRADE)
    slack.say(infra, "let's remove kafka", guest)
    slack.say(infra, "let's enable tracing", BOB)
    slack.reply_to(BOB)
    slack.press(reply, "Reply to me again")
    slack.say(infra, "let's upgrade mysql")
    assert "upgrade-mysql" in shown(slack.reply_to(ALICE))
    assert {UPGRADED, "remove-kafka"} < set(bot.tags())
    assert_no_more_replies(bot, slack, infra)


def test_a_forged_button_or_search_shows_and_changes_nothing(bot, slack, infra):
    ops = slack.add_channel("ops", private=True, members=[ALICE, BOT])
    slack.members[infra].add(guest := slack.add_user("U0GUEST", guest=True))
    outsider = slack.add_user("U0OUT", external=True)
    bot.start()
    slack.say(ops, RAISE)
    reply = slack.reply_to(ALICE)
    search = control(reply, "Another key")
    assert slack.search(search)[0]["value"] == "bind 1 config.yaml::redis.pool_size"
    assert [each["value"] for each in slack.search(search, "hunter2")] == ["bind 1 none"]
    for user in (BOB, guest, outsider):
        assert slack.search(search, "", user) == []
    for value in ("drop 1", "help", "bind 1 ~" + "0" * 16):
        forged = {**control(reply, "Wrong"), "value": value}
        assert "redis" not in shown(slack.click(forged, BOB, infra, ephemeral=True).answer())
    assert shown(slack.press(reply, "Wrong", guest)) == REFUSED
    assert bot.intents()[0].state is State.PENDING
    # On a message that everyone sees, the same button replaces nothing.
    assert slack.click(control(reply, "Right")).answer()["replace_original"] is False


def test_a_reply_that_is_slow_limited_or_refused_costs_only_itself(bot, slack, infra):
    bot.start()
    slack.limit("chat.postEphemeral")
    slack.say(infra, RAISE)
    assert RAISED in shown(slack.reply_to(ALICE))
    slack.scopes.remove("chat:write")
    slack.say(infra, UPGRADE)
    bot.wait_for_log("replying to a speaker failed: Slack's chat.postEphemeral: missing_scope")
    slack.limit("chat.postEphemeral", retry_after=50)
    for name in ("mysql", "nginx", "kafka"):
        slack.say(infra, f"let's upgrade {name}").wait()
    assert "upgrade-kafka" in slack.ask("status")
    assert slack.ephemerals == []


def test_home_lists_what_the_viewer_may_see_and_follows_each_click(bot, slack, infra):
    ops = slack.add_channel("ops", private=True)
    bot.start()
    slack.say(ops, UPGRADE)
    slack.say(infra, RAISE).wait()
    home = slack.open_home(BOB)
    assert all(words in shown(home) for words in (RAISED, UPGRADED, "config.yaml", "|#ops>"))
    home = slack.press(home, "Right", BOB)
    assert f"`{RAISED}` · confirmed" in shown(home)
    home = slack.press(slack.press(home, "Dismiss", BOB), "Undo, it was right", BOB)
    assert f"`{RAISED}` · confirmed" in shown(home)
    home = slack.press(home, "Stop replying to me", BOB)
    assert bot.store.team.is_quiet(BOB)

    slack.leave(ops, BOB)
    bot.wait(lambda: UPGRADED not in shown(slack.homes[BOB]))
    assert UPGRADED not in shown(slack.press(home, "Wrong", BOB))
    assert {each.state for each in bot.intents()} == {State.PENDING}
    slack.users[BOB]["is_restricted"] = True
    assert shown(slack.open_home(BOB)) == REFUSED
    assert shown(slack.open_home(slack.add_user("U0OUT", external=True))) == REFUSED
    slack.failures["users.conversations"] = 500
    assert RAISED not in shown(slack.open_home(ALICE))


def test_an_app_installed_from_the_old_manifest_still_replies(bot, slack, infra, caplog):
    slack.has_home_tab = False
    bot.start()
    slack.leave(infra, BOB)
    bot.wait(lambda: slack.calls["views.publish"])
    slack.say(infra, RAISE)
    slack.press(slack.reply_to(ALICE), "Right")
    assert bot.intents()[0].confirmed
    assert "failed" not in caplog.text
