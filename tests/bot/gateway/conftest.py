import shutil
from contextlib import ExitStack, closing
from datetime import timedelta
from functools import partial

import httpx
import openai
import pytest

from bot.gateway.application import make_application
from bot.gateway.upstream import Upstream
from bot.http.server import serving
from bot.resources import Resources
from bot.services.gateway.review import Review
from bot.services.operations.counts import Counts
from bot.wiring import make_snapshots
from intents.model import Action, BranchRule
from tests.anchors.pack.shop import intent, set_up
from tests.bot.agents.team import decide
from tests.bot.gateway.process import TOKEN
from tests.fakes.model_server import FakeModel
from tests.repository import Repository

QUESTION = [{"role": "user", "content": "Guard the route."}]
GOOD = """Like this:

```ts
// src/routes.ts
import { validateSession } from './middleware/auth'
export const allowed = validateSession('1')
```
"""
INVENTED = GOOD.replace("validateSession", "verifyToken")


class Gateway:
    """In this process, with the official client pointed at it."""

    def __init__(self, resources, url, http):
        self.resources, self.url, self.http = resources, url, http
        self.client = openai.OpenAI(
            base_url=f"{url}/v1", api_key=TOKEN, max_retries=0, http_client=http
        )

    def ask(self, anchors=None, messages=QUESTION, **options):
        extra = {"anchors": anchors} if anchors else {}
        return self.client.chat.completions.create(
            model="small", messages=messages, **{"extra_body": extra} | options
        )

    def refusal(self, anchors=None, **options):
        with pytest.raises(openai.APIStatusError) as raised:
            self.ask(anchors, **options)
        return raised.value

    def post(self, content, path="/v1/chat/completions", token=TOKEN):
        headers = {"Authorization": f"Bearer {token}"}
        return self.http.post(self.url + path, content=content, headers=headers)


def statuses(report):
    return {(entry["kind"], entry["status"]) for entry in report}


@pytest.fixture(scope="session")
def _shop_to_copy(tmp_path_factory):
    return set_up(Repository.create(tmp_path_factory.mktemp("gateway") / "shop")).path


@pytest.fixture
def shop(_shop_to_copy, tmp_path, monkeypatch):
    copy = Repository(shutil.copytree(_shop_to_copy, tmp_path / "shop"))
    monkeypatch.chdir(copy.path)
    return copy


@pytest.fixture
def say(shop, clock):
    """Store a decision that named the branch in chat."""

    def store(action=Action.REMOVE, subjects=("kafka",), **fields):
        times = {"decided_at": clock(), "expires_at": clock() + timedelta(hours=24)}
        return decide(
            shop, intent(action, subjects, branch_rule=BranchRule.NAMED, **times | fields)
        )

    return store


@pytest.fixture
def model():
    with FakeModel().running() as running:
        yield running


@pytest.fixture
def start(model, clock):
    with ExitStack() as stack:

        def started(config=None, upstream=None):
            resources = stack.enter_context(Resources(config, clock=clock))
            snapshots = stack.enter_context(closing(make_snapshots(resources, 3000)))
            server = Upstream(upstream or model.url)
            review = partial(Review, snapshots, Counts(resources.data_directory), clock)
            application = make_application(review, server, TOKEN)
            url = stack.enter_context(serving(application, "127.0.0.1", 0))
            # Loading certificates would cost more than the test.
            http = stack.enter_context(httpx.Client(verify=False, timeout=60))
            return Gateway(resources, url, http)

        yield started


@pytest.fixture
def gateway(shop, start):
    return start()
