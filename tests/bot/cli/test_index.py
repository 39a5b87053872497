import json
import re
import subprocess
import sys

import pytest

from bot.cli import indexing


def test_index_reports_what_it_read_and_left(repository, anchors):
    repository.commit(
        "Start", {"a.py": "from . import b\nfrom .gone import c", "b.py": "", "uv.lock": ""}
    )
    assert anchors("index").stdout.splitlines()[1:] == [
        "Languages: 2 python",
        "Skipped: 1 generated",
        "Unresolved: 1 imports",
    ]
    report = json.loads(anchors("index", "--json").stdout)
    assert (report["files"], report["parsed"], report["skipped"]) == (2, 0, {"generated": 1})


def test_an_empty_repository(repository, anchors):
    assert anchors("index").stdout.startswith("Indexed 0 files")


def test_outside_a_repository(tmp_path, monkeypatch, anchors):
    monkeypatch.chdir(tmp_path)
    assert "not a git repository" in anchors("index", exit_code=2).stderr


def test_a_long_run_shows_progress_on_stderr(repository, anchors, monkeypatch):
    monkeypatch.setattr(indexing, "QUIET_SECONDS", 0)
    repository.write({"a.py": ""})
    result = anchors("index", "--json")
    assert result.stderr == "Parsing: 1 of 1 files\n"
    assert json.loads(result.stdout)["parsed"] == 1


def test_a_terminal_gets_a_bar_for_each_stage(monkeypatch, capsys):
    monkeypatch.setattr(indexing, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with indexing._Display() as display:
        for step in (("Parsing", 1, 4), ("Parsing", 2, 4), ("Linking", 3, 3)):
            display.show(*step)
    bars = [line.split("\r")[-1] for line in capsys.readouterr().err.split("\n")]
    assert [re.search(r"([A-Z]\w+)  \[.* (\d+)%", bar).groups() for bar in bars[:2]] == [
        ("Parsing", "50"),
        ("Linking", "100"),
    ]


def test_settings_exclude_files(repository, anchors):
    repository.write({"anchors.toml": '[index]\nexclude = ["old/"]', "old/a.py": ""})
    assert "Skipped: 1 excluded" in anchors("index").stdout


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("index = 1", "must be a table"),
        ("[index]\nexlude = []", "not 'exlude'"),
        ('[index]\nexclude = "a"', "exclude must be a list"),
        ('[index]\nexclude = ["!a"]', "cannot start with !"),
    ],
)
def test_bad_settings_are_named(repository, anchors, settings, complaint):
    repository.write({"anchors.toml": settings})
    assert complaint in anchors("index", exit_code=2).stderr


def test_index_imports_nothing_heavy(repository):
    repository.write({"a.py": "x = 1"})
    script = (
        "import sys; from bot.cli.main import main;"
        "main(['index'], standalone_mode=False); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "tree_sitter" in modules
    assert not {"pydantic", "sqlalchemy", "git", "multiprocessing"}.intersection(modules)
