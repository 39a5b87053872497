"""Repositories come, go and are renamed, under one entry and with no restart."""

import random

import pytest

from bot.services.operations.api_access import granted_briefing
from bot.services.sync import roster
from bot.services.sync.access import Keyring
from bot.services.sync.following import follow_organization
from bot.settings import RepositorySettings
from bot.wiring import make_catalog
from intents.errors import AnchorsError
from intents.model import Channel
from intents.store.tokens import Grant
from tests.bot.services.sync.company import on_github, on_gitlab
from tests.fakes.github import FakeGitHub
from tests.fakes.gitlab import FakeGitLab


def test_patterns_choose_the_repositories_and_their_channels(company):
    for name in ("Pay-API", "pay-sandbox", "shop", "wiki"):
        company.host(f"acme/{name}")
    company.host("acme/pay-old").is_archived = True
    company.host("acme/pay-fork").is_fork = company.host("acme/shop-fork").is_fork = True
    company.host("acme-labs/pay-other")
    entry = company.forge.entry
    company.start(
        entry(include=["pay-*"], exclude=["*-sandbox"], channels=["payments"]),
        entry(include=["shop*", "shop-fork", "pay-api"], channels=["infra"]),
    )

    assert company.doctor() == {}
    company.resources.require_repositories()

    assert company.names() == ["Pay-API", "shop", "shop-fork"]
    catalog = make_catalog(company.another_process())
    assert catalog.mapped_to(Channel(platform="slack", id="C7", name="payments")) == {"Pay-API"}


@pytest.mark.parametrize(
    ("company", "way"),
    [(FakeGitHub, "is_hidden"), (FakeGitLab, "is_archived")],
    indirect=["company"],
)
def test_one_comes_goes_and_comes_back_whole(company, way):
    company.host("acme/shop")
    company.start()
    company.sync()
    catalog = make_catalog(company.resources)
    cart = company.host("acme/cart", branches=1)
    company.sync()
    company.decide("cart", "increase redis pool")
    catalog.refresh()
    assert {p.name: len(p.branches) for p in catalog.known.places} == {"cart": 2, "shop": 1}

    setattr(cart, way, True)
    assert company.sync() == {}
    catalog.refresh()
    assert company.names() == [place.name for place in catalog.known.places] == ["shop"]

    setattr(cart, way, False)
    assert company.sync() == {}
    assert company.names() == ["cart", "shop"]
    assert company.tags("cart") == {"increase-redis-pool", "enable-tracing"}


@on_github
def test_decisions_history_and_old_clones_follow_a_rename(company, store_url):
    shop = company.host("acme/shop", branches=1)
    company.start()
    company.sync()
    company.decide("shop", "increase redis pool")
    catalog = make_catalog(company.resources)
    catalog.refresh()
    old_remote = company.resources.repositories[0].remote
    shop.path = "acme/store"

    assert company.sync() == {}

    assert not any(
        request.method == "POST" and request.project for request in company.forge.requests
    )
    assert company.tags("store") == {"increase-redis-pool", "enable-tracing"}
    assert list(company.store.team.repositories()) == ["store"]
    catalog.refresh_branches()
    assert [(p.name, len(p.branches)) for p in catalog.known.places] == [("store", 2)]
    grant = Grant("laptop", (), company.clock())
    told = granted_briefing(company.store, grant, "shop", old_remote, "main", company.clock())
    assert [intent.tag for intent in told.intents] == ["increase-redis-pool"]


@on_github
def test_a_transfer_is_followed_and_namesakes_of_two_organisations_stay_apart(company):
    shop, _ = company.host("acme/shop"), company.host("acme/api")
    company.host("labs/api")
    company.start(company.forge.entry(), company.forge.entry("labs"))
    company.resources.require_repositories()
    company.decide("shop", "increase redis pool")
    shop.path = "labs/market"

    assert company.sync() == {}

    assert company.names() == ["api", "labs/api", "market"]
    assert company.tags("market") == {"increase-redis-pool"}


@on_gitlab
def test_namesakes_in_subgroups_stay_apart(company):
    company.push(company.host("acme/payments/api"), "Enable tracing")
    company.push(company.host("acme/search/api"), "Disable caching")
    company.start()

    assert company.sync() == {}

    assert company.tags("payments/api") == {"enable-tracing"}
    assert company.tags("search/api") == {"disable-cache"}


@on_github
def test_a_repository_that_was_listed_by_hand_keeps_its_intents(company):
    company.host("acme/shop")
    forge = company.forge
    company.start({"url": forge.clone_url, "name": "front", "forge": "none"})
    company.decide("front", "increase redis pool")
    company.start()

    assert company.sync() == {}

    assert company.tags("shop") == {"increase-redis-pool"}


@on_github
def test_decisions_stay_with_their_repository_through_random_changes(company):
    chance, things = random.Random(7), ["redis", "kafka", "postgres", "nginx", "mysql", "docker"]
    paths = [f"acme/{letter}" for letter in "abcd"]
    company.host("acme/steady")
    company.start()
    watchlist, decided = company.resources.repositories, {}
    for _ in range(25):
        if len(decided) < len(things):
            decided[company.host(paths[0])] = None
        chance.shuffle(paths)
        there = chance.sample(list(decided), chance.randint(0, min(len(decided), len(paths))))
        for project in decided:
            project.is_hidden = project not in there
            project.path = paths[there.index(project)] if project in there else project.path
        found = (watchlist, Keyring(company.clock), company.store, company.clock)
        assert follow_organization(watchlist.organizations[0], *found).problem is None
        assert company.names() == [*sorted(each.path[5:] for each in there), "steady"]
        for project in there:
            if decided[project] is None:
                decided[project] = things[list(decided).index(project)]
                company.decide(project.path[5:], f"upgrade {decided[project]}")
            assert company.tags(project.path[5:]) == {f"upgrade-{decided[project]}"}


def test_a_listing_that_fails_halfway_makes_nothing_go(company):
    projects = [company.host(f"acme/{name}") for name in ("a", "b", "c")]
    forge = company.forge
    company.start()
    company.sync()
    forge.page_limit, answer = 1, forge.answer

    def fail_later_pages(request):
        is_later = "page" in request.query or b'"after":"' in request.body
        return (502, {}, b"") if is_later else answer(request)

    forge.answer = fail_later_pages
    company.push(projects[2], "Enable tracing")

    assert list(company.sync()) == ["acme/*"]

    assert company.names() == ["a", "b", "c"]
    assert company.tags("c") == {"enable-tracing"}
    assert "Sync of acme/* failed: 127.0.0.1 answered 502" in company.status()
    assert "502" in company.doctor()["organization acme/*"]
    forge.answer = answer
    assert company.sync() == {}


@on_github
def test_a_listing_with_a_hole_makes_nothing_go_and_still_adds(company):
    company.host("acme/shop")
    company.start()
    company.sync()
    company.host("acme/cart")
    company.forge.unreadable = ["acme/shop"]

    assert "FORBIDDEN" in company.sync()["acme/*"]

    assert company.names() == ["cart", "shop"]


@on_gitlab
def test_one_that_slips_between_two_pages_does_not_go(company):
    company.host("acme/shop")
    company.start()
    company.sync()
    company.forge.fail_next(200, b"[]", path="/projects")

    assert company.sync() == {}

    assert company.names() == ["shop"]


@on_github
def test_the_mirror_of_an_excluded_repository_is_deleted_after_a_week(company):
    company.host("acme/shop")
    company.start()
    company.sync()
    mirror = company.resources.repositories[0].directory
    company.start(company.forge.entry(exclude=["shop"]))

    company.sync()
    assert mirror.exists()
    company.sync(minutes=8 * 24 * 60)
    assert not mirror.exists()


@on_github
def test_past_the_limit_those_followed_stay_and_no_more_come(company, monkeypatch):
    monkeypatch.setattr(roster, "MAX_FOLLOWED", 1)
    company.host("acme/shop")
    company.start()
    company.sync()
    company.host("acme/cart")

    assert "2 repositories match, and at most 1" in company.sync()["acme/*"]

    assert company.names() == ["shop"]
    assert "narrow include" in company.doctor()["organization acme/*"]


@on_github
@pytest.mark.parametrize(
    ("owner", "more", "cause"),
    [
        ("acne", {}, "no organisation or user acne"),
        ("acme", {"include": ["shoq"]}, "none of its 1 repositories"),
        ("acme/shop", {}, "use url"),
        ("acme", {"forge": None}, "set forge"),
        ("acme", {"forge": "gitlab"}, "GITLAB_TOKEN is not set"),
    ],
)
def test_a_wrong_entry_is_named(company, owner, more, cause):
    company.host("acme/shop")
    company.start(company.forge.entry(owner, **more))

    with pytest.raises(AnchorsError, match=cause):
        company.resources.require_repositories()
    assert cause in company.doctor()[f"organization {owner}/*"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("GitHub.com/Acme/", "https://github.com/Acme"),
        ("https://github.com/orgs/acme/repositories?type=all", "https://github.com/acme"),
        ("https://gitlab.com/groups/acme/platform/-/issues", "https://gitlab.com/acme/platform"),
        ("acme", None),
        ("http://git.example.com/acme", None),
        ("https://me:hunter2@github.com/acme", None),
    ],
)
def test_the_address_is_read_as_a_browser_shows_it(written, read):
    if read:
        assert RepositorySettings(organization=written).organization == read
    else:
        with pytest.raises(ValueError, match="should be an"):
            RepositorySettings(organization=written)
