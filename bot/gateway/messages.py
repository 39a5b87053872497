"""Reads and amends the bodies of OpenAI's chat completions API. Unknown fields are left alone."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.services.edits.tool_calls import ToolCall
from bot.services.gateway.refusal import RefusalError
from bot.services.gateway.reply_code import Answer
from bot.services.gateway.review import RequestSubject

# How much is read of a conversation's newest tool calls, which may explain a failure.
MAX_EARLIER_CHARACTERS = 1_000_000

_OWN_FIELD = "anchors"
_NAMES = ("repository", "branch")
_INSTRUCTING_ROLES = ("system", "developer")


@dataclass(frozen=True, repr=False)
class ChatRequest:
    # Without the gateway's own field.
    body: dict[str, Any]
    subject: RequestSubject

    def with_pack(self, pack: str) -> bytes:
        """It joins the first system message, since many chat templates allow only one."""
        first, *rest = self.body["messages"]
        content = first.get("content")
        if first.get("role") not in _INSTRUCTING_ROLES:
            opening = [{"role": "system", "content": pack}, first]
        elif isinstance(content, list):
            opening = [first | {"content": [*content, {"type": "text", "text": pack}]}]
        else:
            opening = [first | {"content": f"{content}\n\n{pack}" if content else pack}]
        try:
            return json.dumps(self.body | {"messages": opening + rest}, allow_nan=False).encode()
        except (ValueError, RecursionError):
            raise _bad_request("the body holds an infinite number, or nests too deeply") from None


def read_request(content: bytes, headers: Mapping[str, str]) -> ChatRequest:
    body = json_object(content)
    if body is None:
        raise _bad_request("the body is not a JSON object, or nests too deeply")
    messages = body.get("messages")
    if not messages or _objects(messages) != messages:
        raise _bad_request("`messages` should be a list of one or more objects")
    own = body.pop(_OWN_FIELD, None)
    own = {} if own is None else own
    if not isinstance(own, dict) or own.keys() - {*_NAMES, "pack"}:
        raise _bad_request(f"`{_OWN_FIELD}` should be an object of repository, branch and pack")
    names = [own.get(name) or headers.get(f"Anchors-{name.title()}") or None for name in _NAMES]
    if not all(isinstance(name, str | None) for name in names):
        raise _bad_request("the repository and the branch should be strings")
    return ChatRequest(
        body, RequestSubject(names[0], names[1], own.get("pack"), _calls_in(messages))
    )


def _calls_in(messages: list[dict[str, Any]]) -> list[ToolCall]:
    found, room = [], MAX_EARLIER_CHARACTERS
    for message in reversed(messages):
        calls = _Calls()
        calls.add(message, is_whole=True)
        for call in calls.gathered():
            if (room := room - len(call.arguments)) >= 0:
                found.append(call)
    return found


def json_object(content: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@dataclass(repr=False)
class _Call:
    id: object
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class _Calls:
    """One choice's tool calls."""

    def __init__(self) -> None:
        self._calls: list[_Call] = []
        self._open: dict[str, _Call] = {}

    def add(self, said: Mapping[str, Any], *, is_whole: bool) -> None:
        older = [{"function": each} for each in _objects([said.get("function_call")])]
        for part in (*_objects(said.get("tool_calls")), *older):
            index, given = str(part.get("index")), part.get("id")
            body = next(iter(_objects([part.get("function"), part.get("custom")])), {})
            call = self._open.get(index)
            # Some servers number every call 0, or none at all.
            is_next = given != (call and call.id) if given else "index" not in part
            if call is None or is_whole or (is_next and body.get("name")):
                call = self._open[index] = _Call(given)
                self._calls.append(call)
            call.name = call.name or str(body.get("name") or "")
            more = body.get("arguments") or body.get("input") or ""
            call.arguments.append(more if isinstance(more, str) else json.dumps(more))

    def gathered(self) -> tuple[ToolCall, ...]:
        return tuple(ToolCall(call.name, "".join(call.arguments)) for call in self._calls)


class Transcript:
    """Gathers what each choice says, from one whole completion or from a stream's chunks."""

    def __init__(self) -> None:
        self._choices: dict[str, tuple[list[str], _Calls]] = {}
        self.calls_tools = False

    def add(self, completion: Mapping[str, Any]) -> None:
        for place, choice in enumerate(choices_of(completion)):
            texts, calls = self._choices.setdefault(str(choice.get("index", place)), ([], _Calls()))
            for said in _objects([choice.get("message") or choice.get("delta")]):
                content = said.get("content")
                parts = [content, *(part.get("text") for part in _objects(content))]
                texts += (part for part in parts if isinstance(part, str))
                calls.add(said, is_whole=bool(choice.get("message")))
                self.calls_tools |= bool(said.get("tool_calls") or said.get("function_call"))

    def answers(self) -> list[Answer]:
        return [Answer("".join(texts), calls.gathered()) for texts, calls in self._choices.values()]


def choices_of(completion: Mapping[str, Any]) -> list[dict[str, Any]]:
    return _objects(completion.get("choices"))


def error_body(refusal: RefusalError) -> dict[str, object]:
    """In OpenAI's shape. The fix is in the message too, which is all that most clients show."""
    error = {
        "message": f"{refusal.cause}. Fix: {refusal.fix}",
        "type": "anchors_error",
        "param": None,
        "code": refusal.code,
        "cause": refusal.cause,
        "fix": refusal.fix,
    }
    # Inside the error as well, since OpenAI's clients keep only that.
    report = {"verification_report": refusal.report} if refusal.report else {}
    return {"error": error | report, **report}


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _bad_request(cause: str) -> RefusalError:
    return RefusalError(400, "bad_request", cause, "correct the request")
