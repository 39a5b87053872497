import random
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select

from bot.services.chat.capture_worker import CaptureError, CaptureWorker
from bot.services.chat.events import MAX_MESSAGE_CHARACTERS, Deletion
from intents.store.retention import erase_outlived
from intents.store.schema import intents, revisions, subject_marks
from tests.bot.services.chat import LOWER, RAISE, SECRET

PROPOSAL = "maybe we should raise the redis pool?"
WEEK = timedelta(days=7)


def test_a_decision_reaches_its_branchs_pack_for_24_hours(chat):
    chat.say(f"{RAISE} on feat/session")
    assert chat.pack() == ["increase-redis-pool"]
    assert chat.pack("main") == []
    chat.clock.advance(hours=24, seconds=-1)
    assert chat.pack() == ["increase-redis-pool"]
    chat.clock.advance(seconds=1)
    assert chat.pack() == []
    assert chat.states() == [("increase-redis-pool", "expired")]


def test_a_redelivery_adds_nothing_even_after_a_restart(chat):
    message = chat.say(RAISE)
    chat.restart()
    assert chat.capture.handle(message).added == []
    assert len(chat.intents()) == 1


def test_an_edit_replaces_intents_without_extending_their_life(chat):
    message = chat.say(RAISE)
    chat.clock.advance(hours=5)
    chat.edit(message, "don't raise the redis pool")
    [intent] = chat.intents()
    assert intent.tag == "avoid-increase-redis-pool"
    assert intent.expires_at == message.sent_at + timedelta(hours=24)


def test_fixing_a_typo_keeps_a_correction_but_may_state_a_branch(chat):
    message = chat.say(f"{RAISE} plz")
    chat.command("keep 1")
    change = chat.edit(message, f"{RAISE} on feat/session")
    assert (change.added, change.retained) == ([], 1)
    [intent] = chat.intents()
    assert (intent.id, intent.state, intent.branch) == (1, "kept", "feat/session")
    assert intent.expires_at is None


def test_the_result_does_not_depend_on_the_order_of_delivery(chat):
    shuffler = random.Random(7)
    for _ in range(8):
        first, second, gone = (
            chat.write(t) for t in (RAISE, "hello", "let's lower the redis pool")
        )
        events = [
            first,
            second,
            gone,
            Deletion(pointer=gone.pointer),
            chat.edited(second, "let's upgrade postgres"),
            chat.edited(second, "let's downgrade postgres"),
        ]
        for event in shuffler.sample(events * 2, k=12):
            chat.capture.handle(event)
        assert sorted(chat.pack()) == ["downgrade-postgres", "increase-redis-pool"]
        chat.clock.advance(days=2)


def test_a_deletion_erases_even_a_kept_intent(chat):
    message = chat.say(RAISE)
    chat.command("keep 1")
    assert chat.delete(message).erased == 1
    assert chat.intents() == []


def test_messages_too_old_too_long_or_from_the_future(chat):
    old = chat.write(RAISE)
    chat.clock.advance(hours=25)
    chat.capture.handle(old)
    chat.say(RAISE.ljust(MAX_MESSAGE_CHARACTERS + 1))
    assert chat.intents() == []
    chat.capture.handle(replace(chat.write(RAISE), sent_at=chat.clock.now + WEEK))
    assert chat.intents()[0].expires_at == chat.clock.now + timedelta(hours=24)


def test_a_later_decision_supersedes_and_its_deletion_restores(chat):
    first, second, third = (chat.write(text) for text in (RAISE, LOWER, RAISE))
    for message in (first, third, second):
        chat.capture.handle(message)
    assert [state for _, state in chat.states()] == ["superseded", "superseded", "pending"]
    chat.delete(third)
    assert chat.pack() == ["decrease-redis-pool"]
    chat.delete(second)
    assert chat.states() == [("increase-redis-pool", "pending")]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (f"{RAISE} in staging", f"{LOWER} in production"),
        (f"{RAISE} on feat/session", f"{LOWER} on main"),
        (RAISE, "let's lower the redis timeout"),
    ],
)
def test_other_environments_branches_and_subjects_stand(sqlite_chat, earlier, later):
    sqlite_chat.say(earlier)
    sqlite_chat.say(later)
    assert [state for _, state in sqlite_chat.states()] == ["pending", "pending"]


def test_agreement_stores_the_proposal_once_and_rests_on_both_messages(chat):
    proposal = chat.say(PROPOSAL)
    assert chat.intents() == []
    agreement = chat.say("+1", author="U2")
    chat.thumb(proposal, "U3")
    chat.restart()
    for message in (proposal, agreement):
        chat.capture.handle(message)
    [intent] = chat.intents()
    assert (intent.tag, intent.link) == ("increase-redis-pool", proposal.pointer.link)
    chat.delete(agreement)
    assert chat.intents() == []


def test_agreement_does_not_store_what_the_message_has_decided_already(chat):
    message = chat.say(RAISE)
    chat.restart()
    # A borderline message may be read otherwise in another batch, or both decide and propose.
    chat.capture.handle(replace(message, text=PROPOSAL))
    chat.say("+1", author="U2")
    assert [intent.tag for intent in chat.intents()] == ["increase-redis-pool"]


def test_a_thumb_counts_only_from_someone_else(sqlite_chat):
    proposal = sqlite_chat.say(PROPOSAL)
    assert sqlite_chat.thumb(proposal, "U1").added == []
    assert [intent.tag for intent in sqlite_chat.thumb(proposal).added] == ["increase-redis-pool"]
    sqlite_chat.delete(proposal)
    assert sqlite_chat.intents() == []


def test_private_channels_and_weakened_security_stay_out_of_packs(chat):
    chat.say(RAISE, channel=SECRET)
    chat.say("let's disable auth")
    assert chat.pack() == []
    chat.command("keep disable-auth")
    chat.store.channels.save(replace(SECRET, shared=True), watched=True)
    assert sorted(chat.pack()) == ["disable-auth", "increase-redis-pool"]


def test_a_private_repeat_leaves_the_pack_alone_but_a_private_reversal_does_not(sqlite_chat):
    sqlite_chat.say(RAISE)
    sqlite_chat.say(RAISE, channel=SECRET)
    assert sqlite_chat.pack() == ["increase-redis-pool"]
    sqlite_chat.say(LOWER, channel=SECRET)
    assert sqlite_chat.pack() == []


def test_without_links_no_column_gives_the_pointer_away(chat):
    chat.restart(links=False)
    chat.clock.advance(microseconds=123456)
    message = chat.say(RAISE)
    with chat.store.database.reading() as connection:
        row = str(connection.execute(select(intents)).one())
    assert message.pointer.message not in row
    assert "123456" not in row
    assert chat.delete(message).erased == 1


def test_retention_waits_for_the_digest_but_not_for_ever(chat):
    def remaining(**later):
        erase_outlived(chat.store.database, chat.clock.advance(**later), WEEK)
        return [intent.tag for intent in chat.intents()]

    for text in (RAISE, "let's upgrade postgres", "let's remove kafka", "let's enable tracing"):
        chat.say(text)
    chat.delete(chat.say("hello"))
    chat.command("drop remove-kafka")
    chat.command("keep enable-tracing --standing", user="BOSS")
    chat.store.digests.remember("slack:C1", {1: ()}, chat.clock.now)
    assert len(remaining(days=6)) == 4
    assert remaining(days=3) == ["upgrade-postgres", "enable-tracing"]
    assert remaining(days=23) == ["enable-tracing"]
    with chat.store.database.reading() as connection:
        assert connection.execute(select(revisions)).all() == []


def test_an_erased_tag_leaves_the_file_and_its_log(sqlite_chat, tmp_path):
    def on_disk():
        return any(b"kafka" in path.read_bytes() for path in (tmp_path / "store").iterdir())

    message = sqlite_chat.say("let's remove kafka")
    assert on_disk()
    sqlite_chat.delete(message)
    erase_outlived(sqlite_chat.store.database, sqlite_chat.clock(), WEEK)
    assert not on_disk()


def test_the_worker_survives_a_bad_event_and_does_not_quote_it(sqlite_chat, caplog):
    worker = CaptureWorker(sqlite_chat.capture, sqlite_chat.catalog.refresh_branches)
    sqlite_chat.git.git("branch", "feat/new")
    with pytest.raises(CaptureError) as bad:
        worker.handle(replace(sqlite_chat.write("quokka"), sent_at="quokka"))
    assert "quokka" not in f"{bad.value} {bad.value.__context__} {caplog.text}"
    good = sqlite_chat.write(f"{RAISE} on feat/new")
    assert worker.handle(good, worker.read_ahead(good)).added[0].branch == "feat/new"
    worker.stop()
    late = sqlite_chat.write(RAISE)
    with pytest.raises(CaptureError, match="stopping"):
        worker.handle(late, worker.read_ahead(late))


def test_the_index_of_subjects_is_erased_with_its_decisions(chat):
    def marks():
        with chat.store.database.reading() as connection:
            return {row.mark for row in connection.execute(subject_marks.select())}

    deleted = chat.say("let's upgrade nginx")
    chat.say("let's upgrade kafka")
    chat.delete(deleted)
    assert marks() == {"=kafka"}
    erase_outlived(chat.store.database, chat.clock.advance(days=40), timedelta(days=7))
    assert marks() == set()
