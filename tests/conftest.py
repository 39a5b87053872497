import gc
import os
import secrets

import psycopg
import pytest
from click.testing import CliRunner
from hypothesis import settings
from sqlalchemy import make_url

from bot.cli.main import main
from intents.store.store import Store
from tests.clock import FakeClock
from tests.repository import Repository

# With every test module loaded, each full collection is costly.
gc.set_threshold(50_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

_OUTSIDE_PREFIXES = ("ANCHORS_", "SLACK_", "DINGTALK_", "GITHUB_", "GITLAB_", "GH_", "GIT_", "CI_")


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch, tmp_path_factory):
    """No test may pick up the developer's tokens, store, proxy, trust or git settings."""
    for name in list(os.environ):
        if name.startswith(_OUTSIDE_PREFIXES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """An empty repository called `shop`, which is also the current directory."""
    created = Repository.create(tmp_path / "shop")
    monkeypatch.chdir(created.path)
    return created


@pytest.fixture
def anchors():
    """Run the command in this process, and check its exit code."""

    def run(*arguments, stdin=None, exit_code=0):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def postgres_url():
    """A new database on the server that TEST_POSTGRES_URL names."""
    server = os.environ.get("TEST_POSTGRES_URL")
    if not server:
        pytest.skip("PostgreSQL: set TEST_POSTGRES_URL to run this, as .ci/run does")
    name = f"anchors_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def store_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'store' / 'intents.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def store(store_url):
    opened = Store(store_url, owns_schema=True)
    yield opened
    opened.close()
