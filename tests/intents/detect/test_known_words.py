import pickle

from hypothesis import given, settings
from hypothesis import strategies as st

from intents.detect.candidates import candidates_in
from intents.detect.detector import Detector
from intents.detect.typed import parse_typed
from intents.reading.reader import read_statements
from intents.vocabulary.lexicon import everyday_words, shipped_terms
from intents.vocabulary.verbs import chinese_verbs, english_verbs
from intents.vocabulary.vocabulary import Vocabulary
from tests.intents.detect.conftest import Chat
from tests.intents.detect.phrasing import read_phrasing

CANARY = "zqcanary"
VOCABULARY = Vocabulary.load({"结算中心": []}, ["ledger-sync", "PriceEngine"])
PHRASES = [example.text for name in ("english", "chinese") for example in read_phrasing(name)]

pieces = st.one_of(
    st.sampled_from(sorted([*map(" ".join, english_verbs()), *chinese_verbs()])),
    st.sampled_from(sorted(everyday_words())),
    st.sampled_from([alias for term in shipped_terms() for alias in term.aliases]),
    st.sampled_from(["let's", "把", "to", "from", "and", "is", "no", "5", "1.2", "->", CANARY]),
    st.sampled_from(["结算中心", "price engine", *",.?:`\"'-_\n"]),
    st.text(max_size=6),
)
salads = st.builds(str.join, st.sampled_from([" ", "", "-"]), st.lists(pieces, max_size=12))


@st.composite
def spliced_phrases(draw):
    phrase = draw(st.sampled_from(PHRASES))
    cut = draw(st.integers(0, len(phrase)))
    return f"{phrase[:cut]} {draw(salads)} {phrase[cut:]}"


@settings(max_examples=150)
@given(st.lists(salads | spliced_phrases(), min_size=1, max_size=3))
def test_every_word_of_every_tag_is_known(messages):
    chat = Chat(Detector(VOCABULARY))
    for text in messages:
        tags = chat.say(text) + chat.say("+1", "bo")
        tags += [decision.tag for decision in parse_typed(text, VOCABULARY)]

        assert all(VOCABULARY.knows(word) for tag in tags for word in tag.split("-"))


def test_nothing_that_is_kept_holds_the_text():
    chat = Chat(Detector(VOCABULARY))
    readings = []
    for phrase in PHRASES[::51]:
        text = phrase.replace(" ", f" {CANARY} ", 2) + f" {CANARY}"
        readings += [chat.findings(text), candidates_in(text, VOCABULARY), read_statements(text)]

    assert any(readings)
    assert CANARY.encode() not in pickle.dumps((chat.detector, readings))
    assert CANARY not in repr(candidates_in(f"let's raise the {CANARY} pool", VOCABULARY))
