"""The one place where a repository's bytes become text."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

# Files that start so have NUL bytes, which makes git take them for binary.
WIDE_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)
_NARROW_ENCODINGS = ("gb18030", "cp1252")
# As far as git looks.
_BINARY_PROBE_BYTES = 8000


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:_BINARY_PROBE_BYTES] and not content.startswith(WIDE_MARKS)


def decode(content: bytes) -> str | None:
    """Without its byte order mark. None for what is not text."""
    if is_binary(content):
        return None
    try:
        # Not left to the detector, which takes valid UTF-8 such as `a = '€'` for something else.
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

    encodings = ["utf_16", *_NARROW_ENCODINGS]
    # Source code is too unlike prose to be refused for looking messy.
    best = from_bytes(
        content, cp_isolation=encodings, threshold=1.0, preemptive_behaviour=False
    ).best()
    return None if best is None else str(best)


def text_of(content: bytes | None) -> str:
    """Empty for what is absent or not text."""
    return decode(content or b"") or ""


def as_utf8(content: bytes) -> bytes | None:
    """For a parser, which takes bytes."""
    text = decode(content)
    return None if text is None else text.encode()


def spellings(word: str) -> set[bytes]:
    """The bytes that it has in any file that git takes for text."""
    found = (word.encode(encoding, "replace") for encoding in ("utf-8", *_NARROW_ENCODINGS))
    return {each for each in found if each.count(b"?") == word.count("?")}
