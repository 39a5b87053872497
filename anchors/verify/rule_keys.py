"""Finds rules of the rules file whose paths or keys are not there, and so guard nothing."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache, partial

from anchors.changes.change import Change
from anchors.config.formats import read_config
from anchors.verify.report import NEGATIVE, Finding, Status
from anchors.verify.settings import Past
from intents.model import EVERYTHING, RULES_FILE, Action, Decision, Intent, Key

MAX_KEYS_COMPARED = 500

_FIX = f"Correct it in {RULES_FILE}, or take the rule out, and merge that."


def check_rule_keys(intents: Iterable[Intent], change: Change) -> Iterator[Finding]:
    """One for each rule. What is there on either side of the change counts."""
    rules = [each for each in intents if each.is_from_rules_file and each.keys]
    if not rules:
        return
    files = {*change.before.paths, *change.after.paths}
    folders = {path[:end] for path in files for end, mark in enumerate(path) if mark == "/"}
    names_in = cache(partial(_names_in, change))
    rows = change.after.text(RULES_FILE).split("\n")

    def lack(key: Key, rule: Decision) -> str:
        if key.name == "*":
            is_there = key == EVERYTHING or key.path in files or key.path.rstrip("/") in folders
            return "" if is_there else f"there is no folder or file `{key.path}`"
        if key.path not in files:
            return f"there is no file `{key.path}`"
        is_judged = key.name and not _wants_it_absent(rule)
        return _lacking_name(key, names_in(key.path)) if is_judged else ""

    for rule in rules:
        lacks = ((key, cause) for key in rule.keys if (cause := lack(key, rule.decision)))
        if first := next(lacks, None):
            key, cause = first
            written = str(key) if key.name not in ("", "*") else key.path
            line = next((number for number, row in enumerate(rows, 1) if written in row), 1)
            evidence = f"{cause}, so the rule `{rule.tag}` checks nothing there"
            yield Finding(NEGATIVE, Status.UNKNOWN, evidence, _FIX, RULES_FILE, line)


def _wants_it_absent(rule: Decision) -> bool:
    is_ruled_out = rule.action is Action.AVOID and rule.forbids in (None, Action.ADD)
    return is_ruled_out or rule.action is Action.REMOVE or bool(rule.leaves)


def _names_in(change: Change, path: str) -> list[str]:
    contents = {change.before.read(path), Past(change).read_now(path)}
    entries = (entry for each in contents if each for entry in read_config(path, each).entries)
    return sorted({entry.key for entry in entries})


def _lacking_name(key: Key, names: list[str]) -> str:
    if not names:
        return f"no setting can be read in `{key.path}`"
    section = key.name.removesuffix("*")
    if key.name in names or (key.is_area and any(name.startswith(section) for name in names)):
        return ""
    nearest = get_close_matches(key.name, names[:MAX_KEYS_COMPARED], n=1)
    return f"there is no key `{key}`" + "".join(f" (the nearest is `{name}`)" for name in nearest)
