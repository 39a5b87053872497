import json

import httpx
import pytest

from bot.services.operations.api_access import create_token
from intents.model import Action, Captured, Channel, Decision, Pointer, chat_intent
from intents.store.verdicts import Verdict
from tests.bot.http.conftest import INFRA

SECRET = Channel(platform="slack", id="G1", name="security", private=True, shared=False)


def status(api, token=None, **query):
    headers = {"Authorization": f"Bearer {token or api.token}"}
    return httpx.get(f"{api.url}/v1/status", params=query, headers=headers)


def test_status_gives_only_what_the_tokens_packs_may_carry(api):
    store, now = api.resources.store, api.resources.clock()
    pointer = Pointer(channel=INFRA, message="both")
    decision = Decision(Action.INCREASE, ("redis",))
    places = [chat_intent(decision, now, repository=r, channel=INFRA) for r in ("shop", "billing")]
    captured = [Captured(each, pointer) for each in places]
    store.messages.record(pointer, captured, sent_at=now, edited_at=None, now=now)
    api.decide("vault", channel=SECRET)
    api.decide("auth", weakens_security=True)
    [shown] = status(api, repository="shop", channel="infra").json()["decisions"]
    assert (shown["id"], shown["to_do_in"], shown["silent"]) == (1, [], True)
    assert [each["repository"] for each in shown["places"]] == ["billing", "shop"]
    assert status(api).json()["total"] == 1
    assert api.ask(repository="billing").json()["intents"][0]["id"] == 1
    narrow = create_token(store, [], "ci", ["shop"], now)
    assert status(api, narrow).json()["decisions"][0]["to_do_in"] == ["shop"]
    assert (
        "billing" not in status(api, narrow).text + status(api, narrow, repository="billing").text
    )
    assert status(api, channel="security").text == status(api, channel="nowhere").text
    assert status(api, "wrong").status_code == 401


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_status_pages(api):
    for number in range(51):
        api.decide(f"thing{number}")
    first, second = (status(api, page=page).json() for page in (1, 2))
    assert (len(first["decisions"]), first["pages"], first["total"]) == (50, 2, 51)
    assert [each["id"] for each in second["decisions"]] == [1]
    assert [status(api, page=page).status_code for page in (3, 0, "x")] == [404, 400, 400]


@pytest.fixture
def ask(api, anchors, monkeypatch):
    monkeypatch.setenv("ANCHORS_STORE", api.url)
    monkeypatch.setenv("ANCHORS_STORE_TOKEN", api.token)
    return lambda *words, **options: anchors("status", *words, **options).output


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_the_command_filters_and_pages_through_the_api(api, ask):
    api.decide("kafka", repository="billing", branch="feat/queue")
    for number in range(50):
        api.decide(f"thing{number}")
    assert json.loads(ask("--json")) == status(api).json()
    assert "Older ones: anchors status --page 2" in ask()
    for words in (["--page", "2"], ["Billing"], ["feat/queue", "#infra"], ["--repo", "billing"]):
        assert ("[1] increase-kafka" in ask(*words), "thing" in ask(*words)) == (True, False)
    assert status(api, branch="billing").json()["total"] == 0
    assert ask("--page", "3", exit_code=2).endswith("The last page is 2.\n")
    assert "None of the channels" in ask("#nowhere", exit_code=2)


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_a_hidden_branch_or_repository_reads_like_a_mistyped_one(api, ask, monkeypatch):
    api.decide("vault", branch="feat/deal", channel=SECRET)
    api.decide("kafka", repository="billing", branch="feat/queue")
    api.decide("redis", branch="feat/pool")
    narrow = create_token(api.resources.store, [], "ci", ["shop"], api.resources.clock())
    monkeypatch.setenv("ANCHORS_STORE_TOKEN", narrow)
    (answer,) = {ask(name) for name in ("feat/deal", "feat/queue", "billing", "feat/pol")}
    assert ("spelling" in answer, "spelling" in ask("feat/pool")) == (True, False)


def test_verdicts_are_exported(api):
    api.decide("redis")
    api.decide("kafka")
    api.resources.store.verdicts.give(1, Verdict.DISMISSED)
    exported = httpx.get(f"{api.url}/metrics").text
    for verdict, count in (("none", 1), ("confirmed", 0), ("dismissed", 1)):
        assert f'anchors_decisions_last_week{{verdict="{verdict}"}} {count}.0' in exported
