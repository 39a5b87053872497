"""Follows a mirrored repository whose new address gives it another name."""

from collections.abc import Sequence

from bot.services.repositories import WatchedRepository
from intents.history.branches import holds_commit
from intents.store.health import repository_component
from intents.store.history import History
from intents.store.store import Store


def follow_rename(
    store: Store, repository: WatchedRepository, watched: Sequence[WatchedRepository]
) -> list[str]:
    """Before a first sync: take over from the unlisted repository that had this history.

    Returns what to tell the user.
    """
    history = History(store.database)
    unlisted = store.team.repositories().keys() - {each.name for each in watched}
    alike = [
        name
        for name in sorted(unlisted)
        if holds_commit(
            repository.directory,
            [each.branch.tip for each in history.memory(name).branches.values()],
        )
    ]
    # A checkout may be a fork, that shares a store with its original.
    if len(alike) == 1 and repository.settings.url:
        store.following.rename(alike[0], repository.name)
        store.health.forget(repository_component(alike[0]))
        return [f"it was called {alike[0]}, and keeps its intents"]
    return [
        f'the store has the same history as {name}; for those intents, set name = "{name}"'
        for name in alike
    ]
