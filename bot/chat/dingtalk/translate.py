"""Reads the robot's payloads. No I/O, and no error that could quote them."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from dingtalk_stream import ChatbotMessage

from bot.chat.dingtalk.markdown import SIGNATURE

MAX_NAME_CHARACTERS = 200

_GROUP_CHAT = "2"
_ID = re.compile(r"[!-~]{1,200}")
# Words may follow a name with no space, so whatever cannot be a name stays: a denial, a long run
# of Chinese, or the slash of @types/node.
_MENTION = (
    r"@(?!\S{0,40}[不别別勿没沒禁])"
    r"(?:(?i:intent anchors)|[a-zA-Z0-9][-a-zA-Z0-9_.]*+\w{0,4}|\w{1,10})"
    r"(?:[(（][^\n()（）]{1,40}[)）])?"
)
_LEADING_MENTIONS = re.compile(
    rf"\A\s*+@[^\n/]{{1,40}}\s(?=(?i:/anchors)\b)|\A(?:\s*+{_MENTION}(?:[\s,，:：]|\Z|(?=/anchors\b)))+"
)
_TRAILING_MENTION = re.compile(rf"(?<=\s){_MENTION}\s*+\Z")
_WHOLE_MENTION = re.compile(_MENTION)
_LATIN_JOINT = re.compile("[a-zA-Z0-9]{2}")
# Some quotes arrive as DingTalk's ciphertext: open-dingtalk/dingtalk-stream-sdk-go, issue 22.
_CIPHERTEXT = re.compile(r"(?:[A-Za-z0-9+/=]\s*+){32,}+(?:\|\|\d+){3}|[A-Za-z0-9+/=\r\n]{64,}+")
# Where the kinds of message, and the shapes of a quote, hold their words.
_TEXT_KEYS = ("text", "content", "recognition", "richText", "msgContent")
_MAX_NESTING = 6


@dataclass(frozen=True, kw_only=True)
class Utterance:
    id: str
    text: str = field(repr=False)
    sent_at: datetime
    author: str | None = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class RobotMention:
    own: Utterance
    quote: Utterance | None
    conversation: str
    title: str | None
    is_group: bool
    # A group that is open to other organisations.
    is_external: bool
    # The sender's user id, if they belong to the robot's organisation.
    member: str | None = field(repr=False)
    webhook: str = field(repr=False)


def to_mention(payload: Any, now: datetime) -> RobotMention | None:
    """None if it is not a robot message."""
    try:
        message = ChatbotMessage.from_dict(payload)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    message_id, conversation = to_id(message.message_id), to_id(message.conversation_id)
    if not message_id or not conversation:
        return None
    ours, theirs = message.chatbot_corp_id, message.sender_corp_id
    is_foreign = bool(ours and theirs and ours != theirs)
    member = None if is_foreign else _string(message.sender_staff_id)
    body = payload.get("text" if message.message_type == "text" else "content")
    own = Utterance(
        id=message_id,
        text=_legible(_words(body)),
        sent_at=to_time(message.create_at) or now,
        author=member,
    )
    return RobotMention(
        own=own,
        quote=_quote(payload, own),
        conversation=conversation,
        title=_string(message.conversation_title),
        is_group=str(message.conversation_type) == _GROUP_CHAT,
        # DingTalk documents senderCorpId for internal groups only.
        is_external=bool(ours and not theirs),
        member=member,
        webhook=message.session_webhook if isinstance(message.session_webhook, str) else "",
    )


def without_mentions(text: str) -> str:
    """DingTalk takes the robot's name out of plain text, but not out of rich text or quotes."""
    return _TRAILING_MENTION.sub("", _LEADING_MENTIONS.sub("", text)).strip()


def is_garbled(text: str) -> bool:
    """A character that was lost may have been the "not"."""
    return "\ufffd" in text or _CIPHERTEXT.fullmatch(text.strip()) is not None


def is_our_own(text: str) -> bool:
    return text.lstrip("#* \n").startswith(SIGNATURE)


def to_id(value: Any) -> str | None:
    return value if isinstance(value, str) and _ID.fullmatch(value) else None


def to_time(milliseconds: Any) -> datetime | None:
    """DingTalk sends a number, and documents a string."""
    try:
        return datetime.fromtimestamp(int(milliseconds) / 1000, UTC) if milliseconds else None
    except (OSError, OverflowError, TypeError, ValueError):
        return None


def _quote(payload: dict[str, Any], own: Utterance) -> Utterance | None:
    match payload:
        case {"text": {"repliedMsg": dict(quoted)}} | {"content": {"repliedMsg": dict(quoted)}}:
            text, sender = _words(quoted), _string(quoted.get("senderId"))
        case {"text": {"isReplyMsg": True}} | {"content": {"isReplyMsg": True}}:
            quoted, text, sender = {}, "", None
        case _:
            return None
    # The bot's own replies name decisions, and must not become new ones.
    if is_our_own(text) or (sender and sender == payload.get("chatbotUserId")):
        return None
    return Utterance(
        id=to_id(quoted.get("msgId")) or to_id(payload.get("originalMsgId")) or f"{own.id}:quote",
        text=_legible(text),
        sent_at=to_time(quoted.get("createdAt")) or own.sent_at,
        # A quote gives no user id, only one that is particular to the robot.
        author=own.author if sender and sender == payload.get("senderId") else sender,
    )


def _legible(text: str) -> str:
    return "" if is_garbled(text) else without_mentions(text)


def _joined(runs: list[str]) -> str:
    """Some clients send a mention, or the words around a picture, as runs with no space between."""
    pieces = [""]
    for run in filter(None, runs):
        if _WHOLE_MENTION.fullmatch(run):
            pieces.append(f" {run} ")
        else:
            pieces.append(f" {run}" if _LATIN_JOINT.match(pieces[-1][-1:] + run[0]) else run)
    return "".join(pieces)


def _words(content: Any, depth: int = 0) -> str:
    if depth > _MAX_NESTING:
        return ""
    if isinstance(content, list):
        return _joined([_words(piece, depth + 1) for piece in content])
    if isinstance(content, dict):
        inner = next((content[key] for key in _TEXT_KEYS if content.get(key)), None)
        return _words(inner, depth + 1)
    if not isinstance(content, str):
        return ""
    return _words(decoded, depth + 1) if (decoded := _as_object(content)) else content


def _as_object(text: str) -> object:
    """Some clients send a quote's content as JSON inside a string."""
    try:
        return json.loads(text) if text.startswith('{"') else None
    except (RecursionError, ValueError):
        return None


def _string(value: Any) -> str | None:
    """Printable characters only: PostgreSQL refuses NUL, and UTF-8 a lone surrogate."""
    clipped = value[:MAX_NAME_CHARACTERS] if isinstance(value, str) else ""
    return "".join(filter(str.isprintable, clipped)).strip() or None
