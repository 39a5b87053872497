import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intents.amounts import amount_direction, compare_amounts, flag_of, is_amount

RISING = """512Mi 1Gi|1G 1Gi|512m 1g|500m 2|1 1500m|90s 2m|1h 1h30m|PT30S 1m|P1D PT25H|6d 1w|75% 80%
999 1_000|999 1e3|-2 -1|-1 0|30秒 1分钟|9000 1万|3599 60*60|1000 1<<10|1MB 2**21|30 60s|0 5s|0.5 80%
50/min 1r/s|1000 1,001|134217728 256M|2核 4"""


@pytest.mark.parametrize("pair", RISING.replace("\n", "|").split("|"))
def test_amounts_are_ordered_by_their_units(pair):
    less, more = pair.split()
    assert is_amount(less)
    assert is_amount(more)
    assert (compare_amounts(less, more), compare_amounts(more, less)) == (-1, 1)


@pytest.mark.parametrize(
    ("a", "b"),
    [("1Gi", "1024Mi"), ("1g", "1024m"), ("64k", "65536"), ("0.1", "100m"), ("60 * 60", "3600")],
)
def test_one_amount_in_two_spellings(a, b):
    assert compare_amounts(a, b) == 0


@pytest.mark.parametrize(
    ("a", "b"), [("5s", "5Gi"), ("3000", "5s"), ("ten", "2"), ("9**9**9", "1")]
)
def test_amounts_without_an_order(a, b):
    assert compare_amounts(a, b) is None


@pytest.mark.parametrize("text", ["", "3des", "1.2.3", "10.0.0.1", "p", "2024-01-01", "9" * 5000])
def test_what_is_no_amount(text):
    assert not is_amount(text)


def test_prose_gives_the_unit_once():
    assert amount_direction("3000", "5000ms") == amount_direction("30", "60seconds") == 1


def test_flags():
    assert [flag_of(text) for text in ("Yes", "OFF", "1", "maybe")] == [True, False, None, None]


AMOUNTS = st.text("0129._-*< ekmMGis%/hPT秒", max_size=6)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(AMOUNTS, AMOUNTS)
def test_the_order_is_antisymmetric(a, b):
    forth, back = compare_amounts(a, b), compare_amounts(b, a)
    assert forth == (None if back is None else -back)
