import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.merge.agreement import agrees, contradicts, same_subject
from intents.merge.marks import marks_held, marks_sought
from intents.model import Action, Decision


def decision(words):
    """`avoid:upgrade postgres @staging`, or `migrate jwt > session`."""
    words, _, environment = words.partition(" @")
    verbs, _, rest = words.partition(" ")
    action, _, forbids = verbs.partition(":")
    leaves, _, subjects = rest.rpartition(">")
    return Decision(
        Action(action),
        tuple(subjects.split()),
        tuple(leaves.split()),
        forbids=Action(forbids) if forbids else None,
        environment=environment or None,
    )


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("increase redis pool", "decrease redis connection-pool size", True),
        ("increase redis timeout", "increase redis read timeout", True),
        ("increase api replicas", "increase api replica-count", True),
        ("increase max-connections", "decrease max-connections", True),
        ("migrate jwt > session", "keep jwt", True),
        ("increase redis pool @staging", "increase redis pool", True),
        ("increase redis pool", "increase redis timeout", False),
        ("increase redis pool", "increase postgres pool", False),
        ("increase redis pool", "increase redis pool timeout", False),
        ("increase timeout", "increase redis timeout", False),
        ("remove redis", "remove redis cache", False),
        ("increase redis pool @staging", "decrease redis pool @production", False),
        ("increase", "increase", False),
    ],
)
def test_same_subject(a, b, expected):
    assert same_subject(decision(a), decision(b)) is expected


@pytest.mark.parametrize(
    ("chat", "git", "verdict"),
    [
        ("increase redis pool", "increase redis pool-size", "agrees"),
        ("enable sso", "add sso support", "agrees"),
        ("migrate jwt > session", "replace jwt > session", "agrees"),
        ("migrate jwt > session", "migrate session", "agrees"),
        ("remove jwt", "migrate jwt > session", "agrees"),
        ("migrate jwt >", "remove jwt", "agrees"),
        ("avoid jwt", "remove jwt", "agrees"),
        ("avoid:upgrade postgres", "keep postgres", "agrees"),
        ("update redis timeout", "decrease redis timeout", "agrees"),
        ("increase redis pool", "decrease redis pool", "contradicts"),
        ("increase redis pool", "revert redis pool", "contradicts"),
        ("migrate jwt > session", "migrate session > jwt", "contradicts"),
        ("migrate mysql > postgres", "migrate mysql > mongodb", "contradicts"),
        ("keep jwt", "migrate jwt > session", "contradicts"),
        ("avoid jwt", "add jwt", "contradicts"),
        ("avoid:upgrade postgres", "upgrade postgres", "contradicts"),
        ("avoid:migrate postgres", "migrate mysql > postgres", "contradicts"),
        ("avoid:remove jwt", "migrate jwt > session", "contradicts"),
        ("avoid:upgrade postgres", "downgrade postgres", "neither"),
        ("avoid:upgrade postgres", "add postgres", "neither"),
        ("increase redis pool", "update redis pool", "neither"),
        ("increase redis pool", "fix redis pool", "neither"),
        ("enable redis cache", "add option disable redis cache", "neither"),
        ("add redis", "feat redis", "neither"),
        ("migrate jwt > session", "remove jwt", "neither"),
        ("migrate jwt > session", "migrate cookie > session", "neither"),
        ("increase redis pool @staging", "decrease redis pool @production", "neither"),
    ],
)
def test_verdict(chat, git, verdict):
    pair = decision(chat), decision(git)
    assert (agrees(*pair), contradicts(*pair)) == (verdict == "agrees", verdict == "contradicts")


_terms = st.lists(st.sampled_from(["redis", "pool", "size", "jwt"]), max_size=2).map(tuple)
_decisions = st.builds(
    Decision,
    st.sampled_from(Action),
    _terms,
    _terms,
    forbids=st.none() | st.sampled_from(Action),
)


@given(_decisions, _decisions)
def test_order_does_not_matter_and_nothing_both_agrees_and_contradicts(a, b):
    assert same_subject(a, b) == same_subject(b, a)
    assert contradicts(a, b) == contradicts(b, a)
    assert not (agrees(a, b) and contradicts(a, b))


_wider = st.lists(st.sampled_from(["redis", "pool", "size", "api", "read", "timeout"]), max_size=5)


@given(_wider.map(tuple), _wider.map(tuple), _terms)
def test_a_decision_about_the_same_thing_holds_a_mark_that_is_sought(first, second, left):
    a, b = Decision(Action.REPLACE, first, left), Decision(Action.INCREASE, second)
    if same_subject(a, b):
        assert marks_sought(a) & marks_held(b)
        assert marks_sought(b) & marks_held(a)
