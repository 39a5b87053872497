"""The real daemon through a week of sixty people, 25 repositories and 500 branches.

python -m tests.benchmarks.team_week [REPOSITORY ...] [--chat CLONES] [--store URL]

The 25 take their files in turn from the repositories given, which are only read. Give --store an
empty PostgreSQL database to use that.
"""

import argparse
import io
import random
import statistics
import subprocess
import tarfile
import tempfile
import time
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path

import psutil

from anchors.index.settings import MAX_FILE_BYTES
from intents.reading.statement import Stance
from tests.fakes.slack_blocks import controls
from tests.team.services import BRANCHES_EACH, NAMES, files_of
from tests.team.world import DAYS, PEOPLE, World
from tests.training.reader.labels import LABELS, read_labels

HOURS = range(9, 19)
DECISION_SHARE = 0.04
PUSHES_AN_HOUR = 6
QUESTIONS = 20
# An hour of syncs, so that each repository's hourly look is among them.
IDLE_SYNCS = 12
SUBJECTS = ("Raise the memory limit", "Fix flaky test", "Add request metrics", "Tidy the chart")


@cache
def real_files(repository):
    archive = subprocess.check_output(["git", "-C", repository, "archive", "HEAD"])
    files = {}
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in (each for each in tar if each.isfile() and each.size <= MAX_FILE_BYTES):
            with suppress(UnicodeDecodeError):
                files[member.name] = tar.extractfile(member).read().decode()
    return files


def read_chat(clones):
    """Model-written decisions, and other talk, which is real if there are clones."""
    written = read_labels(LABELS / "training" / "written-english.tsv")
    talk = read_labels(LABELS / "training" / "duraspace.tsv", clones) if clones else written
    decisions = [m for m in written if any(s.stance is Stance.DECIDED for s in m.statements)]
    return [m.text for m in decisions], [m.text for m in talk if not m.statements and m.text]


class Week:
    def __init__(self, world, chat, messages):
        self._world, self._chat, self._messages = world, chat, messages
        self._chance = random.Random(7)
        self._process = psutil.Process(world.daemon.process.pid)

    def cpu(self):
        """Seconds so far, git's included."""
        return sum(self._process.cpu_times()[:4])

    def day(self, name):
        world, before = self._world, self.cpu()
        is_workday = name not in DAYS[5:]
        for hour in HOURS:
            world.at(name, f"{hour}:00")
            self._talk(self._messages // len(HOURS) // (1 if is_workday else 10))
            for _ in range(PUSHES_AN_HOUR * is_workday):
                self._push()
            world.sync()
        spent = self.cpu() - before
        status = self._time(lambda person: world.slack.command("status", person).answer(60))
        home = self._time(world.slack.open_home)
        world.evening(name)
        print(
            f"{name:10}{world.api('/v1/status')['total']:9}{spent:7.0f}{status:>18}{home:>18}"
            f"{self._process.memory_info().rss / 1e6:6.0f}{self._process.num_threads():8}"
            f"{self._process.num_fds():6}",
            flush=True,
        )

    def idle(self):
        self._world.sync()
        before = self.cpu()
        requests = [len(self._world.sync()) / len(NAMES) for _ in range(IDLE_SYNCS)]
        print(
            f"idle sync: {statistics.mean(requests):.2f} requests a repository, at most "
            f"{max(requests):.2f}; {(self.cpu() - before) / IDLE_SYNCS:.2f} s of CPU"
        )

    def _talk(self, count):
        world, chance = self._world, self._chance
        for _ in range(count):
            world.move_to(world.clock() + timedelta(seconds=2_700 // count))
            text = chance.choice(self._chat[chance.random() >= DECISION_SHARE])
            world.say(chance.choice(PEOPLE), chance.choice((world.infra, world.ops)), text)
        while world.slack.ephemerals:
            reply = world.slack.ephemerals.pop()
            buttons = [each for each in controls(reply) if each["type"] == "button"][:-1]
            if buttons and chance.random() < 0.5:
                pressed = chance.choice(buttons)
                world.slack.click(pressed, reply["user"], reply["channel"], ephemeral=True).answer()

    def _push(self):
        chance = self._chance
        name, number = chance.choice(NAMES), chance.randrange(BRANCHES_EACH)
        path, chart = next(iter(files_of(name).items()))
        changed = {path: chart.replace("512Mi", f"{chance.randrange(256, 4096)}Mi")}
        branch = chance.choice(("main", f"work-{number}", f"work-{number}"))
        self._world.push(name, branch, chance.choice(SUBJECTS), changed)
        project = self._world.projects[name]
        if branch != "main" and not any(pull.branch == branch for pull in project.pulls.values()):
            project.open(branch, chance.choice(SUBJECTS))

    def _time(self, ask):
        waits, before = [], self.cpu()
        for person in self._chance.sample(PEOPLE, QUESTIONS):
            began = time.perf_counter()
            ask(person)
            waits.append(1000 * (time.perf_counter() - began))
        spent = 1000 * (self.cpu() - before) / QUESTIONS
        return f"{statistics.median(waits):.0f} / {max(waits):.0f} / {spent:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--chat", type=Path, help="a folder that holds duraspace+irclogs")
    parser.add_argument("--store")
    parser.add_argument("--messages", type=int, default=600, help="on a working day")
    parser.add_argument("--days", type=int, default=len(DAYS), choices=range(1, len(DAYS) + 1))
    options = parser.parse_args()
    given = options.repositories

    def files(name):
        return (real_files(given[NAMES.index(name) % len(given)]) if given else {}) | files_of(name)

    with (
        tempfile.TemporaryDirectory() as folder,
        World(Path(folder), options.store, files) as world,
    ):
        world.start()
        week = Week(world, read_chat(options.chat), options.messages)
        print(f"start and first sync: {week.cpu():.0f} s of CPU")
        print("Status and App Home are in ms: median wall time / slowest / the daemon's CPU")
        print(f"{'in force':>19}{'CPU s':>7}{'status':>18}{'App Home':>18}    MB threads files")
        for day in DAYS[: options.days]:
            week.day(day)
        week.idle()
        status = Path(f"/proc/{world.daemon.process.pid}/status").read_text()
        print(f"peak memory: {int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e6:.0f} MB")
        print(*(line for line in world.daemon.log.splitlines() if " info " not in line), sep="\n")


if __name__ == "__main__":
    main()
