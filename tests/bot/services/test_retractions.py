import pytest

from anchors.verify.bans import bans_of
from intents.vocabulary.vocabulary import Vocabulary
from tests.bot.services.chat import RAISE


@pytest.fixture
def shop(repository):
    files = {
        "config.yaml": "redis:\n  pool_size: 10\npostgres:\n  pool_size: 5\n",
        "requirements.txt": "requests==2.31\n",
        "payments/charge.py": "FEE = 1\n",
    }
    repository.commit("Initial commit", files)
    repository.git("branch", "feat/session")
    return repository


def test_a_plan_that_is_taken_back_by_name_ends_on_its_own_branch(sqlite_chat):
    chat = sqlite_chat
    chat.say(f"{RAISE} on feat/session")
    chat.clock.advance(hours=5)
    chat.say("scratch that, not raising the pool after all")
    assert chat.states() == [
        ("increase-redis-pool", "superseded"),
        ("avoid-increase-redis-pool", "pending"),
    ]


@pytest.mark.parametrize("plan", [RAISE, "don't upgrade kafka", "don't touch payments"])
@pytest.mark.parametrize("words", ["actually, scratch that", "nvm", "当我没说"])
def test_a_bare_retraction_leaves_nothing_until_it_is_deleted(sqlite_chat, plan, words):
    chat = sqlite_chat
    chat.say(plan)
    before = chat.pack()
    retraction = chat.say(words)
    assert (len(before), chat.pack()) == (1, [])
    chat.delete(retraction)
    assert chat.pack() == before


def test_a_message_edited_into_a_retraction_takes_back_only_itself(sqlite_chat):
    chat = sqlite_chat
    chat.say(RAISE)
    before = chat.pack()
    second = chat.say("let's upgrade kafka")
    for words in ("never mind", "scratch that"):
        chat.edit(second, words)
        assert chat.pack() == before


def test_a_retraction_that_is_reworded_still_holds(sqlite_chat):
    chat = sqlite_chat
    chat.say(RAISE)
    chat.edit(chat.say("nvm"), "sorry, scratch that")
    assert chat.pack() == []


def test_other_words_and_other_people_take_nothing_back(sqlite_chat):
    chat = sqlite_chat
    for words, author in [
        ("scratch that", "U2"),
        ("never mind the noise in the logs", "U1"),
        ("ignore that alert", "U1"),
    ]:
        chat.say(RAISE)
        chat.say(words, author=author)
        assert "increase-redis-pool" in chat.pack()
    chat.say("scratch that")
    assert "increase-redis-pool" in chat.pack()


def test_a_dependency_whose_name_looks_like_a_plural_is_not_stemmed(sqlite_chat):
    sqlite_chat.say("stop using requests")
    sqlite_chat.say("let's disable logging of slow requests")
    first, second = sqlite_chat.intents()
    assert (first.tag, "requests" in second.decision.words) == ("remove-requests", False)
    [ban] = bans_of([first], Vocabulary.load())
    assert ban.covers_package("requests")
