"""What status costs after a week of chat about 25 repositories with 500 branches.

python -m tests.benchmarks.status_speed [STORE_URL]
"""

import random
import sys
import time
from dataclasses import replace
from datetime import timedelta
from itertools import product
from statistics import median
from tempfile import TemporaryDirectory

from bot.services.chat.caller import Caller
from bot.services.chat.status import status_report
from bot.services.chat.status_query import StatusQuery
from intents.attribution.place import KnownRepository
from intents.model import Action, Channel, Decision, Key, Source, State, chat_intent, utc_now
from intents.store.rows import to_values
from intents.store.schema import intents
from intents.store.store import Store

DECISIONS = 7 * 60
COMMITS_A_BRANCH = 10
RUNS = 9
BRANCHES = [f"feat/work-{number}" for number in range(20)]
PLACES = [KnownRepository(name=f"service-{n}", branches=frozenset(BRANCHES)) for n in range(25)]
CHANNELS = [Channel(platform="slack", id=f"C{n}", name=f"team-{n}") for n in range(6)]
THINGS = "redis kafka postgres nginx mysql vault envoy celery sentry consul grafana rabbitmq"
MEASURES = "pool timeout replicas memory retries workers ttl partitions cpu connections"
QUERIES = {
    "status": StatusQuery(),
    "one repository": StatusQuery(repository="service-3"),
    "one channel": StatusQuery(channel="team-1"),
    "one branch": StatusQuery(branch="feat/work-1"),
    "page 3": StatusQuery(page=3),
}


def some_decision(chance):
    subjects = chance.choice(THINGS.split()), chance.choice(MEASURES.split())
    action = chance.choice((Action.INCREASE, Action.DECREASE))
    return Decision(action, subjects, keys=(Key("values.yaml", ".".join(subjects)),))


def fill(store, now):
    """A third of the decisions have no key and reach every repository. A tenth are kept."""
    chance = random.Random(0)
    for number in range(DECISIONS):
        at = now - timedelta(days=7) * (1 - number / DECISIONS)
        spread, channel = chance.choice((1, 3, len(PLACES))), chance.choice(CHANNELS)
        decision, shared_id = some_decision(chance), None
        decision = replace(decision, keys=()) if spread == len(PLACES) else decision
        for place in chance.sample(PLACES, spread):
            said = chat_intent(decision, at, repository=place.name, channel=channel)
            stored = store.corrections.add(replace(said, id=shared_id), at)
            shared_id = stored.id
            if number % 10 == 0:
                store.corrections.keep(stored, at, standing=False)
    commits = []
    for place, branch, _ in product(PLACES, BRANCHES, range(COMMITS_A_BRANCH)):
        at, change = now - timedelta(days=7) * chance.random(), some_decision(chance)
        made = chat_intent(replace(change, keys=()), at, repository=place.name, branch=branch)
        made = replace(made, source=Source.COMMIT, state=State.RECORDED, expires_at=None)
        commits.append(to_values(replace(made, effects=(change,), ref=f"{len(commits):040x}")))
    with store.database.writing() as connection:
        connection.execute(intents.insert(), commits)


def main():
    now = utc_now()
    caller = Caller(platform="slack", user="U1", channels=frozenset(c.key for c in CHANNELS))
    with TemporaryDirectory() as scratch:
        url = sys.argv[1] if sys.argv[1:] else f"sqlite:///{scratch}/intents.db"
        store = Store(url, owns_schema=True)
        with store.database.writing():
            fill(store, now)
        for name, query in QUERIES.items():
            costs = []
            for _ in range(RUNS):
                wall, cpu = time.perf_counter(), time.process_time()
                status_report(store, PLACES, caller, query, now)
                costs.append((time.perf_counter() - wall, time.process_time() - cpu))
            wall, cpu = (median(each) * 1000 for each in zip(*costs, strict=True))
            print(f"{name:>15}: {wall:.0f} ms, of which {cpu:.0f} ms on this process's CPU")
        store.close()


if __name__ == "__main__":
    main()
