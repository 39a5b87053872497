"""What a diff decides, for a change that its author did not describe."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePosixPath

from intents.amounts import amount_direction, version_direction
from intents.history.extract.patches import FilePatch, read_patch
from intents.history.extract.statements import GUESSED, IN_BODY, distinct
from intents.history.extract.subjects import decide, terms_of
from intents.history.extract.values import dependencies, settings
from intents.history.extract.words import Word
from intents.model import Action, Decision
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.tokens import parts_of
from intents.vocabulary.vocabulary import Vocabulary

MOST_FILES_NAMED = 3
MOST_KEYS_IN_SUBJECT = 3

_GENERATED = re.compile(r"[.-]lock(?:\.\w+)?$|(?:^|/)(?:go\.sum$|vendor/|node_modules/)|\.min\.")
_KINDS = {
    Action.CI: re.compile(r"^\.(?:github/workflows|circleci|ci)/|^\.gitlab-ci|Jenkinsfile"),
    Action.TEST: re.compile(r"(?:^|/)(?:tests?|__tests__|spec)/|(?:^|/)test_|[._](?:test|spec)\."),
    Action.DOCS: re.compile(r"(?:^|/)docs?/|\.(?:md|rst|adoc)$"),
    Action.BUILD: re.compile(r"(?:^|/)(?:Makefile|Dockerfile|pom\.xml|package\.json|go\.mod)$"),
}
_FLAGS = {"true": 1, "on": 1, "yes": 1, "enabled": 1}
_FLAGS |= {"false": -1, "off": -1, "no": -1, "disabled": -1}
_FLAG_WORDS = re.compile(r"(?i:enabled?|disabled?|skip)|(?<![A-Za-z])(?i:no|use|is)(?=[_A-Z-])")
_SIZELESS_KEYS = frozenset({"port", "id", "uid", "code", "password", "pin", "key", "seed"})
_NAMELESS_FILES = frozenset({"index", "__init__", "main", "mod"})


def diff_decisions(
    patch: str, vocabulary: Vocabulary, symbols: Sequence[tuple[Action, str]] = ()
) -> list[Decision]:
    """Changed dependencies, settings, symbols and files; failing those, the kind of change.

    A patch does not show which symbols came and went, so a caller with a parser passes them.
    """
    files = [file for file in read_patch(patch) if not _GENERATED.search(file.path)]
    files.sort(key=lambda file: -file.size)
    product = [file for file in files if kind_of_file(file.path) not in (Action.TEST, Action.DOCS)]
    edited = [file for file in product if not (file.added or file.deleted)]
    stated = chain(
        _dependency_decisions(product, vocabulary),
        (decision for file in edited for decision in _setting_decisions(file, vocabulary)),
        (
            decide(action, terms_of(_words([name]), vocabulary), vocabulary, confidence=GUESSED)
            for action, name in symbols
        ),
        _file_changes([file for file in product if file.added or file.deleted], vocabulary),
    )
    return distinct(decision for decision in stated if decision.is_named) or distinct(
        _file_changes(product or files, vocabulary)
    )


def _dependency_decisions(files: Sequence[FilePatch], vocabulary: Vocabulary) -> Iterator[Decision]:
    for action, name in dependency_changes(files):
        terms = terms_of(_words([name]), vocabulary, packages=True)
        yield decide(action, terms, vocabulary, confidence=IN_BODY)


def dependency_changes(files: Sequence[FilePatch]) -> Iterator[tuple[Action, str]]:
    # Over all files, so that a dependency that only moved is no change.
    old, new = (_versions(files, sign) for sign in "-+")
    for name in new | old:
        if name in old and name in new:
            sign = version_direction(old[name], new[name])
            action = {1: Action.UPGRADE, -1: Action.DOWNGRADE}.get(sign)
        else:
            action = Action.ADD if name in new else Action.REMOVE
        if action:
            yield action, name


def _versions(files: Sequence[FilePatch], sign: str) -> dict[str, str]:
    # Go puts the major version in the name, and Python lets a name's spelling vary.
    return {
        re.sub(r"/v\d+$", "", name).lower().replace("_", "-"): version
        for file in files
        for name, version in dependencies(file, sign).items()
    }


def _setting_decisions(file: FilePatch, vocabulary: Vocabulary) -> Iterator[Decision]:
    place = _environments(file, vocabulary)
    for action, keys in setting_changes(file):
        names = [_FLAG_WORDS.sub("", key) for key in keys[-MOST_KEYS_IN_SUBJECT:]]
        terms = terms_of(_words(names), vocabulary)
        yield decide(action, terms + place, vocabulary, confidence=IN_BODY)


def setting_changes(file: FilePatch) -> Iterator[tuple[Action, tuple[str, ...]]]:
    """Which way each setting went, with the keys of the sections around it."""
    old, new = settings(file, "-"), settings(file, "+")
    for (hunk, keys), value in new.items():
        if action := _setting_action(keys[-1], old.get((hunk, keys), value), value):
            yield action, keys


def _setting_action(key: str, old: str, new: str) -> Action | None:
    before, after = _FLAGS.get(old.lower()), _FLAGS.get(new.lower())
    if before and after and before != after:
        inverted = re.search(r"(?i:disable|skip)|^(?i:no)[_A-Z-]", key)
        return Action.ENABLE if (after > 0) != bool(inverted) else Action.DISABLE
    if re.search(r"(?i)version|tag$", key):
        # A manifest's own version is a release, and says nothing of what changed.
        sign = 0 if key == "version" else version_direction(old, new)
        return {1: Action.UPGRADE, -1: Action.DOWNGRADE}.get(sign)
    sign = amount_direction(old, new)
    # Zero often means "no limit".
    if sign and (_SIZELESS_KEYS.intersection(parts_of(key)[-1:]) or "0" in (old, new)):
        return Action.UPDATE
    return {1: Action.INCREASE, -1: Action.DECREASE}.get(sign)


def _file_changes(files: Sequence[FilePatch], vocabulary: Vocabulary) -> Iterator[Decision]:
    for file in files[:MOST_FILES_NAMED]:
        path = PurePosixPath(file.path)
        stem = path.name.lstrip(".").partition(".")[0]
        names = [path.parent.name] if stem in _NAMELESS_FILES and path.parent.name else [stem]
        action = _file_action(file)
        terms = [term for term in terms_of(_words(names), vocabulary) if term != action]
        yield decide(
            action, terms + _environments(file, vocabulary), vocabulary, confidence=GUESSED
        )


def _file_action(file: FilePatch) -> Action:
    kind = kind_of_file(file.path)
    if kind in (Action.TEST, Action.DOCS):
        return kind
    if file.added or file.deleted:
        return Action.ADD if file.added else Action.REMOVE
    return Action.REFACTOR if file.renamed else kind or Action.UPDATE


def kind_of_file(path: str) -> Action | None:
    """CI, tests, docs or build; None for the product itself."""
    return next((kind for kind, paths in _KINDS.items() if paths.search(path)), None)


def _environments(file: FilePatch, vocabulary: Vocabulary) -> list[str]:
    terms = terms_of(_words(file.path.split("/")), vocabulary)
    return [term for term in terms if vocabulary.kind(term) is Kind.ENVIRONMENT]


def _words(names: Sequence[str]) -> list[Word]:
    return [Word(name.lower(), name) for name in names]
