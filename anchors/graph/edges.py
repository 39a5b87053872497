"""Resolved relationships between files and symbols."""

from typing import NamedTuple

IMPORT = "import"
CALL = "call"
EXTENDS = "extends"
REFERENCE = "reference"
# Its target is a config file, and its target symbol a key.
SETTING = "setting"


class Edge(NamedTuple):
    """The source depends on the target. An empty symbol stands for the file itself."""

    source: str
    source_symbol: str
    target: str
    target_symbol: str
    kind: str
    # In the source file.
    line: int
