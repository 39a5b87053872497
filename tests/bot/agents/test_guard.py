import time
from dataclasses import replace
from datetime import timedelta
from json import dumps

import pytest

from bot.resources import briefing_reader
from bot.services.edits.draft import MAX_FILE_LENGTH
from bot.services.edits.tool_calls import ToolCall
from bot.services.hooks.agent_guard import Guard
from bot.services.hooks.agent_memory import SessionFile
from bot.services.hooks.checkout import find_checkout
from bot.services.hooks.reply import HookReply
from bot.services.hooks.turn import note_turn
from intents.model import Action, utc_now
from tests.anchors.pack.shop import BRANCH, FILES, STORE
from tests.bot.agents.team import decide, live
from tests.canary import CANARY, assert_absent

CONFIG = "config/app.yaml"
KEY = f"{CONFIG}::redis.pool.size"
IMPORT = "import moment from 'moment'\n"


def guard(repository, session="s", seconds=60, **options):
    checkout = find_checkout(repository.path)
    read = briefing_reader(None, repository.path)
    file = SessionFile(checkout.agents_directory(), session)
    return Guard(
        checkout, None, BRANCH, utc_now(), time.monotonic() + seconds, read, file, **options
    )


def begin_turn(repository, session="s", is_new=True):
    file = guard(repository, session).session.turn_file(repository.path)
    note_turn(repository.path, file, 60, is_new=is_new)


def propose(repository, folder="", options=None, **arguments):
    call = ToolCall("Edit", dumps(arguments))
    asked = guard(repository, **options or {})
    return asked.before_edit(call, repository.path / folder, can_remark=True)


def resize(repository, old, new, **options):
    sizes = {"old_string": f"size: {old}", "new_string": f"size: {new}"}
    return propose(repository, options=options, file_path=str(repository.path / CONFIG), **sizes)


def sized(size, more=""):
    return {CONFIG: more + FILES[CONFIG].replace("size: 10", f"size: {size}")}


@pytest.fixture
def decided(shop):
    decide(shop, live("increase", "redis", "pool", key=KEY), live("remove", "moment"))
    return shop


def test_a_contrary_edit_is_always_refused_and_the_decided_one_hears_of_its_decision_once(decided):
    for _ in range(2):
        refusal = resize(decided, 10, 4)
        assert refusal.blocks
        assert f"`{KEY}` is lowered, against `increase-redis-pool`" in refusal.text
        assert "`/anchors drop 1`" in refusal.text
    first = resize(decided, 10, 50)
    assert (first.blocks, f"concerns `{KEY}`" in first.text) == (False, True)
    assert resize(decided, 10, 50) == HookReply()
    assert "increase-redis-pool" in resize(decided, 10, 50, listener="subagent").text
    assert decided.git("status", "--porcelain") == ""


def test_an_edit_against_an_unconfirmed_report_is_refused_once(shop):
    decide(shop, live("increase", "redis", "pool", key=KEY, branch=None, branch_rule=None))
    begin_turn(shop)
    first = resize(shop, 10, 4)
    assert (first.blocks, "unconfirmed report" in first.text) == (True, True)
    assert not resize(shop, 10, 4).blocks
    shop.write(sized(4))
    assert guard(shop).at_stop() == HookReply()
    assert resize(shop, 4, 3, session="another").blocks


def test_a_refusal_is_not_escaped_through_the_shell_or_a_subagent(shop):
    decide(shop, live("increase", "redis", "pool", key=KEY, branch=None, branch_rule=None))
    begin_turn(shop)
    assert resize(shop, 10, 4).blocks
    assert resize(shop, 10, 4, listener="subagent").blocks
    shop.write(sized(2))
    assert "is lowered" in guard(shop).at_stop().text


def test_taking_back_what_no_sync_has_seen_gets_a_warning(decided):
    decided.write(sized(50))
    reply = resize(decided, 50, 10)
    assert (reply.blocks, "is lowered" in reply.text) == (False, True)


def test_a_refusal_that_cannot_be_remembered_is_not_made(shop):
    decide(shop, live("increase", "redis", "pool", key=KEY, branch=None, branch_rule=None))
    shop.write({".git/anchors/agents/marks-1": "in the way"})
    assert not resize(shop, 10, 4).blocks


def test_advice_holds_nothing_back(decided):
    begin_turn(decided)
    warning = resize(decided, 10, 4, only_advises=True)
    assert (warning.blocks, "is lowered" in warning.text) == (False, True)
    decided.write({"src/new.ts": IMPORT})
    at_stop = guard(decided, only_advises=True).at_stop()
    assert (at_stop.blocks, "imports `moment`" in at_stop.text) == (False, True)


@pytest.mark.parametrize(
    ("on_disk", "proposed", "is_refused"), [(50, 30, False), (3, 4, False), (4, 3, True)]
)
def test_only_a_step_that_verify_would_fail_is_refused(decided, on_disk, proposed, is_refused):
    decided.write(sized(on_disk))
    assert resize(decided, on_disk, proposed).blocks == is_refused


def test_what_must_stay_may_be_put_back(shop):
    decide(shop, live("keep", "redis", "pool", key=KEY))
    assert resize(shop, 10, 11).blocks
    shop.write(sized(11))
    assert not resize(shop, 11, 10).blocks
    assert not propose(shop, path=CONFIG, old_str="size: 5", new_str="size: 6").blocks


def test_every_way_to_write_is_read(decided):
    patch = (
        "*** Begin Patch\n*** Update File: ../config/app.yaml\n@@\n-    size: 10\n+    size: 1\n"
    )
    assert propose(decided, "src", command=patch).blocks
    assert propose(decided, command=f"*** Begin Patch\n*** Delete File: {CONFIG}\n").blocks
    assert propose(decided, path="src/new.ts", file_text=IMPORT).blocks
    added = {"old_string": '"pg"', "new_string": '"moment": "2", "pg"'}
    assert propose(decided, file_path="package.json", edits=[added]).blocks
    (decided.path / "link.yaml").symlink_to(CONFIG)
    assert propose(decided, file_path="link.yaml", content=sized(1)[CONFIG]).blocks
    decided.write({CONFIG: "\ufeff" + FILES[CONFIG].replace("\n", "\r\n")})
    assert resize(decided, "10\npostgres", "1\npostgres").blocks


def test_a_decision_with_no_key_is_held_by_its_words(shop):
    decide(shop, live("increase", "redis", "pool"))
    assert resize(shop, 10, 4).blocks


def test_what_is_not_the_repositorys_or_not_a_decisions_business_passes(decided, tmp_path):
    decided.write({".gitignore": "scratch/\n"})
    for path in (tmp_path / "shop2/src/a.ts", "scratch/a.ts", "notes.md", ".git/a.ts", "a\0/", ""):
        assert propose(decided, file_path=str(path), content=IMPORT) == HookReply()
    assert (
        propose(decided, file_path=STORE, content="import { later } from '../token'") == HookReply()
    )
    assert propose(decided, file_path=STORE, content="// one moment\n") == HookReply()
    assert resize(decided, 999, 1) == HookReply()


def test_a_failure_lets_the_edit_through_and_is_told_once(decided, monkeypatch):
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{decided.path}/lost/intents.db")
    first, second = resize(decided, 10, 4), resize(decided, 10, 4)
    assert (first.blocks, "not being checked" in first.text, second.text) == (False, True, "")
    assert "no such folder" in second.failure


def test_a_slow_check_lets_the_edit_through(decided, monkeypatch):
    monkeypatch.setattr(Guard, "_intents", property(lambda _: time.sleep(2)))
    late = resize(decided, 10, 4, seconds=0)
    assert (late.blocks, "longer than a hook may wait" in late.text) == (False, True)


@pytest.mark.parametrize("commits", [False, True])
def test_a_turns_changes_are_handed_back_once(decided, commits):
    begin_turn(decided)
    assert guard(decided).at_stop() == HookReply()
    begin_turn(decided)
    decided.write(sized(4) | {"src/新 file.ts": IMPORT})
    if commits:
        decided.commit("Tune")
    begin_turn(decided, is_new=False)
    handed = guard(decided).at_stop()
    assert handed.blocks
    assert ("is lowered" in handed.text, "`src/新 file.ts:1`" in handed.text) == (True, True)
    decided.write({"src/other.ts": IMPORT})
    assert guard(decided).at_stop() == HookReply()
    begin_turn(decided)
    decided.write(sized(3))
    later = guard(decided).at_stop().text
    assert ("is lowered" in later, "moment" in later) == (True, False)


@pytest.mark.parametrize("commits", [False, True])
def test_what_was_there_before_the_turn_is_not_blamed(shop, commits):
    shop.write(sized(4) | {"src/a b.ts": IMPORT, ".env": f"PASSWORD={CANARY}"})
    if commits:
        shop.commit("Before", at=utc_now() - timedelta(hours=1))
    begin_turn(shop)
    decide(shop, live("increase", "redis", "pool", key=KEY), live("remove", "moment"))
    shop.write(sized(4, more="name: shop\n") | {"src/a b.ts": f"// Dates.\n{IMPORT}"})
    assert guard(shop).at_stop() == HookReply()
    assert_absent(shop.path / ".git/anchors")


def test_a_key_that_was_removed_before_the_turn_is_not_blamed(decided):
    decided.write({CONFIG: "redis:\n  password: hunter2\n"})
    begin_turn(decided)
    decided.write({CONFIG: "redis:\n  password: hunter2\na: 1\nb: 2\nc: 3\n"})
    assert guard(decided).at_stop() == HookReply()


def test_commits_that_the_agent_only_fetched_are_not_blamed(decided):
    decided.branch("colleague")
    decided.commit("Tune", sized(4), at=utc_now() - timedelta(hours=1))
    decided.switch(BRANCH)
    begin_turn(decided)
    decided.git("merge", "-q", "colleague")
    assert guard(decided).at_stop() == HookReply()


def test_a_persons_edit_after_the_turn_is_not_blamed_even_if_no_prompt_hook_runs(decided):
    begin_turn(decided)
    guard(decided).at_stop()
    decided.write(sized(4))
    assert guard(decided).at_stop() == HookReply()


def test_the_default_branch_with_no_remote_is_guarded_through_commits(decided):
    decided.switch("main")
    begin_turn(decided)
    decided.commit("Tune", sized(4))
    assert "is lowered" in guard(decided).at_stop().text


def test_undoing_what_the_branch_recorded_is_refused(decided, anchors):
    decided.commit("Update config", sized(50))
    anchors("sync")
    refusal = resize(decided, 50, 10)
    assert (refusal.blocks, "(decided in chat)" in refusal.text) == (True, True)


def test_with_no_known_beginning_nothing_is_blamed(decided):
    decided.write(sized(4))
    assert guard(decided).at_stop() == HookReply()


def test_before_the_first_commit(repository):
    decide(repository, live("remove", "moment"))
    repository.write({"old.ts": IMPORT})
    begin_turn(repository)
    assert propose(repository, file_path="new.ts", content=IMPORT).blocks
    repository.write({"new.ts": IMPORT})
    handed = guard(repository).at_stop().text
    assert ("new.ts" in handed, "old.ts" in handed) == (True, False)


def freeze_config(shop):
    freeze = live("avoid", "config", key="config/::*")
    decide(shop, replace(freeze, decision=replace(freeze.decision, forbids=Action.UPDATE)))


@pytest.mark.parametrize("output_length", [1, MAX_FILE_LENGTH])
def test_a_freeze_holds_for_the_cells_of_a_notebook(shop, output_length):
    notebook = dumps({"cells": [{"id": "a", "source": "1", "outputs": ["x" * output_length]}]})
    shop.commit("Add notebooks", {"config/sizes.ipynb": notebook, "free.ipynb": notebook})
    freeze_config(shop)
    for edit in ({"new_source": "2"}, {"new_source": ""}, {"edit_mode": "delete"}):
        refusal = propose(shop, notebook_path="config/sizes.ipynb", cell_id="a", **edit)
        assert (refusal.blocks, "is frozen" in refusal.text) == (True, True)
        assert propose(shop, notebook_path="free.ipynb", cell_id="a", **edit) == HookReply()
    assert propose(shop, notebook_path="config/sizes.ipynb") == HookReply()


def test_a_freeze_holds_for_a_tool_that_deletes(shop):
    freeze_config(shop)
    call = ToolCall("Delete", dumps({"file_path": CONFIG}))
    assert (
        f"`{CONFIG}` is deleted" in guard(shop).before_edit(call, shop.path, can_remark=False).text
    )


def test_a_freeze_refuses_edits_in_its_folder_but_not_putting_a_file_back(shop):
    freeze_config(shop)
    begin_turn(shop)
    refusal = propose(shop, file_path="config/new.txt", content="a\n")
    assert (refusal.blocks, "is frozen, against `freeze-config`" in refusal.text) == (True, True)
    assert resize(shop, 10, 50).blocks
    assert propose(shop, file_path="configure.txt", content="a\n") == HookReply()
    assert not propose(shop, command=f"cp {CONFIG} copy.yaml").blocks
    shop.write(sized(50))
    assert not resize(shop, 50, 10).blocks
    shop.write({"config/new.txt": "a\n"})
    assert not propose(
        shop, input="*** Begin Patch\n*** Delete File: config/new.txt\n*** End Patch"
    ).blocks
    assert propose(shop, input=f"*** Begin Patch\n*** Delete File: {CONFIG}\n*** End Patch").blocks
    (shop.path / CONFIG).unlink()
    assert f"`{CONFIG}` is deleted" in guard(shop).at_stop().text
