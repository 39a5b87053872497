import json
import math
import random
from datetime import timedelta

import numpy as np
import pytest

from anchors.pack.related import fitted_weights, gather, seeds_of
from anchors.pack.words import edit_between
from bot.services.code.context import CodeScope, open_scope
from intents.model import Action, Source, State
from tests.anchors.pack.shop import BRANCH, NOW, intent, pack_of
from tests.benchmarks.pack_ranking import recall
from tests.training.pack_fitting import fit

PLACES = ("amber", "birch", "cedar", "delta", "ember", "flint")
CORE = "def rate():\n    return 1\n"


@pytest.fixture
def alike(repository):
    """Six users of one file, which nothing tells apart but a word in each."""
    users = {f"app/{name}.py": f"import core\nprint('only_in_{name[::-1]}')\n" for name in PLACES}
    repository.commit("Start", {"core.py": CORE, **users})
    repository.branch(BRANCH)
    return repository


def first(repository, *intents, **options):
    return pack_of(repository, *intents, **options)["related_files"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_has_the_words_of_an_edit_comes_first(alike, encoding):
    assert first(alike, files=("core.py",)) == "app/amber.py"
    file = alike.path / "app/ember.py"
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    alike.git("commit", "-qam", "Save it another way")
    alike.commit("Touch all", {f"app/{n}.py": "import core\n" for n in PLACES if n != "ember"})
    alike.write({"core.py": CORE.replace("1", "'only_in_rebme'")})
    assert first(alike, base="HEAD") == "app/ember.py"


def test_a_file_that_an_edit_names_comes_first(alike):
    alike.write({"core.py": CORE.replace("1", "countCedars")})
    assert first(alike) == "app/cedar.py"


def test_the_caller_of_a_changed_signature_comes_first(alike):
    callers = {f"app/{name}.py": "import core\ncore.fees()\n" for name in PLACES}
    callers["app/flint.py"] = "import core\ncore.rate()\n"
    alike.commit("Call", {"core.py": "def fees(): ...\ndef rate(\n): ...\n", **callers})
    alike.write({"core.py": "def fees(): ...\ndef rate(\n    x,\n): ...\n"})
    assert first(alike, base="HEAD") == "app/flint.py"


def test_the_reader_of_an_edited_key_comes_first(alike):
    alike.commit("Configure", {"app/settings.yaml": "only_in_atled: 1\nother: 1\n"})
    alike.write({"app/settings.yaml": "only_in_atled: 2\nother: 1\n"})
    assert first(alike, base="HEAD") == "app/delta.py"


def test_only_the_branchs_own_intents_guide_the_order(alike):
    def first_with(action=Action.ADD, **fields):
        told = intent(action, ("delta",), source=Source.PULL_REQUEST, **fields)
        return first(alike, told, files=("core.py",))

    assert first_with() == "app/delta.py"
    assert first_with(branch=None) == "app/amber.py"
    assert first_with(Action.AVOID) == "app/amber.py"
    assert first_with(state=State.RECORDED, expires_at=NOW + timedelta(1)) == "app/amber.py"


def test_a_companion_of_a_companion_is_found(repository):
    crowd = {f"misc/{n}.txt": "" for n in range(40)}
    repository.commit("Start", {"a/one.py": "", "b/two.py": "", "c/three.py": "", **crowd})
    for pair in (("b/two.py", "c/three.py"), ("a/one.py", "b/two.py")):
        for number in range(2):
            repository.commit("Both", dict.fromkeys(pair, f"# {pair} {number}"))
    repository.commit("Others", dict.fromkeys(list(crowd)[:8], "new"))
    assert pack_of(repository, files=("a/one.py",))["related_files"][:2] == [
        "b/two.py",
        "c/three.py",
    ]


def test_impact_gives_the_packs_order_and_follows_a_symbol(alike, anchors):
    def related(subject):
        return json.loads(anchors("impact", subject, "--json").stdout)["related_files"]

    assert related("core.py") == pack_of(alike, files=("core.py",))["related_files"]
    calls = {f"app/{name}.py": "import core\ncore.fees()\n" for name in PLACES}
    calls["app/delta.py"] = "import core\ncore.rate()\n"
    alike.commit("Call", {"core.py": f"{CORE}def fees(): ...\n", **calls})
    assert related("core.py::rate")[0] == "app/delta.py"
    assert related("core.py::fees")[-1] == "app/delta.py"


def test_every_weight_has_its_evidence(alike):
    for number in range(2):
        files = ("core.py", "app/amber.py", "app/core_test.py", "notes.md", "util.py")
        alike.commit("Many", dict.fromkeys(files, f"import util, core\n{CORE}# only {number}"))
    alike.write({"core.py": "import util\namber = 1\n"})
    with open_scope(CodeScope(alike.path, base="HEAD")) as (code, focus, _):
        (edited,) = seeds_of(focus, [intent(Action.ADD, ("amber",), source=Source.COMMIT)])
        stages = gather(code, [edited, edited._replace(edit=None)])
    for by_seed, fitted in zip(stages, fitted_weights().values(), strict=True):
        assert {n for found in by_seed for each in found.values() for n in each} == set(fitted)


def test_moving_and_indenting_lines_is_no_edit():
    chance = random.Random(1)
    for _ in range(50):
        lines = [f"name_{chance.randrange(9)} = call()" for _ in range(12)]
        moved = [" " * chance.randrange(4) + line for line in chance.sample(lines, len(lines))]
        assert edit_between("\n".join(lines), "\n".join(moved)).words == set()
    assert edit_between("a = old(b)", "a = new(b)") == ({b"a", b"b", b"old", b"new"}, {b"old"})


def test_fitting_recovers_known_weights():
    chance, true = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    tables = [chance.normal(size=(chance.integers(2, 9), 3)) for _ in range(400)]
    data = [(table, np.exp(table @ true) / np.exp(table @ true).sum()) for table in tables]
    assert fit(data) == pytest.approx(true, abs=0.1)


def test_recall_counts_the_first_ten_with_and_without_tests():
    ranked = [f"{n}.py" for n in range(11)]
    others = ["0.py", "10.py", "tests/a.py", "b_test.go", "NEWS.md"]
    assert recall(ranked, others) == [1 / 5, 1 / 3, 1 / 2]
    assert math.isnan(recall(ranked, ["tests/a.py"])[1])
