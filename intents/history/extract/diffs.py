"""What a diff decides, for a change that its author did not describe."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath

from intents.history.extract.effects import key_effect
from intents.history.extract.statements import GUESSED, IN_BODY, distinct
from intents.history.extract.subjects import decide, terms_of
from intents.history.extract.words import Word
from intents.keys import Diff, KeyChange, PathChange
from intents.model import Action, Decision
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.vocabulary import Vocabulary

MAX_FILES_NAMED = 3

_GENERATED = re.compile(r"[.-]lock(?:\.\w+)?$|(?:^|/)(?:go\.sum$|vendor/|node_modules/)|\.min\.")
_KINDS = {
    Action.CI: re.compile(r"^\.(?:github/workflows|circleci|ci)/|^\.gitlab-ci|Jenkinsfile"),
    Action.TEST: re.compile(r"(?:^|/)(?:tests?|__tests__|spec)/|(?:^|/)test_|[._](?:test|spec)\."),
    Action.DOCS: re.compile(r"(?:^|/)docs?/|\.(?:md|rst|adoc)$"),
    Action.BUILD: re.compile(r"(?:^|/)(?:Makefile|Dockerfile|pom\.xml|package\.json|go\.mod)$"),
}
_NAMELESS_FILES = frozenset({"index", "__init__", "main", "mod"})


def diff_decisions(diff: Diff, vocabulary: Vocabulary) -> list[Decision]:
    """Changed dependencies, settings, symbols and files; failing those, the kind of change."""
    files = [file for file in diff.files if not _GENERATED.search(file.path)]
    product = [file for file in files if _is_product(file.path)]
    settings = sorted(filter(_is_worth_a_tag, diff.settings), key=lambda c: not c.entry.package)
    stated = chain(
        (_setting_decision(change, vocabulary) for change in settings),
        (
            decide(action, terms_of(_words([name]), vocabulary), vocabulary, confidence=GUESSED)
            for action, name in diff.symbols
        ),
        _file_changes([file for file in product if None in file], vocabulary),
    )
    return distinct(decision for decision in stated if decision.is_named) or distinct(
        _file_changes(product or files, vocabulary)
    )


def _is_product(path: str) -> bool:
    return kind_of_file(path) not in (Action.TEST, Action.DOCS)


def _is_worth_a_tag(change: KeyChange) -> bool:
    """A manifest's own version is a release, and says nothing of what changed."""
    entry = change.entry
    if change.action is Action.REFACTOR or not _is_product(change.path):
        return False
    is_release = entry.key in (
        "version",
        "project.version",
        "package.version",
        "tool.poetry.version",
    )
    return bool(entry.package or (change.before and change.after and not is_release))


def _setting_decision(change: KeyChange, vocabulary: Vocabulary) -> Decision:
    effect = key_effect(change, vocabulary, amounts=False)
    terms = [*effect.subjects, *filter(None, [effect.environment])]
    return replace(
        decide(effect.action, terms, vocabulary, confidence=IN_BODY), keys=effect.keys[:1]
    )


def _file_changes(files: Sequence[PathChange], vocabulary: Vocabulary) -> Iterator[Decision]:
    for file in files[:MAX_FILES_NAMED]:
        path = PurePosixPath(file.path)
        stem = path.name.lstrip(".").partition(".")[0]
        names = [path.parent.name] if stem in _NAMELESS_FILES and path.parent.name else [stem]
        action = _file_action(file)
        terms = [term for term in terms_of(_words(names), vocabulary) if term != action]
        yield decide(
            action, terms + _environments(file, vocabulary), vocabulary, confidence=GUESSED
        )


def _file_action(file: PathChange) -> Action:
    kind = kind_of_file(file.path)
    if kind in (Action.TEST, Action.DOCS):
        return kind
    if None in file:
        return Action.ADD if file.new_path else Action.REMOVE
    return Action.REFACTOR if file.old_path != file.new_path else kind or Action.UPDATE


def kind_of_file(path: str) -> Action | None:
    """CI, tests, docs or build; None for the product itself."""
    return next((kind for kind, paths in _KINDS.items() if paths.search(path)), None)


def _environments(file: PathChange, vocabulary: Vocabulary) -> list[str]:
    terms = terms_of(_words(file.path.split("/")), vocabulary)
    return [term for term in terms if vocabulary.kind(term) is Kind.ENVIRONMENT]


def _words(names: Sequence[str]) -> list[Word]:
    return [Word(name.lower(), name) for name in names]
