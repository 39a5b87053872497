import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from bot.services.operations.counts import Counts, verification_counts
from tests.anchors.pack.shop import intent
from tests.bot.agents.team import change_store, decide

PASSED = [("existence", "pass"), ("consistency", "pass"), ("negative", "pass")]


def count_run(repository, results, now):
    Counts(repository.path / ".git" / "anchors").add(verification_counts(results), now)


@pytest.fixture
def figures(anchors, repository):
    def measured(*options):
        found = json.loads(anchors("metrics", "--json", *options).stdout)["metrics"]
        return {each["name"]: (each["count"], each["total"], each["met"]) for each in found}

    return measured


def test_no_data_reads_no_data_and_creates_no_store(anchors, repository, figures):
    lines = anchors("metrics").stdout.splitlines()
    assert [line.endswith("no data") for line in lines] == [True] * 8
    assert set(figures().values()) == {(0, 0, None)}
    assert not list(repository.path.rglob("intents.db"))


def test_coverage_misses_the_exports_of_a_file_that_does_not_parse(anchors, repository, figures):
    sound = {"a.py": "def one(): ...\ndef two(): ...\ndef _private(): ...\n"}
    repository.commit("Start", sound | {"tests/test_a.py": "def test_one(): ...\n"})
    assert figures()["anchor_coverage"] == (2, 2, True)
    repository.write({"b.ts": "export function three() {}\nexport function ((( {\n"})
    assert figures()["anchor_coverage"] == (2, 3, False)
    assert "66.7%  2 of 3 exports" in anchors("metrics").stdout


def test_a_kind_of_check_counts_once_a_run_and_unknown_not_at_all(repository, figures, clock):
    def record(results, days_ago=0):
        count_run(repository, results, clock() - timedelta(days_ago))

    record(PASSED, days_ago=7)
    record([*PASSED, ("negative", "fail"), ("negative", "fail"), ("reminder", "unknown")])
    record([("existence", "unknown"), ("negative", "pass")])
    assert figures()["verification_pass_rate"] == (3, 4, False)
    assert figures()["intent_alignment"] == (1, 2, False)
    assert figures("--days", "8")["verification_pass_rate"] == (6, 7, False)


def test_the_share_of_chat_decisions_that_git_recorded(anchors, repository, figures, clock):
    repository.commit("Start", {"README": "shop"})
    repository.branch("feat/session")
    at = {"decided_at": clock() - timedelta(hours=1), "expires_at": clock() + timedelta(hours=1)}
    mistaken = decide(repository, *(intent(subjects=(s,), **at) for s in ("nginx", "kafka")))
    decide(repository, intent(**at))
    change_store(repository, lambda store: store.corrections.drop(mistaken, clock()))
    repository.commit("Increase the redis pool", {"README": "more"})
    anchors("sync")
    assert figures()["recorded_in_git"] == (1, 2, None)


def test_no_count_is_lost_between_writers_and_old_days_go(tmp_path, clock):
    Counts(tmp_path).add({"old": 1}, clock() - timedelta(days=90))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: Counts(tmp_path).add({"runs": 1}, clock()), range(40)))
    assert Counts(tmp_path).total(1000, clock()) == {"runs": 40}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"version": 1, "days"', "is damaged"),
        ('{"version": 1, "days": {"2026-01-01": {"a": "b"}}}', "is damaged"),
        ('{"version": 2}', "another version"),
    ],
)
def test_a_file_it_cannot_read_is_named_and_kept(anchors, repository, clock, content, complaint):
    repository.write({".git/anchors/counts.json": content})
    count_run(repository, PASSED, clock())
    assert complaint in anchors("metrics", exit_code=2).stderr
    assert (repository.path / ".git/anchors/counts.json").read_text() == content
