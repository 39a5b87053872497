"""The packages that a manifest asks for."""

import re
from collections.abc import Iterator
from typing import Any

from anchors.languages.go.names import go_directives
from anchors.manifests import dig, json_manifest, strings, table, toml_manifest
from anchors.text import text_of

MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|go\.mod|pyproject\.toml|Pipfile|setup\.(?:py|cfg)"
    r"|[^/]*requirements[^/]*\.(?:txt|in)|requirements/[^/]+\.(?:txt|in))$"
)
_NPM_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~;@#(\\])")
_SETUP_LIST = re.compile(r"(?:install_requires|tests_require)\s*=\s*\[((?:[^][]|\[[^]]*\])*)\]")
_SETUP_OPTION = re.compile(r"^install_requires\s*=(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


def normalised(package: str) -> str:
    return package.lower().replace("_", "-")


def dependencies_of(path: str, content: bytes | None) -> set[str]:
    name = path.rpartition("/")[2]
    if name == "package.json":
        manifest = json_manifest(content)
        return {package for key in _NPM_TABLES for package in table(manifest, key)}
    if name == "go.mod":
        direct = re.sub(rb".*// indirect.*", b"", content or b"")
        return {words[0] for keyword, words in go_directives(direct) if keyword == "require"}
    matches = map(_REQUIREMENT.match, _python_requirements(name, content))
    return {match[1] for match in matches if match}


def _python_requirements(name: str, content: bytes | None) -> Iterator[str]:
    source = text_of(content)
    if name in ("pyproject.toml", "Pipfile"):
        yield from _in_toml(toml_manifest(content))
    elif name == "setup.py":
        for listed in _SETUP_LIST.findall(re.sub(r"#.*", "", source)):
            yield from re.findall(r"""["']([^"']+)["']""", listed)
    else:
        yield from "\n".join(_SETUP_OPTION.findall(source) or [source]).splitlines()


def _in_toml(manifest: Any) -> Iterator[str]:
    yield from strings(manifest, "project", "dependencies")
    yield from strings(manifest, "tool", "uv", "dev-dependencies")
    for groups in (
        dig(manifest, "project", "optional-dependencies"),
        dig(manifest, "dependency-groups"),
    ):
        for group in table(groups):
            yield from strings(groups, group)
    poetry = table(manifest, "tool", "poetry")
    for holder in (manifest, poetry, *table(poetry, "group").values()):
        for key in ("dependencies", "dev-dependencies", "packages", "dev-packages"):
            yield from table(holder, key).keys() - {"python"}
