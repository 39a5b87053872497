"""Python source with each statement on one line and nothing nested, so that patterns can read it.

Every byte keeps its position: `x = f(a, "b")  # c` becomes `x = f[[[[[[[]` and spaces.
"""

import re

STRING = rb"""(?: \"\"\"(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:\"\"\")? | "(?:[^"\\\n]++|\\[\s\S])*+"?
                | '''(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:''')? | '(?:[^'\\\n]++|\\[\s\S])*+'? )"""

# One flat list of choices lets the search skip to a first character.
_NOT_CODE = re.compile(rb"(\#.* | \\\r?\n | " + STRING[3:], re.VERBOSE)
_ALL_ROUND = bytes.maketrans(b"[{]}\r\f", b"(())  ")
_LEVELS_AT_ONCE = 8
_BRACKETS = re.compile(
    rb"(\("
    + rb"(?:[^()]++|\(" * _LEVELS_AT_ONCE
    + rb"[^()]*+"
    + rb"\))*+" * _LEVELS_AT_ONCE
    + rb"\))"
)
# Python itself allows no more.
_MAX_LEVELS = 200
_QUOTES = b"\"'"


def flattened(source: bytes) -> bytes:
    """A bracket without a partner stays, as a round one."""
    pieces = _NOT_CODE.split(source)
    pieces[1::2] = [(b'"' if each[0] in _QUOTES else b" ") * len(each) for each in pieces[1::2]]
    flat = b"".join(pieces).translate(_ALL_ROUND)
    for _ in range(0, _MAX_LEVELS, _LEVELS_AT_ONCE):
        pieces = _BRACKETS.split(flat)
        if len(pieces) == 1:
            break
        pieces[1::2] = [b"]".rjust(len(each), b"[") for each in pieces[1::2]]
        flat = b"".join(pieces)
    return flat
