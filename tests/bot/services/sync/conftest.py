from datetime import timedelta

import pytest

from tests.bot.services.sync.company import Company
from tests.bot.services.sync.team import Team
from tests.fakes.forge import PROJECT, TOKEN
from tests.fakes.github import FakeGitHub
from tests.fakes.gitlab import FakeGitLab


@pytest.fixture
def team(repository, store_url, clock):
    repository.commit("Start", {"README.md": "shop\n"}, at=clock() - timedelta(days=30))
    created = Team(repository, store_url, clock)
    yield created
    created.close()


@pytest.fixture(params=[FakeGitHub, FakeGitLab], ids=["github", "gitlab"])
def forge(request, team, monkeypatch):
    with request.param(team.clock, team.git) as server:
        monkeypatch.setenv(f"{server.kind.upper()}_TOKEN", TOKEN)
        server.settings = {"forge": server.kind, "api_url": server.api_url, "project": PROJECT}
        team.configure(path=team.git.path, **server.settings)
        yield server


@pytest.fixture(params=[FakeGitHub, FakeGitLab], ids=["github", "gitlab"])
def company(request, clock, tmp_path, monkeypatch):
    """On SQLite, unless the test asks for `store_url`."""
    is_asked = "store_url" in request.fixturenames
    url = request.getfixturevalue("store_url") if is_asked else f"sqlite:///{tmp_path}/intents.db"
    with request.param(clock) as forge, Company(forge, tmp_path, url) as created:
        monkeypatch.setenv(f"{forge.kind.upper()}_TOKEN", TOKEN)
        yield created
