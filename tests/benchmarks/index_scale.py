"""How a cold index grows with a large repository, and what a pack and an edit then cost.

python -m tests.benchmarks.index_scale REPOSITORY FILE

A part holds the folders whose checksum falls in its share. Times are CPU seconds, with git and the
workers. Memory is the largest sum of their resident sizes. FILE is packed and edited.
"""

import argparse
import ctypes
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from zlib import crc32

import psutil

from anchors.index.contents import language_of
from anchors.paths import folder_of
from intents.git import git, git_bytes
from tests.benchmarks import hook_cost
from tests.benchmarks.index_speed import NEW_EXPORT, NEW_FUNCTION
from tests.bot.agents.team import decide, live
from tests.repository import Repository

QUARTERS = (1, 2, 4)
ROUNDS = 3
# The command itself, told that it has cores for as many workers as it ever starts.
INDEX = (
    "import os; os.sched_getaffinity = lambda _: range(64);"
    "from bot.cli.main import main; main(['index'])"
)


def part_of(source, folder, quarters):
    git(source, "clone", "-q", "--shared", "--no-checkout", ".", str(folder))
    rows = git_bytes(folder, "ls-tree", "-r", "-z", "HEAD").decode().split("\0")[:-1]
    by_path = {row.partition("\t")[2]: f"{row}\0" for row in rows}
    kept = [path for path in by_path if crc32(folder_of(path).encode()) % 4 < quarters]
    listed = "".join(by_path[path] for path in kept).encode()
    git_bytes(folder, "update-index", "-z", "--index-info", stdin=listed)
    git(folder, "checkout-index", "-a", "-u", timeout=600)
    # Git reads again the files that are no older than its index.
    time.sleep(2)
    git(folder, "update-index", "--refresh", "--force-write-index", timeout=600)
    sizes = [(folder / path).lstat().st_size for path in kept if language_of(path)]
    return len(kept), sum(sizes) / 1e6


def cold_index(folder):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, "-c", INDEX], cwd=folder, **quiet)
    peak = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.2)
    assert ended[1] == 0
    return ended[2].ru_utime + ended[2].ru_stime, peak / 2**20


def warm_costs(folder, path):
    clone = Repository(folder)
    clone.branch(live("keep").branch)
    decide(clone, live("upgrade", "redis"))
    code = (folder / path).read_text()
    added = NEW_FUNCTION.get(language_of(path), NEW_EXPORT)
    hook_cost.run(clone, *hook_cost.hook("start"))
    calls = {
        "--version": (["--version"], "", "version"),
        "index, after an edit": (["index"], "", "1 of them new"),
        "index, unchanged": (["index"], "", "0 of them new"),
        "pack": (["compress", "--file", path], "", "redis"),
        "edit hook": (*hook_cost.writing(path, code + added.format("X")), ""),
    }
    seconds = {name: [] for name in calls}
    for number in range(ROUNDS):
        (folder / path).write_text(code + added.format(number))
        for name, (arguments, sent, sign) in calls.items():
            output, took = hook_cost.run(clone, arguments, sent)
            assert sign in output, output
            seconds[name].append(took)
    for name, values in seconds.items():
        print(f"{name:22} {median(values):5.2f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("file")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(hook_cost._ADOPT_ORPHANS, 1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for quarters in QUARTERS:
            folder = Path(scratch, str(quarters), "shop")
            files, megabytes = part_of(options.repository, folder, quarters)
            seconds, memory = cold_index(folder)
            print(
                f"{files:,} files, {megabytes:.1f} MB to parse: {seconds:.1f} s, {memory:.0f} MB",
                flush=True,
            )
        git(folder, "remote", "remove", "origin")
        warm_costs(folder, options.file)


if __name__ == "__main__":
    main()
