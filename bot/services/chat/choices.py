"""Finds the keys, folders, names and branches that a person could give a decision."""

import hashlib
import heapq
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import starmap
from operator import itemgetter

from bot.services.chat.catalog import Catalog
from bot.services.reports.report import MAX_CHOICE_COMMAND_LENGTH, Button, Menu
from bot.services.reports.wording import Wording
from intents.attribution.place import KnownRepository
from intents.model import EVERYTHING, Key
from intents.placed import PlacedDecision

MAX_KEYS = 20
MAX_NAMES = 15
MAX_BRANCHES = 15
MAX_QUERY_CHARACTERS = 200
MAX_QUERY_WORDS = 8
# A key too long for a choice travels as its checksum.
ABRIDGED = re.compile(r"bind (\d{1,9}) ~[0-9a-f]{16}")

_WORD = re.compile(r"[^\W_]+")

_Rank = tuple[float, ...]


class Choices:
    def __init__(self, catalog: Catalog, placed: PlacedDecision, say: Wording) -> None:
        self._say = say
        self._placed = placed
        self._vocabulary = catalog.vocabulary
        reachable = {*placed.repositories, *catalog.mapped_to(placed.lead.channel)}
        self._repositories = [each for each in catalog.known.places if each.name in reachable]

    def keys(self, typed: str) -> list[Menu]:
        """By file. Until something is typed: the candidates, and keys with the decision's words."""
        words, own = _words(typed), self._placed.repositories
        # A key that several of its own repositories have is one choice, which keeps them all.
        found: dict[tuple[Key, str], tuple[_Rank, Key, list[str]]] = {}
        for repository in self._repositories:
            group = "" if repository.name in own else repository.name
            ranked = self._ranked(repository, words)
            best = heapq.nsmallest(MAX_KEYS, ranked, key=itemgetter(0)) if group else ranked
            for rank, key in best:
                found.setdefault((key, group), (rank, key, []))[2].append(repository.name)
        files: dict[str, list[Button]] = {}
        for _, key, names in heapq.nsmallest(MAX_KEYS, found.values(), key=itemgetter(0)):
            (label, text), choice = self._labels(key), str(key)
            if len(self._repositories) > 1:
                label = f"{', '.join(names)}: {label}"
                choice = f"{names[0]}:{choice}" if len(names) == 1 else choice
            files.setdefault(label, []).append(Button(text, self._binding(choice)))
        none = Button(self._say("no_key_choice"), self._binding("none"))
        menus = [Menu(label, tuple(buttons)) for label, buttons in files.items()]
        return [*menus, Menu(self._say("none_of_these"), (none,))]

    def in_full(self, abridged: str) -> str:
        """As it was, if its key is gone."""
        for repository in self._repositories:
            for key in starmap(Key, self._offered(repository)):
                for choice in (str(key), f"{repository.name}:{key}"):
                    if self._binding(choice) == abridged:
                        return f"bind {self._placed.id} {choice}"
        return abridged

    def names(self, typed: str) -> list[Menu]:
        """Each choice is the tag that it would give. The last word may be half typed."""
        words, vocabulary = _words(typed), self._vocabulary
        before = vocabulary.terms_in(" ".join(words[:-1]))
        endings = vocabulary.terms_starting(words[-1])[:MAX_NAMES] if words else []
        found = [vocabulary.terms_in(" ".join(words)), *((*before, each) for each in endings)]
        decision, number = self._placed.lead.decision, self._placed.id
        buttons = tuple(
            Button(replace(decision, subjects=terms).tag, f"name {number} {' '.join(terms)}")
            for terms in dict.fromkeys(tuple(dict.fromkeys(each)) for each in found if each)
        )
        return [Menu(self._say("known_words"), buttons)]

    def branches(self, typed: str) -> list[Menu]:
        """Those of its own repositories first, and of those the last worked on."""
        words, placed = _words(typed), self._placed
        current = {each.branch for each in placed.places}
        ranked = sorted(
            (
                repository.name not in placed.repositories,
                -active.committed_at.timestamp()
                if (active := repository.activity.get(name))
                else 0,
                name,
            )
            for repository in self._repositories
            if words or repository.name in placed.repositories
            for name in repository.branches
            if current != {name} and _count(words, name.lower()) == len(words)
        )
        names = list(dict.fromkeys(name for *_, name in ranked))[:MAX_BRANCHES]
        choices = tuple(Button(name, f"move {placed.id} {name}") for name in names)
        none = (Button(self._say("no_branch"), f"move {placed.id} none"),) * any(current)
        return [Menu(self._say("branches"), choices), Menu(self._say("none_of_these"), none)]

    def _ranked(self, repository: KnownRepository, words: list[str]) -> Iterator[tuple[_Rank, Key]]:
        """Names alone are searched: a match on a value would tell that a guess was right."""
        if (index := repository.keys) is None:
            return
        is_own = repository.name in self._placed.repositories
        candidates = self._placed.candidates if is_own else ()
        numbers = {(key.path, key.name): n for n, key in enumerate(candidates)}
        decided = self._placed.lead.decision.words
        for path, name in self._offered(repository):
            folded = (path if name == "*" else name).lower()
            whole = f"{repository.name} {path} {name}".lower()
            if _count(words, whole) < len(words):
                continue
            number, related = numbers.get((path, name), len(numbers)), _count(decided, folded)
            if words or related or number < len(numbers) or (is_own and path == EVERYTHING.path):
                closeness = (-_count(words, folded), number if is_own else MAX_KEYS, -related)
                yield (*closeness, -index.weights.get(path, 1), len(folded)), Key(path, name)

    def _offered(self, repository: KnownRepository) -> Iterator[tuple[str, str]]:
        """Each path and name that `bind` would take."""
        if (index := repository.keys) is None:
            return
        if self._placed.lead.decision.forbids_changes:
            yield from ((area.path, area.name) for area in index.areas.listed())
        yield from ((setting.path, setting.entry.key) for setting in index.settings)

    def _labels(self, key: Key) -> tuple[str, str]:
        """Of its group, and its own."""
        if key.name != "*":
            return key.path, key.name
        return self._say("folders"), self._say(
            "whole_repository"
        ) if key == EVERYTHING else key.path

    def _binding(self, choice: str) -> str:
        command = f"bind {self._placed.id} {choice}"
        if len(command) <= MAX_CHOICE_COMMAND_LENGTH:
            return command
        checksum = hashlib.sha256(choice.encode(errors="replace")).hexdigest()
        return f"bind {self._placed.id} ~{checksum[:16]}"


def _count(words: Collection[str], text: str) -> int:
    return sum(map(text.__contains__, words))


def _words(typed: str) -> list[str]:
    return _WORD.findall(typed[:MAX_QUERY_CHARACTERS].lower())[:MAX_QUERY_WORDS]
