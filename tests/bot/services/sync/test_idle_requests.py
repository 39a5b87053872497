"""An idle sync asks little, and still sees each change at the next turn."""

from tests.bot.services.sync.company import on_github, on_gitlab


@on_github
def test_idle_is_one_listing_and_even_the_hourly_look_stays_within_one_each(company):
    projects = company.forge.populate(company.folder / "hosted", count=4, branches=1)
    for project in projects:
        project.open("work-0", "Enable tracing for the gateway")
    company.start()
    assert company.sync() == {}
    company.start()

    company.sync()
    assert [request.path for request in company.forge.requests] == ["/api/graphql"]

    company.clock.advance(hours=1)
    asked = set()
    for _ in projects:
        assert company.sync() == {}
        assert len(company.forge.requests) <= len(projects)
        asked |= {request.project for request in company.forge.requests}
    assert asked == {None, *projects}


@on_gitlab
def test_gitlab_is_asked_once_for_each_project_that_was_active_within_the_hour(company):
    busy, _ = company.host("acme/busy"), company.host("acme/quiet")
    company.start()
    company.sync()
    company.sync(minutes=70)
    company.push(busy, "Enable tracing")
    company.sync()
    company.push(busy, "Disable caching")
    company.sync()

    company.sync()

    assert [request.project for request in company.forge.requests] == [None, None, busy]
    assert company.tags("busy") == {"enable-tracing", "disable-cache"}


def test_each_kind_of_change_is_seen_at_the_next_sync(company):
    shop, other = company.host("acme/shop", branches=2), company.host("acme/other")
    company.start()
    company.sync()
    company.sync(minutes=70)
    company.sync()

    def seen():
        assert company.sync() == {}
        assert other not in {request.project for request in company.forge.requests}
        return company.tags("shop")

    pull = shop.open("work-0", "Increase the redis pool size")
    assert "increase-redis-pool-size" in seen()
    company.clock.advance(minutes=1)
    shop.remark(pull, "Never disable TLS verification", kind="inline", path="a.py")
    assert "avoid-disable-tls-verification" in seen()
    company.push(shop, "Disable caching")
    assert "disable-cache" in seen()
    shop.repository.git("branch", "-D", "work-1")
    seen()
    mirror = company.resources.repositories[1].directory
    assert "work-1" not in shop.repository.git("--git-dir", str(mirror), "branch")


def test_a_repository_listed_by_hand_costs_one_request_of_git_and_one_of_the_forge(company):
    forge = company.forge
    company.host("acme/shop", branches=2)
    company.start({"url": forge.clone_url, "forge": forge.kind, "api_url": forge.api_url})
    company.sync()

    assert company.sync() == {}

    assert [request.status for request in forge.requests] == [200, 304]
