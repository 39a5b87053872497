"""Sends digests on a moved clock, and keeps what was posted."""

from datetime import UTC, datetime

from bot.services.digest.schedule import DigestSender
from bot.services.reports.report import plain_text

MONDAY_NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


def sender(chat):
    return DigestSender(chat.resources.settings.digest, chat.store, chat.clock, chat.catalog)


class Outbox:
    """The platforms' own posters are tested against their loopback servers."""

    platform, language = "slack", "en"

    def __init__(self, chat, lines_in_page=50):
        self.chat, self.lines_in_page = chat, lines_in_page
        self.posts, self.commands, self.failures = [], [], []

    def discover_channels(self):
        pass

    def limited_readers(self, channel):
        return ""

    def pages(self, report):
        return report.pages(self.lines_in_page, 10_000)

    def post(self, channel, page):
        if self.failures and (failure := self.failures.pop(0)):
            raise failure
        self.commands += [
            c.command
            for s in page.sections
            for li in s.lines
            for c in li.controls
            if hasattr(c, "command")
        ]
        self.posts.append((channel.name, plain_text(page)))

    def tick(self, **later):
        self.chat.clock.advance(**later)
        self.posts, self.commands = [], []
        sender(self.chat).send_due([self])
        return self.posts

    def now(self):
        self.chat.clock.advance(seconds=1)
        self.posts, self.commands = [], []
        sender(self.chat).send_now([self])
        return dict(self.posts)


def scheduled(chat, start=MONDAY_NOON, **digest):
    chat.clock.now = start
    chat.restart(digest={"timezone": "UTC", **digest})
    outbox = Outbox(chat)
    assert outbox.tick() == []
    return outbox
