"""The names that a repository gives to things, for the chat vocabulary. Parses no source code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from anchors.config.formats import is_code_format, is_manifest, read_config
from anchors.index.blobs import blob_sizes, read_blobs
from anchors.index.contents import is_config, language_of
from anchors.index.listing import full_commit_id, list_commit
from anchors.index.skips import IndexSettings, content_skip
from intents.keys import Entry
from intents.vocabulary.vocabulary import DEPENDENCY

MAX_NAMES = 20_000
# Of each kind, nearest to the top of the repository first.
MAX_FILES = 300
MAX_FILE_BYTES = 64 * 1024

_NAME = re.compile(r"[\w@.][\w@./-]{1,63}")
_LIKE_A_PLURAL = re.compile(r"[A-Za-z]{3,24}(?<![isu])s")
# Where a manifest gives the project's own name.
_PROJECT_KEYS = frozenset({"name", "project.name", "tool.poetry.name", "package.name", "module"})
_GO_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
# Their keys are samples or phrases, not settings.
_DATA_FOLDERS = frozenset(
    {"test", "tests", "__tests__", "testdata", "fixtures", "locale", "locales", "i18n"}
)
_WORKLOADS = frozenset({"Service", "Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job"})
# What stands before the keys of one Kubernetes object among several.
_OBJECT = re.compile(r"[A-Z]\w+/")


def repository_names(
    directory: Path, commit: str, known: Mapping[tuple[str, str], Sequence[Entry]] | None = None
) -> frozenset[str]:
    """Dependencies, services, folders, file stems and each part of each config key, as written.

    `known` has, by path and blob, the entries of files that need not be parsed again.
    """
    blobs = list_commit(directory, full_commit_id(directory, commit), IndexSettings()).blobs
    paths = sorted(blobs, key=lambda path: path.count("/"))
    manifest_paths = list(islice(filter(is_manifest, paths), MAX_FILES))
    config_paths = list(islice(filter(_is_configuration, paths), MAX_FILES))
    sizes = blob_sizes(directory, [blobs[path] for path in manifest_paths + config_paths])
    contents = read_blobs(directory, [blob for blob in sizes if sizes[blob] <= MAX_FILE_BYTES])

    def entries(chosen: list[str]) -> Iterator[Entry]:
        for path in chosen:
            content = contents.get(blobs[path])
            if content and not content_skip(language_of(path), content):
                yield from (known or {}).get((path, blobs[path])) or read_config(
                    path, content
                ).entries

    settings = list(entries(config_paths))
    declared = [name for entry in entries(manifest_paths) for name in _manifest_names(entry)]
    plurals = {f"{DEPENDENCY}{name.lower()}" for name in declared if _LIKE_A_PLURAL.fullmatch(name)}
    # The most useful first, in case the limit is reached.
    names = chain(
        declared,
        (entry.owner for entry in settings if _is_workload(entry)),
        (name for entry in settings if entry.package for name in _package_names(entry.package)),
        (folder for path in paths for folder in path.split("/")[:-1]),
        chain.from_iterable(map(_key_names, settings)),
        (path.rpartition("/")[2].lstrip(".").partition(".")[0] for path in paths),
    )
    return frozenset(islice(filter(_NAME.fullmatch, dict.fromkeys(names)), MAX_NAMES)) | plurals


def _is_configuration(path: str) -> bool:
    is_settings = is_config(path) and not is_manifest(path) and not is_code_format(path)
    return is_settings and _DATA_FOLDERS.isdisjoint(path.split("/"))


def _manifest_names(entry: Entry) -> list[str]:
    return _package_names(entry.value if entry.key in _PROJECT_KEYS else entry.package)


def _package_names(package: str) -> list[str]:
    """What people call it: `pgx` for `github.com/jackc/pgx/v5`, and both parts of npm's `@a/b`."""
    if package.startswith("@"):
        return [package, *package[1:].split("/")]
    return re.split("[/:]", _GO_MAJOR_VERSION.sub("", package))[-1:]


def _is_workload(entry: Entry) -> bool:
    return entry.value in _WORKLOADS and entry.key in ("kind", f"{entry.value}/{entry.owner}.kind")


def _key_names(entry: Entry) -> list[str]:
    parts = entry.key.split(".")
    return parts[1:] if _OBJECT.match(entry.key) else parts
