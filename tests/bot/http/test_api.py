import json

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.services.operations import vitals
from intents.model import Channel

on_sqlite = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)


@pytest.fixture
def token(anchors, store_url, monkeypatch):
    monkeypatch.setenv("ANCHORS_STORE", store_url)
    return lambda *words, **options: anchors("token", *words, **options)


def test_only_what_a_pack_may_carry_leaves_the_store(api, clock):
    api.decide("expired")
    clock.advance(hours=25)
    api.decide("everywhere")
    api.decide("ours", branch="feat/连接 &#")
    api.decide("theirs", branch="other")
    api.decide("elsewhere", repository="billing")
    api.decide("risky", weakens_security=True)
    secret = Channel(platform="slack", id="C2", name="incident", private=True, shared=False)
    api.decide("private", channel=secret)
    assert api.tags(repository="shop") == {"increase-everywhere"}
    assert api.tags(repository="shop", branch="feat/连接 &#") == {
        "increase-everywhere",
        "increase-ours",
    }
    assert api.tags(remote="Git.example.com/acme/Payments") == {"increase-elsewhere"}


def test_a_token_reads_its_repositories_until_it_is_revoked(api, token):
    api.decide("pool")
    secret = token("create", "ci", "--repository", "shop").stdout.strip()
    assert api.tags(secret, repository="shop") == {"increase-pool"}
    refusals = [
        api.ask(secret, repository="billing"),
        api.ask(secret, repository="no-such"),
        api.ask(secret, remote="git.example.com/acme/payments"),
    ]
    assert {(each.status_code, each.json()["error"]) for each in refusals} == {
        (404, "this token reads no such repository; it reads: shop")
    }
    assert api.ask(secret, repository="shop", remote="git.example.com/acme/payments").is_error
    listed = json.loads(token("list", "--json").stdout)
    assert [(each["name"], each["repositories"]) for each in listed] == [
        ("ci", ["shop"]),
        ("laptop", []),
    ]
    token("revoke", "ci")
    assert api.ask(secret, repository="shop").status_code == 401
    assert api.ask(repository="shop").status_code == 200
    assert "every repository" in token("list").stdout


@on_sqlite
def test_the_store_holds_no_token(api, tmp_path):
    stored = b"".join(path.read_bytes() for path in (tmp_path / "store").iterdir())
    assert b"laptop" in stored
    assert api.token.removeprefix("anchors_").encode() not in stored


@on_sqlite
def test_token_mistakes_are_named(api, token):
    assert "exists" in token("create", "laptop", exit_code=2).stderr
    assert "billing, shop" in token("create", "ci", "--repository", "shpo", exit_code=2).stderr
    assert "letters" in token("create", "two words", exit_code=2).stderr
    assert api.token not in token("revoke", api.token, exit_code=2).stderr


def test_bad_requests_get_json_errors(api):
    address = f"{api.url}/v1/briefing?repository=shop"
    with httpx.Client() as client:
        for header in (b"", b"Bearer", b"Bearer \xff", f"Basic {api.token}".encode()):
            refused = client.get(address, headers={b"Authorization": header})
            assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert client.post(address).json() == {"error": "method not allowed"}
        assert client.get(f"{api.url}/v1/other").json() == {"error": "not found"}
        for branch, status in (("%00", 400), ("%ff%ed%a0%80", 200), ("'--", 200)):
            headers = {"Authorization": f"bearer {api.token}"}
            assert client.get(f"{address}&branch={branch}", headers=headers).status_code == status
    assert api.ask().status_code == 400


@on_sqlite
def test_probes_follow_the_store_and_the_main_loop(api, monkeypatch):
    def samples():
        families = text_string_to_metric_families(httpx.get(f"{api.url}/metrics").text)
        return {each.name: each.value for family in families for each in family.samples}

    def statuses():
        return [httpx.get(f"{api.url}/{probe}").status_code for probe in ("healthz", "readyz")]

    health = api.resources.store.health
    health.succeeded("slack", api.resources.clock())
    health.failed("repository:shop", "no route")
    api.ask(repository="shop")
    names = ("active", "store_up", "chat_up", "repositories_failing", "api_requests_total")
    found = samples()
    assert [found[f"anchors_{name}"] for name in names] == [1] * 5
    api.resources.clock.advance(minutes=2)
    assert (samples()["anchors_chat_up"], statuses()) == (0, [200, 200])

    with api.resources.store.database.writing() as connection:
        connection.exec_driver_sql("DROP TABLE health")
    assert (samples()["anchors_store_up"], statuses()) == (0, [200, 503])
    assert api.ask(repository="shop").json() == {"error": "the daemon cannot read its store"}
    monkeypatch.setattr(vitals, "STUCK_SECONDS", 0)
    assert statuses() == [503, 503]
