import pytest

from bot.services.repositories import normalise_remote
from intents.history.remote import Remote, parse_remote


@pytest.mark.parametrize(
    ("url", "site", "project"),
    [
        ("git@github.com:acme/shop.git", "https://github.com", "acme/shop"),
        ("HTTPS://ci:p@ss@GitHub.com/acme/shop/", "https://github.com", "acme/shop"),
        ("ssh://git@git.example.com:2222/a/b/shop.git", "https://git.example.com", "a/b/shop"),
        ("https://git.example.com:8443/acme/shop", "https://git.example.com:8443", "acme/shop"),
    ],
)
def test_a_remote_has_a_site_and_a_project(url, site, project):
    assert parse_remote(url) == Remote(site, project)


@pytest.mark.parametrize(
    "url", ["", "/srv/shop.git", "../a:b", "file:///srv/shop", "https://u:p/w@h/a"]
)
def test_a_path_or_a_broken_url_has_neither(url):
    assert parse_remote(url) is None


def test_only_the_public_hosts_are_known_to_be_forges():
    hosts = ("github.com", "gitlab.com", "github.com.example.com", "gitlab.example.com")
    remotes = [parse_remote(f"https://{host}/acme/shop") for host in hosts]
    assert [remote.public_forge for remote in remotes] == ["github", "gitlab", None, None]
    assert remotes[0].api_url("github") == "https://api.github.com"
    assert remotes[2].api_url("github") == "https://github.com.example.com/api/v3"
    assert remotes[3].api_url("gitlab") == "https://gitlab.example.com/api/v4"


@pytest.mark.parametrize(
    ("url", "forge", "api", "place"),
    [
        ("ssh://git@ssh.github.com:443/acme/shop.git", "github", "api.github.com", "github.com"),
        ("https://www.GitHub.com:443/acme/shop", "github", "api.github.com", "github.com"),
        ("ssh://git@altssh.gitlab.com:443/acme/shop", "gitlab", "gitlab.com/api/v4", "gitlab.com"),
        ("octo@octo.ghe.com:acme/shop.git", "github", "api.octo.ghe.com", "octo.ghe.com"),
        ("https://octo.ghe.com/acme/shop.git", "github", "api.octo.ghe.com", "octo.ghe.com"),
    ],
)
def test_the_forges_other_addresses(url, forge, api, place):
    remote = parse_remote(url)
    assert (remote.public_forge, remote.api_url(forge)) == (forge, f"https://{api}")
    assert remote.commit_link("abc") == f"https://{place}/acme/shop/commit/abc"
    assert normalise_remote(url) == f"{place}/acme/shop"


@pytest.mark.parametrize("host", ["ghe.com.example.com", "notghe.com", "github.com:8443"])
def test_a_host_that_only_looks_like_a_forge_is_none(host):
    assert parse_remote(f"https://{host}/acme/shop").public_forge is None
