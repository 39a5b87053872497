from datetime import UTC, datetime, timedelta

import pytest

from bot.services.chat.commands import is_command
from tests.bot.services.chat import OPS

ZONES = {
    "timezone": "Europe/Berlin",
    "destinations": [{"channel": "ops", "timezone": "Asia/Shanghai"}],
}
MONDAY_IN_BERLIN = datetime(2027, 1, 4, 22, 59, 59, tzinfo=UTC)


def on_wednesday(chat):
    chat.clock.now = datetime(2026, 12, 30, 9, tzinfo=UTC)
    chat.restart(digest=ZONES)
    return chat


def test_a_later_end_is_offered_in_the_channels_zone_and_adds_no_time(chat):
    on_wednesday(chat).say("don't upgrade postgres until Monday")
    chat.say("下周一之前别升级mysql", channel=OPS)
    shanghai = datetime(2027, 1, 3, 16, tzinfo=UTC)
    assert [each.end_to_offer for each in chat.intents()] == [MONDAY_IN_BERLIN, shanghai]
    chat.clock.advance(hours=24)
    assert chat.pack() == []
    chat.command(f"keep 1 --until {chat.intents()[0].end_to_offer.isoformat()}")
    assert (chat.pack(), chat.intents()[0].end_to_offer) == (["avoid-upgrade-postgres"], None)
    chat.clock.now = MONDAY_IN_BERLIN
    assert chat.pack() == []


def test_an_earlier_end_ends_it_and_follows_an_edit(sqlite_chat):
    chat = sqlite_chat
    message = chat.say("disable tracing for 2 hours")
    [intent] = chat.intents()
    assert (intent.expires_at, intent.end_to_offer) == (message.sent_at + timedelta(hours=2), None)
    chat.edit(message, "disable tracing for 3 hours")
    chat.clock.advance(hours=2)
    assert chat.pack() == ["disable-tracing"]
    chat.clock.advance(hours=1)
    assert chat.pack() == []


def test_an_end_is_read_though_another_sentence_follows(sqlite_chat):
    on_wednesday(sqlite_chat).say("Code freeze on payments till Monday. The password is zqxvjk")
    assert [each.named_end for each in sqlite_chat.intents()] == [MONDAY_IN_BERLIN]


def test_what_is_no_end_gives_none(sqlite_chat):
    on_wednesday(sqlite_chat)
    for text in (
        "don't upgrade postgres until after the audit",
        "don't upgrade redis until 1/5",
        "don't upgrade kafka until Friday's release is out",
        "let's raise the redis pool before 5pm",
        "set the session timeout to 2 hours",
    ):
        sqlite_chat.say(text)
    assert [intent.named_end for intent in sqlite_chat.intents()] == [None] * 5


def test_keep_takes_a_date_as_people_type_it(sqlite_chat):
    chat = on_wednesday(sqlite_chat)
    chat.command("add don't upgrade postgres")
    for text in (
        "keep 1 --until Jan 4",
        "keep #1 —until=mon",
        "keep 1 till Monday",
        "保留1到下周一",
    ):
        chat.command("keep 1 for 2 days")
        assert chat.intents()[0].expires_at == chat.clock() + timedelta(days=2)
        chat.command(text)
        assert (text, is_command(text), chat.intents()[0].expires_at) == (
            text,
            True,
            MONDAY_IN_BERLIN,
        )


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("1/5", "two ways: 2027-01-05 / 2027-05-01"),
        ("Dec 1", "has passed"),
        ("the audit", "no date"),
        ("Monday --standing", "standing"),
    ],
)
def test_a_bad_date_is_explained_and_changes_nothing(sqlite_chat, typed, answer):
    on_wednesday(sqlite_chat).command("add don't upgrade postgres")
    assert answer in sqlite_chat.command(f"keep 1 --until {typed}")
    assert sqlite_chat.states() == [("avoid-upgrade-postgres", "pending")]
