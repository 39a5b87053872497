import pytest

from anchors.changes.commits import commit_diffs
from anchors.index.skips import IndexSettings
from intents.history.extract.diffs import diff_decisions


@pytest.fixture
def tags(repository, vocabulary):
    """The tags of git's own diff between two states of the files."""

    def between(before, after):
        repository.commit("Before", before)
        commit = repository.commit("After", after)
        diff = commit_diffs(repository.path, [[commit]], IndexSettings())[commit]
        return sorted(decision.tag for decision in diff_decisions(diff, vocabulary))

    return between


CHART = "dependencies:\n  - name: grafana\n    version: {}\n"
POM = (
    "<project><dependencies><dependency>\n<artifactId>{}</artifactId>\n<version>{}</version>\n"
    "</dependency></dependencies></project>\n"
)
PYPROJECT = '[project]\ndependencies = ["{}"]\n'
COMPOSE = "services:\n  cache:\n    image: {}\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        (
            "package.json",
            '{"version": "1.0.0", "dependencies": {"moment": "^2.1.0", "pg": "^8.9.0"}}',
            '{"version": "1.1.0", "dependencies": {"pg": "^8.10.0", "ioredis": "^5.0.0"}}',
            ["add-redis", "remove-moment", "upgrade-postgres"],
        ),
        (
            "requirements.txt",
            "Django==5.0\n",
            "django==4.2\ncelery\n",
            ["add-celery", "downgrade-django"],
        ),
        (
            "pyproject.toml",
            PYPROJECT.format("httpx>=0.27"),
            PYPROJECT.format("httpx>=0.28"),
            ["upgrade-httpx"],
        ),
        (
            "go.mod",
            "require a.io/b/pgx/v4 v4.18.0\n",
            "require a.io/b/pgx/v5 v5.0.0\n",
            ["upgrade-pgx"],
        ),
        ("pom.xml", POM.format("guava", "31.1"), POM.format("guava", "32.0"), ["upgrade-guava"]),
        ("Chart.yaml", CHART.format("1.9"), CHART.format("1.10"), ["upgrade-grafana"]),
        ("requirements/extras/a.txt", "redis>=4\n", "redis>=5\n", ["upgrade-redis"]),
        ("Dockerfile", "FROM python:3.12-slim\n", "FROM python:3.11-slim\n", ["downgrade-python"]),
        (
            "compose.yml",
            COMPOSE.format("redis:6.2"),
            COMPOSE.format("redis:7.0"),
            ["upgrade-redis"],
        ),
        (
            "deploy/prod/values.yaml",
            "redis:\n  poolSize: 10\n  timeout: 2m\n",
            "redis:\n  poolSize: 50\n  timeout: 90s\n",
            ["decrease-redis-timeout-production", "increase-redis-pool-size-production"],
        ),
        ("app.toml", "[cache]\nenabled = true\n", "[cache]\nenabled = false\n", ["disable-cache"]),
        (".env.example", "DISABLE_CACHE=true\n", "DISABLE_CACHE=false\n", ["enable-cache"]),
        ("app.properties", "tracing_enabled=1\n", "tracing_enabled=0\n", ["disable-tracing"]),
        ("app.properties", "disable_cache=0\n", "disable_cache=1\n", ["disable-cache"]),
        ("app.yml", "memory: 1Gi\n", "memory: 512Mi\n", ["decrease-memory"]),
        (
            "app.yml",
            "port: 80\ntimeout: 5\n",
            "port: 81\ntimeout: 0\n",
            ["update-port", "update-timeout"],
        ),
        ("app.yml", "password: 1234\n", "password: 9999\n", ["update-password"]),
        (
            "src/jobs.ts",
            "const MAX_RETRIES = 3;\n",
            "const MAX_RETRIES = 5;\n",
            ["increase-max-retry"],
        ),
        ("src/session/index.ts", "let count = 1;\n", "let count = 2;\n", ["update-session"]),
        ("tests/test_session.py", "LIMIT = 1\n", "LIMIT = 2\n", ["test-session"]),
        ("docs/sso.md", "a\n", "b\n", ["docs-sso"]),
    ],
)
def test_an_edited_file(tags, path, before, after, expected):
    assert tags({path: before}, {path: after}) == expected


def test_files_added_and_removed(tags):
    after = {"jwt.py": None, "src/SessionStore.ts": "b\n", "tests/test_x.py": "c\n"}
    assert tags({"jwt.py": "a\n"}, after) == ["add-session-store", "remove-jwt"]


def test_a_renamed_file_is_neither_added_nor_removed(tags):
    assert tags({"a/auth.py": "a\n"}, {"a/auth.py": None, "b/auth.py": "a\n"}) == ["refactor-auth"]


def test_a_dependency_that_only_moved_is_no_change(tags):
    before = {"requirements.txt": "redis==5.0\n", "dev-requirements.txt": ""}
    after = {"requirements.txt": "", "dev-requirements.txt": "redis==5.0\n"}
    assert not any("redis" in tag for tag in tags(before, after))


def test_lock_files_say_nothing(tags):
    assert tags({"package-lock.json": '"a": 1\n'}, {"package-lock.json": '"a": 2\n'}) == []
