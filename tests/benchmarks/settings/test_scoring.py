from datetime import UTC, datetime

import pytest

from tests.benchmarks import settings_loop
from tests.benchmarks.settings.cases import Case, read_cases, right_binds
from tests.benchmarks.settings.clone import Clone
from tests.benchmarks.settings.play import Outcome, Pair, play
from tests.benchmarks.settings.product import likeliest_binds, objection
from tests.benchmarks.settings.report import MEASURES, count, failure, wilson
from tests.benchmarks.settings.unrelated import unrelated_commits
from tests.repository import Repository

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
FILE = "config/settings.yaml"
POOL = f"{FILE}::redis.pool_size"


def settings(pool, timeout):
    return {FILE: f"redis:\n  pool_size: {pool}\nmail:\n  timeout: {timeout}\n"}


def case_of(commit="", message="let's raise the redis pool", line=2):
    return Case(commit, "en", "increase", {FILE: {line}}, message)


@pytest.fixture
def history(tmp_path):
    source = Repository.create(tmp_path / "acme+shop")
    steps = {
        "start": settings(10, 5),
        "raise": settings(50, 5),
        "notes": {"NOTES.md": "notes\n"},
        "raise again": settings(60, 5),
        "timeout": settings(60, 9),
        "more notes": {"NOTES.md": "more notes\n"},
    }
    commits = {name: source.commit(name, files, at=LONG_AGO) for name, files in steps.items()}
    return Clone(source.path, tmp_path / "scratch" / "shop"), commits


def rates(*outcomes):
    return {measure.heading: count(measure, outcomes) for measure in MEASURES}


def test_unrelated_commits_leave_the_key_alone_and_begin_with_its_file(history):
    clone, commits = history
    case = case_of(commits["raise"])
    assert right_binds(clone, case) == [POOL]
    expected = [commits[name] for name in ("timeout", "notes", "more notes")]
    assert unrelated_commits(clone, case) == expected
    tree = clone.applied(commits["timeout"], case.parent)
    assert clone.content(tree, FILE).decode() == settings(10, 9)[FILE]
    assert clone.applied(commits["more notes"], case.parent) is None


def test_a_decision_is_played_to_the_end_and_chatter_misses_everything(history, monkeypatch):
    # This tests the harness, so the commit makes it easy for the product.
    monkeypatch.setattr("tests.benchmarks.settings.play.BLAND_MESSAGE", "Raise the redis pool")
    clone, commits = history
    decision = play("shop", clone, case_of(commits["raise"]))
    assert decision.error is None
    assert decision.is_recorded
    assert [pair.is_wrong for pair in decision.pairs] == [False] * 3
    chatter = play("shop", clone, case_of(commits["raise"], "good morning"))
    assert [name for name, (hits, _) in rates(chatter).items() if hits] == ["ceiling"]
    assert rates(decision, chatter)["record"] == (1, 2)


def test_objections_and_records_are_seen(tmp_path, monkeypatch):
    source = Repository.create(tmp_path / "acme+shop")
    source.commit("start", {"requirements.txt": "flask==3.0.0\nredis==5.0.0\n"}, at=LONG_AGO)
    commit = source.commit("drop", {"requirements.txt": "flask==3.0.0\n"}, at=LONG_AGO)
    case = Case(commit, "en", "remove", {"requirements.txt": {2}}, "let's remove redis")
    source.commit("Tidy", {"requirements.txt": "flask==3.0.0\nredis==5.0.0\n"}, at=LONG_AGO)
    again = source.commit("Remove redis", {"requirements.txt": "flask==3.0.0\n"}, at=LONG_AGO)
    # A related commit poses as an unrelated one, to show that the measure can go wrong.
    monkeypatch.setattr("tests.benchmarks.settings.play.unrelated_commits", lambda *_: [again])
    outcome = play("shop", Clone(source.path, tmp_path / "shop"), case)
    assert outcome.objection
    assert outcome.pairs == [Pair(again, True, None)]


def test_rates_are_over_all_cases():
    second = Outcome("shop", case_of(), [POOL], ["tag"], True, [f"{FILE}::mail.timeout", POOL])
    second.pairs = [Pair("a", True, None), Pair("b", False, "fail"), Pair("c", False, "unknown")]
    added = Outcome("shop", case_of(line=0), [], ["tag"], True, [POOL])
    elsewhere = Outcome("shop", case_of(), [POOL], ["tag"], True, ["other.yaml::redis.pool_size"])
    found = rates(second, added, elsewhere)
    names = ("file@3", "key@3", "key@1", "old@3", "wrong", "doubt")
    assert [found[name] for name in names] == [(2, 3), (1, 3), (0, 3), (1, 2), (2, 3), (1, 3)]
    assert next(failure(second, "bind")).endswith("missed: key@1 unrelated")


def test_a_message_gets_three_guesses_however_many_decisions_it_holds():
    anchors = [{"binds": ["a", "b", "c"]}, {}, {"binds": ["d", "b", "e"]}]
    assert likeliest_binds(anchors) == ["a", "d", "b"]


@pytest.mark.parametrize(
    ("kind", "status", "evidence", "expected"),
    [
        ("negative", "fail", "against `increase-pool` (decided in chat)", "fail"),
        ("negative", "unknown", "against `increase-pool` (reported in chat)", "unknown"),
        ("negative", "pass", "follows `increase-pool` (decided in chat)", None),
        ("negative", "fail", "`chat.pool`, against `increase-pool` (from a commit)", None),
        ("negative", "fail", "against `increase-pool-size` (decided in chat)", None),
        ("reminder", "unknown", "`increase-pool` (reported in chat)", None),
    ],
)
def test_only_a_finding_against_the_chat_decision_counts(kind, status, evidence, expected):
    finding = {"kind": kind, "status": status, "evidence": evidence}
    assert objection([finding], ["increase-pool"]) == expected


def test_wilson_interval():
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_held_out_misses_are_never_shown(tmp_path, capsys):
    with pytest.raises(SystemExit):
        settings_loop.main([str(tmp_path), "held_out", "--failures"])
    assert "never shown" in capsys.readouterr().err


def test_the_tuning_cases_can_be_read():
    files = (settings_loop.CASES / "tuning").glob("*.tsv")
    cases = [case for file in files for case in read_cases(file)]
    assert len({case.commit for case in cases}) == len(cases) >= 150
    assert all(case.lines and case.language in ("en", "zh") for case in cases)
