"""What is in force, as one caller may see it."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from textwrap import shorten

from bot.services.chat.caller import Caller, visible_channels
from bot.services.chat.conflicts import conflicts_by_decision
from bot.services.chat.listening import MAX_UNNOTICED_GAP
from bot.services.chat.status_query import StatusQuery
from bot.services.chat.status_sections import page_sections
from bot.services.reports.intent_lines import IntentLines
from bot.services.reports.report import Report, Section
from bot.services.reports.wording import CommandError, Wording, platform_name
from intents.attribution.place import KnownRepository
from intents.merge.reversals import Conflict
from intents.model import CHAT_LIFETIME, IN_FORCE, Source
from intents.placed import by_decision
from intents.store.health import Condition, is_organization, repository_component
from intents.store.placed_json import StatusPage
from intents.store.queries import Scope
from intents.store.store import Store

# With the headings and notes, these fit one message of a chat platform.
MAX_IN_FORCE = 12
MAX_OF_OTHER_KINDS = 4
MAX_FROM_GIT = 10
MAX_GAPS = 3
MAX_SYNC_PROBLEMS = 5
MAX_FAILING_CHARACTERS = 400
# The newest decisions, for which conflicts are looked for.
MAX_WEIGHED = 40
# On a terminal and in JSON.
MAX_ON_LONG_PAGE = 50
RECENTLY_EXPIRED = timedelta(days=3)

_GIT_SOURCES = (Source.COMMIT, Source.PULL_REQUEST, Source.REVIEW)


def status_report(
    store: Store,
    places: Sequence[KnownRepository],
    caller: Caller,
    query: StatusQuery,
    now: datetime,
    page_size: int = MAX_IN_FORCE,
) -> Report:
    say = Wording(caller.language, now)
    lines = IntentLines(say, with_move=True)
    channels = visible_channels(caller, store)
    names = [place.name for place in places]
    query = query.understood(Scope(channels=channels), store, names, now)
    scope = query.narrowed(Scope(channels=channels), store, names)
    live = _page(store, scope, query.page, page_size, now)
    sections = page_sections(live, query, say)
    if query.page > 1:
        return Report(say("status_title"), tuple(sections))

    unnamed = store.decisions.unnamed(scope, now, MAX_OF_OTHER_KINDS)
    expired = store.decisions.expired_since(scope, now - RECENTLY_EXPIRED, now, MAX_OF_OTHER_KINDS)
    most = MAX_FROM_GIT if query.branch else 0
    from_git = store.queries.in_force(replace(scope, sources=_GIT_SOURCES), now, most)
    listed_from_git = by_decision(from_git.intents)
    conflicts = _conflicts_in(store, channels, scope, now)
    extras = (
        ("conflicts", [lines.conflict_line(conflict) for conflict in conflicts]),
        ("from_git", [lines.line(each, lines.place(each)) for each in listed_from_git]),
        ("unnamed", [lines.unnamed_line(each) for each in unnamed.decisions]),
        ("recently_expired", [lines.status_line(i, with_place=True) for i in expired]),
    )
    sections += [Section(say(heading), tuple(found)) for heading, found in extras if found]

    hidden = unnamed.total - len(unnamed.decisions)
    hidden += from_git.total - len(listed_from_git) if query.branch else 0
    notes = [say("more", count=hidden)] if hidden else []
    if query.branch and not (live.total or any(found for _, found in extras)):
        notes.append(say("empty_branch"))
    if from_git.total and not query.branch:
        notes.append(say("git_count", count=from_git.total))
    synced = [place for place in places if scope.repository in (None, place.name)]
    notes += _health_notes(store, synced, scope.channels, say)
    return Report(say("status_title"), tuple(sections), tuple(notes))


def status_page(
    store: Store, visible: Scope, repositories: Collection[str], query: StatusQuery, now: datetime
) -> StatusPage:
    scope = query.narrowed(visible, store, repositories)
    return _page(store, scope, query.page, MAX_ON_LONG_PAGE, now)


def _page(store: Store, scope: Scope, page: int, size: int, now: datetime) -> StatusPage:
    found = store.decisions.in_force(scope, now, size, (page - 1) * size)
    if page > (pages := page_count(found.total, size)):
        raise CommandError("no_such_page", pages=pages)
    return StatusPage(found.decisions, found.total, page, pages)


def page_count(total: int, size: int) -> int:
    return max(math.ceil(total / size), 1)


def _conflicts_in(
    store: Store, channels: Collection[str] | None, scope: Scope, now: datetime
) -> list[Conflict]:
    """One for each of the newest decisions that have any."""
    # Decisions that have no branch, or that have landed, apply to the scope's branch too.
    newest = store.decisions.in_force(replace(scope, branch=None), now, MAX_WEIGHED).decisions
    decided = [
        place
        for each in newest
        for place in each.places
        if place.state in IN_FORCE and scope.repository in (None, place.repository)
    ]
    on_branch = (
        next((c for c in own if scope.branch in (None, c.silent.branch, c.settled.branch)), None)
        for own in conflicts_by_decision(store, channels, decided, now)
    )
    return list(islice(filter(None, on_branch), MAX_OF_OTHER_KINDS))


def _health_notes(
    store: Store, places: Sequence[KnownRepository], channels: Collection[str] | None, say: Wording
) -> Iterator[str]:
    conditions = store.health.conditions()
    chats = [
        each for name, each in conditions.items() if not name.startswith(repository_component(""))
    ]
    if not any(condition.heard_at for condition in chats):
        yield say("never_heard")
    for condition in chats:
        yield from _chat_notes(condition, say)
    yield from map(
        IntentLines(say).gap, store.health.gaps_since(say.now - CHAT_LIFETIME)[-MAX_GAPS:]
    )
    paused = {pause.channel_key: pause.ends_at for pause in store.channels.pauses_at(say.now)}
    for channel in store.channels.known() if paused else ():
        if channel.key in paused and (channels is None or channel.key in channels):
            yield say("paused", channel=channel.name, time=say.time(paused[channel.key]))
    failing, watched = store.health.failing_repositories(), {place.name for place in places}
    # An organisation first: a revoked token fails all of its repositories alike.
    names = [*filter(is_organization, failing), *(name for name in failing if name in watched)]
    for name in names[:MAX_SYNC_PROBLEMS]:
        yield say("sync_problem", repository=name, problem=failing[name])
    if rest := names[MAX_SYNC_PROBLEMS:]:
        shown = shorten(", ".join(rest), MAX_FAILING_CHARACTERS, placeholder=" …")
        yield say("more_sync_problems", repositories=shown)


def _chat_notes(condition: Condition, say: Wording) -> Iterator[str]:
    platform = platform_name(condition.component)
    if heard := condition.heard_at:
        yield say("last_heard", platform=platform, ago=say.ago(heard), time=say.time(heard))
    if condition.problem:
        yield say("chat_problem", platform=platform, problem=condition.problem)
    if condition.ok_at and (condition.problem or say.now - condition.ok_at > MAX_UNNOTICED_GAP):
        yield say("not_listening", platform=platform, time=say.time(condition.ok_at))
