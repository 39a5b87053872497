import pytest

from bot.chat.slack.callers import REFUSED, UNVERIFIED
from bot.services.chat.caller import CommandReply
from bot.services.chat.commands import Commands
from bot.services.reports.report import Line, Report, Section
from intents.model import State
from tests.bot.chat.slack.phrases import RAISE, RAISED, UPGRADE, UPGRADED
from tests.fakes.slack import ALICE, BOB
from tests.fakes.slack_api import BOT, OTHER_TEAM
from tests.fakes.slack_blocks import controls, shown
from tests.fakes.slack_socket import Delivery


def test_status_shows_only_channels_that_the_caller_is_in_now(bot, slack, infra):
    ops = slack.add_channel("ops", private=True)
    slack.page_size = 1
    bot.start()
    slack.say(infra, RAISE)
    slack.say(ops, UPGRADE).wait()
    assert UPGRADED in slack.ask("status", BOB)
    slack.members[ops].remove(BOB)
    status = slack.ask("status", BOB)
    assert all(words in status for words in (RAISED, "feat/session", "left", f"/archives/{infra}/"))
    assert UPGRADED not in status
    assert UPGRADED not in slack.ask("status feat/session", ALICE)
    assert slack.posts == []


def test_guests_outsiders_and_strangers_are_refused(bot, slack, infra):
    people = (
        slack.add_user("U0GUEST", guest=True),
        slack.add_user("U0OUT", external=True),
        "U0WHO",
    )
    slack.members[infra].update(people)
    bot.start()
    assert [slack.ask("status", user) for user in people] == [REFUSED] * 3


def test_colleagues_in_another_workspace_of_the_organisation_are_members(bot, slack, infra):
    signed_in = slack._auth_test({})
    slack._auth_test = lambda _: {**signed_in, "enterprise_id": "E1"}
    for user, organisation in ((ALICE, "E1"), (BOB, "E2")):
        slack.users[user]["team_id"] = OTHER_TEAM
        slack.users[user]["enterprise_user"] = {"enterprise_id": organisation}
    bot.start()
    slack.say(infra, UPGRADE, BOB)
    slack.say(infra, RAISE, ALICE).wait()
    assert bot.tags() == [RAISED]
    assert RAISED in slack.ask("status", ALICE)
    assert slack.ask("status", BOB) == REFUSED


@pytest.mark.parametrize("method", ["users.info", "users.conversations"])
def test_a_failed_look_up_refuses(bot, slack, infra, method):
    bot.start()
    slack.say(infra, RAISE).wait()
    slack.failures[method] = 500
    assert slack.ask("status").startswith(UNVERIFIED)


def test_a_slow_answer_is_acknowledged_first_and_sent_after(bot, slack, infra):
    bot.start(pace={"acknowledge_within": 0.05})
    slack.say(infra, RAISE).wait()
    with bot.store_locked():
        asked = slack.command(f"keep {bot.intents()[0].id}").wait()
        assert asked.answers == []
    assert asked.answer()["response_type"] == "ephemeral"
    assert bot.intents()[0].state is State.KEPT


def test_controls_run_as_the_person_who_clicked(bot, slack, infra):
    other = slack.add_user("U0CAROL")
    slack.add_channel("ops", members=[other, BOT])
    bot.start()
    slack.say(infra, RAISE).wait()
    keep, dismiss, move = controls(slack.command("status").answer())
    assert shown(slack.click(dismiss, slack.add_user("U0GUEST", guest=True)).answer()) == REFUSED
    assert RAISED not in shown(slack.click(dismiss, other).answer())
    assert bot.intents()[0].state is State.PENDING

    answer = slack.click({**move, "options": slack.search(move, "ma", BOB)}, BOB).answer()
    assert (answer["response_type"], answer["replace_original"]) == ("ephemeral", False)
    assert bot.intents()[0].branch == "main"
    slack.click(keep, BOB).wait().answer()
    assert bot.intents()[0].state is State.KEPT
    slack.click(dismiss, BOB).answer()
    assert bot.intents()[0].state is State.DISMISSED


@pytest.mark.parametrize("under_another_name", [False, True])
def test_without_a_response_url_of_slacks_the_answer_is_still_private(
    bot, slack, infra, under_another_name
):
    bot.start()
    action = {"type": "button", "action_id": "command-0", "value": "help"}
    click = {"type": "block_actions", "user": {"id": BOB}, "channel": {"id": infra}}
    if under_another_name:
        click["response_url"] = (
            f"http://{slack.address.replace('127.0.0.1', 'localhost')}/respond/0"
        )
    slack.deliver(Delivery("interactive", {**click, "actions": [action]}))
    assert "/anchors status" in shown(slack.reply_to(BOB))
    assert slack.calls["chat.postEphemeral"] == 1


def test_a_standing_rule_is_announced_in_its_channel(bot, slack, infra, repository):
    repository.commit("Configure", {"config.yaml": "redis:\n  pool_size: 10\n"})
    bot.start(maintainers=[ALICE])
    slack.say(infra, RAISE).wait()
    slack.ask(f"keep {RAISED} --standing", BOB)
    assert slack.posts == []
    assert "config.yaml" in slack.ask(f"keep {RAISED} --standing", ALICE)
    [post] = slack.posts
    assert post["channel"] == infra
    assert [word for word in (RAISED, "config.yaml", "shop") if word in shown(post)] == [RAISED]


def test_a_command_knows_the_channel_that_it_was_typed_in(bot, slack, infra):
    bot.start()
    slack.ask("pause 2h", channel=infra)
    slack.say(infra, RAISE).wait()
    assert bot.tags() == []


def test_a_very_long_answer_stops_at_five_pages_and_says_so(bot, slack, monkeypatch):
    long = Report("Long", (Section(None, (Line(("word " * 200,)),) * 100),), ("Last heard",))
    monkeypatch.setattr(Commands, "run", lambda *_: CommandReply(long))
    bot.start()
    answers = slack.command("status").answers
    bot.wait(lambda: len(answers) == 5)
    assert all(words in shown(answers[-1]) for words in ("Last heard", "more pages are not shown"))
