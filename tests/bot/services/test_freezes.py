from datetime import timedelta

import pytest

from anchors.verify.wording import why_unconfirmed
from bot.services.chat.caller import operator
from bot.services.chat.corrections import Corrector
from bot.services.reports.wording import CommandError
from intents.rules_file import read_rules, with_exported
from tests.bot.services.chat import OPS

FREEZE = "Code freeze on payments till Monday"
LIFT = "lifting the freeze on payments"
PAYMENTS = ["services/payments/::*", "compose.yml::services.payments.*"]


@pytest.fixture
def shop(repository):
    files = {
        "compose.yml": "services:\n  payments:\n    image: pay:1\n  web:\n    image: web:1\n",
        "services/payments/charge.py": "FEE = 1\n",
        "services/billing/invoice.py": "DUE = 1\n",
        "config.yaml": "redis:\n  pool_size: 10\n",
    }
    repository.commit("Initial commit", files)
    for branch in ("feat/session", "release/1.2", "feat/OPS-12-cache"):
        repository.git("branch", branch)
    return repository


def areas(chat):
    return [[str(key) for key in intent.keys] for intent in chat.intents()]


def test_a_freeze_is_of_every_branch_and_outlives_other_decisions_about_its_service(chat):
    chat.command("link feat/session")
    chat.say(FREEZE)
    assert (areas(chat), chat.places()) == ([PAYMENTS], [("shop", None, None)])
    assert not chat.intents()[0].is_unsure
    assert why_unconfirmed(chat.intents()[0]) == "nobody confirmed the freeze"
    chat.command("add update-payments")
    assert "freeze-payments" in chat.pack("main")


def test_a_lift_ends_a_kept_freeze_days_later_and_deleting_it_brings_that_back(chat):
    chat.say(FREEZE)
    chat.command("add freeze-billing")
    for number in (1, 2):
        chat.command(f"keep {number} --until 9d")
    chat.clock.advance(days=3)
    chat.say(LIFT, channel=OPS)
    assert sorted(chat.pack()) == ["freeze-billing", "freeze-payments"]
    lift = chat.say(LIFT)
    assert chat.pack() == ["freeze-billing"]
    chat.delete(lift)
    assert chat.states()[0] == ("freeze-payments", "kept")


def test_a_lift_holds_if_it_arrives_first_until_a_person_keeps_the_freeze(chat):
    freeze = chat.write(FREEZE)
    chat.say(LIFT)
    chat.capture.handle(freeze)
    assert chat.pack() == []
    chat.command("keep freeze-payments")
    assert chat.pack() == ["freeze-payments"]


@pytest.mark.parametrize(
    "text", [LIFT.capitalize(), "解除支付服务的冻结", "we're lifting the code freeze"]
)
def test_the_lifts_that_the_manual_gives(sqlite_chat, text):
    sqlite_chat.say(FREEZE)
    sqlite_chat.say(text)
    assert sqlite_chat.pack() == []


def test_a_later_freeze_is_not_lifted_and_a_standing_one_never_is(sqlite_chat):
    chat = sqlite_chat
    chat.say(LIFT)
    chat.say(FREEZE)
    assert chat.pack() == ["freeze-payments"]
    chat.command("keep freeze-payments --standing", user="BOSS")
    chat.say(LIFT)
    assert chat.pack() == ["freeze-payments"]


def test_a_lift_with_no_name_ends_only_the_channels_one_freeze(sqlite_chat):
    chat = sqlite_chat
    chat.say(FREEZE)
    chat.command("add freeze-billing")
    chat.say("we are lifting the freeze on everything")
    assert len(chat.pack()) == 2
    chat.command("drop freeze-billing")
    chat.say("we are lifting the freeze on everything")
    assert chat.pack() == []


@pytest.mark.parametrize(
    ("text", "tag", "keys"),
    [
        ("don't touch the repo until Monday", "freeze-repository", ["./::*"]),
        ("let's freeze the repo", "freeze-repository", ["./::*"]),
        ("Don't change the shop repo until Monday", "freeze-shop", ["./::*"]),
        ("Code freeze on services/payments till Monday", "freeze-payments", PAYMENTS[:1]),
        ("支付服务冻结到周五", "freeze-payments", PAYMENTS),
        ("Code freeze on frobnicator till Monday", "avoid-update", []),
        ("don't touch the redis pool", "avoid-update-redis-pool", ["config.yaml::redis.pool_size"]),
    ],
)
def test_what_a_message_freezes(sqlite_chat, text, tag, keys):
    sqlite_chat.say(text)
    assert (sqlite_chat.intents()[0].tag, areas(sqlite_chat)) == (tag, [keys])


def test_a_freeze_of_a_branch_or_of_an_unknown_path_is_not_of_everything(sqlite_chat):
    chat = sqlite_chat
    for place in ("release/1.2", "lib/frobnicator", "OPS-12"):
        chat.command(f"add code freeze on {place} till Monday")
        chat.say(f"Code freeze on {place} till Monday")
    assert (chat.pack("main"), chat.pack("release/1.2")) == ([], ["freeze-repository"])


def test_add_takes_an_end_and_bind_takes_a_folder(sqlite_chat):
    chat = sqlite_chat
    chat.command("add don't touch payments for 2 hours")
    assert chat.intents()[0].expires_at == chat.clock() + timedelta(hours=2)
    assert "no such folder" in chat.command("bind 1 services/pay")
    for typed, area in {
        "./services/billing/": "services/billing/::*",
        "shop:.": "./::*",
        "config.yaml": "config.yaml::*",
        "compose.yml::services.web.*": "compose.yml::services.web.*",
    }.items():
        chat.command(f"bind 1 {typed}")
        assert areas(chat) == [[area]]


def test_a_freeze_survives_the_rules_file(sqlite_chat):
    sqlite_chat.say(FREEZE)
    sqlite_chat.command("add freeze-repo")
    rules = read_rules(with_exported("", sqlite_chat.intents()).encode()).intents
    assert [(i.tag, i.keys) for i in rules] == [(i.tag, i.keys) for i in sqlite_chat.intents()]


def test_a_reminder_leaves_a_confirmed_freeze_confirmed_and_a_lift_ends_both(chat):
    chat.say(FREEZE)
    chat.command("confirm 1")
    chat.say(FREEZE, channel=OPS)
    chat.say(LIFT, channel=OPS)
    assert chat.pack() == ["freeze-payments"]
    chat.say(FREEZE)
    told = chat.store.queries.briefing("shop", "main", chat.clock()).intents
    assert sorted(each.confirmed for each in told) == [False, True]
    chat.say(LIFT)
    assert chat.pack() == []


@pytest.mark.parametrize(
    ("typed", "cause"), [("", "no such folder"), (" ", "no such folder"), ("7", "no candidate")]
)
def test_a_slip_in_bind_freezes_nothing_else(sqlite_chat, typed, cause):
    sqlite_chat.say(FREEZE)
    corrector = Corrector(sqlite_chat.store, sqlite_chat.catalog, operator(), sqlite_chat.clock())
    with pytest.raises(CommandError, match=cause):
        corrector.bind("1", typed)
    assert areas(sqlite_chat) == [PAYMENTS]
