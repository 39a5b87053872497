"""Settings in XML: ClickHouse, Logback, Tomcat, Hadoop's properties and .NET's appSettings."""

from collections.abc import Iterator
from xml.parsers import expat

from anchors.config.comments import MAX_COMMENT_LENGTH
from anchors.config.errors import Unreadable
from anchors.config.flatten import flatten
from anchors.config.lists import MAX_NAME_LENGTH
from anchors.config.tree import MAX_DEPTH, Fields, Node
from intents.keys import Entry

_NAMING_KEYS = ("name", "key", "id")


def entries(path: str, text: str) -> Iterator[Entry]:
    return flatten(_Builder().read(text))


class _Builder:
    def __init__(self) -> None:
        self._parser = expat.ParserCreate()
        # Each open element, with its children and its text so far.
        self._open: list[tuple[Node, Fields, list[str]]] = []
        self._last = Node(0, {})
        self._last_line = 0
        self._comment = ""

    def read(self, text: str) -> Node:
        """The root's own name is left out: it says only whose file this is."""
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = lambda text: self._open[-1][2].append(text)
        self._parser.CommentHandler = self._describe
        self._parser.EntityDeclHandler = _refuse_entities
        try:
            self._parser.Parse(text, True)
        except expat.ExpatError as error:
            raise Unreadable.at(error.lineno) from None
        return self._last

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise Unreadable("nested too deep")
        line = self._parser.CurrentLineNumber
        given = {name: Node(line, value) for name, value in attributes.items()}
        children = Fields(
            {n: node for n, node in given.items() if not n.startswith(("xmlns", "xsi"))}
        )
        self._open.append((Node(line, children.fields, self._comment), children, []))
        self._comment = ""

    def _end(self, tag: str) -> None:
        node, children, pieces = self._open.pop()
        fields, text = children.fields, "".join(pieces).strip()
        naming = next((key for key in _NAMING_KEYS if _is_name(node.text(key))), "")
        if naming and self._open:
            tag = f"{tag}.{fields.pop(naming).text()}"
        if text and fields:
            fields["value"] = Node(node.line, text)
        if "value" in fields and fields.keys() <= {"value", "description"}:
            comment = node.comment or node.text("description")[:MAX_COMMENT_LENGTH]
            node = Node(fields["value"].line, fields["value"].value, comment)
        elif not fields:
            node.value = text
        if self._open:
            self._open[-1][1].gather(tag, node)
        self._last, self._last_line, self._comment = node, self._parser.CurrentLineNumber, ""

    def _describe(self, comment: str) -> None:
        words = "" if "</" in comment or "/>" in comment else " ".join(comment.split())
        if self._parser.CurrentLineNumber == self._last_line:
            self._last.comment = f"{self._last.comment} {words}".strip()[:MAX_COMMENT_LENGTH]
        else:
            self._comment = words[:MAX_COMMENT_LENGTH]


def _is_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME_LENGTH and "\n" not in text and "://" not in text


def _refuse_entities(*declaration: object) -> None:
    """One can stand for many of another, without end."""
    raise Unreadable("declares entities")
