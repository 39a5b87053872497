"""Picks the commits that the pack benchmarks replay."""

import random
import re
import tomllib
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from anchors.index.contents import language_of
from anchors.index.skips import IndexSettings, PathSkips, content_skip
from intents.git import git, git_bytes
from tests.benchmarks.pack_baselines import scratch_clone

REPOSITORIES = tomllib.loads(Path(__file__).with_name("pack_repositories.toml").read_text())
MAX_FILES = 15
MAX_DEFINITIONS = 5
CODE = re.compile(r"\.(py|go|java|[cm]?[jt]sx?)$")
# Not the product's rule, so that the measure does not move with it.
TEST = re.compile(r"(^|/)(tests?|__tests__|[\w-]+[-_]tests)/|(^|/)test_|[._](test|spec)\.\w+$")
_CALL = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*)\s*(?:<[^<>()]*>)?\(")
_DEFINITION = re.compile(r"\b(?:def|class|function|func(?: \([^)]*\))?) +[\w$]+")
_defined = {}


class Case(NamedTuple):
    commit: str
    parent: str
    given: str
    # The commit's other files, if its parent had them.
    others: list[str]


def pinned(clones, group, scratch):
    """Yield each repository's name, a clone to check out in, and its newest commit."""
    for name, commit in REPOSITORIES[group].items():
        folder = name.replace("/", "+")
        yield name, scratch_clone(clones / folder, scratch / "pack" / folder), commit


def at_parent(clone, case):
    git(clone, "checkout", "-q", "--force", "--detach", case.parent)


def with_edit(clone, case):
    """The given file as the commit left it. Nothing else of the commit is to be seen."""
    (clone / case.given).write_bytes(git_bytes(clone, "show", f"{case.commit}:{case.given}"))


def pick_cases(repository, count, tip="HEAD"):
    """The newest commits that edit a source file and at least one more existing file."""
    log = git(repository, "log", "--no-merges", "--no-renames", "-n", str(count * 30),
              "--name-status", "--format=%x00%H %P", tip)  # fmt: skip
    cases = []
    for record in log.split("\0")[1:]:
        header, *lines = filter(None, record.splitlines())
        commit, _, parent = header.partition(" ")
        edited = [line[2:] for line in lines if line.startswith("M\t")]
        sources = [path for path in edited if CODE.search(path) and not TEST.search(path)]
        if parent and sources and len(edited) > 1 and len(lines) <= MAX_FILES:
            given = random.Random(commit).choice(sources)
            cases.append(Case(commit, parent, given, [path for path in edited if path != given]))
    usable = (case for case in cases if not _is_skipped(repository, case))
    return list(islice(usable, count))[::-1]


def _is_skipped(repository, case):
    """Nobody works from a generated or vendored file, and `--file` refuses one."""
    content = git_bytes(repository, "show", f"{case.parent}:{case.given}")
    by_path = PathSkips(IndexSettings(), "").reason(case.given)
    return by_path or content_skip(language_of(case.given), content)


def called_names(repository, case):
    """The names that the commit's added lines of code call."""
    files = [path for path in (case.given, *case.others) if CODE.search(path)]
    patch = git(repository, "diff", "-U0", case.parent, case.commit, "--", *files)
    added = (line[1:] for line in patch.splitlines() if line[:1] == "+" and line[:3] != "+++")
    code = (line for line in added if not line.lstrip().startswith(("#", "//", "*", "/*")))
    return {name for line in code for name in _CALL.findall(_DEFINITION.sub("", line))}


def called_definitions(repository, case, index):
    """For each name that the commit calls, where its parent defines it, outside the tests.

    Names with many definitions, such as `get`, are left out: nobody can tell which was meant.
    """
    called = called_names(repository, case)
    places = {name: [] for name in called}
    for path, file in index.files.items():
        if CODE.search(path) and not TEST.search(path):
            if file.blob not in _defined:
                _defined[file.blob] = [symbol.name for symbol in index.facts(path).definitions]
            for name in _defined[file.blob]:
                if (own_name := name.rpartition(".")[2]) in called:
                    places[own_name].append((path, name))
    return {name: found for name, found in places.items() if 0 < len(found) <= MAX_DEFINITIONS}
