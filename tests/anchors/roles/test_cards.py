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
from anchors.roles.learned import WEIGHTS, Guess, RoleModel, shipped_model
from anchors.roles.rules import RoleRules, shipped_role
from anchors.roles.subject import Subject
from tests.anchors.pack.shop import by_file, made, pack_of

HANDLER = """package handlers

import "net/http"

func (h *handler) showBasketPage(w http.ResponseWriter, r *http.Request) {
	http.Error(w, r.FormValue("id"), http.StatusBadRequest)
}
"""
BASKET = "web/handlers/basket_handler.go"
VAGUE = "def frob(x):\n    return x\n"
ENTITY = """import jakarta.persistence.Entity;
@Entity public class Order { private Long id; public Long getId() { return id; } }"""


def card(path, source="", packages=(), tables=()):
    file = Subject(path, facts_in(path, source.encode()), packages)
    return role_card(file, RoleRules(tables), Counter())


@pytest.mark.parametrize(
    ("path", "source", "packages", "role"),
    [
        (BASKET, HANDLER, ["net/http"], "handler"),
        ("src/main/java/shop/Order.java", ENTITY, ["jakarta.persistence.Entity"], "model"),
        ("shop/errors.py", "class SoldOutError(Exception): pass", [], "errors"),
        ("src/Basket.tsx", "export function Basket() { return <p/> }", ["react"], "ui"),
        ("src/index.ts", "export * from './basket'", [], "package-entry"),
        ("config/redis.yaml", "size: 3", [], "configuration"),
        ("tests/test_basket.py", "", [], "test"),
        ("src/test/java/shop/BasketTest.java", "", [], "test"),
        ("shop/frob.py", VAGUE, [], "unknown"),
        # A name or a folder is not enough.
        ("shop/store.py", VAGUE, [], "unknown"),
        ("shop/core.py", VAGUE, [], "unknown"),
        ("tests/helpers.py", VAGUE, [], "unknown"),
        ("tests/test.png", "", [], "unknown"),
        ("app/handlers/prices.json", "{}", [], "unknown"),
    ],
)
def test_a_role_and_its_sentence_are_given_only_when_sure(path, source, packages, role):
    found = card(path, source, packages)
    assert found.role == role
    assert found.responsibility == ("" if role == "unknown" else shipped_role(role).responsibility)


def test_a_doubtful_guess_is_shown_on_request_and_always_as_a_guess():
    guessed = card("shop/frob.py", f'"""Frobs."""\n{VAGUE}', tables=[{"learned": "all"}])
    assert guessed.responsibility == f"Guessed: {shipped_role(guessed.role).responsibility}"
    sure = card(BASKET, HANDLER, ["net/http"], [{"learned": "all"}])
    assert sure.responsibility == "Handles requests or events"


def test_no_guess_overrules_the_team():
    assert card(BASKET, HANDLER, tables=[{"name": "a", "paths": "web/"}]).role == "a"
    assert card(BASKET, HANDLER, ["net/http"], [{"name": "a", "imports": "net"}]).role == "a"


def test_a_card_without_a_role_tells_what_is_known(repository):
    files = {
        "frob.py": f'"""Frobs."""\nimport knob\n{VAGUE}',
        "knob.py": VAGUE,
        "a.py": "import frob",
        "b.py": "from frob import frob\ndef one(): frob(1)\ndef two(): frob(2)",
        "test_frob.py": "from frob import frob\ndef one(): frob(1)\ndef two(): frob(2)",
    }
    repository.commit("Start", files)
    assert by_file(pack_of(repository, files=("frob.py",))["role_cards"])["frob.py"] == {
        "file": "frob.py",
        "role": "unknown",
        "responsibility": "Frobs.",
        "key_exports": ["frob"],
        "critical_dependencies": ["knob.py"],
        "used_by": ["b.py", "a.py"],
    }
    lines = made(repository.path, files=("frob.py",), format="markdown").text.splitlines()
    assert "- `knob.py`; exports `frob`; used by `frob.py`" in lines


def test_a_short_card_has_its_role_or_else_an_export():
    assert card("shop/frob.py", VAGUE).shortened().key_exports == ("frob",)
    assert card("shop/errors.py", "class SoldError(Exception): pass").shortened().key_exports == ()


@pytest.mark.parametrize(("learned", "role"), [("confident", "handler"), ("off", "unknown")])
def test_the_setting_reaches_the_pack(repository, learned, role):
    settings = f'[[roles]]\nlearned = "{learned}"\n'
    files = {"go.mod": "module example.com/shop", BASKET: HANDLER}
    repository.commit("Start", files | {"anchors.toml": settings})
    pack = pack_of(repository, files=(BASKET,), config=repository.path / "anchors.toml")
    assert by_file(pack["role_cards"])[BASKET]["role"] == role


def test_scores_add_up_and_ties_go_by_name():
    model = RoleModel(0, (), {"a": "ui 10 core 4", "b": "core 12"})
    assert model.guess({"a": 1.0, "b": 2.0, "unseen": 9.0}) == ("core", 18)
    assert model.guess({"a": 1.0, "b": 0.5}) == ("core", 0)


def test_the_model_is_sure_only_with_a_lead_and_of_a_role_that_earned_it():
    model = RoleModel(10, ["ui"], {})
    guesses = [Guess("ui", 10), Guess("ui", 9), Guess("core", 99)]
    assert [model.is_sure_of(guess) for guess in guesses] == [True, False, False]


def test_the_shipped_model_is_small_and_names_only_shipped_roles():
    assert WEIGHTS.stat().st_size <= 30_000_000
    roles = {role for row in shipped_model().weights.values() for role in row.split()[::2]}
    assert set(shipped_model().sure_roles) < roles
    assert all(shipped_role(role).responsibility for role in roles)


def test_any_path_gets_a_guess_whatever_the_order_of_its_packages():
    chance, model = random.Random(3), shipped_model()
    packages = ["net/http", "react", "yaml", "os", "支付"]
    for _ in range(200):
        path = "".join(chance.choices(["a", "B", ".", "/", "_", "支", " ", "api", ".go"], k=6))
        first, second = (
            model.guess(evidence_of(Subject(path, FileFacts(), chance.sample(packages, k=5))))
            for _ in range(2)
        )
        assert first == second


def test_evidence_stops_growing_with_the_file():
    def evidence(count):
        source = "".join(f"def name{n}(a{n}): call{n}()\n" for n in range(count))
        return evidence_of(Subject("a.py", parse_facts("python", source.encode())))

    assert len(evidence(1000)) == len(evidence(200)) > len(evidence(20))


def test_only_a_source_file_loads_the_model():
    program = """
import sys
from collections import Counter
from anchors.languages.facts import FileFacts
from anchors.roles.cards import role_card
from anchors.roles.rules import RoleRules
from anchors.roles.subject import Subject
for path in ("a.yaml", "a.go"):
    role_card(Subject(path, FileFacts()), RoleRules(), Counter())
    print("anchors.roles.learned" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["False", "True"]
