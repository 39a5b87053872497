"""A warm `anchors compress` process beside aider's warm map, in CPU seconds.

    python -m tests.benchmarks.pack_speed --aider PYTHON --scratch FOLDER REPOSITORY...

The pack is charged for its whole process, git included. Aider is charged for the map alone,
without its start-up or tokenizer load. The second pack reads a store that holds one intent.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from intents.git import git
from tests.benchmarks import pack_baselines as baselines
from tests.benchmarks.pack_cases import pick_cases

FILES = 5
ANCHORS = Path(sys.executable).with_name("anchors")


def measured(clone, given, environment):
    """CPU seconds and peak megabytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [ANCHORS, "compress", "--file", given]
    process = subprocess.Popen(command, cwd=clone, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(source, options):
    clone = baselines.scratch_clone(source, options.scratch / "pack" / source.name)
    aider_clone = baselines.scratch_clone(source, options.scratch / "aider" / source.name)
    head = git(clone, "rev-parse", "HEAD")
    files = [case.given for case in pick_cases(source, FILES)]
    # An installed program has its bytecode.
    plain = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    plain["PYTHONPYCACHEPREFIX"] = str(options.scratch / "bytecode")
    store = options.scratch / f"{source.name}.db"
    with_store = plain | {"ANCHORS_STORE": f"sqlite:///{store}"}
    message = json.dumps({"id": "1", "text": "let's raise the cache size"})
    subprocess.run([ANCHORS, "replay", "-"], input=message, text=True, cwd=clone, env=with_store,
                   check=True, capture_output=True)  # fmt: skip
    measured(clone, files[0], with_store)
    lines = "".join(f"{json.dumps([head, given])}\n" for given in (files[0], *files))
    command = baselines.aider_command(options.aider, aider_clone)
    maps = subprocess.run(command, input=lines, text=True, capture_output=True, check=True)
    aider = median(json.loads(line)["cpu"] for line in maps.stdout.splitlines()[1:])
    print(f"{source.name}: aider's map {aider:.2f} s")
    for label, environment in (("no store", plain), ("with a store", with_store)):
        seconds, megabytes = zip(*(measured(clone, f, environment) for f in files), strict=True)
        ours = median(seconds)
        print(f"  {label}: {ours:.2f} s, {ours / aider:.2f} of aider's, {max(megabytes):.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--aider", metavar="PYTHON", required=True)
    parser.add_argument("--scratch", type=lambda path: Path(path).resolve(), required=True)
    options = parser.parse_args()
    for source in options.repositories:
        compare(source, options)


if __name__ == "__main__":
    main()
