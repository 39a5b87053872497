"""The Web API half of the loopback Slack: the workspace, and the methods that read and write it."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

import yaml
from aiohttp import web

from tests.fakes.slack_blocks import refusal, view_refusal

MANIFEST = yaml.safe_load((Path(__file__).parents[2] / "deploy/slack/manifest.yaml").read_text())
BOT_TOKEN, APP_TOKEN = "xoxb-loopback", "xapp-loopback"
TEAM, OTHER_TEAM, BOT = "T0HOME", "T0OTHER", "U0BOT"
WORKSPACE_URL = "https://shop.slack.example/"

_SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "reactions.add": "reactions:write",
    "reactions.remove": "reactions:write",
    "users.info": "users:read",
    "users.list": "users:read",
}


class ApiError(Exception):
    def __init__(self, error, **more):
        self.body = {"ok": False, "error": error, **more}


class WebApi:
    """Its tokens hold the shipped manifest's scopes, so a missing one fails the tests."""

    def __init__(self):
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.app_scopes = {"connections:write"}
        self.page_size = 100
        self.users, self.channels = {}, {}
        self.members = defaultdict(set)
        self.messages = defaultdict(dict)
        # What the bot posted, each with its channel.
        self.posts = []
        # The ephemeral messages that their `user` can see, and by user the last App Home.
        self.ephemerals, self.homes = [], {}
        self.has_home_tab = MANIFEST["features"]["app_home"]["home_tab_enabled"]
        self.calls = Counter()
        # By method: a Slack error or an HTTP status to answer with, and seconds to wait first.
        self.failures, self.delays = {}, {}
        # Calls made before a Retry-After had passed.
        self.impatient_calls = 0
        self._limits, self._closed_until = {}, {}
        self._last_microsecond = 0

    def limit(self, method, times=1, retry_after=1):
        """Answer the next calls with 429."""
        self._limits[method] = [retry_after] * times

    def reactions(self, channel, ts):
        return {each["name"] for each in self.messages[channel][ts].get("reactions", [])}

    def timestamp(self, at=None):
        if at:
            return f"{at.timestamp():.6f}"
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 10**6))

    def add_reaction(self, channel, ts, name, user):
        reactions = self.messages[channel][ts].setdefault("reactions", [])
        if name not in self.reactions(channel, ts):
            reactions.append({"name": name, "users": []})
        next(each for each in reactions if each["name"] == name)["users"].append(user)

    async def handle_call(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json" and request.can_read_body
        arguments = {**request.query, **(await request.json() if is_json else await request.post())}
        self.calls[method] += 1
        await asyncio.sleep(self.delays.get(method, 0))
        if wait := self._wait_before(method):
            body = {"ok": False, "error": "ratelimited"}
            return web.json_response(body, status=429, headers={"Retry-After": str(wait)})
        if isinstance(status := self.failures.get(method), int):
            return web.Response(status=status, text="upstream trouble")
        try:
            self._admit(method, request.headers.get("Authorization", ""))
            body = {"ok": True, **getattr(self, "_" + method.replace(".", "_").lower())(arguments)}
        except ApiError as error:
            body = error.body
        return web.json_response(body, headers={"X-OAuth-Scopes": ",".join(sorted(self.scopes))})

    def _wait_before(self, method):
        if time.monotonic() < self._closed_until.get(method, 0):
            self.impatient_calls += 1
            return 1
        wait = self._limits[method].pop() if self._limits.get(method) else 0
        self._closed_until[method] = time.monotonic() + wait
        return wait

    def _admit(self, method, authorization):
        opens = method == "apps.connections.open"
        if authorization != f"Bearer {APP_TOKEN if opens else BOT_TOKEN}":
            raise ApiError("invalid_auth")
        if opens and "connections:write" not in self.app_scopes:
            raise ApiError("missing_scope", needed="connections:write")
        if method in _SCOPES:
            self._require(_SCOPES[method])
        if method in self.failures:
            raise ApiError(self.failures[method])

    def _require(self, scope):
        if scope not in self.scopes:
            raise ApiError("missing_scope", needed=scope)

    def _channel(self, arguments, permission=None, joined=True):
        channel = self.channels.get(arguments.get("channel"))
        is_member = channel and BOT in self.members[channel["id"]]
        if not channel or (channel["is_private"] and not is_member):
            raise ApiError("channel_not_found")
        if permission:
            self._require(f"{'groups' if channel['is_private'] else 'channels'}:{permission}")
        if joined and not is_member:
            raise ApiError("not_in_channel")
        return {**channel, "is_member": is_member}

    def _page(self, name, items, arguments):
        start = int(arguments.get("cursor") or 0)
        end = start + min(int(arguments.get("limit", 100)), self.page_size)
        more = end < len(items)
        metadata = {"next_cursor": str(end) if more else ""}
        return {name: items[start:end], "has_more": more, "response_metadata": metadata}

    def _visible_channels(self, arguments):
        types = arguments.get("types", "public_channel").split(",")
        for kind in types:
            self._require("groups:read" if kind == "private_channel" else "channels:read")
        with_archived = arguments.get("exclude_archived") not in ("1", "true")
        return [
            channel
            for channel in list(self.channels.values())
            if ("private_channel" if channel["is_private"] else "public_channel") in types
            and (not channel["is_private"] or BOT in self.members[channel["id"]])
            and (with_archived or not channel["is_archived"])
        ]

    def _in_order(self, arguments):
        messages = self.messages[self._channel(arguments, "history")["id"]]
        return sorted(messages.values(), key=lambda message: float(message["ts"]))

    def _auth_test(self, _):
        return {"url": WORKSPACE_URL, "team": "Shop", "team_id": TEAM, "user": "anchors"} | {
            "user_id": BOT,
            "bot_id": "B0BOT",
        }

    def _users_info(self, arguments):
        if arguments["user"] not in self.users:
            raise ApiError("user_not_found")
        return {"user": self.users[arguments["user"]]}

    def _users_list(self, arguments):
        own = [user for user in self.users.values() if user["team_id"] == TEAM]
        return self._page("members", own, arguments)

    def _users_conversations(self, arguments):
        user = arguments.get("user", BOT)
        joined = [c for c in self._visible_channels(arguments) if user in self.members[c["id"]]]
        return self._page("channels", joined, arguments)

    def _conversations_list(self, arguments):
        visible = self._visible_channels(arguments)
        listed = [{**each, "is_member": BOT in self.members[each["id"]]} for each in visible]
        return self._page("channels", listed, arguments)

    def _conversations_info(self, arguments):
        return {"channel": self._channel(arguments, "read", joined=False)}

    def _conversations_members(self, arguments):
        channel = self._channel(arguments, "read", joined=False)
        return self._page("members", sorted(self.members[channel["id"]]), arguments)

    def _conversations_history(self, arguments):
        listed = [
            message
            for message in reversed(self._in_order(arguments))
            if _within(message, arguments)
            and (
                message.get("thread_ts", message["ts"]) == message["ts"]
                or message.get("subtype") == "thread_broadcast"
            )
        ]
        return self._page("messages", listed, arguments)

    def _conversations_replies(self, arguments):
        parent = arguments["ts"]
        thread = [m for m in self._in_order(arguments) if parent in (m["ts"], m.get("thread_ts"))]
        if not thread:
            raise ApiError("thread_not_found")
        # The parent comes first, whatever the period asked for.
        listed = thread[:1] + [reply for reply in thread[1:] if _within(reply, arguments)]
        return self._page("messages", listed, arguments)

    def _chat_postmessage(self, arguments):
        channel = self._postable(arguments)
        self.posts.append(arguments)
        return {"channel": channel, "ts": self.timestamp()}

    def _chat_postephemeral(self, arguments):
        channel = self._postable(arguments)
        if arguments.get("user") not in self.members[channel]:
            raise ApiError("user_not_in_channel")
        # "Ephemeral messages in threads are only shown if there is already an active thread."
        thread = arguments.get("thread_ts")
        if not thread or self.messages[channel].get(thread, {}).get("reply_count"):
            self.ephemerals.append(arguments)
        return {"message_ts": self.timestamp()}

    def _views_publish(self, arguments):
        view = arguments.get("view")
        view = json.loads(view) if isinstance(view, str) else view
        if not view or arguments.get("user_id") not in self.users:
            raise ApiError("invalid_arguments")
        if error := view_refusal(view) if self.has_home_tab else "not_enabled":
            raise ApiError(error)
        self.homes[arguments["user_id"]] = view
        return {"view": view}

    def _postable(self, arguments):
        channel = self._channel(arguments)
        if isinstance(arguments.get("blocks"), str):
            arguments["blocks"] = json.loads(arguments["blocks"])
        if error := "is_archived" if channel["is_archived"] else refusal(arguments):
            raise ApiError(error)
        return channel["id"]

    def _reacted_to(self, arguments):
        channel, ts = self._channel(arguments)["id"], arguments["timestamp"]
        if ts not in self.messages[channel]:
            raise ApiError("message_not_found")
        return channel, ts

    def _reactions_add(self, arguments):
        if arguments["name"] in self.reactions(*self._reacted_to(arguments)):
            raise ApiError("already_reacted")
        self.add_reaction(*self._reacted_to(arguments), arguments["name"], BOT)
        return {}

    def _reactions_remove(self, arguments):
        channel, ts = self._reacted_to(arguments)
        if arguments["name"] not in self.reactions(channel, ts):
            raise ApiError("no_reaction")
        message = self.messages[channel][ts]
        message["reactions"] = [r for r in message["reactions"] if r["name"] != arguments["name"]]
        return {}


def _within(message, arguments):
    oldest, latest = float(arguments.get("oldest", 0)), float(arguments.get("latest", "inf"))
    if arguments.get("inclusive") in ("1", "true"):
        return oldest <= float(message["ts"]) <= latest
    return oldest < float(message["ts"]) < latest
