import pytest

from intents.detect.detector import Detector
from intents.detect.typed import parse_typed
from intents.vocabulary.vocabulary import Vocabulary
from tests.intents.detect.conftest import Chat
from tests.intents.detect.phrasing import read_phrasing

VOCABULARY = Vocabulary.load({"结算中心": []})


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("raise the redis pool", ["increase-redis-pool"]),
        ("increase-redis-pool", ["increase-redis-pool"]),
        ("`Increase-PG-Pool`", ["increase-postgres-pool"]),
        ("raise-redis-pool", ["increase-redis-pool"]),
        ("increase-redis-hunter2", ["increase-redis"]),
        ("never upgrade postgres", ["avoid-upgrade-postgres"]),
        ("调大redis连接池", ["increase-redis-pool"]),
        ("disable-结算中心", ["disable-结算中心"]),
        ("disable the frobnicator", ["disable"]),
        ("hello there", []),
        ("", []),
    ],
)
def test_typed_words(text, tags):
    assert [decision.tag for decision in parse_typed(text, VOCABULARY)] == tags


def test_a_tag_gives_back_its_parts():
    (decision,) = parse_typed("replace-rate-limit-with-queue-staging", VOCABULARY)

    assert (decision.leaves, decision.subjects) == (("rate-limit",), ("queue",))
    assert decision.environment == "staging"
    assert decision.weakens_security


@pytest.mark.parametrize("language", ["english", "chinese"])
def test_every_detected_tag_round_trips(language):
    chat = Chat(Detector(VOCABULARY))
    tags = [tag for example in read_phrasing(language)[::7] for tag in chat.say(example.text)]
    named = [tag for tag in tags if "-" in tag]

    assert len(named) > 100
    assert [parse_typed(tag, VOCABULARY)[0].tag for tag in named] == named
