"""Source as Windows and older editors save it."""

import pytest

from anchors.changes.change import Change
from anchors.changes.comparison import compare
from anchors.changes.patches import change_of_patch
from anchors.changes.summary import summarize
from anchors.index.index import open_index
from anchors.index.skips import MAX_FILE_BYTES, IndexSettings
from anchors.index.snapshot import Snapshot
from anchors.roles.rules import RoleRules
from anchors.verify.checks import Checks
from anchors.verify.report import Status

# In GBK, the second byte of 乗 is a backslash.
SAVED = [("价格", "乗", "gbk"), ("größe", "é", "latin-1"), ("价格", "é", "utf-16")]
MODULE = "def {}(unit='{}', rate='x'):\n    return rate\n"


def found_in(change):
    checks = Checks([])
    checks.check_change(change, IndexSettings(), RoleRules())
    return [(f.status, f.file) for f in checks.findings() if f.status is not Status.PASS]


def found_on_disk(repository):
    return found_in(Change.of_branch(repository.path, "HEAD", None))


@pytest.mark.parametrize(("name", "value", "encoding"), SAVED)
def test_symbols_and_summaries_are_those_of_the_text(repository, name, value, encoding):
    source = MODULE.format(name, value)
    repository.commit("Add", {"price.py": source.encode(encoding)})
    repository.write({"price.py": source.replace("rate=", "tax=0, rate=").encode(encoding)})

    with open_index(repository.path, "HEAD") as index:
        (symbol,) = index.facts("price.py").symbols
    summary = summarize(compare(repository.path, "HEAD", None, IndexSettings()))

    assert symbol.signature == f"def {name}(unit = ..., rate = ...)"
    assert summary.headline == f"Add parameter `tax` to `{name}`"


@pytest.mark.parametrize(("name", "value", "encoding"), SAVED)
def test_its_exports_pass_and_its_faults_fail(repository, name, value, encoding):
    module = MODULE.format(name, value)
    user = f"from price import {name}\n{name}(1, 2)\n"
    repository.commit("Add", {"price.py": module.encode(encoding)})

    repository.write({"cart.py": user.replace("2", "2, 3").encode(encoding)})
    assert found_on_disk(repository) == [(Status.FAIL, "cart.py")]
    repository.write({"cart.py": user.encode(encoding)})
    assert found_on_disk(repository) == []

    repository.commit("Use")
    repository.write({"price.py": f"def {name}(): ...\n"})
    assert found_on_disk(repository) == [(Status.FAIL, "cart.py")]


@pytest.mark.parametrize(
    "content",
    ["def f(): ...".encode("utf-16-le"), b"x = 1\n" * MAX_FILE_BYTES],
    ids=["nul", "huge"],
)
def test_code_that_cannot_be_read_is_unknown_by_name(repository, content):
    repository.commit("Start", {"README.md": "Shop"})
    repository.write({"odd.py": content, "cart.py": "from odd import f\nf(1)\n"})
    assert found_on_disk(repository) == [(Status.UNKNOWN, "odd.py")]


def test_so_is_a_caller_that_cannot_be_read(repository):
    huge = b"from price import total\n" + b"total()\n" * (MAX_FILE_BYTES // 8)
    repository.commit("Start", {"price.py": "def total(): ...", "cart.py": huge})
    repository.write({"price.py": "def total(rate): ..."})
    assert found_on_disk(repository) == [(Status.UNKNOWN, "cart.py")]


def test_a_patch_may_be_utf16_and_may_leave_such_files_out(repository):
    repository.commit("Start", {"a.py": "x = 1\n", "wide.py": "x = 1\n".encode("utf-16")})
    repository.write({"a.py": "x = nothing\n", "wide.py": "x = 2\n".encode("utf-16")})
    patch = f"{repository.git('diff')}\n".encode("utf-16")

    found = found_in(change_of_patch(Snapshot.open(repository.path), patch))

    assert found == [(Status.FAIL, "a.py"), (Status.UNKNOWN, "wide.py")]
