"""What the gateway adds to a request, the rate that it holds, and its memory.

python -m tests.benchmarks.gateway_load REPOSITORY

Works on a scratch clone with a SQLite store. The model answers at once, each time with another
of the repository's own files as if it were a new one.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path, PurePosixPath

import httpx
import psutil

from bot.services.gateway.snapshots import MAX_OPEN_BRANCHES
from tests.bot.gateway.process import TOKEN, GatewayProcess
from tests.daemon import ANCHORS
from tests.fakes.model_server import FakeModel
from tests.repository import Repository

REQUESTS = 60
EDITS = 5
RATE = 20
SECONDS = 20
REPLY_LINES = range(20, 101)
DECISIONS = ("remove kafka", "upgrade postgres", "increase the redis pool", "remove mysql")
PROMPT = [{"role": "user", "content": "Write the module. " * 500}]


def prepare(source, folder):
    """The clone, the replies, and the file that the branch edits."""
    clone = Repository(folder / "clone")
    subprocess.run(["git", "clone", "-q", "--shared", source, clone.path], check=True)
    paths = clone.git("ls-files", "*.py", "*.ts", "*.go").splitlines()
    texts = {path: (clone.path / path).read_text(errors="replace") for path in paths}
    fitting = [path for path, text in texts.items() if text.count("\n") in REPLY_LINES]
    random.Random(0).shuffle(fitting)
    for number in range(MAX_OPEN_BRANCHES):
        clone.branch(f"feat/work-{number}")
        clone.commit("Work", {fitting[number]: "\n" + texts[fitting[number]]})
    for decision in DECISIONS:
        add = [ANCHORS, "add", f"{decision} on feat/work-{number}"]
        subprocess.run(add, cwd=clone.path, check=True, capture_output=True)
    subprocess.run([ANCHORS, "index"], cwd=clone.path, check=True, capture_output=True)
    replies = [
        f"`{path.with_name('new_' + path.name)}`\n````{path.suffix[1:]}\n{texts[str(path)]}````"
        for path in map(PurePosixPath, fitting)
    ]
    return clone, replies, clone.path / fitting[0]


class Bench:
    def __init__(self, gateway, model, replies):
        self.gateway, self.model = gateway, model
        self.process = psutil.Process(gateway.process.pid)
        self.http = httpx.Client(
            headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=120
        )
        self.replies = cycle(replies)
        self.outcomes = Counter()

    def ask(self, url, **fields):
        """Milliseconds until the last byte."""
        start = time.perf_counter()
        response = self.http.post(f"{url}/chat/completions", json={"messages": PROMPT, **fields})
        took = 1000 * (time.perf_counter() - start)
        if url != self.model.url:
            assert b'"choice": 0' in response.content, response.text
            self.outcomes["failed" if b'"status": "fail"' in response.content else "passed"] += 1
        return took

    def added(self, title, count=REQUESTS, before=lambda: None, **fields):
        self.ask(self.gateway.url, **fields)
        self.outcomes.clear()
        spent, extra = self.processor_time(), []
        for _ in range(count):
            self.model.texts = [next(self.replies)]
            before()
            extra.append(self.ask(self.gateway.url, **fields) - self.ask(self.model.url, **fields))
        processor = (self.processor_time() - spent) / count
        self.report(f"{title}, added", extra, f"{processor:.0f} ms of processor each")

    def steady(self):
        """Requests leave on schedule whatever the answers do, and are timed from the schedule."""

        def ask_at(due):
            time.sleep(max(due - time.perf_counter(), 0))
            self.ask(url)
            return 1000 * (time.perf_counter() - due)

        self.model.meanwhile = lambda: setattr(self.model, "texts", [next(self.replies)])
        self.outcomes.clear()
        url, start = self.gateway.url, time.perf_counter()
        with ThreadPoolExecutor(64) as pool:
            took = list(pool.map(ask_at, (start + n / RATE for n in range(RATE * SECONDS))))
        rate = len(took) / (time.perf_counter() - start)
        self.report(f"{RATE} a second for {SECONDS} s, whole", took, f"{rate:.1f} a second")

    def processor_time(self):
        """In milliseconds, git's included."""
        return 1000 * sum(self.process.cpu_times()[:4])

    def report(self, title, times, more):
        median, slow = statistics.median(times), sorted(times)[int(0.95 * len(times))]
        print(
            f"{title:34} median {median:.0f} ms, 95% {slow:.0f} ms, {more};"
            f" {dict(self.outcomes)}, load {os.getloadavg()[0]:.1f}",
            flush=True,
        )


def main(source):
    with tempfile.TemporaryDirectory() as folder, FakeModel().running() as model:
        clone, replies, edited = prepare(source, Path(folder))
        with GatewayProcess(clone.path, model.url) as gateway:
            bench = Bench(gateway, model, replies)
            bench.added("Work tree")
            bench.added("Work tree, streamed", stream=True)
            bench.added("Pushed branch", anchors={"branch": "feat/work-0"})
            bench.added(
                "After an edit", EDITS, lambda: edited.write_text(edited.read_text() + "\n")
            )
            bench.steady()
            for number in list(range(MAX_OPEN_BRANCHES)) * 10:
                bench.ask(gateway.url, anchors={"branch": f"feat/work-{number}"})
            status = Path(f"/proc/{gateway.process.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
            print(f"Peak memory, with {MAX_OPEN_BRANCHES} branches open: {peak:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
