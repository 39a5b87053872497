"""From statements as they are labelled, so that nothing here rests on the weights."""

import pytest

from intents.model import Action
from intents.reading.meaning import meanings_of
from intents.reading.statement import Role, Span, Stance, Statement
from intents.vocabulary.vocabulary import Vocabulary

F, W = Stance.FORBIDDEN, Stance.WITHDRAWN
EVERYTHING = ("avoid-update-repository", "repository")


def read(text, stance, cue, thing="", end=""):
    def place(words):
        return text.index(words), text.index(words) + len(words)

    named = ((Role.THING, thing), (Role.END_TIME, end))
    spans = tuple(Span(role, *place(words)) for role, words in named if words)
    found = meanings_of(
        Statement(stance, Action.UPDATE, place(cue), spans), text, Vocabulary.load()
    )
    return [(each.decision.tag, each.frozen.strip()) for each in found]


@pytest.mark.parametrize(
    ("labelled", "meant"),
    [
        (("We're in code freeze until Jan 5", F, "freeze", "", "until Jan 5"), EVERYTHING),
        (("今天开始封版,到周五", F, "封版", "", "到周五"), EVERYTHING),
        (("代码冻结,下周一之前不要合代码", F, "冻结", "", "下周一之前"), EVERYTHING),
        (
            ("the zorp service is frozen", F, "frozen", "zorp service"),
            ("avoid-update", "zorp service"),
        ),
        (("freeze on billing is over", W, "over", "billing"), ("unfreeze-billing", "billing")),
        (("网关解封", W, "解封", "网关"), ("unfreeze-gateway", "网关")),
        (("the billing freeze is over", F, "freeze", "billing"), ("unfreeze-billing", "billing")),
        (
            ("freeze on billing has been lifted", F, "freeze", "billing"),
            ("unfreeze-billing", "billing"),
        ),
        (("网关封版结束", F, "封版", "网关"), ("unfreeze-gateway", "网关")),
        (
            ("freeze on billing until the demo is over", F, "freeze", "billing"),
            ("avoid-update-billing", "billing"),
        ),
        (
            ("the billing freeze is over on Monday", F, "freeze", "billing"),
            ("avoid-update-billing", "billing"),
        ),
        (("code freeze lifted", W, "lifted"), ("unfreeze-repository", "repository")),
        (
            ("not changing billing after all", W, "changing", "billing"),
            ("avoid-update-billing", ""),
        ),
        (("don't rename billing", F, "rename", "billing"), ("avoid-update-billing", "")),
        (("deploy freeze on billing", F, "freeze", "billing"), ("avoid-update-billing", "")),
    ],
)
def test_what_is_frozen_or_lifted(labelled, meant):
    assert read(*labelled) == [meant]


@pytest.mark.parametrize(
    "text", ["code freeze on zorp", "hiring freeze", "code freeze, zorp only", "zorp: freeze"]
)
def test_a_thing_that_the_model_missed_does_not_freeze_everything(text):
    assert EVERYTHING not in read(text, F, "freeze")
