"""Finds the settings and environment variables that code reads, but that nothing declares."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from anchors.config.formats import format_of, is_env_sample, read_config
from anchors.languages.registry import LANGUAGES, is_code, language_for
from anchors.languages.shared.key_conventions import VARIABLE_NAME
from anchors.languages.shared.keys import KeyRead, KeySource
from anchors.languages.shared.reader import ProjectView
from anchors.languages.shared.values import Missing
from anchors.roles.rules import is_test
from anchors.verify.nearest import is_slip

_OF_THE_SYSTEM = re.compile(
    r"(?:NODE|NPM|GITHUB|RUNNER|CI|XDG|LC|PYTHON\w*|PYTEST|VERCEL|NEXT_RUNTIME|JEST|VITEST|HTTPS?|NO)(?:_.*)?"
    r"|HOME|PATH|USER|PWD|SHELL|TERM|TZ|LANG|TMPDIR|HOSTNAME|PORT|DEBUG|MODE|DEV|PROD|SSR|BASE_URL"
)
# The formats in which a program keeps its own settings, as opposed to a server's or a tool's.
_SETTINGS_FORMATS = frozenset({"yaml", "json", "toml", "hcl", "properties", "ini"})
_POSITION = re.compile(r"\.\d+(?![^.])")
_SETTINGS_FILE = re.compile(r"(?i)(?:^|/)[^/]*(?:conf|settings|default|application|values)")
_TOOL_FILE = re.compile(r"(?:^|/)(?:\.|[tj]sconfig|node_modules/)")
_MAX_SETTINGS_FILES = 200
# The share of the other variables that a template must list, to count as the whole list.
_COMPLETE = 0.9


class _Declared(NamedTuple):
    # Each key, with a file that has it.
    keys: dict[str, str]
    # Each file that could not be read whole, with why.
    unreadable: dict[str, str]

    @property
    def doubt(self) -> str:
        return next((_unread(path, problem) for path, problem in self.unreadable.items()), "")


def is_settings_file(path: str) -> bool:
    is_named = _SETTINGS_FILE.search(path) and not _TOOL_FILE.search(path)
    return is_env_sample(path) or bool(is_named and format_of(path) in _SETTINGS_FORMATS)


def keys_in(path: str, content: bytes | None) -> set[str]:
    return {entry.key for entry in read_config(path, content or b"").entries}


def missing_key(project: ProjectView, path: str, read: KeyRead) -> Missing | None:
    if is_test(path):
        return None
    if read.source is KeySource.ENVIRONMENT:
        return _missing_variable(project, read.key, read.has_default)
    if read.source is KeySource.FRAMEWORK:
        return _missing_for_framework(project, path, read)
    return _missing_setting(project, read.beside, read.key, read.has_default)


def _declared(project: ProjectView, of_environment: bool) -> _Declared:
    def read() -> _Declared:
        paths = [
            path
            for path in project.files.paths
            if is_settings_file(path) and is_env_sample(path) == of_environment
        ]
        return _read(project, paths[:_MAX_SETTINGS_FILES])

    return project.once(("settings", of_environment), read)


def _read(project: ProjectView, paths: Sequence[str]) -> _Declared:
    project.files.preload(paths)
    declared = _Declared({}, {})
    for path in paths:
        content = project.files.read(path)
        entries, problem = ((), "too large") if content is None else read_config(path, content)
        if problem:
            declared.unreadable[path] = problem
        for entry in entries:
            # `redis.host=…` declares `redis` too.
            for key in accumulate(entry.key.split("."), "{}.{}".format):
                declared.keys.setdefault(key, path)
    return declared


def _unread(path: str, problem: str) -> str:
    return f"{path} could not be read ({problem})"


def _missing_variable(project: ProjectView, name: str, has_default: bool) -> Missing | None:
    found, files = _declared(project, True), project.files
    declared = found.keys
    if not declared or name in declared or _OF_THE_SYSTEM.fullmatch(name):
        return None
    for path in files.with_word(name):
        source = files.text(path)
        reads = _variables_in(project, path).count(name)
        if source.count(name) > reads if is_code(path) else not path.endswith(".md"):
            return None
    doubt = "it has a default" if has_default else found.doubt
    if not doubt and not any(is_slip(name, known) for known in declared):
        doubt = "" if _lists_the_rest(project, declared, name) else "it may be set elsewhere"
    return Missing(
        name, f"is not a variable in {min(declared.values())}", declared.keys, doubt=doubt
    )


def _lists_the_rest(project: ProjectView, declared: Collection[str], name: str) -> bool:
    paths = project.files.with_any_word(
        {word for each in LANGUAGES for word in each.reader().variable_words}
    )
    sources = [path for path in paths if is_code(path) and not is_test(path)]
    project.files.preload(sources)
    read = {variable for path in sources for variable in _variables_in(project, path)}
    others = {each for each in read - {name} if not _OF_THE_SYSTEM.fullmatch(each)}
    return bool(others) and len(others.intersection(declared)) >= _COMPLETE * len(others)


def _variables_in(project: ProjectView, path: str) -> list[str]:
    language = language_for(path)
    reading = language.reader().variable_read + VARIABLE_NAME if language else ""
    return re.findall(reading, project.files.text(path)) if reading else []


def _missing_for_framework(project: ProjectView, path: str, read: KeyRead) -> Missing | None:
    language = language_for(path)
    resolver = language.resolver(project.workspace) if language else None
    files = resolver.config_files(path) if resolver else ()
    if not resolver or not files or resolver.keys(path, read.key):
        return None
    declared = project.once(("framework", *files), lambda: _read(project, files))
    # A profile's keys stand under its name.
    form = resolver.key_form(f".{read.key}")
    if any(resolver.key_form(f".{key}").endswith(form) for key in declared.keys):
        return None
    doubt = "it has a default" if read.has_default else declared.doubt or read.doubt
    return Missing(read.key, f"is not a key in {files[0]}", declared.keys.keys, doubt=doubt)


def _missing_setting(
    project: ProjectView, beside: Collection[str], key: str, has_default: bool
) -> Missing | None:
    declared = _declared(project, False)
    known = {name.lower(): path for name, path in declared.keys.items()}
    if _is_in_a_list(key, known):
        return None
    key = _POSITION.sub("", key)
    if _is_among(key, known) or key in _declared(project, True).keys:
        return None
    # What ties the code to a file: the key's own section, or the keys read beside it.
    ties = [key.rpartition(".")[0], key.partition(".")[0], *beside]
    home = next((known[tie.lower()] for tie in ties if tie.lower() in known), None)
    for path, problem in declared.unreadable.items():
        if home == path or key.partition(".")[0] in project.files.text(path):
            doubt = _unread(path, problem)
            return Missing(key, f"was not found in {path}", declared.keys.keys, doubt=doubt)
    parent, _, last = key.lower().rpartition(".")
    is_plain_value = parent in known and not any(each.startswith(f"{parent}.") for each in known)
    # Every section of an INI file inherits from `[DEFAULT]`.
    is_inherited = f"DEFAULT.{last}" in declared.keys
    if home is None or is_plain_value or is_inherited:
        return None
    doubt = "it has a default" if has_default else _set_in_code(project, key) or declared.doubt
    return Missing(key, f"is not a key in {home}", declared.keys.keys, doubt=doubt)


def _is_among(key: str, known: Collection[str]) -> bool:
    """A file may hold one section for each environment."""
    return any(f".{name}".endswith(f".{key.lower()}") for name in known)


def _is_in_a_list(key: str, known: Collection[str]) -> bool:
    """Code finds an item by its position, where the file's keys have its name."""
    start, *inside = _POSITION.split(key.lower())
    if not inside:
        return False
    # An item with only these is one key.
    field = "" if inside[-1] in (".name", ".key", ".value") else inside[-1]
    return any(f".{start}." in f".{name}" and name.endswith(field) for name in known)


def _set_in_code(project: ProjectView, key: str) -> str:
    *sections, last = key.split(".")
    quoted, word = re.escape(key), re.escape(last)
    setting = re.compile(
        rf"""(?i:set|bind)\w*\(\s*["']{quoted}["']|(?<![\w.]){word}["']?\]?\s*[:=](?!=)"""
    )
    for path in project.files.with_word(last):
        source = project.files.text(path)
        is_other = not is_settings_file(path) and not path.endswith(".md") and not is_test(path)
        if is_other and all(section in source for section in sections) and setting.search(source):
            return f"{path} may set it"
    return ""
