"""What the learned model sees of a file: words, weighed by where they stand, and hints."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from anchors.languages.facts import Symbol
from anchors.roles.rules import hints_about, plain_path
from anchors.roles.subject import Subject
from intents.vocabulary.tokens import parts_of

# More adds little, and a file of thousands of symbols must not slow a pack.
MAX_NAMES = 60
MAX_NEIGHBOURS = 20
MAX_FOLDERS = 6
HINT = "hint-"
_VALUE_KINDS = ("constant", "variable")
_EMPHASIS = {"ending": 0.5, "name": 0.6, "folder": 0.6, "above": 0.5, "last": 0.8, "top": 0.4}
_EMPHASIS |= dict.fromkeys(("references", "verbs", "taken", "form", "uses", "users"), 0.6)
_EMPHASIS |= dict.fromkeys(("signatures", "calls", "shape"), 1.5)
# What is learned about a word in one of these places also holds in the others.
_POOLED = frozenset(
    {"name", "last", "folder", "above", "defines", "heads", "methods", "extends", "doc"}
)


def evidence_of(file: Subject) -> dict[str, float]:
    """The strength of each `group:word`. A word counts for less in a larger group."""
    evidence: defaultdict[str, float] = defaultdict(float, bias=1.0)
    for group, found in (_path_groups(file.path) | _content_groups(file)).items():
        words = sorted(set(found))
        for word in words:
            strength = _EMPHASIS.get(group, 1.0) / math.sqrt(len(words))
            evidence[f"{group}:{word}"] = strength
            if group in _POOLED:
                evidence[f"any:{word}"] += strength
    hints = hints_about(file.path, file.packages)
    return evidence | {f"{HINT}{way}:{role}": 1.0 for way, role in hints}


def _path_groups(path: str) -> dict[str, Sequence[str]]:
    *folders, name = plain_path(path).split("/")
    stem, _, ending = name.rpartition(".")
    return {
        "ending": [ending.lower()],
        "name": _words([stem]),
        "last": _words([stem])[-1:],
        "folder": _words(folders[-1:]),
        "above": _words(folders[-MAX_FOLDERS:-1]),
        "top": folders[:1] or ["/"],
    }


def _content_groups(file: Subject) -> dict[str, Sequence[str]]:
    facts = file.facts
    symbols, imports = facts.definitions[:MAX_NAMES], facts.imports[:MAX_NAMES]
    top = [symbol for symbol in symbols if "." not in symbol.name]
    main = [symbol for symbol in top if symbol.kind not in _VALUE_KINDS] or top
    kinds = "-".join(sorted({symbol.kind for symbol in top}))
    return {
        "defines": _words(symbol.name for symbol in top),
        "heads": [word for symbol in main for word in _words([symbol.name])[-1:]],
        "verbs": [word for s in symbols for word in _words([s.name.rpartition(".")[2]])[:1]],
        "methods": _words(s.name.rpartition(".")[2] for s in symbols if "." in s.name),
        "signatures": _words(symbol.signature for symbol in symbols),
        "extends": _words(use.name for use in facts.extends[:MAX_NAMES]),
        "calls": _words(use.name for use in facts.calls[: 2 * MAX_NAMES]),
        "references": _words(use.name for use in facts.references[:MAX_NAMES]),
        "packages": file.packages[:MAX_NAMES],
        "imports": _words(entry.module for entry in imports),
        "taken": [entry.name for entry in imports if entry.name],
        "doc": _words([facts.summary]),
        "uses": _last_words(file.dependencies),
        "users": _last_words(file.users),
        "form": [f"{kinds}-{min(len(facts.calls), 2)}-{bool(imports)}"],
        "shape": _shape(file, top),
    }


def _last_words(neighbours: Sequence[str]) -> list[str]:
    """Of each one's name and of its folder's."""
    paths = (path.rpartition(".")[0] for path in neighbours[:MAX_NEIGHBOURS])
    return [word for path in paths for part in path.split("/")[-2:] for word in _words([part])[-1:]]


def _words(texts: Iterable[str]) -> list[str]:
    words = (word for text in texts for word in parts_of(text) if len(word) > 1)
    return [word.removesuffix("s") if len(word) > 3 else word for word in words]


def _shape(file: Subject, top: list[Symbol]) -> list[str]:
    """Sizes are in powers of two."""
    facts = file.facts
    *folders, name = file.path.split("/")
    kinds = sorted({symbol.kind for symbol in facts.definitions})
    sizes = {
        "symbols": len(top),
        "methods": len(facts.definitions) - len(top),
        "calls": len(facts.calls),
        "lines": max((symbol.end_line for symbol in facts.definitions), default=0),
        "uses": len(file.dependencies),
        "users": len(file.users),
        "packages": len(file.packages),
    }
    return [
        f"only-{'-'.join(kinds)}",
        *kinds,
        *(f"{what}-{size.bit_length()}" for what, size in sizes.items()),
        *(["named-as-folder"] if folders[-1:] == [name.rpartition(".")[0]] else []),
    ]
