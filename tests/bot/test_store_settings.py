"""The quick way to the store must lead where the full settings do."""

from datetime import timedelta

import pytest

from bot.config_file import NamedFile
from bot.resources import stored_briefing
from bot.settings import Settings, load_settings
from bot.store_settings import KNOWN_KEYS, USUAL_RETENTION, StoreSettings
from intents.errors import SettingsError
from intents.model import Source, State
from intents.store.registered import Registered
from tests.anchors.pack.shop import BRANCH, NOW, intent
from tests.bot.agents.team import change_store, decide


def test_it_knows_every_setting_and_the_usual_retention():
    assert KNOWN_KEYS - {"heat", "index", "roles"} == Settings.model_fields.keys()
    assert timedelta(days=Settings().retention_days) == USUAL_RETENTION


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"ANCHORS_STORE": "sqlite:///~/b.db", "anchors_repository": "b", "ANCHORS_LINKS": "0"},
        {"ANCHORS_DATA_DIRECTORY": "b", "ANCHORS_STORE": "", "ANCHORS_RETENTION_DAYS": "2"},
        {"ANCHORS_REPOSITORIES": '[{"name": "b", "path": "."}]'},
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        "",
        'store = "sqlite:///a.db"\nrepository = "a"\nretention_days = 0',
        'data_directory = "~/a"\nretention_days = "3"',
        '[[repositories]]\nname = "a"\npath = "."',
    ],
)
def test_both_ways_agree(repository, monkeypatch, text, variables):
    repository.write({"anchors.toml": text})
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    config = NamedFile(repository.path / "anchors.toml")
    full = StoreSettings.of(load_settings(config), config, repository.path)
    quick = StoreSettings.read(config, repository.path)
    facts = [
        (s.url, s.data_directory, s.retention, s.name_among(Registered({}, {})))
        for s in (full, quick)
    ]
    assert facts[0] == facts[1]


@pytest.mark.parametrize(
    "text", ['stroe = "x"', "store = 1", "retention_days = 99", "repositories = 1"]
)
def test_a_bad_setting_is_named(repository, text):
    repository.write({"anchors.toml": text})
    with pytest.raises(SettingsError, match=text.split()[0]):
        StoreSettings.read(NamedFile(repository.path / "anchors.toml"), repository.path)


def test_the_standard_library_reads_the_same_briefing(repository, monkeypatch):
    kept = intent(subjects=("cache",), state=State.KEPT, kept=True, branch=None, files=("é",))
    expired = intent(subjects=("queue",), expires_at=NOW)
    commit = intent(subjects=("disk",), source=Source.COMMIT, state=State.RECORDED, channel=None)
    decide(repository, intent(), kept, expired, commit, intent(subjects=("ttl",), branch="other"))
    expected = change_store(repository, lambda store: store.queries.briefing("shop", BRANCH, NOW))
    monkeypatch.setattr("bot.resources.Resources", None)
    assert stored_briefing(None, repository.path, BRANCH, NOW, 1) == expected
    assert len(expected.intents) == 3


@pytest.mark.parametrize("folder", ["../team", "link"])
def test_settings_outside_any_repository_have_one_store_however_they_are_named(
    repository, anchors, tmp_path, folder
):
    repository.commit("Start", {"config.yaml": "redis:\n  pool_size: 10\n"})
    (tmp_path / "team").mkdir()
    (tmp_path / "team/anchors.toml").write_text('channels = ["infra"]')
    (repository.path / "link").symlink_to(tmp_path / "team")
    anchors("add", "increase-redis-pool", "--config", tmp_path / "team/anchors.toml")
    packed = anchors("compress", "--file", "config.yaml", "--config", f"{folder}/anchors.toml")
    assert ("increase-redis-pool" in packed.stdout, "Safe mode" in packed.stderr) == (True, False)
