import pytest

from anchors.changes import hunks
from anchors.changes.comparison import compare
from anchors.index.skips import IndexSettings


def patches(repository):
    return {f.path: f.patch for f in compare(repository.path, "HEAD", None, IndexSettings())}


@pytest.mark.parametrize("path", ["a.py", "plan b/a b.py", "配置/池.py"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_changed_lines_of_a_file(repository, path, end):
    repository.commit("Start", {path: f"-- a\f{end}x = 1{end}"})
    repository.write({path: f"++ b\f{end}x = 1{end}"})
    assert patches(repository)[path].hunks == [[" ", "--- a\f", "+++ b\f", " x = 1"]]


def test_a_long_patch_is_cut_between_files(repository, monkeypatch):
    monkeypatch.setattr(hunks, "MAX_PATCH_CHARACTERS", 300)
    repository.commit("Start", {"a.py": "x = 1\n", "b.py": "x = 1\n"})
    repository.write({"a.py": "x = 2\n", "b.py": "x = 2\n" * 100})
    found = patches(repository)
    assert (found["a.py"].size, found["b.py"]) == (2, None)
