"""Remembers which branches each recent thread has mentioned: bounded, and known names only."""

from collections import OrderedDict
from collections.abc import Sequence

from intents.attribution.mention import Mention, MentionKind
from intents.model import Pointer

MAX_THREADS = 2_000
MAX_MESSAGES_IN_THREAD = 10
MAX_MENTIONS_IN_MESSAGE = 5


class ThreadMemory:
    def __init__(self) -> None:
        self._threads: OrderedDict[tuple[str, str], dict[str, list[Mention]]] = OrderedDict()

    def remember(self, pointer: Pointer, mentions: Sequence[Mention]) -> None:
        """Replaces what an earlier version of the message mentioned."""
        key = (pointer.channel.key, pointer.thread or pointer.message)
        places = [mention for mention in mentions if mention.kind is not MentionKind.REPOSITORY]
        if not places:
            self._threads.get(key, {}).pop(pointer.message, None)
            return
        messages = self._threads.setdefault(key, {})
        if pointer.message in messages or len(messages) < MAX_MESSAGES_IN_THREAD:
            messages[pointer.message] = places[:MAX_MENTIONS_IN_MESSAGE]
        self._threads.move_to_end(key)
        if len(self._threads) > MAX_THREADS:
            self._threads.popitem(last=False)

    def around(self, pointer: Pointer) -> list[Mention]:
        """What the other messages of a reply's thread mentioned."""
        messages = self._threads.get((pointer.channel.key, pointer.thread or ""), {})
        others = (mentions for message, mentions in messages.items() if message != pointer.message)
        return [mention for mentions in others for mention in mentions]
