import pytest

from bot.services.chat.commands import is_command
from intents.history.mirror import update_mirror
from tests.bot.services.chat import INFRA, OPS, SECRET
from tests.canary import CANARY, assert_absent


@pytest.fixture
def chat(sqlite_chat, shop, tmp_path):
    """Watching a bare mirror, as a daemon does."""
    shop.switch("feat/session")
    shop.commit("Log in", {"src/login.js": "require('jsonwebtoken');\nrequire('./redis-clint');\n"})
    shop.switch("main")
    watched = {"name": "shop", "url": shop.path.as_uri(), "channels": ["infra", "security"]}
    sqlite_chat.restart(repositories=[watched], data_directory=tmp_path / "data")
    update_mirror(sqlite_chat.resources.repositories[0].directory, shop.path.as_uri())
    sqlite_chat.catalog.refresh()
    return sqlite_chat


def test_a_branch_of_a_mirror(chat):
    chat.say("let's move from jwt to sessions on feat/session")
    chat.say("let's raise the redis pool on feat/session")
    answer = chat.command("verify `feat/session`")
    assert answer.startswith("feat/session: 2 failed, 1 unknown")
    assert "Failed · ruled out src/login.js:1 new code imports jsonwebtoken" in answer
    assert "Failed · existence src/login.js:2" in answer
    assert "Unknown · reminder src/redis-client.js:1 increase-redis-pool" in answer
    assert chat.command("验证 feat/session", language="zh").startswith("feat/session：2 项未通过")


def test_only_members_see_a_private_channels_decision(chat):
    chat.say("let's move from jwt to sessions on feat/session", channel=SECRET)
    assert "jwt" not in chat.command("verify feat/session")
    assert "migrate-jwt" in chat.command("verify feat/session", member_of=(INFRA, SECRET))


def test_only_the_repositories_of_ones_own_channels(chat):
    assert "no branch of that name" in chat.command(
        "verify feat/session", member_of=(OPS,), channel=OPS
    )
    assert "none of the channels" in chat.command("verify feat/session", member_of=())


def test_what_was_typed_is_not_repeated(chat, tmp_path, caplog):
    caplog.set_level(0)
    assert_absent(chat.command(f"verify --output={CANARY}"), tmp_path, caplog.text)
    assert chat.command("verify") == "Use it like this: /anchors verify BRANCH"
    assert is_command("verify feat/session")
    assert not is_command("verify that we drop jwt")
