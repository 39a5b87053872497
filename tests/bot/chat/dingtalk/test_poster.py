import socket

import pytest

from bot.chat.dingtalk import api
from bot.chat.dingtalk.door import make_poster
from bot.resources import Resources
from bot.services.chat.door import NotDeliveredError
from bot.services.reports.report import Button, CodeSpan, Line, Report, Section
from bot.settings import Settings
from intents.errors import AnchorsError
from intents.model import Channel
from tests.fakes.dingtalk import GROUP, GROUP_SEND, TOKEN

CHANNEL = Channel(platform="dingtalk", id=GROUP, name="infra")
REPORT = Report("Silent decisions")


@pytest.fixture
def resources(repository, clock):
    settings = Settings(dingtalk={"groups": [GROUP, "cider lovers"]})
    with Resources(None, settings=settings, clock=clock) as opened:
        yield opened


@pytest.fixture
def poster(dingtalk, resources, monkeypatch):
    monkeypatch.setattr(api, "THROTTLED_PAUSES_SECONDS", (0, 0))
    return make_poster(resources.settings, resources.store, resources.clock)


def test_groups_listed_by_id_are_known_without_a_daemon(poster, resources):
    poster.discover_channels()

    assert [group.id for group in resources.store.channels.known(watched_only=True)] == [GROUP]


def test_the_token_is_reused_until_shortly_before_it_expires(poster, dingtalk, clock):
    counts = []
    for minutes in (0, 110, 6):
        clock.advance(minutes=minutes)
        poster.post(CHANNEL, REPORT)
        counts.append(len(dingtalk.tokens))

    assert counts == [1, 1, 2]
    assert [(post.target, post.text) for post in dingtalk.posts] == [
        (GROUP, "⚓ Silent decisions")
    ] * 3


def test_a_revoked_token_is_replaced(poster, dingtalk):
    poster.post(CHANNEL, REPORT)
    dingtalk.tokens.clear()

    poster.post(CHANNEL, REPORT)

    assert len(dingtalk.posts) == 2


def test_throttling_is_waited_out_but_not_for_ever(poster, dingtalk):
    dingtalk.fail(GROUP_SEND, 429, "")
    dingtalk.fail(GROUP_SEND, 400, {"code": "send.too.fast"})
    poster.post(CHANNEL, REPORT)
    for _ in range(3):
        dingtalk.fail(GROUP_SEND, 403, {"code": "Forbidden.AccessDenied.QpsLimitForApi"})

    with pytest.raises(NotDeliveredError, match="QpsLimit"):
        poster.post(CHANNEL, REPORT)
    assert len(dingtalk.posts) == 1


@pytest.mark.parametrize(
    ("path", "status", "body", "cause", "is_safe_to_repeat"),
    [
        (GROUP_SEND, 200, {"errcode": 300001, "errmsg": "private"}, "300001", True),
        (GROUP_SEND, 200, {"code": "group.disbanded", "message": "private"}, "disbanded", True),
        (GROUP_SEND, 200, {"success": False}, "refused", True),
        (GROUP_SEND, 400, {"code": "private words"}, "HTTP 400", True),
        (GROUP_SEND, 400, {"code": "invalidParameter.robotCode.notExsit"}, "add the robot", True),
        (GROUP_SEND, 400, {"code": "unknown.send.result"}, "no clear answer", False),
        (GROUP_SEND, 200, "<html>private</html>", "no clear answer", False),
        (GROUP_SEND, 502, "", "HTTP 502", False),
        (GROUP_SEND, None, "", "did not answer", False),
        (TOKEN, 502, "", "HTTP 502", True),
        (TOKEN, 200, {}, "no access token", True),
        (TOKEN, 400, {"code": "invalidClientIdOrSecret"}, "DINGTALK_CLIENT_SECRET", True),
    ],
)
def test_a_failure_says_whether_it_may_have_been_posted(
    poster, dingtalk, path, status, body, cause, is_safe_to_repeat
):
    dingtalk.fail(path, status, body)

    with pytest.raises(AnchorsError, match=cause) as raised:
        poster.post(CHANNEL, REPORT)

    assert isinstance(raised.value, NotDeliveredError) is is_safe_to_repeat
    assert "private" not in str(raised.value)
    assert dingtalk.posts == []


def test_an_unreachable_endpoint_is_safe_to_try_again(dingtalk, resources, monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        port = unanswered.getsockname()[1]
        monkeypatch.setenv("DINGTALK_OPENAPI_ENDPOINT", f"http://127.0.0.1:{port}")

        with pytest.raises(NotDeliveredError, match="cannot reach DingTalk"):
            make_poster(resources.settings, resources.store, resources.clock).post(CHANNEL, REPORT)


@pytest.mark.parametrize("filler", ["tag", "连接池" * 30, "🔧" * 95])
def test_a_long_digest_arrives_whole_in_pages_that_fit(poster, dingtalk, filler):
    lines = [
        Line(
            (CodeSpan(f"{filler}-{n}"),), (Button("Keep", f"keep {n}"), Button("Drop", f"drop {n}"))
        )
        for n in range(100)
    ]

    for page in poster.pages(Report("Silent", (Section("shop", tuple(lines)),))):
        poster.post(CHANNEL, page)

    everything = "".join(post.text for post in dingtalk.posts)
    assert [everything.count(f"**{filler}-{n}**") for n in range(100)] == [1] * 100
    assert 1 < len(dingtalk.posts) < 10
