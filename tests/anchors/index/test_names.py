from anchors.index import names
from anchors.index.names import repository_names

FILES = {
    "web/package.json": '{"name": "@shop/storefront", "dependencies": {"ioredis": "hunter2"}}',
    "pyproject.toml": '[project]\ndependencies = ["Celery[sqs]>=5"]\n'
    '[dependency-groups]\ndev = ["ruff", {include-group = "x"}]\n'
    '[tool.poetry.group.a.dependencies]\nboto3 = "1"',
    "requirements-dev.txt": "\ufeffpsycopg==3 # why\r\n-i https://u:hunter2@host\r\nhttps://hunter2/a",
    "go.mod": "module example.com/billing\nrequire (\n  github.com/jackc/pgx/v5 v5.0.0\n)",
    "compose.yaml": "services:\n  mailer:\n    environment:\n      - SMTP_PASSWORD=hunter2\n",
    "k8s/all.yaml": "kind: Secret\nmetadata:\n  name: hunter2\n---\n"
    "kind: Deployment\nmetadata:\n  labels:\n    name: hunter2\n  name: checkout-api\n",
    ".env.example": "POOL_SIZE=hunter2",
    ".env": "hunter2=1",
    "src/auth/session_store.test.ts": "export const hunter2 = 1",
    "node_modules/hunter2/a.js": "",
}


def test_names_come_from_the_commit_and_hold_no_value(repository, tmp_path):
    commit = repository.commit("Start", FILES)
    repository.commit("Later", {"hunter2.py": ""})
    repository.git("clone", "-q", "--mirror", ".", str(tmp_path / "mirror"))
    found = repository_names(tmp_path / "mirror", commit)
    expected = "storefront ioredis celery ruff boto3 psycopg billing pgx mailer SMTP_PASSWORD"
    assert found >= {*expected.split(), "checkout-api", "POOL_SIZE", "auth", "session_store"}
    assert "hunter2" not in " ".join(found)


def test_at_the_limit_dependencies_stay(repository, monkeypatch):
    monkeypatch.setattr(names, "MAX_NAMES", 2)
    commit = repository.commit("Start", {"requirements.txt": "redis\nflask", "aa/bb.py": ""})
    assert repository_names(repository.path, commit) == {"redis", "flask"}
