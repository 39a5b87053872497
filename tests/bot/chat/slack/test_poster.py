import json
from datetime import timedelta

import pytest

from bot.chat.slack.door import make_poster
from bot.resources import Resources
from bot.services.chat.door import NotDeliveredError
from bot.services.reports.report import Button, Line, Report, Section
from intents.errors import AnchorsError
from intents.model import Channel, utc_now
from tests.fakes.slack import ALICE, BOT, FakeSlack
from tests.fakes.slack_blocks import controls

DIGEST = Report("Digest")
IMAGE = "services:\n  db:\n    image: postgres:15\n"


@pytest.fixture
def resources(slack, repository):
    with Resources(None) as opened:
        yield opened


@pytest.fixture
def channel(infra):
    return Channel(platform="slack", id=infra, name="infra")


def poster_of(resources):
    return make_poster(resources.settings, resources.store, resources.clock)


def test_a_long_digest_is_posted_whole_through_a_rate_limit(slack, resources, channel):
    lines = tuple(Line((f"line {n}",), (Button("Keep", f"keep {n}"),)) for n in range(70))
    poster = poster_of(resources)
    slack.limit("chat.postMessage")
    for page in poster.pages(Report("Digest", (Section("shop", lines),))):
        poster.post(channel, page)
    commands = [control["value"] for post in slack.posts for control in controls(post)]
    assert commands == [f"keep {n}" for n in range(70)]
    assert slack.impatient_calls == 0


def test_channels_are_discovered_without_a_daemon(slack, resources, channel):
    slack.add_channel("random")
    poster_of(resources).discover_channels()
    assert resources.store.channels.known(watched_only=True) == [channel]


@pytest.mark.parametrize("flag", ["is_ext_shared", "is_pending_ext_shared"])
def test_a_channel_shared_with_outsiders_gets_nothing(slack, resources, channel, flag):
    slack.channels[channel.id][flag] = True
    with pytest.raises(NotDeliveredError, match="shared with another organisation"):
        poster_of(resources).post(channel, DIGEST)
    assert slack.posts == []


@pytest.mark.parametrize(
    ("method", "failure", "safe_to_repeat"),
    [
        ("conversations.info", 500, True),
        ("chat.postMessage", "not_in_channel", True),
        ("chat.postMessage", "internal_error", False),
        ("chat.postMessage", 502, False),
    ],
)
def test_a_failure_says_whether_to_repeat(
    slack, resources, channel, method, failure, safe_to_repeat
):
    slack.failures[method] = failure
    with pytest.raises(AnchorsError, match=method) as caught:
        poster_of(resources).post(channel, DIGEST)
    assert isinstance(caught.value, NotDeliveredError) is safe_to_repeat
    assert slack.calls[method] == 1


def test_a_long_rate_limit_is_not_waited_for(slack, resources, channel):
    slack.limit("chat.postMessage", retry_after=600)
    with pytest.raises(NotDeliveredError, match="ratelimited"):
        poster_of(resources).post(channel, DIGEST)


def test_slack_being_unreachable_delivers_nothing(repository, monkeypatch, channel):
    with FakeSlack() as gone:
        monkeypatch.setenv("ANCHORS_SLACK__API_URL", gone.environment["ANCHORS_SLACK__API_URL"])
    with pytest.raises(NotDeliveredError, match="unreachable"):
        poster_of(Resources(None)).post(channel, DIGEST)


@pytest.mark.parametrize(
    ("reader", "cause"),
    [
        ({}, None),
        ({"is_restricted": True, "deleted": True}, None),
        ({"is_restricted": True}, "it has a guest"),
        ({"is_ultra_restricted": True}, "it has a guest"),
        ({"team_id": "T0SISTER"}, "another workspace"),
        (None, "could not be checked"),
    ],
)
def test_other_channels_tags_are_withheld_where_a_guest_reads(
    slack, infra, repository, anchors, monkeypatch, reader, cause
):
    slack.page_size = 1
    slack.users[slack.add_user("U9LAST")] |= reader or {}
    ops = slack.add_channel("ops", members=(ALICE, BOT, "U9LAST"))
    if reader is None:
        slack.failures["conversations.members"] = "internal_error"
    monkeypatch.setenv("ANCHORS_DIGEST__DESTINATIONS", '[{"channel": "ops", "covers": ["infra"]}]')
    said = [("infra", "kafka"), ("ops", "nginx")]
    lines = (json.dumps({"channel": c, "text": f"let's upgrade {name}"}) for c, name in said)
    anchors("replay", "-", stdin="\n".join(lines))
    sent = anchors("digest", "--send")
    posted = json.dumps([post for post in slack.posts if post["channel"] == ops])
    assert "upgrade-nginx" in posted
    assert ("upgrade-kafka" in posted) == (cause is None)
    assert cause in sent.stderr if cause else sent.stderr == ""
    checked = anchors("doctor", exit_code=int(bool(cause))).stdout
    assert ("FAIL  digest for #ops" in checked) == bool(cause)


@pytest.mark.parametrize("reader", ["member", "guest", "unknown"])
def test_a_guest_reads_nothing_of_the_repository(
    slack, infra, repository, anchors, monkeypatch, reader
):
    slack.members[infra].add(slack.add_user("U9LAST", guest=reader == "guest"))
    if reader == "unknown":
        slack.failures["conversations.members"] = "internal_error"
    earlier, pool = utc_now() - timedelta(days=2), "redis:\n  pool_size: {}\n"
    files = {"config.yaml": pool.format(10), "compose.yaml": IMAGE}
    repository.commit("Configure", files, at=earlier)
    said = ("raise the redis pool", "remove kafka", "upgrade postgres")
    lines = (json.dumps({"channel": "infra", "text": f"let's {each}"}) for each in said)
    anchors("replay", "-", stdin="\n".join(lines))
    repository.branch("takeover")
    repository.commit("Tidy", {"config.yaml": pool.format(4)}, at=utc_now())
    commit = repository.git("rev-parse", "HEAD")[:7]
    anchors("sync")
    anchors("digest", "--send")

    posted = json.dumps(slack.posts)
    assert all(each in posted for each in ("increase-redis-pool", "goes against", "remove-kafka"))
    ours = ("config.yaml", "compose.yaml", "takeover", "shop", commit)
    assert [each for each in ours if each in posted] == list(ours) * (reader == "member")
    assert ("are left out" in posted) == (reader != "member")
