"""The DingTalk door over the real services, in this process."""

from contextlib import ExitStack

from bot.chat.dingtalk.door import make_door
from bot.resources import Resources
from bot.services.chat.capture import Capture
from bot.services.chat.capture_worker import CaptureWorker
from bot.services.chat.commands import Commands
from bot.services.chat.door import ChatServices
from bot.services.chat.listening import Listening
from bot.services.chat.understanding import Understanding
from bot.settings import Settings
from bot.wiring import make_catalog
from intents.model import CHAT_LIFETIME
from intents.store.queries import Scope

BRANCH = "feat/session_store"
DECISION = "把 redis 连接池调大到 50"
TAG = "increase-redis-pool"
OTHER_DECISION = "let's upgrade postgres to 16"
OTHER_TAG = "upgrade-postgres"


class Robot:
    def __init__(self, **settings):
        self._parts = ExitStack()
        resources = Resources(None, settings=Settings(**settings), owns_schema=True)
        self.resources = self._parts.enter_context(resources)
        resources.require_repositories()
        self.store = resources.store
        loaded, clock = resources.settings, resources.clock
        catalog = make_catalog(resources)
        catalog.refresh()
        worker = CaptureWorker(
            Capture(resources.store, resources.clock, catalog), catalog.refresh_branches
        )
        self._parts.callback(worker.stop)
        commands = Commands(self.store, clock, catalog, loaded.maintainers)
        self.services = ChatServices(
            loaded,
            self.store,
            clock,
            worker,
            commands,
            Understanding(self.store, clock, catalog, commands),
            Listening(self.store, clock, loaded.share_private),
        )

    def start(self):
        door = make_door(self.services)
        door.start()
        self._parts.callback(door.stop)
        return self

    def stop(self):
        self._parts.close()

    def intents(self):
        return self.store.queries.every(Scope(), self.resources.clock())

    def tags(self):
        return sorted(intent.tag for intent in self.intents())

    def shared_tags(self):
        """Those that packs, the API and pull requests get."""
        briefing = self.store.queries.briefing("shop", BRANCH, self.resources.clock())
        return sorted(intent.tag for intent in briefing.intents)

    def watched(self):
        return {group.id: group.name for group in self.store.channels.known(watched_only=True)}

    def problem(self, source="dingtalk"):
        condition = self.store.health.conditions().get(source)
        return condition.problem if condition else "not started"

    def gaps(self):
        return self.store.health.gaps_since(self.resources.clock() - CHAT_LIFETIME)
