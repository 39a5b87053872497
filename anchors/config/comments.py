"""The comment that describes a key: the lines directly above it, and what stands beside it."""

import re

MAX_COMMENT_LINES = 12
MAX_COMMENT_LENGTH = 600
_DECORATION = "#;!/*-= \t"
_FIRST_WORD = re.compile(r"\w[\w./-]*|$")
_QUOTED_OR_MARKER = re.compile(r""""[^"]*+"|'[^']*+'|(?<=\s)[#;]""")
# `pool_size: 10`, `export A=1`, `[section]`, `maxmemory 2gb` or `listen 80;`, but not `Note: this`.
_DISABLED_KEY = re.compile(
    r"""(?!(?i:ref|see|note|todo|fixme|e\.?g\.?|examples?|defaults?|source|docs?|https?):)
    (?:export\ )?["']?(?P<key>[A-Za-z_][\w./-]*+)["']?
    (?: \ *+[:=]\ *+(?:[!-~]*+|["'\[{].*) | \ ++(?:-?\d\w*+|yes|no|on|off) | \ [ -~]*; )
    (?:\s++\#.*)?
    | \[[\w. -]+\] | [a-z]++[_.-][\w.-]++\ ?[:=]\ .*""",
    re.VERBOSE | re.ASCII,
)


def comment_above(lines: list[str], line: int, markers: tuple[str, ...] = ("#",)) -> str:
    """Another key that is commented out ends the block: what is above it describes that key."""
    block: list[str] = []
    for row in range(line - 2, max(line - 2 - MAX_COMMENT_LINES, -1), -1):
        written = lines[row][:MAX_COMMENT_LENGTH].lstrip()
        if not written.startswith(markers):
            break
        words = written.strip(_DECORATION)
        disabled = _DISABLED_KEY.fullmatch(words)
        if not disabled:
            block.append(words)
        elif disabled["key"] != _FIRST_WORD.findall(lines[line - 1][:MAX_COMMENT_LENGTH])[0]:
            break
    return " ".join(filter(None, reversed(block)))[:MAX_COMMENT_LENGTH]


def comment_of(
    lines: list[str], line: int, beside: str = "", markers: tuple[str, ...] = ("#",)
) -> str:
    above = comment_above(lines, line, markers)
    return f"{above} {beside[:MAX_COMMENT_LENGTH].strip(_DECORATION)}".strip() if beside else above


def without_comment(written: str, markers: str = "#") -> tuple[str, str]:
    """A value without its quotes, and the comment beside it, which a space sets off."""
    for piece in _QUOTED_OR_MARKER.finditer(written):
        if piece[0] in markers and written[piece.end() :].strip():
            return unquoted(written[: piece.start()].strip()), written[piece.start() :]
    return unquoted(written.strip()), ""


def unquoted(written: str) -> str:
    quote = written[:1]
    is_quoted = quote in ("'", '"') and written.find(quote, 1) == len(written) - 1
    return written[1:-1] if is_quoted else written
