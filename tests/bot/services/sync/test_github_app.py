import logging
import subprocess

import pytest

from tests.bot.services.sync.company import on_github
from tests.fakes.github_app import APP_ID, FakeApp, pem

pytestmark = on_github
KEY = "GITHUB_APP_PRIVATE_KEY"


@pytest.fixture
def app(company, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv(KEY, pem())
    company.host("acme/shop")
    company.start(company.forge.entry(app_id=APP_ID))
    return FakeApp(company.forge)


def test_one_token_serves_git_and_the_api_is_renewed_in_time_and_is_kept_nowhere(
    company, app, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    commands, run = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda c, **k: commands.append(c) or run(c, **k))
    company.host("acme/cart")
    assert company.sync() == company.sync(minutes=30) == {}
    assert len(app.tokens) == 1

    company.push(company.forge.projects[0], "Enable tracing")
    assert company.sync(minutes=15) == {}

    assert (len(app.tokens), company.tags("shop")) == (2, {"enable-tracing"})
    files = b"".join(each.read_bytes() for each in company.folder.rglob("*") if each.is_file())
    left = files.decode("latin-1") + caplog.text + str(commands)
    assert "'fetch'" in left
    # A JWT begins with "eyJhbG".
    assert not [each for each in ("ghs_", "eyJhbG", pem().splitlines()[3]) if each in left]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_token_revoked_early_is_replaced_at_once(company, app, by_hand):
    forge = company.forge
    if by_hand:
        place = {"url": forge.clone_url, "forge": "github", "api_url": forge.api_url}
        company.start(place | {"app_id": APP_ID})
    company.sync()
    app.revoke_tokens()

    assert company.sync() == {}

    assert len(app.tokens) == 2


def test_the_old_token_serves_on_while_renewing_fails(company, app):
    company.sync()
    company.forge.fail_next(500, path="/access_tokens")

    assert company.sync(minutes=45) == {}

    assert len(app.tokens) == 1


def test_the_key_is_read_as_people_store_it(company, app, monkeypatch):
    monkeypatch.setenv(KEY, '"' + pem().replace("\n", "\\n") + '"')
    assert company.doctor() == {}
    monkeypatch.delenv(KEY)
    (company.folder / "app.pem").write_text(pem(), "utf-8-sig", newline="\r\n")
    monkeypatch.setenv(f"{KEY}_FILE", str(company.folder / "app.pem"))
    assert company.doctor() == {}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _, env: env.delenv(KEY), f"{KEY} is not set"),
        (lambda _, env: env.setenv(KEY, pem()[:300]), "does not hold an app's private key"),
        (lambda _, env: env.setenv(KEY, pem("other")), "does not accept the private key"),
        (lambda app, _: app.installations.clear(), "app 4242 is not installed on acme"),
        (lambda app, _: setattr(app, "is_suspended", True), "app 4242 is suspended on acme"),
        (lambda app, _: app.permissions.pop("contents"), "lacks read access to Contents"),
    ],
)
def test_doctor_names_the_cause(company, app, monkeypatch, spoil, cause):
    spoil(app, monkeypatch)
    assert cause in company.doctor()["organization acme/*"]


def test_comments_need_the_right_to_write(company, app):
    company.start(company.forge.entry(app_id=APP_ID, comment=True))
    assert "lacks write access to Pull requests" in company.doctor()["organization acme/*"]


@pytest.mark.parametrize("place", [f"{KEY}_FILE", "key_variable", "token_variable"])
def test_a_secret_given_where_its_name_belongs_is_not_shown(
    company, app, monkeypatch, caplog, place
):
    monkeypatch.delenv(KEY)
    secret = pem().splitlines()[3]
    if place == "token_variable":
        secret = "ghp_0a1b2c3d4e5f"
        company.start(company.forge.entry(token_variable=secret))
    elif place == "key_variable":
        company.start(company.forge.entry(app_id=APP_ID, key_variable=pem()))
    else:
        monkeypatch.setenv(place, pem())

    shown = [str(company.sync()), company.status(), str(company.doctor())]

    assert all(place in each for each in shown)
    assert secret not in "".join([*shown, caplog.text])
