"""No command passes in silence what it could not read."""

import json

import pytest

from tests.repository import Repository

BAD_IMPORT = {"app.py": "from store import missing\n"}


@pytest.fixture
def branch(repository):
    repository.commit("Start", {"store.py": "def save(): ...\n"})
    repository.branch("feat/x")
    repository.commit("Use the store", BAD_IMPORT)
    return repository


def remarks(anchors):
    """What verify, compress and summarize each say."""
    return (
        anchors("verify").stdout,
        json.loads(anchors("compress").stdout).get("reason", ""),
        anchors("summarize").stderr,
    )


@pytest.mark.parametrize("depth", [["--depth=1"], ["--depth=1", "--no-single-branch"]])
@pytest.mark.parametrize("source_on", ["main", "feat/x"])
def test_a_shallow_clone_of_a_branch(branch, anchors, tmp_path, monkeypatch, depth, source_on):
    branch.switch(source_on)
    branch.git("clone", *depth, "-b", "feat/x", branch.path.as_uri(), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")

    for remark in remarks(anchors):
        assert "no base branch was found in this shallow clone" in remark
        assert "Nothing has changed" not in remark


@pytest.mark.parametrize("sign", ["reflog", "setting", "other remote"])
def test_a_trunk_with_another_name_is_found(branch, anchors, tmp_path, monkeypatch, sign):
    branch.git("branch", "-m", "main", "prod")
    if sign == "setting":
        branch.git("reflog", "expire", "--expire=all", "--all")
        branch.git("config", "init.defaultBranch", "prod")
    if sign == "other remote":
        branch.switch("prod")
        branch.git("clone", "-o", "upstream", ".", str(tmp_path / "clone"))
        Repository(tmp_path / "clone").switch("feat/x")
        monkeypatch.chdir(tmp_path / "clone")

    assert "missing" in anchors("verify", exit_code=1).stdout
    assert json.loads(anchors("summarize", "--json").stdout)["files"] == ["app.py"]
    assert json.loads(anchors("compress").stdout)["structure_anchors"][0]["file"] == "app.py"


def test_a_trunk_that_git_cannot_tell(branch, anchors):
    branch.git("branch", "-m", "main", "prod")
    branch.git("reflog", "expire", "--expire=all", "--all")

    assert all("no base branch was found" in remark for remark in remarks(anchors))


def test_a_detached_head_is_said_even_beside_a_decision_that_has_landed(repository, anchors):
    repository.commit("Start", {"redis.py": "pool = 1\n"})
    anchors("add", "raise the redis pool on branch main")
    repository.commit("Increase the redis pool", {"redis.py": "pool = 2\n"})
    anchors("sync")
    repository.git("switch", "--detach")

    verified, reason, _ = remarks(anchors)

    assert "no branch is checked out" in verified
    assert "HEAD is detached" in reason


def test_intents_past_the_limit_of_a_briefing(repository, anchors, monkeypatch):
    monkeypatch.setattr("intents.store.briefing_query.MAX_BRIEFED_PER_SOURCE", 1)
    for subject in ("tracing", "sentry", "kafka"):
        repository.commit(f"Enable {subject}")
    anchors("sync")

    assert all("2 older intents were not read" in remark for remark in remarks(anchors)[:2])


def test_files_past_the_limit_of_a_summary(branch, anchors, monkeypatch):
    monkeypatch.setattr("anchors.changes.comparison.MAX_FILES_READ", 1)
    branch.write({"more.py": "def more(): ...\n"})

    (notice,) = json.loads(anchors("summarize", "--json").stdout)["notices"]

    assert notice.endswith("1 of the files.")
