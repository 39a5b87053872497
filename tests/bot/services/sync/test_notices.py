"""A sync says what it could not see, and each limit that it reached."""

import json

import pytest

from intents.model import Source
from tests.bot.services.sync.team import RAISE_POOL


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path / 'intents.db'}"


def test_a_shallow_clone_of_one_branch(team, tmp_path):
    team.start("cache")
    team.run("clone", "--depth=1", "-b", "cache", team.git.path.as_uri(), str(tmp_path / "clone"))
    team.configure(path=tmp_path / "clone")

    shallow, trunk = team.sync_once().notices

    assert "shallow clone" in shallow
    assert trunk.startswith("no default branch was found, so cache stands in")


def test_a_trunk_with_another_name_is_found_whatever_is_checked_out(team):
    team.start("cache", RAISE_POOL)
    team.commit("Enable tracing")
    team.run("branch", "-m", "prod")
    team.git.switch("cache")

    assert team.sync_once().notices == ()

    ageing = {each.branch: bool(each.expires_at) for each in team.intents(Source.COMMIT)}
    assert ageing == {"prod": True, "cache": False}


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        ("history.notices.MAX_COMMITS_PER_BRANCH", "only the newest 1 commits of main were read"),
        ("history.notices.MAX_MESSAGE_CHARACTERS", "only 1 characters were read of commit"),
        ("history.notices.MAX_FILES", "intents name only the first 1 files of commit"),
        ("store.history.MAX_SILENT_WEIGHED", "only the newest 1 decisions were weighed"),
    ],
)
def test_a_limit(team, monkeypatch, limit, said):
    monkeypatch.setattr(f"intents.{limit}", 1)
    team.decide(), team.decide("remove kafka")
    team.commit("Enable tracing", {"a.txt": "a", "b.txt": "b"})

    (notice,) = team.sync_once().notices

    assert notice.startswith(said)


def test_the_command_tells_of_commits_on_a_detached_head(repository, anchors):
    repository.commit("Start")
    repository.git("switch", "--detach")
    assert anchors("sync").stderr == ""
    repository.commit("Enable tracing")

    result = anchors("sync", "--json")

    (notice,) = json.loads(result.stdout)[0]["notices"]
    assert notice.startswith("HEAD is detached")
    assert result.stderr == f"shop: {notice}\n"
