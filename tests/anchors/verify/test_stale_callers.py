"""Untouched lines that a change breaks."""

import pytest

from anchors.index.snapshot import Snapshot
from anchors.verify.report import Status


def test_a_clone_that_lacks_a_large_file_is_still_searched(repository):
    repository.commit("Add", {"a.py": "needle = 1", "big.bin": "large", "z.py": "needle"})
    blob = repository.git("rev-parse", "HEAD:big.bin")
    (repository.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    files = Snapshot.open(repository.path, "HEAD")
    assert (files.with_word("needle"), files.with_word("thread")) == (["a.py", "z.py"], [])


@pytest.mark.parametrize(
    ("path", "edit", "places"),
    [
        (
            "src/auth/session.ts",
            ("strict?: boolean", "strict: boolean"),
            {"src/login.ts:7", "src/auth/session.ts:7"},
        ),
        ("src/auth/session.ts", ("validateSession", "checkSession"), {"src/login.ts:2"}),
        ("src/auth/session.ts", ("load(id", "read(id"), {"src/login.ts:5"}),
        (
            "src/auth/session.ts",
            ("open(url: string", "open(url: string, n: number"),
            {"src/login.ts:6"},
        ),
        (
            "src/auth/session.ts",
            ("private url: string", "a: string, b: string"),
            {"src/login.ts:5", "src/auth/session.ts:11"},
        ),
        ("src/auth/index.ts", None, {"src/login.ts:2"}),
        ("src/auth/index.ts", "export {};\n", {"src/login.ts:2"}),
        ("lib/money.js", ("rate) { return", "rate, tax) { return tax *"), {"lib/cart.js:3"}),
        ("lib/money.js", ("{ total, format }", "{ format }"), {"lib/cart.js:1"}),
        ("config/default.yaml", ("size", "most"), {"lib/cart.js:3"}),
        ("shop/auth.py", ("strict=False", "strict"), {"shop/views.py:8"}),
        ("shop/auth.py", ("self, url", "self, url, port"), {"shop/views.py:6"}),
        ("shop/auth.py", ("age: int = 0", "age: int"), {"shop/views.py:7"}),
        ("shop/auth.py", ("def load", "def read"), {"shop/views.py:8"}),
        ("shop/views.py", ("import Store, User", "import User"), {"shop/views.py:6"}),
        ("auth/auth.go", ("key string,", "key, zone string,"), {"cmd/main.go:7"}),
        ("auth/auth.go", ("string) bool", "string) (bool, error)"), {"cmd/main.go:8"}),
        ("jobs/clock.py", None, {"jobs/nightly.py:1"}),
        ("auth/helper.go", None, {"auth/auth.go:16"}),
    ],
)
def test_a_change_that_leaves_a_user_behind(check, path, edit, places):
    findings = check({path: edit})
    assert {f"{each.file}:{each.line}" for each in findings} == places
    assert {(each.kind, each.status) for each in findings} == {("consistency", Status.FAIL)}


@pytest.mark.parametrize(
    "edits",
    [
        {"shop/auth.py": ("strict=False", "strict=False, zone=None")},
        {"src/auth/session.ts": ("strict?: boolean", "strict?: boolean, zone = 1")},
        {"lib/money.js": ("rate) { return", "rate, tax) { return (tax || 1) *")},
        {"shop/auth.py": ("def load", "def read"), "shop/views.py": (".load", ".read")},
        {"auth/helper.go": None, "auth/other.go": "package auth\nfunc helper(string) bool\n"},
    ],
)
def test_a_change_that_takes_its_users_along(check, edits):
    assert check(edits) == []


def test_a_new_javascript_parameter_that_is_only_handed_on(check):
    (finding,) = check({"lib/money.js": ("rate) {", "rate, tax) { console.log(tax);")})
    assert (finding.status, finding.file) == (Status.UNKNOWN, "lib/cart.js")
