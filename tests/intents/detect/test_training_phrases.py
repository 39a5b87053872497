import pytest

from intents.detect.detector import Detector
from intents.vocabulary.vocabulary import Vocabulary
from tests.intents.detect.conftest import Chat
from tests.intents.detect.phrasing import read_phrasing


@pytest.mark.parametrize("language", ["english", "chinese"])
def test_the_weights_still_fit_the_code(language):
    """A change to the model's input without training again shows here. It measures no accuracy."""
    examples, vocabulary, right = read_phrasing(language)[::8], Vocabulary.load(), 0
    for example in examples:
        found = [f.decision for f in Chat(Detector(vocabulary)).findings(example.text)]
        met = all(any(map(expected.is_met_by, found)) for expected in example.expected)
        right += met and len(found) == len(example.expected)

    assert right / len(examples) >= 0.92
