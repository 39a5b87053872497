"""A laptop that reads the intents through the API."""

import asyncio
import json
import subprocess
import sys

import pytest
from aiohttp import web

from bot.http.server import serving
from bot.resources import stored_briefing
from bot.services.code.briefing import PATIENT_SECONDS
from intents.errors import SettingsError, StoreError
from intents.model import utc_now

pytestmark = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)


@pytest.fixture
def laptop(api, repository, monkeypatch):
    monkeypatch.setenv("ANCHORS_STORE", f"{api.url}/")
    monkeypatch.setenv("ANCHORS_STORE_TOKEN", api.token)

    def read(config=None, seconds=PATIENT_SECONDS):
        return stored_briefing(config, repository.path, "main", utc_now(), seconds=seconds)

    return read


@pytest.fixture
def impostor(laptop, monkeypatch):
    """Some other server, put in the daemon's place. It records the paths asked for."""
    asked, answers = [], []

    async def answer(request):
        asked.append(request.path)
        return await answers[-1](request)

    application = web.Application()
    application.router.add_get("/{path:.*}", answer)
    with serving(application, "127.0.0.1", 0) as url:
        monkeypatch.setenv("ANCHORS_STORE", url)
        yield url, asked, answers.append


def test_it_gets_what_a_database_reader_gets(api, laptop, clock):
    api.decide("pool", branch="main")
    api.resources.store.health.heard("slack", clock())
    briefing = laptop()
    assert briefing == api.resources.store.queries.briefing("shop", "main", clock())
    assert len(briefing.intents) == 1


def test_the_repository_is_told_by_setting_then_remote_then_folder(
    api, laptop, repository, monkeypatch
):
    api.decide("pool")
    api.decide("ledger", repository="billing")
    repository.git("remote", "add", "origin", "git@git.example.com:acme/payments.git")
    assert laptop().intents[0].repository == "billing"
    monkeypatch.setenv("ANCHORS_REPOSITORY", "shop")
    assert laptop().intents[0].repository == "shop"
    monkeypatch.setenv("ANCHORS_REPOSITORY", "shpo")
    with pytest.raises(StoreError, match="reads: billing, shop; see ANCHORS_REPOSITORY"):
        laptop()


def test_a_namesake_of_a_known_repository_is_refused(api, laptop, repository):
    api.decide("pool")
    repository.git("remote", "add", "origin", "git@git.example.com:other/shop.git")
    with pytest.raises(StoreError, match=r"another repository, \S+/acme/shop; see ANCHORS_REPOS"):
        laptop()


def test_it_imports_nothing_heavy(laptop):
    program = (
        "import pathlib, sys; from bot.resources import stored_briefing;"
        "stored_briefing(None, pathlib.Path(), None, None, seconds=30);"
        "print({'sqlalchemy', 'pydantic', 'httpx', 'aiohttp'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_refused_token_gives_a_safe_pack(laptop, anchors, repository, monkeypatch):
    repository.commit("Start", {"pool.py": "def connect(): ...\n"})
    monkeypatch.setenv("ANCHORS_STORE_TOKEN", "anchors_stale")
    printed = anchors("compress", "--file", "pool.py").stdout
    assert json.loads(printed)["mode"] == "safe"
    assert "wrong or revoked" in printed
    assert "anchors_stale" not in printed


def test_a_token_file_may_have_a_bom_and_a_line_end(api, laptop, tmp_path, monkeypatch):
    file = tmp_path / "token"
    monkeypatch.delenv("ANCHORS_STORE_TOKEN")
    with pytest.raises(StoreError, match="ANCHORS_STORE_TOKEN is not set"):
        laptop()
    monkeypatch.setenv("ANCHORS_STORE_TOKEN_FILE", str(file))
    file.write_text(f"\ufeff{api.token}\r\n")
    assert laptop().intents == ()
    file.write_text(f"{api.token}\nsecond line")
    with pytest.raises(StoreError, match="token alone"):
        laptop()


def test_a_branch_cannot_choose_where_the_token_goes(
    api, laptop, impostor, repository, monkeypatch, anchors
):
    url, asked, _ = impostor
    repository.write({"anchors.toml": f'store = "{url}"'})
    anchors("trust")
    monkeypatch.delenv("ANCHORS_STORE")
    with pytest.raises(StoreError, match="set it as ANCHORS_STORE"):
        laptop(repository.path / "anchors.toml")
    monkeypatch.setenv("ANCHORS_STORE", api.url)
    assert laptop(repository.path / "anchors.toml").intents == ()
    assert asked == []


def test_a_redirect_is_not_followed(laptop, impostor):
    _, asked, answer_with = impostor

    async def redirect(_):
        raise web.HTTPFound("/elsewhere")

    answer_with(redirect)
    with pytest.raises(StoreError, match="redirects"):
        laptop()
    assert asked == ["/v1/briefing"]


def test_an_answer_that_trickles_in_is_given_up_on(laptop, impostor):
    async def trickle(request):
        response = web.StreamResponse()
        await response.prepare(request)
        for _ in range(20):
            await response.write(b" ")
            await asyncio.sleep(0.03)
        return response

    impostor[2](trickle)
    with pytest.raises(StoreError, match=r"no answer within 0\.2 s"):
        laptop(seconds=0.2)


def test_anything_but_a_briefing_is_a_store_error(laptop, impostor):
    for status, body, cause in (
        (200, "<html>Sign in</html>", "not a briefing"),
        (200, "[]", "not a briefing"),
        (200, "[" * 100_000, "not a briefing"),
        (200, '{"intents": [1], "chat_last_heard": null}', "not a briefing"),
        (200, '{"intents": [], "chat_last_heard": "2026-01-01"}', "not a briefing"),
        (200, " " * 17 * 2**20, "over 16 MB"),
        (502, "<html>Bad gateway</html>", "HTTP 502"),
        (500, '{"error": "\\u001b[2J"}', "HTTP 500"),
    ):

        async def answer(_, status=status, body=body):
            return web.Response(status=status, text=body)

        impostor[2](answer)
        with pytest.raises(StoreError, match=cause):
            laptop()


def test_an_unsafe_or_malformed_url_is_refused_unasked(laptop, impostor, monkeypatch):
    url, asked, _ = impostor
    for bad in (
        # Loopback in fact, but not by name: the same rule that refuses any other host.
        url.replace("127.0.0.1", "127.1"),
        url.replace("//", "//me:hunter2@"),
        f"{url}?token=hunter2",
        f"{url}hunter2",
        f"{url}/two words",
        "https://",
    ):
        monkeypatch.setenv("ANCHORS_STORE", bad)
        with pytest.raises(SettingsError, match="only on loopback") as raised:
            laptop()
        assert "hunter2" not in str(raised.value)
    assert asked == []
