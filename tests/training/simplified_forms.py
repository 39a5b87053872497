"""Writes the table of Simplified forms: python -m tests.training.simplified_forms"""

from opencc import OpenCC

from intents.vocabulary.tokens import SIMPLIFIED_FORMS

HEADING = """\
# Traditional characters, each followed by its Simplified form. Generated with the t2s conversion
# of OpenCC (Carbo Kuo and contributors, Apache License 2.0) by tests/training/simplified_forms.py.
"""
PAIRS_A_LINE = 20


def pairs():
    characters = [chr(code) for code in range(0x4E00, 0x9FFF + 1)]
    converted = OpenCC("t2s").convert("\n".join(characters)).split("\n")
    return [old + new for old, new in zip(characters, converted, strict=True) if old != new]


if __name__ == "__main__":
    found = pairs()
    lines = (" ".join(found[at : at + PAIRS_A_LINE]) for at in range(0, len(found), PAIRS_A_LINE))
    SIMPLIFIED_FORMS.write_text(HEADING + "\n".join(lines) + "\n", "utf-8")
