"""The one module that knows every door. Each is imported only if it is going to be used."""

from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from bot.services.chat.door import Check, Poster
from bot.services.workspace import Workspace
from intents.errors import AnchorsError, StoreError

if TYPE_CHECKING:
    from bot.services.chat.replay import ChatExport
    from bot.services.operations.vitals import Vitals

# Each is a package in bot/chat with `credentials.py` and `door.py`.
_PLATFORMS = ("slack", "dingtalk")


def posters(workspace: Workspace) -> list[Poster]:
    return [door.make_poster(workspace) for door in _configured_doors().values()]


def chat_checks(workspace: Workspace) -> list[Check]:
    checks: list[Check] = []
    for platform, door in _configured_doors().items():
        try:
            checks += door.check(workspace)
        except AnchorsError as error:
            checks.append(Check(platform, ok=False, detail=str(error)))
    has_covers = any(each.covers for each in workspace.settings.digest.destinations)
    if has_covers and all(check.ok for check in checks) and workspace.has_database:
        from bot.services.digest.schedule import check_covers

        # The store's own check names a fault of the store.
        with suppress(StoreError):
            checks += check_covers(workspace, posters(workspace))
    return checks


def slack_export(path: Path) -> AbstractContextManager["ChatExport"]:
    from bot.chat.slack.export import open_export

    return open_export(path)


def serve(config: Path | None) -> None:
    from bot.daemon.chat import Platform
    from bot.daemon.daemon import Daemon, prompt_exit
    from bot.daemon.logs import configure_logging, forbid_core_dumps
    from bot.services.operations.vitals import Vitals

    forbid_core_dumps()
    with Workspace(config, owns_schema=True) as workspace:
        configure_logging(workspace.settings.log_level, workspace.settings.log_format)
        workspace.require_repositories()
        doors = _configured_doors()
        platforms = [
            Platform(name, doors[name].make_door, doors[name].make_poster) for name in doors
        ]
        vitals = Vitals(workspace, tuple(doors))
        with prompt_exit(), _http_server(workspace, vitals) as address:
            Daemon(workspace, platforms, vitals).run(address)


def _configured_doors() -> dict[str, ModuleType]:
    return {
        platform: import_module(f"bot.chat.{platform}.door")
        for platform in _PLATFORMS
        if import_module(f"bot.chat.{platform}.credentials").is_configured()
    }


def _http_server(workspace: Workspace, vitals: "Vitals") -> AbstractContextManager[str | None]:
    settings = workspace.settings.http
    if not settings.enabled:
        return nullcontext()
    from bot.http.api import make_application
    from bot.http.server import serving

    return serving(make_application(workspace, vitals), settings.host, settings.port)
