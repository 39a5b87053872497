"""From a message to a key, the pack, the commit that records it, and the check that defends it."""

import json
import time
from datetime import timedelta

import pytest

from intents.model import utc_now
from tests.canary import CANARY, assert_absent

RAISE = "let's raise the redis pool"
CONFIG = "redis:\n  host: cache\n  pool_size: {}\n  timeout: 30s\npostgres:\n  pool_size: 5\n"
POOL = "config.yaml::redis.pool_size"
DEPLOYMENT = """\
kind: Deployment
metadata:
  name: api
spec:
  replicas: 3
  template:
    spec:
      containers:
        - name: api
          env:
            - name: REDIS_HOST
              value: cache
            - name: REDIS_POOL_SIZE
              value: "{}"
"""
FORMATS = {
    "config.yaml": (CONFIG, "redis.pool_size"),
    "k8s/api.yaml": (DEPLOYMENT, "spec.template.spec.containers.api.env.REDIS_POOL_SIZE"),
    "variables.tf": (
        'variable "redis_pool_size" {{\n  default = {}\n}}\n',
        "variable.redis_pool_size.default",
    ),
    ".env": ("DB_PASSWORD=hunter2\nREDIS_POOL_SIZE={}\n", "REDIS_POOL_SIZE"),
    "group_vars/all": ("redis_port: 6379\nredis_pool_size: {}\n", "redis_pool_size"),
    "shared.yaml": (
        "base: &shared\n  pool_size: {}\nredis:\n  <<: [*shared]\n  host: cache\n",
        "redis.pool_size",
    ),
    "app/settings.py": ("REDIS_URL = 'redis://'\nREDIS_POOL_SIZE = {}\n", "REDIS_POOL_SIZE"),
    "application.properties": ("spring.redis.pool.max-active={}\n", "spring.redis.pool.max-active"),
}


class Loop:
    def __init__(self, git, anchors):
        self.git, self.anchors = git, anchors

    def start(self, files):
        self.git.commit("Start", files, at=utc_now() - timedelta(days=10))

    def say(self, *texts):
        first = utc_now() - timedelta(seconds=len(texts))
        lines = (
            json.dumps({"text": text, "ts": (first + timedelta(seconds=n)).isoformat()})
            for n, text in enumerate(texts)
        )
        self.anchors("replay", "-", stdin="\n".join(lines))
        return self.decisions()[-1]

    def decisions(self):
        listed = json.loads(self.anchors("intents", "--all", "--json").stdout)
        return [intent for intent in listed if intent["source"] == "chat"]

    def commit(self, branch, files, message="update config"):
        if self.git.git("branch", "--show-current") != branch:
            self.git.branch(branch, "main")
        self.git.commit(message, files)
        self.anchors("sync")
        return self.decisions()[0]["state"]

    def merge(self, branch):
        self.git.switch("main")
        self.git.git("merge", "--no-ff", "-m", "Merge", branch)
        self.anchors("sync")

    def pack(self):
        return json.loads(self.anchors("compress").stdout)["intent_anchors"]

    def objections(self, exit_code=0):
        report = json.loads(self.anchors("verify", "--json", exit_code=exit_code).stdout)
        findings = report["verification_report"]
        return [f for f in findings if f["kind"] == "negative" and f["status"] != "pass"]


@pytest.fixture
def loop(repository, anchors):
    return Loop(repository, anchors)


@pytest.fixture
def shop(loop):
    loop.start({"config.yaml": CONFIG.format(10)})
    return loop


def keys(intent):
    return [f"{key['file']}::{key['key']}" for key in intent["keys"]]


@pytest.mark.parametrize("path", FORMATS)
def test_a_decision_is_told_recorded_and_defended(loop, path):
    content, key = FORMATS[path]
    loop.start({path: content.format(10)})
    loop.say(RAISE)

    loop.git.branch("feat/x")
    (told,) = loop.pack()
    assert (told["tag"], told["binds"][0]) == ("increase-redis-pool", f"{path}::{key}")

    assert loop.commit("feat/x", {path: content.format(50)}) == "recorded"
    assert loop.objections() == []
    loop.merge("feat/x")

    assert loop.commit("feat/later", {path: content.format(10)}) == "recorded"
    (finding,) = loop.objections(exit_code=1)
    line = next(n for n, row in enumerate(content.split("\n"), start=1) if "{}" in row)
    assert (finding["status"], finding["file"], finding["line"]) == ("fail", path, line)
    assert "`increase-redis-pool`" in finding["evidence"]
    assert key in finding["evidence"]
    assert f"{path}:{line}" in loop.anchors("status").stdout


@pytest.mark.parametrize(
    ("text", "is_kept", "status"),
    [(RAISE, False, "unknown"), (RAISE, True, "fail"), (f"{RAISE} on feat/x", False, "fail")],
)
def test_only_a_decision_that_someone_stands_behind_fails(shop, text, is_kept, status):
    shop.git.branch("feat/x")
    decision = shop.say(text)
    if is_kept:
        shop.anchors("keep", decision["id"])
    shop.git.write({"config.yaml": CONFIG.format(2)})
    assert [f["status"] for f in shop.objections(exit_code=status == "fail")] == [status]


def test_other_keys_neither_record_nor_fail(shop):
    shop.anchors("keep", shop.say(RAISE)["id"])
    changed = CONFIG.format(10).replace("30s", "5s").replace("pool_size: 5", "pool_size: 50")
    assert shop.commit("feat/x", {"config.yaml": changed}) == "kept"
    assert shop.objections() == []


def test_a_branch_is_not_reminded_of_a_decision_that_is_far_from_it(shop):
    shop.say(RAISE)
    shop.commit("feat/x", {"billing.py": "def total():\n    return 1\n"})
    assert "increase-redis-pool" not in shop.anchors("verify").stdout


def test_a_commit_is_judged_by_its_diff_whatever_it_says(shop):
    shop.say(RAISE)
    assert shop.commit("a", {"config.yaml": CONFIG.format(2)}, "Raise the redis pool") == "pending"
    assert shop.commit("b", {"config.yaml": CONFIG.format(20)}, "Fix the login page") == "recorded"


@pytest.mark.parametrize(
    ("message", "state"),
    [
        ("Tune the cache\n\nCarries out `increase-redis-pool`.", "recorded"),
        ("Tune the cache\n\nThis does not do increase-redis-pool yet.", "pending"),
        ("Tune the cache\n\nSee increase-redis-timeout.", "pending"),
    ],
)
def test_a_pasted_tag_records_its_decision(shop, message, state):
    shop.say(RAISE)
    assert shop.commit("feat/x", {"notes.txt": "tuned\n"}, message) == state


def test_undoing_it_on_the_branch_that_recorded_it_fails(shop):
    shop.say(RAISE)
    shop.commit("feat/x", {"config.yaml": CONFIG.format(50)})
    shop.git.write({"config.yaml": CONFIG.format(10)})
    assert [finding["status"] for finding in shop.objections(exit_code=1)] == ["fail"]


def test_a_change_that_a_later_decision_asks_for_does_not_fail(shop):
    shop.say(RAISE)
    shop.commit("feat/x", {"config.yaml": CONFIG.format(50)})
    shop.merge("feat/x")
    # Git dates to the second, and a commit in the same second as a decision counts as later.
    time.sleep(1)
    shop.anchors("add", "lower the redis pool")
    shop.commit("feat/y", {"config.yaml": CONFIG.format(20)})
    assert shop.objections() == []
    assert "no lowering of" not in shop.anchors("compress").stdout
    assert "config.yaml:3" not in shop.anchors("status").stdout


def test_putting_back_a_value_with_no_order_fails(loop):
    loop.start({"main.tfvars": 'volume_type = "standard"\n'})
    loop.say("let's change the volume type, it's cheaper")
    assert loop.commit("feat/x", {"main.tfvars": 'volume_type = "cold"\n'}) == "recorded"
    assert loop.objections() == []
    loop.merge("feat/x")
    loop.commit("feat/y", {"main.tfvars": 'volume_type = "fast"\n'})
    assert [finding["status"] for finding in loop.objections()] == ["unknown"]
    loop.git.write({"main.tfvars": 'volume_type = "standard"\n'})
    assert [finding["status"] for finding in loop.objections(exit_code=1)] == ["fail"]


@pytest.mark.parametrize(
    ("files", "key"),
    [
        ({"config.yaml": None, "deploy/app.yaml": CONFIG}, "deploy/app.yaml::redis.pool_size"),
        (
            {"config.yaml": CONFIG.replace("pool_size: {}", "poolSize: {}")},
            "config.yaml::redis.poolSize",
        ),
    ],
)
def test_a_key_is_followed_when_it_moves(shop, files, key):
    def with_pool(size):
        return {path: text and text.format(size) for path, text in files.items()}

    shop.anchors("keep", shop.say(RAISE)["id"])
    assert shop.commit("feat/move", with_pool(10)) == "kept"
    assert shop.objections() == []
    shop.git.write({path: text for path, text in with_pool(2).items() if text})
    assert [finding["status"] for finding in shop.objections(exit_code=1)] == ["fail"]
    shop.git.git("checkout", ".")
    shop.merge("feat/move")
    assert keys(shop.decisions()[0]) == [key]
    assert shop.commit("feat/x", {p: t for p, t in with_pool(50).items() if t}) == "recorded"


@pytest.mark.parametrize(
    "files",
    [
        {"config.yaml": CONFIG.replace("  pool_size: {}\n", "") + "upload_mb: 50\n"},
        {"config.yaml": None, "app/config.yaml": CONFIG.replace("pool_size: {}", "poolSize: 5")},
        {
            "config.yaml": CONFIG.replace("  pool_size: {}\n", ""),
            "config-staging.yaml": "redis:\n  pool_size: 50\n",
        },
        {"config-prod.yaml": "redis:\n  pool_size: 2\n"},
    ],
)
def test_an_undoing_cannot_hide_in_a_move_or_an_overlay(shop, files):
    shop.say(RAISE)
    shop.commit("feat/x", {"config.yaml": CONFIG.format(50)})
    shop.merge("feat/x")
    shop.commit("feat/y", files)
    assert [finding["status"] for finding in shop.objections(exit_code=1)] == ["fail"]


@pytest.mark.parametrize(("size", "state"), [(2, "pending"), (50, "recorded")])
def test_an_overlay_is_judged_against_its_base(loop, size, state):
    loop.start({"values.yaml": CONFIG.format(10), "values-prod.yaml": "replicas: 3\n"})
    loop.say(RAISE)
    overlay = f"replicas: 3\nredis:\n  pool_size: {size}\n"
    assert loop.commit("feat/x", {"values-prod.yaml": overlay}) == state


@pytest.mark.parametrize(("size", "state"), [(10, "pending"), (50, "recorded")])
def test_a_branch_counts_for_where_it_leaves_the_key(shop, size, state):
    shop.say(RAISE)
    shop.git.branch("feat/x")
    shop.git.commit("wip", {"config.yaml": CONFIG.format(500)})
    assert shop.commit("feat/x", {"config.yaml": CONFIG.format(size)}) == state
    assert shop.objections() == []
    shop.merge("feat/x")
    assert shop.decisions()[0]["state"] == state


def test_a_file_that_cannot_be_read_is_unknown_by_name(shop):
    shop.say(RAISE)
    shop.git.branch("feat/x")
    shop.git.write({"config.yaml": "redis:\n  pool_size: [2\n"})
    (finding,) = shop.objections()
    assert (finding["status"], finding["file"]) == ("unknown", "config.yaml")
    assert "cannot be read" in finding["evidence"]


@pytest.mark.parametrize("amounts", ["false", "true"])
def test_a_switch_may_be_written_as_a_digit(loop, monkeypatch, amounts):
    monkeypatch.setenv("ANCHORS_AMOUNTS", amounts)
    loop.start({"app.properties": "tracing_enabled=1\n"})
    loop.say("let's turn off tracing")
    assert loop.commit("feat/x", {"app.properties": "tracing_enabled=0\n"}) == "recorded"
    assert loop.objections() == []
    loop.merge("feat/x")
    loop.commit("feat/y", {"app.properties": "tracing_enabled=1\n"})
    assert [finding["status"] for finding in loop.objections(exit_code=1)] == ["fail"]


def test_an_image_is_upgraded_through_its_argument(loop):
    dockerfile = "ARG BASE_TAG={}\nFROM postgres:${{BASE_TAG}}\n"
    loop.start({"Dockerfile": dockerfile.format("14.2")})
    loop.say("let's upgrade postgres")
    assert loop.commit("feat/x", {"Dockerfile": dockerfile.format("16.1")}) == "recorded"
    listed = json.loads(loop.anchors("intents", "--json").stdout)
    assert [i["tag"] for i in listed if i["source"] == "commit"] == ["upgrade-postgres"]


def test_nothing_binds_to_our_own_hooks(shop):
    shop.anchors("agent", "install", "claude")
    shop.git.commit("Add hooks")
    assert keys(shop.say("we're moving from JWT to sessions")) == []
    shop.git.branch("feat/x")
    assert [anchor.get("binds", []) for anchor in shop.pack()] == [[]]


def test_keeping_a_value_forbids_any_change(loop):
    loop.start({"api.yaml": DEPLOYMENT.format(10)})
    loop.anchors("keep", loop.say("let's keep replicas at 3")["id"])
    loop.git.branch("feat/x")
    for count in (2, 4):
        loop.git.write({"api.yaml": DEPLOYMENT.format(10).replace(": 3", f": {count}")})
        assert [finding["line"] for finding in loop.objections(exit_code=1)] == [5]


@pytest.mark.parametrize(
    ("amounts", "requirement", "statuses"),
    [
        ("false", "urllib3==2.1.0", ["fail"]),
        ("false", "urllib3==1.26.18", ["unknown"]),
        ("true", "urllib3==2.1.0", ["fail"]),
        ("true", "urllib3==1.26.18", []),
        ("true", "urllib3>=1.26.6,<2", []),
        ("true", "urllib3>=1.26.6,<3", ["fail"]),
    ],
)
def test_a_pin_forbids_going_past_it(loop, monkeypatch, amounts, requirement, statuses):
    monkeypatch.setenv("ANCHORS_AMOUNTS", amounts)
    loop.start({"requirements.txt": "flask==3.0\nurllib3==1.26.5\n"})
    decision = loop.say("let's pin urllib3 below 2")
    assert decision["tag"] == "avoid-upgrade-urllib3"
    loop.anchors("keep", decision["id"])
    loop.git.branch("feat/x")
    loop.git.write({"requirements.txt": f"flask==3.0\n{requirement}\n"})
    found = loop.objections(exit_code="fail" in statuses)
    assert [finding["status"] for finding in found] == statuses


def test_with_amounts_a_step_short_of_it_records_nothing(shop, monkeypatch):
    monkeypatch.setenv("ANCHORS_AMOUNTS", "true")
    assert shop.say(f"{RAISE} to 50")["amount"] == {"bound": "target", "value": "50"}
    shop.git.branch("feat/x")
    assert shop.pack()[0]["amount"] == "to 50"
    assert (
        shop.commit("feat/x", {"config.yaml": CONFIG.format(11)}, "Raise redis pool") == "pending"
    )
    assert shop.commit("feat/x", {"config.yaml": CONFIG.format(50)}) == "recorded"


@pytest.mark.parametrize("amounts", ["false", "true"])
def test_nothing_but_one_typed_amount_is_kept(loop, monkeypatch, amounts):
    monkeypatch.setenv("ANCHORS_AMOUNTS", amounts)
    secrets = "redis:\n  pool_size: {}\n  password: {}\n  mode: {}\nimage: redis:{}\n"
    loop.start({"config.yaml": secrets.format(10, 1111, "fast", "6.2")})
    loop.say(
        f"let's set the redis pool to 48151{CANARY} for {CANARY}, ticket 7705331",
        "let's change the redis password to 9162342",
        f"let's set the redis mode to {CANARY}",
        f"let's upgrade redis to 7.2-{CANARY}",
    )
    assert [keys(each) for each in loop.decisions()] == [
        [f"config.yaml::{key}"]
        for key in ("redis.pool_size", "redis.password", "redis.mode", "image")
    ]
    loop.commit("feat/x", {"config.yaml": secrets.format(10, 9162342, "slow", "6.2")})
    kept = [each["amount"] and each["amount"]["value"] for each in loop.decisions()]
    assert kept == (["48151", None, None, "7.2"] if amounts == "true" else [None] * 4)
    data = loop.git.path / ".git" / "anchors"
    stored = b"".join(file.read_bytes() for file in data.rglob("*") if file.is_file())
    assert (b"48151" in stored) is (amounts == "true")
    assert b"9162342" not in stored
    assert b"7705331" not in stored
    assert_absent(data, loop.pack(), loop.anchors("status").stdout)


def test_a_person_picks_among_candidates(loop):
    values = "api:\n  replicas: {}\n"
    loop.start({"eu/values.yaml": values.format(2), "us/values.yaml": values.format(2)})
    decision = loop.say("let's raise the api replicas")
    assert keys(decision) == [f"{region}/values.yaml::api.replicas" for region in ("eu", "us")]
    assert "unsure which key" in loop.anchors("status").stdout
    assert loop.pack()[0]["candidate_keys"] == 2

    for choice, cause in (
        ("eu/nothing.yaml::a", "no such file"),
        ("eu/values.yaml::a", "no such key"),
    ):
        assert cause in loop.anchors("bind", decision["id"], choice, exit_code=2).stderr
    loop.anchors("bind", decision["id"], "us/values.yaml::api.replicas")
    assert keys(loop.decisions()[0]) == ["us/values.yaml::api.replicas"]
    assert loop.commit("a", {"eu/values.yaml": values.format(4)}) == "pending"
    assert loop.commit("b", {"us/values.yaml": values.format(4)}) == "recorded"
