import pytest

from bot.chat.slack import doctor
from bot.settings import Settings
from tests.fakes.slack import ALICE
from tests.fakes.slack_api import MANIFEST

GRANTED = MANIFEST["oauth_config"]["scopes"]["bot"]


def faults(**settings):
    found = doctor.checks(Settings(**settings))
    return [f"{check.subject}: {check.detail}" for check in found if not check.ok]


def test_the_manifest_grants_what_is_needed_and_no_more(slack, infra):
    assert set(GRANTED) == {*doctor.NEEDED_SCOPES, *doctor.MARK_SCOPE, *doctor.PRIVATE_SCOPES}
    assert faults() == []
    assert (slack.sockets.connections_made, slack.posts) == (0, [])


@pytest.mark.parametrize("scope", GRANTED)
def test_each_missing_scope_is_named_with_its_fix(slack, infra, scope):
    slack.scopes.remove(scope)
    assert f"{scope} is missing" in faults()[0]
    assert "reinstall" in faults()[0]


def test_optional_scopes_may_be_left_out(slack, infra):
    slack.scopes -= {"groups:read", "groups:history", "reactions:write"}
    assert faults(slack={"reaction": False}) == []


def test_both_tokens_are_checked(slack, monkeypatch):
    slack.app_scopes.clear()
    monkeypatch.delenv("SLACK_BOT_TOKEN")
    app, bot = faults()
    assert "connections:write" in app
    assert "SLACK_BOT_TOKEN is not set" in bot


def test_missing_invitations_and_channels_are_named(slack, infra):
    slack.add_channel("ops", members=[ALICE])
    slack.add_channel("db", members=[ALICE], topic="#infra")
    assert faults() == [
        f"Slack #{name}: the bot is not in it: type /invite @anchors there"
        for name in ("ops", "db")
    ]
    assert faults(channels=["ops", "secrets"])[1].startswith("Slack #secrets: no such channel")


def test_watching_nothing_is_a_fault(slack):
    assert len(faults()) == 2


def test_a_home_tab_that_is_off_is_named_and_is_no_fault(slack, infra):
    def home():
        return next(each for each in doctor.checks(Settings()) if "Home" in each.subject).detail

    assert home().startswith("on")
    slack.has_home_tab = False
    assert "switch on App Home > Home Tab" in home()
    assert faults() == []
