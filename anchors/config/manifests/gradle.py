"""Gradle's build scripts, in Groovy or Kotlin. They are programs, so this reads the usual lines."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of
from anchors.config.dependencies import pin
from anchors.config.syntax import SLASHES
from anchors.config.tree import MAX_DEPTH
from anchors.config.variables import VariableScope
from intents.keys import Entry

_STRING = r"""(?:"[^"\n]*+"|'[^'\n]*+')"""
_TOKEN = re.compile(
    rf"(?P<comment>/\*(?s:.*?)(?:\*/|\Z)|//.*)|(?P<statement>(?:{_STRING}|[^{{}};\n/]|/(?![/*]))++)"
    r"(?P<opens>\{)?|[{}]"
)
_COORDINATES = re.compile(
    r"""["']([\w.-]+\.[\w.-]+|[a-z][\w-]+):([A-Za-z][\w.-]*)(?::([^"':@]*)[^"']*)?["']"""
)
_NAMED = re.compile(
    r"""group\s*[:=]\s*["']([^"']+)["'],\s*name\s*[:=]\s*["']([^"']+)["']"""
    r"""(?:,\s*version\s*[:=]\s*(["'][^"']+|[\w.]+))?"""
)
_PLUGIN = re.compile(
    r"""(id|kotlin)[ (]+["']([\w.-]+)["']\)?(?:\s+version[ (]+(["'][^"']+|\w+))?"""
)
_ASSIGNMENT = re.compile(
    r"""(?:(?:def|val|var|const|final|String)\s+)*
    (?: (?:set\(|(?:extra|ext)\[) ["'](?P<quoted>[\w.-]+)["'] (?:,|\]\s*=)
      | (?P<name>[A-Za-z_][\w.]*?) (?:\s*[=:]|\s+by\s+extra\(|\.set\(|\(|\s) )
    \s* (?P<value>"[^"]*"|'[^']*'|-?\d[\w.]*|true|false|JavaVersion\.\w+) [\s),]*""",
    re.VERBOSE,
)
_OWNER = re.compile(r"(?<=\$\{)(?:(?:rootProject|project|ext|versions)\.)+|(?<=\$)versions\.")
_EXTRA = re.compile(r"^(?:(?:rootProject|project|ext)\.)+")


def entries(path: str, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    scope = VariableScope()
    pins: list[Entry] = []
    for blocks, statement, line in _statements(text):
        beside = lines[line - 1].partition(" //")[2]
        comment = comment_of(lines, line, beside, SLASHES)
        if found := list(_pins(blocks, statement, line, comment)):
            pins += found
        elif assignment := _ASSIGNMENT.fullmatch(statement):
            name = assignment["quoted"] or assignment["name"]
            value = assignment["value"].strip("\"'")
            if value.startswith("JavaVersion."):
                value = value.removeprefix("JavaVersion.VERSION_").replace("_", ".")
            key = ".".join([*filter(None, blocks), name])
            scope.set(key, line, value, comment, name=_EXTRA.sub("", name))
    for entry in pins:
        scope.pin(entry)
    return iter(scope)


def _statements(text: str) -> Iterator[tuple[list[str], str, int]]:
    """Each with the names of the blocks around it, and its line."""
    blocks: list[str] = []
    line, position = 1, 0
    for token in _TOKEN.finditer(text):
        line += text.count("\n", position, token.start())
        position = token.start()
        statement = (token["statement"] or "").strip()
        if statement:
            yield blocks[:MAX_DEPTH], statement, line
        if token["opens"] or token[0] == "{":
            name = re.match(r"[\w.]*", statement)
            blocks.append(name[0] if name and name[0] not in ("if", "else") else "")
        elif token[0] == "}" and blocks:
            blocks.pop()


def _pins(blocks: list[str], statement: str, line: int, comment: str) -> Iterator[Entry]:
    if "plugins" in blocks and (plugin := _PLUGIN.match(statement)):
        name = plugin[2] if plugin[1] == "id" else f"org.jetbrains.kotlin.{plugin[2]}"
        yield pin(f"plugins.{name}", line, name, _version(plugin[3] or ""), "maven", comment)
        return
    named = [(group, name, _version(version)) for group, name, version in _NAMED.findall(statement)]
    for group, artifact, version in [*_COORDINATES.findall(statement), *named]:
        if version[:1].isdecimal() or {"dependencies", "imports"}.intersection(blocks):
            package, version = f"{group}:{artifact}", _OWNER.sub("", version)
            yield pin(f"dependencies.{artifact}", line, package, version, "maven", comment)


def _version(written: str) -> str:
    """What follows an opening quote, or else a variable's name."""
    return written[1:] if written[:1] in "\"'" else f"${{{written}}}"
