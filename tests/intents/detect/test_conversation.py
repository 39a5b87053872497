from dataclasses import replace
from datetime import timedelta

import pytest

from intents.detect.conversation import MAX_CONVERSATIONS, MAX_TURNS

PROPOSAL = "should we raise the redis pool?"
TAGS = ["increase-redis-pool"]


@pytest.mark.parametrize(
    "proposal",
    [
        PROPOSAL,
        "how about raising the redis pool",
        "maybe we could raise the redis pool",
        "I think we should raise the redis pool",
        "what if we raise the redis pool?",
        "why don't we raise the redis pool?",
        "can you raise the redis pool?",
        "I propose we raise the redis pool",
        "要不要把redis连接池调大？",
        "建議把 redis 連線池調大",
        "redis连接池调大，怎么样？",
    ],
)
def test_a_proposal_waits_for_agreement(chat, proposal):
    assert chat.say(proposal) == []
    assert chat.say("+1", "bo") == TAGS


@pytest.mark.parametrize(
    "reply",
    [
        "do it",
        "yes, raise it",
        "yes",
        "Sounds good, go ahead!",
        ":+1:",
        "👍🏽",
        "@ana lgtm",
        "同意",
        "好的",
        "可以，改吧",
    ],
)
def test_ways_to_agree(chat, reply):
    chat.say(PROPOSAL)

    (finding,) = chat.findings(reply, "bo")

    assert (finding.proposal.id, finding.proposal.speaker) == ("0", "ana")


@pytest.mark.parametrize(
    "reply",
    [
        "no",
        "-1",
        "don't do it",
        "yes but not today",
        "ok?",
        "+1 to lunch",
        "不同意",
        "好像不行",
        "对了，吃饭去",
    ],
)
def test_ways_not_to(chat, reply):
    chat.say(PROPOSAL)

    assert chat.say(reply, "bo") == []


@pytest.mark.parametrize(
    "objection",
    [
        '"raise the redis pool" no way',
        "> should we raise the redis pool?\nno",
        "raise the redis pool? no way",
        "raise the redis pool... no, bad idea",
        "raise the redis pool - absolutely not",
        "re: raise the redis pool, I disagree",
        "no. raise the redis pool and the db falls over",
        "sure, raise the redis pool and watch it burn. no.",
        "raising the redis pool is a bad idea",
        "-1 on raising the redis pool",
        "I'm against raising the redis pool",
        "nope, raise it and we run out of memory",
        "把redis连接池调大？不行",
        "把redis连接池调大，我不同意",
        "我反对把redis连接池调大",
        "不建议把redis连接池调大",
    ],
)
def test_an_objection_that_repeats_a_proposal_captures_nothing(chat, objection):
    chat.say(PROPOSAL)

    assert chat.say(objection, "bo") == []
    assert chat.detector.agree(chat.turn("cy"), "1") == []
    assert chat.say("+1", "cy") == []


@pytest.mark.parametrize(
    ("objection", "tag"),
    [
        ("no, don't raise the redis pool", "avoid-increase-redis-pool"),
        ("no, let's lower the timeout instead", "decrease-timeout"),
        ("no, I'll raise the redis pool myself", "increase-redis-pool"),
        ("不行，把超时调小吧", "decrease-timeout"),
    ],
)
def test_an_objection_may_decide_something_of_its_own(chat, objection, tag):
    chat.say(PROPOSAL)

    assert chat.say(objection, "bo") == [tag]


def test_nobody_agrees_with_themselves(chat):
    chat.say(PROPOSAL)

    assert chat.say("+1") == []
    assert chat.detector.agree(chat.turn("ana"), "0") == []


@pytest.mark.parametrize(
    "between", ["could we drop memcached?", "no, bad idea", "anyone up for a walk?"]
)
def test_agreement_that_could_mean_something_else_is_ignored(chat, between):
    chat.say(PROPOSAL)
    chat.say(between, "cy")

    assert chat.say("+1", "bo") == []


@pytest.mark.parametrize(
    "choice", ["should we raise the pool or lower the timeout?", "要不调大连接池，还是调小超时？"]
)
def test_a_choice_is_not_one_proposal(chat, choice):
    chat.say(choice)

    assert chat.say("+1", "bo") == []


def test_only_clear_agreement_reaches_past_other_talk(chat):
    chat.say(PROPOSAL)
    chat.say("it was full all morning", "cy")

    assert chat.say("ok", "bo") == []
    assert chat.say("+1", "bo") == TAGS


def test_a_thread_or_a_reaction_says_which_proposal_is_meant(chat):
    chat.say(PROPOSAL)
    chat.say("could we drop memcached?", "cy")
    chat.now += timedelta(hours=3)

    assert chat.say("+1", "bo", thread="0") == TAGS
    assert [f.decision.tag for f in chat.detector.agree(chat.turn("bo"), "1")] == [
        "remove-memcached"
    ]


def test_a_proposal_lapses(chat):
    chat.say(PROPOSAL)
    chat.now += timedelta(hours=1)

    assert chat.say("+1", "bo") == []


def test_a_proposal_is_accepted_once_and_the_same_again_when_read_again(chat):
    chat.say(PROPOSAL)
    agreement = chat.turn("bo")
    first = chat.detector.read(agreement, "+1")

    assert chat.say("+1", "cy") == []
    chat.say("could we drop memcached?", "cy")
    assert chat.detector.read(agreement, "+1") == first != []


def test_an_edit_or_deletion_replaces_what_was_remembered(chat):
    proposal = chat.turn()
    chat.detector.read(proposal, PROPOSAL)
    chat.detector.read(proposal, "should we lower the timeout?")
    agreement = chat.turn("bo")

    assert [f.decision.tag for f in chat.detector.read(agreement, "+1")] == ["decrease-timeout"]
    chat.detector.forget(proposal.conversation, proposal.id)
    assert chat.detector.read(agreement, "+1") == []


def test_another_channel_is_another_conversation(chat):
    chat.say(PROPOSAL)

    assert chat.detector.read(replace(chat.turn("bo"), conversation="slack:C2"), "+1") == []


@pytest.mark.parametrize(
    ("before", "decision"),
    [
        ("the redis pool is exhausted again", "let's raise it"),
        ("is the redis pool big enough?", "no, I'll bump it to 50"),
        ("redis连接池又满了", "那就调大吧"),
    ],
)
def test_it_is_what_was_just_spoken_of(chat, before, decision):
    chat.say(before)

    assert chat.say(decision, "bo") == TAGS


def test_it_is_not_guessed_between_two_things(chat):
    chat.say("kafka is slow and so is redis")

    assert chat.say("let's upgrade it", "bo") == []


def test_memory_is_bounded(chat):
    chat.say(PROPOSAL)
    for _ in range(MAX_TURNS):
        chat.say("hello")
    assert chat.detector.agree(chat.turn("bo"), "0") == []

    proposal = chat.turn()
    chat.detector.read(proposal, PROPOSAL)
    for number in range(MAX_CONVERSATIONS):
        chat.detector.read(replace(chat.turn(), conversation=str(number)), "hello")
    assert chat.detector.agree(chat.turn("bo"), proposal.id) == []
