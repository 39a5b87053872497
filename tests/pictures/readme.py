"""Draws the README's picture from what the daemon and `anchors digest --send` really post.

python -m tests.pictures.readme docs/reply-and-digest.png
"""

import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from tests.daemon import ANCHORS
from tests.fakes.slack import ALICE
from tests.pictures.block_kit import drawn, photograph, said
from tests.pictures.slack import POOL, REPOSITORIES, workspace
from tests.repository import Repository

SHOWN = "let's raise the redis pool"


def main(picture):
    with workspace() as (slack, infra, variables):
        folder = Path(variables["HOME"])
        slack.say(infra, SHOWN)
        reply = slack.reply_to(ALICE)
        slack.press(reply, "Right")
        slack.say(infra, "don't upgrade postgres")
        slack.press(slack.reply_to(ALICE), "Keep")
        slack.say(infra, "code freeze on payments till Monday")
        slack.reply_to(ALICE)

        now = datetime.now(UTC)
        jobs, shop = Repository(folder / "jobs"), Repository(folder / "shop")
        jobs.commit("Tune", {"deploy/values.yaml": POOL.replace("10", "50")}, at=now)
        newer = REPOSITORIES["shop"]["compose.yaml"].replace("15", "16")
        shop.commit("Refresh the images", {"compose.yaml": newer}, at=now)
        # As on the week's last scheduled day.
        schedule = {"DAYS": f"{now:%a}", "TIME": "23:59", "TIMEZONE": "UTC"}
        variables |= {f"ANCHORS_DIGEST__{name}": value for name, value in schedule.items()}
        for command in (["sync"], ["digest", "--send"]):
            subprocess.run([ANCHORS, *command], env=os.environ | variables, cwd=folder, check=True)
        [digest] = slack.posts
    photograph([said("You", SHOWN), drawn(reply), "<hr>", drawn(digest)], picture, scale=1.25)


if __name__ == "__main__":
    main(*sys.argv[1:])
