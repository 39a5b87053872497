"""The one place where a repository's bytes become text."""

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(content: bytes) -> str | None:
    """Without its byte order mark. None for what is not text."""
    from charset_normalizer import from_bytes

    # Source code is too unlike prose to be refused for looking messy.
    best = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    ).best()
    return None if best is None else str(best)
