"""The one module that knows every door, and hands doors and services what they need.

Hooks import it, so each function imports its own parts.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from intents.errors import AnchorsError, SettingsError, StoreError

if TYPE_CHECKING:
    from anchors.verify.report import Finding
    from bot.resources import Resources
    from bot.services.chat.catalog import Catalog
    from bot.services.chat.door import DoctorCheck, Poster
    from bot.services.chat.replay import ChatExport
    from bot.services.code.lookups import Lookups
    from bot.services.code.verification import VerifyRequest
    from bot.services.gateway.snapshots import Snapshots
    from bot.services.hooks.checkout import WorkTree
    from bot.services.repositories import WatchedRepository
    from bot.services.sync.job import Sync
    from bot.services.sync.repository import SyncOutcome

# Each is a package in bot/chat with `credentials.py`, `door.py` and `installing.py`.
_PLATFORMS = ("slack", "dingtalk")


def make_catalog(resources: "Resources", *, binds: bool = True) -> "Catalog":
    from bot.services.chat.catalog import Catalog

    found = (resources.settings, resources.config, resources.repositories)
    return Catalog(*found, resources.store_if_any(), resources.clock, binds=binds)


def make_sync(resources: "Resources") -> "Sync":
    from bot.services.sync.job import Sync

    resources.register_repositories()
    found = (resources.settings, resources.config, resources.repositories)
    return Sync(*found, resources.store, resources.clock)


def sync_all(resources: "Resources") -> list["SyncOutcome"]:
    return make_sync(resources).run()


def verify_and_count(request: "VerifyRequest") -> Sequence["Finding"]:
    from bot.resources import briefing_reader, find_data_directory
    from bot.services.code.verification import verify_with_briefing
    from bot.services.operations.counts import Counts, verification_counts
    from intents.model import utc_now

    config, directory, now = request.config, request.directory, utc_now()
    findings = verify_with_briefing(request, now, briefing_reader(config, directory))
    with suppress(AnchorsError):
        counts = verification_counts((each.kind, each.status.value) for each in findings)
        Counts(find_data_directory(config, directory)).add(counts, now)
    return findings


def posters(resources: "Resources") -> list["Poster"]:
    return [
        door.make_poster(resources.settings, resources.store, resources.clock)
        for door in _configured_doors().values()
    ]


def chat_checks(resources: "Resources") -> list["DoctorCheck"]:
    from bot.services.chat.door import DoctorCheck

    settings = resources.settings
    checks: list[DoctorCheck] = []
    for platform, door in _configured_doors().items():
        try:
            checks += door.check(settings, resources.store_if_any, resources.clock)
        except AnchorsError as error:
            checks.append(DoctorCheck(platform, ok=False, detail=str(error)))
    has_covers = any(each.covers for each in settings.digest.destinations)
    if has_covers and all(check.ok for check in checks) and resources.has_database:
        from bot.services.digest.destinations import audiences
        from bot.services.digest.schedule import check_covers

        # The store's own check names a fault of the store.
        with suppress(StoreError):
            checks += check_covers(audiences(settings.digest, resources.store), posters(resources))
    return checks


def installation_steps(platform: str) -> list[str]:
    return list(import_module(f"bot.chat.{platform}.installing").steps())


def slack_export(path: Path) -> AbstractContextManager["ChatExport"]:
    from bot.chat.slack.export import open_export

    return open_export(path)


def _configured_doors() -> dict[str, ModuleType]:
    return {
        platform: import_module(f"bot.chat.{platform}.door")
        for platform in _PLATFORMS
        if import_module(f"bot.chat.{platform}.credentials").is_configured()
    }


def serve_daemon(resources: "Resources") -> None:
    from bot.daemon.chat import Platform
    from bot.daemon.daemon import Daemon, prompt_exit
    from bot.daemon.jobs import Jobs
    from bot.daemon.logs import configure_logging, forbid_core_dumps
    from bot.daemon.shift import Shift
    from bot.heap import share_one_heap
    from bot.services.operations.vitals import Vitals

    forbid_core_dumps()
    share_one_heap()
    settings, clock = resources.settings, resources.clock
    configure_logging(settings.log_level, settings.log_format)
    resources.require_repositories()
    store, doors = resources.store, _configured_doors()
    platforms = [Platform(name, door.make_door, door.make_poster) for name, door in doors.items()]
    sync = make_sync(resources)
    vitals = Vitals(store, clock, resources.repositories.subjects, tuple(doors))

    def make_jobs(catalog: "Catalog") -> Jobs:
        return Jobs(settings, store, clock, catalog, vitals, sync, resources.erase_copies)

    def make_shift() -> Shift:
        catalog = partial(make_catalog, resources)
        return Shift(settings, store, clock, catalog, make_jobs, platforms, vitals)

    with prompt_exit(), ExitStack() as stack:
        address = None
        if settings.http.enabled:
            from bot.http.api import make_application
            from bot.http.server import serving

            api = make_application(store, clock, vitals)
            address = stack.enter_context(serving(api, settings.http.host, settings.http.port))
        Daemon(store, make_shift, vitals, has_chat=bool(platforms)).run(address)


def make_snapshots(resources: "Resources", budget: int) -> "Snapshots":
    from anchors.pack.budget import Budget
    from bot.services.gateway.briefings import Briefings
    from bot.services.gateway.open_branch import OpenBranch
    from bot.services.gateway.snapshots import Snapshots

    tokens, clock = Budget(budget).tokens, resources.clock
    if not (resources.repositories or resources.repositories.organizations):
        raise SettingsError(
            f"{resources.directory} is not in a git repository; start the gateway in one, "
            "or list [[repositories]] in anchors.toml"
        )

    def open_branch(repository: "WatchedRepository", name: str | None) -> OpenBranch:
        briefings = Briefings(
            repository,
            resources.settings,
            resources.store_url,
            lambda: resources.store if resources.has_store else None,
            clock,
        )
        return OpenBranch(repository, name, tokens, briefings, resources.config, clock)

    return Snapshots(resources.repositories, open_branch)


def serve_gateway(resources: "Resources", url: str, host: str, port: int, budget: int) -> None:
    from bot.daemon.logs import configure_logging, forbid_core_dumps
    from bot.gateway.application import make_application
    from bot.gateway.credentials import client_token
    from bot.gateway.process import wait_for_signal
    from bot.gateway.upstream import Upstream
    from bot.heap import share_one_heap
    from bot.http.server import serving
    from bot.services.gateway.review import Review
    from bot.services.operations.counts import Counts

    token, upstream = client_token(), Upstream(url)
    with closing(make_snapshots(resources, budget)) as snapshots, ExitStack() as stack:
        forbid_core_dumps()
        share_one_heap()
        configure_logging(resources.settings.log_level, resources.settings.log_format)
        snapshots.warm_up()
        review = partial(Review, snapshots, Counts(resources.data_directory), resources.clock)
        application = make_application(review, upstream, token)
        try:
            address = stack.enter_context(serving(application, host, port))
        except SettingsError as error:
            # Its advice names the daemon's settings.
            cause = str(error).partition(";")[0]
            raise SettingsError(f"{cause}; check --host and --port") from None
        wait_for_signal(address)


def serve_mcp(directory: Path, config: Path | None) -> None:
    from bot.agents.mcp_server import serve
    from bot.agents.mcp_tools import ABOUT, make_tools
    from bot.services.hooks.checkout import find_checkout

    top = find_checkout(directory).top

    def lookups() -> "Lookups":
        from bot.resources import briefing_reader
        from bot.services.code.lookups import Lookups
        from intents.model import utc_now

        return Lookups(top, config, utc_now, briefing_reader(config, top), verify_and_count)

    serve(make_tools(lookups), ABOUT)


def agent_events() -> tuple[str, ...]:
    from bot.agents.formats import EVENTS

    return EVENTS


def agent_names() -> tuple[str, ...]:
    from bot.agents.formats import AGENTS

    return tuple(AGENTS)


def install_agent(name: str, directory: Path, only_advises: bool | None) -> list[str]:
    from bot.agents.formats import AGENTS
    from bot.agents.installation import install

    return install(AGENTS[name], directory, only_advises)


def uninstall_agent(name: str, directory: Path) -> list[str]:
    from bot.agents.formats import AGENTS
    from bot.agents.installation import uninstall

    return uninstall(AGENTS[name], directory)


def run_agent_hook(name: str, event: str, given_config: Path | None, only_advises: bool) -> None:
    # The process is short, and collecting its garbage would take a tenth of its time.
    gc.disable()
    from bot.agents.formats import AGENTS
    from bot.agents.hook import run_hook
    from bot.resources import briefing_reader
    from bot.services.hooks.detached import Errand

    reader_for = partial(briefing_reader, run=Errand)
    run_hook(AGENTS[name], event, given_config, reader_for, only_advises)
    gc.freeze()


def agent_checks(directory: Path) -> Iterator["DoctorCheck"]:
    from bot.agents.checks import check_agents

    return check_agents(directory)


def sync_local_store(config: Path | None, checkout: "WorkTree") -> None:
    """After a merge. A team's store, and every other repository, is the daemon's to sync."""
    from bot.config_file import ignored_notice
    from bot.resources import Resources
    from bot.services.code.briefing import missed_intents_notice
    from bot.services.repositories import local_data_directory

    if notice := missed_intents_notice(config):
        raise AnchorsError(notice)
    configured = Resources(config, checkout.top)
    if not configured.store_url.startswith("sqlite:"):
        return
    here = tuple(
        repository.settings
        for repository in configured.repositories
        if repository.settings.path
        and local_data_directory(repository.directory) == checkout.data_directory
    )
    if not here:
        return
    settings = configured.settings.model_copy(update={"repositories": here})
    with Resources(config, checkout.top, settings=settings) as resources:
        (outcome, *_) = sync_all(resources)
    if problem := outcome.problem or ignored_notice(config) or "; ".join(outcome.notices):
        raise AnchorsError(problem)
