"""Which format a config file is in, and its entries. No parser loads until one is needed."""

import importlib
import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from anchors.config.errors import Unreadable
from anchors.text import decode
from intents.keys import Entry

MAX_BYTES = 2_000_000
# Past this many, a file is data rather than configuration.
MAX_KEYS = 20_000


class Format(NamedTuple):
    # In this package. It has `entries(path, text)`, which may raise Unreadable.
    module: str
    # Of the file's name in lower case; with a slash, of the end of its path.
    patterns: str
    # It lists a project's dependencies.
    is_manifest: bool = False
    # It is a program, and only its constants are settings.
    is_code: bool = False


# The first row that matches wins.
FORMATS = (
    Format("manifests.requirements", "*requirements*.txt *requirements*.in", is_manifest=True),
    Format("manifests.requirements", "requirements/*.txt requirements/*.in", is_manifest=True),
    Format("manifests.requirements", "*constraints*.txt *constraints*.in", is_manifest=True),
    Format("manifests.pyproject", "pyproject.toml pipfile", is_manifest=True),
    Format("manifests.setup_py", "setup.py", is_manifest=True, is_code=True),
    Format("manifests.setup_cfg", "setup.cfg", is_manifest=True),
    Format("manifests.package_json", "package.json composer.json", is_manifest=True),
    Format("manifests.go_mod", "go.mod", is_manifest=True),
    Format("manifests.maven", "pom.xml", is_manifest=True),
    Format("manifests.gradle", "*.gradle *.gradle.kts", is_manifest=True),
    Format("manifests.gradle_catalogue", "*.versions.toml", is_manifest=True),
    Format("manifests.cargo", "cargo.toml", is_manifest=True),
    Format("manifests.gemfile", "gemfile gems.rb", is_manifest=True),
    Format("manifests.tool_versions", ".tool-versions .nvmrc .*-version"),
    Format("code.python", "*.py", is_code=True),
    Format("code.javascript", "*.js *.[cm]js *.jsx *.ts *.[cm]ts *.tsx", is_code=True),
    Format("code.go", "*.go", is_code=True),
    Format("code.java", "*.java", is_code=True),
    Format("code.shell", "*.sh *.bash .envrc", is_code=True),
    Format("hcl", "*.tf *.tfvars *.tofu *.hcl *.nomad"),
    Format("yaml", "*.yaml *.yml"),
    Format("json", "*.json *.jsonc"),
    # tomllib refuses a key that a template sets in two branches.
    Format("ini", "*.toml.j2 *.toml.jinja* *.toml.*tpl *.toml.*tmpl"),
    Format("toml", "*.toml"),
    Format("properties", "*.properties"),
    Format("env", ".env .env.* .env-* .env_* *.env env.example env.sample env.template env.dist"),
    Format("ini", "*.ini *.cfg *.cnf .flake8 .pylintrc .coveragerc .editorconfig"),
    Format("ini", "*.service *.timer *.socket *.mount *.slice"),
    Format("ini", "hosts inventory inventor*/production inventor*/staging"),
    Format("conf", "*.conf *.hocon *.nginx caddyfile corefile"),
    Format("xml", "*config.xml *-site.xml logback*.xml log4j*.xml server.xml settings.xml"),
    Format("xml", "users.xml config.d/*.xml users.d/*.xml clickhouse/*.xml web.config app.config"),
    Format("yaml", "group_vars/* host_vars/*"),
    Format("dockerfile", "dockerfile dockerfile[._-]* *[._-]dockerfile"),
    Format("dockerfile", "containerfile containerfile[._-]* *[._-]containerfile"),
    Format("makefile", "makefile gnumakefile makefile.* *.mk"),
)
_NOT_CONFIG = (
    "*.lock *.lock.* *-lock.json *-lock.y*ml *.lockfile npm-shrinkwrap.json *.md .git*keep"
    " *.min.js *.pb.go *_pb2.py *.dockerignore"
)
_ROWS = ((_NOT_CONFIG, None), *((row.patterns, row) for row in FORMATS))
# Each with its row's number and its longest plain part, which spares compiling and trying most.
_PATTERNS = [
    (number, max(re.split(r"\*|\[.*?\]", pattern), key=len), pattern)
    for number, (patterns, _) in enumerate(_ROWS)
    for pattern in patterns.split()
]
_NAMES = [each for each in _PATTERNS if "/" not in each[2]]
_WITH_FOLDERS = [each for each in _PATTERNS if "/" in each[2]]
# A file with one of these is in the format of its name without it.
_TEMPLATE_ENDINGS = (".j2", ".jinja", ".jinja2", ".tpl", ".gotmpl", ".tmpl", ".template")
_SAMPLE_ENDINGS = (".example", ".sample", ".dist", ".default")
_SAMPLE_WORDS = frozenset({"example", "sample", "template", "dist", "defaults"})
# Between the path of a file and the name of one that is written inside it.
_INSIDE = "::/"
# They have no syntax for a template's tag to break.
_LENIENT = frozenset({"ini", "conf", "env", "properties"})


class ConfigFile(NamedTuple):
    # In the file's order, each key once.
    entries: tuple[Entry, ...]
    # Why it could not be read whole, or empty.
    problem: str


def format_of(path: str) -> str | None:
    row = _row_of(path)
    return row.module if row else None


def is_manifest(path: str) -> bool:
    row = _row_of(path)
    return row is not None and row.is_manifest


def is_code_format(path: str) -> bool:
    row = _row_of(path)
    return row is not None and row.is_code


def is_env_sample(path: str) -> bool:
    """It lists variables for people to copy, where `.env` itself may hold their secrets."""
    words = path.rpartition("/")[2].lower().split(".")
    return format_of(path) == "env" and not _SAMPLE_WORDS.isdisjoint(words)


def read_config(path: str, content: bytes) -> ConfigFile:
    """Whatever can be read from the file, however broken it is."""
    if len(content) > MAX_BYTES:
        return ConfigFile((), "too large")
    text = decode(content)
    if text is None or "\0" in text:
        return ConfigFile((), "not text")
    return _read_text(path, text.replace("\r\n" if "\n" in text else "\r", "\n"))


def read_embedded(path: str, name: str, text: str) -> tuple[Entry, ...]:
    """The entries of a file inside the one at `path`, as in a ConfigMap. Plain text has none."""
    if "." not in name or _INSIDE in path or format_of(name) is None:
        return ()
    found = _read_text(f"{path}{_INSIDE}{name}", text)
    if found.problem.startswith("too "):
        raise Unreadable(found.problem)
    return () if found.problem else found.entries


def _read_text(path: str, text: str) -> ConfigFile:
    from anchors.config import templates

    module = format_of(path)
    if module is None:
        return ConfigFile((), "not a config file")
    reader = importlib.import_module(f"anchors.config.{module}").entries
    plain = ConfigFile((), "")
    has_tags = templates.has_tags(text)
    if not (has_tags and (path.lower().endswith(_TEMPLATE_ENDINGS) or module in _LENIENT)):
        plain = _collected(lambda: reader(path, text))
        # Helm's templates have no ending of their own.
        if not (has_tags and plain.problem.startswith(("syntax", "has no keys"))):
            return plain
    filled = _collected(lambda: templates.entries(reader, path, text))
    return plain if filled.problem and len(plain.entries) > len(filled.entries) else filled


def _collected(read: Callable[[], Iterable[Entry]]) -> ConfigFile:
    found: dict[str, Entry] = {}
    problem = ""
    try:
        for count, entry in enumerate(read()):
            if count == MAX_KEYS:
                raise Unreadable("too many keys")
            # As in most formats, the last one written is the one in force.
            found[entry.key] = entry
    except Unreadable as error:
        problem = str(error)
    except RecursionError:
        problem = "nested too deep"
    return ConfigFile(tuple(found.values()), problem)


def _row_of(path: str) -> Format | None:
    path = "/" + path.lower()
    number = _first_row_by_name(path.rpartition("/")[2])
    for earlier, word, pattern in _WITH_FOLDERS:
        if earlier < number and word in path and fnmatchcase(path, f"*/{pattern}"):
            number = earlier
    if number == len(_ROWS) and path.endswith(_TEMPLATE_ENDINGS + _SAMPLE_ENDINGS):
        return _row_of(path[1:].rpartition(".")[0])
    return _ROWS[number][1] if number < len(_ROWS) else None


@lru_cache(maxsize=16384)
def _first_row_by_name(name: str) -> int:
    """Past the last if none matches."""
    for number, word, pattern in _NAMES:
        if word in name and fnmatchcase(name, pattern):
            return number
    return len(_ROWS)
