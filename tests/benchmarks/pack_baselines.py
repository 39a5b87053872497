"""What an agent would get without the pack."""

import json
import subprocess
from collections import Counter
from pathlib import Path

from anchors.pack.tokens import count_tokens, vocabulary_file
from intents.git import git

BUDGET = 3_000


def scratch_clone(repository, folder):
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        git(repository, "clone", "-q", "--shared", ".", str(folder), timeout=600)
    return folder


def aider_command(python, clone):
    worker = Path(__file__).with_name("pack_aider.py")
    return [python, "-P", worker, clone, vocabulary_file(), str(BUDGET)]


def aider_maps(python, repository, cases, scratch):
    """Aider's results by (parent, given file), kept in the scratch folder between runs."""
    clone = scratch_clone(repository, scratch / "aider" / repository.name)
    saved = clone.with_name(f"{clone.name}.jsonl")
    saved.touch()

    def load():
        rows = map(json.loads, saved.read_text().splitlines())
        return {(row["commit"], row["given"]): row for row in rows}

    missing = [key for case in cases if (key := (case.parent, case.given)) not in load()]
    if missing:
        with saved.open("a") as output:
            lines = "".join(f"{json.dumps(key)}\n" for key in missing)
            command = aider_command(python, clone)
            subprocess.run(command, input=lines, text=True, stdout=output, check=True)
    return load()


def co_change(history, given, existing):
    """By the number of commits shared with the file, through renames. Ties go to the latest."""
    shares = history.co_changes(given)
    return sorted(filter(existing.__contains__, shares), key=lambda path: -shares[path])


def recent_co_change(history, given, existing):
    """The best that we could make of history alone without fitting.

    Newer and smaller commits count for more, and the busiest files fill a short list.
    """
    own, busy = Counter(), Counter()
    for age, position in enumerate(history.positions.get(given, ())):
        files = history.commits[position].files
        own.update(dict.fromkeys(files, 0.5 ** (age / 20) / max(len(files) - 1, 1) ** 0.5))
    for path, positions in history.positions.items():
        busy[path] = sum(0.5 ** (position / 150) for position in positions)
    return sorted(existing - {given}, key=lambda path: (-own[path], -busy[path], path))


def co_change_signatures(code, case):
    """The signatures of the given file and then of its companions, as far as the budget goes."""
    kept, used = [], 0
    for path in (case.given, *co_change(code.history, case.given, code.index.paths)):
        for line in (path, *(symbol.signature for symbol in code.index.facts(path).symbols)):
            if (used := used + count_tokens(f"{line}\n")) > BUDGET:
                return "\n".join(kept)
            kept.append(line)
    return "\n".join(kept)
