"""The product's story on a scratch repository, through the real pipeline."""

import os
import re
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from bot.services.chat.caller import local_channel, operator
from bot.services.chat.capture import Capture
from bot.services.chat.catalog import Catalog
from bot.services.chat.events import Message
from bot.services.chat.status import status_report
from bot.services.chat.status_query import StatusQuery
from bot.services.code.context import PackRequest, compress
from bot.services.code.verification import VerifyRequest, verify
from bot.services.digest.destinations import audiences
from bot.services.digest.gathering import gather
from bot.services.digest.writing import DigestWriter
from bot.services.organizations import Watchlist
from bot.services.reports.report import plain_text
from bot.services.repositories import SQLITE, STORE_FILE, locate
from bot.services.sync.job import Sync
from bot.settings import DigestSettings, RepositorySettings, Settings
from intents.git import git_bytes
from intents.model import CHAT_LIFETIME, Pointer, utc_now
from intents.store.store import Store

BRANCH, LATER_BRANCH = "feat/session", "chore/tidy"

# The user's own git settings may sign commits or run hooks.
_PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_IDENTITY = ("-c", "user.name=demo", "-c", "user.email=demo@example.com")


@dataclass(frozen=True)
class Scene:
    heading: str
    body: str


@dataclass
class _Clock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now


class _Repository:
    def __init__(self, root: Path, clock: _Clock) -> None:
        self.root, self.clock = root, clock
        root.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments: str) -> None:
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.clock().isoformat())
        git_bytes(self.root, *_IDENTITY, *arguments, environment=_PLAIN_GIT | dates)

    def commit(self, subject: str, files: Mapping[str, str]) -> None:
        for name, content in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(content, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--message", subject)

    def with_pool(self, size: int) -> dict[str, str]:
        config = (self.root / "config.yaml").read_text(encoding="utf-8")
        return {"config.yaml": re.sub(r"pool_size: \d+", f"pool_size: {size}", config)}


def tell_story() -> Iterator[Scene]:
    story = tomllib.loads(Path(__file__).with_name("demo_story.toml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory(prefix="anchors-demo-") as scratch:
        clock = _Clock(utc_now() - timedelta(days=10))
        repository = _Repository(Path(scratch).resolve() / "shop", clock)
        repository.commit("Initial commit", story["main"])
        clock.now += timedelta(days=10)
        # Constructed, not loaded, so that no variable can point the demo at a real store.
        entry = RepositorySettings(path=repository.root)
        settings = Settings.model_construct(repositories=(entry,))
        data = repository.root / ".git" / "anchors"
        watched = locate(entry, repository.root, data, None)
        with closing(Store(f"{SQLITE}{data / STORE_FILE}")) as store:
            store.team.register_repository(watched.name, watched.remote)
            sync = Sync(settings, None, Watchlist([watched], (), data, list), store, clock)
            sync.run()
            catalog = Catalog(settings, None, [watched], store, clock)
            catalog.refresh()
            yield _conversation(store, clock, catalog, story["chat"])
            yield _search_for_text(repository.root, story["chat"])
            yield from _first_day(store, settings.digest, catalog, repository, story["branch"])
            yield from _next_day(store, sync, catalog, repository)


def _conversation(store: Store, clock: _Clock, catalog: Catalog, chat: list[str]) -> Scene:
    capture, heard = Capture(store, clock, catalog), []
    for number, text in enumerate(chat):
        pointer = Pointer(channel=local_channel("infra"), message=str(number))
        change = capture.handle(Message(pointer=pointer, text=text, sent_at=clock.now))
        found = ", ".join(f"{intent.tag}, bound to {intent.keys[0]}" for intent in change.added)
        heard.append(f"> {text}\n    {found or 'no decision'}")
    return Scene("The team talks in #infra", "\n".join(heard))


def _first_day(
    store: Store,
    schedule: DigestSettings,
    catalog: Catalog,
    repository: _Repository,
    work: Mapping[str, str],
) -> Iterator[Scene]:
    clock = repository.clock
    clock.now += timedelta(minutes=20)
    yield Scene("/anchors status, 20 minutes later", _status(store, catalog, clock.now))

    repository.git("switch", "--create", BRANCH)
    repository.commit("Refactor the session store", work)
    heading = f"anchors compress: an agent on a new branch, {BRANCH}, is told"
    yield Scene(heading, _pack(store, repository))
    digest = gather(store, catalog, audiences(schedule, store)[0], clock.now)
    report = DigestWriter(digest, catalog, "en", clock.now).report()
    yield Scene("That night's digest: no commit has recorded it", plain_text(report))


def _next_day(
    store: Store, sync: Sync, catalog: Catalog, repository: _Repository
) -> Iterator[Scene]:
    repository.clock.now += timedelta(hours=12)
    repository.commit("update config", repository.with_pool(50))
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "--no-edit", BRANCH)
    sync.run()
    heading = 'A commit that says only "update config" raises the pool, and is merged'
    yield Scene(heading, _status(store, catalog, repository.clock.now))

    repository.clock.now += CHAT_LIFETIME
    repository.git("switch", "--create", LATER_BRANCH)
    repository.commit("Tidy up", repository.with_pool(10))
    now = repository.clock.now
    briefing = store.queries.briefing(repository.root.name, LATER_BRANCH, now)
    findings = verify(VerifyRequest(repository.root), briefing.intents, now)
    lines = (
        f"{each.status} {each.file}:{each.line}: {each.evidence}\n    {each.fix}"
        for each in findings
        if each.file
    )
    heading = f"anchors verify: a day later, an agent on {LATER_BRANCH} lowers it again"
    yield Scene(heading, "\n".join(lines))


def _status(store: Store, catalog: Catalog, now: datetime) -> str:
    return plain_text(status_report(store, catalog.known.places, operator(), StatusQuery(), now))


def _pack(store: Store, repository: _Repository) -> str:
    now = repository.clock.now
    briefing = store.queries.briefing(repository.root.name, BRANCH, now)
    pack = compress(PackRequest(repository.root, format="markdown"), now, briefing)
    return f"{pack.text}\n({pack.tokens} tokens)"


def _search_for_text(root: Path, chat: list[str]) -> Scene:
    contents = [path.read_bytes() for path in root.rglob("*") if path.is_file()]
    holding = sum(any(text.encode() in content for text in chat) for content in contents)
    return Scene(
        "Where is the chat?",
        f"Files searched, the store and its log among them: {len(contents)}. "
        f"Files that hold a message: {holding}.",
    )
