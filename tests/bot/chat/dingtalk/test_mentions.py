import json
import re
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from bot.chat.dingtalk import mentions, stream
from bot.services.chat.events import MAX_MESSAGE_CHARACTERS
from intents.model import CHAT_LIFETIME, State
from intents.store import database
from tests.bot.chat.dingtalk.robot import BRANCH, DECISION, OTHER_DECISION, OTHER_TAG, TAG
from tests.fakes.dingtalk import GROUP, GROUP_TITLE, ROBOT, FakeDingTalk, quoted, until

PROPOSAL = "要不要把 redis 连接池调大？"
ELSEWHERE = {"conversationId": "cidElsewhere==", "conversationTitle": "ops"}


def test_a_mention_is_stored_shared_and_answered_with_its_tag(robot, dingtalk):
    reply = dingtalk.ask(f"{BRANCH} 上{DECISION}")

    [intent] = robot.intents()
    assert (intent.tag, intent.branch, intent.state) == (TAG, BRANCH, State.PENDING)
    assert robot.shared_tags() == [TAG]
    assert f"**{TAG}**" in reply
    assert BRANCH in reply
    assert "→ confirm 1 · drop 1 · keep 1 · bind 1 PATH::KEY · replies off" in reply
    assert "private" not in reply
    assert robot.watched() == {GROUP: GROUP_TITLE}


def test_a_person_turns_replies_off_for_themselves_alone(robot, dingtalk):
    assert "still note" in dingtalk.ask("回复 关")
    unanswered = dingtalk.message(DECISION)
    dingtalk.wait_ack(dingtalk.deliver(unanswered))

    assert OTHER_TAG in dingtalk.ask(OTHER_DECISION, sender="cai")
    assert "decision" in dingtalk.ask("中午吃什么")
    robot.stop()
    assert dingtalk.answers(unanswered) == []
    assert set(robot.tags()) == {TAG, OTHER_TAG}


def test_the_command_offered_for_a_named_end_keeps_it_until_then(start, dingtalk):
    robot = start({"digest": {"timezone": "Asia/Shanghai"}})
    reply = dingtalk.ask("let's raise the redis pool for 3 days")

    [offered] = re.findall(r"keep 1 --until [\d: -]+\d", reply)
    assert "kept" in dingtalk.ask(offered)
    [intent] = robot.intents()
    assert timedelta() <= intent.named_end - intent.expires_at < timedelta(minutes=1)


def test_replies_are_chinese_by_default(start, dingtalk):
    start(language="zh")

    assert "已记下" in dingtalk.ask(DECISION)


def test_chatter_is_answered_and_stores_nothing(robot, dingtalk):
    assert "decision" in dingtalk.ask("中午吃什么")
    assert "no text" in dingtalk.ask(msgtype="picture", content={"downloadCode": "x"})
    assert "too long" in dingtalk.ask(DECISION + "。" * MAX_MESSAGE_CHARACTERS)
    assert robot.tags() == []


def test_a_redelivery_is_acknowledged_but_not_stored_or_answered_again(start, dingtalk):
    robot = start()
    payloads = [dingtalk.message(text) for text in (DECISION, "status", "中午吃什么")]

    frames = [dingtalk.deliver(payload) for payload in payloads for _ in range(2)]

    assert [dingtalk.wait_ack(frame)["code"] for frame in frames] == [200] * 6
    assert robot.tags() == [TAG]
    robot.stop()
    assert [len(dingtalk.answers(payload)) for payload in payloads] == [1, 1, 1]


def test_a_decision_redelivered_after_a_restart_gets_no_second_reply(start, dingtalk):
    start()
    payload = dingtalk.message(DECISION)
    dingtalk.reply_to(payload)
    robot = start()

    dingtalk.wait_ack(dingtalk.deliver(payload))

    assert robot.tags() == [TAG]
    robot.stop()
    assert len(dingtalk.answers(payload)) == 1


def test_a_failed_store_is_not_acknowledged_and_the_sender_is_told(start, dingtalk, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.2)
    robot = start()
    dingtalk.ask("hello")
    payload = dingtalk.message(DECISION)

    with closing(sqlite3.connect(robot.store.database.file)) as rival:
        rival.execute("BEGIN IMMEDIATE")
        failed = dingtalk.deliver(payload)
        assert "could not store" in until(lambda: dingtalk.answers(payload))[0]

    assert TAG in dingtalk.reply_to(payload)
    assert dingtalk.ack_of(failed) is None
    assert robot.tags() == [TAG]


def test_overload_drops_mentions_unacknowledged_and_leaves_a_gap(start, dingtalk, monkeypatch):
    monkeypatch.setattr(mentions, "MAX_WAITING", 1)
    monkeypatch.setattr(stream, "PING_SECONDS", 0.1)
    robot = start()
    until(lambda: robot.problem() is None)

    with robot.store.database.writing():
        first, second = (dingtalk.deliver(dingtalk.message(t)) for t in (DECISION, OTHER_DECISION))
        dingtalk.wait_ack(dingtalk.deliver({}, kind="SYSTEM", topic="ping"))

    dingtalk.wait_ack(first)
    until(robot.gaps)
    assert (dingtalk.ack_of(second), robot.tags()) == (None, [TAG])


def test_a_quote_is_keyed_by_its_own_id_and_time(robot, dingtalk, clock):
    said = clock() - timedelta(hours=3)
    quote = quoted(DECISION, at=said)

    assert TAG in dingtalk.ask(quote=quote)
    assert TAG in dingtalk.ask("记一下", quote=quote, sender="cai")

    [intent] = robot.intents()
    assert intent.expires_at == said + CHAT_LIFETIME
    assert robot.shared_tags() == [TAG]


def test_a_quote_that_is_too_old_says_so(robot, dingtalk, clock):
    assert "24 hours old" in dingtalk.ask(quote=quoted(DECISION, at=clock() - timedelta(hours=25)))
    assert robot.tags() == []


def test_a_quote_and_the_mention_can_each_hold_a_decision(robot, dingtalk):
    reply = dingtalk.ask(OTHER_DECISION, quote=quoted(DECISION))

    assert robot.shared_tags() == [TAG, OTHER_TAG]
    assert TAG in reply
    assert OTHER_TAG in reply


def test_restating_a_quote_is_answered_with_one_tag(robot, dingtalk, clock):
    reply = dingtalk.ask(DECISION, quote=quoted(DECISION, at=clock() - timedelta(minutes=1)))

    assert reply.count(TAG) == 1
    assert robot.shared_tags() == [TAG]


@pytest.mark.parametrize("quoting", [True, False])
def test_agreeing_to_a_proposal_captures_and_shares_it(robot, dingtalk, quoting):
    if not quoting:
        dingtalk.ask(PROPOSAL, sender="bo")
        assert robot.tags() == []

    assert TAG in dingtalk.ask("同意", quote=quoted(PROPOSAL) if quoting else None)
    assert robot.shared_tags() == [TAG]


def test_quoting_the_robot_captures_nothing(robot, dingtalk):
    dingtalk.ask(quote=quoted(DECISION) | {"senderId": ROBOT})
    dingtalk.ask(quote=quoted(f"#### ⚓ Captured\n{DECISION}"))

    assert robot.tags() == []


def test_commands_work_bare_or_prefixed_and_in_chinese(robot, dingtalk):
    dingtalk.ask(DECISION)
    [intent] = robot.intents()

    for typed in ("/anchors status", "状态", "@Anchors status", "@Intent Anchors /anchors status"):
        assert TAG in dingtalk.ask(typed)
    assert "/anchors pause" in dingtalk.ask("帮助")
    dingtalk.ask(f"保留 {intent.id}")
    assert robot.intents()[0].state is State.KEPT


def test_a_decision_that_starts_like_a_command_is_captured(robot, dingtalk):
    assert "remove-memcached" in dingtalk.ask("删除 memcached")


def test_a_decision_added_by_command_is_shared_like_any_mention(robot, dingtalk):
    dingtalk.ask(f"/anchors add {DECISION}")

    assert robot.shared_tags() == [TAG]


def test_a_group_sees_and_corrects_only_its_own_intents(robot, dingtalk):
    dingtalk.ask(DECISION)
    [intent] = robot.intents()

    assert TAG not in dingtalk.ask("status", **ELSEWHERE)
    assert TAG not in dingtalk.ask(f"/anchors drop {intent.id}", **ELSEWHERE)
    assert robot.intents()[0].state is State.PENDING


def test_a_paused_group_says_why_nothing_was_stored(robot, dingtalk, clock):
    dingtalk.ask("暂停 2h")

    assert "paused" in dingtalk.ask(DECISION, at=clock() + timedelta(minutes=1))
    assert robot.tags() == []


@pytest.mark.parametrize("outsider", [{"senderStaffId": None}, {"senderCorpId": "ding-other"}])
def test_a_sender_outside_the_organisation_is_refused(robot, dingtalk, outsider):
    dingtalk.ask(DECISION)

    for text in (OTHER_DECISION, "status", "drop 1"):
        assert "only members" in dingtalk.ask(text, **outsider)
    assert robot.shared_tags() == [TAG]


def test_a_group_open_to_outsiders_is_watched_only_by_id(start, dingtalk):
    robot = start()
    assert GROUP in dingtalk.ask(DECISION, senderCorpId=None)
    assert robot.tags() == []

    start(groups=[GROUP])
    assert TAG in dingtalk.ask(DECISION, senderCorpId=None)


def test_direct_chats_capture_and_show_nothing(robot, dingtalk):
    direct = {"conversationType": "1", "conversationId": "cidDirect==", "conversationTitle": None}
    dingtalk.ask(DECISION)

    assert "direct chats" in dingtalk.ask(OTHER_DECISION, **direct)
    assert TAG not in dingtalk.ask("status", **direct)
    assert "/anchors pause" in dingtalk.ask("help", **direct)
    assert robot.tags() == [TAG]
    assert list(robot.watched()) == [GROUP]


@pytest.mark.parametrize("pattern", [GROUP, GROUP_TITLE, "基础*"])
def test_groups_are_watched_by_id_or_title(start, dingtalk, pattern):
    robot = start(groups=[pattern])

    assert TAG in dingtalk.ask(DECISION)
    assert "cidElsewhere==" in dingtalk.ask(OTHER_DECISION, **ELSEWHERE)
    assert robot.tags() == [TAG]
    assert [group.id for group in robot.store.channels.known()] == [GROUP]


def test_a_group_is_unwatched_by_a_new_title_or_new_settings(start, dingtalk):
    robot = start(groups=[GROUP_TITLE, "ops"])
    dingtalk.ask("hello")
    dingtalk.ask("hello", **ELSEWHERE)

    dingtalk.ask("hello", conversationTitle="午饭")
    assert robot.watched() == {"cidElsewhere==": "ops"}
    assert start(groups=["other"]).watched() == {}


def test_no_reply_goes_to_another_server(robot, dingtalk):
    with FakeDingTalk() as other:
        stray = other.message(DECISION)
        dingtalk.wait_ack(dingtalk.deliver(stray))
        dingtalk.fail("/robot/sendBySession", 307, "", {"Location": stray["sessionWebhook"]})
        dingtalk.wait_ack(dingtalk.deliver(dingtalk.message(OTHER_DECISION)))

        assert robot.tags() == [TAG, OTHER_TAG]
        robot.stop()
        assert other.paths == []


def test_an_acknowledgement_echoes_nothing(robot, dingtalk):
    frame = dingtalk.deliver(dingtalk.message(DECISION))

    assert dingtalk.wait_ack(frame) == {
        "code": 200,
        "message": "OK",
        "headers": {"contentType": "application/json", "messageId": frame},
        "data": json.dumps({"response": None}),
    }


@pytest.mark.parametrize(
    "runs",
    [
        ["@Anchors", "don't remove memcached"],
        ["@Intent Anchors", "@张三", "don't remove memcached"],
        ["@机器人", "don't", None, "remove memcached", "@bo"],
        ["@Anchors不要 删除 memcached"],
    ],
)
@pytest.mark.parametrize("is_quoted", [False, True])
def test_a_mention_swallows_no_word_after_it(robot, dingtalk, runs, is_quoted):
    rich = {"richText": [{"text": run} if run else {"type": "picture"} for run in runs]}
    if is_quoted:
        dingtalk.ask(quote={"msgId": "m1", "content": rich})
    else:
        dingtalk.ask(msgtype="richText", content=rich)

    assert robot.tags() == ["avoid-remove-memcached"]


@pytest.mark.parametrize("command", ["status", "/anchors status"])
def test_a_command_in_its_own_run_is_obeyed(robot, dingtalk, command):
    dingtalk.ask(DECISION)
    rich = {"richText": [{"text": "@Anchors"}, {"text": command}]}

    assert TAG in dingtalk.ask(msgtype="richText", content=rich)


@pytest.mark.parametrize(
    "replied",
    [
        {"repliedMsg": {"content": {"text": "q83vASNFZ4mrze8B\nI0VniavN7wEjRWeJq83v||3||1||24"}}},
        {"repliedMsg": {"content": {"text": "\ufffd\ufffd删除 memcached"}}},
        {"repliedMsg": {"msgType": "unknownMsgType"}},
        {},
    ],
)
def test_a_quote_that_cannot_be_read_is_said_and_agrees_to_nothing(robot, dingtalk, replied):
    dingtalk.ask(PROPOSAL, senderStaffId="bo")
    payload = dingtalk.message() | {"text": {"content": "同意", "isReplyMsg": True, **replied}}

    assert "I could not read that" in dingtalk.reply_to(payload)
    assert robot.tags() == []
