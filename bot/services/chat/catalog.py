"""The known words and branches, read from git ahead of time so that capture never waits for it."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from tzlocal import get_localzone

from anchors.index.names import repository_names
from anchors.index.settings import SettingsReader
from bot.services.chat.listening import matches
from bot.services.code.indexing import read_index_settings
from bot.services.repositories import WatchedRepository
from bot.settings import Settings
from intents.attribution.mentions import MentionFinder
from intents.attribution.place import Activity, KnownRepository
from intents.attribution.rules import RECENT_ACTIVITY
from intents.detect.rules import KeywordRule
from intents.errors import AnchorsError, SettingsError
from intents.git import GitError, branch_name, default_branch_ref, git
from intents.history.branches import Branch, list_branches, touched_files
from intents.match.binding import bind_decision
from intents.match.key_index import KeyIndex
from intents.match.said import Said
from intents.match.subject import Names
from intents.model import Channel, Clock, Decision
from intents.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from intents.store.store import Store

# A branch made a moment before it is named in chat should be known, without a git call a message.
BRANCH_LIST_SECONDS = 0.5
MAX_ACTIVE_BRANCHES = 200

logger = logging.getLogger(__name__)

_names_at = lru_cache(maxsize=64)(repository_names)


@dataclass(frozen=True)
class Known:
    """One consistent view, replaced whole."""

    vocabulary: Vocabulary
    places: tuple[KnownRepository, ...]
    finder: MentionFinder = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "finder", MentionFinder(self.places, self.vocabulary))


class Catalog:
    def __init__(
        self,
        settings: Settings,
        config: Path | None,
        repositories: Sequence[WatchedRepository],
        store: "Store | None",
        clock: Clock,
        *,
        binds: bool = True,
    ) -> None:
        """Reading every key takes time, which a command that binds nothing can save."""
        self._settings, self._store, self._clock = settings, store, clock
        self.config, self._watched = config, repositories
        # Those that `known` is about. An organisation's come, go and are renamed.
        self.repositories = tuple(repositories)
        self._binds = binds
        self._readers: dict[Path, SettingsReader] = {}
        self._lock = threading.Lock()
        self._words_lock = threading.Lock()
        self._listed_at = 0.0
        self._names: dict[Path, frozenset[str]] = {}
        self._sources: object = None
        try:
            self.rules = [KeywordRule(rule.keywords, rule.tag) for rule in settings.rules]
            vocabulary = Vocabulary.load(settings.terms)
        except AnchorsError as error:
            raise SettingsError(f"terms or rules in {config}: {error}") from None
        # Outside any repository, `detect` still shows what a message would give.
        places = [KnownRepository(name=each.name, remote=each.remote) for each in self.repositories]
        self.known = Known(vocabulary, tuple(places or [KnownRepository(name="")]))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.known.vocabulary

    def vocabulary_for(self, repository: WatchedRepository) -> Vocabulary:
        """The words of this one repository, read now."""
        base = default_branch_ref(repository.directory)
        names = _names_at(repository.directory, _commit(repository, base)) if base else ()
        return Vocabulary.load(self._team_terms(), names)

    def bind(
        self, places: Sequence[KnownRepository], decision: Decision, said: Said
    ) -> dict[str, Decision]:
        """The decision in each of these repositories that has a key for it. Runs no git."""
        amounts, vocabulary = self._settings.amounts, self.vocabulary
        return {
            place.name: bound
            for place in places
            if place.keys
            and (
                bound := bind_decision(
                    decision, said, place.keys, vocabulary, amounts=amounts, repository=place.name
                )
            )
        }

    def mapped_to(self, channel: Channel | None) -> set[str]:
        """The repositories that a channel's decisions are about, unless they name another."""
        mapped = {
            each.name
            for each in self.repositories
            if not (channel and each.settings.channels)
            or matches(each.settings.channels, channel.id, channel.name)
        }
        return mapped if self.repositories or self._settings.repositories else {""}

    def zone_of(self, channel: Channel | None) -> tzinfo:
        """That of the channel's digest: its own, the team's or else the machine's."""
        digest = self._settings.digest
        own = (
            each.timezone
            for each in digest.destinations
            if channel and matches([each.channel], channel.id, channel.name)
        )
        name = next(own, None) or digest.timezone
        return ZoneInfo(name) if name else get_localzone()

    def refresh(self) -> None:
        """Read everything again. A repository that cannot be read keeps what it had."""
        self._follow()
        read = {each: place for each in self.repositories if (place := self._read(each))}
        with self._lock:
            # Not those that were renamed meanwhile.
            places = {each.name: read[each] for each in self.repositories if each in read}
            merged = tuple(places.get(place.name, place) for place in self.known.places)
            self.known = Known(self.vocabulary, merged)
            self._listed_at = 0.0
        self.refresh_words()

    def refresh_words(self) -> None:
        """Take in newly taught terms. Runs no git."""
        with self._words_lock:
            terms, names = sources = (self._team_terms(), dict(self._names))
            if sources != self._sources:
                vocabulary = Vocabulary.load(terms, frozenset().union(*names.values()))
                with self._lock:
                    self.known, self._sources = Known(vocabulary, self.known.places), sources

    def refresh_branches(self) -> None:
        """List the branches of local repositories again, unless that was just done."""
        self._follow()
        with self._lock:
            if time.monotonic() - self._listed_at < BRANCH_LIST_SECONDS:
                return
            local = {r.name: r.directory for r in self.repositories if r.settings.path}
            places = tuple(
                _with_branches(place, local[place.name]) if place.name in local else place
                for place in self.known.places
            )
            if places != self.known.places:
                self.known = Known(self.vocabulary, places)
            self._listed_at = time.monotonic()

    def _follow(self) -> None:
        """Take in the repositories' new names, with what was read under the old. Runs no git."""
        with self._lock:
            current = tuple(self._watched)
            if current == self.repositories:
                return
            by_name = {place.name: place for place in self.known.places}
            before = {each.directory: by_name[each.name] for each in self.repositories}
            unread = KnownRepository(name="")
            places = tuple(
                replace(before.pop(each.directory, unread), name=each.name, remote=each.remote)
                for each in current
            )
            self.known, self.repositories = Known(self.vocabulary, places), current
            for gone in before:
                self._names.pop(gone, None)
                self._readers.pop(gone, None)

    def _team_terms(self) -> dict[str, tuple[str, ...]]:
        taught = self._store.team.taught_terms() if self._store else ()
        return dict.fromkeys(taught, ()) | self._settings.terms

    def _read(self, repository: WatchedRepository) -> KnownRepository | None:
        if not repository.directory.exists():
            return None
        try:
            branches = list_branches(repository.directory)
            base = default_branch_ref(repository.directory)
            names, keys = self._names_and_keys(repository, base) if base else (frozenset(), None)
            activity = self._active(repository, branches, base) if base else {}
        except GitError as error:
            logger.warning("cannot read %s: %s", repository.name, error)
            return None
        self._names[repository.directory] = frozenset(names)
        return KnownRepository(
            name=repository.name,
            remote=repository.remote,
            branches=frozenset(branch.name for branch in branches),
            names=Names.of(names if len(self.repositories) > 1 else ()),
            keys=keys,
            pull_requests=self._pull_requests(repository),
            activity=activity,
        )

    def _names_and_keys(
        self, repository: WatchedRepository, base: str
    ) -> tuple[frozenset[str], KeyIndex | None]:
        commit = _commit(repository, base)
        if not self._binds:
            return _names_at(repository.directory, commit), None
        if repository.directory not in self._readers:
            settings = read_index_settings(self.config)
            self._readers[repository.directory] = SettingsReader(repository.directory, settings)
        reader = self._readers[repository.directory]
        return reader.names_at(commit), reader.index_at(commit)

    def _pull_requests(self, repository: WatchedRepository) -> dict[int, str]:
        if not self._store:
            return {}
        from intents.store.history import History

        return History(self._store.database).open_pull_requests(repository.name)

    def _active(
        self, repository: WatchedRepository, branches: list[Branch], base: str
    ) -> dict[str, Activity]:
        since = self._clock() - RECENT_ACTIVITY
        long_lived = (branch_name(base), *repository.settings.long_lived)
        recent = [
            branch
            for branch in branches
            if branch.committed_at > since
            and not any(fnmatchcase(branch.name, pattern) for pattern in long_lived)
        ]
        # With some left unread, "the only one that touches it" could not be told.
        if len(recent) > MAX_ACTIVE_BRANCHES:
            return {}
        base_commit = _commit(repository, base)
        return {
            branch.name: _activity(repository.directory, branch, base_commit) for branch in recent
        }


@lru_cache(maxsize=5 * MAX_ACTIVE_BRANCHES)
def _activity(directory: Path, branch: Branch, base_commit: str) -> Activity:
    return Activity(branch.committed_at, Names.of(touched_files(directory, branch, base_commit)))


def _commit(repository: WatchedRepository, ref: str) -> str:
    return git(repository.directory, "rev-parse", "--verify", ref)


def _with_branches(place: KnownRepository, directory: Path) -> KnownRepository:
    try:
        return replace(
            place, branches=frozenset(branch.name for branch in list_branches(directory))
        )
    except GitError:
        # `refresh` reports it; a message must not fail over it.
        return place
