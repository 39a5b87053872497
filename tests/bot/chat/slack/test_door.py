import threading

import pytest

from bot.chat.slack.door import check
from intents.errors import SettingsError
from tests.bot.chat.slack.phrases import RAISE, RAISED, UPGRADE, UPGRADED
from tests.canary import CANARY, assert_absent


@pytest.mark.parametrize("fault", ["drop_sockets", "silence_sockets", "ask_to_reconnect"])
def test_it_reconnects_and_reads_what_it_missed(bot, slack, infra, fault):
    bot.start(pace={"ping": 0.3})
    slack.say(infra, RAISE, deliver=False)
    getattr(slack, fault)()
    slack.wait_until_connected(times=2)
    bot.wait(lambda: bot.tags() == [RAISED])
    slack.say(infra, UPGRADE).wait()
    assert bot.tags() == [RAISED, UPGRADED]


def test_events_that_stop_on_a_live_socket_are_read_and_the_gap_is_shown(bot, slack, infra):
    bot.start(pace={"quiet": 0.3})
    slack.say(infra, "morning").wait()
    with bot.catching_up():
        pass
    assert "Not listening" not in slack.ask("status")
    assert slack.sockets.connections_made == 1
    slack.sockets.loses_events = True
    slack.say(infra, RAISE)
    slack.wait_until_connected(times=2)
    bot.wait(lambda: "caught up since" in slack.ask("status"))
    assert RAISED in slack.ask("status")
    assert "Chat last heard on Slack" in slack.ask("status")


def test_delivery_turned_off_is_named_with_its_switch_until_events_return(bot, slack, infra):
    def faults():
        checks = check(bot.resources.settings, bot.resources.store_if_any, bot.resources.clock)
        return [finding.detail for finding in checks if not finding.ok]

    bot.start(pace={"quiet": 0.3})
    assert faults() == []
    slack.say(infra, RAISE, deliver=False)
    bot.wait_for_log("switch Enable Events on")
    slack.wait_until_connected(times=2)
    [fault] = bot.wait(faults)
    assert "switch Enable Events on" in fault
    assert "switch Enable Events on" in slack.ask("status")
    assert bot.tags() == [RAISED]
    slack.say(infra, "morning").wait()
    bot.wait(lambda: not faults())
    assert "Enable Events" not in slack.ask("status")


@pytest.mark.parametrize("method", ["auth.test", "apps.connections.open"])
def test_an_outage_at_the_start_is_no_error(bot, slack, infra, method):
    slack.failures[method] = 503
    slack.say(infra, RAISE, deliver=False)
    bot.start(wait=False)
    bot.wait(lambda: "slack" in bot.store.health.conditions())
    assert method in bot.store.health.conditions()["slack"].problem
    with bot.catching_up():
        slack.failures.clear()
    assert bot.tags() == [RAISED]
    assert bot.store.health.conditions()["slack"].problem is None


def test_a_missing_scope_is_logged_with_its_fix(bot, slack):
    slack.scopes.remove("users:read")
    bot.start()
    bot.wait_for_log("users:read is missing")


def test_a_token_revoked_later_is_shown_as_the_problem(bot, slack):
    bot.start()
    slack.failures["apps.connections.open"] = "token_revoked"
    slack.drop_sockets()
    bot.wait(lambda: "SLACK_APP_TOKEN" in str(bot.store.health.conditions()["slack"].problem))


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SLACK_BOT_TOKEN", "", "is not set"),
        ("SLACK_APP_TOKEN", "", "is not set"),
        ("SLACK_BOT_TOKEN", f"xapp-{CANARY}", "is not that kind of token"),
        ("SLACK_APP_TOKEN", f"xapp-{CANARY} é", "is not that kind of token"),
        ("SLACK_BOT_TOKEN", f"xoxb-{CANARY}", "invalid_auth"),
        ("SLACK_APP_TOKEN", f"xapp-{CANARY}", "invalid_auth"),
    ],
)
def test_a_bad_token_is_named_but_not_shown(bot, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=f"{name}.*{cause}") as caught:
        bot.start()
    assert_absent(str(caught.value))


def test_the_sdks_log_nothing_whatever_the_level(bot, slack, infra, caplog, monkeypatch):
    # These two would also switch Bolt to OAuth.
    monkeypatch.setenv("SLACK_CLIENT_ID", "1")
    monkeypatch.setenv("SLACK_CLIENT_SECRET", "2")
    caplog.set_level("DEBUG")
    slack.say(infra, CANARY, deliver=False)
    bot.start()
    slack.say(infra, f"{RAISE}. {CANARY}").wait()
    slack.event({"type": CANARY}).wait()
    slack.event(CANARY).wait()
    assert RAISED in slack.ask("status")
    assert not [record for record in caplog.records if record.name.startswith(("slack", "websock"))]
    assert_absent(caplog.text)


def test_stopping_ends_every_thread_even_during_a_rate_limit(bot, slack):
    before = set(threading.enumerate())
    slack.limit("conversations.history", retry_after=200)
    bot.start(wait=False)
    bot.wait(lambda: slack.calls["conversations.history"])
    bot.stop()
    bot.wait(lambda: set(threading.enumerate()) <= before and not slack.sockets.connected)
