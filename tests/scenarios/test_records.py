"""From chat into the repository: a trailer, and a file of rules that needs no store."""

import json
import shutil

import pytest

from intents.model import RULES_FILE, Channel
from tests.bot.agents.team import decide, live
from tests.bot.agents.test_hook import run
from tests.canary import CANARY, assert_absent
from tests.scenarios.test_settings_loop import CONFIG, POOL, RAISE, Loop

TAG = "increase-redis-pool"
LOWERED = {"config.yaml": CONFIG.format(4)}


@pytest.fixture
def shop(repository, anchors):
    loop = Loop(repository, anchors)
    loop.start({"config.yaml": CONFIG.format(10)})
    return loop


@pytest.fixture
def exported(shop):
    """A branch of a repository that has the rule on main, and no store."""
    shop.anchors("keep", shop.say(f"{RAISE}. {CANARY}")["id"], "--standing")
    assert f"Added {TAG}" in shop.anchors("export").stdout
    shop.git.commit("Add the rules")
    assert_absent(shop.git.path)
    shutil.rmtree(shop.git.path / ".git" / "anchors")
    shop.git.branch("work")
    return shop


def rules(*tags):
    return {RULES_FILE: "".join(f'[[rules]]\ntag = "{t}"\nsince = 2999-01-01\n' for t in tags)}


def test_a_trailer_records_a_silent_decision(shop):
    number = shop.say("we're removing varnish")["id"]
    trailer = shop.anchors("record", number).stdout
    assert trailer == shop.anchors("record", "Remove-Varnish").stdout
    assert shop.commit("work", {"a.txt": "1"}, "Tidy up") == "pending"
    assert shop.commit("work", {"a.txt": "2"}, f"Tidy up\n\n{trailer}") == "recorded"


def test_no_trailer_for_what_does_not_stand(shop):
    shop.anchors("drop", shop.say(RAISE)["id"])
    assert "dismissed" in shop.anchors("record", TAG, exit_code=2).stderr
    assert "no chat decision" in shop.anchors("record", "99", exit_code=2).stderr


def test_exported_rules_are_told_and_defended_with_no_store(exported):
    (told,) = exported.pack()
    assert (told["tag"], told["source"], told["binds"][0]) == (TAG, "rules_file", POOL)
    edit = {"file_path": "config.yaml", "content": CONFIG.format(4)}
    answer = run("claude", "edit", {"session_id": "s", "tool_name": "Write", "tool_input": edit})
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    exported.git.write(LOWERED)
    (objection,) = exported.objections(exit_code=1)
    assert (TAG in objection["evidence"], RULES_FILE in objection["fix"]) == (True, True)
    exported.anchors("verify", "--require-intents", exit_code=1)
    assert "no store" in exported.anchors("export", exit_code=2).stderr


@pytest.mark.parametrize("edited", [None, "[[broken", rules("decrease-redis-pool")[RULES_FILE]])
def test_a_branch_cannot_lift_a_rule_until_that_is_merged(exported, edited):
    exported.git.commit("Edit the rules", {RULES_FILE: edited})
    exported.git.write(LOWERED)
    assert any(TAG in each["evidence"] for each in exported.objections(exit_code=1))
    exported.git.git("branch", "-f", "main")
    assert not any(TAG in each["evidence"] for each in exported.objections())


def test_a_rule_that_weakens_security_waits_for_the_merge(shop):
    shop.git.branch("work")
    shop.git.commit("Add rules", rules("disable-auth", "avoid-moment"))
    assert [told["tag"] for told in shop.pack()] == ["avoid-moment"]
    shop.git.git("branch", "-f", "main")
    assert {told["tag"] for told in shop.pack()} == {"avoid-moment", "disable-auth"}


@pytest.mark.parametrize(
    ("tag", "key"),
    [
        ("disable-2fa", None),
        ("disable-cache", "server.tls.enabled"),
        ("enable-cache", "client.skipTlsVerify"),
        ("increase-cache", "jwt.ttl"),
    ],
)
def test_so_does_one_that_calls_a_safeguard_something_else(shop, tag, key):
    shop.git.branch("work")
    keys = f'keys = ["config.yaml::{key}"]\n' if key else ""
    shop.git.write({RULES_FILE: rules("avoid-moment", tag)[RULES_FILE] + keys})
    assert [told["tag"] for told in shop.pack()] == ["avoid-moment"]


@pytest.mark.parametrize(
    ("tag", "right", "mistyped", "cause"),
    [
        (TAG, POOL, f"{POOL}s", f"the nearest is `{POOL.partition('::')[2]}`"),
        (TAG, "config.yaml", "confg.yaml", "no file `confg.yaml`"),
        (TAG, POOL, "pay/notes.txt::size", "no setting can be read in `pay/notes.txt`"),
        ("remove-varnish", "config.yaml::varnish.port", "a.yaml::varnish.port", "no file"),
        ("freeze-payments", "pay", "pa/", "no folder or file `pa/`"),
        ("freeze-redis", "config.yaml::redis.*", "config.yaml::red.*", "no key"),
    ],
)
def test_a_rule_that_guards_nothing_is_only_reported(shop, tag, right, mistyped, cause):
    def doubts(key):
        text = f'[[rules]]\ntag = "{tag}"\nkeys = ["{key}"]\n'
        shop.git.commit("Write a rule", {RULES_FILE: text, "pay/notes.txt": "a"})
        shop.anchors("verify", "--require-intents")
        return shop.objections()

    shop.anchors("status")
    assert doubts(right) == []
    (doubt,) = doubts(mistyped)
    assert (doubt["status"], doubt["file"], doubt["line"]) == ("unknown", RULES_FILE, 3)
    assert cause in doubt["evidence"]


def test_rules_hold_while_the_store_is_down(exported):
    exported.git.write(LOWERED | {".git/anchors/intents.db": "no database"})
    pack = json.loads(exported.anchors("compress").stdout)
    assert (pack["mode"], pack["intent_anchors"][0]["tag"]) == ("safe", TAG)
    assert {each["status"] for each in exported.objections(exit_code=1)} == {"fail", "unknown"}


def test_export_follows_the_store_and_keeps_private_rules_out(shop):
    shop.anchors("keep", shop.say(RAISE)["id"], "--standing")
    secret = Channel(platform="slack", id="G1", name="deal", private=True, shared=False)
    private = decide(shop.git, live("remove", "kafka", channel=secret, branch=None))
    shop.anchors("keep", private.id, "--standing")
    shop.git.write(rules("avoid-moment"))
    assert "has 2 rules" in shop.anchors("export").stdout
    assert sorted(told["tag"] for told in shop.pack()) == ["avoid-moment", TAG]
    shop.anchors("drop", TAG)
    assert f"Removed {TAG}" in shop.anchors("export").stdout
    assert [told["tag"] for told in shop.pack()] == ["avoid-moment"]


def test_a_link_is_neither_read_nor_written(shop, tmp_path):
    shop.anchors("keep", shop.say(RAISE)["id"], "--standing")
    outside = tmp_path / "outside.toml"
    outside.write_text(rules("avoid-moment")[RULES_FILE])
    (shop.git.path / RULES_FILE).symlink_to(outside)
    pack = json.loads(shop.anchors("compress").stdout)
    assert [told["tag"] for told in pack["intent_anchors"]] == [TAG]
    assert "not a link" in pack["reason"]
    assert "not a link" in shop.anchors("export", exit_code=2).stderr
    assert TAG not in outside.read_text()


def test_a_clones_own_store_does_not_end_the_teams_rules(exported):
    before = (exported.git.path / RULES_FILE).read_text()
    exported.anchors("status")
    assert f"does not know {TAG}" in exported.anchors("export", exit_code=2).stderr
    assert (exported.git.path / RULES_FILE).read_text() == before


def test_a_renamed_rule_is_exported_under_its_new_tag(shop):
    shop.anchors("keep", shop.say(RAISE)["id"], "--standing")
    shop.anchors("export")
    shop.anchors("name", TAG, "kafka timeout")
    assert f"Removed {TAG}" in shop.anchors("export").stdout


def test_record_takes_any_number_of_a_decision_beside_the_daemon(
    repository, anchors, tmp_path, monkeypatch
):
    repository.commit("Start", {"config.yaml": CONFIG.format(10)})
    repository.git("clone", "-q", ".", str(tmp_path / "jobs"))
    home = tmp_path / "daemon"
    home.mkdir()
    paths = (repository.path, tmp_path / "jobs")
    entries = (f'[[repositories]]\npath = "{each}"\nname = "{each.name}"\n' for each in paths)
    (home / "anchors.toml").write_text("".join(entries))
    monkeypatch.chdir(home)
    anchors("trust")
    anchors("add", "raise the redis pool")
    for number in ("1", "2", "１"):
        assert anchors("record", number).stdout == f"Anchors-Decision: {TAG}\n"
    monkeypatch.setenv("ANCHORS_CONFIG", str(home / "anchors.toml"))
    monkeypatch.chdir(repository.path)
    assert anchors("record", "1").stderr == ""
    anchors("bind", "1", f"jobs:{POOL}")
    assert "only in a commit to jobs" in anchors("record", "1").stderr
