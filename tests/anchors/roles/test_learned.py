import random
import subprocess
import sys
from collections import Counter

import pytest

from anchors.index.contents import facts_in
from anchors.languages.facts import FileFacts
from anchors.languages.parse import parse_facts
from anchors.roles.cards import role_card
from anchors.roles.evidence import evidence_of
from anchors.roles.learned import WEIGHTS, RoleModel, shipped_model
from anchors.roles.rules import RoleRules, shipped_role
from tests.anchors.pack.shop import by_file, pack_of

HANDLER = """package shop

import "net/http"

func (h *handler) showBasketPage(w http.ResponseWriter, r *http.Request) {
	http.Error(w, r.FormValue("id"), http.StatusBadRequest)
}
"""
VAGUE = "def frob(x):\n    return x\n"


def card(path, source, packages=(), tables=()):
    facts = facts_in(path, source.encode())
    return role_card(path, facts, RoleRules(tables), packages, {}, Counter())


def test_a_confident_guess_is_shown_as_a_guess():
    guessed = card("web/basket.go", HANDLER, ["net/http"])
    assert guessed.role == "handler"
    assert guessed.responsibility == "Guessed: Handles requests or events"


def test_a_doubtful_guess_is_shown_only_on_request():
    assert card("shop/frob.py", VAGUE).role == "unknown"
    assert card("shop/frob.py", VAGUE, tables=[{"learned": "all"}]).role != "unknown"


def test_no_guess_overrules_a_rule():
    assert card("store/basket.go", HANDLER, ["net/http"], [{"learned": "all"}]).role == "storage"
    assert card("web/basket.go", HANDLER, tables=[{"name": "a", "paths": "web/"}]).role == "a"


@pytest.mark.parametrize(("learned", "role"), [("confident", "handler"), ("off", "unknown")])
def test_the_setting_reaches_the_pack(repository, learned, role):
    settings = f'[[roles]]\nlearned = "{learned}"\n'
    files = {"go.mod": "module example.com/shop", "web/basket.go": HANDLER}
    repository.commit("Start", files | {"anchors.toml": settings})
    pack = pack_of(repository, files=("web/basket.go",), config=repository.path / "anchors.toml")
    assert by_file(pack["role_cards"])["web/basket.go"]["role"] == role


def test_scores_add_up_and_ties_go_by_name():
    model = RoleModel(0, {"a": "ui 10 core 4", "b": "core 12"})
    assert model.guess({"a": 1.0, "b": 2.0, "unseen": 9.0}) == ("core", 18)
    assert model.guess({"a": 1.0, "b": 0.5}) == ("core", 0)


def test_the_shipped_model_is_small_and_names_only_shipped_roles():
    assert WEIGHTS.stat().st_size <= 30_000_000
    roles = {role for row in shipped_model().weights.values() for role in row.split()[::2]}
    assert "core" in roles
    assert all(shipped_role(role).responsibility for role in roles)


def test_any_path_gets_a_guess_whatever_the_order_of_its_packages():
    chance, model = random.Random(3), shipped_model()
    packages = ["net/http", "react", "yaml", "os", "支付"]
    for _ in range(200):
        path = "".join(chance.choices(["a", "B", ".", "/", "_", "支", " ", "api", ".go"], k=6))
        first, second = (
            model.guess(evidence_of(path, FileFacts(), chance.sample(packages, k=len(packages))))
            for _ in range(2)
        )
        assert first == second


def test_evidence_stops_growing_with_the_file():
    def evidence(count):
        source = "".join(f"def name{n}(a{n}): call{n}()\n" for n in range(count))
        return evidence_of("a.py", parse_facts("python", source.encode()), [])

    assert len(evidence(1000)) == len(evidence(200)) > len(evidence(20))


def test_a_file_that_a_rule_fits_does_not_load_the_model():
    program = """
import sys
from collections import Counter
from anchors.languages.facts import FileFacts
from anchors.roles.cards import role_card
from anchors.roles.rules import RoleRules
for path in ("store/a.go", "a.go"):
    role_card(path, FileFacts(), RoleRules(), [], {}, Counter())
    print("anchors.roles.learned" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["False", "True"]
