from datetime import timedelta

import pytest

from anchors.pack.decisions import status_of
from anchors.verify.wording import why_unconfirmed
from bot.services.chat.caller import operator
from bot.services.chat.corrections import Corrector
from bot.services.reports.wording import CommandError


def keep_for(chat, **span):
    corrector = Corrector(chat.store, chat.catalog, operator(), chat.clock())
    corrector.keep("1", until=chat.clock() + timedelta(**span))


def test_a_confirmed_decision_reads_so_and_gains_no_time(chat):
    chat.command("add raise the redis pool")
    assert "confirmed, 23 h 59 min left" in chat.command("confirm 1")
    [intent] = chat.store.queries.briefing("shop", "main", chat.clock()).intents
    assert (status_of(intent), why_unconfirmed(intent)) == ("confirmed", "")
    chat.clock.advance(hours=24)
    chat.command("confirm 1")
    assert chat.pack() == []


def test_confirming_does_not_let_weaker_security_in(chat):
    chat.command("add disable auth")
    assert "not in packs until kept" in chat.command("确认 1")
    assert chat.pack() == []
    chat.command("keep 1")
    assert chat.pack() == ["disable-auth"]
    chat.command("drop 1")
    chat.command("confirm 1")
    assert (chat.states(), chat.pack()) == ([("disable-auth", "pending")], [])


@pytest.mark.parametrize("where", ["", " on feat/session"])
def test_a_decision_is_kept_until_its_date_and_no_longer(chat, where):
    chat.command(f"add raise the redis pool{where}")
    keep_for(chat, days=60)
    chat.command("move 1 feat/session")
    chat.clock.advance(days=59)
    assert chat.pack() == ["increase-redis-pool"]
    chat.clock.advance(days=1)
    assert chat.pack() == []


@pytest.mark.parametrize(("days", "phrase"), [(0, "until_past"), (367, "until_too_far")])
def test_a_date_out_of_range_changes_nothing(sqlite_chat, days, phrase):
    sqlite_chat.command("add raise the redis pool")
    with pytest.raises(CommandError) as refusal:
        keep_for(sqlite_chat, days=days)
    assert refusal.value.phrase == phrase
    assert sqlite_chat.states() == [("increase-redis-pool", "pending")]
