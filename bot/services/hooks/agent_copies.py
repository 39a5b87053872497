"""Erases what agents' hooks have copied from the store, once the store has erased it."""

from collections.abc import Callable, Collection
from pathlib import Path

from bot.services.hooks.agent_memory import forget_tags
from bot.services.hooks.checkout import AGENTS_FOLDER
from intents.errors import AnchorsError


def erase_agent_copies(data_directory: Path, stored_tags: Callable[[], Collection[str]]) -> None:
    """`stored_tags` is called only if a session holds any."""
    folder = data_directory / AGENTS_FOLDER
    try:
        # Version 0.1 held a whole briefing here.
        for file in folder.glob("briefing-*"):
            file.unlink(missing_ok=True)
        forget_tags(folder, stored_tags)
    except OSError as error:
        raise AnchorsError(f"copies of tags remain in {folder}: {error.strerror}") from None
