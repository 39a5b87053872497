from dataclasses import replace
from datetime import timedelta

import pytest

from anchors.verify.report import Status
from intents.model import Action, BranchRule, Decision, Source, State, chat_intent, utc_now

LEAVE_JWT = Decision(Action.MIGRATE, ("session",), ("jwt",))
USES_JWT = {"shop/tokens.py": "import jwt\n"}


def said(decision, **changes):
    named = {"repository": "shop", "branch": "work", "branch_rule": BranchRule.NAMED}
    return replace(chat_intent(decision, utc_now(), **named), id=7, **changes)


@pytest.mark.parametrize(
    ("edits", "line", "use"),
    [
        (USES_JWT, 1, "imports `jwt`"),
        ({"lib/a.js": "\nconst t = require('jsonwebtoken');"}, 2, "imports `jsonwebtoken`"),
        ({"src/a.ts": "export * from 'jose/jwt/verify';"}, 1, "imports `jose/jwt/verify`"),
        ({"cmd/a.go": 'package main\nimport "github.com/golang-jwt/jwt/v5"'}, 2, "imports `git"),
        ({"src/login.ts": ("  check(id);", "  jwt.verify(id);")}, 7, "calls `jwt.verify`"),
        ({"package.json": ('"^9"', '"^9",\n"jose": "5"')}, 5, "depends on `jose`"),
        ({"requirements.txt": ("celery", "celery\nPyJWT[crypto]==2")}, 3, "depends on `pyjwt`"),
        ({"pyproject.toml": '[project]\ndependencies = ["python_jose"]'}, 2, "depends on `python-"),
        ({"go.mod": ("go 1.22", "require github.com/golang-jwt/jwt/v5 v5")}, 3, "depends on `git"),
        ({"build.gradle": 'api "org.bitbucket:jose:0.9"'}, 1, "depends on `org.bitbucket:jose`"),
        ({"build.gradle": 'api "com.example.jwt:core:1"'}, 1, "depends on `com.example.jwt:core`"),
    ],
)
def test_bringing_in_what_is_left(check, edits, line, use):
    (finding,) = check(edits, [said(LEAVE_JWT)])
    assert (finding.kind, finding.status) == ("negative", Status.FAIL)
    assert (finding.file, finding.line) == (next(iter(edits)), line)
    assert use in finding.evidence
    assert "migrate-jwt-to-session" in finding.evidence
    assert finding.fix.startswith("Use session in place of")
    assert "`/anchors drop 7`" in finding.fix


@pytest.mark.parametrize(
    "edits",
    [
        {"shop/a.py": "# import jwt\nnote = 'jwt.decode()'\n"},
        {"src/login.ts": ("  return jwt.sign(id, 'k');\n", "")},
        {"src/login.ts": ("'k'", "'key'")},
        {"package.json": ("^9", "^10")},
        {"requirements.txt": ("celery", "celery\n# pyjwt")},
        {"go.mod": ("go 1.22", "require github.com/golang-jwt/jwt/v5 v5 // indirect")},
        {"shop/a.py": "import jwtish\n"},
    ],
)
def test_what_brings_nothing_in(check, edits):
    assert check(edits, [said(LEAVE_JWT)]) == []


@pytest.mark.parametrize(
    ("intent", "status"),
    [
        (said(LEAVE_JWT, branch_rule=BranchRule.ACTIVITY), Status.UNKNOWN),
        (said(LEAVE_JWT, branch=None, branch_rule=None), Status.UNKNOWN),
        (said(LEAVE_JWT, branch_rule=BranchRule.ACTIVITY, state=State.KEPT), Status.FAIL),
        (
            said(LEAVE_JWT, branch_rule=None, state=State.RECORDED, source=Source.COMMIT),
            Status.FAIL,
        ),
        (said(replace(LEAVE_JWT, environment="staging")), Status.UNKNOWN),
        (said(Decision(Action.REMOVE, ("jwt", "dependency"))), Status.FAIL),
        (said(Decision(Action.REMOVE, ("jwt", "cookie"))), Status.UNKNOWN),
        (said(Decision(Action.AVOID, ("jwt",))), Status.FAIL),
        (said(Decision(Action.AVOID, ("jwt",), forbids=Action.ADD)), Status.FAIL),
        (said(Decision(Action.AVOID, ("jwt",), forbids=Action.UPGRADE)), None),
        (said(Decision(Action.AVOID, ("session",), ("jwt",), forbids=Action.MIGRATE)), None),
        (said(Decision(Action.MIGRATE, ("jwt",), ("session",))), None),
        (said(Decision(Action.UPGRADE, ("jwt",))), None),
    ],
)
def test_how_far_an_intent_reaches(check, intent, status):
    assert [each.status for each in check(USES_JWT, [intent])] == [status] * bool(status)


def test_a_later_commit_may_bring_it_back(check):
    from_git = {"source": Source.COMMIT, "state": State.RECORDED}
    back = said(
        Decision(Action.ADD, ("jwt",)), decided_at=utc_now() + timedelta(hours=1), **from_git
    )
    assert check(USES_JWT, [said(LEAVE_JWT, **from_git), back]) == []


def test_the_projects_own_names_and_packages_outside_the_lexicon(check):
    intents = [
        said(Decision(Action.REMOVE, (term,))) for term in ("validate-session", "left-pad", "cache")
    ]
    code = "import pad from 'left-pad';\nimport * as auth from './auth';\n"
    code += "auth.validateSession('x');\nconst cache = () => 1; cache();"
    assert [each.line for each in check({"src/a.ts": code}, intents)] == [1, 3]
