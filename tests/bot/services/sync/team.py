"""A team with a repository, a store and a clock, as the sync scenarios need it."""

from bot.resources import Resources
from bot.settings import Settings
from bot.wiring import sync_all
from intents.model import CHAT_LIFETIME, BranchRule, Channel, Intent, Source, State
from intents.store.queries import Scope
from tests.intents.merge.test_agreement import decision

INFRA = Channel(platform="slack", id="C1", name="infra")
RAISE_POOL = "Increase the redis pool size"
POOL_FILE = {"redis-client.js": "pool = 50\n"}


class Team:
    def __init__(self, repository, store_url, clock):
        self.git = repository
        self.clock = clock
        self.resources = None
        self._store_url = store_url
        self.configure(path=repository.path)

    def configure(self, *others, terms=None, **entry):
        self.close()
        settings = Settings(
            store=self._store_url,
            terms=terms or {},
            data_directory=self.git.path.parent / "data",
            repositories=[*others, {"name": "shop", **entry}],
        )
        self.resources = Resources(None, settings=settings, clock=self.clock, owns_schema=True)

    def close(self):
        if self.resources:
            self.resources.__exit__()

    @property
    def store(self):
        return self.resources.store

    def decide(self, words="increase redis pool", branch=None, **changes):
        now = self.clock.advance(minutes=1)
        values = {
            "decision": decision(words),
            "source": Source.CHAT,
            "repository": "shop",
            "state": State.PENDING,
            "decided_at": now,
            "expires_at": now + CHAT_LIFETIME,
            "branch": branch,
            "branch_rule": branch and BranchRule.NAMED,
            "channel": INFRA,
        }
        return self.store.corrections.add(Intent(**values | changes), now)

    def commit(self, message, files=None):
        return self.git.commit(message, files, at=self.clock.advance(minutes=1))

    def run(self, *arguments):
        return self.git.git(*arguments, at=self.clock.advance(minutes=1))

    def start(self, branch, message="Fix typo in the notes", files=None):
        """Make a branch with one commit, and return to main."""
        self.git.branch(branch, "main")
        commit = self.commit(message, files or {f"{branch}.txt": message})
        self.git.switch("main")
        return commit

    def commit_on(self, branch, message, files=None):
        self.git.switch(branch)
        commit = self.commit(message, files)
        self.git.switch("main")
        return commit

    def sync(self):
        """Sync twice, and check that the second run changes nothing."""
        self.clock.advance(seconds=1)
        outcome = self.sync_once()
        assert outcome.problem is None
        before = self.intents()
        assert self.sync_once().problem is None
        assert self.intents() == before
        return outcome.tally

    def sync_once(self):
        return sync_all(self.resources)[-1]

    def intents(self, *sources, branch=None):
        scope = Scope(repository="shop", branch=branch, sources=sources or None)
        return self.store.queries.every(scope, self.clock())

    def tags(self, *sources, branch=None):
        """Those in force."""
        found = self.intents(*sources, branch=branch)
        return {intent.tag for intent in found if intent.state is State.RECORDED}

    def told(self, branch):
        """The ids of the chat intents in the branch's briefing."""
        briefing = self.store.queries.briefing("shop", branch, self.clock())
        return {intent.id for intent in briefing.intents if intent.source is Source.CHAT}

    def now(self, intent):
        return next(each for each in self.intents() if each.id == intent.id)
