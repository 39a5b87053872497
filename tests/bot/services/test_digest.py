from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.services.chat.door import NotDeliveredError
from bot.services.reports.report import Line, Report, Section
from bot.wiring import sync_all
from intents.errors import AnchorsError
from intents.store.health import Gap
from tests.bot.services.chat import RAISE, SECRET
from tests.bot.services.outbox import Outbox, scheduled


def test_one_digest_at_21_across_restarts(chat):
    outbox = scheduled(chat)
    message = chat.say(f"{RAISE} on feat/session")
    assert outbox.tick(hours=8, minutes=59) == []
    assert outbox.tick(minutes=1, seconds=10) == [
        (
            "infra",
            "#infra, 2027-01-04: 1 to look at\n\nDecided, and not done\n"
            "  [1] increase-redis-pool · likely src/redis-client.js · to do in shop"
            f" · on feat/session · {message.pointer.link}\n"
            "  Done already? This prints a commit trailer that says so: anchors record 1",
        )
    ]
    chat.restart(digest={"timezone": "UTC"})
    assert outbox.tick(minutes=1) == []
    assert outbox.now() == {}
    assert outbox.tick(days=1) == []


def test_downtime_delays_the_digest_and_loses_nothing(sqlite_chat):
    outbox = scheduled(sqlite_chat)
    sqlite_chat.say(RAISE)
    assert outbox.tick(days=3) == []
    assert "increase-redis-pool" in outbox.tick(hours=11)[0][1]


def test_a_quiet_evening_sends_nothing_later_unless_asked(sqlite_chat):
    outbox = scheduled(sqlite_chat)
    assert outbox.tick(hours=9) == []
    sqlite_chat.say(RAISE)
    assert outbox.tick(minutes=5) == []
    assert list(outbox.now()) == ["infra"]


@pytest.mark.parametrize(
    ("zone", "time", "eve"),
    [
        ("US/Pacific", "00:00", (2022, 3, 12)),
        ("US/Pacific", "02:30", (2022, 3, 12)),
        ("Europe/Helsinki", "03:30", (2017, 10, 28)),
    ],
)
def test_one_digest_a_day_when_clocks_change(sqlite_chat, zone, time, eve):
    start = datetime(*eve, 12, tzinfo=ZoneInfo(zone)).astimezone(UTC)
    outbox = scheduled(sqlite_chat, start, timezone=zone, time=time)
    titles = []
    for half_hour in range(96):
        if half_hour % 12 == 0:
            sqlite_chat.say(RAISE)
        titles += [text.partition(":")[0][-2:] for _, text in outbox.tick(minutes=30)]
    assert titles == [str(eve[2] + 1), str(eve[2] + 2)]


def test_a_destination_has_its_own_schedule_and_sees_no_private_channel(sqlite_chat):
    shanghai = {"channel": "#ops", "covers": ["*"], "timezone": "asia/shanghai", "time": "9:00"}
    outbox = scheduled(
        sqlite_chat, days=["fri"], destinations=[shanghai | {"language": "zh", "days": ["Tue"]}]
    )
    sqlite_chat.say(RAISE)
    sqlite_chat.say("let's remove kafka", channel=SECRET)
    assert outbox.tick(hours=12) == []
    [(channel, text)] = outbox.tick(hours=1)
    assert (channel, text.partition("\n")[0]) == ("ops", "#ops 2027-01-05：1 项待处理")
    assert "increase-redis-pool" in text
    assert "kafka" not in text
    assert "security" not in text
    assert "记下 1 条决策" in text


def test_a_refused_digest_is_tried_again_but_a_doubtful_one_is_not(chat):
    outbox = scheduled(chat)
    chat.say(RAISE)
    outbox.failures = [NotDeliveredError("rate limited"), AnchorsError("timed out")]
    assert outbox.tick(hours=9) == []
    assert outbox.tick(minutes=1) == []
    assert outbox.failures == []
    assert outbox.tick(minutes=1) == []
    assert "increase-redis-pool" in outbox.tick(days=1)[0][1]
    assert outbox.tick(days=1) == []


def test_a_digest_cut_short_is_made_good_by_the_next(sqlite_chat):
    outbox = scheduled(sqlite_chat)
    sqlite_chat.say(RAISE)
    sqlite_chat.say("let's remove the frobnicator")
    outbox.lines_in_page, outbox.failures = 2, [None, NotDeliveredError("down")]
    assert len(outbox.tick(hours=9)) == 1
    assert outbox.tick(minutes=1) == []
    [(_, text)] = outbox.tick(days=1)
    assert "I could not name these" in text
    assert "increase-redis-pool" not in text


def test_what_git_did_decides_what_is_listed_and_in_what_order(sqlite_chat):
    chat, git = sqlite_chat, sqlite_chat.git
    for text in (f"{RAISE} on feat/session", "let's upgrade postgres", "let's enable tracing"):
        chat.say(text)
    chat.say("don't upgrade nginx")
    git.switch("feat/session")
    git.commit("Refactor the session store", {"session.js": "1"}, at=chat.clock.advance(minutes=1))
    git.switch("main")
    for subject in ("Upgrade postgres", "Disable tracing"):
        git.commit(subject, {"notes.txt": subject}, at=chat.clock.advance(minutes=1))
    sync_all(chat.resources)
    git.git("merge", "--no-ff", "-m", "Merge", "feat/session", at=chat.clock.advance(minutes=1))
    sync_all(chat.resources)
    now = chat.clock.advance(minutes=10)
    chat.store.health.note_gap(Gap("slack", now.replace(year=2020), now))
    text = Outbox(chat).now()["infra"]
    landmarks = [
        "Git goes against these",
        "enable-tracing",
        "(shop, main) says disable-tracing",
        "Decided, and not done",
        "increase-redis-pool",
        "feat/session was merged without it",
        "Rules about to lapse",
        "avoid-upgrade-nginx",
        "I may have missed decisions",
        "Work done: 1 of 3.",
    ]
    assert sorted(landmarks, key=text.index) == landmarks
    assert "postgres" not in text
    assert text.count("enable-tracing") == 1


def test_the_opposite_on_main_conflicts_with_a_branchs_decision(sqlite_chat):
    chat = sqlite_chat
    chat.say("let's enable tracing on feat/session")
    chat.git.commit("Disable tracing", {"notes.txt": "x"}, at=chat.clock.advance(minutes=1))
    sync_all(chat.resources)
    assert "conflicts with disable-tracing" in chat.command("status")


@given(
    st.lists(st.lists(st.integers(1, 80), min_size=1, max_size=9), max_size=6), st.integers(2, 9)
)
def test_pages_keep_every_line_in_order_within_the_limits(sizes, most_lines):
    sections = tuple(
        Section(f"s{n}", tuple(Line(("x" * size,)) for size in each))
        for n, each in enumerate(sizes)
    )
    pages = Report("title", sections).pages(most_lines, 200)

    def lines(found):
        return [(section.heading, line) for section in found for line in section.lines]

    assert lines(section for page in pages for section in page.sections) == lines(sections)
    for page in pages:
        assert sum(1 + len(section.lines) for section in page.sections) <= most_lines
        assert sum(line.size for _, line in lines(page.sections)) <= 200
