from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchors.config.versions import allows, compare_versions

ASCENDING = [
    ("pypi", "1.0.dev1 1.0a1 1.0rc1.dev2 1.0rc1 ==1.0 1.0.post1 1.9 1.10 1!0.1"),
    ("pypi", "==1.26 ~=1.26.0 >=1.26,<2 >=1.26,<3 >=1.26 >=2"),
    ("pypi", "<2 >=1.26"),
    ("npm", "1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0-beta 1.0.0 ~1.0.0 ^1.0.0 ^1||^2 2.x"),
    ("maven", "1-alpha1 1-M2 1-RC1 1-SNAPSHOT 1.RELEASE 1-sp1 [1.1,2) 1.2.Final 31.1-jre"),
    ("go", "v0.0.0-20230101000000-fedcba v0.0.0-20240101000000-abcdef v0.1.0 v2.0.0+incompatible"),
    ("terraform", "~>4.9 ~>5.0.0 ~>5.0 >=5.0"),
    ("docker", "9.6 14.2-alpine 14.10-alpine3.18 14.10-alpine3.19 16-bookworm latest"),
    ("docker", "RELEASE.2023-12-20T01-00-02Z RELEASE.2024-01-05T22-17-24Z"),
    ("", "v1.9.0 1.29 v1.30.0-rc.1 v1.30.0"),
]


@pytest.mark.parametrize(("ecosystem", "versions"), ASCENDING)
def test_each_ecosystem_orders_its_versions(ecosystem, versions):
    for older, newer in combinations(versions.split(), 2):
        assert compare_versions(older, newer, ecosystem) == -1, (older, newer)
        assert compare_versions(newer, older, ecosystem) == 1, (older, newer)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("v1.2", "1.2.0", 0),
        (">= 1, < 2", "<2,>=1", 0),
        ("14-alpine", "14-slim", None),
        ("1.2@sha256:aa", "1.2@sha256:bb", None),
        ("3fa9c21", "9b1e0d4", None),
        ("main", "1.0", None),
        (">=1", ">=1,!=1.5", None),
    ],
)
def test_versions_that_are_equal_or_unordered(a, b, expected):
    assert compare_versions(a, b) == expected


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        *((spec, False) for spec in ("<2", "==1.26.18", "~=1.26", "^1.2", "1.*", "[1,2)")),
        *((spec, True) for spec in ("", "<=2", ">=1.26", "==2.1", "<3", "^1 || ^2", "1.0 - 2.5")),
        ("main", None),
    ],
)
def test_whether_a_range_lets_in_version_two(spec, expected):
    assert allows(spec, "2") is expected


SPECS = st.text("012.-<>=^~,|[)* arcv", max_size=7)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SPECS, SPECS, st.sampled_from(["", "pypi", "npm", "maven", "cargo"]))
def test_the_order_is_antisymmetric(a, b, ecosystem):
    forth, back = compare_versions(a, b, ecosystem), compare_versions(b, a, ecosystem)
    assert forth == (None if back is None else -back)
