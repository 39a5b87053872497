"""An organisation on a loopback forge, followed by one long-lived sync, as in the daemon."""

from contextlib import ExitStack
from datetime import timedelta

import pytest

from bot.cli.checks import all_checks
from bot.resources import Resources
from bot.services.chat.caller import Caller
from bot.services.chat.commands import Commands
from bot.services.reports.report import plain_text
from bot.settings import Settings
from bot.wiring import make_catalog, make_sync
from intents.model import CHAT_LIFETIME, Intent, Source, State
from intents.store.queries import Scope
from tests.bot.services.sync.team import INFRA
from tests.fakes.forge_projects import make_repository
from tests.fakes.github import FakeGitHub
from tests.fakes.gitlab import FakeGitLab
from tests.intents.merge.test_agreement import decision


class Company(ExitStack):
    def __init__(self, forge, folder, store_url):
        super().__init__()
        self.forge, self.clock, self.folder, self._store_url = forge, forge.clock, folder, store_url

    def host(self, path, branches=0):
        place = self.folder / "hosted" / str(len(self.forge.projects))
        at, files = self.clock() - timedelta(days=30), {"README.md": path}
        return self.forge.add(path, make_repository(place, at, files, branches))

    def start(self, *entries):
        """Forget all that is only in memory."""
        self._settings = Settings(
            store=self._store_url,
            data_directory=self.folder / "data",
            repositories=entries or [self.forge.entry()],
        )
        self.resources = self.another_process()
        self.store, self.syncer = self.resources.store, make_sync(self.resources)

    def another_process(self):
        found = {"settings": self._settings, "clock": self.clock, "owns_schema": True}
        return self.enter_context(Resources(None, self.folder, **found))

    def sync(self, minutes=5, seconds=None):
        """The problems, by name. The forge's `requests` are this sync's alone."""
        self.clock.advance(minutes=minutes)
        self.forge.requests.clear()
        return {each.repository: each.problem for each in self.syncer.run(seconds) if each.problem}

    def names(self):
        return sorted(each.name for each in self.resources.repositories)

    def push(self, project, message):
        project.repository.commit(
            message, {"change.txt": message}, at=self.clock.advance(minutes=1)
        )

    def decide(self, repository, words):
        now = self.clock.advance(minutes=1)
        when = {"decided_at": now, "expires_at": now + CHAT_LIFETIME}
        where = {"repository": repository, "channel": INFRA, "source": Source.CHAT}
        intent = Intent(decision=decision(words), state=State.PENDING, **when, **where)
        self.store.corrections.add(intent, now)

    def tags(self, repository):
        found = self.store.queries.every(Scope(repository=repository), self.clock())
        return {intent.tag for intent in found}

    def status(self):
        commands = Commands(self.store, self.clock, make_catalog(self.resources), ())
        operator = Caller(platform="local", user="operator", channels=None)
        return plain_text(commands.run(operator, "status").report)

    def doctor(self):
        """What fails, by subject."""
        return {c.subject: c.detail for c in all_checks(self.another_process()) if not c.ok}


on_github = pytest.mark.parametrize("company", [FakeGitHub], indirect=True, ids=["github"])
on_gitlab = pytest.mark.parametrize("company", [FakeGitLab], indirect=True, ids=["gitlab"])
