import time
from datetime import timedelta

import pytest

from anchors.pack.tokens import count_tokens
from bot.resources import briefing_reader
from bot.services.hooks import agent_delivery, agent_memory
from bot.services.hooks.agent_delivery import AgentDelivery
from bot.services.hooks.checkout import find_checkout
from intents.model import Action, Channel
from tests.anchors.pack.shop import BRANCH, NOW, STORE, intent
from tests.background import finished
from tests.bot.agents.team import change_store, decide, live

TAG = "`increase-redis-pool`"


def delivery(repository, *, seconds=60, **later):
    branch = repository.git("branch", "--show-current")
    now, deadline = NOW + timedelta(**later), time.monotonic() + seconds
    read = briefing_reader(None, repository.path)
    return AgentDelivery(find_checkout(repository.path), None, branch, now, deadline, read)


def test_a_decision_in_mid_session_arrives_once_in_each_session(shop):
    for session in "ab":
        assert delivery(shop).at_start(session).startswith(f"# Context pack for `{BRANCH}`")
    assert delivery(shop).at_prompt("a") == ""
    decide(shop, intent(files=(STORE,)))
    for session in "ab":
        news = delivery(shop).at_prompt(session)
        assert f"- {TAG}: unconfirmed report from chat in `slack #infra`" in news
        assert "expires 2026-06-02T11:00:00Z; concerns `" in news
        assert delivery(shop).at_prompt(session) == ""
    assert TAG in delivery(shop).at_start("a")
    assert delivery(shop).at_prompt("a") == ""


def test_keeping_and_dropping_are_told(shop):
    made = decide(shop, intent())
    delivery(shop).at_start("a")
    kept = change_store(shop, lambda store: store.corrections.keep(made, NOW, standing=False))
    assert f"{TAG}: kept from chat" in delivery(shop).at_prompt("a")
    change_store(shop, lambda store: store.corrections.drop(kept, NOW))
    assert f"{TAG}: no longer in force; withdrawn" in delivery(shop).at_prompt("a")
    assert delivery(shop).at_prompt("a") == ""


@pytest.mark.parametrize("store_is_lost", [False, True])
def test_expiry_is_told_and_an_outage_withdraws_nothing(shop, monkeypatch, store_is_lost):
    decide(shop, intent())
    delivery(shop).at_start("a")
    if store_is_lost:
        monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{shop.path}/lost/intents.db")
        assert "decisions are not available: `store " in delivery(shop).at_prompt("a")
    assert delivery(shop, hours=22).at_prompt("a") == ""
    assert "expired at 2026-06-02T11:00:00Z" in delivery(shop, hours=23).at_prompt("a")
    assert TAG not in delivery(shop, hours=23).at_start("b")


def test_what_a_pack_would_leave_out_is_no_news(shop):
    delivery(shop).at_start("a")
    private = Channel(platform="slack", id="G1", name="secret", private=True, shared=False)
    decide(shop, intent(branch="main"))
    decide(shop, intent(Action.UPGRADE, ("postgres",), channel=private))
    assert delivery(shop).at_prompt("a") == ""
    decide(shop, intent(Action.UPGRADE, ("kafka",), branch=None))
    assert delivery(shop, minutes=1).at_prompt("a").count("\n- ") == 1


def test_a_new_branch_or_an_unknown_session_gets_the_whole_pack(shop):
    decide(shop, intent())
    assert TAG in delivery(shop).at_prompt("a")
    shop.switch("main")
    assert delivery(shop).at_prompt("a").startswith("# Context pack for `main`")
    assert delivery(shop).at_prompt("a") == ""


@pytest.mark.parametrize(
    ("prompt", "is_about_it"),
    [
        ("tidy up ./config/app.yaml.", True),
        ("why is app.yaml so long?", True),
        ("what does redis.pool.size do", True),
        ("Redis pools are exhausted again", True),
        ("看一下 redis 连接池", True),
        ("x " * 9000 + "the redis pool", True),
        ("make the font size larger in webapp.yaml", False),
        ("the postgres pool", False),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_prompt_brings_the_decisions_about_what_it_names(shop, prompt, is_about_it):
    decide(shop, live("increase", "redis", "pool", key="config/app.yaml::redis.pool.size"))
    decide(shop, live("upgrade", "kafka"))
    delivery(shop).at_start("a")
    said = delivery(shop).at_prompt("a", prompt)
    assert (TAG in said, "kafka" in said) == (is_about_it, False)
    assert (shop.path / ".git/anchors/agents").stat().st_mode & 0o077 == 0


def test_a_subagent_gets_the_decisions_and_takes_no_news_from_the_session(shop):
    delivery(shop).at_start("a")
    assert delivery(shop).for_subagent() == ""
    decide(shop, intent())
    assert TAG in delivery(shop).for_subagent()
    assert TAG in delivery(shop).at_prompt("a")


def test_every_decision_comes_even_when_the_packs_time_is_up(shop):
    decide(shop, *(intent(subjects=(f"worker{number}",)) for number in range(40)))
    assert delivery(shop, seconds=-0.1).at_start("a").count("\n- `increase-worker") == 40
    finished(shop.path, "index")


def test_intents_go_ahead_of_a_late_pack(shop, monkeypatch):
    decide(shop, intent())
    delivery(shop).at_start("warm")
    with monkeypatch.context() as slow:
        slow.setattr(AgentDelivery, "_pack", lambda *_: time.sleep(3))
        first = delivery(shop, seconds=1).at_start("a")
    assert first.startswith("# Team decisions")
    assert TAG in first
    assert finished(shop.path, "index") == ""
    assert delivery(shop).at_prompt("a").startswith("# Context pack")


def test_a_pack_that_never_comes_is_given_up_and_news_goes_on(shop, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(AgentDelivery, "_pack", lambda *_: 1 / 0)
        assert "unexpected ZeroDivisionError" in delivery(shop).at_start("a")
        assert [delivery(shop).at_prompt("a") for _ in range(2)] == ["", ""]
    assert delivery(shop).at_prompt("a") == ""
    decide(shop, intent())
    assert TAG in delivery(shop).at_prompt("a")


def test_a_flood_of_news_comes_in_parts(shop):
    delivery(shop).at_start("a")
    decide(shop, *(intent(subjects=(f"worker{number}",)) for number in range(40)))
    parts = [delivery(shop).at_prompt("a") for _ in range(3)]
    assert max(len(part.encode()) for part in parts) <= agent_memory.MAX_NEWS_BYTES
    assert sum(part.count("\n- ") for part in parts) == 40


@pytest.mark.parametrize("word", ["configuration", "数据库连接"])
def test_a_pack_fits_every_agent_in_any_script(shop, word):
    functions = "".join(f"def {word * 3}_{n}({word * 3}): pass\n" for n in range(300))
    shop.write({"big.py": functions})
    text = delivery(shop).at_start(None)
    assert 7_000 < len(text.encode()) <= agent_delivery.MAX_BYTES
    assert count_tokens(text) <= 3_000


def test_a_cold_index_is_finished_in_the_background(shop):
    shop.commit("Grow", {f"lib/m{n}.py": f"def f{n}(): pass\n" for n in range(320)})
    assert "not built yet" in delivery(shop).at_start(None)
    assert finished(shop.path, "index") == ""
    assert "not built yet" not in delivery(shop).at_start(None)


def test_state_is_bounded_and_a_session_id_is_no_path(tmp_path):
    for number in range(agent_memory.MAX_SESSIONS + 5):
        agent_memory.SessionFile(tmp_path, f"../../{number}").save(
            agent_memory.SessionMemory("main")
        )
    (folder,) = tmp_path.iterdir()
    assert len(list(folder.iterdir())) == agent_memory.MAX_SESSIONS
