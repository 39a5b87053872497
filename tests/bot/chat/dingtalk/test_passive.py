import time
from datetime import timedelta

import psutil
import pytest

from bot.chat.dingtalk import dws as supervisor
from bot.chat.dingtalk import passive
from intents.model import CHAT_LIFETIME
from tests.bot.chat.dingtalk.robot import BRANCH, DECISION, OTHER_DECISION, OTHER_TAG, TAG
from tests.fakes.dingtalk import CLIENT_SECRET, GROUP, GROUP_TITLE, quoted, until

SOURCE = "dingtalk-dws"
PROPOSAL = "要不要把 redis 连接池调大？"


@pytest.fixture
def listen(dws, start, monkeypatch):
    monkeypatch.setattr(supervisor, "RESTART_PAUSES_SECONDS", (0.01, 0.05))
    monkeypatch.setattr(passive, "ROBOT_HEAD_START_SECONDS", 0)

    def listen(top=None, **settings):
        return start(top, **{"dws_groups": [GROUP], "dws_command": str(dws.command), **settings})

    return listen


def settle(robot, dws):
    """Lines are handled in order, so once this decision is stored the earlier ones are done."""
    dws.say(GROUP, OTHER_DECISION, id="last")
    until(lambda: OTHER_TAG in robot.tags())


def test_what_is_overheard_stays_private_whatever_is_mentioned(listen, dws, dingtalk, clock):
    robot = listen()
    said = clock() - timedelta(minutes=5)
    dws.say(GROUP, DECISION, id="m1", at=said)
    [intent] = until(robot.intents)

    dingtalk.ask(OTHER_DECISION)

    assert (intent.tag, intent.expires_at) == (TAG, said + CHAT_LIFETIME)
    assert robot.shared_tags() == [OTHER_TAG]
    assert TAG in dingtalk.ask("status")
    assert len(dingtalk.replies) == 2
    assert robot.watched() == {GROUP: GROUP_TITLE}


def test_it_stays_private_after_passive_listening_is_turned_off(listen, start, dws, dingtalk):
    settle(listen(), dws)
    robot = start()

    dingtalk.ask(DECISION)

    assert robot.shared_tags() == [TAG]
    assert SOURCE not in robot.store.health.conditions()


def test_share_private_opts_in_the_whole_group(listen, dws):
    robot = listen({"share_private": [GROUP]})

    settle(robot, dws)

    assert robot.shared_tags() == [OTHER_TAG]


def test_quoting_what_was_overheard_shares_that_message_alone(listen, dws, dingtalk):
    robot = listen()
    dws.say(GROUP, DECISION, id="m1")
    settle(robot, dws)

    assert TAG in dingtalk.ask(quote=quoted(DECISION, id="m1"))
    assert (robot.tags(), robot.shared_tags()) == ([TAG, OTHER_TAG], [TAG])


def test_agreeing_without_quoting_does_not_share_an_overheard_proposal(listen, dws, dingtalk):
    robot = listen()
    settle(robot, dws)
    dws.say(GROUP, PROPOSAL, id="m1")
    dws.recall(GROUP, "last")
    until(lambda: not robot.tags())

    dingtalk.ask("同意")

    assert (robot.tags(), robot.shared_tags()) == ([TAG], [])


@pytest.mark.parametrize("dws_first", [True, False])
def test_a_mention_heard_both_ways_is_one_shared_intent(listen, dws, dingtalk, dws_first):
    robot = listen()
    if dws_first:
        dws.say(GROUP, f"@Anchors {DECISION}", id="m1")
        until(robot.tags)

    assert TAG in dingtalk.ask(DECISION, id="m1")
    dws.say(GROUP, f"@Anchors {DECISION}", id="m1")
    settle(robot, dws)

    assert (robot.tags(), robot.shared_tags()) == ([TAG, OTHER_TAG], [TAG])


def test_the_robots_copy_wins_so_links_and_refusals_hold(listen, dws, dingtalk, monkeypatch):
    monkeypatch.setattr(passive, "ROBOT_HEAD_START_SECONDS", 2)
    robot = listen()
    dingtalk.ask(f"link {BRANCH}")

    dws.say(GROUP, f"@Anchors {DECISION}", id="m1")
    dws.say(GROUP, "@Anchors 删除 memcached", id="m2")
    dingtalk.ask(DECISION, id="m1")
    dingtalk.ask("删除 memcached", id="m2", senderStaffId=None)
    settle(robot, dws)

    assert {i.tag: i.branch for i in robot.intents()} == {TAG: BRANCH, OTHER_TAG: None}


def test_a_recall_erases_the_intent_however_it_was_heard(listen, dws, dingtalk):
    robot = listen()
    dingtalk.ask(DECISION, id="m1")
    settle(robot, dws)

    dws.recall(GROUP, "m1")
    dws.recall(GROUP, "last")

    until(lambda: not robot.tags())


def test_the_bots_own_words_commands_and_junk_are_skipped(listen, dws):
    robot = listen()

    dws.say(GROUP, f"#### ⚓ 已记下\n\n{DECISION}", id="m1")
    dws.say(GROUP, f"@Anchors /anchors add {DECISION}", id="m2")
    dws.say(GROUP, DECISION, id="m3", forward_messages=[{"content": DECISION}])
    dws.say(GROUP, DECISION, id="m4", conversation_id="cidElsewhere==")
    dws.say(GROUP, DECISION, id=None)
    for junk in ("", "{", "[]", "[" * 100_000, "x" * (supervisor.MAX_LINE_BYTES + 9)):
        dws.print(GROUP, junk)
    settle(robot, dws)

    assert robot.tags() == [OTHER_TAG]


def test_a_crashed_consumer_is_restarted_and_leaves_an_open_gap(listen, dws):
    robot = listen()
    until(lambda: robot.problem(SOURCE) is None)

    dws.crash(GROUP)
    settle(robot, dws)

    assert [(gap.platform, gap.recovered) for gap in until(robot.gaps)] == [(SOURCE, False)]
    assert len(dws.starts) == 2


@pytest.mark.parametrize("refusal", ['{"retryable": false}', "Retry After: 30s"])
def test_a_hold_that_dws_asks_for_is_kept(listen, dws, dingtalk, refusal):
    dws.refusal = refusal
    robot = listen()

    until(lambda: "exited with status 1" in robot.problem(SOURCE))
    assert TAG in dingtalk.ask(DECISION)
    time.sleep(0.5)

    assert len(dws.starts) == 1


def test_a_missing_command_is_shown_and_mentions_still_work(listen, dingtalk, tmp_path):
    robot = listen(dws_command=str(tmp_path / "absent"))

    until(lambda: "cannot run dws" in robot.problem(SOURCE))
    assert TAG in dingtalk.ask(DECISION)


def test_each_group_has_a_process_that_gets_no_secret_and_ends_cleanly(listen, dws, monkeypatch):
    monkeypatch.setenv("DWS_CONFIG_DIR", "/srv/dws")
    robot = listen(dws_groups=[GROUP, "cidElsewhere==", GROUP])
    until(lambda: robot.problem(SOURCE) is None)

    robot.stop()

    until(lambda: dws.exits == ["signal", "signal"])
    for started in dws.starts:
        assert not psutil.pid_exists(started["pid"])
        assert started["environment"]["DWS_CONFIG_DIR"] == "/srv/dws"
        assert CLIENT_SECRET not in started["environment"].values()


def test_health_follows_the_state_that_dws_reports_after_ready(listen, dws):
    dws.state = "connecting"
    robot = listen()
    until(lambda: "not connected" in robot.problem(SOURCE))
    assert robot.store.health.conditions()[SOURCE].ok_at is None

    for state, hears in (("connected", True), ("reconnecting", False), ("idle", True)):
        dws.print(GROUP, f"source state: {state} (source=hook, attempt=1)", "stderr")
        until(lambda hears=hears: (robot.problem(SOURCE) is None) == hears)

    assert [(gap.platform, gap.recovered) for gap in robot.gaps()] == [(SOURCE, False)]
    assert len(dws.starts) == 1
