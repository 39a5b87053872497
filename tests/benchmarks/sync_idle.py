"""What a sync costs over 500 branches: when idle, per new commit, and as history grows.

python -m tests.benchmarks.sync_idle
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from bot.config_file import NamedFile
from bot.resources import Resources
from bot.wiring import sync_all
from intents.model import Action, Decision, chat_intent, utc_now
from tests.repository import Repository

BRANCHES = 500
COMMITS_PER_BRANCH = 3
CHAT_INTENTS = 100
HISTORIES = (1_000, 50_000)
REPEATS = 5
MESSAGES = ("Increase redis pool size", "Enable tracing", "Fix session timeout", "Upgrade postgres")


def import_commits(repository, commits):
    """Each is (branch, parent or None for the branch's last, seconds, path)."""
    stream = []
    for number, (branch, parent, seconds, path) in enumerate(commits):
        message, content = MESSAGES[number % len(MESSAGES)], f"{branch} {seconds} {number}"
        stream.append(
            f"commit refs/heads/{branch}\ncommitter Test <test@example.com> {seconds} +0000\n"
            f"data {len(message)}\n{message}\n{f'from {parent}' if parent else '#'}\n"
            f"M 100644 inline {path}\ndata {len(content)}\n{content}\n"
        )
    command = ["git", "-C", repository.path, "fast-import", "--quiet"]
    subprocess.run(command, input="".join(stream).encode(), check=True)


def build(folder, history):
    repository = Repository.create(folder / "shop")
    now = int(time.time())
    start = now - 10 * 86_400 - history
    import_commits(
        repository, (("main", None, start + n, f"src/{n % 100}.py") for n in range(history))
    )
    import_commits(
        repository,
        (
            (f"work-{b}", None if n else "refs/heads/main^0", now - 600 + n, f"work/{b}.py")
            for b in range(BRANCHES)
            for n in range(COMMITS_PER_BRANCH)
        ),
    )
    return repository


def add_chat(resources):
    for number in range(CHAT_INTENTS):
        now = utc_now() - timedelta(minutes=5)
        decision = Decision(Action.DECREASE, ("redis", "pool"))
        chat = chat_intent(decision, now, repository="shop", branch=f"work-{number}")
        resources.store.corrections.add(chat, now)


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def cost(work, prepare=lambda: None, repeats=REPEATS):
    """Median CPU seconds, git's included."""
    samples = []
    for _ in range(repeats):
        prepare()
        before = cpu_seconds()
        work()
        samples.append(cpu_seconds() - before)
    return statistics.median(samples)


def measure(folder, history, place):
    repository = build(folder, history)
    config = NamedFile(folder / "anchors.toml")
    config.write_text(f'[[repositories]]\n{place} = "shop"\n')

    def push(branch, count):
        parents = [f"refs/heads/{branch}^0"] + [None] * (count - 1)
        commits = [(branch, parent, int(time.time()), "src/0.py") for parent in parents]
        return lambda: import_commits(repository, commits)

    with Resources(config) as resources:

        def sync():
            (outcome,) = sync_all(resources)
            assert outcome.problem is None, outcome.problem

        command = [Path(sys.executable).with_name("anchors"), "sync", "--config", config]
        # As installed: with compiled bytecode.
        compiled = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
        add_chat(resources)
        return {
            "first sync": cost(sync, repeats=1),
            "idle": cost(sync),
            "idle, whole command": cost(
                lambda: subprocess.run(
                    command, check=True, capture_output=True, env=os.environ | compiled
                )
            ),
            "1 commit on a branch": cost(sync, push("work-1", 1)),
            "1 commit on main": cost(sync, push("main", 1)),
            "200 commits on main": cost(sync, push("main", 200)),
        }


def main():
    print(f"{BRANCHES} branches, {CHAT_INTENTS} chat intents; CPU seconds by length of history")
    print(f"{'':28}{HISTORIES[0]:>8}{HISTORIES[1]:>8}{'ratio':>8}")
    for place in ("path", "url"):
        columns = []
        for history in HISTORIES:
            with tempfile.TemporaryDirectory() as folder:
                columns.append(measure(Path(folder), history, place))
        short, long = columns
        for case in short:
            ratio = long[case] / short[case]
            print(f"{place:5}{case:23}{short[case]:8.2f}{long[case]:8.2f}{ratio:8.1f}")


if __name__ == "__main__":
    main()
