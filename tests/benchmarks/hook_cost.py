"""The CPU time of each hook and of a pack, children included. Linux only; works on a scratch clone.

    python -m tests.benchmarks.hook_cost REPOSITORY [--load]

With --load it counts instead the start hooks that give every decision, beside busy loops.
"""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path
from statistics import median

import psutil

from tests.bot.agents.team import decide, live
from tests.daemon import ANCHORS, Daemon
from tests.repository import Repository

ROUNDS, STARTS, LOAD = 5, 20, 6
CONFIG = "redis:\n  pool:\n    size: 10\n"
_ADOPT_ORPHANS = 36


def run(clone, arguments, sent="", environment=None):
    """The output, and the CPU seconds of all that it started."""
    bystanders = set(_children())
    options = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
        "text": True,
    }
    variables = os.environ | (environment or {})
    process = subprocess.Popen([ANCHORS, *arguments], cwd=clone.path, env=variables, **options)
    process.stdin.write(sent)
    process.stdin.close()
    output, seconds = process.stdout.read(), 0
    while started := set(_children()) - bystanders:
        usage = os.wait4(started.pop(), 0)[2]
        seconds += usage.ru_utime + usage.ru_stime
    return output, seconds


def _children():
    return [child.pid for child in psutil.Process().children()]


def hook(event, **sent):
    return ["agent", "hook", "claude", event], json.dumps({"session_id": "benchmark", **sent})


def writing(path, content):
    return hook("edit", tool_name="Write", tool_input={"file_path": path, "content": content})


def measure_cost(clone, source, environment, numbers):
    code = (clone.path / source).read_text()
    no_store = {"ANCHORS_STORE": f"sqlite:///{clone.path}/.git/none.db"}
    greeting = json.dumps({"id": 1, "method": "initialize", "params": {}})
    # Each with a sign that it did its work, and what it is compared with.
    calls = {
        "--version": (["--version"], "", "version", "--version"),
        "prompt, new decision": (*hook("prompt", prompt="tidy up"), "worker", "--version"),
        "prompt": (*hook("prompt", prompt="the redis pool"), "redis", "--version"),
        "edit, other file": (*writing(source, f"{code}\n"), "", "--version"),
        "edit, decided": (*writing("app.yaml", CONFIG.replace("10", "50")), "", "--version"),
        "edit, refused": (*writing("app.yaml", CONFIG.replace("10", "5")), "deny", "--version"),
        "stop, nothing changed": (*hook("stop"), "", "--version"),
        "mcp initialize": (["mcp"], greeting, "serverInfo", "--version"),
        "pack, no store": (["compress", "--file", source], "", "full", "pack, no store"),
        "pack": (["compress", "--file", source], "", "redis", "pack, no store"),
    }
    seconds = defaultdict(list)
    run(clone, *hook("start"), environment)
    for _ in range(ROUNDS + 1):
        decide(clone, live("upgrade", f"worker{next(numbers)}"))
        for name, (arguments, sent, sign, _) in calls.items():
            output, took = run(
                clone, arguments, sent, no_store if "no store" in name else environment
            )
            seconds[name] += [took] * (sign in output)
    for name, (*_, other) in calls.items():
        ours, theirs = median(seconds[name][1:]), median(seconds[other][1:])
        print(f"  {name:22} {ours * 1000:4.0f} ms, {ours / theirs:.2f} of {other}", flush=True)


def measure_under_load(clone, tags):
    """Busy loops make up whatever the machine's own load lacks."""
    wanted = max(LOAD - int(os.getloadavg()[0]), 0)
    loops = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(wanted)]
    whole = packs = longest = 0
    try:
        for number in range(STARTS):
            decide(clone, live("upgrade", f"worker{number}"))
            tags.append(f"upgrade-worker{number}")
            arguments, sent = hook("start", session_id=str(number))
            began = time.monotonic()
            options = {"input": sent, "cwd": clone.path, "capture_output": True, "text": True}
            output = subprocess.run([ANCHORS, *arguments], **options).stdout
            longest = max(longest, time.monotonic() - began)
            whole += all(f"`{tag}`" in output for tag in tags)
            packs += "mode full" in output
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    print(f"{whole} of {STARTS} gave every decision, and {packs} the pack; at most {longest:.1f} s")
    print(f"{wanted} busy loops; load average {os.getloadavg()[0]:.1f}")


def main(source, *flags):
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        clone = Repository(Path(folder) / "shop")
        subprocess.run(["git", "clone", "-q", "--shared", source, clone.path], check=True)
        clone.git("remote", "remove", "origin")
        clone.commit("Add settings", {"app.yaml": CONFIG})
        clone.branch(live("keep").branch)
        decisions = [
            live("increase", "redis", "pool", key="app.yaml::redis.pool.size"),
            live("remove", "lodash"),
            live("decrease", "kafka", "timeout"),
        ]
        decide(clone, *decisions)
        run(clone, ["index"])
        if "--load" in flags:
            measure_under_load(clone, [each.tag for each in decisions])
            return
        sources, numbers = clone.git("ls-files", "*.py", "*.ts", "*.go").splitlines(), count()
        print("SQLite")
        measure_cost(clone, sources[len(sources) // 2], {}, numbers)
        token = run(clone, ["token", "create", "benchmark"])[0].strip()
        with Daemon(clone.path) as daemon:
            print("Daemon")
            remote = {"ANCHORS_STORE": daemon.url, "ANCHORS_STORE_TOKEN": token}
            measure_cost(clone, sources[len(sources) // 2], remote, numbers)


if __name__ == "__main__":
    main(*sys.argv[1:])
