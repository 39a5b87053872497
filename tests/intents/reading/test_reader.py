import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.reading.model import WEIGHTS
from intents.reading.reader import MAX_WINDOWS, having_read, read_ahead, read_statements
from intents.reading.statement import Role, Stance
from intents.reading.tokenizer import Tokenizer
from intents.reading.windows import MAX_WINDOW, windows
from tests.intents.detect.phrasing import read_phrasing

TOKENIZER = Tokenizer.load(WEIGHTS / "tokens.tsv")
SMALL_TALK = "The weather was lovely over the weekend and we walked along the river. "


def test_a_statement_points_at_its_parts():
    text = "we're moving auth from JWT to sessions in staging"

    (statement,) = read_statements(text)

    assert (statement.stance, statement.action) == (Stance.DECIDED, "migrate")
    assert [(span.role, text[span.start : span.end]) for span in statement.spans] == [
        (Role.THING, "auth"),
        (Role.LEFT, "JWT"),
        (Role.ADOPTED, "sessions"),
        (Role.SCOPE, "staging"),
    ]


def test_a_batch_reads_as_its_messages_do_alone():
    examples = read_phrasing("english")[::90] + read_phrasing("chinese")[::90]
    texts = ["", *(example.text for example in examples)]

    def read_all():
        return [[(s.stance, s.action, s.spans) for s in read_statements(text)] for text in texts]

    with having_read(read_ahead([(text, ()) for text in texts])):
        together = read_all()

    assert any(together)
    assert together == read_all()


@pytest.mark.parametrize(("sentences", "is_read"), [(40, True), (MAX_WINDOWS * 5, False)])
def test_a_long_message_is_read_up_to_a_limit(sentences, is_read):
    assert bool(read_statements(SMALL_TALK * sentences + "Let's upgrade postgres.")) is is_read


def test_pasted_code_does_not_use_up_the_limit():
    assert read_statements(f"```\n{SMALL_TALK * 400}\n```\nlet's upgrade postgres")


@given(st.text(alphabet="abİß 9.;\n连接池调大👍\ue000", max_size=400))
def test_windows_hold_every_letter_once_and_in_order(text):
    cut = list(windows(text, TOKENIZER))
    spelled = "".join(text[piece.start : piece.end] for window in cut for piece in window)

    assert all(0 < len(window) < MAX_WINDOW for window in cut)
    assert list(filter(str.isalnum, spelled)) == list(filter(str.isalnum, text))


def test_the_model_is_loaded_only_to_read():
    check = "import sys, bot.wiring, intents.detect.typed; sys.exit('onnxruntime' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_what_ships_is_at_most_40_mb():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 40_000_000
