import json
from datetime import timedelta

import pytest

from intents.history import commits
from intents.model import Action, Source, State
from tests.bot.services.sync.team import POOL_FILE, RAISE_POOL
from tests.repository import Repository


@pytest.fixture
def store_url(tmp_path):
    """These scenarios are about git, so one database will do."""
    return f"sqlite:///{tmp_path / 'intents.db'}"


@pytest.mark.parametrize("place", ["path", "url"])
def test_an_empty_repository_and_its_first_commit(team, tmp_path, place):
    empty = Repository.create(tmp_path / "empty")
    team.configure(**{place: str(empty.path)})
    assert team.sync().added == 0

    empty.commit("Enable tracing", {"trace.yaml": "on"})
    team.sync()

    assert [(each.tag, each.files) for each in team.intents()] == [
        ("enable-tracing", ("trace.yaml",))
    ]


def test_the_first_sync_reads_old_unmerged_commits_but_not_the_old_trunk(team):
    long_ago = team.clock() - timedelta(days=20)
    team.git.commit("Disable sentry", at=long_ago)
    team.git.branch("cache")
    team.git.commit("Enable tracing", at=long_ago)

    team.sync()

    assert [(each.tag, each.branch) for each in team.intents()] == [("enable-tracing", "cache")]


def test_a_detached_worktree_of_a_shallow_clone(team, tmp_path):
    team.commit("Enable tracing", {"trace.yaml": "on"})
    clone = Repository(tmp_path / "clone")
    team.run("clone", "--depth=1", team.git.path.as_uri(), str(clone.path))
    clone.branch("cache")
    clone.commit(RAISE_POOL, POOL_FILE)
    clone.git("worktree", "add", "--detach", str(tmp_path / "worktree"))
    team.configure(path=tmp_path / "worktree")

    team.sync()

    files = {intent.branch: intent.files for intent in team.intents()}
    assert files == {"main": (), "cache": ("redis-client.js",)}


def test_a_local_branch_and_its_diverged_origin_are_both_read(team, tmp_path):
    team.start("cache")
    clone = Repository(tmp_path / "clone")
    team.run("clone", ".", str(clone.path))
    clone.switch("cache")
    clone.commit("Disable sentry", at=team.clock())
    team.commit_on("cache", "Enable tracing")
    clone.git("fetch")
    team.configure(path=clone.path)

    team.sync()

    assert team.tags(branch="cache") >= {"disable-sentry", "enable-tracing"}


def test_a_sha256_repository_under_another_repositorys_hook(team, tmp_path, monkeypatch):
    team.run("init", "--object-format=sha256", "-b", "main", str(tmp_path / "long"))
    commit = Repository(tmp_path / "long").commit("Enable tracing")
    team.configure(path=tmp_path / "long")
    monkeypatch.setenv("GIT_DIR", str(team.git.path / ".git"))

    team.sync()

    assert [intent.ref for intent in team.intents()] == [commit]


def test_awkward_messages_paths_and_git_settings(team):
    for setting in ("log.showSignature=true", "color.ui=always", "i18n.logOutputEncoding=GBK"):
        team.run("config", *setting.split("="))
    files = {"配置/redis pool.yaml": "x", 'quo"te\n.txt': "x"}
    team.run("commit", "--allow-empty", "--allow-empty-message", "-m", "")
    team.commit("fix: pool\n\nTABLE(RESULT_SCAN('x'))", files)
    team.commit('Revert "fix(java): raise timeout"')
    team.commit("feat：启用 tracing")

    team.sync()

    by_action = {intent.decision.action: intent for intent in team.intents()}
    assert set(by_action[Action.FIX].files) == set(files)
    assert {Action.REVERT, Action.ENABLE} <= by_action.keys()


def test_a_commit_from_the_far_future_counts_from_now(team, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "@999999999999 +0000")
    team.git.commit("Enable tracing")

    team.sync()

    assert [intent.expires_at for intent in team.intents()] == [team.clock() + timedelta(days=3)]


def test_a_lost_mirror_is_made_again_without_doubling_anything(team, tmp_path):
    team.configure(url=str(team.git.path))
    team.commit("Enable tracing")
    team.start("cache", RAISE_POOL)
    team.sync()
    before = team.intents()
    (tmp_path / "data").rename(tmp_path / "lost")
    team.commit("Disable sentry")

    assert team.sync().added == 1
    assert team.intents()[:-1] == before


def test_a_mirror_follows_the_default_branch_and_leaves_pull_refs(team):
    team.run("update-ref", "refs/pull/1/head", team.start("fork", "Disable auth"))
    team.run("branch", "-D", "fork")
    team.run("branch", "-m", "main", "production")
    team.commit("Enable tracing")
    team.configure(url=str(team.git.path))

    team.sync()

    (only,) = team.intents(Source.COMMIT)
    assert (only.branch, only.expires_at is None) == ("production", False)
    mirror = Repository(team.resources.repositories[0].directory)
    assert mirror.git("for-each-ref", "--format=%(refname)") == "refs/heads/production"


def test_a_branch_that_is_declared_long_lived_later_starts_to_age(team):
    team.start("staging", "Enable tracing")
    team.sync()
    team.configure(path=team.git.path, long_lived=["stag*"])

    team.sync()

    team.clock.advance(days=4)
    assert [intent.state for intent in team.intents()] == [State.ARCHIVED]


def test_only_branches_that_moved_are_read(team, monkeypatch):
    team.start("idle")
    team.start("cache")
    team.sync()
    commit = team.commit_on("cache", RAISE_POOL)
    tips, read = [], commits.CommitReader.read
    monkeypatch.setattr(
        commits.CommitReader, "read", lambda self, *args: tips.append(args[0]) or read(self, *args)
    )

    team.sync()

    assert tips == [(commit,)]


def test_the_command_reports_each_repository(repository, anchors):
    repository.commit("Enable tracing")
    assert anchors("sync").stdout == "shop: 1 new from git\n"
    assert anchors("sync").stdout == "shop: nothing new\n"

    repository.write(
        {"anchors.toml": '[[repositories]]\nurl="../gone"\n[[repositories]]\nurl="."\nname="shop"'}
    )
    anchors("trust")
    result = anchors("sync", "--json", exit_code=1)

    gone, shop = json.loads(result.stdout)
    assert "does not appear to be a git repository" in gone["problem"]
    assert result.stderr == f"gone: {gone['problem']}\n"
    assert (shop["added"], shop["problem"]) == (0, None)
