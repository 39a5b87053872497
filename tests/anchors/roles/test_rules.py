import pytest

from anchors.roles.patterns import PathPatterns
from anchors.roles.rules import RoleRules, hints_about
from bot.config_file import NamedFile
from bot.services.code.settings import load_code_settings
from intents.errors import SettingsError


@pytest.mark.parametrize(
    ("path", "packages", "role"),
    [
        ("src/middleware/auth.ts", [], "middleware"),
        ("src/auth-middleware.ts", [], "middleware"),
        ("src/middleware/auth.test.ts", [], "test"),
        ("src/redisClient.js", ["ioredis"], "client"),
        ("internal/pool.go", ["github.com/redis/go-redis/v9"], "storage"),
        ("app/people.py", ["sqlalchemy.orm"], "storage"),
        ("config/redis.yaml", [], "configuration"),
        (".env.example", [], "configuration"),
        ("infra/main.tf", [], "infrastructure"),
        ("services/api/Dockerfile", [], "infrastructure"),
        ("README.MD", [], "documentation"),
        ("anchors/changes/files.py", [], "unknown"),
        ("shop/authors/views.py", [], "handler"),
        ("CHANGES", [], "documentation"),
        ("src/auth/auth.controller.ts", [], "handler"),
        ("app/handlers/login.py", [], "handler"),
        ("app/admin/teams.py", ["flask", "sqlalchemy"], "handler"),
        ("src/auth/dto/login.dto.ts", [], "model"),
        ("cmd/shop/main.go", [], "entry-point"),
        ("cmd/shop/cmd_cache.go", [], "command"),
        ("web/vite.config.ts", [], "build"),
        ("src/mail/mail.config.ts", [], "configuration"),
        ("src/i18n/pl.json", [], "asset"),
        ("web/assets/js/checkout.js", [], "ui"),
        ("backend/billing.py", [], "unknown"),
        ("lib/get-next-version.js", [], "unknown"),
        ("lib/configFiles.js", [], "unknown"),
        ("src/flask/testing.py", [], "unknown"),
        ("src/contest.py", ["redistribute"], "unknown"),
    ],
)
def test_the_first_convention_that_fits(path, packages, role):
    assert ("first", role) in hints_about(path, packages)


def test_a_hint_gives_no_role():
    assert ("folder", "handler") in hints_about("app/handlers/login.py", [])
    assert RoleRules().role_of("app/handlers/login.py").name == "unknown"


@pytest.mark.parametrize(
    ("pattern", "fits", "misses"),
    [
        ("billing/", "src/Billing/a.py", "billing"),
        ("billing", "src/billing/a.py", "src/billings/a.py"),
        ("src/billing", "src/billing/x/a.py", "lib/src/billing/a.py"),
        ("./src/*.ts", "src/a.ts", "src/x/a.ts"),
        ("src\\billing\\**", "src/billing/x/a.ts", "src/a.ts"),
        ("**/saga/*.py", "saga/a.py", "saga/a.ts"),
        ("test_*", "a/Test_b.py", "test_a/b.py"),
        ("*.spec.*", "a/b.spec.ts", "a.spec.d/b.ts"),
        ("app/[id]/?.ts", "app/[id]/a.ts", "app/i/a.ts"),
    ],
)
def test_path_patterns(pattern, fits, misses):
    assert PathPatterns([pattern]).fit(fits)
    assert not PathPatterns([pattern]).fit(misses)


def settings(tmp_path, text):
    (tmp_path / "anchors.toml").write_text(text)
    return load_code_settings(NamedFile(tmp_path / "anchors.toml"))


def test_a_teams_rules_come_first(tmp_path):
    text = '[[roles]]\nname = "billing"\nimports = "stripe"\nresponsibility = "Pays"\n'
    text += '[heat]\ncalls = "c.csv"'
    loaded = settings(tmp_path, text)
    assert loaded.roles.teams_role("src/client.ts", ["stripe"]) == ("billing", "Pays")
    assert loaded.roles.role_of("docs/client.ts").name == "documentation"
    assert loaded.calls_file == tmp_path / "c.csv"


def test_words_fit_anywhere_in_a_name_and_last_words_at_its_end():
    rules = RoleRules([{"name": "a", "last_words": "Refund"}, {"name": "b", "words": "refund"}])
    paths = ["issueRefund.ts", "refund/x.ts", "refundPolicy.ts", "refund/x/y.ts"]
    assert [rules.role_of(path).name for path in paths] == ["a", "a", "b", "unknown"]


def test_a_role_with_several_rules_has_one_responsibility():
    assert RoleRules().role_of("a.yaml") == RoleRules().role_of("src/config.py")
    assert RoleRules().role_of("src/config.py").responsibility == "Holds or loads settings"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[roles]\nname = "a"', "two pairs of brackets"),
        ('[[roles]]\npaths = ["a"]', "table 1: it needs a `name`"),
        ('[[roles]]\nname = "a"', "needs `paths`"),
        ('[[roles]]\nname = "a"\npath = ["a"]', "unknown key 'path'"),
        ('[[roles]]\nname = "a"\npaths = [3]', "`paths` takes text"),
        ('[[roles]]\nname = "a"\npaths = ["!a"]', "no `!`"),
        ("[[roles]]\nlearned = true", "`learned` takes one of 'off'"),
        ('[[roles]]\nlearned = "off"\nname = "a"', "table of its own"),
        ('[[roles]]\nlearned = "off"\n[[roles]]\nlearned = "all"', "table 2: write `learned` once"),
        ('[[roles]]\nlearned = "off"\n[[roles]]\nname = "a"', "table 2: it needs"),
        ("[heat]\ncalls = 3", "one setting"),
        ('heat = "calls.csv"', "one setting"),
    ],
)
def test_bad_settings_name_the_cause(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=f"anchors.toml: .*{cause}"):
        settings(tmp_path, text)
