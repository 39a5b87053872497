import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchors.locate.query import Query
from anchors.locate.ranking import rank
from bot.services.code.context import CodeScope, open_scope
from tests.repository import Repository

FILES = {
    "app/auth.py": "from app.far import load\n\ndef validate_login(key):\n    return load(key)\n",
    "app/far.py": "from app.farther import borrow\n\ndef load(key):\n    return borrow()\n",
    "app/farther.py": "import redis\n\ndef borrow():\n    pass\n",
    "app/billing.py": "def invoice():\n    pass\n",
    "app/accounts.py": "def close():\n    pass\n",
}


@pytest.fixture
def locate(repository, anchors):
    repository.commit("Start", FILES)
    return lambda *words, **more: json.loads(anchors("locate", "--json", *words, **more).stdout)


def files(found):
    return [entry["file"] for entry in found["files"]]


def test_files_follow_the_best_match_by_their_distance_from_it(locate):
    found = locate("Remove the check in validateLogin")
    assert [(entry["file"], entry["distance"]) for entry in found["files"]][:4] == [
        ("app/auth.py", 0),
        ("app/far.py", 1),
        ("app/farther.py", 2),
        ("app/accounts.py", None),
    ]
    assert found["symbols"] == [
        {"file": "app/auth.py", "symbol": "validate_login", "kind": "function"}
    ]
    assert found["tags"][0].startswith("remove-")


def test_past_commits_teach_words_that_the_code_lacks_but_later_ones_do_not(locate, repository):
    repository.commit("Tidy", {"app/accounts.py": "def close():\n    return 1\n"})
    before = locate("VAT rounding")
    repository.commit("Round VAT down", {"app/billing.py": "def invoice():\n    return 1\n"})
    repository.commit("Tidy again", {"app/accounts.py": "def close():\n    return 2\n"})
    assert files(locate("VAT rounding"))[0] == "app/billing.py" != files(before)[0]
    repository.git("switch", "-q", "--detach", "HEAD~2")
    assert locate("VAT rounding") == before


def test_hits_are_listed_past_the_limit_however_they_are_written(locate, repository, monkeypatch):
    monkeypatch.chdir(repository.path / "app")
    written = ["billing.py", "app/far.py", repository.path / "app/auth.py", "gone.py", "", "/"]
    found = locate("anything", "--limit=0", *(f"--hit={path}" for path in written))
    assert sorted(files(found)) == ["app/auth.py", "app/billing.py", "app/far.py"]


def test_only_this_branchs_intents_about_the_query_are_carried(locate, repository, anchors):
    repository.branch("feat/session")
    anchors("replay", "-", stdin='{"text": "let\'s raise the redis pool on feat/session"}')
    found = locate("what limits the pool?")
    assert (found["tags"][-1], files(found)[0]) == ("increase-redis-pool", "app/farther.py")
    assert "increase-redis-pool" not in locate("invoice totals")["tags"]
    repository.switch("main")
    assert "increase-redis-pool" not in locate("what limits the pool?")["tags"]


def test_a_broken_store_costs_only_the_intents(locate, repository, monkeypatch):
    (repository.path.parent / "broken.db").write_text("not a database" * 100)
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{repository.path.parent}/broken.db")
    found = locate("invoice")
    assert found["problem"].startswith("intents are unavailable")
    assert files(found)[0] == "app/billing.py"


def test_stdin_gives_the_same_as_an_argument(locate):
    assert locate("-", stdin=b"\xef\xbb\xbfremove the invoice\r\n") == locate("remove the invoice")


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [("\ufeff \n", "is empty"), ("界" * 40_000, "100,000 bytes")],
    ids=["empty", "long"],
)
def test_an_unusable_query_is_refused(repository, anchors, stdin, cause):
    assert cause in anchors("locate", "-", stdin=stdin, exit_code=2).stderr


def test_a_repository_without_commits_is_searched(repository, anchors):
    assert "not an indexed file" in anchors("locate", "invoice", exit_code=2).stderr
    repository.write(FILES)
    assert "app/billing.py" in anchors("locate", "invoice", "--limit=1").stdout


def test_any_query_and_hits_rank_each_file_once(tmp_path):
    shop = Repository.create(tmp_path, FILES)
    with open_scope(CodeScope(shop.path, files=(".",))) as (code, _, _):

        @given(st.text(), st.lists(st.sampled_from(list(FILES)), unique=True))
        def check(text, hits):
            ranked = rank(code, Query(code, text), hits, ())
            assert sorted(entry.file for entry in ranked) == sorted(FILES)
            assert sum(entry.score for entry in ranked) == pytest.approx(1)

        check()
