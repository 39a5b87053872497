"""pom.xml. A package is `group:artifact`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from anchors.config.comments import MAX_COMMENT_LENGTH
from anchors.config.dependencies import pin
from anchors.config.errors import Unreadable
from anchors.config.tree import MAX_DEPTH
from anchors.config.variables import VariableScope
from intents.keys import Entry, ValueKind

_COORDINATES = ("groupId", "artifactId", "version")
_ARTIFACTS = ("dependency", "plugin", "extension", "path")
# They would only lengthen the key.
_SILENT = ("project", "build")
_ABOUT = ("modelVersion", "licenses", "developers", "contributors", "scm", "description", "id")


@dataclass(slots=True)
class _Element:
    name: str
    line: int
    comment: str = ""
    text: str = ""
    children: list["_Element"] = field(default_factory=list)

    def child(self, name: str) -> "_Element | None":
        return next((child for child in self.children if child.name == name), None)

    def get(self, name: str) -> str:
        return child.text if (child := self.child(name)) else ""


def entries(path: str, text: str) -> Iterator[Entry]:
    project = _Parser().parse(text)
    scope = VariableScope()
    # Properties may be written after what uses them.
    project.children.sort(key=lambda child: child.name != "properties")
    _read(scope, project, "")
    return iter(scope)


def _read(scope: VariableScope, parent: _Element, prefix: str) -> None:
    for element in parent.children:
        key = prefix + element.name
        if element.name in _ABOUT or (element.name in _COORDINATES and _is_artifact(parent)):
            continue
        if _is_artifact(element):
            _artifact(scope, element, prefix)
        elif element.name in ("modules", "exclusions"):
            items = "\n".join(child.get("artifactId") or child.text for child in element.children)
            scope.add(Entry(key, element.line, ValueKind.LIST, items, element.comment))
        elif not element.children:
            name = element.name if prefix == "properties." else ""
            scope.set(key, element.line, element.text, element.comment, name=name)
        elif element.name in _SILENT or parent.name.endswith("Management"):
            _read(scope, element, prefix)
        else:
            _read(scope, element, f"{prefix}{element.get('id') or element.name}.")


def _is_artifact(element: _Element) -> bool:
    return element.name in (*_ARTIFACTS, "parent") and bool(element.get("artifactId"))


def _artifact(scope: VariableScope, element: _Element, prefix: str) -> None:
    artifact = scope.resolve(element.get("artifactId"))
    group = scope.resolve(element.get("groupId")) or "org.apache.maven.plugins"
    version = element.child("version")
    line = (version or element.child("artifactId") or element).line
    comments = (each.comment for each in (element, *element.children) if each.comment)
    key = "parent.version" if element.name == "parent" else prefix + artifact
    package = f"{group}:{artifact}"
    scope.pin(pin(key, line, package, element.get("version"), "maven", " ".join(comments)))
    if element.name != "parent":
        _read(scope, element, f"{key}.")


class _Parser:
    def __init__(self) -> None:
        self._open = [_Element("", 0)]
        self._comment = ""
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._text
        self._expat.CommentHandler = self._note
        self._expat.EntityDeclHandler = self._refuse_entity

    def parse(self, text: str) -> _Element:
        try:
            self._expat.Parse(text, True)
        except expat.ExpatError as error:
            raise Unreadable.at(error.lineno) from None
        return self._open[0].children[0]

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise Unreadable("nested too deep")
        element = _Element(name, self._expat.CurrentLineNumber, self._comment)
        self._open[-1].children.append(element)
        self._open.append(element)
        self._comment = ""

    def _end(self, name: str) -> None:
        element = self._open.pop()
        element.text = element.text.strip()
        self._comment = ""

    def _text(self, text: str) -> None:
        if not self._open[-1].children:
            self._open[-1].text += text

    def _note(self, text: str) -> None:
        if "</" in text:
            # Elements that are commented out describe nothing.
            self._comment = ""
            return
        comment = " ".join(text.split())[:MAX_COMMENT_LENGTH]
        siblings = self._open[-1].children
        if siblings and siblings[-1].line == self._expat.CurrentLineNumber:
            siblings[-1].comment = f"{siblings[-1].comment} {comment}".strip()
        else:
            self._comment = comment

    def _refuse_entity(self, *declaration: object) -> None:
        raise Unreadable("declares entities")
