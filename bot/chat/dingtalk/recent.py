"""The ids of the latest messages, so that one heard twice is answered once."""

import threading
from collections import OrderedDict

# DingTalk redelivers within minutes, if at all.
MAX_REMEMBERED = 5_000


class Recent:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keys: OrderedDict[tuple[str, str], None] = OrderedDict()

    def __contains__(self, key: tuple[str, str]) -> bool:
        return key in self._keys

    def add(self, key: tuple[str, str]) -> bool:
        """False if it was there already."""
        with self._lock:
            is_new = key not in self._keys
            self._keys[key] = None
            if len(self._keys) > MAX_REMEMBERED:
                self._keys.popitem(last=False)
            return is_new
