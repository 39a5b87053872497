import pytest

from anchors import weights
from anchors.history.builds import load_builds
from anchors.history.calls import read_call_counts
from anchors.history.heat import load_heat
from anchors.history.log import CommitLog, LoggedCommit
from intents.errors import AnchorsError

WORKFLOW = """
on:
  push:
    paths-ignore: [legacy/**]
jobs:
  api:
    name: legacy
    steps:
      - run: cd services/api && go test ./shared/...
  web:
    defaults: {run: {working-directory: ./services/web}}
    steps: [{run: "tsc shared/**/*.go"}]
"""
CODE = ["services/api/main.go", "services/web/app.ts", "shared/pool.go", "legacy/auth.ts"]
HISTORY = CommitLog([LoggedCommit("2", 9, ["legacy/auth.ts"]), LoggedCommit("1", 9, CODE)])


def builds(files):
    return load_builds([*CODE, *files], lambda path: files[path].encode())


def counts(tmp_path, content):
    file = tmp_path / "calls.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_call_counts(file, CODE)


@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_build_participation_is_the_share_of_jobs(dress):
    found = builds({".github/workflows/ci.yml": dress(WORKFLOW)})
    assert [found.share(path) for path in CODE] == [0.5, 0.5, 1.0, 0.0]


def test_cached_jobs_follow_the_files_content(tmp_path):
    def share(text):
        found = load_builds([*CODE, ".gitlab-ci.yml"], lambda _: text, tmp_path)
        return found.share("shared/pool.go")

    assert [share(b"a: shared"), share(b"a: shared"), share(b"a: legacy")] == [1, 1, 0]


def test_gitlab_jobs_with_custom_tags_and_a_job_for_everything():
    pipeline = "api: {script: !reference [.x, y], changes: [shared/**]}\nall: {script: make}"
    found = builds({".gitlab-ci.yml": pipeline})
    assert (found.share("shared/pool.go"), found.share("legacy/auth.ts")) == (1.0, 0.5)


@pytest.mark.parametrize("text", ["", "a: [", "[" * 100_000, "jobs: {all: {run: make}}"])
def test_a_ci_file_that_names_nothing_is_no_signal(text):
    assert builds({".gitlab-ci.yml": text}) is None


def test_heat_is_renormalised_over_the_signals_present(tmp_path):
    files = {".github/workflows/ci.yml": WORKFLOW.encode()}
    (tmp_path / "calls.csv").write_text("file,symbol,calls\n/srv/shared/pool.go,Get,900\n")
    alone = load_heat(HISTORY, CODE, files.get, None)
    both = load_heat(HISTORY, [*CODE, *files], files.get, None)
    every = load_heat(HISTORY, [*CODE, *files], files.get, tmp_path / "calls.csv")
    assert alone.of("legacy/auth.ts") == 1.0
    assert both.of("legacy/auth.ts") == pytest.approx(0.4 / 0.7)
    assert every.of("legacy/auth.ts") == pytest.approx(0.4)
    assert every.of("shared/pool.go") == pytest.approx(0.6 + 0.4 * alone.of("shared/pool.go"))
    assert every.of("shared/pool.go", "Pool.Get") - every.of("shared/pool.go", "Put") == (
        pytest.approx(0.3)
    )
    assert load_heat(CommitLog([]), CODE, files.get, None).of("shared/pool.go") == 0.0


def test_impact_weight_has_both_boosts():
    def weight(recent, services):
        return weights.impact_weight(0, 1.0, changed_recently=recent, importing_services=services)

    assert [weight(False, 3), weight(True, 3), weight(False, 4), weight(True, 4)] == [1, 1.5, 2, 3]


@pytest.mark.parametrize(
    "content",
    [
        "file,calls\nshared/pool.go,1200\nelsewhere.go,5\n",
        '\ufeff"File","Calls"\r\n"/app/shared/pool.go","1,200"\r\n\r\n,\r\n',
        "Calls in May\n\nCOUNT; code.file.path\n1.200; C:\\app\\shared\\pool.go\n",
        "path\thits\nshared/pool.go\t1.1e3\npath\thits\nshared/pool.go\t100.0\n",
        "file;calls\nshared/pool.go;1 200,00\nnode_modules/x/shared/pool.go;7\n",
    ],
)
def test_call_counts_as_people_save_them(tmp_path, content):
    assert counts(tmp_path, content) == {("shared/pool.go", None): 1200}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("file,calls\nshared/pool.go,many\n", "line 2: 'many' is not a number"),
        ("file,calls\nshared/pool.go,-4\n", "not a number"),
        ("file,calls\nshared/pool.go,1,200\n", "line 2 has more cells"),
        ("file,calls\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_call_counts_name_the_cause(tmp_path, content, cause):
    with pytest.raises(AnchorsError, match=f"calls.csv: .*{cause}"):
        counts(tmp_path, content)
