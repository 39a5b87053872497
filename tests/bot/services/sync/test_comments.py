import pytest

from intents.history.forges.forge import COMMENT_MARKER
from intents.model import Action, Channel, Decision, Key, Source, State
from tests.bot.services.sync.team import RAISE_POOL
from tests.fakes.forge_projects import OUTSIDER


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path / 'intents.db'}"


@pytest.fixture
def pull(team, forge):
    team.configure(path=team.git.path, comment=True, **forge.settings)
    team.start("cache")
    return forge.open("cache", "Fix the footer")


def test_one_comment_is_updated_in_place(team, forge, pull):
    team.sync()
    assert pull.remarks == []

    team.decide(branch="cache")
    team.sync()
    assert "`increase-redis-pool`" in pull.remarks[0].body

    team.commit_on("cache", RAISE_POOL)
    team.sync()

    (comment,) = pull.remarks
    assert "redis" not in comment.body
    assert len([request for request in forge.requests if request.method != "GET"]) == 2
    assert team.intents(Source.REVIEW) == []


def test_what_another_repository_has_done_is_owed_only_with_a_key_here(team, pull):
    keyed = Decision(Action.INCREASE, ("redis", "pool"), keys=(Key("a.yaml", "redis.pool"),))
    for decision in (keyed, Decision(Action.ENABLE, ("tracing",))):
        here = team.decide(branch="cache", decision=decision)
        team.decide(decision=decision, id=here.id, repository="api", state=State.RECORDED, ref="a")

    team.sync()

    assert pull.remarks[0].body.split("`")[1::2] == ["increase-redis-pool"]


def test_it_lists_only_what_a_pack_may_carry(team, pull):
    private = Channel(platform="slack", id="G1", name="secret", private=True, shared=False)
    team.decide("upgrade postgres", "cache", channel=private)
    team.decide(branch="cache", decision=Decision(Action.DISABLE, ("auth",), weakens_security=True))
    team.decide("remove kafka")
    team.decide("enable tracing", "cache")

    team.sync()

    body = pull.remarks[0].body
    assert body.split("`")[1::2] == ["enable-tracing"]
    assert "infra" not in body


def test_it_is_off_by_default(team, forge, pull):
    team.configure(path=team.git.path, **forge.settings)
    team.decide(branch="cache")

    team.sync()

    assert pull.remarks == []


def test_a_forgotten_comment_is_adopted_an_outsiders_is_not_and_a_deleted_one_returns(
    team, forge, pull
):
    theirs = forge.remark(pull, COMMENT_MARKER, author=OUTSIDER)
    ours = forge.remark(pull, COMMENT_MARKER)
    team.decide(branch="cache")
    team.sync()
    assert (theirs.body, "redis" in ours.body, len(pull.remarks)) == (COMMENT_MARKER, True, 2)

    pull.remarks.clear()
    team.decide("enable tracing", "cache")
    team.sync()

    assert pull.remarks[0].body.split("`")[1::2] == ["enable-tracing", "increase-redis-pool"]


def test_it_names_a_setting_that_the_branch_moves_against_a_decision(team, forge):
    team.configure(path=team.git.path, comment=True, **forge.settings)
    team.commit("Add settings", {"config.yaml": "redis:\n  pool_size: 10\n"})
    keys = (Key("config.yaml", "redis.pool_size"),)
    team.decide(decision=Decision(Action.INCREASE, ("redis", "pool"), keys=keys))
    team.start("cache", files={"config.yaml": "redis:\n  pool_size: 2\n"})
    pull = forge.open("cache", "Fix the footer", "The footer overlapped the page on phones.")
    team.sync()
    line = "- `increase-redis-pool`: decrease of `redis.pool_size` at `config.yaml:2`"
    assert line in pull.remarks[0].body

    team.commit_on("cache", "Tune", {"config.yaml": "redis:\n  pool_size: 20\n"})
    team.sync()
    assert "redis" not in pull.remarks[0].body
