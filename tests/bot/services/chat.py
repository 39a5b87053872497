"""A team's chat, fed straight into the services over a real repository and store."""

from contextlib import ExitStack
from itertools import count

from bot.resources import Resources
from bot.services.chat.caller import Caller
from bot.services.chat.capture import Capture
from bot.services.chat.commands import Commands
from bot.services.chat.events import Deletion, Message, ThumbsUp
from bot.services.reports.report import plain_text
from bot.settings import Settings
from bot.wiring import make_catalog
from intents.model import Channel, Pointer
from intents.store.queries import Scope

INFRA = Channel(platform="slack", id="C1", name="infra")
OPS = Channel(platform="slack", id="C2", name="ops")
SECRET = Channel(platform="slack", id="G3", name="security", private=True, shared=False)
RAISE = "let's raise the redis pool"
LOWER = "let's lower the redis pool"


class Chat(ExitStack):
    def __init__(self, repository, store_url, clock):
        super().__init__()
        self.git, self.clock, self._store_url = repository, clock, store_url
        self._ids = count(1)
        self.restart()

    def restart(self, **settings):
        """Forget everything that is not in the store."""
        self.close()
        loaded = Settings(store=self._store_url, maintainers=["BOSS"], **settings)
        resources = Resources(None, settings=loaded, clock=self.clock, owns_schema=True)
        self.resources = self.enter_context(resources)
        self.store = resources.store
        resources.require_repositories()
        for channel in (INFRA, OPS, SECRET):
            self.store.channels.save(channel, watched=True)
        self.catalog = make_catalog(resources)
        self.catalog.refresh()
        self.capture = Capture(resources.store, resources.clock, self.catalog)

    def write(self, text, *, author="U1", channel=INFRA, thread=None):
        """A message that has been sent but not yet delivered."""
        number = f"1700000000.{next(self._ids):06}"
        pointer = Pointer(
            channel=channel,
            message=number,
            thread=thread and thread.pointer.message,
            link=f"https://chat.example/{number}",
        )
        sent_at = self.clock.advance(seconds=10)
        return Message(pointer=pointer, text=text, sent_at=sent_at, author=author)

    def say(self, text, **details):
        message = self.write(text, **details)
        self.capture.handle(message)
        return message

    def edited(self, message, text):
        return Message(
            pointer=message.pointer,
            text=text,
            sent_at=message.sent_at,
            author=message.author,
            edited_at=self.clock.advance(seconds=10),
        )

    def edit(self, message, text):
        return self.capture.handle(self.edited(message, text))

    def delete(self, message):
        return self.capture.handle(Deletion(pointer=message.pointer))

    def thumb(self, message, author="U2"):
        at = self.clock.advance(seconds=10)
        return self.capture.handle(ThumbsUp(pointer=message.pointer, author=author, at=at))

    def reply(self, text, *, user="U1", member_of=(INFRA,), channel=INFRA, language="en"):
        self.clock.advance(seconds=1)
        caller = Caller(
            platform="slack",
            user=user,
            channels=frozenset(each.key for each in member_of),
            channel=channel,
            language=language,
        )
        maintainers = self.resources.settings.maintainers
        return Commands(self.store, self.clock, self.catalog, maintainers).run(caller, text)

    def command(self, text, **details):
        return plain_text(self.reply(text, **details).report)

    def intents(self):
        return self.store.queries.every(Scope(), self.clock())

    def states(self):
        return [(intent.tag, intent.state) for intent in self.intents()]

    def places(self):
        return [(i.repository, i.branch, i.branch_rule) for i in self.intents()]

    def pack(self, branch="feat/session"):
        return [i.tag for i in self.store.queries.briefing("shop", branch, self.clock()).intents]
