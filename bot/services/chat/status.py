"""What is in force, as one caller may see it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.services.chat.caller import Caller, visible_channels
from bot.services.chat.listening import MAX_UNNOTICED_GAP
from bot.services.reports.intent_lines import IntentLines
from bot.services.reports.report import Line, Report, Section
from bot.services.reports.wording import Wording, platform_name
from intents.attribution.place import KnownRepository
from intents.merge.reversals import Conflict, find_breaches, find_conflicts
from intents.model import CHAT_LIFETIME, Intent, Source, State
from intents.store.health import Condition, repository_component
from intents.store.queries import Scope
from intents.store.store import Store

# With the headings and notes, these fit one message of a chat platform.
MAX_IN_FORCE = 12
MAX_OF_OTHER_KINDS = 4
MAX_FROM_GIT = 10
MAX_GAPS = 3
# The newest decisions, for which conflicts are looked for.
MAX_WEIGHED = 40
RECENTLY_EXPIRED = timedelta(days=3)

_GIT_SOURCES = (Source.COMMIT, Source.PULL_REQUEST, Source.REVIEW)


def status_report(
    store: Store,
    places: Sequence[KnownRepository],
    caller: Caller,
    branch: str | None,
    now: datetime,
) -> Report:
    say = Wording(caller.language, now)
    lines = IntentLines(say, places)
    channels = visible_channels(caller, store)
    chat = Scope(channels=channels, branch=branch, sources=(Source.CHAT,))
    live = store.queries.in_force(chat, now, MAX_IN_FORCE)
    unnamed = store.queries.unnamed(chat, now, MAX_OF_OTHER_KINDS)
    expired = store.queries.expired_since(chat, now - RECENTLY_EXPIRED, now, MAX_OF_OTHER_KINDS)
    from_git = store.queries.in_force(replace(chat, sources=_GIT_SOURCES), now, MAX_FROM_GIT)
    # Decisions that have no branch, or that have landed, apply to this branch too.
    reaching = store.queries.in_force(replace(chat, branch=None), now, MAX_WEIGHED)
    conflicts = conflicts_of(store, channels, reaching.intents, now)
    conflicts = [c for c in conflicts if branch in (None, c.silent.branch, c.settled.branch)]

    listed_from_git = from_git.intents if branch else []
    extras = (
        (
            "conflicts",
            [lines.conflict_line(conflict) for conflict in conflicts[:MAX_OF_OTHER_KINDS]],
        ),
        ("from_git", [lines.line(intent, lines.place(intent)) for intent in listed_from_git]),
        ("unnamed", [lines.unnamed_line(intent) for intent in unnamed.intents]),
        ("recently_expired", [lines.status_line(i, with_place=True) for i in expired.intents]),
    )
    sections = lines.by_branch(live.intents, lines.status_line)
    sections = sections or [Section(None, (Line((say("nothing_in_force"),)),))]
    sections += [Section(say(heading), tuple(found)) for heading, found in extras if found]

    pages = (live, unnamed, from_git) if branch else (live, unnamed)
    hidden = sum(page.total - len(page.intents) for page in pages)
    notes = [say("more", count=hidden)] if hidden else []
    if from_git.total and not branch:
        notes.append(say("git_count", count=from_git.total))
    notes += _health_notes(store, places, channels, say)
    return Report(say("status_title"), tuple(sections), tuple(notes))


def captured_report(intents: Sequence[Intent], language: str, now: datetime) -> Report:
    """The answer to a message that was addressed to the bot."""
    say = Wording(language, now)
    return (
        intents_report(say("captured"), intents, say)
        if intents
        else Report(say("nothing_captured"))
    )


def intents_report(title: str, intents: Sequence[Intent], say: Wording) -> Report:
    lines = IntentLines(say)

    def line(intent: Intent) -> Line:
        is_unnamed = intent.state is State.UNNAMED
        return lines.unnamed_line(intent) if is_unnamed else lines.status_line(intent)

    return Report(title, tuple(lines.by_branch(intents, line)))


def conflicts_of(
    store: Store, channels: Collection[str] | None, decided: Sequence[Intent], now: datetime
) -> list[Conflict]:
    """Settings that a commit moved against a decision come first, as the clearest conflicts."""
    scope = Scope(channels=channels)
    breaches = find_breaches(decided, store.queries.changing_keys(scope, decided, now))
    breached = {each.silent.id for each in breaches}
    unsettled = (State.PENDING, State.EXPIRED)
    silent = [each for each in decided if each.state in unsettled and each.id not in breached]
    words = frozenset[str]().union(*(intent.decision.words for intent in silent))
    return breaches + find_conflicts(silent, store.queries.settled(scope, words, now))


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
    for place in places:
        synced = conditions.get(repository_component(place.name))
        if synced and synced.problem:
            yield say("sync_problem", repository=place.name, problem=synced.problem)


def _chat_notes(condition: Condition, say: Wording) -> Iterator[str]:
    platform = platform_name(condition.component)
    if heard := condition.heard_at:
        yield say("last_heard", platform=platform, ago=say.ago(heard), time=say.time(heard))
    if condition.problem:
        yield say("chat_problem", platform=platform, problem=condition.problem)
    if condition.ok_at and (condition.problem or say.now - condition.ok_at > MAX_UNNOTICED_GAP):
        yield say("not_listening", platform=platform, time=say.time(condition.ok_at))
