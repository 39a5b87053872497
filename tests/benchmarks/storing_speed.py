"""What it costs to store decisions that share words, a day and a branch, as their number grows.

python -m tests.benchmarks.storing_speed [STORE_URL]
"""

import sys
import time
from itertools import product
from string import ascii_lowercase
from tempfile import TemporaryDirectory

from intents.model import Action, Decision, chat_intent, utc_now
from intents.store.store import Store

SIZES = (100, 1_000, 10_000)


def cost_of_each(store, count):
    services = ("".join(letters) for letters in product(ascii_lowercase, repeat=3))
    now, started = utc_now(), time.process_time()
    with store.database.writing():
        for _, service in zip(range(count), services, strict=False):
            decision = Decision(Action.INCREASE, (f"{service}{count}", "redis", "pool"))
            store.corrections.add(chat_intent(decision, now, repository="shop", branch="a"), now)
    return (time.process_time() - started) / count


def main():
    with TemporaryDirectory() as scratch:
        url = sys.argv[1] if sys.argv[1:] else f"sqlite:///{scratch}/intents.db"
        store = Store(url, owns_schema=True)
        cost_of_each(store, 10)
        costs = [cost_of_each(store, count) for count in SIZES]
        store.close()
    for count, cost in zip(SIZES, costs, strict=True):
        print(
            f"{count:>6} decisions: {cost * 1000:.2f} ms each, {cost / costs[0]:.2f} of the first"
        )


if __name__ == "__main__":
    main()
