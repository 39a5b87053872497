import pytest

from anchors.config.changes import key_changes
from anchors.config.formats import format_of, is_code_format, is_manifest, read_config
from tests.anchors.config.samples import FIXTURES

EDITS = [
    ("dockerfile/Dockerfile", "=14.2", "=16.1", "upgrade", "postgres", 2),
    ("dockerfile/Dockerfile", "urllib3<2", "urllib3<3", "upgrade", "urllib3", 15),
    ("dockerfile/Dockerfile", "-Xmx2g", "-Xmx512m", "decrease", "", 10),
    ("hcl/main.tf", "= 10", "= 50", "increase", "", 11),
    ("hcl/main.tf", "~> 5.0", "~> 4.67", "downgrade", "hashicorp/aws", 4),
    ("hcl/main.tf", "v1.4.0", "v1.10.0", "upgrade", "example.com/infra/modules//dns", 28),
    ("maven/pom.xml", "1.2.14", "1.2.9", "downgrade", "com.alibaba:druid", 22),
    ("gradle/build.gradle", "3.23.0", "3.27.2", "upgrade", "org.redisson:redisson", 4),
    ("manifests/requirements.txt.sample", ", < 2", "", "upgrade", "urllib3", 3),
    ("manifests/requirements.txt.sample", "yaml ", "yaml<0.18 ", "downgrade", "ruamel-yaml", 7),
    (
        "manifests/go.mod.sample",
        "v9 v9.5",
        "v8 v8.5",
        "downgrade",
        "github.com/redis/go-redis/v8",
        7,
    ),
    ("python/settings.py.sample", "60 * 60", "60 * 5", "decrease", "", 12),
    ("python/settings.py.sample", '"False"', '"True"', "enable", "", 4),
    ("shell/deploy.sh", ":-300", ":-600", "increase", "", 4),
    ("go/client.go", "5 * time.Second", "time.Minute", "increase", "", 5),
]


@pytest.mark.parametrize(("sample", "old", "new", "action", "package", "line"), EDITS)
def test_an_edit_is_seen_where_the_value_is_written(sample, old, new, action, package, line):
    text = (FIXTURES / sample).read_text(encoding="utf-8")
    before, after = (
        read_config(sample, each.encode()).entries for each in (text, text.replace(old, new))
    )
    changes = key_changes(sample, before, after)
    assert {(c.action, c.entry.package, c.entry.line) for c in changes} == {(action, package, line)}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("docker/Dockerfile.prod", "dockerfile"),
        ("api.Dockerfile", "dockerfile"),
        ("Containerfile", "dockerfile"),
        ("lint/dockerfile.py", "code.python"),
        ("Dockerfile.dockerignore", None),
        ("requirements/dev.in", "manifests.requirements"),
        ("requirements.yml", "yaml"),
        ("static/jquery.min.js", None),
    ],
)
def test_the_path_gives_the_format(path, expected):
    assert format_of(path) == expected


def test_a_file_can_be_code_a_manifest_or_both():
    paths = ("app.py", "pom.xml", "setup.py", "main.tf")
    assert [path for path in paths if is_code_format(path)] == ["app.py", "setup.py"]
    assert [path for path in paths if is_manifest(path)] == ["pom.xml", "setup.py"]


@pytest.mark.parametrize(
    ("path", "text", "problem"),
    [
        ("main.tf", "a = 1\nb = = 2\n", "syntax error at line 2"),
        ("main.tf", f"a{' ' * 200_000}=", "too many blanks in a row"),
        ("settings.py", "A = 1\nB = (\n", "syntax error at line 2"),
        ("pom.xml", "<a>\n<b></a>", "syntax error at line 2"),
        ("pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
        ("pom.xml", "<a>" * 100, "nested too deep"),
        ("settings.py", f"A = {'[' * 2000}{']' * 2000}", "nested too deep"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_says_why(path, text, problem):
    assert read_config(path, text.encode()).problem == problem


def test_variables_that_double_each_other_stay_small():
    text = "ARG A0=xx\n" + "".join(f"ARG A{n + 1}=${{A{n}}}${{A{n}}}\n" for n in range(60))
    assert (
        max(len(entry.value) for entry in read_config("Dockerfile", text.encode()).entries) < 4096
    )
