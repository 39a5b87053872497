"""Which of the three grammars a file is written in."""

DIALECTS = {
    "typescript": ("ts", "mts", "cts"),
    "tsx": ("tsx",),
    "javascript": ("js", "jsx", "mjs", "cjs"),
}
_BY_ENDING = {ending: dialect for dialect, endings in DIALECTS.items() for ending in endings}


def dialect_of(path: str) -> str:
    """Empty for any other file."""
    _, dot, ending = path.rpartition(".")
    return _BY_ENDING.get(ending.lower(), "") if dot else ""
