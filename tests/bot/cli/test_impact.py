import json
from datetime import UTC, datetime, timedelta

import pytest

FILES = {
    "lib/db.py": "class Db:\n  def get(self): ...\nclass Other:\n  def get(self): ...\n"
    "def dial(): ...",
    "lib/store.py": "from lib.db import dial\ndef load(): dial()",
    "api.py": "from lib.store import load\ndef handle(): load()",
    "uv.lock": "",
}


def weights(anchors, subject):
    entries = json.loads(anchors("impact", subject, "--json").stdout)["impact"]
    return {entry["file"]: entry["weight"] for entry in entries}


def test_tree_and_json_before_the_first_commit(repository, anchors):
    repository.write(FILES)
    assert anchors("impact", "lib/db.py::dial").stdout.splitlines() == [
        "lib/db.py::dial  0.50",
        "Level 1: direct users",
        "└─ 0.30  lib/store.py  load",
        "Level 2: through those users",
        "└─ 0.15  api.py  handle",
        "Likely to change with it",
        "└─ lib/store.py",
    ]
    assert json.loads(anchors("impact", "lib/db.py::dial", "--json").stdout)["impact"][1] == {
        "file": "lib/store.py",
        "symbol": "load",
        "level": 1,
        "weight": 0.3,
        "kind": "call",
        "via": "lib/db.py::dial",
    }


@pytest.mark.parametrize(("days_ago", "weight"), [(29, 1.5), (31, 1.0)])
def test_a_recent_change_weighs_half_as_much_again(repository, anchors, days_ago, weight):
    repository.commit("Start", FILES, at=datetime.now(UTC) - timedelta(days=days_ago))
    assert weights(anchors, "lib/db.py")["lib/db.py"] == weight


@pytest.mark.parametrize(("services", "weight"), [(3, 0.5), (4, 1.0)])
def test_a_module_of_more_than_three_services_weighs_double(repository, anchors, services, weight):
    users = [f"services/s{n}/{name}.py" for n in range(services) for name in "ab"]
    repository.write(FILES | dict.fromkeys(users, "import lib.db"))
    assert weights(anchors, "lib/db.py")["lib/db.py"] == weight


def test_a_long_level_is_cut_unless_all_is_asked_for(repository, anchors):
    repository.write({"db.py": ""} | {f"m{n}.py": "import db" for n in range(20)})
    assert "└─ 5 more files (see --all)" in anchors("impact", "db.py").stdout
    assert anchors("impact", "db.py", "--all").stdout.partition("Likely")[0].count(".py") == 21


def test_paths_as_people_type_them(repository, anchors, monkeypatch):
    repository.write(FILES)
    expected = weights(anchors, "lib/db.py")
    monkeypatch.chdir("lib")
    for path in "db.py", "./db.py", "lib/db.py", "lib\\db.py", repository.path / "lib/db.py":
        assert weights(anchors, path) == expected


@pytest.mark.parametrize(
    ("subject", "complaint"),
    [
        ("lib/bd.py", "try lib/db.py"),
        ("dial", "try lib/db.py::dial"),
        ("lib", "is a folder"),
        ("uv.lock", "not indexed (generated)"),
        ("lib/db.py::dail", "defines no dail; try dial"),
        ("lib/db.py::get", "more than one get; try Db.get or Other.get"),
        ("api.py::dial", "try lib/db.py::dial"),
    ],
)
def test_a_wrong_subject_gets_a_hint(repository, anchors, subject, complaint):
    repository.write(FILES)
    assert complaint in anchors("impact", subject, exit_code=2).stderr


def test_calls_look_the_other_way(repository, anchors):
    repository.write(FILES)
    assert anchors("impact", "api.py::handle", "--calls").stdout.splitlines() == [
        "api.py::handle",
        "└─ lib/store.py::load",
        "lib/store.py::load",
        "└─ lib/db.py::dial",
    ]
    assert json.loads(anchors("impact", "lib/store.py::load", "--calls", "--json").stdout) == {
        "calls": [{"from": "lib/store.py::load", "to": ["lib/db.py::dial"]}]
    }
    assert "calls nothing" in anchors("impact", "lib/db.py::dial", "--calls").stdout
    assert "api.py::SYMBOL" in anchors("impact", "api.py", "--calls", exit_code=2).stderr
