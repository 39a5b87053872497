"""`other/api` is not `acme/api`, though a store would call both `api`."""

import json

import pytest

from bot.resources import Resources
from bot.services.gateway.briefings import Briefings
from bot.services.repositories import default_name, namesake_problem, normalise_remote
from tests.repository import Repository

TAG = "increase-redis-pool"
COMPLAINT = "the store's api is another repository, git.example.com/acme/api"


@pytest.fixture
def clone(tmp_path, monkeypatch, anchors):
    """Enters a new checkout with that remote. The shared store has a decision of acme/api."""
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{tmp_path / 'team.db'}")

    def enter(folder, url):
        checkout = Repository.create(tmp_path / folder)
        checkout.commit("Start", {"redis.py": "pool = 1\n"})
        checkout.git("remote", "add", "origin", url)
        monkeypatch.chdir(checkout.path)
        return checkout

    original = enter("original", "https://git.example.com/acme/api.git")
    anchors("add", "raise the redis pool")
    anchors("keep", "1", "--standing")
    enter.original = original
    return enter


def test_a_namesake_reads_nothing_until_it_is_named(clone, anchors, monkeypatch):
    clone("other", "https://git.example.com/other/api.git")
    pack = json.loads(anchors("compress").stdout)
    assert pack["mode"] == "safe"
    assert COMPLAINT in pack["reason"]
    assert TAG not in str(pack)
    monkeypatch.setenv("ANCHORS_REPOSITORY", "api")
    assert TAG in anchors("compress").stdout


def test_a_namesake_takes_over_nothing(clone, anchors):
    clone("other", "https://git.example.com/other/api.git")
    assert COMPLAINT in anchors("sync", exit_code=2).stderr
    assert COMPLAINT in anchors("add", "remove kafka", exit_code=2).stderr
    with Resources(None) as resources:
        assert resources.store.team.repositories() == {"api": "git.example.com/acme/api"}


def test_a_namesakes_gateway_reads_nothing(clone, caplog):
    clone("other", "https://git.example.com/other/api.git")
    with Resources(None) as resources:
        found = (resources.settings, resources.store_url, resources.store_if_any, resources.clock)
        assert Briefings(resources.repositories[0], *found).of("main") is None
    assert COMPLAINT in caplog.text


def test_a_checkout_that_moves_to_another_owner_keeps_its_intents(clone, anchors):
    clone.original.git("remote", "set-url", "origin", "https://git.example.com/new/api.git")
    assert TAG in anchors("compress").stdout
    anchors("sync")
    clone("fresh", "git@git.example.com:new/api.git")
    assert TAG in anchors("compress").stdout


@pytest.mark.parametrize(
    ("known", "remote", "differs"),
    [
        ("github.com/acme/api", "github.com/other/api", True),
        ("github.com/acme/api", "github.com/notacme/api", True),
        ("github.com/acme/api", "github-work/Acme/API", False),
        ("github.com/acme/api", "/srv/clones/api", False),
        ("github.com/acme/api", None, False),
        (None, "github.com/other/api", False),
        ("git.example.com/scm/acme/api", "git.example.com/acme/api", False),
        ("dev.azure.com/acme/web/_git/api", "ssh.dev.azure.com/v3/acme/web/api", False),
    ],
)
def test_only_another_path_on_a_forge_is_known_to_differ(known, remote, differs):
    assert bool(namesake_problem({"api": known}, "api", remote)) is differs


@pytest.mark.parametrize(
    "origin", ["/src/shop/.", "/src/shop/.git", "/src/shop/.git/", "/src/shop/"]
)
def test_a_clone_of_a_folder_is_named_after_it(origin, tmp_path):
    assert default_name(tmp_path, normalise_remote(origin)) == "shop"
