"""Chooses what of a channel's history goes to the model, which is too slow for a whole day."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.services.chat.events import Message, ThumbsUp
from intents.detect.conversation import MAX_TURNS, TURNS_FOR_AGREEMENT

# A message, and the thumbs-up that it has.
Said = tuple[Message, list[ThumbsUp]]


def worth_reading(
    history: Sequence[Said], read_until: datetime | None, live_from: datetime
) -> list[Said]:
    """What may have been missed, with what it answers and what answers it. Oldest first."""
    ordered = sorted(history, key=lambda said: said[0].sent_at)
    if read_until is None:
        return ordered
    first = sum(message.sent_at < read_until for message, _ in ordered)
    last = max(first, sum(message.sent_at < live_from for message, _ in ordered))
    wanted = set(range(max(0, first - MAX_TURNS), min(last + MAX_TURNS, len(ordered))))
    wanted.update(
        at
        for at, (message, thumbs) in enumerate(ordered)
        # History does not say when a thumbs-up was given.
        if thumbs or (message.edited_at and message.edited_at >= read_until)
    )
    context = {at - back for at in wanted for back in range(TURNS_FOR_AGREEMENT + 1)}
    threads = {ordered[at][0].pointer.thread for at in wanted}
    return [
        (replace(message, is_only_context=at not in wanted), thumbs)
        for at, (message, thumbs) in enumerate(ordered)
        if at in context or (message.pointer.thread or message.pointer.message) in threads
    ]
