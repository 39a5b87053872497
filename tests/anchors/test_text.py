import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from anchors.text import decode

_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"))


@given(_TEXT, st.sampled_from(["utf-8", "utf-8-sig"]))
@example("a = '€'", "utf-8")
@example("s = '©'\n", "utf-8")
def test_valid_utf8_is_never_misread(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name: 商城\n", "gbk"),
        ("city: München\n", "latin-1"),
        ("export const 价格 = 'é';\r\n", "utf-16"),
    ],
)
def test_other_encodings(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a = 1".encode("utf-16-le")])
def test_what_has_nul_bytes_and_no_mark_is_not_text(content):
    assert decode(content) is None
