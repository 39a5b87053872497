import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchors.graph.graph import open_graph
from anchors.index.index import open_index
from anchors.languages.shared import workspace
from tests.anchors.languages.java import shop
from tests.repository import Repository

# Every version of every file, chosen so that an edit to one changes what the others mean.
VERSIONS = {
    "python": {
        "app.py": [
            "from p import A, f\nclass C(A):\n  def g(self): self.m(); f()",
            "import p.b\np.b.f()",
            "from p import *\nf()",
        ],
        "p/__init__.py": [
            "from .a import *",
            "from .b import f, A",
            "from .a import *\nfrom .b import *",
        ],
        "p/a.py": [
            "class A:\n  def m(self): ...\ndef f(): ...",
            "from .b import A as B\nclass A(B): ...",
            "__all__ = ['A']\nclass A: ...\ndef f(): ...",
        ],
        "p/b.py": ["def f(): ...", "class A:\n  def m(self): ...", "from .a import f"],
        "p.py": ["def f(): ..."],
        "lib/p/b.py": ["def f(): ..."],
        "pyproject.toml": ["", "[tool.pytest.ini_options]\npythonpath = 'lib'"],
    },
    "python projects": {
        "a/app.py": ["from p.b import f\nf()", "import p\np.f()"],
        "b/pyproject.toml": ["", "[tool.pytest.ini_options]\npythonpath = 'lib'"],
        "b/lib/p/b.py": ["def f(): ..."],
        "b/src/p/__init__.py": ["def f(): ..."],
        "c/setup.py": [""],
        "c/p/b.py": ["def f(): ..."],
        "c/p.py": ["def f(): ..."],
    },
    "typescript": {
        "app.ts": [
            "import { f } from '@/x'; f()",
            "import x, { f } from './a/x'; f(); x.m()",
            "import { f } from 'lib'; f()",
        ],
        "a/x.ts": [
            "export function f() {}",
            "export { g as f } from '../b/x'",
            "export default { m() {} }",
        ],
        "a/x/index.ts": ["export * from '../../b/x'"],
        "b/x.ts": ["export function f() {}", "export function g() {}", "function g() {}"],
        "b/package.json": ['{"name": "lib", "main": "x.js"}', '{"name": "other"}'],
        "tsconfig.json": [
            '{"extends": "./base"}',
            '{"compilerOptions": {"paths": {"@/*": ["b/*"]}}}',
        ],
        "base.json": ['{"compilerOptions": {"paths": {"@/*": ["a/*"]}}}', "{}"],
    },
    "go": {
        "main.go": ['package main\nimport "m/p"\nfunc main() { t := p.F(); t.M() }'],
        "go.mod": ["module m", "module other"],
        "p/a.go": [
            "package p\nfunc F() *T { G() }",
            "package q\nfunc F() {}",
            "package p\nfunc F() U {}",
        ],
        "p/b.go": [
            "package p\ntype T struct{}\nfunc G() {}",
            "package p\ntype T struct{ U }\ntype U int",
        ],
        "p/c.go": [
            "package p\nfunc (t T) M() {}",
            "package p\nfunc (u U) M() {}\nfunc G() {}",
            "// Code generated. DO NOT EDIT.\npackage p",
        ],
    },
}


def everything(folder):
    with open_index(folder) as index:
        graph = open_graph(index)
        views = (index.facts, graph.edges_from, graph.dependents, graph.imports, graph.external)
        files = {path: [view(path) for view in views] for path in index.files}
        return index.version, files, index.skipped, graph.unresolved


def cold(folder):
    cache, kept = folder / ".git/anchors", folder / ".git/kept"
    cache.rename(kept)
    result = everything(folder)
    shutil.rmtree(cache)
    kept.rename(cache)
    return result


@pytest.mark.parametrize("language", VERSIONS)
@settings(max_examples=6)
@given(st.randoms(use_true_random=True))
def test_after_any_edits_the_index_equals_a_cold_one(language, random):
    versions = VERSIONS[language]
    with tempfile.TemporaryDirectory() as scratch:
        start = {path: random.choice(texts) for path, texts in versions.items()}
        repository = Repository.create(scratch, start)
        everything(repository.path)
        for _ in range(6):
            path, other = random.sample(sorted(versions), 2)
            action = random.choice(["write"] * 5 + ["delete", "delete", "rename", "commit"])
            if action == "commit":
                repository.commit("Edit")
            elif action == "write" or not Path(scratch, path).exists():
                repository.write({path: random.choice(versions[path])})
            else:
                moved = {other: Path(scratch, path).read_text()} if action == "rename" else {}
                repository.write({path: None} | moved)
            assert everything(repository.path) == cold(repository.path)


FILES = {"db.py": "def get(): ...", "app.py": "from db import get\nget()", "other.py": "import db"}


def test_a_rename_leaves_nothing_behind(repository, graph_of):
    repository.commit("Start", FILES)
    graph_of({})
    repository.git("mv", "db.py", "store.py")
    graph = graph_of({})
    assert [path for path, _ in graph.index.find_symbol("get")] == ["store.py"]
    assert not graph.dependents("db.py")
    assert graph.unresolved_imports("app.py") == []
    assert graph.external("app.py") == ["db"]


def test_a_reverted_edit_leaves_no_ghost(repository):
    repository.commit("Start", FILES)
    before = everything(repository.path)
    repository.write({"db.py": "def ghost(): ..."})
    assert everything(repository.path) != before
    repository.git("checkout", "db.py")
    assert everything(repository.path) == before
    with open_index(repository.path) as index:
        assert index.find_symbol("ghost") == []


@pytest.mark.parametrize(
    ("edit", "resolved"),
    [("def get(): return 1", 1), ("def get(): ...\ndef new(): ...", 1), ("def renamed(): ...", 2)],
)
def test_an_edit_resolves_only_the_files_that_it_can_affect(repository, edit, resolved):
    repository.commit("Start", FILES | {f"more/m{n}.py": f"import db\nx = {n}" for n in range(50)})
    everything(repository.path)
    repository.write({"db.py": edit})
    totals = []
    with open_index(repository.path) as index:
        assert index.update() == 1
        open_graph(index, lambda _, total: totals.append(total))
    assert totals == [resolved]


@pytest.mark.parametrize("table", ["facts", "links", "graphs"])
@pytest.mark.parametrize("damage", ["DELETE FROM {}", "UPDATE {} SET data = x'0102030405'"])
def test_a_lost_or_damaged_row_is_worked_out_again(repository, table, damage):
    repository.commit("Start", FILES)
    before = everything(repository.path)
    with open_index(repository.path) as index:
        index.cache.select(damage.format(table))
        index.cache.select("COMMIT")
    assert everything(repository.path) == before


def test_the_graph_is_the_same_however_little_the_resolver_may_remember(repository, monkeypatch):
    first = {path: texts[0] for files in VERSIONS.values() for path, texts in files.items()}
    repository.commit("Start", first | shop.FILES)
    before = everything(repository.path)
    monkeypatch.setattr(workspace, "_MAX_ANSWERS", 2)
    monkeypatch.setattr(workspace, "_MAX_SURFACES", 1)
    assert cold(repository.path) == before


@pytest.mark.parametrize(
    ("manifest", "declared", "source", "code"),
    [
        ("pyproject.toml", "", "app.py", "import redis"),
        ("package.json", '{"name": "pN"}', "app.ts", "import 'redis'"),
        ("go.mod", "module pN", "app.go", 'package p\nimport "example.com/redis"'),
        ("pom.xml", shop.pom("pN"), "App.java", "package p; class App { Other other; }"),
    ],
    ids=["python", "typescript", "go", "java"],
)
def test_what_is_stored_for_a_file_does_not_grow_with_the_number_of_projects(
    repository, manifest, declared, source, code
):
    sizes = []
    for projects in (2, 40):
        files = {f"p{n}/{manifest}": declared.replace("pN", f"p{n}") for n in range(projects)}
        others = {f"p{n}/Other.java": "package p; class Other {}" for n in (0, 1)}
        repository.write(files | others | {f"p0/{source}": code})
        with open_index(repository.path) as index:
            open_graph(index)
            sizes += index.cache.select("SELECT max(length(probes)) FROM links")
    assert sizes[0] == sizes[1]
