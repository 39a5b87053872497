"""The real daemon under load from a loopback Slack, over a large store, and killed on the way.

python -m tests.benchmarks.daemon_load REPOSITORY CLONES [--postgres] [--events N] ...

REPOSITORY is only read. CLONES holds a clone of duraspace/irclogs, as OWNER+NAME.
With --postgres it starts a server of its own, which needs what tests/private_postgres.py needs.
"""

import argparse
import gc
import random
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
from sqlalchemy import select

from intents.errors import StoreError
from intents.model import Channel
from intents.store.schema import intents
from intents.store.store import Store
from tests.benchmarks.busy_team import PLANTED, fill, real_chat
from tests.daemon import Daemon, eventually
from tests.fakes.slack import BOT, FakeSlack
from tests.fakes.slack_blocks import shown
from tests.private_postgres import PrivatePostgres

PERIODS = 20
CHANNELS, PEOPLE = 20, 50
# As shares of the run. The long stretch between them shows whether memory grows.
KILLS = (0.12, 0.82)
# Slack's second retry comes after a minute.
RETRY_SECONDS = 60
COMMAND_SECONDS = 2
LOOK_SECONDS = 0.1
PATIENCE_SECONDS = 300
NEVER = float("inf")


def spread(deliveries):
    """Milliseconds from the first attempt to the acknowledgement."""
    return percentiles(each.latency or NEVER for each in deliveries)


def percentiles(seconds):
    waits = sorted(1000 * each for each in seconds)
    if not waits:
        return "none"
    p50, p99 = (waits[len(waits) * percent // 100] for percent in (50, 99))
    return f"{len(waits)}: p50 {p50:.0f}, p99 {p99:.0f}, slowest {waits[-1]:.0f} ms"


class Run:
    def __init__(self, stack, options):
        self.options, self.chance = options, random.Random(7)
        self.folder = stack.enter_context(tempfile.TemporaryDirectory())
        self.postgres = options.postgres and stack.enter_context(PrivatePostgres(fsync=True))
        if self.postgres:
            print(f"PostgreSQL in {self.postgres.directory}")
        self.url = self.postgres.url if self.postgres else f"sqlite:///{self.folder}/intents.db"
        self.slack = slack = stack.enter_context(FakeSlack())
        slack.sockets.retry_seconds, slack.page_size = RETRY_SECONDS, 999
        self.people = [slack.add_user(f"U{number:07}") for number in range(PEOPLE)]
        names = [f"infra-{number}" for number in range(CHANNELS)]
        self.channels = [slack.add_channel(name, members=(BOT, *self.people)) for name in names]
        self.store = stack.enter_context(closing(Store(self.url, owns_schema=True)))
        known = [
            Channel(platform="slack", id=id, name=name)
            for id, name in zip(self.channels, names, strict=True)
        ]
        fill(self.store, known, options.stored, options.in_force, self.chance)
        Path(self.folder, "anchors.toml").write_text(
            'channels = ["infra-*"]\n[[repositories]]\nname = "shop"\n'
            f'url = "file://{options.repository.resolve()}"\n'
        )
        self.sent, self.planted, self.outages, self.recoveries = [], [], [], []
        self.commands = defaultdict(list)
        self.seen_at = {}
        self.done, self.settled = threading.Event(), threading.Event()
        self.start()
        stack.callback(lambda: self.daemon.kill())
        self.daemon.wait_for_log("caught up with Slack")
        eventually(lambda: 'task="sync"' in self.daemon.get("/metrics").text, PATIENCE_SECONDS)

    def start(self):
        named = {"ANCHORS_STORE": self.url, "ANCHORS_CONFIG": "anchors.toml"}
        self.daemon = Daemon(self.folder, self.slack.environment | named)

    def talk(self, chat):
        """At a fixed pace, whether or not the daemon keeps up. Each channel has its own stretch."""
        began, length = time.perf_counter(), len(chat) // CHANNELS
        for number in range(self.options.events):
            time.sleep(max(0, began + number / self.options.rate - time.perf_counter()))
            turn, channel = divmod(number, CHANNELS)
            speaker, text = chat[channel * length + turn]
            if is_planted := self.chance.random() < self.options.planted:
                text = self.chance.choice(PLANTED)
            user = self.people[sum(speaker.encode()) % PEOPLE]
            self.sent.append(said := self.slack.say(self.channels[channel], text, user))
            if is_planted:
                self.planted.append(said)
        print(f"sent {len(self.sent) / (time.perf_counter() - began):.1f} a second")
        self.done.set()

    def ask(self):
        while not self.done.wait(COMMAND_SECONDS):
            number = self.chance.randint(1, self.options.in_force)
            text = self.chance.choice(("status", f"confirm {number}"))
            asked = self.slack.command(text, self.chance.choice(self.people))
            self.commands[text.split()[0]].append(asked)

    def disturb(self):
        for share in KILLS:
            eventually(lambda at=share * self.options.events: len(self.sent) >= at, NEVER)
            connections, began = self.slack.sockets.connections_made, time.perf_counter()
            if self.postgres and share == KILLS[-1]:
                victim, before = "PostgreSQL", self.daemon.log.count("caught up")
                self.postgres.kill()
                self.postgres.start()
            else:
                victim, before = "the daemon", 0
                self.daemon.kill()
                # Before another starts, whose catching up would hide a loss.
                print(f"{self.daemon.log}as the dead daemon left it: {self.count_planted()}")
                self.start()
            self.slack.wait_until_connected(times=connections + 1, seconds=PATIENCE_SECONDS)
            self.outages.append((began, time.perf_counter()))
            print(f"killed {victim}: connected again in {time.perf_counter() - began:.1f} s")
            patience = PATIENCE_SECONDS + self.options.events / self.options.rate
            eventually(lambda n=before: self.daemon.log.count("caught up") > n, patience)
            self.recoveries.append((began, time.perf_counter()))
            print(f"caught up {time.perf_counter() - began:.0f} s after the kill")

    def look(self):
        """When each decision shows in the store. An overloaded daemon acknowledges before that."""
        last = self.options.stored
        query = select(intents.c.id, intents.c.message_id).order_by(intents.c.id)
        while not self.settled.wait(LOOK_SECONDS):
            with suppress(StoreError), self.store.database.reading() as connection:
                for id, ts in connection.execute(query.where(intents.c.id > last)).all():
                    self.seen_at.setdefault(ts, time.perf_counter())
                    last = id

    def lag(self, deliveries):
        return percentiles(self.seen_at.get(each.ts, NEVER) - each.sent_at for each in deliveries)

    def watch(self):
        size = self.options.events // PERIODS
        for end in range(size, self.options.events + 1, size):
            usage = "killed"
            with suppress(psutil.NoSuchProcess):
                usage = self.usage_until(end, size)
            answered = [each for each in self.while_up(self.sent[end - size : end]) if each.latency]
            asked = self.while_up(self.commands["status"][-25:-1])
            print(
                f"{end:7} | so far answered {spread(answered)} | {usage} | "
                f"status {spread(asked)} | machine's load {psutil.getloadavg()[0]:.1f}"
            )

    def usage_until(self, end, size):
        try:
            process = psutil.Process(self.daemon.process.pid)
            before = sum(process.cpu_times())
        finally:
            while len(self.sent) < end:
                time.sleep(0.2)
        return (
            f"{1000 * (sum(process.cpu_times()) - before) / size:.1f} ms CPU each, "
            f"{process.memory_info().rss / 1e6:.0f} MB, {process.num_threads()} threads, "
            f"{process.num_fds()} files"
        )

    def while_up(self, deliveries):
        """Without those that were under way at a kill, or sent before the next connection."""
        return [each for each in deliveries if each.sent_at and not self.met_outage(each)]

    def while_calm(self, deliveries):
        """Nor those sent while it was catching up."""
        return [
            each
            for each in self.while_up(deliveries)
            if not any(start < each.sent_at < end for start, end in self.recoveries)
        ]

    def met_outage(self, delivery):
        # One that was never answered counts as an outage's only if sent in the second before it.
        ended = delivery.sent_at + min(delivery.latency or NEVER, 1)
        return any(delivery.sent_at < end and ended > start for start, end in self.outages)

    def stored(self):
        columns = intents.c.message_id, intents.c.action, intents.c.subjects, intents.c.bound_keys
        with self.store.database.reading() as connection:
            query = select(*columns).where(intents.c.message_id.is_not(None))
            return [tuple(map(str, row)) for row in connection.execute(query)]

    def count_planted(self):
        wanted = [said.ts for said in list(self.planted) if said.acknowledged.is_set()]
        rows = Counter(row[0] for row in self.stored())
        lost, doubled = sum(not rows[ts] for ts in wanted), sum(rows[ts] > 1 for ts in wanted)
        return f"{len(wanted)} planted decisions acknowledged, {lost} lost, {doubled} doubled"

    def report(self):
        deadline = time.monotonic() + 2 * RETRY_SECONDS
        for said in self.sent:
            said.acknowledged.wait(deadline - time.monotonic())
        time.sleep(2 * LOOK_SECONDS)
        self.settled.set()
        print(f"{self.daemon.log}every event, {spread(self.sent)}")
        print(f"outside the outages, {spread(self.while_up(self.sent))}")
        print(f"and with no catching up, {spread(self.while_calm(self.sent))}")
        print(f"in the outages, {spread(filter(self.met_outage, self.sent))}")
        print(f"stored, outside the outages, {self.lag(self.while_up(self.planted))}")
        print(f"stored, in the outages, {self.lag(filter(self.met_outage, self.planted))}")
        again = sum(said.attempts > 1 for said in self.sent)
        print(f"{again} delivered again, {sum(not said.latency for said in self.sent)} unanswered")
        for name, asked in self.commands.items():
            up = self.while_up(asked)
            slow = sum((each.latency or NEVER) >= 0.2 for each in up)
            print(f"{name}, {spread(up)}; {slow} over 200 ms; {len(asked) - len(up)} in outages")
            print(f"  with no catching up, {spread(self.while_calm(asked))}")
            openings = Counter(shown(each.answers[0])[:9] for each in up if each.answers)
            print(f"  answers begin {openings.most_common(3)}")
        rows = self.stored()
        print(f"of {len(self.planted)} sent, {self.count_planted()}")
        print(f"{len(rows)} intents in all, {len(rows) - len(set(rows))} doubled")
        print(f"calls to Slack: {dict(self.slack.calls)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--events", type=int, default=200_000)
    parser.add_argument("--rate", type=float, default=100, help="messages a second")
    parser.add_argument("--planted", type=float, default=0.02, help="share of known decisions")
    parser.add_argument("--stored", type=int, default=100_000, help="intents to start with")
    parser.add_argument("--in-force", type=int, default=1_000, help="how many of those are")
    options = parser.parse_args()
    chat = real_chat(options.clones, options.events + CHANNELS)
    mean = sum(len(text) for _, text in chat) / len(chat)
    print(f"{len(set(chat))} distinct lines, of {mean:.0f} characters on average")
    with ExitStack() as stack:
        run = Run(stack, options)
        # This process's pauses would be counted against the daemon.
        gc.disable()
        threads = stack.enter_context(ThreadPoolExecutor(4))
        stack.callback(run.settled.set)
        beside = [threads.submit(work) for work in (run.look, run.ask, run.disturb, run.watch)]
        run.talk(chat)
        wait(beside[1:])
        run.report()
        for each in beside:
            each.result()


if __name__ == "__main__":
    main()
