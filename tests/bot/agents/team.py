"""A team's store, opened for one change at a time, since hooks fork."""

from contextlib import closing
from dataclasses import replace

from intents.model import CHAT_LIFETIME, Action, BranchRule, Key, utc_now
from intents.store.store import Store
from tests.anchors.pack.shop import intent


def live(action, *subjects, key=None, **fields):
    """Decided just now, for the branch by name. `key` is `PATH::NAME`."""
    usual = {"decided_at": utc_now(), "expires_at": utc_now() + CHAT_LIFETIME}
    made = intent(Action(action), subjects, **usual | {"branch_rule": BranchRule.NAMED} | fields)
    keys = (Key(*key.split("::")),) if key else ()
    return replace(made, decision=replace(made.decision, keys=keys))


def change_store(repository, change):
    url = f"sqlite:///{repository.path / '.git' / 'anchors' / 'intents.db'}"
    with closing(Store(url, owns_schema=True)) as store:
        return change(store)


def decide(repository, *intents):
    """Returns the first, as stored."""

    def add(store):
        store.channels.save(intents[0].channel, watched=True)
        first, *_ = (store.corrections.add(i, i.decided_at) for i in intents)
        return first

    return change_store(repository, add)
