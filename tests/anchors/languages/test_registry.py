"""A language lives in its own folder, and nothing else knows which ones there are."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import anchors
from anchors.languages.registry import BY_DIALECT, LANGUAGES, ending_for, language_for

ROOT = Path(anchors.__file__).parent.parent
FOLDERS = {type(language).__module__.split(".")[2]: language for language in LANGUAGES}
# The runtime view is about TypeScript, a config format may be written in a language, and the cache
# is keyed by this program's own source.
EXEMPT = (
    "anchors/runtime/",
    "anchors/config/",
    "bot/cli/commands/runtime.py",
    "anchors/index/cache.py",
)
NAMES = {*FOLDERS, *BY_DIALECT, *(ending for each in LANGUAGES for ending in each.endings)}
OWN_MODULE = re.compile(
    rf"(?:anchors\.languages\.|tree_sitter_)(?:{'|'.join(FOLDERS | BY_DIALECT)})\b"
)


def languages_named_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and node.value in NAMES:
            yield node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from filter(OWN_MODULE.match, (start + each.name for each in node.names))


@pytest.mark.parametrize(
    "source",
    [
        "if language == 'go': ...",
        "path.endswith('.py')",
        "from anchors.languages.ecmascript.reading import reader",
        "from anchors.languages import python",
    ],
)
def test_the_search_finds_a_branch_on_a_language(source):
    assert list(languages_named_in(source))


def test_no_language_is_named_outside_its_folder():
    exempt = (
        *EXEMPT,
        "anchors/languages/registry.py",
        *(f"anchors/languages/{f}/" for f in FOLDERS),
    )
    paths = [
        path.relative_to(ROOT).as_posix()
        for package in ("anchors", "bot")
        for path in (ROOT / package).rglob("*.py")
    ]
    named = {
        path: found
        for path in paths
        if not path.startswith(exempt)
        and (found := [*languages_named_in((ROOT / path).read_bytes())])
    }
    assert named == {}


def test_the_registry_loads_no_parser():
    code = "import sys, anchors.languages.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT)
    assert "anchors.languages.go.language" in loaded
    assert not re.search(r"tree_sitter|\.reading|charset_normalizer", loaded)


@pytest.mark.parametrize("language", LANGUAGES, ids=FOLDERS)
def test_each_ending_and_fence_tag_leads_to_its_language(language):
    tags = [
        *language.dialects,
        *language.fence_tags,
        *(end[1:].upper() for end in language.endings),
    ]
    assert {language_for(f"src/a.{ending_for(tag)}") for tag in tags} == {language}


@pytest.mark.parametrize("path", ["a.rb", "go", "a.py/b", "Makefile"])
def test_any_other_file_has_none(path):
    assert language_for(path) is None
