import re

import pytest

from anchors.changes.masking import masked
from anchors.languages.parse import parse_tree
from anchors.languages.registry import BY_DIALECT

SOURCES = {
    "python": "if token == 'SECRET' or pin in (7654321, b'SECRET', f'SECRET{token}'): x # SECRET",
    "javascript": "if (token == `SECRET${a}` || /SECRET/.test(pin + 7654321n)) <a>SECRET</a>",
    "typescript": "type token = 'SECRET' | `SECRET` | pin | 7654321 /* SECRET */",
    "go": 'package a\nvar token, pin = "SECRET" + `SECRET`, 7654321.5i // SECRET',
    "java": 'class A { String token = "SECRET" + """\nSECRET"""; long pin = 7654321L; } // SECRET',
}


@pytest.mark.parametrize("dialect", SOURCES)
@pytest.mark.parametrize("is_listed", [True, False])
def test_a_literal_is_masked_even_if_the_language_forgot_to_list_it(dialect, is_listed):
    constructs = BY_DIALECT[dialect].constructs()
    if not is_listed:
        constructs.strings = constructs.numbers = constructs.comments = frozenset()

    shown = masked(parse_tree(dialect, SOURCES[dialect].encode()).root_node, constructs)

    assert not re.search("SECRET|7654321", shown)
    assert "token" in shown
    assert "pin" in shown
