"""For `anchors doctor`: tries to find the settings, store and repositories. Creates nothing."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

from bot.cli.connection_checks import connection_checks, expiring_tokens
from bot.cli.marks import NextStep
from bot.config_file import ignored_notice
from bot.resources import Resources
from bot.services.chat.door import DoctorCheck
from bot.services.code.briefing import PATIENT_SECONDS, ask_daemon, is_remote
from bot.wiring import chat_checks
from intents.errors import AnchorsError, StoreError
from intents.git import git
from intents.model import RULES_FILE

_NO_CHAT = NextStep(
    "chat",
    ok=True,
    detail="no platform is set up yet; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN (docs/slack.md), "
    "or DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET (docs/dingtalk.md). "
    "If your team has a daemon, run `anchors connect URL`",
)
_NO_DAEMON = NextStep(
    "store",
    ok=True,
    detail=f"the small client has none, so only {RULES_FILE} is read here; "
    "`anchors connect URL` reads your team's daemon",
)


def all_checks(resources: Resources) -> Iterator[DoctorCheck]:
    yield _attempt("git", lambda: git(resources.directory, "--version"))
    if notice := ignored_notice(resources.config):
        yield DoctorCheck("trust", ok=False, detail=notice)
    yield from connection_checks(resources.place, resources.clock())
    try:
        is_laptop = is_remote(resources.store_url)
    except StoreError as error:
        yield DoctorCheck("store", ok=False, detail=str(error))
        return
    if is_laptop:
        # Chat and syncing are the daemon's, and the small client lacks their libraries.
        yield DoctorCheck("settings", ok=True, detail=str(resources.config or "the defaults"))
        yield _attempt("store", partial(_daemon, resources))
    elif not find_spec("sqlalchemy"):
        yield _NO_DAEMON
    else:
        yield from _local_checks(resources)
        yield from chat_checks(resources) or [_NO_CHAT]


def _local_checks(resources: Resources) -> Iterator[DoctorCheck]:
    from bot.services.operations.api_access import list_tokens
    from bot.services.sync.access import Keyring
    from bot.services.sync.checks import check_organization, check_repository

    settings = _attempt("settings", partial(_settings, resources))
    store = _attempt("store", partial(_store, resources))
    yield from (settings, store)
    if not settings.ok:
        return
    watchlist = resources.repositories
    if not (watchlist or watchlist.organizations):
        fix = "run this in a git repository, or list [[repositories]] in anchors.toml"
        yield DoctorCheck("repositories", ok=False, detail=f"none; {fix}")
    tools = Keyring(resources.clock), resources.directory, resources.clock
    for each in watchlist.organizations:
        check = partial(check_organization, each, watchlist, *tools)
        yield _attempt(f"organization {each.label}", check)
    for repository in watchlist.listed:
        check = partial(check_repository, repository, *tools)
        yield _attempt(f"repository {repository.name}", check)
    if store.ok and resources.has_database:
        yield from _last_syncs(resources)
        yield from expiring_tokens(list_tokens(resources.store), resources.clock())


def _attempt(subject: str, describe: Callable[[], str]) -> DoctorCheck:
    try:
        return DoctorCheck(subject, ok=True, detail=describe())
    except AnchorsError as error:
        return DoctorCheck(subject, ok=False, detail=str(error))


def _settings(resources: Resources) -> str:
    from bot.services.chat.catalog import Catalog

    # Building it checks the terms, rules and repository paths.
    Catalog(resources.settings, resources.config, resources.repositories, None, resources.clock)
    return str(resources.config or "the defaults; `anchors init` writes a file")


def _daemon(resources: Resources) -> str:
    name = resources.settings.repository
    ask_daemon(resources.store_url, resources.directory, name, None, PATIENT_SECONDS)
    return "the daemon's API accepts the token"


def _store(resources: Resources) -> str:
    if not resources.has_store:
        return f"{resources.store_url} will be created on first use"
    database = resources.store.database
    with database.writing():
        return f"{database.name} is up to date and writable"


def _last_syncs(resources: Resources) -> Iterator[DoctorCheck]:
    watchlist, failing = resources.repositories, resources.store.health.failing_repositories()
    for name in filter(failing.get, watchlist.subjects()):
        detail = f"{failing[name]}; once that is mended, `anchors sync` clears this"
        yield DoctorCheck(f"last sync of {name}", ok=False, detail=detail)
