import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.attribution.mentions import MentionFinder
from intents.attribution.place import KnownRepository
from intents.vocabulary.vocabulary import Vocabulary

BRANCHES = {
    "main",
    "test",
    "staging",
    "redis",
    "fix-login",
    "feat/session",
    "OPS-12-cache",
    "功能/会话",
}
SHOP = KnownRepository(
    name="shop",
    remote="github.com/acme/shop",
    branches=frozenset(BRANCHES),
    pull_requests={41: "feat/session"},
)
FINDER = MentionFinder([SHOP, KnownRepository(name="api")], Vocabulary.load())
UNKNOWN = ["unknown_branch "]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("raise it on feat/session.", ["branch feat/session"]),
        ("(`origin/Feat/Session`)", ["branch feat/session"]),
        ("在feat/session上把超时调大", ["branch feat/session"]),
        ("在功能/会话上改", ["branch 功能/会话"]),
        ("main分支先别升级", ["branch main"]),
        ("do it on main tonight", ["branch main"]),
        ("on the staging branch", ["branch staging"]),
        ("do it in fix-login", ["branch fix-login"]),
        ("for ops-12", ["ticket ops-12"]),
        ("https://acme.example/browse/OPS-12", ["ticket ops-12"]),
        ("in #41", ["pull_request shop#41"]),
        ("https://github.com/acme/shop/pull/41/files", ["pull_request shop#41"]),
        ("in PR 99", UNKNOWN),
        ("on feat/session-v2", UNKNOWN),
        ("on jane/spike", UNKNOWN),
        ("on the wibble branch", UNKNOWN),
        ("in api and shop", ["repository api", "repository shop"]),
        ("the main reason is the load test", []),
        ("on main database", []),
        ("raise it in staging", []),
        ("cache it in redis", []),
        ("on redis/postgres and on ci/cd", []),
        ("on src/app.py", []),
        ("enable branch protection on this branch", []),
        ("raise the api timeout", []),
        ("we are #1, OPS-123 is done", []),
        ("https://github.com/other/repo/pull/41", []),
        ("```\ngit switch feat/session\n```", []),
    ],
)
def test_mentions(text, expected):
    assert [f"{each.kind.name.lower()} {each.name}" for each in FINDER.find(text)] == expected


@given(
    st.lists(
        st.sampled_from([*sorted(BRANCHES), "on", "branch", "feat/", "PR"]) | st.text(max_size=8)
    )
)
def test_only_known_names_come_out(words):
    known = {*BRANCHES, "", "shop", "api", "ops-12", "shop#41"}
    assert {mention.name for mention in FINDER.find(" ".join(words))} <= known
