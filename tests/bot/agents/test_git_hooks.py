import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bot.services.hooks.detached import start_job
from tests.background import finished, is_running
from tests.daemon import eventually
from tests.repository import Repository

PYTHON_HOOK = f"""#!{sys.executable}
import pathlib, sys
own = pathlib.Path(sys.argv[0])
pathlib.Path("seen").write_text(own.name + own.with_name("helper").read_text() + sys.stdin.read())
sys.exit(pathlib.Path("veto").exists())
"""
SHELL_BODY = '{ printf %s "${0##*/}"; cat "${0%/*}/helper" -; } >seen\nexec test ! -e veto'


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Puts a failing, noisy, stdin-eating `anchors` on PATH, and gives how it was called."""
    log, program = tmp_path / "calls", tmp_path / "bin" / "anchors"
    log.touch()
    script(program, f'#!/bin/sh\ncat; echo "$*" | tee -a {shlex.quote(str(log))}; exit 1\n')
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return lambda: log.read_text().splitlines()


def script(path, text, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def snapshot(folder):
    return {
        path: path.readlink() if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
        for path in folder.rglob("*")
        if not path.is_dir() and path.relative_to(folder).parts[0].startswith("hooks")
    }


def push(repository):
    remote = repository.path.with_name("remote.git")
    repository.git("init", "-q", "--bare", remote)
    command = ["git", "push", "-q", remote, "HEAD:refs/heads/pushed"]
    return subprocess.run(command, cwd=repository.path, capture_output=True).returncode


@pytest.mark.parametrize("kind", ["sh", "bash -eu", "no shebang", "python", "link"])
def test_their_hook_keeps_its_input_name_neighbours_and_veto(shop, anchors, calls, kind):
    hooks = shop.path / ".git/hooks"
    texts = {"python": PYTHON_HOOK, "no shebang": SHELL_BODY, "link": f"#!/bin/sh\n{SHELL_BODY}"}
    text = texts.get(kind, f"#!/bin/{kind}\n{SHELL_BODY}")
    script(shop.path / "tools/check" if kind == "link" else hooks / "pre-push", text)
    if kind == "link":
        (hooks / "pre-push").symlink_to("../../tools/check")
    (hooks / "helper").write_text(" helped ")
    before, status = snapshot(shop.path / ".git"), shop.git("status", "--porcelain")
    anchors("hooks", "install")
    assert anchors("hooks", "install").stdout.count("already in") == 3
    assert shop.git("status", "--porcelain") == status
    shop.write({"veto": ""})
    assert push(shop) != 0
    shop.write({"veto": None})
    assert push(shop) == 0
    head = shop.git("rev-parse", "HEAD")
    assert (shop.path / "seen").read_text().startswith(f"pre-push helped HEAD {head}")
    eventually(lambda: calls() == ["hooks run pre-push"] * 2)
    anchors("hooks", "uninstall")
    assert snapshot(shop.path / ".git") == before
    assert not (shop.path / ".git/hooks.before-anchors").exists()


def test_a_hook_that_was_switched_off_stays_off(shop, anchors, calls):
    script(shop.path / ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", 0o644)
    before = snapshot(shop.path / ".git")
    anchors("hooks", "install")
    shop.commit("Passes")
    eventually(lambda: calls() == ["hooks run pre-commit"])
    anchors("hooks", "uninstall")
    assert snapshot(shop.path / ".git") == before


def test_lines_added_since_survive_uninstalling(shop, anchors):
    anchors("hooks", "install")
    hook = shop.path / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text() + "make lint\n")
    anchors("hooks", "uninstall")
    assert hook.read_text() == "#!/bin/sh\nmake lint\n"


def test_git_works_once_the_command_is_gone(shop, anchors, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["/gone/it's/anchors"])
    anchors("hooks", "install")
    folders = [p for p in os.environ["PATH"].split(":") if not Path(p, "anchors").exists()]
    monkeypatch.setenv("PATH", ":".join(folders))
    shop.commit("Passes")
    assert push(shop) == 0


def test_a_hooks_path_in_the_repository_is_used_and_kept(shop, anchors, calls, monkeypatch):
    shop.git("config", "core.hooksPath", ".githooks")
    script(shop.path / ".githooks/pre-push", PYTHON_HOOK)
    monkeypatch.chdir(shop.path / "src")
    assert "pre-push: NOT installed" in anchors("hooks", "install").stdout
    assert (shop.path / ".githooks/pre-push").read_text() == PYTHON_HOOK
    assert "PATH" not in (shop.path / ".githooks/pre-commit").read_text()
    shop.commit("Passes")
    eventually(lambda: calls() == ["hooks run pre-commit"])
    assert shop.git("config", "core.hooksPath") == ".githooks"


def test_hooks_shared_by_every_repository_are_refused(shop, anchors, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    shop.git("config", "--global", "core.hooksPath", tmp_path / "shared")
    assert "all your repositories" in anchors("hooks", "install", exit_code=2).stderr
    assert not (tmp_path / "shared").exists()
    shop.git("config", "core.hooksPath", os.devnull)
    assert "turns hooks off" in anchors("hooks", "install", exit_code=2).stderr


def test_with_husky_its_own_files_are_left_alone(shop, anchors):
    shop.write({".husky/_/h": "", ".husky/_/pre-commit": "", ".husky/pre-commit": "npm test"})
    shop.git("config", "core.hooksPath", ".husky/_")
    anchors("hooks", "install")
    ours, theirs = (shop.path / ".husky/pre-commit").read_text().split("\n")
    assert ("anchors hooks run pre-commit" in ours, theirs) == (True, "npm test")
    assert (shop.path / ".husky/_/pre-commit").read_text() == ""
    anchors("hooks", "uninstall")
    assert (shop.path / ".husky/pre-commit").read_text() == "npm test"


def test_a_partial_commit_in_a_worktree_fills_the_shared_index(
    shop, anchors, tmp_path, monkeypatch
):
    shop.git("worktree", "add", "-q", "-b", "other", tmp_path / "tree")
    tree = Repository(tmp_path / "tree")
    monkeypatch.chdir(tree.path)
    anchors("hooks", "install")
    tree.write({"billing/invoice.py": "def bill(): pass\n", "later.py": "def later(): pass\n"})
    tree.git("commit", "-q", "-m", "Bill", "billing/invoice.py")
    assert finished(shop.path, "index") == ""
    assert json.loads(anchors("index", "--json").stdout)["parsed"] == 0
    assert tree.git("status", "--porcelain") == "?? later.py"


def merge(shop, anchors, settings):
    shop.commit("Enable tracing", {"anchors.toml": settings, "tracing.py": "import tracing\n"})
    shop.switch("main")
    shop.branch("release/1")
    anchors("hooks", "install")
    shop.git("merge", "-q", "feat/session")
    finished(shop.path, "index")
    return finished(shop.path, "sync")


def test_a_merge_syncs_this_repository_alone_and_names_no_forge(shop, anchors, tmp_path):
    other = Repository.create(tmp_path / "other", {"a.py": ""})
    settings = (
        '[[repositories]]\npath = "."\nforge = "github"\ntoken_variable = "UNSET"\n'
        f'[[repositories]]\nurl = "{other.path}"\n'
    )
    assert "ignored: repositories.0.forge, " in merge(shop, anchors, settings)
    assert "enable-tracing" in anchors("intents", "--all", "--json").stdout
    assert not list((shop.path / ".git/anchors").rglob("HEAD"))


def test_a_merge_that_names_a_store_syncs_none(shop, anchors, tmp_path):
    assert "anchors trust" in merge(shop, anchors, f'store = "sqlite:///{tmp_path}/x.db"\n')
    assert not list(tmp_path.rglob("x.db")) + list(tmp_path.rglob("intents.db"))


def test_a_merge_leaves_a_shared_store_to_the_daemon(shop, anchors, tmp_path, monkeypatch):
    monkeypatch.setenv("ANCHORS_CONFIG", "anchors.toml")
    # Trying this store would be logged as a failure.
    assert merge(shop, anchors, f'store = "postgresql:///team?host={tmp_path}"\n') == ""
    assert not (shop.path / ".git/anchors/intents.db").exists()


def test_a_job_runs_once_at_a_time_and_logs_no_foreign_message(tmp_path):
    log, runs, release = tmp_path / "job.log", tmp_path / "runs", tmp_path / "release"

    def work():
        with runs.open("a") as file:
            file.write("run")
        eventually(release.exists)
        raise ValueError("private")

    for _ in range(3):
        start_job(log, work)
    release.touch()
    eventually(lambda: not is_running(log))
    assert (runs.read_text(), log.read_text()) == ("run", "unexpected ValueError\n")


def test_the_pre_commit_entries_pass_even_if_the_command_fails(calls):
    entries = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    for entry in entries:
        subprocess.run(shlex.split(entry["entry"]), check=True, stdin=subprocess.DEVNULL)
    assert calls() == ["hooks run pre-commit", "hooks run post-merge"]
