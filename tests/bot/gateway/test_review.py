"""The pack that the model gets, and the verdict on its reply."""

import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from bot.config_file import NamedFile
from bot.http import api
from bot.http.server import serving
from bot.resources import Resources
from bot.services.gateway import reply_checks, snapshots
from bot.services.operations.api_access import create_token
from bot.services.operations.vitals import Vitals
from intents.model import Action
from tests.anchors.pack.shop import BRANCH, STORE
from tests.bot.agents.team import change_store
from tests.bot.gateway.conftest import GOOD, INVENTED, statuses

KAFKA = "```python\nimport kafka\n\nkafka.send(1)\n```"
AUTH = "src/middleware/auth.ts"
WITH_TOKEN = {AUTH: "export function verifyToken(id: string) { return id }\n"}


@pytest.fixture
def pack(shop, anchors):
    return lambda *options: json.loads(anchors("compress", *options).stdout)


def figures(anchors):
    found = json.loads(anchors("metrics", "--json").stdout)["metrics"]
    return {each["name"]: (each["count"], each["total"]) for each in found}


def test_an_invented_name_is_a_422_with_its_cause_and_fix(gateway, model):
    model.texts = [GOOD, INVENTED]
    error = gateway.refusal(n=2)
    assert isinstance(error, openai.UnprocessableEntityError)
    assert "verifyToken" in error.body["cause"]
    assert "validateSession" in error.body["fix"]
    [failure] = [e for e in error.response.json()["verification_report"] if e["status"] == "fail"]
    assert (failure["file"], failure["line"], failure["choice"]) == ("src/routes.ts", 2, 1)


def test_what_was_not_checked_is_unknown(gateway, model, monkeypatch):
    unknown = {("version", "pass"), ("reply", "unknown")}
    for text in (
        "Hello.",
        "```sh\nls\n```",
        INVENTED * (reply_checks.MAX_VERIFIED_BLOCKS + 1),
        INVENTED + " " * reply_checks.MAX_VERIFIED_CHARACTERS,
    ):
        model.texts = [text]
        assert statuses(gateway.ask().verification_report) == unknown
    model.texts = [INVENTED]
    monkeypatch.setattr(reply_checks, "verify_snippets", lambda *_: 1 / 0)
    assert statuses(gateway.ask().verification_report) == unknown


def test_what_the_reply_itself_may_provide_is_no_failure(gateway, model):
    uses = "import { fresh } from './token'\n"
    for text in (
        f"```diff\n+export const fresh = 1\n```\n```ts\n{uses}```",
        f"```ts\n// lib/token.ts\nexport const fresh = 1\n\n// lib/b.ts\n{uses}```",
        "```tsx\nimport './button.css'\n```\n```css\n.a {}\n```",
        GOOD.replace("src/routes.ts", "routes.ts"),
    ):
        model.texts = [text]
        assert gateway.ask().choices[0].message.content == text
    model.texts = [INVENTED + "```sh\ngrep verifyToken\n```\n```yaml\nport: 1\n```"]
    assert gateway.refusal().status_code == 422


def test_a_decision_holds_from_the_next_request_until_it_expires(gateway, model, say, clock):
    model.texts = [KAFKA]
    gateway.ask()
    say()
    assert "remove-kafka" in gateway.refusal().message
    assert "`remove-kafka`: unconfirmed report" in model.system_prompt
    gateway.ask({"branch": "main"})
    clock.advance(hours=24)
    gateway.ask()
    assert "remove-kafka" not in model.system_prompt


def test_each_request_sees_the_work_tree_as_it_is(gateway, model, shop):
    for name in ("first", "again"):
        shop.write({STORE: f"export function {name}() {{}}\n", "new file.py": f"def {name}(): ..."})
        gateway.ask()
        assert f"function {name}()" in model.system_prompt
        assert f"def {name}()" in model.system_prompt
    gateway.ask(extra_headers={"Anchors-Branch": "main"})
    assert "again" not in model.system_prompt
    shop.commit("Keep")
    shop.switch("main")
    gateway.ask()
    assert "pack for `main`" in model.system_prompt
    gateway.ask({"branch": BRANCH})
    assert "function again()" in model.system_prompt
    shop.git("worktree", "add", "-q", "../other tree", BRANCH)
    (shop.path.parent / "other tree" / "more.py").write_text("def unsaved(): ...")
    gateway.ask({"branch": BRANCH})
    assert "def unsaved()" in model.system_prompt


def test_a_reply_fails_only_on_the_code_as_it_is_when_it_ends(gateway, model, shop, anchors):
    model.texts, model.meanwhile = [INVENTED], lambda: shop.write(WITH_TOKEN)
    gateway.ask()
    model.texts, model.meanwhile = [GOOD], lambda: shop.write({"other.py": "x = 1"})
    assert gateway.refusal().code == "verification_failed"
    model.meanwhile = lambda: None
    gateway.refusal()
    assert figures(anchors)["stale_anchor_retries"] == (1, 3)


def test_a_bare_mirror_serves_its_branches_to_many_at_once(shop, start, model, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_OPEN_BRANCHES", 1)
    shop.git("clone", "-q", "--bare", ".", "../mirror.git")
    shop.git("-C", "../mirror.git", "symbolic-ref", "HEAD", "refs/heads/main")
    config = NamedFile(shop.path.parent / "anchors.toml")
    config.write_text(
        '[[repositories]]\nname = "mirror"\npath = "mirror.git"\n'
        '[[repositories]]\nname = "unsynced"\nurl = "file:///nowhere"\n'
    )
    gateway, model.texts = start(config), [GOOD]
    assert "one of: mirror, unsynced" in gateway.refusal().message
    assert "anchors sync" in gateway.refusal({"repository": "unsynced"}).message

    def version(branch):
        reply = gateway.ask({"repository": "mirror", "branch": branch})
        return reply.verification_report[0]["evidence"]

    with ThreadPoolExecutor(6) as pool:
        versions = list(pool.map(version, ["main", BRANCH, None] * 2))
    assert versions[:3] == versions[3:]
    assert versions[0] == versions[2] != versions[1]
    shop.commit("Rename", WITH_TOKEN)
    shop.git("push", "-q", "../mirror.git", BRANCH)
    assert gateway.refusal({"repository": "mirror", "branch": BRANCH}).status_code == 422


def test_without_its_store_it_still_checks_the_code(shop, start, model, monkeypatch):
    (shop.path.parent / "broken.db").write_text("not a database" * 100)
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{shop.path.parent}/broken.db")
    gateway, model.texts = start(), [INVENTED]
    error = gateway.refusal()
    assert {("version", "unknown"), ("existence", "fail")} <= statuses(
        error.body["verification_report"]
    )
    assert "mode safe" in model.system_prompt
    assert "broken.db" not in model.system_prompt + error.response.text


def test_a_given_pack_is_the_one_that_the_model_reads(gateway, model, pack, say):
    say(Action.INCREASE, ("redis", "pool"), branch=None)
    say()
    given = pack()
    saved_on_windows = "\ufeff" + json.dumps(given, indent=2).replace("\n", "\r\n")
    for form in (given, saved_on_windows):
        report = gateway.ask({"pack": form}).verification_report
        assert {("version", "pass"), ("instructions", "pass")} <= statuses(report)
        assert json.loads(model.system_prompt.partition("\n")[2]) == given
    for options in (["--file", "src/cache"], ["--budget", "200"], ["--base", "HEAD"]):
        report = gateway.ask({"pack": pack(*options)}).verification_report
        assert "fail" not in {entry["status"] for entry in report}


def test_a_pack_saved_in_the_work_tree_is_current_until_the_next_edit(gateway, shop, anchors):
    for _ in range(2):
        anchors("compress", "-o", "compressed-context.json")
        given = {"pack": (shop.path / "compressed-context.json").read_text()}
        assert ("version", "pass") in statuses(gateway.ask(given).verification_report)
    shop.write({"compressed-context.json": "\ufeff" + given["pack"].replace('":"', '": "')})
    gateway.ask(given)
    shop.write({"other.py": "x = 1"})
    assert gateway.refusal(given).code == "stale_pack"


def test_a_stale_pack_is_refused_before_inference(gateway, model, shop, pack, say, clock, anchors):
    def fault(given, **options):
        error = gateway.refusal({"pack": given}, **options)
        assert (error.status_code, error.code) == (422, "stale_pack")
        assert "anchors compress" in error.body["fix"]
        return " ".join(e["evidence"] for e in error.body["verification_report"])

    before = pack()
    stored = say()
    assert "lacks intents now in force: remove-kafka" in fault(before, stream=True)
    during = pack()
    change_store(shop, lambda store: store.corrections.drop(stored, clock()))
    assert "remove-kafka is no longer in force" in fault(during)
    assert "no negative instruction" in fault(before | {"verification_instructions": []})
    shop.commit("Rename", {STORE: "export function loadSession() {}\n"})
    assert "for other code" in fault(before)
    relabelled = before | {"anchor_version": pack()["anchor_version"]}
    assert f"{STORE} has no `" in fault(relabelled)
    assert model.requests == []
    assert figures(anchors)["stale_anchor_retries"] == (5, 5)


def test_intents_come_through_the_daemons_api(shop, start, model, say, clock, monkeypatch):
    say()
    with Resources(None, clock=clock) as daemon:
        daemon.require_repositories()
        token = create_token(daemon.store, [], "gateway", [], clock())
        monkeypatch.setenv("ANCHORS_STORE_TOKEN", token)
        with serving(
            api.make_application(daemon.store, clock, Vitals(daemon.store, clock, list, ())),
            "127.0.0.1",
            0,
        ) as url:
            monkeypatch.setenv("ANCHORS_STORE", url)
            gateway, model.texts = start(), [KAFKA]
            assert "remove-kafka" in gateway.refusal().message
        assert ("version", "unknown") in statuses(gateway.ask().verification_report)
