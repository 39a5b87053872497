"""What the load benchmarks feed in: real chat with known decisions in it, and a large store."""

from dataclasses import replace
from datetime import timedelta
from itertools import cycle, product

from intents.model import Action, Decision, Source, State, chat_intent, utc_now
from intents.store.rows import to_values
from intents.store.schema import intents
from intents.vocabulary.lexicon import shipped_terms
from tests.training.reader.sources import SOURCES

ACTIONS = (Action.INCREASE, Action.DECREASE, Action.UPGRADE, Action.ENABLE, Action.REMOVE)
_LIMITS = ("redis pool", "postgres timeout", "kafka retention", "nginx timeout", "worker count")
_PRODUCTS = ("redis", "postgres", "kafka", "nginx", "clickhouse", "memcached")
PLANTED = [
    *map("let's {0[0]} the {0[1]}".format, product(("raise", "lower"), _LIMITS)),
    *map("let's {0[0]} {0[1]}".format, product(("upgrade", "remove"), _PRODUCTS)),
]


def real_chat(clones, count):
    """The last `count` lines of the DuraSpace logs before 2018, as (speaker, text), in order."""
    source, days, lines = SOURCES["duraspace"], [], 0
    paths = source.git(clones, "ls-tree", "-r", "--name-only", source.commit, "original-logs")
    for path in reversed([path for path in paths.split() if path < "original-logs/2018"]):
        days.append(list(source.posts(clones, path).values()))
        if (lines := lines + len(days[-1])) >= count:
            break
    posts = cycle(post for day in reversed(days) for post in day)
    return [next(posts) for _ in range(count)]


def fill(store, channels, count, in_force, chance):
    """Those not in force are half archived commits, half chat that expired this week."""
    now, terms = utc_now(), [term.name for term in shipped_terms()]

    def row(number):
        hours = chance.uniform(1, 20) if number < in_force else chance.uniform(25, 160)
        decision = Decision(chance.choice(ACTIONS), tuple(chance.sample(terms, 2)))
        at = now - timedelta(hours=hours)
        intent = chat_intent(decision, at, repository="shop", channel=chance.choice(channels))
        if number >= in_force and number % 2:
            branch = f"work-{number % 999}"
            old = {"source": Source.COMMIT, "state": State.ARCHIVED, "branch": branch}
            intent = replace(intent, channel=None, **old)
        return to_values(intent) | {"message_key": f"{number:032x}"}

    for channel in channels:
        store.channels.save(channel, watched=True)
    with store.database.writing() as connection:
        for start in range(0, count, 5_000):
            rows = [*map(row, range(start, min(start + 5_000, count)))]
            connection.execute(intents.insert(), rows)
