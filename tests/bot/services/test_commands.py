from datetime import timedelta
from string import Formatter

import pytest

from bot.services.chat.commands import is_command
from bot.services.chat.durations import parse_duration
from bot.services.chat.listening import Listening
from bot.services.reports.wording import CommandError, phrases
from tests.bot.services.chat import LOWER, OPS, RAISE, SECRET


def test_status_shows_branch_time_left_rule_link_and_last_heard(chat):
    message = chat.say(f"{RAISE} on feat/session")
    chat.clock.advance(minutes=90, seconds=-1)
    assert chat.command("status").splitlines() == [
        "Decisions in force",
        "",
        "shop · feat/session",
        "  [1] increase-redis-pool · pending, 22 h 30 min left · branch named in the message"
        f" · #infra · {message.pointer.link}",
        "",
        f"Chat last heard on Slack: 1 h 30 min ago ({message.sent_at:%Y-%m-%d %H:%M} UTC).",
    ]
    assert "increase-redis-pool" not in chat.command("status main")


@pytest.mark.parametrize(
    "typed", ["drop 1", "keep 1", "move 1 main", "name 1 kafka", "drop increase-redis-pool"]
)
def test_other_channels_can_be_neither_seen_nor_corrected(sqlite_chat, typed):
    sqlite_chat.say(RAISE, channel=SECRET)
    before = sqlite_chat.intents()
    assert "redis" not in sqlite_chat.command("status")
    assert sqlite_chat.command(typed) == sqlite_chat.command("drop 999")
    assert sqlite_chat.intents() == before
    assert "not in packs" in sqlite_chat.command("status", member_of=[SECRET])


def test_a_conflict_shows_only_to_those_who_can_see_both_sides(chat):
    chat.say(RAISE, channel=SECRET)
    chat.command("keep 1", member_of=[SECRET])
    both = chat.say(LOWER).pointer.channel, SECRET
    assert chat.states() == [("increase-redis-pool", "kept"), ("decrease-redis-pool", "pending")]
    assert "conflicts with [1] increase-redis-pool" in chat.command("status", member_of=both)
    assert "increase" not in chat.command("status")


def test_every_control_in_status_is_a_working_command(sqlite_chat):
    sqlite_chat.say(f"{RAISE} on feat/session")
    keep, drop, move = sqlite_chat.reply("status").report.sections[0].lines[0].controls
    sqlite_chat.command(f"{move.command} main")
    assert sqlite_chat.places() == [("shop", "main", "moved")]
    for button, state in ((keep, "kept"), (drop, "dismissed")):
        sqlite_chat.command(button.command)
        assert sqlite_chat.states() == [("increase-redis-pool", state)]


def test_an_expired_decision_can_still_be_kept(chat):
    chat.say(f"{RAISE} on feat/session")
    chat.clock.advance(hours=30)
    assert "Recently expired\n  [1] increase-redis-pool" in chat.command("status")
    chat.command("keep 1")
    chat.clock.advance(days=300)
    assert chat.pack() == ["increase-redis-pool"]


def test_only_a_maintainer_sets_or_ends_a_standing_rule(chat):
    chat.say(f"{RAISE} on feat/session")
    assert "Only a maintainer" in chat.command("keep 1 --standing")
    [(channel, announcement)] = chat.reply("keep 1 —standing", user="BOSS").announcements
    assert (channel.name, announcement.title) == ("infra", "A maintainer made this a standing rule")
    assert "Only a maintainer" in chat.command("drop 1")
    chat.clock.advance(days=400)
    assert chat.pack("main") == ["increase-redis-pool"]


def test_keeping_without_a_branch_is_no_way_around_the_maintainers(sqlite_chat):
    sqlite_chat.say(f"{RAISE} on feat/session")
    sqlite_chat.command("keep 1")
    sqlite_chat.command("move 1 none")
    sqlite_chat.clock.advance(days=30)
    assert sqlite_chat.pack() == []


def test_renaming_a_kept_intent_cannot_smuggle_in_weaker_security(sqlite_chat):
    sqlite_chat.say(RAISE)
    sqlite_chat.command("keep 1")
    sqlite_chat.command("name 1 disable-auth")
    assert sqlite_chat.states() == [("disable-auth", "kept")]
    assert sqlite_chat.pack() == []


def test_dropping_restores_what_it_superseded_and_backfill_does_not_undo_it(chat):
    chat.say(RAISE)
    mistake = chat.say(LOWER)
    chat.command("drop 2")
    chat.capture.handle(mistake)
    assert chat.pack() == ["increase-redis-pool"]


def test_drop_since_clears_an_incident_in_this_channel_only(chat):
    chat.say("let's upgrade postgres")
    chat.clock.advance(hours=2)
    for text in (RAISE, LOWER, "let's enable tracing"):
        chat.say(text)
    chat.say("let's remove kafka", channel=OPS)
    chat.command("keep enable-tracing")
    assert chat.command("drop --since 1h") == "Dismissed: 2."
    assert sorted(chat.pack()) == ["enable-tracing", "remove-kafka", "upgrade-postgres"]


def test_a_pause_also_hides_its_messages_from_backfill(chat):
    chat.command("pause 2h")
    during = chat.say(RAISE)
    assert "#infra is paused until" in chat.command("status")
    chat.command("resume")
    chat.capture.handle(during)
    chat.say("let's upgrade postgres")
    assert chat.pack() == ["upgrade-postgres"]


def test_typed_words_must_be_known_until_a_maintainer_teaches_them(chat):
    chat.say("let's remove the frobnicator")
    assert "None of those words is known" in chat.command("name 1 frobnicator")
    assert "Only a maintainer" in chat.command("teach frobnicator")
    chat.command("teach frobnicator", user="BOSS")
    chat.restart()
    chat.command("name 1 frobnicator")
    chat.command("add raise the hunter2 redis pool on feat/session")
    assert sorted(chat.pack()) == ["increase-redis-pool", "remove-frobnicator"]


def test_chinese_commands(sqlite_chat):
    assert "increase-timeout" in sqlite_chat.command("/anchors 添加把超时调大", language="zh")
    assert "已保留" in sqlite_chat.command("保留1", language="zh")


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "status {}",
        "status --repository {}",
        "status --channel {}",
        "status --page {}",
        "bind 1 {}:a::b",
        "add {}",
        "add raise redis on feat/{}",
        "drop {}",
        "drop --since {}",
        "keep 1 {}",
        "move 1 {}",
        "name 1 {}",
        "link {}",
        "pause {}",
        "teach {}",
        "drop ²{}",
        "status {}\0",
        "{}" + "x" * 2000,
    ],
)
def test_a_refusal_never_repeats_what_was_typed(chat, form, caplog):
    chat.say(RAISE)
    before = chat.intents()
    assert "quokka" not in chat.command(form.format("quokka")) + caplog.text
    assert chat.intents() == before


def test_status_stays_short_and_pages(sqlite_chat):
    products = (
        "kafka nginx postgres redis mysql mongodb rabbitmq docker terraform helm grafana "
        "prometheus vault consul etcd"
    )
    for product in products.split():
        sqlite_chat.say(f"let's upgrade {product}")
    [more] = sqlite_chat.reply("status #infra").report.sections[-1].lines
    assert more.parts[0] == "Page 1 of 2, 15 decisions in all."
    [older, _] = sqlite_chat.reply(more.controls[0].command).report.sections
    assert [line.parts[0] for line in older.lines] == ["[3]", "[2]", "[1]"]
    assert sqlite_chat.command("status --page 3") == "The last page is 2."


def test_status_shows_a_gap_and_whether_it_was_made_good(sqlite_chat):
    listening, start = Listening(sqlite_chat.store, sqlite_chat.clock, ()), sqlite_chat.clock()
    assert listening.alive("slack") is None
    sqlite_chat.clock.advance(hours=1)
    assert "Not listening to Slack since" in sqlite_chat.command("status")
    gap = listening.alive("slack")
    assert "caught up" not in sqlite_chat.command("status")
    listening.caught_up("slack", start, gap.ends_at)
    assert "caught up since" in sqlite_chat.command("status")


@pytest.mark.parametrize(
    "text", ["/anchors whatever", "status", "状态", "keep 12", "暂停 2小时", "Help"]
)
def test_commands_addressed_to_the_bot(text):
    assert is_command(text)


@pytest.mark.parametrize(
    "text",
    [
        "status page is down",
        "keep the redis pool",
        "drop kafka",
        "添加 redis 缓存",
        "move to postgres",
        "暂停备份",
        "",
    ],
)
def test_decisions_that_begin_like_commands(text):
    assert not is_command(text)


@pytest.mark.parametrize(
    ("text", "minutes"), [("2h", 120), ("1H30m", 90), ("1.5 hours", 90), ("2小时", 120)]
)
def test_durations(text, minutes):
    assert parse_duration(text) == timedelta(minutes=minutes)


@pytest.mark.parametrize("text", ["", "2", "-1h", "0m", "8d", "2 weeks", "1h soon"])
def test_bad_durations(text):
    with pytest.raises(CommandError, match="such as 30m"):
        parse_duration(text)


def test_both_languages_have_the_same_phrases_and_blanks():
    def blanks(language):
        return {
            name: {field for _, field, _, _ in Formatter().parse(phrase) if field}
            for name, phrase in phrases(language).items()
        }

    assert blanks("zh") == blanks("en")
