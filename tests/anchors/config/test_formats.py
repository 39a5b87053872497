import json
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from anchors.config.formats import MAX_BYTES, MAX_KEYS, format_of, read_config
from tests.anchors.config.samples import FIXTURES, SAMPLES, listed


def text_of(sample):
    return (FIXTURES / sample).read_text(encoding="utf-8")


def values(path, text):
    found = read_config(path, text.encode())
    assert found.problem == ""
    return {entry.key: entry.value for entry in found.entries if entry.kind != "section"}


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_gives_its_entries(sample):
    found = read_config(sample, text_of(sample).encode())
    assert found.problem == ""
    assert listed(found.entries) == text_of(f"{sample}.entries").splitlines()
    assert "hunter2" not in repr(found)


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_file_reads_the_same_however_it_was_saved(sample):
    text = text_of(sample)
    clean = read_config(sample, text.encode())
    legacy = "latin-1" if max(text) <= "\xff" else "gbk"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", legacy):
        for saved in (
            text,
            text.replace("\n", "\r\n"),
            text.replace("\n", "\r"),
            text.rstrip("\n"),
        ):
            # A block's last line break is part of its value.
            found = read_config(sample, saved.encode(encoding))
            assert listed(found.entries)[:-1] == listed(clean.entries)[:-1], encoding
            assert found.entries[-1].value.strip() == clean.entries[-1].value.strip()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("deploy/Values.YAML", "yaml"),
        ("inventory/prod/group_vars/all", "yaml"),
        ("host_vars/db1.example.com", "yaml"),
        ("helmfile.yaml.gotmpl", "yaml"),
        ("inventory/hosts", "ini"),
        ("templates/redis.conf.j2", "conf"),
        ("nginx.conf.sample", "conf"),
        (".env", "env"),
        (".env.production", "env"),
        ("docker/app.env.example", "env"),
        ("deadlock.yaml", "yaml"),
        ("group_vars/README.md", None),
        ("templates/_helpers.tpl", None),
        ("index.html.j2", None),
        ("package-lock.json", None),
        ("pnpm-lock.yaml", None),
        ("Chart.lock", None),
        (".terraform.lock.hcl", None),
        ("mapper/UserMapper.xml", None),
    ],
)
def test_the_path_gives_the_format(path, expected):
    assert format_of(path) == expected


def test_knowing_a_format_loads_no_parser():
    code = (
        "import sys; from anchors.config.formats import format_of; assert format_of('a.yaml');"
        "assert not {'yaml', 'tree_sitter', 'charset_normalizer'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def alias_bomb(use):
    rows = [f"l{n}: &l{n} {use.format(f'*l{n - 1}')}" for n in range(1, 40)]
    return "\n".join(["l0: &l0 {a: 1}", *rows])


BROKEN = {
    "binary": ("a.yaml", "\0\1\2" * 9, "not text"),
    "large": ("a.yaml", "#" * (MAX_BYTES + 1), "too large"),
    "many": ("a.env", "".join(f"K{n}=1\n" for n in range(MAX_KEYS + 1)), "too many keys"),
    "vault": ("group_vars/all", "$ANSIBLE_VAULT;1.1;AES256\n6162\n", "encrypted"),
    "prose": ("a.json", "hunter2", "has no keys"),
    "json": ("a.json", '{"a": 1\n"b": "hunter2"}', "syntax error at line 2"),
    "toml": ("a.toml", "a = 1\nb = hunter2\n", "syntax error at line 2"),
    "xml": ("config.xml", "<a>\n<hunter2></a>", "syntax error at line 2"),
    "nginx": ("a.conf", "a 1;\n}\n", "syntax error at line 2"),
    "deep mappings": ("a.yaml", "".join(" " * n + "a:\n" for n in range(1200)), "nested too deep"),
    "deep sequences": ("a.yaml", "- " * 2000 + "a", "nested too deep"),
    "deep json": ("a.json", "[" * 500, "nested too deep"),
    "deep toml": ("a.toml", "a = " + "[" * 100_000, "nested too deep"),
    "dotted toml": ("a.toml", "a." * 100_000 + "a = 1", "nested too deep"),
    "deep xml": ("config.xml", "<a>" * 1000, "nested too deep"),
    "deep nginx": ("a.conf", "a {\n" * 1000, "nested too deep"),
    "aliases": ("a.yaml", alias_bomb("{{a: {0}, b: {0}}}"), "too many keys"),
    "long aliases": ("a.yaml", f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "too large"),
    "entities": ("config.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_file_that_cannot_be_read_says_why(name):
    path, text, problem = BROKEN[name]
    assert read_config(path, text.encode()).problem == problem


def test_a_broken_file_gives_the_keys_before_the_break():
    found = read_config("a.yaml", b"a: 1\nb:\n  c: 2\n d: 3\n")
    assert found.problem == "syntax error at line 4"
    assert [entry.key for entry in found.entries] == ["a", "b", "b.c"]


def test_an_anchor_cannot_hold_itself():
    assert values("a.yaml", "a: &a {b: *a, <<: *a}") == {"a.b": "*a"}


def test_own_keys_win_and_then_the_first_anchor():
    text = "a: &a {x: 1, y: 1}\nb: &b {x: 2, y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}"
    assert values("a.yaml", text).items() >= {"c.x": "3", "c.y": "1", "c.z": "2"}.items()


def test_keys_last_when_named_neighbours_are_added():
    before = values("a.yaml", "jobs: [{name: a, size: 1}, {size: 2}]\n")
    after = values("a.yaml", "jobs: [{name: new}, {size: 2}, {name: a, size: 1}]\n---\nb: 1")
    assert before.items() < after.items()


WORDS = st.text("abcxyz_", min_size=1, max_size=6)
TREES = st.dictionaries(
    WORDS,
    st.recursive(
        st.integers(), lambda inner: st.dictionaries(WORDS, inner, min_size=1), max_leaves=8
    ),
    min_size=1,
    max_size=4,
)


def dotted(tree, prefix=""):
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, str(value)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(TREES)
def test_every_format_gives_the_same_keys_for_the_same_settings(tree):
    expected = dict(dotted(tree))
    lines = "".join(f"{key} = {value}\n" for key, value in expected.items())
    for path, text in {
        "a.yaml": yaml.safe_dump(tree),
        "a.json": json.dumps(tree, separators=(",", ":")),
        "b.json": json.dumps(tree, indent="\t"),
        **dict.fromkeys(["a.toml", "a.properties", "a.ini", "a.conf", ".env"], lines),
    }.items():
        assert values(path, text) == expected, path


PIECES = st.sampled_from([*"{}[]\"'\\\n\r\t:=#;<>&*-|$@ \x85\ue000", "{{", "{%", "\\ud800", "---"])


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 600), PIECES), max_size=4))
def test_a_damaged_file_never_raises_and_its_lines_are_real(sample, damage):
    text = text_of(sample)
    for at, piece in damage:
        at %= len(text)
        text = text[:at] + piece + text[at + 1 :]
    found = read_config(sample, text.encode())
    assert all(1 <= entry.line <= text.count("\n") + 1 for entry in found.entries)
    assert "hunter2" not in found.problem
