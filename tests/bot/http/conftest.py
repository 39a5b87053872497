import httpx
import pytest

from bot.http.api import make_application
from bot.http.server import serving
from bot.resources import Resources
from bot.services.operations.api_access import create_token
from bot.services.operations.vitals import DaemonRole, Vitals
from bot.settings import Settings
from intents.model import Action, Captured, Channel, Decision, Pointer, chat_intent

INFRA = Channel(platform="slack", id="C1", name="infra")


class Api:
    """The daemon's HTTP side in this process, over a store with two repositories."""

    def __init__(self, resources, vitals, url):
        self.resources, self.vitals, self.url = resources, vitals, url
        self.token = create_token(resources.store, [], "laptop", [], resources.clock())

    def decide(self, subject, repository="shop", branch=None, channel=INFRA, **traits):
        now = self.resources.clock()
        decision = Decision(Action.INCREASE, (subject,), **traits)
        intent = chat_intent(decision, now, repository=repository, branch=branch, channel=channel)
        pointer = Pointer(channel=channel, message=subject)
        self.resources.store.messages.record(
            pointer, [Captured(intent, pointer)], sent_at=now, edited_at=None, now=now
        )

    def ask(self, token=None, **query):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        return httpx.get(f"{self.url}/v1/briefing", params=query, headers=headers)

    def tags(self, token=None, **query):
        return {intent["tag"] for intent in self.ask(token, **query).json()["intents"]}


@pytest.fixture
def api(store_url, repository, clock):
    with Resources(
        None, settings=Settings(store=store_url), clock=clock, owns_schema=True
    ) as space:
        space.store.team.register_repository("shop", "git.example.com/acme/shop")
        space.store.team.register_repository("billing", "git.example.com/acme/payments")
        vitals = Vitals(space.store, clock, lambda: ["shop"], ("slack",))
        vitals.role = DaemonRole.ACTIVE
        with serving(make_application(space.store, clock, vitals), "127.0.0.1", 0) as url:
            yield Api(space, vitals, url)
