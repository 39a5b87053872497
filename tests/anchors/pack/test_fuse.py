from datetime import timedelta

import pytest

from anchors.pack.instructions import what_is_ruled_out
from intents.model import Action, Decision, Source, State
from tests.anchors.pack.shop import NOW, STORE, by_file, intent, made, pack_of, tags_in

CLIENT = "src/cache/connection.js"


def bound_files(shop, *arguments, **fields):
    return made(shop.path, intent(*arguments, **fields)).bindings[0].files


def test_a_decision_pulls_in_code_that_the_branch_never_touched(shop):
    assert CLIENT not in made(shop.path).text
    pack = pack_of(shop, intent())
    structure = by_file(pack["structure_anchors"])
    assert structure[CLIENT]["signatures"] == ["function connect(options)", "function poolSize()"]
    assert structure[CLIENT]["intents"] == ["increase-redis-pool"]
    assert structure["config/app.yaml"]["config_keys"][-1] == "redis.pool.size"
    assert pack["related_files"][:2] == [CLIENT, "config/app.yaml"]
    assert by_file(pack["role_cards"])[CLIENT]["critical_dependencies"] == ["ioredis"]


def test_a_chat_intent_is_an_unconfirmed_report_with_source_and_expiry(shop):
    pack = pack_of(shop, intent())
    (entry,) = pack["intent_anchors"]
    assert entry.pop("binds")[:2] == [f"{CLIENT}::poolSize", "config/app.yaml::redis.pool.size"]
    assert entry == {
        "tag": "increase-redis-pool",
        "status": "unconfirmed report",
        "source": "chat",
        "channel": "slack #infra",
        "expires_at": "2026-06-02T11:00:00Z",
    }
    assert pack["chat_last_heard"] == "2026-06-01T12:00:00Z"


def test_no_value_body_or_look_alike_enters(shop):
    text = made(shop.path, intent()).text
    for absent in ("hunter2", "BODY", "postgres.pool", "src/db/pool.ts", "docs/redis-pool.md"):
        assert absent not in text


def test_binding_follows_aliases_packages_and_both_sides_of_a_move(shop):
    assert bound_files(shop, Action.REMOVE, ("kafka",)) == ["billing/invoice.py"]
    assert bound_files(shop, Action.INCREASE, ("postgres", "pool"))[0] == "src/db/pool.ts"
    assert {STORE, "src/token.ts"} <= set(bound_files(shop, Action.MIGRATE, ("session",), ("jwt",)))
    assert bound_files(shop, Action.ADD, ("rabbitmq",)) == []


def test_a_commits_intent_binds_within_its_own_files(shop):
    commit = {"source": Source.COMMIT, "state": State.RECORDED, "files": (STORE, "gone.ts")}
    assert bound_files(shop, Action.FIX, ("redis",), **commit) == [STORE]


def test_edges_carry_the_intents_of_their_symbols(shop):
    edges = pack_of(shop, intent(Action.REMOVE, ("jwt",)))["relationship_anchors"]
    calls = {edge["from"]: edge for edge in edges if edge["kind"] == "call"}
    assert calls[f"{STORE}::getSession"]["to"] == ["src/token.ts::sign"]
    assert calls[f"{STORE}::getSession"]["intents"] == ["remove-jwt"]
    assert "intents" not in calls["src/middleware/auth.ts::validateSession"]


def test_every_intent_of_no_branch_enters_with_the_nearest_first(shop):
    loose = [intent(Action.REMOVE, (term,), branch=None) for term in ("jwt", "kafka")]
    assert tags_in(pack_of(shop, *loose)) == ["remove-jwt", "remove-kafka"]
    elsewhere = pack_of(shop, *loose, files=("billing/invoice.py",))
    assert tags_in(elsewhere) == ["remove-kafka", "remove-jwt"]


@pytest.mark.parametrize(
    ("term", "path", "source"),
    [
        ("itsdangerous", "a.py", "from itsdangerous.url_safe import Signer"),
        ("left-pad", "a.js", "const pad = require('left-pad/index')"),
        ("acme-ledger", "a.ts", "import { book } from '@acme/ledger/v2'"),
        ("frobber", "a.go", 'package a\nimport "example.com/team/frobber/v3/wire"'),
    ],
)
def test_a_dependency_that_the_lexicon_lacks_binds_to_its_importers(repository, term, path, source):
    repository.commit("Start", {path: source, "other.py": "import json"})
    loose = intent(Action.REMOVE, (term,), branch=None)
    (anchor,) = pack_of(repository, loose, files=("other.py",))["intent_anchors"]
    assert {place.partition("::")[0] for place in anchor["binds"]} == {path}


def test_a_standing_rule_always_applies_and_comes_first(shop):
    rule = intent(Action.AVOID, ("mongodb",), branch=None, standing=True, state=State.KEPT)
    first, _ = pack_of(shop, intent(), rule)["intent_anchors"]
    assert (first["tag"], first["status"]) == ("avoid-mongodb", "standing rule")
    assert "expires_at" not in first


def test_a_briefing_held_past_an_expiry_drops_that_intent(shop):
    assert tags_in(pack_of(shop, intent(), now=NOW + timedelta(hours=23))) == []


def test_the_three_instructions_come_from_intents_and_code(shop):
    entries = pack_of(shop, intent(), intent(Action.REMOVE, ("jwt",)))["verification_instructions"]
    said = {entry["kind"]: entry["instruction"] for entry in entries}
    assert list(said) == ["existence", "consistency", "negative"]
    assert f"poolSize is in {CLIENT}" in said["existence"]
    assert f"{CLIENT} and config/app.yaml may need to follow" in said["consistency"]
    assert (
        "getSession has a new signature and is used by src/middleware/auth.ts"
        in said["consistency"]
    )
    assert "no new use of jwt (remove-jwt, unconfirmed report)" in said["negative"]


@pytest.mark.parametrize(
    ("decision", "ruled_out"),
    [
        (Decision(Action.MIGRATE, ("valkey",), ("redis",)), "no new use of redis"),
        (
            Decision(Action.AVOID, ("postgres",), forbids=Action.UPGRADE),
            "no upgrade of postgres",
        ),
        (Decision(Action.AVOID, ("redis",), forbids=Action.REMOVE), "no removal of redis"),
        (
            Decision(Action.INCREASE, ("timeout",), environment="prod"),
            "no lowering of timeout in prod",
        ),
        (Decision(Action.FEAT, ("redis",)), None),
    ],
)
def test_what_a_decision_rules_out(decision, ruled_out):
    assert what_is_ruled_out(decision) == ruled_out


def test_a_role_card(shop):
    assert by_file(pack_of(shop)["role_cards"])["src/middleware/auth.ts"] == {
        "file": "src/middleware/auth.ts",
        # Its folder says middleware and its name authentication.
        "role": "unknown",
        "responsibility": "Checks the session before each route.",
        "key_exports": ["validateSession"],
        "critical_dependencies": [STORE],
    }


def test_related_files_come_from_history_names_and_imports(repository):
    files = {"a.py": "import b", "b.py": "", "tests/test_a.py": "", "notes.txt": "", "far/c.py": ""}
    repository.commit("Start", files)
    for number in range(4):
        repository.commit("Both", {"a.py": f"import b # {number}", "notes.txt": str(number)})
    related = pack_of(repository, files=("a.py",))["related_files"]
    assert related[0] == "notes.txt"
    assert sorted(related) == ["b.py", "notes.txt", "tests/test_a.py"]


def test_a_files_own_test_outranks_a_crowd_of_old_companions(repository):
    repository.commit("Start", {"a.py": "", "tests/test_a.py": "import a", "go.sum": ""})
    for number in range(6):
        names = ["a.py", "go.sum", *(f"notes/{n}.txt" for n in range(25))]
        repository.commit("Many", dict.fromkeys(names, f"# {number}"))
    assert {"tests/test_a.py", "go.sum"} <= set(
        pack_of(repository, files=("a.py",))["related_files"]
    )


def test_the_version_changes_with_the_code_and_with_the_intents(shop):
    def version(*intents):
        return pack_of(shop, *intents)["anchor_version"].split(".")

    plain, decided = version(), version(intent())
    shop.write({"src/new.ts": ""})
    assert (decided[0] == plain[0], decided[1] == plain[1]) == (True, False)
    assert (version()[0] == plain[0], version()[1] == plain[1]) == (False, True)


@pytest.mark.parametrize("written", ['"定价" = ["pricer"]', '"定价" = "quoter, pricer"'])
def test_a_teams_term_binds_by_its_other_spellings(shop, tmp_path, written):
    shop.write({"src/pricer.ts": "export function quote() {}"})
    config = tmp_path / "anchors.toml"
    config.write_text(f"[terms]\n{written}", encoding="utf-8")
    decision = intent(Action.REMOVE, ("定价",))
    assert made(shop.path, decision).bindings[0].files == []
    assert made(shop.path, decision, config=config).bindings[0].files == ["src/pricer.ts"]


def test_in_a_monorepo_a_direct_import_outranks_popular_code(repository):
    files = {
        "package.json": '{"workspaces": ["packages/*"]}',
        "packages/money/package.json": '{"name": "@shop/money", "main": "index.ts"}',
        "packages/money/index.ts": "export function round(cents: number) {}",
        "packages/web/cart.ts": "import { round } from '@shop/money'\nround(1)",
        "packages/ui/kit.ts": "".join(f"export function draw{n}() {{}}\n" for n in range(200)),
    }
    pages = {f"packages/ui/{n}.ts": f"import {{ draw{n} }} from './kit'" for n in range(30)}
    repository.commit("Start", files | pages)
    pack = made(repository.path, files=("packages/web/cart.ts",), budget=400).text
    assert "function round(cents: number)" in pack
    assert "draw" not in pack


def test_a_confirmed_decision_is_told_and_not_its_later_echo(shop):
    (entry,) = pack_of(shop, intent(decided_at=NOW), intent(confirmed=True))["intent_anchors"]
    assert entry["status"] == "confirmed"
