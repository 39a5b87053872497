"""Files with a setting on each line and perhaps sections: INI, sysctl, MySQL, PostgreSQL, Redis,
systemd, HAProxy, Apache and Ansible's inventories."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of, unquoted, without_comment
from anchors.config.directives import add_directive
from anchors.config.errors import Unreadable
from anchors.config.flatten import flatten
from anchors.config.tree import MAX_DEPTH, Fields, Node
from anchors.config.values import kind_of
from intents.keys import Entry, ValueKind

_MARKERS = ("#", ";")
_NAME = r"[\w@$*/%\ue000][\w@$*/%.\[\]\ue000-]{0,119}+"
_SECTION = re.compile(r"\[+([^\[\]].{0,199}?)\]+\s*(?:[#;].*)?")
_PROXY_SECTION = re.compile(
    r"(global|defaults|frontend|backend|listen|resolvers|peers|userlist|cache)(?:\s+(\S+).*)?"
)
_TAG = re.compile(r"<(/?)(\w+)\s*+([^>]{0,200})>")
_PAIR = re.compile(rf"""-?({_NAME}(?: [a-z]+){{0,3}}?|"[^"]+")\s*+(?:=|:(?=\s|$))(.*)""", re.DOTALL)
_DIRECTIVE = re.compile(rf"({_NAME})(?:\s+(.*))?", re.DOTALL)
# A lone word of another shape may be a line of a password or a certificate.
_SWITCH = re.compile(r"[a-z][a-z\d_.\[\]:-]{1,63}")
_LIMIT = re.compile(r"(\S+)\s+(soft|hard|-)\s+([a-z]+)\s+(\S+)")
_HOST = re.compile(r"([\w\ue000][\w.\[\]:\ue000-]{0,119})((?:\s+\w+=.*)?)")
_HOST_VARIABLE = re.compile(r"""(?<!\S)(\w+)=("[^"]*"|'[^']*'|\S*)""")
_INVENTORY = re.compile(r"(?i)inventor|(?:^|/)hosts[^/]*$")
_VARIABLES = re.compile(r"""(?:"[^"]*"|\S)+""")
# Python's tools and TOML go on with a value on the lines indented below it.
_CONTINUED = re.compile(r"(?i)\.(?:ini|cfg|toml)\b|rc$|flake8$")


def entries(path: str, text: str) -> Iterator[Entry]:
    return flatten(_Reader(path, text).read())


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._lines = text.split("\n")
        self._is_inventory = bool(_INVENTORY.search(path))
        self._is_proxy = "haproxy" in path.lower() and not re.search(r"(?m)^\[", text)
        self._is_continued = bool(_CONTINUED.search(path)) and not self._is_inventory
        self._top = Fields({})
        self._sections: dict[str, Fields] = {}
        self._open = [self._top]
        self._holds_hosts = self._is_inventory

    def read(self) -> Node:
        row = 0
        while row < len(self._lines):
            line = self._lines[row].strip()
            row += 1
            if line and not line.startswith(_MARKERS) and not self._opens_section(line, row):
                end = self._end_of_value(row)
                self._add(line, self._lines[row:end], row)
                row = end
        return Node(1, self._top.fields)

    def _opens_section(self, line: str, number: int) -> bool:
        if tag := _TAG.fullmatch(line):
            self._nest(tag, number)
            return True
        if header := _SECTION.fullmatch(line):
            name = header[1].replace('"', "").replace("'", "").strip()
        elif self._is_proxy and (header := _PROXY_SECTION.fullmatch(line)):
            name = ".".join(filter(None, header.groups()))
        else:
            return False
        if name not in self._sections or line.startswith("[["):
            self._sections[name] = self._section(self._top, name, number)
        self._open = [self._sections[name]]
        self._holds_hosts = self._is_inventory and not name.endswith(":vars")
        return True

    def _nest(self, tag: re.Match[str], number: int) -> None:
        if tag[1]:
            self._open = self._open[:-1] or self._open
        elif len(self._open) > MAX_DEPTH:
            raise Unreadable("nested too deep")
        else:
            name = f"{tag[2]}.{unquoted(tag[3])}".rstrip(".")
            self._open.append(self._section(self._open[-1], name, number))

    def _section(self, parent: Fields, name: str, number: int) -> Fields:
        section = Fields({})
        parent.append(name, Node(number, section.fields, self._comment(number)))
        return section

    def _end_of_value(self, number: int) -> int:
        """The last line of the value that starts on this one."""
        first, end = self._lines[number - 1], number
        while end < len(self._lines) and self._lines[end - 1].rstrip().endswith("\\"):
            end += 1
        if self._is_continued and not self._is_proxy and _PAIR.match(first.strip()):
            is_list = first.rstrip().endswith(("=", ":", "["))
            while end < len(self._lines) and _indent(self._lines[end]) > _indent(first):
                if not is_list and _PAIR.match(self._lines[end].strip()):
                    break
                end += 1
        return end

    def _add(self, line: str, further: list[str], number: int) -> None:
        section = self._open[-1]
        more = [each.strip() for each in further if not each.lstrip().startswith(_MARKERS)]
        if line.endswith("\\"):
            line, more = " ".join(each.removesuffix("\\").strip() for each in [line, *more]), []
        written, beside = without_comment(line, "#;")
        comment = self._comment(number, beside)
        if self._holds_hosts and (host := _HOST.fullmatch(written)):
            given = _HOST_VARIABLE.findall(host[2])
            variables = {name: Node(number, unquoted(value)) for name, value in given}
            section.append(host[1], Node(number, variables, comment))
        elif limit := _LIMIT.fullmatch(written):
            section.replace(".".join(limit.groups()[:3]), Node(number, limit[4], comment))
        elif (pair := _PAIR.fullmatch(written)) and (" " not in pair[1] or " =" in written):
            node = Node(number, _value(pair[2].strip(), more, number), comment)
            _add_pair(section, unquoted(pair[1]), node)
        elif (found := _DIRECTIVE.fullmatch(written)) and (found[2] or _SWITCH.fullmatch(written)):
            add_directive(section, found[1], Node(number, found[2] or "", comment))

    def _comment(self, number: int, beside: str = "") -> str:
        return comment_of(self._lines, number, beside, _MARKERS)


def _add_pair(section: Fields, name: str, node: Node) -> None:
    if name != "Environment":
        # A second number overrides the first; a second `ExecStartPre` adds to it.
        is_text = kind_of(name, node.text()) is ValueKind.TEXT
        (section.gather if is_text else section.replace)(name, node)
        return
    # systemd's `Environment="A=1" "B=2"`. One alone has lost its quotes, and may hold spaces.
    words = [unquoted(word) for word in _VARIABLES.findall(node.text())]
    for word in (
        words if all("=" in word[1:] and word[0] != "-" for word in words) else [node.text()]
    ):
        variable, is_set, value = word.partition("=")
        key = f"{name}.{variable}" if is_set else name
        section.replace(key, Node(node.line, unquoted(value) if is_set else word, node.comment))


def _value(first: str, more: list[str], number: int) -> str | list[Node]:
    if not more:
        return unquoted(first)
    items = [(number + row, item.rstrip(",")) for row, item in enumerate([first, *more])]
    return [Node(line, unquoted(item)) for line, item in items if item not in ("", "[", "]")]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0
