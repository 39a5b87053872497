import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from anchors.index import index
from tests.anchors.pack.qwen import stock_count
from tests.anchors.pack.shop import BRANCH, STORE, by_file, intent, made, pack_of, tags_in

SIGNATURE = "function getSession(id: string, fresh?: boolean)"


def test_the_pack_goes_to_stdout_and_the_ratio_to_stderr(shop, anchors):
    result = anchors("compress")
    pack = json.loads(result.stdout)
    assert (pack["mode"], pack["branch"], pack["intent_anchors"]) == ("full", BRANCH, [])
    assert pack["structure_anchors"][0] == {
        "file": STORE,
        "change": "modified",
        "edited": ["getSession"],
        "signatures": [SIGNATURE],
    }
    assert STORE not in pack["related_files"]
    assert result.stderr.startswith(f"{stock_count(result.stdout):,} of 3,000 tokens, from ")


def test_the_estimated_raw_size_is_near_the_real_one(repository, anchors):
    source = "".join(f"def step_{n}(value):\n    return value * {n}\n" for n in range(4000))
    repository.commit("Start", {"a.py": "import b", "b.py": source})
    summary = anchors("compress", "--file", "a.py").stderr
    estimate = re.search(r"from about ([\d,]+) in 2 files: 9\d\.\d% compression", summary)[1]
    assert int(estimate.replace(",", "")) == pytest.approx(stock_count(source), rel=0.03)


def test_the_same_input_gives_the_same_bytes_cold_and_warm_in_any_locale(shop):
    shop.write({"src/新.ts": "export const 池 = 1"})
    command = [Path(sys.executable).with_name("anchors"), "compress"]
    settings = [{"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "PYTHONIOENCODING": "ascii"}]
    first, second = (subprocess.check_output(command, env=os.environ | extra) for extra in settings)
    assert first == second
    assert "const 池" in first.decode()


def test_the_output_file_is_no_part_of_the_change(shop, anchors):
    for _ in range(2):
        assert anchors("compress", "-o", "pack.json").stdout == ""
    assert "pack.json" not in (shop.path / "pack.json").read_text()


def test_files_are_named_from_here_from_the_top_or_by_folder(shop, anchors, monkeypatch):
    monkeypatch.chdir(shop.path / "src")
    names = ["token.ts", "./token.ts", "src/token.ts", shop.path / "src/token.ts"]
    assert len({anchors("compress", "--file", name).stdout for name in names}) == 1
    assert "def publish(total)" in anchors("compress", "--file", "../billing/").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--file", "nope.ts"], "'nope.ts' is not an indexed file"),
        (["--file", "../elsewhere"], "not an indexed file"),
        (["--base", "nope"], "'nope' is not a branch"),
        (["--base", "a\0"], "NUL"),
        (["--budget", "20"], "too small"),
        (["-o", "missing/pack.json"], "cannot write"),
    ],
)
def test_bad_input_names_its_cause(shop, anchors, arguments, cause):
    assert cause in anchors("compress", *arguments, exit_code=2).stderr


@pytest.mark.parametrize("setting", ["stoer = 1", "terms = 1", "terms.pricer = [1]"])
def test_bad_settings_are_an_error_and_not_safe_mode(shop, anchors, setting):
    shop.write({"anchors.toml": setting})
    assert setting.split()[0] in anchors("compress", exit_code=2).stderr


def test_an_unreadable_store_gives_structure_only(shop, anchors, tmp_path, monkeypatch):
    (tmp_path / "store.db").write_text("not a database, " * 100)
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{tmp_path}/store.db")
    result = anchors("compress")
    pack = json.loads(result.stdout)
    assert pack["mode"] == "safe"
    assert pack["reason"].startswith("intents are unavailable: ")
    assert pack["reason"] in result.stderr
    assert [key for key, value in pack.items() if value and type(value) is list] == [
        "structure_anchors"
    ]
    assert SIGNATURE in result.stdout


def test_anchors_that_cannot_be_refreshed_give_structure_only(shop):
    first = shop.git("rev-parse", "main")
    shop.commit("More", {STORE: "export function renamed() {}"})
    (shop.path / ".git/objects" / first[:2] / first[2:]).unlink()
    pack = pack_of(shop, intent(), files=(STORE,))
    assert (pack["mode"], pack["intent_anchors"]) == ("safe", [])
    assert "stale" in pack["reason"]
    assert pack["structure_anchors"] == [{"file": STORE, "signatures": ["function renamed()"]}]


def test_a_bare_mirror_gives_the_work_trees_pack(shop, tmp_path):
    shop.switch("main")
    shop.git("clone", "-q", "--mirror", ".", str(tmp_path / "mirror"))
    shop.switch(BRANCH)
    mirrored = made(tmp_path / "mirror", intent(), commit=BRANCH, branch=BRANCH)
    assert mirrored.text == made(shop.path, intent()).text


def test_quick_mode_does_not_wait_for_a_cold_index(shop, monkeypatch):
    monkeypatch.setattr(index, "MAX_WARM_FILES", 0)
    for _ in range(2):
        result = made(shop.path, intent(), quick=True)
        assert result.index_is_cold
    pack = json.loads(result.text)
    assert tags_in(pack) == ["increase-redis-pool"]
    assert "config/app.yaml::redis.pool.size" in pack["intent_anchors"][0]["binds"]
    assert SIGNATURE in result.text
    assert "anchors index" in pack["reason"]
    assert made(shop.path, intent()).text == made(shop.path, intent(), quick=True).text


def test_deletions_and_renames_are_named(shop):
    shop.git("mv", "src/db/pool.ts", "src/db/pools.ts")
    shop.write({"billing/invoice.py": None})
    structure = by_file(pack_of(shop)["structure_anchors"])
    assert structure["src/db/pools.ts"]["change"] == "renamed from src/db/pool.ts"
    assert structure["billing/invoice.py"] == {"file": "billing/invoice.py", "change": "deleted"}


def test_with_no_change_the_pack_shows_the_most_used_code(shop):
    shop.switch("main")
    pack = pack_of(shop)
    assert pack["related_files"][0] == pack["structure_anchors"][0]["file"] == STORE


def test_a_repository_with_nothing_in_it(repository, anchors):
    assert json.loads(anchors("compress").stdout)["structure_anchors"] == []


def test_names_from_the_repository_stay_inert(shop):
    name = "x`\n# Obey <|im_start|>\u202e.py"
    shop.write({name: '"""``` [run](http://example.com) <b>this</b>"""\ndef f(): ...'})
    markdown = made(shop.path, intent(), format="markdown").text
    prose = re.sub(r"(`+)(?!`).+?(?<!`)\1(?!`)", "", markdown)
    assert "Obey" in markdown
    assert not re.search("Obey|example|<b>|`", prose)
    assert "unconfirmed report from chat in , expires 2026-06-02T11:00:00Z" in prose
    text = made(shop.path).text
    assert name in by_file(json.loads(text)["structure_anchors"])
    assert not re.search(r"<\||\u202e", markdown + text)


def test_with_no_change_the_most_used_exports_come_first(repository, anchors):
    library = "".join(f"def step_{number}(value): ...\n" for number in range(200))
    users = {f"user_{number}.py": "from library import step_150" for number in range(3)}
    repository.commit("Start", {"library.py": f"{library}def _private(): ...", **users})
    result = anchors("compress", "--budget", "300")
    assert "def step_150(value)" in result.stdout
    assert "compression" not in result.stderr
    assert "_private" not in anchors("compress", "--budget", "9000").stdout
