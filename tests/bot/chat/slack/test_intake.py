import json
from datetime import timedelta

import pytest

from bot.chat.slack import intake
from intents.model import utc_now
from intents.store import database
from tests.bot.chat.slack.phrases import PROPOSAL, RAISE, RAISED, UPGRADE, UPGRADED
from tests.fakes.slack import ALICE, BOB
from tests.fakes.slack_api import BOT, OTHER_TEAM, TEAM, WORKSPACE_URL
from tests.fakes.slack_socket import Delivery


def test_a_decision_is_stored_before_it_is_acknowledged(bot, slack, infra):
    bot.start()
    said = slack.say(infra, RAISE).wait()
    [intent] = bot.intents()
    assert (intent.tag, intent.branch) == (RAISED, "feat/session")
    assert intent.link == f"{WORKSPACE_URL}archives/{infra}/p{said.ts.replace('.', '')}"
    bot.wait(lambda: slack.reactions(infra, said.ts) == {"anchor"})
    assert slack.posts == []


def test_a_retry_is_captured_and_duplicates_with_new_event_ids_add_nothing(bot, slack, infra):
    bot.start()
    event = slack.say(infra, RAISE, deliver=False).payload["event"]
    slack.event(event, first_attempt=1).wait()
    assert bot.tags() == [RAISED]
    for _ in range(10):
        slack.event(event).wait()
    assert bot.tags() == [RAISED]
    assert bot.wait(lambda: slack.calls["reactions.add"]) == 1


def test_bots_unfurls_direct_messages_and_other_channels_are_only_acknowledged(bot, slack, infra):
    random = slack.add_channel("random")
    bot.start()
    said = {"type": "message", "user": ALICE, "text": RAISE, "ts": slack.timestamp()}
    changed = {"type": "message", "subtype": "message_changed", "channel": infra, "hidden": True}
    for delivery in (
        slack.say(infra, RAISE, bot_id="B1"),
        slack.say(infra, RAISE, user=BOT, bot_id="B0BOT"),
        slack.say(random, RAISE),
        slack.event({**said, "channel": "D0DIRECT", "channel_type": "im"}),
        slack.event({**said, "channel": infra, "channel_type": "mpim"}),
        slack.event({**changed, "message": {**said, "bot_id": "B1"}}),
        slack.event({**changed, "message": said, "previous_message": said}),
        slack.event({"type": "app_home_opened"}),
    ):
        delivery.wait()
    assert bot.tags() == []


def test_malformed_events_are_acknowledged_and_stop_nothing(bot, slack, infra):
    bot.start()
    for frame in ("", "{", "[]", b"\xff", "[" * 100_000, json.dumps({"envelope_id": 5})):
        slack.send_frame(frame)
    message = {"type": "message", "channel": infra}
    for event in (None, "text", [], {}, message, {**message, "text": 5, "ts": [], "user": {}}):
        slack.event(event).wait()
    for payload in (None, "text", {"event": {"type": []}}, {"actions": 1, "user": 1, "team": 1}):
        slack.deliver(Delivery("interactive", payload)).wait()
    slack.say(infra, RAISE).wait()
    assert bot.tags() == [RAISED]
    assert slack.sockets.connections_made == 1


def test_an_edit_replaces_intents_without_extending_their_life(bot, slack, infra):
    bot.start()
    ts = slack.say(infra, RAISE).wait().ts
    [first] = bot.intents()
    slack.edit(infra, ts, "let's lower the redis pool").wait()
    slack.edit(infra, ts, UPGRADE).wait()
    [intent] = bot.intents()
    assert (intent.tag, intent.expires_at) == (UPGRADED, first.expires_at)
    bot.wait(lambda: slack.reactions(infra, ts) == {"anchor"})
    slack.edit(infra, ts, "never mind").wait()
    assert bot.tags() == []
    bot.wait(lambda: slack.reactions(infra, ts) == set())


def test_a_deletion_erases_even_when_it_overtakes_or_leaves_a_tombstone(bot, slack, infra):
    bot.start()
    late = slack.say(infra, RAISE, deliver=False)
    slack.delete(infra, late.ts).wait()
    slack.event(late.payload["event"]).wait()
    parent = slack.say(infra, RAISE).wait().ts
    slack.say(infra, UPGRADE, thread=parent).wait()
    assert bot.tags() == [RAISED, UPGRADED]
    slack.delete(infra, parent).wait()
    assert bot.tags() == [UPGRADED]


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("by_thumb", [True, False])
def test_agreement_marks_the_proposal(bot, slack, infra, links, by_thumb):
    bot.start(links=links)
    ts = slack.say(infra, PROPOSAL).ts
    slack.react(infra, ts, user=ALICE)
    slack.react(infra, ts, user=BOT)
    slack.react(infra, ts, "eyes").wait()
    assert bot.tags() == []
    agreement = (
        slack.react(infra, ts, "+1::skin-tone-3") if by_thumb else slack.say(infra, "+1", BOB)
    )
    agreement.wait()
    assert bot.tags() == [RAISED]
    bot.wait(lambda: "anchor" in slack.reactions(infra, ts))
    assert slack.calls["reactions.add"] == 1


def test_the_mark_can_be_turned_off(bot, slack, infra):
    bot.start(slack={"reaction": False})
    slack.say(infra, RAISE).wait()
    slack.ask("status")
    assert (bot.tags(), slack.calls["reactions.add"]) == ([RAISED], 0)


def test_a_slow_mark_does_not_hold_up_capture(bot, slack, infra):
    bot.start()
    slack.limit("reactions.add", retry_after=60)
    slack.say(infra, RAISE).wait()
    slack.say(infra, UPGRADE).wait()
    assert bot.tags() == [RAISED, UPGRADED]


def test_outsiders_neither_decide_nor_agree(bot, slack, infra):
    slack.channels[infra]["is_ext_shared"] = True
    outsider = slack.add_user("U0OUT", external=True)
    bot.start()
    slack.say(infra, UPGRADE, outsider, user_team=OTHER_TEAM)
    slack.say(infra, UPGRADE, outsider, team=TEAM)
    ts = slack.say(infra, PROPOSAL).ts
    slack.say(infra, "+1", outsider)
    slack.react(infra, ts, user=outsider).wait()
    assert bot.tags() == []
    bot.start()
    assert bot.tags() == []
    slack.react(infra, ts).wait()
    assert bot.tags() == [RAISED]


def test_an_author_who_cannot_be_looked_up_waits_until_they_can(bot, slack, infra):
    slack.channels[infra]["is_ext_shared"] = True
    slack.sockets.retries = 0
    bot.start()
    slack.failures["users.info"] = 503
    said = slack.say(infra, RAISE)
    bot.wait_for_log("catching up with Slack failed")
    said.wait()
    assert bot.tags() == []
    slack.failures.clear()
    bot.wait(lambda: bot.tags() == [RAISED])


def test_what_the_store_refuses_is_acknowledged_and_caught_up(bot, slack, infra, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    slack.sockets.retries = 0
    bot.start()
    with bot.store_locked():
        slack.say(infra, RAISE).wait()
        slack.say(infra, UPGRADE).wait()
    bot.wait(lambda: bot.tags() == [RAISED, UPGRADED])


def test_what_history_would_miss_is_left_for_slack_to_send_again(bot, slack, infra, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    slack.sockets.retries = 0
    old = slack.say(infra, "hm", at=utc_now() - timedelta(days=2), deliver=False).ts
    bot.start()
    with bot.store_locked():
        said = slack.say(infra, RAISE, thread=old)
        slack.say(infra, UPGRADE).wait()
        bot.wait_for_log("could not store an event")
    bot.wait(lambda: UPGRADED in bot.tags())
    assert not said.acknowledged.is_set()
    slack.event(said.payload["event"], first_attempt=1).wait()
    assert bot.tags() == [RAISED, UPGRADED]


def test_overflow_is_acknowledged_and_caught_up_while_commands_work(bot, slack, infra, monkeypatch):
    monkeypatch.setattr(intake, "MAX_WAITING_EVENTS", 2)
    slack.sockets.retries = 0
    bot.start()
    with bot.store_locked():
        said = [slack.say(infra, text) for text in (RAISE, "hm", "so", "well", UPGRADE)]
        assert "/anchors status" in slack.ask("help")
    bot.wait(lambda: bot.tags() == [RAISED, UPGRADED])
    assert said[-1].acknowledged.is_set()
