import pytest

from anchors.changes.change import Change
from anchors.index.skips import IndexSettings
from anchors.index.snapshot import Snapshot
from anchors.roles.rules import RoleRules
from anchors.verify.checks import Checks
from anchors.verify.report import Status
from tests.anchors.verify.shop import FILES
from tests.repository import Repository


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return Repository.create(tmp_path_factory.mktemp("verify") / "shop", FILES)


@pytest.fixture(scope="session")
def files(shop):
    return Snapshot.open(shop.path)


@pytest.fixture
def check(files):
    """What fails, or is unknown, once these files are written. A pair edits a file's text."""

    def content(path, edit):
        if isinstance(edit, tuple):
            assert edit[0] in FILES[path]
            edit = FILES[path].replace(*edit)
        return edit.encode() if isinstance(edit, str) else edit

    def run(edits, intents=()):
        after = files.with_files({path: content(path, edit) for path, edit in edits.items()})
        change = Change(files, after, {path: path for path in edits})
        checks = Checks(intents)
        checks.check_change(change, IndexSettings(), RoleRules())
        return [each for each in checks.findings() if each.status is not Status.PASS]

    return run
