import logging
import subprocess
from datetime import timedelta
from email.utils import format_datetime
from urllib.parse import quote

import pytest

from bot.services.sync.access import Keyring
from bot.services.sync.checks import check_repository
from bot.wiring import sync_all
from intents.errors import AnchorsError
from intents.model import Source, State
from tests.fakes.forge import TOKEN


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path / 'intents.db'}"


def shown_problem(team, name="shop"):
    return team.store.health.conditions()[f"repository:{name}"].problem


def check(team):
    return check_repository(
        team.resources.repositories[-1], Keyring(team.clock), team.resources.directory, team.clock
    )


def test_an_unreachable_remote_costs_only_its_own_sync_and_loses_nothing(team, tmp_path):
    team.run("init", str(tmp_path / "other"))
    team.configure({"path": tmp_path / "other"}, url=str(team.git.path))
    team.start("cache", "Enable tracing")
    team.decide(branch="cache")
    team.sync()
    before = team.intents()
    (team.git.path / ".git").rename(tmp_path / "away")

    other, shop = sync_all(team.resources)

    assert (other.problem, shown_problem(team)) == (None, shop.problem)
    assert "does not appear to be a git repository" in shop.problem
    with pytest.raises(AnchorsError, match="does not appear"):
        check(team)
    (tmp_path / "away").rename(team.git.path / ".git")
    team.sync()
    assert (team.intents(), shown_problem(team)) == (before, None)


def test_a_revoked_token_shows_and_git_is_still_read(team, forge):
    assert check(team) == f"commits, and pull requests of acme/shop on {forge.kind}"
    team.start("cache", "Enable tracing")
    forge.token = "another"

    team.sync_once()

    assert "expired or revoked" in shown_problem(team)
    assert team.tags() == {"enable-tracing"}
    with pytest.raises(AnchorsError, match="expired or revoked"):
        check(team)


def test_no_bad_reply_loses_or_skips_anything(team, forge):
    pull = forge.open("cache", "Enable tracing")
    team.sync()
    team.clock.advance(minutes=10)
    forge.edit(pull, title="Disable sentry")
    for status, body, cause in [
        (200, b"<html>Sign in</html>", "json_invalid"),
        (200, b'{"message": "private words"}', "list_type"),
        (200, b'[{"title": "private words"}]', "missing"),
        (200, b"[" * 100_000, "json_invalid"),
        (200, b"\xff\xfe", "json_invalid"),
        (200, b"", "json_invalid"),
        (301, b"", "has moved"),
        (304, b"", "304"),
        (404, b"{}", "project's name"),
        (502, b"private words", "502"),
    ]:
        for path in ("", "/1/"):
            forge.fail_next(status, body, path=path)
            problem = team.sync_once().problem
            assert (cause in problem, "private" in problem) == (True, False), problem
            assert team.tags() == {"enable-tracing"}

    team.sync()

    assert team.tags() == {"disable-sentry"}


def test_one_unreadable_pull_request_does_not_hold_up_the_others(team, forge):
    forge.open("huge", "Disable sentry")
    forge.open("small", "Enable tracing")
    forge.fail_next(422, path="/1/")

    assert "422" in team.sync_once().problem
    assert team.tags() == {"enable-tracing"}

    team.sync()
    assert team.tags() == {"enable-tracing", "disable-sentry"}


def test_a_token_is_not_sent_in_the_clear_unless_the_api_is_there_too(team, forge):
    team.configure(url=forge.clone_url, forge=forge.kind)

    assert "not sent to an http:// remote" in team.sync_once().problem
    assert forge.requests == []


def test_a_forge_that_is_down_is_named(team, forge):
    forge.__exit__()

    assert team.sync_once().problem == "cannot reach 127.0.0.1: ConnectError"


@pytest.mark.parametrize("style", ["seconds", "date", "reset"])
def test_a_rate_limit_is_obeyed_across_syncs_and_progress_is_kept(team, forge, style):
    forge.open("one", "Enable tracing")
    team.clock.advance(minutes=5)
    forge.open("two", "Disable sentry")
    until = team.clock.advance(minutes=5).replace(microsecond=0) + timedelta(minutes=10)
    status, headers = {
        "seconds": (429, {"Retry-After": "600"}),
        "date": (503, {"Retry-After": format_datetime(until, usegmt=True)}),
        "reset": (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(until.timestamp())}),
    }[style]
    forge.fail_next(status, headers=headers, path="/1/")
    assert f"until {until:%Y-%m-%d %H:%M:%S}" in team.sync_once().problem
    assert team.tags() == {"disable-sentry"}

    forge.requests.clear()
    team.clock.advance(minutes=9)
    assert "rate limit" in team.sync_once().problem
    assert forge.requests == []

    team.clock.advance(minutes=1)
    team.sync()
    assert team.tags() == {"enable-tracing", "disable-sentry"}
    assert not any("/2/" in request.path for request in forge.requests)


def test_a_short_pause_is_waited_out(team, forge):
    forge.open("one", "Enable tracing")
    forge.fail_next(429, headers={"Retry-After": "0"})

    team.sync()

    assert team.tags() == {"enable-tracing"}


def test_a_deleted_branch_waits_for_a_silent_forge_to_say_that_it_merged(team, forge):
    team.start("cache")
    chat = team.decide(branch="cache")
    pull = forge.open("cache", "Fix the footer")
    team.sync()
    forge.set_state(pull, "merged")
    team.run("branch", "-D", "cache")
    forge.fail_next(500)
    team.sync_once()
    assert team.now(chat).state is State.PENDING

    team.sync()

    assert team.now(chat).merged_silent == team.clock()


def test_links_and_redirects_never_take_the_token_to_another_server(team, forge):
    forge.page_limit = 1
    forge.open("one", "Enable tracing")
    forge.open("two", "Disable sentry")
    with type(forge)(team.clock, team.git) as elsewhere:
        forge.link_origin = elsewhere.url
        forge.fail_next(302, headers={"Location": elsewhere.api_url})
        assert "has moved" in team.sync_once().problem
        team.sync()
        assert (len(team.tags(Source.PULL_REQUEST)), elsewhere.requests) == (2, [])

        team.configure(url=forge.clone_url, **forge.settings)
        moved = f"{elsewhere.clone_url}/info/refs?service=git-upload-pack"
        for _ in range(2):
            forge.fail_next(302, headers={"Location": moved})
        assert team.sync_once().problem
        assert {request.headers["Authorization"] for request in elsewhere.requests} == {None}


def test_nor_does_a_redirect_to_a_server_that_makes_git_ask_twice(team, forge):
    team.configure(url=forge.clone_url, **forge.settings)
    with type(forge)(team.clock, team.git) as elsewhere:
        moved = f"{elsewhere.clone_url}/info/refs?service=git-upload-pack"
        for _ in range(2):
            forge.fail_next(302, headers={"Location": moved}, path="/info/refs")
        # As a server of plain files answers, of which git then asks for HEAD.
        elsewhere.fail_next(200, b"a" * 40 + b"\trefs/heads/main\n")
        team.sync_once()
        assert [each.headers["Authorization"] for each in elsewhere.requests[:2]] == [None, None]


def test_git_follows_a_redirect_on_the_same_server(team, forge):
    team.configure(url=forge.clone_url, **forge.settings)
    team.commit("Enable tracing")
    team.sync()
    moved = f"{forge.url}/ACME/shop.git/info/refs?service=git-upload-pack"
    for _ in range(2):
        forge.fail_next(301, headers={"Location": moved}, path="/acme/shop.git/info/refs")
    assert team.sync_once().problem is None


@pytest.mark.parametrize("place", ["url", "variable"])
def test_credentials_reach_the_remote_and_nothing_else(
    team, forge, place, tmp_path, monkeypatch, caplog
):
    secret = TOKEN
    if place == "url":
        secret = forge.token = "p@ss/w $(ord)"
        team.configure(url=forge.clone_url.replace("//", f"//ci:{quote(secret, safe='')}@"))
    else:
        team.configure(url=forge.clone_url, **forge.settings)
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/saved")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    commands, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda a, **k: commands.append(a) or popen(a, **k))
    caplog.set_level(logging.DEBUG)
    team.commit("Enable tracing")
    team.sync()
    assert team.tags() == {"enable-tracing"}

    forge.token = "another"
    assert "Authentication failed" in team.sync_once().problem

    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    seen = f"{commands} {caplog.text} {team.resources.repositories}".encode() + files
    assert secret.encode() not in seen
    assert quote(secret, safe="").encode() not in seen
    assert not (tmp_path / "saved").exists()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"project": "acme/shop"}, "set forge"),
        ({"forge": "github"}, "set api_url and project"),
        ({"forge": "github", "token_variable": "SHOP_TOKEN"}, "SHOP_TOKEN is not set"),
        ({"forge": "gitlab", "comment": True}, "GITLAB_TOKEN is not set"),
    ],
)
def test_half_a_forge_setting_is_named(team, monkeypatch, entry, cause):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    team.configure(path=team.git.path, **entry)

    assert cause in team.sync_once().problem
