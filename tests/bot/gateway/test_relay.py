"""What passes through the gateway, seen with the official client."""

import asyncio
import json
import socket
from contextlib import closing
from http.client import HTTPConnection

import httpx
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gateway import application, upstream
from bot.gateway.streaming import verified_stream
from tests.bot.gateway.conftest import GOOD, INVENTED, QUESTION, statuses
from tests.bot.gateway.process import TOKEN
from tests.daemon import eventually
from tests.fakes.model_server import USAGE, FakeModel, chunk, event

ARGUMENTS = json.dumps({"path": "a.ts", "content": "import { sign } from './src/token'"})
CALL = {"id": "c1", "type": "function", "function": {"name": "write", "arguments": ARGUMENTS}}
TOOLS = [{"type": "function", "function": {"name": "write", "parameters": {"type": "object"}}}]


def test_unknown_fields_pass_both_ways_and_only_the_pack_is_added(gateway, model):
    model.texts = [GOOD]
    reply = gateway.ask(extra_body={"top_k": 4, "anchors": {"repository": "shop"}}, seed=2**63 - 1)
    [sent] = model.requests
    system = sent["messages"].pop(0)
    assert sent == {"model": "small", "messages": QUESTION, "top_k": 4, "seed": 2**63 - 1}
    assert system["role"] == "system"
    assert "function getSession(id: string, fresh?: boolean)" in system["content"]
    assert reply.choices[0].message.content == GOOD
    assert (reply.timings, reply.usage.total_tokens, reply._request_id) == ({"ms": 3}, 16, "r1")
    assert {("version", "pass"), ("existence", "pass")} <= statuses(reply.verification_report)
    assert [each.id for each in gateway.client.models.list()] == ["small"]


def test_the_pack_joins_a_system_message_of_either_shape(gateway, model):
    gateway.ask(messages=[{"role": "system", "content": "Be brief."}, *QUESTION])
    assert model.system_prompt.startswith("Be brief.\n\n# Context pack")
    parts = [{"type": "text", "text": "Be brief."}]
    gateway.ask(messages=[{"role": "developer", "content": parts}, *QUESTION])
    assert [part["text"][:9] for part in model.system_prompt] == ["Be brief.", "# Context"]
    assert [len(request["messages"]) for request in model.requests] == [2, 2]


def test_sound_tool_calls_pass_whole_and_streamed(gateway, model):
    model.texts, model.tool_calls = [None], [CALL]
    reply = gateway.ask(tools=TOOLS)
    assert reply.choices[0].message.tool_calls[0].model_dump() == CALL
    assert statuses(reply.verification_report) >= {("existence", "pass")}

    model.texts = [GOOD]
    history = [
        *QUESTION,
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "done"},
    ]
    with gateway.client.chat.completions.stream(model="small", messages=history) as stream:
        [choice] = stream.get_final_completion().choices
    assert choice.finish_reason == "tool_calls"
    assert choice.message.tool_calls[0].function.arguments == ARGUMENTS
    assert (model.requests[0]["tools"], model.requests[1]["messages"][1:]) == (TOOLS, history)


def test_a_stream_ends_with_its_report_and_usage(gateway, model):
    model.texts = [GOOD, "好。"]
    *body, last = gateway.ask(stream=True, n=2, stream_options={"include_usage": True})
    said = ["", ""]
    for [choice] in (each.choices for each in body):
        said[choice.index] += choice.delta.content or choice.finish_reason or ""
    assert said == [GOOD + "stop", "好。stop"]
    assert last.usage.model_dump(exclude_none=True) == USAGE
    assert ("existence", "pass") in statuses(last.verification_report)


def test_a_failing_stream_ends_in_an_error_and_never_finishes(gateway, model):
    model.texts, heard = [INVENTED], []
    with pytest.raises(openai.APIError, match="verifyToken") as raised:
        heard += gateway.ask(stream=True)
    assert "".join(each.choices[0].delta.content or "" for each in heard) == INVENTED
    assert not any(each.choices[0].finish_reason for each in heard)
    assert raised.value.code == "verification_failed"
    assert ("existence", "fail") in statuses(raised.value.body["verification_report"])


def test_words_arrive_as_they_come_and_a_client_that_leaves_stops_the_model(gateway, model):
    model.stall_after("First")
    with gateway.ask(stream=True) as stream:
        assert next(stream).choices[0].delta.content == "First"
    assert model.abandoned.wait(30)

    model.abandoned.clear()
    model.stall_after()
    body = json.dumps({"messages": QUESTION})
    with closing(HTTPConnection(gateway.url.removeprefix("http://"))) as leaving:
        leaving.request("POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {TOKEN}"})
        eventually(lambda: len(model.requests) == 2)
    assert model.abandoned.wait(30)


@given(st.text(), st.lists(st.integers(1, 40), min_size=1), st.sampled_from([b"\n", b"\r\n"]))
def test_a_stream_says_the_same_however_it_is_cut(text, sizes, newline):
    chunks = [*(chunk({"content": word}) for word in text.partition(" ")), chunk({}, 0, "stop")]
    whole = b": ping\n\n" + b"".join(map(event, chunks)) + b"data: [DONE]\n\n"

    async def pieces():
        rest = whole.replace(b"\n", newline)
        while rest:
            for size in sizes:
                yield rest[:size]
                rest = rest[size:]

    async def verify(answers):
        return [{"evidence": answers[0].text}]

    async def relayed():
        return b"".join([each async for each in verified_stream(pieces(), verify)])

    ping, *events, done, _ = asyncio.run(relayed()).split(b"\n\n")
    chunks[-1]["verification_report"] = [{"evidence": text}]
    assert [json.loads(each.removeprefix(b"data: ")) for each in events] == chunks
    assert (ping, done) == (b": ping", b"data: [DONE]")


def test_the_servers_own_errors_pass_as_they_are(gateway, model):
    body = b'{"error": {"message": "slow down", "code": "rate"}}'
    model.answer_with(body, 429, **{"Retry-After": "7"})
    for stream in (False, True):
        error = gateway.refusal(stream=stream)
        assert isinstance(error, openai.RateLimitError)
        assert (error.response.content, error.response.headers["Retry-After"]) == (body, "7")

    broken = event(chunk({"content": "a"})) + event({"error": {"message": "out of memory"}})
    model.answer_with(broken, content_type="text/event-stream")
    with pytest.raises(openai.APIError, match="out of memory"):
        list(gateway.ask(stream=True))


def test_a_server_that_misbehaves_is_a_bad_gateway(gateway, model, monkeypatch):
    model.answer_with(event(chunk({"content": "cut"})), content_type="text/event-stream")
    with pytest.raises(openai.APIError, match="before the reply was complete"):
        list(gateway.ask(stream=True))
    model.answer_with(b"<html>", content_type="text/html")
    assert gateway.refusal().status_code == 502
    with FakeModel().running() as elsewhere:
        model.answer_with(b"", 307, Location=f"{elsewhere.url}/chat/completions")
        assert "redirect" in gateway.refusal().message
    assert elsewhere.requests == []
    model.instead = None
    monkeypatch.setattr(upstream, "MAX_REPLY_BYTES", 100)
    assert "more than 100 bytes" in gateway.refusal().message


def test_a_server_that_is_down_is_a_bad_gateway(shop, start):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        error = start(upstream=f"http://127.0.0.1:{deaf.getsockname()[1]}").refusal()
    assert (error.status_code, error.code) == (502, "upstream_failed")


def test_each_side_sees_only_its_own_key(shop, start, model, monkeypatch):
    monkeypatch.setenv("ANCHORS_UPSTREAM_KEY", "server-key-31")
    gateway = start()
    for _ in range(2):
        gateway.ask(extra_headers={"Cookie": "mine=1"})
    assert model.headers[1]["Authorization"] == "Bearer server-key-31"
    assert "Cookie" not in model.headers[1]
    assert TOKEN not in str(model.headers)
    model.answer_with(b'{"error": "server-key-31 is wrong"}', 401)
    assert gateway.refusal().response.json() == {"error": "*** is wrong"}


def test_a_bad_request_is_refused_before_the_model_hears_of_it(gateway, model):
    def body(**fields):
        return json.dumps({"messages": QUESTION} | fields)

    refusals = [
        (gateway.post(body(), token="wrong"), 401, "invalid_api_key"),
        (gateway.http.get(f"{gateway.url}/v1/models"), 401, "invalid_api_key"),
        (gateway.post(body(), "/v1/embeddings"), 404, "unknown_route"),
        (gateway.post(b" " * (application.MAX_BODY_BYTES + 1)), 413, "body_too_large"),
        (gateway.post(b"\xff{"), 400, "bad_request"),
        (gateway.post(b"[" * 100_000), 400, "bad_request"),
        (gateway.post(body(messages=["hello"])), 400, "bad_request"),
        (gateway.post(body(temperature=float("nan"))), 400, "bad_request"),
        (gateway.post(body(anchors={"repo": "shop"})), 400, "bad_request"),
        (gateway.post(body(anchors={"branch": 3})), 400, "bad_request"),
        (gateway.post(body(anchors={"repository": "../shop"})), 404, "unknown_repository"),
        (gateway.post(body(anchors={"pack": "# Context pack"})), 400, "bad_pack"),
        (gateway.post(body(anchors={"pack": {"anchor_version": 1}})), 400, "bad_pack"),
    ]
    for branch in ("nope", "feat", "feat/*", "main~0", "--all", "a\0b", "\ud800", "x" * 200_000):
        refusals.append((gateway.post(body(anchors={"branch": branch})), 404, "unknown_branch"))
    for response, status, code in refusals:
        assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert model.requests == []
    assert gateway.http.get(f"{gateway.url}/healthz").status_code == httpx.codes.OK


def test_too_many_open_requests_are_told_to_wait(shop, start, model, monkeypatch):
    monkeypatch.setattr(application, "MAX_OPEN_REQUESTS", 1)
    gateway = start()
    model.stall_after("First")
    with gateway.ask(stream=True):
        assert gateway.refusal().code == "busy"
