import json

import pytest

from tests.anchors.verify.shop import FILES

WRONG = "from shop.auth import verify_token\n"


@pytest.fixture
def shop(repository):
    repository.commit("Initial commit", FILES)
    repository.branch("feat/session")
    return repository


@pytest.fixture
def verify(anchors):
    def run(*arguments, **details):
        report = json.loads(anchors("verify", "--json", *arguments, **details).stdout)
        return [each for each in report["verification_report"] if each["status"] != "pass"]

    return run


def places(findings):
    return [(each["kind"], each["status"], each["file"], each["line"]) for each in findings]


def test_commits_edits_and_untracked_files_all_count(shop, anchors, verify, monkeypatch):
    assert anchors("verify").stdout.endswith("0 failed, 0 unknown\n")
    shop.commit("Add a", {"shop/a.py": WRONG})
    shop.write({"shop/b.py": "\n" + WRONG, "shop/views.py": FILES["shop/views.py"] + WRONG})
    monkeypatch.chdir("src")
    assert places(verify(exit_code=1)) == [
        ("existence", "fail", "shop/a.py", 1),
        ("existence", "fail", "shop/b.py", 2),
        ("existence", "fail", "shop/views.py", 9),
    ]
    assert len(verify("--base", "HEAD", exit_code=1)) == 2
    text = anchors("verify", exit_code=1).stdout
    assert "shop/a.py:1: `verify_token` is not defined in shop/auth.py" in text
    assert "Use `validate_session`" in text


def test_an_old_fault_is_not_the_branchs(shop, verify):
    shop.switch("main")
    shop.commit("Break it", {"shop/a.py": WRONG})
    shop.branch("later")
    shop.write({"shop/a.py": WRONG + "x = 1\n"})
    assert verify() == []


def test_a_moved_file_breaks_its_users_and_its_own_imports(shop, verify):
    shop.git("mv", "lib/money.js", "lib/prices.js")
    shop.git("mv", "src/login.ts", "lib/login.ts")
    found = {(each["file"], each["line"]) for each in verify(exit_code=1)}
    assert found == {("lib/cart.js", 1), ("lib/login.ts", 2), ("lib/login.ts", 3)}


def test_a_repository_without_commits(repository, verify):
    repository.write({"a.py": "print(nothing)\n"})
    assert places(verify(exit_code=1)) == [("existence", "fail", "a.py", 1)]


@pytest.mark.parametrize("is_applied", [True, False])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_patch_on_stdin(shop, verify, is_applied, newline):
    stricter = FILES["shop/auth.py"].replace("strict=False", "strict")
    shop.git("mv", "lib/money.js", "lib/prices.js")
    shop.commit("Change", {"shop/a.py": WRONG, "shop/auth.py": stricter, "logo.png": b"\0\1"})
    patch = shop.git("diff", "main").replace("\n", newline)
    if not is_applied:
        shop.switch("main")
    assert places(verify("-", stdin=patch, exit_code=1)) == [
        ("consistency", "fail", "lib/cart.js", 1),
        ("existence", "fail", "shop/a.py", 1),
        ("consistency", "fail", "shop/views.py", 8),
    ]
    assert shop.git("status", "--porcelain") == ""


def test_code_on_stdin(shop, verify):
    assert places(verify("-", "--language", "py", stdin=WRONG, exit_code=1)) == [
        ("existence", "fail", None, 1)
    ]
    assert verify("-", "--path", "shop/a.py", stdin="from .auth import Store") == []


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-"], WRONG, "give its path or its language"),
        (["-", "--language", "rust"], "fn", "only TypeScript"),
        (["-", "--path", "../a.py"], WRONG, "inside it"),
        (["-", "--language", "py"], WRONG.encode("utf-16-le"), "not text"),
        (["-", "--base", "main"], "", "leave it out"),
        (["--language", "py"], "", "none was given"),
        (["--base", "nowhere"], "", "not a branch or commit"),
        (["-"], "--- a/go.mod\n+++ b/go.mod\n@@ -1 +1 @@\n-no\n+yes\n", "does not apply"),
        (["-"], "--- /dev/null\n+++ b/../a.py\n@@ -0,0 +1 @@\n+x\n", "outside this repository"),
    ],
)
def test_bad_input(shop, anchors, arguments, stdin, cause):
    assert cause in anchors("verify", *arguments, stdin=stdin, exit_code=2).stderr


def test_a_decision_from_chat_until_it_is_dropped(shop, anchors, verify):
    said = [
        "let's move from jwt to sessions on feat/session",
        "let's raise the redis pool on feat/session",
    ]
    anchors("replay", "-", stdin="".join(json.dumps({"text": text}) + "\n" for text in said))
    shop.write({"shop/a.py": "import jwt\n"})
    failure, reminder = verify(exit_code=1)
    assert places([failure, reminder]) == [
        ("negative", "fail", "shop/a.py", 1),
        ("reminder", "unknown", "config/default.yaml", 1),
    ]
    assert verify("--branch", "main") == []
    anchors("drop", failure["fix"].rpartition("drop ")[2].rstrip("`."))
    shop.write({"config/default.yaml": FILES["config/default.yaml"].replace("10", "50")})
    assert verify() == []


def test_a_store_that_is_down_fails_nothing(shop, verify, monkeypatch, tmp_path):
    (tmp_path / "broken.db").write_text("not a database, but long enough to be read as one")
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{tmp_path / 'broken.db'}")
    assert places(verify()) == [("negative", "unknown", None, None)]


def test_what_could_not_be_checked_is_said(shop, verify):
    shop.commit("Add a", {"shop/a.py": WRONG})
    assert "`feat/sesion`" in verify("--branch", "feat/sesion", exit_code=1)[1]["evidence"]
    shop.git("branch", "-m", "main", "release-line")
    shop.git("reflog", "expire", "--expire=all", "--all")
    assert [each["fix"] for each in verify()] == ["Give `--base`, and fetch its history."]
    shop.git("switch", "--detach")
    assert verify("--base", "release-line", exit_code=1)[1]["fix"] == "Give `--branch`."


@pytest.mark.parametrize("prefix", ["origin/", "refs/heads/"])
def test_a_branch_may_be_named_as_ci_names_it(shop, anchors, verify, prefix):
    anchors("add", "remove kafka on feat/session")
    shop.write({"shop/a.py": "import kafka\n"})
    found = verify("--branch", f"{prefix}feat/session", exit_code=1)
    assert places(found) == [("negative", "fail", "shop/a.py", 1)]


@pytest.mark.parametrize("option", ["--no-prefix", "--color=always"])
def test_a_patch_may_come_as_git_is_set_to_print_it(shop, verify, option):
    shop.commit("Add a", {"shop/a.py": WRONG})
    found = verify("-", stdin=shop.git("diff", option, "main"), exit_code=1)
    assert places(found) == [("existence", "fail", "shop/a.py", 1)]


def test_a_path_may_start_here_or_at_the_top(shop, verify, monkeypatch):
    monkeypatch.chdir("shop")
    for path in ("new.py", "shop/new.py", shop.path / "shop" / "new.py"):
        found = verify("-", "--path", path, stdin="from .auth import nope", exit_code=1)
        assert places(found) == [("existence", "fail", "shop/new.py", 1)]
