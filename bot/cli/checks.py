"""For `anchors doctor`: tries to find the settings, store and repositories. Creates nothing."""

from collections.abc import Callable, Iterator
from functools import partial

from bot.config_file import ignored_notice
from bot.resources import Resources
from bot.services.chat.catalog import Catalog
from bot.services.chat.door import DoctorCheck
from bot.services.code.briefing import PATIENT_SECONDS, ask_daemon, is_remote
from bot.services.sync.access import Keyring
from bot.services.sync.checks import check_organization, check_repository
from intents.errors import AnchorsError
from intents.git import git

NO_CHAT = DoctorCheck(
    "chat",
    ok=False,
    detail="no platform is set up; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN (docs/slack.md), "
    "or DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET (docs/dingtalk.md)",
)


def local_checks(resources: Resources) -> Iterator[DoctorCheck]:
    yield _attempt("git", lambda: git(resources.directory, "--version"))
    settings = _attempt("settings", partial(_settings, resources))
    yield settings
    if notice := ignored_notice(resources.config):
        yield DoctorCheck("trust", ok=False, detail=notice)
    store = _attempt("store", partial(_store, resources))
    yield store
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


def _attempt(subject: str, describe: Callable[[], str]) -> DoctorCheck:
    try:
        return DoctorCheck(subject, ok=True, detail=describe())
    except AnchorsError as error:
        return DoctorCheck(subject, ok=False, detail=str(error))


def _settings(resources: Resources) -> str:
    # Building it checks the terms, rules and repository paths.
    Catalog(resources.settings, resources.config, resources.repositories, None, resources.clock)
    return str(resources.config or "the defaults; `anchors init` writes a file")


def _store(resources: Resources) -> str:
    if is_remote(resources.settings.store):
        ask_daemon(resources.directory, resources.settings.repository, None, PATIENT_SECONDS)
        return "the daemon's API accepts the token"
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
