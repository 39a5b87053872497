"""The names that a repository gives to things, for the chat vocabulary. Parses no source code."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from anchors import manifests
from anchors.index.blobs import blob_sizes, read_blobs
from anchors.index.listing import full_commit_id, list_commit
from anchors.index.skips import IndexSettings, content_skip
from anchors.languages.go.names import go_directives
from anchors.languages.parse import CONFIG_LANGUAGES, language_of, parse_facts
from anchors.manifests import strings, table
from anchors.text import text_of

MAX_NAMES = 20_000
# Of each kind, nearest to the top of the repository first.
MAX_FILES = 300
MAX_FILE_BYTES = 64 * 1024

_NAME = re.compile(r"[\w@.][\w@./-]{1,63}")
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|go\.mod|requirements[^/]*(?:/[^/]+)?\.txt)$", re.I
)
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[\[<>=!~;@#(]|$)")
_GO_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
# Their keys are samples or phrases, not settings.
_DATA_FOLDERS = frozenset(
    {"test", "tests", "__tests__", "testdata", "fixtures", "locale", "locales", "i18n"}
)
_WORKLOAD = re.compile(
    r"^kind: *[\"']?(?:Service|Deployment|StatefulSet|DaemonSet|CronJob|Job)\b", re.MULTILINE
)
_METADATA = re.compile(
    r"^metadata:[^\n]*\n( +)(?:[^\n]*\n\1)*?name: *[\"']?([a-z0-9][a-z0-9.-]*)[\"']?\s*(?:#.*)?$",
    re.MULTILINE,
)
_JS_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def repository_names(directory: Path, commit: str) -> frozenset[str]:
    """Dependencies, services, folders, file stems and each part of each config key, as written."""
    blobs = list_commit(directory, full_commit_id(directory, commit), IndexSettings()).blobs
    paths = sorted(blobs, key=lambda path: path.count("/"))
    manifest_paths = [path for path in paths if _MANIFEST.search(path)][:MAX_FILES]
    config_paths = list(islice(filter(_is_configuration, paths), MAX_FILES))
    sizes = blob_sizes(directory, [blobs[path] for path in manifest_paths + config_paths])
    contents = read_blobs(directory, [blob for blob in sizes if sizes[blob] <= MAX_FILE_BYTES])
    # The most useful first, in case the limit is reached.
    names = chain(
        *(_manifest_names(path, contents.get(blobs[path], b"")) for path in manifest_paths),
        *(_workload_names(contents.get(blobs[path], b"")) for path in config_paths),
        (folder for path in paths for folder in path.split("/")[:-1]),
        *(_key_names(path, contents.get(blobs[path], b"")) for path in config_paths),
        (path.rpartition("/")[2].lstrip(".").partition(".")[0] for path in paths),
    )
    return frozenset(islice(filter(_NAME.fullmatch, dict.fromkeys(names)), MAX_NAMES))


def _is_configuration(path: str) -> bool:
    is_data = _MANIFEST.search(path) or not _DATA_FOLDERS.isdisjoint(path.split("/"))
    return language_of(path) in CONFIG_LANGUAGES and not is_data


def _manifest_names(path: str, content: bytes) -> Iterator[str]:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix == ".json":
        package = manifests.json_manifest(content)
        for name in chain(strings(package, "name"), *(table(package, k) for k in _JS_DEPENDENCIES)):
            yield from (name, *name.lstrip("@").split("/"))
    elif suffix == ".mod":
        for keyword, words in go_directives(content):
            if keyword in ("module", "require"):
                yield _GO_MAJOR_VERSION.sub("", words[0]).rpartition("/")[2]
    else:
        is_toml = suffix == ".toml"
        rows = _python_requirements(content) if is_toml else text_of(content).splitlines()
        yield from (match[1] for match in map(_REQUIREMENT.match, rows) if match)


def _python_requirements(content: bytes) -> Iterator[str]:
    project = manifests.toml_manifest(content)
    poetry = table(project, "tool", "poetry")
    yield from strings(project, "project", "name") + strings(project, "project", "dependencies")
    yield from strings(poetry, "name")
    for groups in (
        table(project, "project", "optional-dependencies"),
        table(project, "dependency-groups"),
    ):
        yield from chain(*(strings(groups, name) for name in groups))
    for group in (poetry, *table(poetry, "group").values()):
        yield from table(group, "dependencies") | table(group, "dev-dependencies")


def _workload_names(content: bytes) -> Iterator[str]:
    """Kubernetes names a service in a value. By pattern, since Helm templates are not YAML."""
    for document in re.split(r"^---", text_of(content), flags=re.MULTILINE):
        if _WORKLOAD.search(document) and (match := _METADATA.search(document)):
            yield match[2]


def _key_names(path: str, content: bytes) -> Iterator[str]:
    language = language_of(path)
    if language and not content_skip(language, content):
        for key in parse_facts(language, content).config_keys:
            yield from key.name.split(".")
