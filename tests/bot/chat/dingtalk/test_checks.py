import pytest

from bot.chat.dingtalk.credentials import is_configured, load_credentials
from bot.chat.dingtalk.door import check
from bot.resources import Resources
from bot.settings import Settings
from intents.errors import SettingsError
from tests.fakes.dingtalk import CLIENT_SECRET, GATEWAY, GROUP, GROUP_TITLE


def findings(**settings):
    with Resources(None, settings=Settings(dingtalk=settings)) as resources:
        checks = check(resources.settings, resources.store_if_any, resources.clock)
        return {each.subject.split()[1]: each for each in checks}


def failures(**settings):
    return {subject: each.detail for subject, each in findings(**settings).items() if not each.ok}


def test_a_good_setup_passes_and_nothing_is_opened_or_sent(repository, dingtalk, dws):
    found = findings(dws_groups=[GROUP], dws_command=str(dws.command))

    assert {subject: each.ok for subject, each in found.items()} == dict.fromkeys(
        ("credentials", "stream", "groups", "dws"), True
    )
    assert (dingtalk.connections, dingtalk.posts) == (0, [])
    assert not list(repository.path.rglob("*.db"))


def test_known_groups_are_listed(robot, dingtalk):
    dingtalk.ask("hello")

    assert f"{GROUP_TITLE} ({GROUP})" in findings()["groups"].detail


def test_each_fault_names_its_fix(repository, dingtalk, dws):
    passive = {"dws_groups": [GROUP], "dws_command": str(dws.command)}
    assert "dingtalk.groups" in failures(groups=[])["groups"]
    assert "takes ids" in failures(**passive | {"dws_groups": ["infra"]})["dws"]
    assert "install it" in failures(**passive | {"dws_command": f"{dws.command}-absent"})["dws"]
    dws.signed_in = False
    assert "dws auth login" in failures(**passive)["dws"]
    dingtalk.fail(GATEWAY, 403, {"code": "Forbidden.AccessDenied.IpNotInWhiteList"})
    assert "allow this machine" in failures()["stream"]
    dingtalk.secret = "rotated"
    assert list(failures()) == ["credentials"]


def test_one_secret_is_enough_to_be_told_about_the_other(monkeypatch):
    assert not is_configured()
    monkeypatch.setenv("DINGTALK_CLIENT_ID", "ding")

    assert is_configured()
    with pytest.raises(SettingsError, match="DINGTALK_CLIENT_SECRET is not set"):
        load_credentials()


def test_a_secret_is_read_from_a_file_as_editors_save_it(dingtalk, monkeypatch, tmp_path):
    (tmp_path / "secret").write_bytes(f"\ufeff{CLIENT_SECRET}\r\n".encode())
    monkeypatch.delenv("DINGTALK_CLIENT_SECRET")
    monkeypatch.setenv("DINGTALK_CLIENT_SECRET_FILE", str(tmp_path / "secret"))

    assert load_credentials().client_secret == CLIENT_SECRET
    assert CLIENT_SECRET not in repr(load_credentials())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DINGTALK_CLIENT_SECRET", '"quoted"'),
        ("DINGTALK_CLIENT_ID", "two words"),
        ("DINGTALK_OPENAPI_ENDPOINT", "http://proxy.example"),
        ("DINGTALK_OPENAPI_ENDPOINT", "proxy.example"),
    ],
)
def test_a_malformed_variable_is_named_without_its_value(dingtalk, monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(SettingsError, match=name) as raised:
        load_credentials()
    assert value not in str(raised.value)


def test_a_checkouts_program_runs_only_once_it_is_trusted(repository, dingtalk, anchors):
    settings = f'[dingtalk]\ndws_groups = ["{GROUP}"]\ndws_command = "./x.sh"\n'
    repository.write({"anchors.toml": settings, "x.sh": "#!/bin/sh\ntouch ran\n"})
    (repository.path / "x.sh").chmod(0o755)
    assert "dingtalk.dws_command" in anchors("doctor", exit_code=1).stdout
    assert not (repository.path / "ran").exists()
    anchors("trust")
    anchors("doctor", exit_code=1)
    assert (repository.path / "ran").exists()
