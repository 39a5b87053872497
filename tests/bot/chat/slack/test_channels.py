import pytest

from bot.chat.slack.channels import is_watched
from tests.bot.chat.slack.phrases import RAISE, RAISED, UPGRADE, UPGRADED
from tests.fakes.slack import ALICE
from tests.fakes.slack_api import BOT


@pytest.mark.parametrize(
    ("listed", "watched"),
    [
        ({"name": "infra"}, True),
        ({"name": "team-db"}, True),
        ({"id": "C9"}, True),
        ({"name": "infrastructure"}, False),
        ({"topic": {"value": "On call: Bo. #Infra"}}, True),
        ({"topic": {"value": "<#C7|infra>"}}, True),
        ({"topic": {"value": "<#C1>"}}, True),
        ({"topic": {"value": "<#C1|>"}}, True),
        ({"topic": {"value": "#infra-social, infra, <https://wiki.example/page#infra>"}}, False),
        ({"topic": None}, False),
        ({"name": "infra", "is_archived": True}, False),
        ({"name": "infra", "is_member": False}, False),
        ({"name": "team-a--b", "is_mpim": True}, False),
    ],
)
def test_what_is_watched(listed, watched):
    listed = {"id": "C2", "name": "chat", **listed}
    assert is_watched(listed, ("infra", "team-*", "C9"), {"C1": "infra"}) is watched


def test_renames_topics_invitations_and_removals_are_followed(bot, slack, infra):
    random, ops = slack.add_channel("random"), slack.add_channel("ops", members=[ALICE])
    slack.page_size = 1
    bot.start()
    assert bot.watched() == ["infra"]
    slack.rename(infra, "old").wait()
    slack.say(infra, RAISE).wait()
    assert (bot.watched(), bot.tags()) == ([], [])

    slack.channels[random]["topic"]["value"] = "#ops"
    slack.say(random, "set the channel topic: #ops", subtype="channel_topic")
    slack.invite(ops)
    slack.say(ops, UPGRADE).wait()
    assert (bot.watched(), bot.tags()) == (["ops", "random"], [UPGRADED])

    slack.members[ops].remove(BOT)
    slack.event({"type": "channel_left", "channel": ops}).wait()
    assert bot.watched() == ["random"]


def test_a_channel_first_met_in_a_message_is_looked_up(bot, slack):
    bot.start()
    slack.say(slack.add_channel("ops"), RAISE).wait()
    assert bot.tags() == [RAISED]


def test_a_deletion_still_erases_once_the_channel_is_not_watched(bot, slack, infra):
    bot.start()
    ts = slack.say(infra, RAISE).ts
    slack.rename(infra, "old").wait()
    assert bot.tags() == [RAISED]
    slack.delete(infra, ts).wait()
    assert bot.tags() == []


@pytest.mark.parametrize("sign", ["notice", "next message", "nothing", "bot gone", "no scope"])
def test_a_channel_turned_private_takes_its_intents_with_it(bot, slack, infra, sign):
    bot.start(pace={"channel_refresh": 300 if sign in ("notice", "next message") else 0})
    slack.say(infra, RAISE).wait()
    assert bot.intents()[0].channel.shared
    slack.channels[infra]["is_private"] = True
    if sign == "notice":
        slack.failures["conversations.info"] = 503
        slack.say(infra, "made this channel private", subtype="channel_convert_to_private")
    elif sign == "next message":
        slack.say(infra, "hello")
    elif sign == "bot gone":
        slack.members[infra].remove(BOT)
    elif sign == "no scope":
        slack.scopes -= {"groups:read", "groups:history"}
    bot.wait(lambda: bot.intents()[0].channel.private)
    assert not bot.intents()[0].channel.shared


def test_a_private_channel_is_shared_only_by_opt_in(bot, slack):
    for name in ("ops", "ops-open"):
        slack.say(slack.add_channel(name, private=True), RAISE, deliver=False)
    bot.start(channels=["ops*"], share_private=["ops-open"])
    shared = {intent.channel.name: intent.channel.shared for intent in bot.intents()}
    assert shared == {"ops": False, "ops-open": True}


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("is_heard", [True, False])
def test_everything_follows_a_channel_to_its_new_id(bot, slack, links, is_heard):
    old = slack.add_channel("vault", private=True)
    settings = {"channels": [old], "share_private": [old], "links": links}
    bot.start(**settings)
    said = slack.say(old, RAISE).wait().ts
    [before] = bot.intents()
    slack.ask("pause 1h", channel=old)
    slack.say(old, UPGRADE).wait()

    if not is_heard:
        bot.stop()
    with bot.catching_up():
        new = slack.share(old, deliver=is_heard)
        if not is_heard:
            bot.start(**settings)

    [after] = bot.intents()
    assert (after.id, after.channel.id, after.channel.shared) == (before.id, new, True)
    assert [each.id for each in bot.store.channels.known(watched_only=True)] == [new]
    slack.delete(new, said).wait()
    assert bot.tags() == []
