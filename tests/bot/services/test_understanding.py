"""What a reply and App Home say, and what their menus offer, on any platform."""

from datetime import time
from zoneinfo import ZoneInfo

import pytest

from bot.services.chat import understanding as module
from bot.services.chat.caller import Caller
from bot.services.chat.commands import Commands
from bot.services.chat.forget import Eraser
from bot.services.chat.understanding import Understanding
from bot.services.reports.report import plain_text
from intents.model import State
from tests.bot.services.chat import INFRA, RAISE
from tests.repository import Repository

CALLER = Caller(platform="slack", user="U1", channels=frozenset([INFRA.key]))
POOL = "redis:\n  pool_size: 10\n"


def service(chat):
    commands = Commands(chat.store, chat.clock, chat.catalog, ())
    return Understanding(chat.store, chat.clock, chat.catalog, commands)


def controls(report):
    lines = (line for section in report.sections for line in section.lines)
    return {each.text: each for line in lines for each in line.controls}


def offered(chat, command, typed=""):
    menus = service(chat).choices(CALLER, command, typed)
    return [(menu.text, each.text, each.command) for menu in menus for each in menu.choices]


def test_a_key_in_several_repositories_is_one_line_and_one_choice(sqlite_chat, tmp_path):
    chat = sqlite_chat
    files = {"api": POOL, "jobs": POOL, "mail": "smtp:\n  retries: 3\n"}
    made = [Repository.create(tmp_path / name, {"app.yaml": text}) for name, text in files.items()]
    chat.restart(repositories=[{"path": each.path} for each in made])
    chat.say(RAISE)
    assert "redis.pool_size in app.yaml · api, jobs" in plain_text(service(chat).reply(CALLER, [1]))
    assert offered(chat, "bind 1") == [
        ("api, jobs: app.yaml", "redis.pool_size", "bind 1 app.yaml::redis.pool_size"),
        ("Or", "It is about no key", "bind 1 none"),
    ]
    assert offered(chat, "bind 1", "JOBS pool")[0][2] == "bind 1 jobs:app.yaml::redis.pool_size"
    service(chat).run(CALLER, offered(chat, "bind 1", "retr")[0][2])
    assert "smtp.retries in app.yaml · mail" in plain_text(service(chat).reply(CALLER, [1]))


def test_an_unnamed_decision_is_named_from_known_words_only(sqlite_chat):
    chat = sqlite_chat
    chat.say("let's upgrade frobnicator")
    reply = service(chat).reply(CALLER, [1])
    assert list(controls(reply)) == ["Name it", "Pick a key", "Dismiss", "Stop replying to me"]
    assert "Name it" in controls(service(chat).overview(CALLER, 1)[0])
    assert offered(chat, "name 1", "frobnicator") == []
    assert "upgrade-redis-pool" in [tag for _, tag, _ in offered(chat, "name 1", "redis poo")]
    _, tag, command = offered(chat, "name 1", "postg")[0]
    service(chat).run(CALLER, command)
    assert chat.states() == [(tag, State.PENDING)] == [("upgrade-postgres", State.PENDING)]


@pytest.mark.parametrize(
    ("end", "at"), [("till Friday", time(23, 59, 59)), ("until Friday 3pm", time(15))]
)
def test_a_named_end_is_kept_in_one_tap_in_the_channels_zone(sqlite_chat, end, at):
    chat = sqlite_chat
    chat.restart(digest={"timezone": "Asia/Tokyo"})
    while chat.clock().weekday() != 0:
        chat.clock.advance(days=1)
    chat.say(f"don't upgrade postgres {end}")
    day = "Friday" if at.second else "Friday 15:00"
    button = controls(service(chat).reply(CALLER, [1]))[f"Keep until {day}"]
    service(chat).run(CALLER, button.command)
    kept = chat.intents()[0].expires_at.astimezone(ZoneInfo("Asia/Tokyo"))
    assert (kept.weekday(), kept.time()) == (4, at)
    assert f"kept until {day}" in plain_text(service(chat).reply(CALLER, [1]))


def test_the_overview_pages_and_stays_on_its_page_after_a_click(sqlite_chat, monkeypatch):
    monkeypatch.setattr(module, "PAGE_SIZE", 2)
    for name in ("postgres", "nginx", "kafka"):
        sqlite_chat.command(f"add upgrade {name}")
    overview = service(sqlite_chat).overview
    first, _ = overview(CALLER, 1)
    assert ("postgres" in plain_text(first), "Newer" in controls(first)) == (False, False)
    second, page = overview(CALLER, 1, controls(first)["Older"].command)
    assert (page, "postgres" in plain_text(second), "Older" in controls(second)) == (2, True, False)
    assert overview(CALLER, 2, "keep 1")[1] == 2
    assert overview(CALLER, 2, "drop 1")[1] == 1


def test_replies_off_is_stored_under_a_hash_and_forgotten_with_the_link(chat):
    for command in ("replies off", "replies OFF", "link feat/session"):
        chat.command(command, user="U0SOMEONE")
    chat.command("回复 关", user="U2")
    chat.restart()
    assert [service(chat).answers(user) for user in ("U0SOMEONE", "U1")] == [False, True]
    assert "U0SOMEONE" not in str(chat.store.database.fetch("SELECT * FROM quiet_speakers", {}))
    assert Eraser(chat.store, chat.clock(), lambda _: None).person("U0SOMEONE") == 2
    assert [service(chat).answers(user) for user in ("U0SOMEONE", "U2")] == [True, False]
    assert chat.store.team.linked_branches("U0SOMEONE", chat.clock()) == {}


def test_a_freeze_shows_its_places_takes_another_and_a_wrong_lift_is_undone(sqlite_chat):
    chat = sqlite_chat
    services = {f"services/{name}/main.py": "FEE = 1\n" for name in ("payments", "billing")}
    compose = {"compose.yml": "services:\n  payments:\n    image: pay:1\n"}
    chat.git.commit("Add services", services | compose)
    chat.restart()
    chat.command("add freeze-payments")

    def shown(number):
        return plain_text(service(chat).reply(CALLER, [number]))

    assert "Frozen: services/payments/ · shop" in shown(1)
    assert "Frozen: services.payments in compose.yml · shop" in shown(1)
    assert "Another place" in controls(service(chat).reply(CALLER, [1]))
    chat.say("lifting the freeze on payments")
    assert "It ended [1] freeze-payments" in shown(2)
    assert list(controls(service(chat).reply(CALLER, [2]))) == ["Wrong", "Stop replying to me"]
    service(chat).run(CALLER, "drop 2")
    assert chat.pack() == ["freeze-payments"]

    service(chat).run(CALLER, offered(chat, "bind 1", "bill")[0][2])
    assert "Frozen: services/billing/ · shop" in shown(1)
    [whole] = [each[2] for each in offered(chat, "bind 1") if each[1] == "The whole repository"]
    service(chat).run(CALLER, whole)
    assert "Frozen: the whole repository · shop" in shown(1)


def test_taking_a_decision_back_shows_which_and_offers_no_key(sqlite_chat):
    chat = sqlite_chat
    chat.say(RAISE)
    chat.say("scratch that")
    reply = service(chat).reply(CALLER, [2])
    assert plain_text(reply).endswith("ends a decision\n  It ended [1] increase-redis-pool")
    assert list(controls(reply)) == ["Wrong", "Stop replying to me"]


def test_move_offers_the_other_branches_and_narrows_them_as_one_types(sqlite_chat):
    chat = sqlite_chat
    chat.say(f"{RAISE} on feat/session")
    labels = [label for _, label, _ in offered(chat, "move 1")]
    assert labels == ["feat/OPS-12-cache", "main", "no branch"]
    [(_, _, command), _] = offered(chat, "move 1", "ops 12")
    chat.command(command)
    assert chat.places() == [("shop", "feat/OPS-12-cache", "moved")]
