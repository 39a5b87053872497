"""When one decision takes another's place, and when the two conflict instead."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from intents.merge.agreement import agrees, breaks, contradicts, same_subject
from intents.merge.keyed import guarding
from intents.model import Action, Decision, Intent, Key, Source, State


@dataclass(frozen=True)
class Conflict:
    silent: Intent
    # Kept by a person or recorded in git, so a later remark in chat does not overrule it.
    settled: Intent
    # If `settled` is a commit: its change to a setting that goes against the decision.
    effect: Decision | None = None


def supersedes(later: Intent, earlier: Intent) -> bool:
    return (
        earlier.state in (State.PENDING, State.EXPIRED)
        and later.repository == earlier.repository
        and (later.branch == earlier.branch or later.sure_branch == earlier.sure_branch)
        and not _may_differ(later.decision, earlier.decision)
        and not _only_echoes(later, earlier)
        and (later.decided_at, later.id or 0) > (earlier.decided_at, earlier.id or 0)
        and (
            contradicts(later.decision, earlier.decision)
            # Saying it again in private must not take it out of the packs.
            or (
                same_subject(later.decision, earlier.decision)
                and (_is_shared(later) or not _is_shared(earlier))
            )
        )
    )


def _may_differ(a: Decision, b: Decision) -> bool:
    """Two lists of candidates can overlap by chance, and a decision must not be lost to that."""
    return bool(a.keys and b.keys) and a.keys[0] != b.keys[0] and a.words != b.words


def _only_echoes(later: Intent, earlier: Intent) -> bool:
    """A reminder must not turn what a person confirmed back into hearsay."""
    said, confirmed = ((i.tag, i.keys, i.decision.amount) for i in (later, earlier))
    return earlier.confirmed and not later.confirmed and said == confirmed


def _is_shared(intent: Intent) -> bool:
    return intent.channel is None or intent.channel.shared


def asking_later(
    earlier: Intent, others: Iterable[Intent], asks: Callable[[Decision], bool]
) -> Intent | None:
    """The later decision from chat that asks for what `earlier` rules out; a kept one if any."""
    from_chat = (each for each in others if each.source is Source.CHAT and asks(each.decision))
    later = (each for each in from_chat if each.decided_at > earlier.decided_at)
    return max(later, key=lambda each: (each.kept, not each.is_unconfirmed), default=None)


def overrules(later: Intent, earlier: Intent) -> bool:
    """A remark in chat does not quietly overrule what a person kept."""
    return later.kept or not earlier.kept


def find_conflicts(silent: Iterable[Intent], settled: Iterable[Intent]) -> list[Conflict]:
    """For each silent decision, the settled intent that says the opposite and still stands."""
    newest_first = sorted(settled, key=lambda i: (i.decided_at, i.id or 0), reverse=True)
    pairs = ((intent, _opponent(intent, newest_first)) for intent in silent)
    return [Conflict(intent, other) for intent, other in pairs if other]


def find_breaches(
    decided: Sequence[Intent], from_git: Iterable[Intent], among: Sequence[Intent] = ()
) -> list[Conflict]:
    """For each chat decision and branch, the commit that last moved its setting the wrong way.

    A later decision may have asked for that: one of these, or of those that they are `among`.
    """
    newest_first = sorted(from_git, key=lambda i: (i.decided_at, i.id or 0), reverse=True)
    found: dict[tuple[int | None, str, str | None], Conflict | None] = {}
    for git in (each for each in newest_first if each.source is Source.COMMIT):
        for chat in decided:
            place = (chat.id, git.repository, git.branch)
            if place in found or not _is_bound_by(git, chat):
                continue
            if chat.decision.is_freeze:
                if effect := _change_in_freeze(git, chat):
                    found[place] = Conflict(chat, git, effect)
                continue
            for effect, rule in product((e for e in git.effects if e.keys), guarding(chat)):
                if agrees(rule, effect) or (
                    breaks(effect, rule) and _is_asked(effect, chat, among or decided)
                ):
                    found[place] = None
                elif breaks(effect, rule):
                    found[place] = Conflict(chat, git, effect)
                    break
    return list(filter(None, found.values()))


def _change_in_freeze(git: Intent, freeze: Intent) -> Decision | None:
    """Work that was done before the freeze began broke none."""
    if git.decided_at < freeze.decided_at.replace(microsecond=0):
        return None
    for area in freeze.keys:
        for effect in (each for each in git.effects if each.keys):
            key = effect.keys[0]
            if key.path == area.path and key.name.startswith(area.name.removesuffix("*")):
                return effect
        if path := next(filter(area.holds, git.files), None):
            return Decision(Action.UPDATE, freeze.decision.subjects, keys=(Key(path, "*"),))
    return None


def _is_bound_by(git: Intent, chat: Intent) -> bool:
    """What was on the trunk before the decision is what it set out to change."""
    on_trunk = git.expires_at is not None
    reaches = chat.has_landed or on_trunk or chat.sure_branch in (None, git.branch)
    is_later = not on_trunk or git.decided_at >= chat.decided_at.replace(microsecond=0)
    return git.repository == chat.repository and reaches and is_later


def _is_asked(effect: Decision, chat: Intent, decided: Iterable[Intent]) -> bool:
    here = (each for each in decided if each.repository == chat.repository)
    later = asking_later(chat, here, lambda asked: agrees(asked, effect))
    return later is not None and overrules(later, chat)


def _opponent(silent: Intent, newest_first: Iterable[Intent]) -> Intent | None:
    git_agrees_since = False
    for other in newest_first:
        guards = other.source is Source.CHAT and other.has_landed
        same_branch = guards or not silent.sure_branch or other.sure_branch in (None, silent.branch)
        # Only on a long-lived branch does an intent from git expire.
        on_trunk = other.source is not Source.CHAT and other.expires_at is not None
        overtook = on_trunk and other.decided_at > silent.decided_at
        if other.repository != silent.repository or not (same_branch or overtook):
            continue
        if contradicts(silent.decision, other.decision):
            if other.state is State.KEPT or not git_agrees_since:
                return other
        elif agrees(silent.decision, other.decision):
            git_agrees_since = True
    return None
