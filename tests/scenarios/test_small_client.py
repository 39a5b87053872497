"""The small client, installed by itself, against a real daemon. TEST_CLIENT names its folder."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.daemon import ANCHORS, Daemon
from tests.repository import Repository

MAX_CLIENT_BYTES = 80 * 10**6
HOME = Path(os.environ.get("TEST_CLIENT", ""))
FILES = {
    "config.yaml": "redis:\n  pool_size: 10\n",
    "main.tf": 'variable "region" { default = "eu" }\n',
    "pyproject.toml": '[project]\ndependencies = ["redis>=5"]\n',
    "run.sh": "export WORKERS=4\n",
    "pool.py": "def connect(size): ...\n",
    "pool.ts": "export function createRedisPool(size: number) {}\n",
    "pool.go": "package pool\n\nfunc Open() {}\n",
    "Pool.java": "public class Pool { public void open() {} }\n",
}
LOWERED = "redis:\n  pool_size: 5\n"
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+|\d+ (?:h|min) ")

pytestmark = pytest.mark.skipif(
    not HOME.name, reason="set TEST_CLIENT to a virtual environment, as .ci/run does"
)


def client(*words, stdin="", exit_code=0, program=HOME / "bin" / "anchors"):
    done = subprocess.run([program, *words], input=stdin, capture_output=True, text=True)
    assert done.returncode == exit_code, done.stdout + done.stderr
    return done.stderr if exit_code == 2 else done.stdout


def test_it_is_small():
    files = (each for each in HOME.rglob("*") if each.is_file() and not each.is_symlink())
    assert sum(each.stat().st_size for each in files) < MAX_CLIENT_BYTES


def test_it_does_a_laptops_work(repository, anchors, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    repository.commit("Start", FILES)
    anchors("add", "raise the redis pool")
    anchors("keep", "1", "--standing")
    token = anchors("token", "create", "laptop").stdout
    laptop = Repository(tmp_path / "laptop" / "shop")
    repository.git("clone", "-q", ".", str(laptop.path))
    monkeypatch.chdir(laptop.path)
    with Daemon(repository.path) as daemon:
        client("connect", daemon.url, stdin=token)
        client("agent", "install", "claude")
        assert "ok    claude hooks" in client("doctor")
        edit = {"file_path": str(laptop.path / "config.yaml"), "content": LOWERED}
        call = {"cwd": str(laptop.path), "tool_name": "Write", "tool_input": edit}
        for event in ("start", "edit"):
            sent = json.dumps(call | {"session_id": event})
            assert "increase-redis-pool" in client("agent", "hook", "claude", event, stdin=sent)
        asked = {"name": "pack", "arguments": {}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
        assert "increase-redis-pool" in client("mcp", stdin=json.dumps(request) + "\n")

        laptop.write({name: f"\n{text}" for name, text in FILES.items()} | {"config.yaml": LOWERED})
        for words, code in (
            (["compress"], 0),
            (["verify", "--require-intents", "--format", "sarif"], 1),
            (["intents"], 0),
            (["status"], 0),
            (["record", "1"], 0),
        ):
            small = client(*words, exit_code=code)
            full = client(*words, exit_code=code, program=ANCHORS)
            assert "increase-redis-pool" in small
            assert TIME.sub("", small) == TIME.sub("", full)
        client("export")
    client("disconnect")
    assert "next  store: the small client has none" in client("doctor")
    # Now from the file of rules alone.
    assert "increase-redis-pool" in client("verify", exit_code=1)
    for words in (["serve"], ["add", "raise the pool"], ["detect", "raise the pool"]):
        assert "in place of intent-anchors-client" in client(*words, exit_code=2)
