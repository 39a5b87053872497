"""Replays real commits as an agent's edits, under 20 decisions that they have nothing to do with.

    python -m tests.benchmarks.guard_replay COMMITS-EACH REPOSITORY...

Each commit is a turn on a new branch, and each of its files a call of Write or a deletion. What is
unrelated is settled by plain text: no changed row of any replayed commit has the decision's word,
or is its key's row with other digits, as when a version is set through a variable. Keys are taken
first from the files that the commits change most. To show that the guard is awake, each key is
then changed, and each library imported.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir
from pathlib import Path

from anchors.changes.commits import may_set_keys
from anchors.config.formats import is_code_format, read_config
from anchors.index.skips import IndexSettings, PathSkips
from anchors.text import decode
from bot.resources import briefing_reader
from bot.services.edits.tool_calls import ToolCall
from bot.services.hooks import objections  # noqa: F401  Loaded once, and not in every child.
from bot.services.hooks.agent_guard import Guard
from bot.services.hooks.agent_memory import SessionFile
from bot.services.hooks.checkout import find_checkout
from bot.services.hooks.turn import note_turn
from intents.git import git_bytes
from intents.model import State, utc_now
from intents.vocabulary.vocabulary import Vocabulary
from tests.bot.agents.team import decide, live
from tests.repository import Repository

DECISIONS, MAX_KEYS, BANS, MAX_FILES = 20, 8, 6, 30
LIBRARIES = (
    "moment",
    "lodash",
    "axios",
    "celery",
    "jquery",
    "pandas",
    "mongoose",
    "webpack",
    "react",
)
SUBJECTS = [
    (product, aspect)
    for product in ("redis", "postgres", "nginx", "kafka", "mysql", "rabbitmq", "memcached", "grpc")
    for aspect in ("pool", "timeout", "memory")
]


def changes_of(clone, commit):
    listing = clone.git("diff", "--no-renames", "--raw", "-z", f"{commit}^", commit).split("\0")
    # Links and submodules are not written with an edit tool.
    plain = re.compile(r":(100\d+|0+) (100\d+|0+) ")
    pairs = zip(listing[::2], listing[1::2], strict=False)
    return {path: modes[-1] for modes, path in pairs if plain.match(modes)}


def pick_commits(clone, count):
    picked = {}
    for commit in clone.git(
        "rev-list", "--no-merges", "--min-parents=1", f"-{3 * count}", "HEAD"
    ).split():
        if len(picked) < count and 0 < len(changes := changes_of(clone, commit)) <= MAX_FILES:
            picked[commit] = changes
    return picked


def unrelated(clone, commits):
    """The decisions, and edits that go against them."""
    shown = git_bytes(clone.path, "show", "--no-renames", "--format=", "-U0", *commits)
    changed = "\n".join(re.findall(r"^[+-].*", shown.decode(errors="replace"), re.M)).lower()
    often = Counter(path for changes in commits.values() for path in changes)
    skips, kept = PathSkips(IndexSettings(), ""), {"state": State.KEPT, "branch": None}
    decisions, contrary = [], []
    for path in sorted(clone.git("ls-files").splitlines(), key=lambda path: -often[path]):
        if len(decisions) < MAX_KEYS and may_set_keys(path, skips) and not is_code_format(path):
            for key, edited in _still_keys(clone.path / path, path, changed):
                decisions.append(live("keep", f"setting{len(decisions)}", key=key, **kept))
                contrary.append((path, edited))
    for name in [name for name in LIBRARIES if name not in changed][:BANS]:
        decisions.append(live("remove", name, **kept))
        contrary.append(("new.js", f"require('{name}')\n"))
    subjects = (each for each in SUBJECTS if each[0] not in changed)
    decisions += [live("increase", *each, **kept) for each in subjects]
    assert len(decisions) >= DECISIONS
    return decisions[:DECISIONS], contrary


def _still_keys(file, path, changed):
    """Up to two numbers or versions, each with the file as it would be with another value."""
    content, found = file.read_bytes(), []
    rows = (decode(content) or "").split("\n")
    shapes = {_shape(row[1:]) for row in changed.split("\n")}
    for entry in read_config(path, content).entries:
        word, number = re.split(r"[.\[\]]+", entry.key.strip("]"))[-1].lower(), entry.line - 1
        value = str(entry.value)
        if re.fullmatch(r"[\d.]+", value) and value in rows[number] and word not in changed:
            if _shape(rows[number]) in shapes:
                continue
            row = f"9{value}".join(rows[number].rsplit(value, 1))
            edited = "\n".join([*rows[:number], row, *rows[number + 1 :]])
            found.append((f"{path}::{entry.key}", edited))
    return found[:2]


def _shape(row):
    return re.sub(r"[\d.\s]", "", row.lower())


def guard(clone, session):
    checkout = find_checkout(clone.path)
    file = SessionFile(checkout.agents_directory(), session)
    read = briefing_reader(None, clone.path)
    return Guard(checkout, None, "replay", utc_now(), time.monotonic() + 3600, read, file)


def write(asked, path, text):
    deletion = {"command": f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch"}
    arguments = deletion if text is None else {"file_path": path, "content": text}
    call = ToolCall("Write", json.dumps(arguments))
    return asked.before_edit(call, asked.checkout.top, can_remark=True)


def replay(clone, count):
    commits, tally = pick_commits(clone, count), Counter()
    decisions, contrary = unrelated(clone, commits)
    decide(clone, *decisions)
    tally["contrary edits"] = len(contrary)
    tally["of them refused"] = sum(write(guard(clone, "awake"), *each).blocks for each in contrary)
    for commit, changes in commits.items():
        clone.git("checkout", "-q", "-f", "-B", "replay", f"{commit}^")
        clone.git("clean", "-qfdx")
        asked, replies = guard(clone, commit), []
        note_turn(clone.path, asked.session.turn_file(clone.path), 600, is_new=True)
        for path, status in changes.items():
            content = None if status == "D" else git_bytes(clone.path, "show", f"{commit}:{path}")
            text = content and decode(content)
            if text or status == "D":
                replies.append(("refused", write(asked, path, text)))
            clone.write({path: content})
        tally.update(commits=1, edits=len(replies))
        for outcome, reply in [*replies, ("handed back", asked.at_stop())]:
            tally.update({outcome: reply.blocks, "unchecked": bool(reply.failure)})
            tally.update(warned="may go against" in reply.text)
            if reply.blocks or reply.failure or "may go against" in reply.text:
                print(commit, reply.text or reply.failure, flush=True)
    return tally


def main(count, *sources):
    total = Counter()
    Vocabulary.load()
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            clone = Repository(Path(folder) / "shop")
            subprocess.run(["git", "clone", "-q", "--shared", source, clone.path], check=True)
            clone.git("remote", "remove", "origin")
            with chdir(clone.path):
                tally = replay(clone, int(count))
        total.update(tally)
        print(Path(source).name, dict(tally), flush=True)
    print("all", dict(total))


if __name__ == "__main__":
    main(*sys.argv[1:])
