from datetime import timedelta

import pytest

from bot.chat.slack import backfill, unread
from bot.services.chat.capture import Capture
from intents.model import utc_now
from tests.bot.chat.slack.phrases import PROPOSAL, RAISE, RAISED, UPGRADE, UPGRADED
from tests.fakes.slack import BOB

either_way = pytest.mark.parametrize("links", [True, False])


def ago(**duration):
    return utc_now() - timedelta(**duration)


def test_a_day_is_read_oldest_first_through_pages_threads_and_rate_limits(bot, slack, infra):
    slack.page_size, slack.sockets.retries = 2, 0
    slack.limit("conversations.history")
    slack.say(infra, "let's remove kafka", at=ago(hours=25))
    slack.say(infra, PROPOSAL, at=ago(hours=23))
    slack.say(infra, "+1", BOB, at=ago(hours=22, minutes=59))
    alert = slack.say(infra, "disk full", bot_id="B1").ts
    for text in ("looking", "hm", "should we upgrade postgres?"):
        reply = slack.say(infra, text, thread=alert).ts
    slack.react(infra, reply, deliver=False)
    bot.start()
    assert bot.tags() == [RAISED, UPGRADED]
    assert slack.impatient_calls == 0
    bot.start()
    assert bot.tags() == [RAISED, UPGRADED]


def test_a_thumb_in_history_does_not_accept_words_edited_since(bot, slack, infra):
    ts = slack.say(infra, "lunch?", deliver=False).ts
    slack.react(infra, ts, deliver=False)
    slack.edit(infra, ts, PROPOSAL, deliver=False)
    bot.start()
    assert bot.tags() == []


def test_a_live_agreement_may_overtake_its_proposal(bot, slack, infra):
    proposal = slack.say(infra, PROPOSAL, deliver=False).ts
    slack.say(infra, "hm", thread=slack.say(infra, "aside", at=ago(hours=2)).ts)
    slack.limit("conversations.replies")
    bot.start(wait=False)
    bot.wait(lambda: slack.calls["conversations.replies"])
    slack.react(infra, proposal).wait()
    bot.wait(lambda: bot.tags() == [RAISED])


@either_way
@pytest.mark.parametrize("days_later", [0, 2])
def test_missed_edits_and_deletions_are_applied(bot, slack, infra, clock, links, days_later):
    slack.page_size = 2
    bot.start(links=links)
    parent = slack.say(infra, "morning", at=ago(hours=30)).ts
    decisions = {
        (name, thread): slack.say(infra, f"let's upgrade {name}", thread=thread).wait().ts
        for thread, names in ((None, "redis kafka nginx"), (parent, "mysql node python"))
        for name in names.split()
    }
    for intent in bot.intents():
        slack.ask(f"keep {intent.id}")
    kept = {intent.tag: intent.id for intent in bot.intents()}
    assert len(kept) == 6
    bot.stop()
    for (name, _), ts in decisions.items():
        if name in ("kafka", "node"):
            slack.delete(infra, ts, deliver=False)
        elif name in ("nginx", "python"):
            slack.edit(infra, ts, "never mind", deliver=False)
    clock.advance(days=days_later, minutes=1)
    bot.start(links=links, clock=clock)
    standing = {tag: kept[tag] for tag in ("upgrade-redis", "upgrade-mysql")}
    assert {intent.tag: intent.id for intent in bot.intents()} == standing


@either_way
def test_a_missed_deletion_of_an_agreement_erases_what_it_accepted(bot, slack, infra, links):
    bot.start(links=links)
    slack.react(infra, slack.say(infra, "should we upgrade postgres?").ts)
    slack.say(infra, "+1", BOB, thread=slack.say(infra, "should we upgrade nginx?").ts)
    agreement = slack.say(infra, "+1", BOB, thread=slack.say(infra, PROPOSAL).ts).wait()
    assert bot.tags() == [RAISED, "upgrade-nginx", UPGRADED]
    slack.delete(infra, agreement.ts, deliver=False)
    bot.start(links=links)
    assert bot.tags() == ["upgrade-nginx", UPGRADED]


def test_a_message_that_cannot_be_captured_does_not_hold_up_the_rest(
    bot, slack, infra, monkeypatch
):
    handle = Capture.handle
    poisoned = slack.say(infra, RAISE, deliver=False).ts
    slack.say(infra, UPGRADE, deliver=False)

    def failing(capture, event):
        assert event.pointer.message != poisoned
        return handle(capture, event)

    monkeypatch.setattr(Capture, "handle", failing)
    bot.start(wait=False)
    bot.wait_for_log("catching up with Slack failed")
    assert bot.tags() == [UPGRADED]


@either_way
def test_a_missed_tombstone_erases_the_parent_only(bot, slack, infra, links):
    bot.start(links=links)
    parent = slack.say(infra, RAISE).ts
    slack.say(infra, UPGRADE, thread=parent).wait()
    slack.delete(infra, parent, deliver=False)
    bot.start(links=links)
    assert bot.tags() == [UPGRADED]


@pytest.mark.parametrize(
    ("method", "failure"),
    [
        ("conversations.history", 500),
        ("conversations.history", "channel_not_found"),
        ("conversations.replies", "internal_error"),
    ],
)
def test_an_api_error_erases_nothing_and_is_retried(bot, slack, infra, method, failure):
    bot.start()
    parent = slack.say(infra, RAISE).ts
    slack.say(infra, UPGRADE, thread=parent).wait()
    slack.failures[method] = failure
    slack.drop_sockets()
    bot.wait_for_log("catching up with Slack failed")
    assert bot.tags() == [RAISED, UPGRADED]
    assert not any(gap.recovered for gap in bot.store.health.gaps_since(ago(hours=1)))
    with bot.catching_up():
        slack.failures.clear()
    assert [gap.recovered for gap in bot.store.health.gaps_since(ago(hours=1))] == [True]
    assert bot.tags() == [RAISED, UPGRADED]


def test_past_the_limit_the_newest_are_read_and_nothing_is_erased(bot, slack, infra, monkeypatch):
    monkeypatch.setattr(backfill, "MAX_MESSAGES", 2)
    bot.start()
    slack.say(infra, RAISE).wait()
    for text in ("let's remove kafka", "hm", UPGRADE):
        slack.say(infra, text, deliver=False)
    slack.drop_sockets()
    bot.wait_for_log("too many messages")
    assert bot.tags() == [RAISED, UPGRADED]
    assert [gap.recovered for gap in bot.store.health.gaps_since(ago(hours=1))] == [False]


def test_a_reply_in_a_thread_that_began_last_week_is_caught_up(bot, slack, infra):
    old = slack.say(infra, "hm", at=utc_now() - timedelta(days=7), deliver=False).ts
    slack.say(infra, RAISE, thread=old, deliver=False)
    bot.start()
    assert bot.tags() == [RAISED]


def test_only_what_may_have_been_missed_is_read_again(bot, slack, infra, monkeypatch):
    monkeypatch.setattr(unread, "MAX_TURNS", 2)
    slack.sockets.retries = 0

    def talk(text="lunch?", **more):
        return slack.say(infra, text, at=ago(seconds=next(seconds)), **more).ts

    seconds = iter(range(60, 0, -1))
    talk("should we remove memcached?")
    edited = talk()
    idle = [talk() for _ in range(6)]
    # Too late to agree, though it comes next once the idle talk is left out.
    talk("+1", user=BOB)
    parent = talk("this is about feat/session")
    liked = [talk(), talk(), talk(), talk("should we upgrade postgres?")][-1]
    idle += [talk() for _ in range(9)][:3]
    talk(PROPOSAL)
    bot.start()
    bot.stop()
    slack.say(infra, "+1", BOB)
    slack.say(infra, "let's upgrade kafka", thread=parent)
    slack.edit(infra, edited, "let's upgrade nginx")
    slack.react(infra, liked)
    handled, handle = set(), Capture.handle
    monkeypatch.setattr(
        Capture, "handle", lambda *given: handled.add(given[1].pointer.message) or handle(*given)
    )
    bot.start()
    assert bot.tags() == sorted([RAISED, UPGRADED, "upgrade-kafka", "upgrade-nginx"])
    assert [each.branch for each in bot.intents() if "kafka" in each.tag] == ["feat/session"]
    assert handled.isdisjoint(idle)


def test_live_events_count_as_read_unless_one_was_left_to_history(bot, slack, infra):
    def read_until():
        return bot.store.channels.read_until(f"slack:{infra}")

    bot.start()
    later = utc_now() + timedelta(seconds=30)
    slack.say(infra, "lunch?", at=later).wait()
    bot.wait(lambda: read_until() == later.replace(microsecond=0))
    slack.failures["conversations.history"] = slack.failures["conversations.info"] = "fatal_error"
    slack.rename(infra, "infra").wait()
    slack.say(infra, "lunch?", at=later + timedelta(seconds=30)).wait()
    calls = slack.calls["conversations.history"]
    bot.wait(lambda: slack.calls["conversations.history"] > calls + 3)
    assert read_until() == later.replace(microsecond=0)
