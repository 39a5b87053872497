"""Runs the daemon against the loopback Slack, and draws what it sends.

python -m tests.pictures.slack FOLDER    # writes replies.png and home.png
"""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.daemon import Daemon
from tests.fakes.slack import ALICE, FakeSlack
from tests.pictures.block_kit import drawn, photograph, said
from tests.repository import Repository

POOL = "redis:\n  pool_size: 10\n"
REPOSITORIES = {
    "shop": {
        "config/production.yaml": f"{POOL}http:\n  read_timeout: 5\n  write_timeout: 5\n",
        "compose.yaml": "services:\n  db:\n    image: postgres:15\n",
        "services/payments/charge.py": "def charge():\n    pass\n",
    },
    "jobs": {"deploy/values.yaml": POOL},
}
SAYINGS = (
    "let's raise the redis pool",
    "don't upgrade postgres till Monday",
    "let's raise the http timeout",
    "code freeze on payments till Monday",
    "let's upgrade frobnicator",
)


@contextmanager
def workspace():
    """The loopback Slack with the daemon listening, its #infra, and the daemon's variables."""
    # The daemon must not pick up the developer's tokens, and join a real workspace.
    bare = patch.dict(os.environ, {"PATH": os.environ["PATH"]}, clear=True)
    with bare, tempfile.TemporaryDirectory() as name, FakeSlack() as slack:
        folder, infra = Path(name), slack.add_channel("infra")
        for repository, files in REPOSITORIES.items():
            Repository.create(folder / repository, files)
        config = folder / "anchors.toml"
        config.write_text("".join(f'[[repositories]]\npath = "{each}"\n' for each in REPOSITORIES))
        own = {"ANCHORS_CONFIG": str(config), "ANCHORS_STORE": f"sqlite:///{folder}/intents.db"}
        own |= {"ANCHORS_DATA_DIRECTORY": str(folder / "data"), "HOME": name}
        with Daemon(folder / "shop", own | slack.environment) as daemon:
            daemon.wait_for_log("caught up with Slack")
            yield slack, infra, own | slack.environment


def main(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    parts = []
    with workspace() as (slack, infra, _):
        for text in SAYINGS:
            slack.say(infra, text)
            parts += [said("You", text), drawn(reply := slack.reply_to(ALICE))]
        parts.append(drawn(slack.press(reply, "Name it", typed="grafa")))
        home = slack.press(slack.open_home(), "Right")
    photograph(parts, Path(folder, "replies.png"))
    photograph([drawn(home)], Path(folder, "home.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
