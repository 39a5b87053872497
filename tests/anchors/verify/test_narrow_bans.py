import pytest

from anchors.verify.bans import bans_of
from intents.history.extract.commits import commit_decisions
from intents.model import Intent, Source, State, utc_now
from intents.vocabulary.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("subject", "is_full"),
    [
        ("Don't use lodash", True),
        ("Don't use lodash for now", True),
        ("Don't use the lodash library", True),
        ("Don't use lodash for react", False),
        ("Don't use lodash for the client", False),
        ("Don't use the lodash library for cloning", False),
        ("Don't use lodash for this", False),
    ],
)
def test_a_commit_that_rules_out_one_use_bans_no_other(subject, is_full):
    vocabulary = Vocabulary.load()
    where = {"source": Source.COMMIT, "repository": "shop", "state": State.RECORDED}
    intents = [
        Intent(decision=each, decided_at=utc_now(), **where)
        for each in commit_decisions(subject, vocabulary)
    ]
    bans = (ban for ban in bans_of(intents, vocabulary) if ban.covers_package("lodash"))
    assert any(not ban.doubt("src/sort.ts import lodash") for ban in bans) == is_full
