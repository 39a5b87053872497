"""Bindings the other way round: from a place in the code to the tags that concern it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from intents.model import Source

if TYPE_CHECKING:
    from anchors.pack.binding import Binding, Place

MAX_TAGS_SHOWN = 2
MAX_PULLED_FILES = 6


class Tags:
    def __init__(self, bindings: Sequence["Binding"] = ()) -> None:
        self._bindings = bindings
        self._by_place: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._by_file: dict[str, list[str]] = defaultdict(list)
        for binding in bindings:
            for place in binding.places:
                self._by_place[place].append(binding.intent.tag)
            for path in binding.files:
                self._by_file[path].append(binding.intent.tag)

    def of_file(self, path: str) -> tuple[str, ...]:
        return tuple(self._by_file.get(path, ()))[:MAX_TAGS_SHOWN]

    def of_symbol(self, path: str, name: str) -> tuple[str, ...]:
        """For no name, the file's."""
        found = self._by_place.get((path, name), ()) if name else self.of_file(path)
        return tuple(found)[:MAX_TAGS_SHOWN]

    def ranked_places(self) -> list[tuple[int, "Place"]]:
        """Where the decisions that git does not show yet would land, each one's best first."""
        pulling = [b for b in self._bindings if b.intent.source in (Source.CHAT, Source.REVIEW)]
        turns = [(turn, place) for b in pulling if b.files for turn, place in enumerate(b.places)]
        turns.sort(key=lambda pair: pair[0])
        return list(enumerate(dict.fromkeys(place for _, place in turns)))

    def pulled_files(self) -> list[str]:
        paths = dict.fromkeys(place.path for _, place in self.ranked_places())
        return list(paths)[:MAX_PULLED_FILES]
