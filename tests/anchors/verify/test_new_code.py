"""New code against what the repository has."""

import pytest

from anchors.changes.change import Change
from anchors.index.skips import IndexSettings
from anchors.roles.rules import RoleRules
from anchors.verify.checks import Checks
from anchors.verify.report import Status

TS = """import * as all from './auth';
import open, { validateSession, Store, limits, Role, Session } from '@/auth/session';
"""
JS = "const money = require('./money');\nconst { total, format } = money;\n"
PY = "import os\nimport shop\nfrom shop.auth import Store, User, validate_session\n"
GO = 'package main\n\nimport "example.com/shop/auth"\n\nfunc f(s *auth.Store) {\n%s\n}\n'


def written(language, code):
    return {
        "ts": {"src/new.ts": TS + code},
        "js": {"lib/new.js": JS + code},
        "py": {"shop/new.py": PY + code},
        "go": {"cmd/new.go": GO % code},
    }[language]


@pytest.mark.parametrize(
    ("language", "code", "wrong", "right"),
    [
        ("ts", "import { verifyToken } from './auth';", "verifyToken", "validateSession"),
        ("ts", "export { verifyToken } from './auth';", "verifyToken", "validateSession"),
        ("ts", "import { a } from './auth/sessions';", "./auth/sessions", "./auth/session"),
        ("ts", "import { a } from '@/auth/sesion';", "@/auth/sesion", "@/auth/session"),
        ("ts", "import { a } from '@lib/mony';", "@lib/mony", "@lib/money"),
        ("ts", "all.verifyToken('x')", "verifyToken", "validateSession"),
        ("ts", "verifyToken('x')", "verifyToken", "validateSession"),
        ("ts", "let s: all.Sesion", "Sesion", "Session"),
        ("ts", "new Store('x').fetch('k')", "fetch", "load"),
        ("ts", "async (s: Store) => (await s.load('k')).expiry", "expiry", "expires"),
        ("ts", "class A extends Store { f() { this.lood('k') } }", "lood", "load"),
        ("ts", "limits.pool.max", "max", "size"),
        ("ts", "const { Stor } = await import('./auth')", "Stor", "Store"),
        ("ts", "class A extends Error { f() { return this.mesage } }", "mesage", "message"),
        (
            "py",
            "class A(KeyError):\n    def f(self):\n        self.add_notes()",
            "add_notes",
            "add_note",
        ),
        ("ts", "Role.Admn", "Admn", "Admin"),
        ("ts", "import l from '../config/limits.json'; l.upload.maxSize", "maxSize", "maxBytes"),
        ("js", "money.totals([], 1)", "totals", "total"),
        ("js", "const { sum } = require('./money')", "sum", "total"),
        ("js", "function C() {}\nC.prototype.add = function () { this.adds() }", "adds", "add"),
        ("js", "config.get('redis.pool.max')", "redis.pool.max", "redis.pool.size"),
        ("js", "use(process.env.REDIS_URI)", "REDIS_URI", "REDIS_URL"),
        ("js", "use(process.env.STRIPE_KEY)", "STRIPE_KEY", "SESSION_SECRET"),
        ("py", "from shop.auth import verify_token", "verify_token", "validate_session"),
        ("py", "from .sessions import x", "sessions", "views"),
        ("py", "import shop.auht", "auht", "auth"),
        ("py", "shop.auth.verify_token(1)", "verify_token", "validate_session"),
        ("py", "verify_token(1)", "verify_token", "validate_session"),
        ("py", "def f(s: 'Store'):\n    s.fetch('k')", "fetch", "load"),
        ("py", "class A(Store):\n    def f(self):\n        self.uri", "uri", "url"),
        ("py", "os.environ['SESSION_SECRETS']", "SESSION_SECRETS", "SESSION_SECRET"),
        ("py", "def f(config):\n    config['redis']['uri']", "redis.uri", "redis.url"),
        ("go", 'auth.VerifyToken("x")', "VerifyToken", "ValidateSession"),
        ("go", 's.Fetch("k")', "Fetch", "Load"),
        ("go", 't, _ := auth.New("x"); t.Stop()', "Stop", "Close"),
        ("go", "_ = auth.Store{Sise: 1}", "Sise", "Size"),
        ("go", "mian()", "mian", "main"),
        ("go", 'auth.helper("x")', "helper", "New"),
    ],
)
def test_a_name_that_does_not_exist(check, language, code, wrong, right):
    edits = written(
        language, ("const config = {...a}, use = a;\n" if language == "js" else "") + code
    )
    (finding,) = check(edits)
    assert (finding.kind, finding.status) == ("existence", Status.FAIL)
    assert finding.evidence.startswith(f"`{wrong}` ")
    assert f"`{right}`" in finding.fix
    assert wrong.rpartition(".")[2] in edits[finding.file].split("\n")[finding.line - 1]


@pytest.mark.parametrize(
    ("language", "code", "complaint"),
    [
        ("ts", "validateSession()", "does not pass `id`"),
        ("ts", "validateSession('a', true, 3)", "passes 3 arguments, but it takes 2"),
        ("ts", "validateSession(1)", "passes a number as `id`, which is a string"),
        ("ts", "new Store()", "does not pass `url`"),
        ("ts", "open()", "does not pass `url`"),
        ("ts", "class A extends Store { constructor() { super() } }", "does not pass `url`"),
        ("js", "money.a = function (b) { return this.a(b, 1) }", "but it takes 1"),
        ("js", "total([])", "does not pass `rate`"),
        ("js", "money.format(1, {}, 3)", "passes 3 arguments, but it takes 2"),
        ("py", "validate_session(1, True)", "passes 2 arguments, but it takes 1"),
        (
            "py",
            "shop.validate_session(1, lax=True)",
            "passes `lax`, which it does not take by name",
        ),
        ("py", "validate_session(1, session_id=2)", "passes `session_id` twice"),
        ("py", "Store()", "does not pass `url`"),
        ("py", "Store.local()", "does not pass `port`"),
        ("py", "Store('x').load()", "does not pass `key`"),
        ("py", "User(age=3)", "does not pass `name`"),
        ("go", "s.Load()", "does not pass `key`"),
        ("go", "s.Close(1)", "passes 1 argument, but it takes none"),
        ("go", 't := auth.New("x")', "takes 1 result, but it returns 2"),
    ],
)
def test_a_call_that_does_not_fit(check, language, code, complaint):
    (finding,) = check(written(language, code))
    assert (finding.kind, finding.status) == ("consistency", Status.FAIL)
    assert finding.evidence.endswith(complaint)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("ts", "// verifyToken()\nconst s = 'verifyToken()'; validateSession(...[s]);"),
        ("ts", "function f(validateSession: any) { validateSession() }"),
        ("ts", "{ const Store = Map; new Store() }"),
        ("ts", "setTimeout(() => fetch('/'), 1); new URL('x'); describe('x', () => {})"),
        ("ts", "// @ts-expect-error\nvalidateSession()"),
        ("ts", "function f(a: string): void; function f(): void; function f(a?: any) {} f()"),
        ("ts", "import x from 'left-pad'; x.anything(1)"),
        ("ts", "class A extends Error { f() { return this.stack } }"),
        ("ts", "(new Store('x') as any).fetch()"),
        ("ts", "type A<T> = T extends Array<infer U> ? { [K in keyof U]: Partial<K> } : never"),
        ("js", "class A extends B {}; class B extends A {}; new A()"),
        ("js", "function f(a) { return total(a, 1) }\nf()"),
        ("js", "format(1); money.default"),
        ("js", "class A {}\nA.late = 1; A.late"),
        ("ts", "let file: Express.Multer.File"),
        ("py", "c = get_config()  # noqa"),
        ("js", "const o = { a: 1 }; if (o.b) o.c = 1"),
        ("js", "if (total) { var late = () => 1 } late()"),
        ("js", "try { require('./optional') } catch {}"),
        ("js", "process.env.NODE_ENV; process.env.REDIS_URL"),
        ("py", "validate_session(*[1], **{})\nStore.load(Store('x'), 'k')"),
        ("py", "try:\n    from shop.fast import x\nexcept ImportError:\n    x = None"),
        ("py", "def f(Store):\n    return [Store(a) for a in (b := [1]) if b]"),
        ("py", "import functools\n@functools.partial\ndef f(a): ...\nf()"),
        ("py", "class A:\n    def __getattr__(self, n): ...\nA().anything"),
        ("py", "import pytest\nwith pytest.raises(TypeError):\n    Store()"),
        ("py", "from os.path import *\njoin('a')"),
        ("py", "match os:\n    case User(name=n) | [n]:\n        print(n)"),
        ("py", "def f():\n    global late\n    late = 1\nprint(late)"),
        ("go", 's.Close(); s.Load("k", 1, 2); _ = s.URL + s.base.URL'),
        ("go", "auth := struct{ X int }{}; _ = auth.X"),
        (
            "go",
            "for i, v := range []int{} { _ = i + v }; switch x := s.(type) { default: _ = x }",
        ),
        ("go", 'g := func(a *auth.Store, e error) {}; g(auth.New("x"))'),
    ],
)
def test_code_that_is_right_or_cannot_be_judged(check, language, code):
    assert check(written(language, code)) == []


@pytest.mark.parametrize(
    ("language", "code", "doubt"),
    [
        ("ts", "import { v } from './version'", "a build may make it"),
        ("py", "from shop._build import v", "a build may make it"),
        ("py", "os.getenv('REDIS_URI', 'x')", "it has a default"),
        ("py", "def f(s):\n    s.extra = 1\nStore('x').extra", "may add it"),
        ("js", "Turbo.visit('/')", "a script or the runtime"),
        ("py", "class A:\n  def f(self): self.send()\nclass B(A, os.PathLike): ...", "is mixed"),
        ("js", "globalThis.track = () => 1; track()", "as a global"),
        ("py", "def broken(:\n    pass", "does not parse"),
    ],
)
def test_what_is_not_proof_is_unknown(check, language, code, doubt):
    (finding,) = check(written(language, code))
    assert finding.status is Status.UNKNOWN
    assert doubt in finding.evidence


@pytest.mark.parametrize("language", ["ts", "js", "py", "go"])
def test_endless_nesting_is_unknown(check, language):
    (finding,) = check(
        written(
            language,
            "_ = " + "[" * 1500 + "]" * 1500 if language != "go" else "_ = " + "1+" * 1500 + "1",
        )
    )
    assert "nests too deeply" in finding.evidence


def test_a_go_package_that_does_not_exist(check):
    (finding,) = check({"cmd/new.go": 'package main\n\nimport "example.com/shop/authn"\n'})
    assert (finding.status, finding.line) == (Status.FAIL, 3)
    assert finding.fix.startswith("Use `example.com/shop/auth`")


def test_a_script_does_not_hide_the_library_of_its_name(check):
    assert (
        check({"jobs/celery.py": "app = 1\n", "jobs/run.py": "from celery import Celery\n"}) == []
    )


def test_fixtures_may_be_broken(check):
    assert check({"tests/fixtures/a.py": "nothing()\n", "vendor/b.py": "nothing()\n"}) == []


def test_no_default_value_is_quoted(check):
    code = "def connect(host, password='hunter2'): ...\nconnect()"
    assert "connect(host, password=…)" in check(written("py", code))[0].fix


def test_a_handler_follows_its_siblings(check):
    def handler(report):
        return {
            "lib/more.js": f"exports.drop = (req, res, next) => {{\n  if (!req.user) {report};\n}};"
        }

    assert check(handler("return next(new Error('who?'))")) == []
    (finding,) = check(handler("return res.status(401).json({})"))
    assert (finding.kind, finding.status, finding.line) == ("consistency", Status.FAIL, 2)
    assert "3 siblings do so by passing them to `next`" in finding.evidence
    assert "lib/routes.js:2" in finding.fix


def test_a_pass_names_the_code_that_was_left_out(files):
    path, checks = "shop/vendor/orders.py", Checks([])
    change = Change(files, files.with_files({path: b"import shop.nothing"}), {path: path})
    checks.check_change(change, IndexSettings(), RoleRules())
    assert any(each.evidence.endswith(f"1, such as {path}") for each in checks.findings())
