"""A loopback Slack: the Web API, Socket Mode, and what people do in a workspace.

with FakeSlack() as slack:       # start the bot with slack.environment
    infra = slack.add_channel("infra")
    slack.wait_until_connected()
    said = slack.say(infra, "let's raise the redis pool").wait()    # .ts, .latency
    status = slack.ask("status")
    reply = slack.press(slack.reply_to(ALICE), "Right")             # as it is drawn again
    home = slack.press(slack.open_home(BOB), "Another key", BOB, typed="pool")

Faults: drop_sockets, silence_sockets, ask_to_reconnect, sockets.loses_events, limit (429),
failures, delays and scopes.
"""

import asyncio
import json
import threading
from contextlib import suppress

from aiohttp import web

from tests.daemon import PATIENCE_SECONDS, eventually
from tests.fakes.slack_api import APP_TOKEN, BOT, BOT_TOKEN, MANIFEST, OTHER_TEAM, TEAM, WebApi
from tests.fakes.slack_blocks import control, offered, refusal, shown
from tests.fakes.slack_socket import Delivery, Sockets

ALICE, BOB = "U0ALICE", "U0BOB"
_SUBSCRIBED = MANIFEST["settings"]["event_subscriptions"]["bot_events"]


class FakeSlack(WebApi):
    def __init__(self):
        super().__init__()
        self.sockets = Sockets()
        self._answerable = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        for user in (BOT, ALICE, BOB):
            self.add_user(user)

    def __enter__(self):
        self._thread.start()
        self._run(self._start())
        return self

    def __exit__(self, *_):
        self._run(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def environment(self):
        return {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "ANCHORS_SLACK__API_URL": f"http://{self.address}/api/",
        }

    def add_user(self, user, *, guest=False, external=False):
        team = OTHER_TEAM if external else TEAM
        self.users[user] = {"id": user, "team_id": team, "is_restricted": guest}
        return user

    def add_channel(self, name, *, members=(ALICE, BOB, BOT), private=False, topic="", **more):
        channel = f"C{len(self.channels) + 1:08}"
        flags = {"is_private": private, "is_archived": False, "is_ext_shared": False}
        self.members[channel] = set(members)
        self.channels[channel] = {"id": channel, "name": name, "topic": {"value": topic}}
        self.channels[channel] |= flags | more
        return channel

    def say(self, channel, text, user=ALICE, *, thread=None, at=None, deliver=True, **more):
        """With deliver=False, here and below, it is in history but no event is sent."""
        ts = self.timestamp(at)
        message = {"type": "message", "user": user, "text": text, "ts": ts}
        message |= {"team": self.users[user]["team_id"], **more}
        if thread:
            message["thread_ts"] = thread
            parent = self.messages[channel][thread]
            replies = parent.get("reply_count", 0) + 1
            parent |= {"thread_ts": thread, "reply_count": replies, "latest_reply": ts}
        self.messages[channel][ts] = message
        return self._message_event(channel, message, ts, deliver)

    def edit(self, channel, ts, text, *, deliver=True):
        before, now = self.messages[channel][ts], self.timestamp()
        edited = {"user": before["user"], "ts": f"{now.partition('.')[0]}.000000"}
        return self._change(channel, {**before, "text": text, "edited": edited}, now, deliver)

    def delete(self, channel, ts, *, deliver=True):
        before = self.messages[channel][ts]
        if before.get("reply_count"):
            stone = {"subtype": "tombstone", "user": "USLACKBOT", "text": "This was deleted."}
            return self._change(channel, before | stone, self.timestamp(), deliver)
        del self.messages[channel][ts]
        event = {"subtype": "message_deleted", "deleted_ts": ts, "previous_message": before}
        return self._message_event(channel, {**event, "ts": self.timestamp()}, ts, deliver)

    def react(self, channel, ts, name="+1", user=BOB, *, deliver=True):
        self.add_reaction(channel, ts, name, user)
        item = {"type": "message", "channel": channel, "ts": ts}
        event = {"type": "reaction_added", "user": user, "reaction": name, "item": item}
        return self.event({**event, "event_ts": self.timestamp()}) if deliver else None

    def invite(self, channel, user=BOT):
        self.members[channel].add(user)
        return self.event({"type": "member_joined_channel", "user": user, "channel": channel})

    def rename(self, channel, name):
        self.channels[channel]["name"] = name
        return self.event({"type": "channel_rename", "channel": {"id": channel, "name": name}})

    def share(self, channel, *, deliver=True):
        """A private channel gets a new id when it is offered to another organisation."""
        new = f"C9{channel[2:]}"
        for by_channel in (self.channels, self.members, self.messages):
            by_channel[new] = by_channel.pop(channel)
        self.channels[new] |= {"id": new, "is_pending_ext_shared": True}
        if deliver:
            ids = {"old_channel_id": channel, "new_channel_id": new}
            self.event({"type": "channel_id_changed", **ids}).wait()
        return new

    def event(self, event, *, first_attempt=0):
        """Any event. Each call has a new event_id, as Slack's duplicates do."""
        return self.deliver(self._envelope(event), first_attempt)

    def command(self, text, user=ALICE, channel="D0DIRECT"):
        payload = {"command": "/anchors", "text": text, "user_id": user, "channel_id": channel}
        team = self.users.get(user, {}).get("team_id", TEAM)
        return self._deliver_answerable("slash_commands", {**payload, "team_id": team})

    def ask(self, text, user=ALICE, channel="D0DIRECT"):
        """The words of the first answer to a command."""
        answer = self.command(text, user, channel).answer()
        assert answer["response_type"] == "ephemeral"
        assert refusal(answer) is None
        return shown(answer)

    def click(self, control, user=ALICE, channel="D0DIRECT", *, option=0, ephemeral=False):
        """Press one of slack_blocks.controls(message)."""
        container = {"type": "message", "channel_id": channel, "is_ephemeral": ephemeral}
        payload = self._action(control, user, option)
        payload |= {"container": container, "channel": {"id": channel}}
        return self._deliver_answerable("interactive", payload)

    def search(self, control, typed="", user=ALICE):
        """The options that a menu shows for these letters."""
        payload = self._from(user, "block_suggestion") | {"value": typed}
        payload |= {name: control[name] for name in ("action_id", "block_id")}
        return offered(self.deliver(Delivery("interactive", payload)).answer())

    def press(self, surface, label, user=ALICE, *, typed="", option=0):
        """Use a control of an ephemeral message or of App Home, and give what is then shown."""
        pressed = control(surface, label)
        if pressed["type"] == "external_select":
            pressed["options"] = self.search(pressed, typed, user)
        if surface.get("type") != "home":
            channel = surface["channel"]
            answer = self.click(pressed, user, channel, option=option, ephemeral=True).answer()
            return {**answer, "channel": channel}
        # It comes with no channel and no response URL.
        payload = self._action(pressed, user, option) | {"container": {"type": "view"}}
        return self._next_home(user, Delivery("interactive", {**payload, "view": surface}))

    def reply_to(self, user):
        """Wait for an ephemeral message that this person sees, and take it off `ephemerals`."""
        found = eventually(lambda: [each for each in self.ephemerals if each["user"] == user])
        self.ephemerals.remove(found[0])
        return found[0]

    def open_home(self, user=ALICE):
        assert "app_home_opened" in _SUBSCRIBED
        event = {"type": "app_home_opened", "user": user, "channel": "D0DIRECT", "tab": "home"}
        return self._next_home(user, self._envelope(event))

    def leave(self, channel, user):
        assert "member_left_channel" in _SUBSCRIBED
        self.members[channel].remove(user)
        return self.event({"type": "member_left_channel", "user": user, "channel": channel})

    def deliver(self, delivery, first_attempt=0):
        asyncio.run_coroutine_threadsafe(self.sockets.deliver(delivery, first_attempt), self._loop)
        return delivery

    def send_frame(self, frame):
        self._run(self.sockets.send(frame))

    def wait_until_connected(self, *, times=1, seconds=20):
        """Until that many connections have been made in all, and one is open."""
        sockets = self.sockets
        eventually(lambda: sockets.connections_made >= times and sockets.connected, seconds)

    def drop_sockets(self):
        self._run(self.sockets.drop())

    def silence_sockets(self):
        """The open sockets stay open, and send nothing more: not even a pong."""
        self._run(self.sockets.silence())

    def ask_to_reconnect(self):
        self.send_frame(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def _envelope(self, event):
        body = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{self.timestamp()}"}
        return Delivery("events_api", {**body, "event": event})

    def _from(self, user, kind):
        person = {"id": user, "team_id": self.users[user]["team_id"]}
        return {"type": kind, "team": {"id": TEAM}, "user": person}

    def _action(self, control, user, option):
        chosen = {"selected_option": control["options"][option]} if "options" in control else {}
        action = {**control, **chosen, "action_ts": self.timestamp()}
        return self._from(user, "block_actions") | {"actions": [action]}

    def _next_home(self, user, delivery):
        before = self.homes.get(user)
        self.deliver(delivery).wait()
        eventually(lambda: self.homes.get(user) is not before)
        return self.homes[user]

    def _change(self, channel, message, now, deliver):
        before, self.messages[channel][message["ts"]] = (
            self.messages[channel][message["ts"]],
            message,
        )
        event = {"subtype": "message_changed", "message": message, "previous_message": before}
        return self._message_event(channel, {**event, "ts": now}, message["ts"], deliver)

    def _message_event(self, channel, fields, ts, deliver):
        kind = "group" if self.channels[channel]["is_private"] else "channel"
        event = {"type": "message", "channel": channel, "channel_type": kind, **fields}
        heard = deliver and BOT in self.members[channel] and f"message.{kind}s" in _SUBSCRIBED
        delivery = self.event(event) if heard else Delivery("events_api", {"event": event})
        delivery.ts = ts
        return delivery

    def _deliver_answerable(self, kind, payload):
        url = f"http://{self.address}/respond/{len(self._answerable)}"
        self._answerable.append(delivery := Delivery(kind, {**payload, "response_url": url}))
        return self.deliver(delivery)

    async def _respond(self, request):
        delivery, message = (
            self._answerable[int(request.match_info["number"])],
            await request.json(),
        )
        if error := "used_url" if len(delivery.answers) >= 5 else refusal(message):
            return web.Response(status=400, text=error)
        delivery.answers.append(message)
        return web.Response(text="ok")

    def _apps_connections_open(self, _):
        return {"url": f"ws://{self.address}/link?ticket={self.sockets.issue_ticket()}"}

    async def _start(self):
        application = web.Application()
        application.router.add_route("*", "/api/{method}", self.handle_call)
        application.router.add_post("/respond/{number}", self._respond)
        application.router.add_get("/link", self.sockets.handle_socket)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"

    async def _stop(self):
        await self.sockets.drop()
        await self._runner.cleanup()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
            with suppress(asyncio.CancelledError, ConnectionError):
                await task

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(PATIENCE_SECONDS)
