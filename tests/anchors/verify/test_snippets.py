import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchors.verify.checks import Checks
from anchors.verify.project import Project
from anchors.verify.report import Status
from anchors.verify.snippets import Snippet, check_snippets, placed, verify_snippets
from bot.services.code.context import CodeScope, open_scope
from tests.anchors.verify.shop import FILES


@pytest.fixture(scope="module")
def code(shop):
    with open_scope(CodeScope(shop.path)) as (opened, _, _):
        yield opened


def failures(code, *snippets):
    return [each for each in verify_snippets(code, snippets, ()) if each.status is Status.FAIL]


@pytest.mark.parametrize(
    "snippet",
    [
        Snippet("import { verifyToken } from './auth/session';", "ts"),
        Snippet("import { verifyToken } from '../../auth';", "TypeScript"),
        Snippet("import { verifyToken } from '@/auth';", "tsx"),
        Snippet("    from shop.auth import verify_token", "python"),
        Snippet("from .auth import verify_token", "py"),
        Snippet('package a\nimport "example.com/shop/auth"\nvar _ = auth.VerifyToken("")', "go"),
    ],
)
def test_code_without_a_path(code, snippet):
    (finding,) = failures(code, snippet)
    assert finding.file is None
    assert "validatesession" in finding.fix.lower().replace("_", "")


def test_a_path_says_where_imports_start(code):
    text = "import { Store } from './session';"
    assert failures(code, Snippet(text, path="src/auth/new.ts")) == []
    assert [each.file for each in failures(code, Snippet(text, path="src/new.ts"))] == [
        "src/new.ts"
    ]


def test_a_name_from_out_of_sight_is_never_a_failure(code):
    text = "const s = validateSession();\nverifyToken(req.token);"
    found = [e for e in verify_snippets(code, [Snippet(text, "ts")], ()) if e.line]
    assert [(each.kind, each.status) for each in found] == [
        ("consistency", Status.UNKNOWN),
        ("existence", Status.UNKNOWN),
    ]


@pytest.mark.parametrize("path", ["", "src/auth/session.ts"])
def test_one_block_may_define_what_another_uses(code, path):
    defining = Snippet("export function verifyToken(t: string) {}", "ts", path)
    assert failures(code, defining, Snippet("import { verifyToken } from './auth';", "ts")) == []


@pytest.mark.parametrize("path", ["", "src/tokens.ts"])
def test_one_block_may_be_the_module_that_another_imports(code, path):
    using = Snippet("import { verifyToken } from './tokens';", "ts")
    assert failures(code, using)
    assert failures(code, Snippet("export const verifyToken = 1", "ts", path), using) == []


@pytest.mark.parametrize(
    "snippet",
    [
        Snippet("class Store:\n    # ...\n    def peek(self):\n        self.load('k')", "py"),
        Snippet("class Store { peek() { this.load('k') } }", path="src/auth/session.ts"),
        Snippet("package auth\nfunc (s *Store) Peek() { s.Peek() }", path="auth/peek.go"),
    ],
)
def test_an_excerpt_may_add_to_a_class(code, snippet):
    assert failures(code, snippet) == []


def test_other_languages_are_not_checked(code):
    assert verify_snippets(code, [Snippet("ls", "bash")], ()) == ()


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([p for p in FILES if p.endswith(("ts", "js", "py", "go"))]), st.data())
def test_any_cut_of_real_code_gets_a_report(files, path, data):
    start, end = sorted(data.draw(st.integers(0, len(FILES[path]))) for _ in range(2))
    text = data.draw(
        st.sampled_from([FILES[path][start:end], FILES[path][:start] + FILES[path][end:]])
    )
    snippet = Snippet(text, path.rpartition(".")[2], data.draw(st.sampled_from(["", path])))
    checks = Checks(())
    check_snippets(checks, Project(files), [snippet])
    findings = placed(checks.findings())
    assert {each.kind for each in findings} == {"existence", "consistency", "negative"}
    assert all("\0" not in str(each.as_json().values()).replace("\\x00", "\0") for each in findings)
    assert all(1 <= each.line <= text.count("\n") + 1 for each in findings if each.line)
