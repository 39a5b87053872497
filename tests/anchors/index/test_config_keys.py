import json

import pytest

from anchors.index.contents import MAX_KEYS, facts_in, language_of


@pytest.mark.parametrize(
    ("path", "source", "keys"),
    [
        (
            "a.yaml",
            "redis:\n  url: hunter2\n  'pool': {size: 5}\n",
            "redis redis.url redis.pool redis.pool.size",
        ),
        (
            "a.yml",
            "a: |\n  hunter2: x\n---\nb:\n  - c: 1\n  - c: 2\n  - hunter2\n",
            "a 1 1.b 1.b.0 1.b.0.c 1.b.1 1.b.1.c",
        ),
        ("compose.yaml", "environment:\n  - DB_URL=hunter2\n", "environment environment.DB_URL"),
        (
            "pod.yaml",
            "env:\n  - name: POOL\n    value: hunter2\n",
            "env env.POOL",
        ),
        ("a.JSON", '{"a": {"b": "hunter2"}, // why\n "c": [{"d": 1}]}', "a a.b c c.0 c.0.d"),
        (
            "a.toml",
            'a.b = "hunter2"\n[x."y"]\nz = {k = 1}\n[[t]]\nu = 1\n',
            "a a.b x x.y x.y.z x.y.z.k t t.0 t.0.u",
        ),
        (".env.example", 'A=hunter2\nexport B = "x\nhunter2=1"\n# C=1\nD=\n', "A B D"),
        (
            "main.tf",
            'resource "db" "main" {\n  tags = { team = "hunter2" }\n}\n',
            "resource.db.main resource.db.main.tags resource.db.main.tags.team",
        ),
        ("redis.conf", "# hunter2\nrequirepass hunter2\n", "requirepass"),
        ("group_vars/all", "password: x  # hunter2\n", "password"),
        ("a.json", '{"a whole sentence, hunter2": {"b": 1}, "c": 1}', "c"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_keys_and_never_values(path, source, keys, newline):
    facts = facts_in(path, source.replace("\n", newline).encode("utf-8-sig"))
    assert [key.name for key in facts.config_keys] == keys.split()
    assert "hunter2" not in repr(facts)


def test_a_broken_file_gives_the_keys_that_it_can():
    facts = facts_in("a.yaml", b"a: 1\nb: 2\nc: [unclosed\n")
    assert facts.has_syntax_errors
    assert {("a", 1), ("b", 2)} <= set(facts.config_keys)


def test_a_helm_template_keeps_the_keys_after_its_directives():
    source = (
        b"spec:\n  {{- if .Values.on }}\n  replicas: {{ .Values.count }}\n  {{- end }}\n  port: 1\n"
    )
    keys = facts_in("a.yaml", source).config_keys
    assert keys == (("spec", 1), ("spec.replicas", 3), ("spec.port", 5))


def test_keys_are_limited():
    source = json.dumps({f"k{number}": 1 for number in range(MAX_KEYS * 10)})
    assert len(facts_in("a.json", source.encode()).config_keys) == MAX_KEYS


@pytest.mark.parametrize("path", ["README.md", "go", "a.rs"])
def test_other_files_have_no_language(path):
    assert language_of(path) is None
