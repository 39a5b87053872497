"""The packages that a command line installs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from anchors.config.dependencies import pypi_name

_ECOSYSTEMS = {"apt": "apt", "apt-get": "apt", "apk": "apk", "yum": "rpm", "dnf": "rpm"}
_ECOSYSTEMS |= {"pip": "pypi", "pip3": "pypi", "pipx": "pypi", "go": "go"}
_ECOSYSTEMS |= {"npm": "npm", "pnpm": "npm", "yarn": "npm"}
_VERBS = ("install", "add", "i")
_OPTIONS_WITH_VALUES = re.compile(
    r"-[rceiftoX]|--(?:requirement|constraint|editable|(?:extra-)?index-url|find-links|target"
    r"|prefix|root|trusted-host|virtual|repository|registry|no-binary|only-binary|timeout|cache-dir)"
)
_AT_VERSION = re.compile(r"(@?\w[\w./-]*)(?:@(.+))?")
_WITH_OPERATOR = re.compile(r"(\w[\w.+-]*)(?:\[[\w,-]*\])?([=<>~!].+)?")
_FILE = re.compile(r".*\.(?:whl|deb|rpm|apk|gz|tgz|zip|txt)")


class ShellWord(NamedTuple):
    text: str
    line: int


class Install(NamedTuple):
    ecosystem: str
    package: str
    version: str
    line: int


def installs(words: Sequence[ShellWord]) -> Iterator[Install]:
    """`words` are without quotes, and `&&`, `;` and `|` are words of their own."""
    ecosystem, installing, previous = "", False, ""
    for word, line in words:
        if not word.strip("&;|"):
            ecosystem, installing = "", False
        elif not installing:
            ecosystem = _ECOSYSTEMS.get(word.rpartition("/")[2], ecosystem)
            installing = bool(ecosystem) and word in _VERBS
        elif not (_OPTIONS_WITH_VALUES.fullmatch(previous) or _FILE.fullmatch(word)):
            pattern = _AT_VERSION if ecosystem in ("npm", "go") else _WITH_OPERATOR
            if (found := pattern.fullmatch(word)) and not found[1].isdecimal():
                package, version = found.groups("")
                if ecosystem == "pypi":
                    yield Install(ecosystem, pypi_name(package), version, line)
                else:
                    yield Install(ecosystem, package, version.removeprefix("="), line)
        previous = word
