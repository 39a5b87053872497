import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchors.changes.comparison import ComparedFile
from anchors.changes.files import FileStatus
from anchors.changes.hunks import FilePatch
from anchors.changes.prompt import chat_messages, objection
from anchors.changes.summary import summarize

SUM = "def {}(items):\n    return sum(item.price * item.count for item in items)\n"
POOL = "redis:\n  pool_size: {}\n  tls: {}\n"
STEPS = "steps:\n  - uses: a\n    with:\n      depth: x\n  - uses: {}\n"

# A file's name, its text with a gap, what fills the gap before and after, and the summary.
EDITS = [
    (
        "auth.ts",
        "export function guard(req) {\n  GAP\n  next()\n}\n",
        "",
        "if (!req.session || !req.session.userId) throw new AuthError('no')",
        "Raise `AuthError` when `!req.session || !req.session.userId` in `guard`",
    ),
    (
        "auth.js",
        "function guard(req) {\n  if (GAP) deny()\n}\n",
        "!req.session",
        "!req.session ||\n    !req.session.userId",
        "Check `!req.session.userId` in `guard`",
    ),
    (
        "retry.go",
        "package a\n\nfunc Retry(n int) {\n\tif GAP {\n\t\twait()\n\t}\n}\n",
        "n > 3",
        "n >= 3",
        "Check `n >= 3` instead of `n > 3` in `Retry`",
    ),
    (
        "a.py",
        "def f(a, b):\n    if GAP:\n        go()\n",
        "a and b",
        "a or b",
        "Check `a or b` instead of `a and b` in `f`",
    ),
    (
        "a.py",
        "def f(user):\n    GAP\n    go()\n",
        "if user.banned: return",
        "",
        "Remove the check for `user.banned` from `f`",
    ),
    (
        "cache.py",
        "class Cache:\n    def get(self, keyGAP):\n        return 1\n",
        "",
        ", *, ttl: int = 5",
        "Add parameter `ttl` to `Cache.get`",
    ),
    ("a.go", "package a\nfunc F(a GAPint) {}\n", ", b ", "", "Remove parameter `b` from `F`"),
    (
        "a.go",
        "package a\ntype User struct {\n\tID int\nGAP}\n",
        "",
        "\tEmail string\n",
        "Add `Email` to `User`",
    ),
    ("a.tsx", "interface P {\n  a: 1\nGAP}\n", "  userId: 2\n", "", "Remove `userId` from `P`"),
    (
        "a.py",
        "def load():\n    try:\n        go()\n    except GAP as e:\n        pass\n",
        "KeyError",
        "(KeyError, OSError)",
        "Handle `OSError` in `load`",
    ),
    (
        "a.py",
        "def f(x):\n    return GAP(x)\n",
        "md5",
        "sha256",
        "Use `sha256` instead of `md5` in `f`",
    ),
    ("a.py", SUM.format("GAP"), "total", "cart_total", "Rename `total` to `cart_total`"),
    ("a.py", "x = 1\nGAP", "", "class Cart:\n    def add(self): ...\n", "Add `Cart` to `a.py`"),
    ("a.ts", "function f(a: GAP) {}\n", "string", "string | null", "Change the type of `f`"),
    ("a.go", "package a\n\n// F GAP.\nfunc F() {}\n", "runs", "walks", "Update the docs of `F`"),
    ("a.py", "def f():\n    GAP\n", "go('a',b)", 'go(\n        "a", b,\n    )', "Reformat `f`"),
    ("a.py", "MAX_RETRIES = GAP\n", "5", "3", "Decrease `MAX_RETRIES` in `a.py`"),
    ("a.yaml", POOL.format("GAP", "on"), "10", "50", "Increase `redis.pool_size` in `a.yaml`"),
    ("a.yaml", POOL.format(1, "GAP"), "true", "false", "Disable `redis.tls` in `a.yaml`"),
    (
        "a.yaml",
        STEPS.format("GAP"),
        "b",
        "c",
        "Add `steps.c` to `a.yaml`; remove `steps.b` from `a.yaml`",
    ),
    ("a.yaml", "db:\n  image: postgres:GAP\n", "14.2", "16.1", "Upgrade `db.image`"),
    ("a.json", '{"a":1,"pool":{"size":GAP,"b":2}}', "10", "2", "Decrease `pool.size` in `a.json`"),
    ("my.cnf", "[mysqld]\ncache = GAP\n", "512M", "1G", "Increase `mysqld.cache` in `my.cnf`"),
    ("a.yaml", "a: 1\nGAP\nc: 3\n", "", "@", "Update `a.yaml`"),
    ("a.json", '{\n  "a": 1GAP\n}\n', "", ',\n  "b": {"c": 2}', "Add `b` to `a.json`"),
    ("a.toml", '[db]\nhost = "h"\nGAP', "port = 1\n", "", "Remove `db.port` from `a.toml`"),
    ("requirements.txt", "Flask_Login==GAP\n", "0.9", "0.10", "Upgrade `Flask_Login`"),
    ("test_a.py", "x = 1\nGAP", "", "def test_b(): ...\n", "Add tests in `test_a.py`"),
    ("a.py", "def f(:\n  GAP\n", "(", "[", "Update `a.py`"),
]


@pytest.fixture
def summary(anchors):
    return lambda *arguments: json.loads(anchors("summarize", "--json", *arguments).stdout)


@pytest.mark.parametrize(
    ("path", "text", "before", "after", "expected"), EDITS, ids=[e[4] for e in EDITS]
)
def test_an_edit_is_worded(repository, summary, path, text, before, after, expected):
    repository.commit("Start", {path: text.replace("GAP", before)})
    repository.write({path: text.replace("GAP", after)})

    assert summary()["summary"] == expected


def test_a_branch_a_range_and_a_commit(repository, summary, anchors):
    first = repository.commit("Start", {"a.py": SUM.format("total")})
    assert "Nothing has changed" in anchors("summarize").stderr
    repository.branch("work")
    repository.commit(
        "wip", {"a.py": "", "b.py": "import os\n\n\n" + SUM.format("total") + "#\n" * 200}
    )
    repository.commit("wip", {"README.md": "Hello\n"})
    repository.write({"new.go": "package a\nfunc Open() {}\n"})

    assert summary(first)["summary"] == "Add `total` to `a.py`"
    assert summary("HEAD")["details"] == ["Add `README.md`"]
    assert summary("HEAD", "--base", "main")["files"] == ["README.md", "a.py", "b.py"]
    assert summary("--base", "HEAD")["files"] == ["new.go"]
    assert anchors("summarize").stdout == (
        "Add `Open` to `new.go`; move `total` to `b.py`\n\n- Add `README.md`\n"
    )
    assert "not a commit" in anchors("summarize", "nothing", exit_code=2).stderr
    assert "not a branch" in anchors("summarize", "--base", "nothing", exit_code=2).stderr


def test_a_name_beyond_the_diff_gives_way_to_one_within_it(repository, summary):
    text = "class Cart:\n    def checkout(self):\n" + "        step()\n" * 9 + "        {}()\n"
    repository.commit("Start", {"a.py": text.format("pay")})
    repository.write({"a.py": text.format("charge")})

    assert "checkout" not in repository.git("diff")
    assert summary()["summary"] == "Use `charge` instead of `pay` in `Cart`"


def test_line_endings_and_a_byte_order_mark_change_nothing(repository, summary):
    repository.commit("Start", {"a.py": SUM.format("total"), "a.yaml": POOL.format(1, "on")})
    clean = {"a.py": SUM.format("cost"), "a.yaml": POOL.format(2, "on")}
    repository.write(clean)
    expected = summary()

    repository.write({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in clean.items()})

    assert summary() == expected


def test_awkward_files_are_only_named_and_stay_text(repository, summary):
    repository.commit("Start", {"old.txt": "same\n" * 9})
    repository.write({"old.txt": None, "new.txt": "same\n" * 9})
    deep = "x = " + "(\n" * 5000 + "1" + ")" * 5000
    repository.commit("wip", {"big.py": "a = 1\n" * 200_000, "b.py": b"\0", "`@all\n.md": ""})
    repository.commit("wip", {"deep.py": deep})

    assert summary("--base", "HEAD~2")["details"] == [
        "Rename `old.txt` to `new.txt`",
        "Add `x` to `deep.py`",
        "Add `b.py` and `big.py`",
        "Add `` `@all\\n.md ``",
    ]


_STATEMENTS = st.sampled_from(
    [
        "if (a === 'SECRET') { return }",
        "send(`SECRET ${b}`, 7654321)",
        "// SECRET",
        "if (z) throw 7654321",
        "handlers[7654321]()",
        "x = /SECRET/",
        "if (c > 7654321 && d) throw new Stop('SECRET')",
        "function g(e = 'SECRET') {}",
        "{",
        "}",
        "class K { m() { h('SECRET') } }",
        "type T = { k: 'SECRET' }",
        "export const P = 7654321",
    ]
)
_PROGRAMS = st.lists(_STATEMENTS, max_size=8).map("\n".join)


@given(_PROGRAMS, _PROGRAMS)
def test_any_summary_starts_with_a_verb_names_only_the_diff_and_holds_no_literal(before, after):
    hunk = [f"-{line}" for line in before.split("\n")] + [f"+{line}" for line in after.split("\n")]
    patch = FilePatch("a.ts", hunks=[hunk])
    files = [
        ComparedFile("a.ts", FileStatus.MODIFIED, None, before.encode(), after.encode(), patch)
    ]

    summary = summarize(files)

    for sentence in summary.details:
        assert objection(sentence, files, summary) is None
    assert not re.search("SECRET|7654321", f"{summary.markdown()} {chat_messages(files, summary)}")
