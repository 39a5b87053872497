"""`anchors init` on a real terminal."""

import json
import os
import pty
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.questions import Answers, ask
from bot.config_file import ignored_notice
from bot.settings import load_settings
from tests.fakes.slack_api import MANIFEST


def on_terminal(*answers, arguments=()):
    """Types each answer once a question is waiting. Gives the exit code and the screen."""
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("anchors"), "init", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        screen, waiting = b"", list(answers)
        with os.fdopen(ours, "r+b", buffering=0) as terminal:
            while chunk := _read(terminal):
                screen += chunk
                if waiting and screen.endswith(b"]: "):
                    terminal.write(waiting.pop(0).encode())
    assert not waiting
    return process.returncode, screen.decode().replace("\r\n", "\n")


def _read(terminal):
    try:
        return terminal.read(4096)
    except OSError:
        return b""


def answered(folder, *lines):
    with CliRunner().isolation("".join(f"{line}\n" for line in lines)) as (stdout, *_):
        answers = ask(folder)
        sys.stdout.flush()
        screen = stdout.getvalue().decode()
    (folder / "anchors.toml").write_text(answers.as_toml())
    return answers, tomllib.loads(answers.as_toml()), screen


def test_a_newcomer_gets_a_trusted_file_a_link_and_the_next_step(repository):
    repository.commit("Start", {"a.py": ""})
    typed = ("\n", "#deploys pay-*\n", "\n", "Berlin\n", "europe/berlin\n", "y\n")
    code, screen = on_terminal(*typed)
    file = repository.path / "anchors.toml"
    assert tomllib.loads(file.read_text()) == {
        "channels": ["deploys", "pay-*"],
        "amounts": True,
        "digest": {"timezone": "Europe/Berlin"},
    }
    assert (load_settings(file).amounts, ignored_notice(file)) == (True, "")
    link = urlsplit(next(line for line in screen.splitlines() if line.startswith("https://")))
    query = parse_qs(link.query)
    assert (link.netloc, link.path, query["new_app"]) == ("api.slack.com", "/apps", ["1"])
    assert json.loads(query["manifest_json"][0]) == MANIFEST
    assert "should be a time zone" in screen
    assert "Set SLACK_APP_TOKEN" in screen
    assert "chat: no platform is set up yet" in screen
    assert (code, "FAIL" in screen) == (0, False)

    before = file.read_bytes()
    code, screen = on_terminal()
    assert (code, "exists already" in screen, file.read_bytes()) == (2, True, before)


def test_giving_up_writes_nothing_and_defaults_ask_nothing(repository):
    assert on_terminal("\n", "\x04")[0] == 1
    assert not (repository.path / "anchors.toml").exists()
    assert on_terminal(arguments=["--defaults"])[0] == 0
    assert load_settings(repository.path / "anchors.toml") == load_settings(None)


def test_an_organization_with_an_app(tmp_path):
    typed = ("Ding", "运维 群，平台", "organisation", "acme", "github.com/orgs/acme/repositories")
    answers, table, _ = answered(tmp_path, *typed, "pay-* shop", "12345", "UTC", "")
    assert table == {
        "amounts": False,
        "dingtalk": {"groups": ["运维 群", "平台"]},
        "repositories": [
            {
                "organization": "https://github.com/acme",
                "include": ["pay-*", "shop"],
                "app_id": "12345",
            }
        ],
        "digest": {"timezone": "UTC"},
    }
    assert "GITHUB_APP_PRIVATE_KEY_FILE" in "".join(answers.forge_steps())
    assert load_settings(tmp_path / "anchors.toml").dingtalk.groups == ("运维 群", "平台")


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ("https://me:hunter2@git.example.com/acme/shop", "holds a user or password"),
        ("https://hunter2@git.example.com/acme/shop", "holds a user or password"),
        ("ssh://me:hunter2@git.example.com/acme/shop", "holds a user or password"),
        ("https://git.example.com/acme/shop?token=hunter2", "should be folders"),
        ("ghp_hunter2", "looks like a token"),
        ("shop\x1b[2J", "cannot be printed"),
        ("~nobody-at-all/" + "x" * 300, "should be folders"),
        ("github.com/a/shop, github.com/b/shop", "two of one name"),
        ("., github.com/b/shop", "two of one name"),
        ("..", "no git repository"),
        (" , ", "at least one"),
    ],
)
def test_a_list_is_asked_for_again_until_it_is_right(repository, wrong, complaint):
    right = "., gitlab.com/acme/api git@git.example.com:acme/pay.git"
    answers, table, screen = answered(repository.path, "n", "l", wrong, right, "github", "UTC", "")
    assert complaint in screen
    assert table["repositories"] == [
        {"path": "."},
        {"url": "https://gitlab.com/acme/api"},
        {"url": "git@git.example.com:acme/pay.git", "forge": "github"},
    ]
    assert [step.split()[1] for step in answers.forge_steps()] == ["GITHUB_TOKEN,", "GITLAB_TOKEN,"]


@given(st.text(st.sampled_from("\"'\\[]#=u0 \t群😀") | st.characters().filter(str.isprintable)))
def test_an_answer_stays_text(name):
    written = Answers("slack", (name,), [{"url": name}], "UTC", amounts=False).as_toml()
    table = tomllib.loads(written)
    assert (table["channels"], table["repositories"]) == ([name], [{"url": name}])


def test_a_folder_that_is_listed_twice_is_written_once(repository):
    _, table, _ = answered(repository.path, "none", "list", f"., {repository.path}", "", "")
    assert table["repositories"] == [{"path": "."}]
