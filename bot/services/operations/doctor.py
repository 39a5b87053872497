"""Checks the settings, the store and the repositories. It creates nothing."""

from collections.abc import Callable, Iterator
from functools import partial

from bot.config_file import ignored_notice
from bot.services.chat.catalog import Catalog
from bot.services.chat.door import Check
from bot.services.code.briefing import is_remote, remote_briefing
from bot.services.repositories import WatchedRepository
from bot.services.sync.job import check_repository
from bot.services.workspace import Workspace
from intents.errors import AnchorsError
from intents.git import git
from intents.store.health import repository_component

NO_CHAT = Check(
    "chat",
    ok=False,
    detail="no platform is set up; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN (docs/slack.md), "
    "or DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET (docs/dingtalk.md)",
)


def local_checks(workspace: Workspace) -> Iterator[Check]:
    yield _attempt("git", lambda: git(workspace.directory, "--version"))
    settings = _attempt("settings", partial(_settings, workspace))
    yield settings
    if notice := ignored_notice(workspace.config):
        yield Check("trust", ok=False, detail=notice)
    store = _attempt("store", partial(_store, workspace))
    yield store
    if not settings.ok:
        return
    if not workspace.repositories:
        fix = "run this in a git repository, or list [[repositories]] in anchors.toml"
        yield Check("repositories", ok=False, detail=f"none; {fix}")
    for repository in workspace.repositories:
        yield _attempt(
            f"repository {repository.name}", partial(check_repository, workspace, repository)
        )
        if store.ok and workspace.has_database:
            yield from _last_sync(workspace, repository)


def _attempt(subject: str, describe: Callable[[], str]) -> Check:
    try:
        return Check(subject, ok=True, detail=describe())
    except AnchorsError as error:
        return Check(subject, ok=False, detail=str(error))


def _settings(workspace: Workspace) -> str:
    # Building it checks the terms, rules and repository paths.
    Catalog(workspace)
    return str(workspace.config or "the defaults; `anchors init` writes a file")


def _store(workspace: Workspace) -> str:
    if is_remote(workspace.settings.store):
        remote_briefing(workspace, None)
        return "the daemon's API accepts the token"
    if not workspace.has_store:
        return f"{workspace.store_url} will be created on first use"
    database = workspace.store.database
    with database.writing():
        return f"{database.name} is up to date and writable"


def _last_sync(workspace: Workspace, repository: WatchedRepository) -> Iterator[Check]:
    condition = workspace.store.health.conditions().get(repository_component(repository.name))
    if condition and condition.problem:
        detail = f"{condition.problem}; once that is mended, `anchors sync` clears this"
        yield Check(f"last sync of {repository.name}", ok=False, detail=detail)
