"""setup.cfg: an INI file, some of whose values are requirements."""

from collections.abc import Iterator
from dataclasses import replace

from anchors.config import ini
from anchors.config.dependencies import numbered
from anchors.config.manifests.requirements import listed
from intents.keys import Entry, ValueKind

_LISTS = (
    *("options.install_requires", "options.setup_requires"),
    *("options.tests_require", "options.extras_require."),
)


def entries(path: str, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    return numbered(found for entry in ini.entries(path, text) for found in _pinned(entry, lines))


def _pinned(entry: Entry, lines: list[str]) -> Iterator[Entry]:
    if entry.key == "options.python_requires":
        yield replace(entry, kind=ValueKind.VERSION, package="python", ecosystem="pypi")
    elif entry.key.startswith(_LISTS):
        line = entry.line
        for item in entry.value.split("\n"):
            line = next((n for n in range(line, len(lines) + 1) if item in lines[n - 1]), line)
            yield from listed(f"{entry.key}.", item, line, lines)
    else:
        yield entry
