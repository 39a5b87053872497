"""Tokens that end, and tokens that read only some repositories."""

import json
from datetime import UTC, datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import httpx
import pytest

from bot.services.operations.api_access import create_token, parse_expiry
from intents.errors import AnchorsError
from intents.model import Channel

NOW = datetime(2027, 1, 10, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "end"),
    [
        ("90d", NOW + timedelta(days=90)),
        (" 12 Weeks", NOW + timedelta(weeks=12)),
        ("2y", NOW + timedelta(days=730)),
        ("1 year", NOW + timedelta(days=365)),
        ("2027-03-01", datetime(2027, 3, 1, 22, 59, 59, tzinfo=UTC)),
        ("1 March 2027", datetime(2027, 3, 1, 22, 59, 59, tzinfo=UTC)),
        ("Never", None),
    ],
)
def test_an_end_as_people_type_it(typed, end):
    assert parse_expiry(typed, NOW, ZoneInfo("Europe/Berlin")) == end


@pytest.mark.parametrize(
    "typed", ["", "90", "6m", "0d", "-5d", "2020-01-01", "3/4/2027", "9999y", "9999-12-31"]
)
def test_a_doubtful_end_is_refused(typed):
    with pytest.raises(AnchorsError, match="--expires"):
        parse_expiry(typed, NOW, UTC)


def test_a_token_ends_on_time(api, anchors, store_url, monkeypatch, clock):
    monkeypatch.setenv("ANCHORS_STORE", store_url)
    created = anchors("token", "create", "ci", "--expires", "10d")
    assert "anchors connect http://127.0.0.1:8377" in created.stderr
    anchors("token", "create", "usual")
    ci, laptop, usual = json.loads(anchors("token", "list", "--json").stdout)
    start, end = (datetime.fromisoformat(usual[key]) for key in ("created_at", "expires_at"))
    assert (end - start, laptop["expires_at"], ci["expired"]) == (timedelta(days=365), None, False)
    assert "every repository\tnever expires" in anchors("token", "list").stdout
    report = anchors("doctor").stdout
    assert ("warn  token ci: expires on" in report, "token usual" in report) == (True, False)

    token = created.stdout.strip()
    clock.now = datetime.fromisoformat(ci["expires_at"]) - timedelta(seconds=1)
    assert api.ask(token, repository="shop").status_code == 200
    clock.advance(seconds=1)
    for route in ("briefing", "status", "token"):
        refused = httpx.get(f"{api.url}/v1/{route}", headers={"Authorization": f"Bearer {token}"})
        assert refused.status_code == 401
        assert refused.json()["error"].startswith("the token expired on ")
    assert api.ask(repository="shop").status_code == 200


def test_no_answer_to_a_limited_token_depends_on_other_repositories(api, clock):
    store = api.resources.store
    token = create_token(store, [], "ci", ["shop"], clock())
    api.decide("pool")
    names = ("", "shop", "vault", "safe")
    remotes = ("", "git.example.com/acme/shop", "git.example.com/acme/vault", "b.test/acme/shop")
    asked = [
        ("token", {}),
        *(("briefing", {"repository": n, "remote": r}) for n, r in product(names, remotes)),
        *(
            ("status", {"repository": name, "channel": channel, "page": page})
            for name, channel, page in product(names, ("", "infra", "vault-dev", "C9"), "12")
        ),
    ]

    def answers():
        with httpx.Client(headers={"Authorization": f"Bearer {token}"}) as client:
            found = [client.get(f"{api.url}/v1/{route}", params=query) for route, query in asked]
        return [(each.status_code, each.json()) for each in found]

    before = answers()
    assert {status for status, _ in before} == {200, 400, 404}
    assert "billing" not in json.dumps(before)
    store.team.register_repository("vault", "git.example.com/acme/vault")
    store.team.register_repository("other-shop", "b.test/acme/shop")
    api.decide("keys", "vault", channel=Channel(platform="slack", id="C9", name="vault-dev"))
    assert answers() == before
    store.team.register_repository("safe", "git.example.com/acme/safe")
    store.following.rename("vault", "safe")
    assert answers() == before


def test_a_limited_token_follows_a_rename_and_not_the_name(api, clock):
    store = api.resources.store
    token = create_token(store, [], "ci", ["shop"], clock())
    api.decide("pool")
    store.team.register_repository("store", "git.example.com/acme/store")
    store.following.rename("shop", "store")
    assert api.tags(token, repository="store") == {"increase-pool"}
    assert api.tags(token, remote="git.example.com/acme/shop") == {"increase-pool"}
    store.team.register_repository("shop", "git.example.com/other/shop")
    assert api.ask(token, repository="shop").status_code == 404
