"""The real daemon under load from a loopback Slack, over a store that is already large.

python -m tests.benchmarks.daemon_load REPOSITORY [--events N] [--rate N] [--store URL] ...

The repository is only read. Give --store an empty PostgreSQL database to use that.
"""

import argparse
import gc
import random
import statistics
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import httpx
import psutil

from intents.model import Action, Channel, Decision, Source, State, chat_intent, utc_now
from intents.store.rows import to_values
from intents.store.schema import intents
from intents.store.store import Store
from intents.store.tokens import Grant, Tokens
from intents.vocabulary.lexicon import shipped_terms
from tests.daemon import Daemon
from tests.fakes.slack import ALICE, BOB, FakeSlack

PHRASES = Path(__file__).with_name("chat") / "model_written"
PERIODS = 10
# Slack's cap on events, a second. The same talk at this pace is what the load is compared with.
CALM_RATE, CALM_EVENTS = 30_000 / 3_600, 100
QUESTIONS = 20
ACTIONS = (Action.INCREASE, Action.DECREASE, Action.UPGRADE, Action.ENABLE, Action.REMOVE)


def read_phrases():
    """Decisions, and other talk."""
    rows = [
        line.split("\t")[:2]
        for path in sorted(PHRASES.glob("*-tuning.tsv"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if "\t" in line
    ]
    decisions = [text for label, text in rows if label != "none"]
    return decisions, [text for label, text in rows if label == "none"]


def fill(store, channel, count, in_force, chance):
    """Those not in force are half archived commits, half chat that expired this week."""
    now, terms = utc_now(), [term.name for term in shipped_terms()]

    def row(number):
        hours = chance.uniform(1, 20) if number < in_force else chance.uniform(25, 160)
        decision = Decision(chance.choice(ACTIONS), tuple(chance.sample(terms, 2)))
        at = now - timedelta(hours=hours)
        intent = chat_intent(decision, at, repository="shop", channel=channel)
        if number >= in_force and number % 2:
            old = {
                "source": Source.COMMIT,
                "state": State.ARCHIVED,
                "branch": f"work-{number % 999}",
            }
            intent = replace(intent, channel=None, **old)
        return to_values(intent) | {"message_key": f"{number:032x}"}

    store.channels.save(channel, watched=True)
    with store.database.writing() as connection:
        for start in range(0, count, 5_000):
            connection.execute(
                intents.insert(), [*map(row, range(start, min(start + 5_000, count)))]
            )


def milliseconds(seconds, percentile):
    return 1000 * sorted(seconds)[min(len(seconds) - 1, len(seconds) * percentile // 100)]


def time_questions(name, ask, process):
    waits, before = [], sum(process.cpu_times()[:2])
    for _ in range(QUESTIONS):
        began = time.perf_counter()
        ask()
        waits.append(time.perf_counter() - began)
    spent = 1000 * (sum(process.cpu_times()[:2]) - before) / QUESTIONS
    print(
        f"{name}: median {1000 * statistics.median(waits):.0f} ms, "
        f"slowest {1000 * max(waits):.0f} ms, daemon's CPU {spent:.0f} ms each"
    )


def talk(slack, channel, count, rate, share, chance):
    """Send at a fixed pace, whether or not the daemon keeps up, and return each wait."""
    decisions, others = read_phrases()
    sent, began = [], time.perf_counter()
    for number in range(count):
        time.sleep(max(0, began + number / rate - time.perf_counter()))
        text = chance.choice(decisions if chance.random() < share else others)
        sent.append(slack.say(channel, text, chance.choice((ALICE, BOB))))
    sent[-1].acknowledged.wait(30)
    return [said.latency or float("inf") for said in sent]


def load(slack, channel, daemon, options, chance):
    process, acknowledgements = psutil.Process(daemon.process.pid), []
    calm = talk(slack, channel, CALM_EVENTS, CALM_RATE, options.decisions, chance)
    print("  events   p50 ms   p99 ms  CPU ms/event   MB  threads  files  children")
    for _ in range(PERIODS):
        before = sum(process.cpu_times())
        count = options.events // PERIODS
        waits = talk(slack, channel, count, options.rate, options.decisions, chance)
        acknowledgements += waits
        spent = 1000 * (sum(process.cpu_times()) - before) / len(waits)
        samples = dict(line.rsplit(" ", 1) for line in daemon.get("/metrics").text.splitlines())
        print(
            f"{len(acknowledgements):8} {milliseconds(waits, 50):8.1f} "
            f"{milliseconds(waits, 99):8.1f} {spent:13.2f} "
            f"{process.memory_info().rss / 1e6:4.0f} {process.num_threads():8} "
            f"{float(samples['process_open_fds']):6.0f} {len(process.children()):9}",
            flush=True,
        )
        gc.collect()
    p99, calm_p99 = milliseconds(acknowledgements, 99), milliseconds(calm, 99)
    print(
        f"acknowledgement: p50 {milliseconds(acknowledgements, 50):.1f} ms, p99 {p99:.1f} ms "
        f"({p99 / calm_p99:.1f} times that at Slack's cap), "
        f"{acknowledgements.count(float('inf'))} unanswered; "
        f"{float(samples['anchors_chat_intents_total']):.0f} intents captured"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--store")
    parser.add_argument("--events", type=int, default=200_000)
    parser.add_argument("--rate", type=float, default=300, help="messages a second")
    parser.add_argument("--decisions", type=float, default=0.05, help="their share of messages")
    parser.add_argument("--stored", type=int, default=100_000, help="intents to start with")
    parser.add_argument("--in-force", type=int, default=1_000, help="how many of those are")
    options, chance = parser.parse_args(), random.Random(7)
    with tempfile.TemporaryDirectory() as folder, FakeSlack() as slack:
        channel = slack.add_channel("infra")
        url = options.store or f"sqlite:///{folder}/intents.db"
        with closing(Store(url, owns_schema=True)) as store:
            infra = Channel(platform="slack", id=channel, name="infra")
            fill(store, infra, options.stored, options.in_force, chance)
            token = Tokens(store.database).create(Grant("benchmark", (), utc_now()))
        Path(folder, "anchors.toml").write_text(
            f'[[repositories]]\nname = "shop"\nurl = "file://{options.repository.resolve()}"\n'
        )
        named = {"ANCHORS_STORE": url, "ANCHORS_CONFIG": "anchors.toml"}
        # This process's pauses would be counted against the daemon.
        gc.disable()
        with (
            Daemon(folder, slack.environment | named) as daemon,
            httpx.Client(base_url=daemon.url, headers={"Authorization": f"Bearer {token}"}) as api,
        ):
            daemon.wait_for_log("caught up with Slack")
            daemon.eventually(lambda: 'task="sync"' in api.get("/metrics").text)
            process = psutil.Process(daemon.process.pid)
            time_questions("status", lambda: slack.command("status").answer(60), process)
            briefing = "/v1/briefing?repository=shop"
            time_questions("API", lambda: api.get(briefing).raise_for_status(), process)
            if options.events:
                load(slack, channel, daemon, options, chance)
                time_questions("status", lambda: slack.command("status").answer(60), process)
            print(daemon.log, end="")


if __name__ == "__main__":
    main()
