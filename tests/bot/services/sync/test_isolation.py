"""A revoked token, a rate limit, or a broken or hanging repository costs only itself."""

import asyncio
import json
import re
import shutil
import threading
from contextlib import closing

from bot.services.sync import turns
from bot.wiring import make_snapshots
from intents.model import utc_now
from tests.bot.services.sync.company import on_github
from tests.daemon import Daemon
from tests.fakes.forge import TOKEN
from tests.fakes.forge_projects import make_repository
from tests.fakes.github import FakeGitHub
from tests.fakes.github_app import APP_ID, FakeApp, pem
from tests.repository import Repository

RATE_LIMITED = json.dumps({"errors": [{"type": "RATE_LIMITED"}]}).encode()


@on_github
def test_a_revoked_token_costs_only_its_organisation(company, monkeypatch):
    company.host("acme/shop")
    tools = company.host("labs/tools")
    monkeypatch.setenv("LABS_TOKEN", TOKEN)
    company.start(company.forge.entry(), company.forge.entry("labs", token_variable="LABS_TOKEN"))
    company.sync()
    monkeypatch.setenv("GITHUB_TOKEN", "revoked")
    company.push(tools, "Enable tracing")

    assert list(company.sync()) == ["acme/*", "shop"]

    assert (company.names(), company.tags("tools")) == (["shop", "tools"], {"enable-tracing"})
    assert "acme/* failed: 127.0.0.1 answered 401" in company.status()
    assert "expired or revoked" in company.doctor()["organization acme/*"]
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    assert company.sync() == company.doctor() == {}


@on_github
def test_a_limited_listing_is_left_alone_and_the_repositories_still_sync(company):
    shop = company.host("acme/shop")
    company.start()
    company.sync()
    reset = {
        "X-RateLimit-Remaining": 0,
        "X-RateLimit-Reset": int(company.clock().timestamp()) + 900,
    }
    company.forge.fail_next(200, RATE_LIMITED, reset, path="/graphql")
    assert "rate limit" in company.sync()["acme/*"]
    company.push(shop, "Enable tracing")

    assert list(company.sync()) == ["acme/*"]

    assert "/api/graphql" not in [request.path for request in company.forge.requests]
    assert company.tags("shop") == {"enable-tracing"}
    assert company.sync() == {}


@on_github
def test_a_broken_and_a_limited_repository_are_named_and_the_third_syncs(company):
    broken, limited, sound = (company.host(f"acme/{n}", 1) for n in ("broken", "limited", "sound"))
    company.start()
    company.sync()
    company.push(broken, "Disable caching")
    commit = broken.repository.git("rev-parse", "HEAD:change.txt")
    shutil.rmtree(broken.repository.path / ".git" / "objects" / commit[:2])
    limited.open("work-0", "Increase the redis pool size")
    company.forge.fail_next(429, headers={"Retry-After": 400}, path="limited/pulls")
    company.push(sound, "Disable caching")

    assert list(company.sync()) == ["broken", "limited"]

    assert "disable-cache" in company.tags("sound")
    assert "Sync of broken failed: git fetch" in company.status()
    assert list(company.doctor()) == ["last sync of broken", "last sync of limited"]
    assert list(company.sync(minutes=10)) == ["broken"]
    assert "increase-redis-pool-size" in company.tags("limited")


@on_github
def test_one_that_hangs_is_named_is_not_started_twice_and_catches_up(company, monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.01)
    stuck = company.host("acme/stuck")
    company.start()
    company.sync()
    stuck.gate = threading.Event()
    company.push(stuck, "Enable tracing")
    company.sync(seconds=0)
    assert stuck.reached_gate.wait(60)

    while "stuck" not in (problems := company.sync()):
        pass

    assert "has not ended" in problems["stuck"]
    assert stuck not in [request.project for request in company.forge.requests]
    assert "Sync of stuck failed" in company.status()
    stuck.gate.set()
    while company.sync():
        pass
    assert company.tags("stuck") == {"enable-tracing"}


@on_github
def test_status_gives_the_organisations_cause_first_and_only_names_the_last_of_many(company):
    for name in "abcdef":
        company.host(f"acme/{name}")
    company.start()
    company.resources.require_repositories()
    company.forge.token = "another"
    company.sync()

    named = re.findall(r"Sync of (.+?) failed", company.status())

    assert named == ["acme/*", "a", "b", "c", "d"]
    assert "These failed to sync too: e, f. For the causes" in company.status()


@on_github
def test_an_empty_repository_stops_neither_the_sync_nor_the_gateway(company):
    company.forge.add("acme/empty", Repository.create(company.folder / "empty"))
    company.start()

    assert company.sync() == {}

    with closing(make_snapshots(company.resources, 3000)) as snapshots:
        snapshots.warm_up()
        company.host("acme/shop")
        company.sync()
        assert asyncio.run(snapshots.use("shop", None, lambda _: "served", 0)) == "served"


def test_the_daemon_follows_an_organisation_past_a_hanging_repository(tmp_path, anchors):
    with FakeGitHub(utc_now) as forge:
        FakeApp(forge)
        stuck, shop = forge.populate(tmp_path / "hosted", count=2, branches=0)
        stuck.gate = threading.Event()
        config = tmp_path / "anchors.toml"
        config.write_text(
            f'[[repositories]]\norganization = "{forge.url}/acme"\nforge = "github"\n'
            f"app_id = {APP_ID}\n"
        )
        environment = {"ANCHORS_CONFIG": config, "ANCHORS_SYNC__INTERVAL": 0.3}

        def known():
            listed = json.loads(anchors("intents", "--json", "--config", config).stdout)
            return {(each["repository"], each["tag"]) for each in listed}

        with Daemon(tmp_path, environment | {"GITHUB_APP_PRIVATE_KEY": pem()}) as daemon:
            shop.repository.commit("Disable caching", {"cache.txt": "off"})
            daemon.eventually(lambda: ("service-1", "disable-cache") in known())
            shop.path = "acme/shop"
            forge.add("acme/cart", make_repository(tmp_path / "cart", utc_now(), {"a": "a"}, 1))
            wanted = {("shop", "disable-cache"), ("cart", "enable-tracing")}
            daemon.eventually(lambda: known() >= wanted)
            assert daemon.terminate() == 0
        assert "service-0 failed" not in daemon.log, "the others waited until it timed out"
        assert "ghs_" not in daemon.log
