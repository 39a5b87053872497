"""The intent section: what was decided, worded by how far it can be trusted."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from anchors.pack.budget import PackSection
from anchors.pack.model import IntentAnchor, Pack
from intents.model import Intent, Source, State

if TYPE_CHECKING:
    from anchors.pack.binding import Binding

UNCONFIRMED = "unconfirmed report"
CONFIRMED = "confirmed"
MAX_LIKE_TAGS = 5
MAX_PLACES_SHOWN = 4

_BOUNDS = {"target": "to", "floor": "at least", "ceiling": "at most", "below": "below"}
_STATES_FIRST = (State.KEPT, State.PENDING, State.RECORDED)
_SOURCES_FIRST = (Source.CHAT, Source.REVIEW, Source.PULL_REQUEST, Source.COMMIT)


def by_importance(intents: Iterable[Intent]) -> list[Intent]:
    """First what a person kept, then what the agent could learn nowhere else; the newest first."""
    return sorted(
        intents,
        key=lambda intent: (
            _STATES_FIRST.index(intent.state),
            _SOURCES_FIRST.index(intent.source),
            not intent.confirmed,
            -intent.decided_at.timestamp(),
            intent.tag,
            intent.branch is None,
            intent.files,
            intent.channel.key if intent.channel else "",
        ),
    )


def source_of(intent: Intent) -> str:
    return "rules_file" if intent.is_from_rules_file else intent.source


def status_of(intent: Intent) -> str:
    if intent.standing:
        return "standing rule"
    if intent.state is State.PENDING:
        return CONFIRMED if intent.confirmed else UNCONFIRMED
    return intent.state


class Decisions:
    """Grows by merged groups of like tags, then by each group's separate, bound entries."""

    def __init__(self, bindings: Sequence["Binding"], unexamined: int) -> None:
        self._total = len(bindings) + unexamined
        self._groups: list[list[Binding]] = []
        for binding in bindings:
            group = next((group for group in self._groups if _belongs(binding, group)), None)
            if group is None:
                self._groups.append([binding])
            else:
                group.append(binding)

    def section(self) -> PackSection:
        return PackSection(2 * len(self._groups), self._add, complete=len(self._groups))

    def _add(self, pack: Pack, level: int) -> Pack:
        shown = self._groups[:level]
        in_full = max(level - len(self._groups), 0)
        anchors = [_in_full(binding) for group in shown[:in_full] for binding in group]
        anchors += map(_merged, shown[in_full:])
        omitted = {**pack.omitted, "intents": self._total - sum(map(len, shown))}
        return replace(pack, intent_anchors=tuple(anchors), omitted=omitted)


def _belongs(binding: "Binding", group: Sequence["Binding"]) -> bool:
    ours, theirs = binding.intent, group[0].intent
    return (
        len(group) <= MAX_LIKE_TAGS
        and not (_decided_keys(binding) or _decided_keys(group[0]))
        and (source_of(ours), status_of(ours)) == (source_of(theirs), status_of(theirs))
        and (
            ours.decision.action is theirs.decision.action
            or not ours.decision.words.isdisjoint(theirs.decision.words)
        )
    )


def _decided_keys(binding: "Binding") -> tuple[str, ...]:
    """They are half of what such a decision says, so it is never shown without them."""
    count = binding.key_count if binding.intent.source is Source.CHAT else 0
    return tuple(map(str, binding.places[:count]))


def amount_of(intent: Intent) -> str:
    limit = intent.decision.limit
    return f"{_BOUNDS[limit[0]]} {limit[1]}" if limit else ""


def _merged(group: Sequence["Binding"]) -> IntentAnchor:
    """With the earliest expiry, so that no report outlives its own."""
    first, *rest = (binding.intent for binding in group)
    ends = (i.expires_at for i in (first, *rest) if i.state is State.PENDING and i.expires_at)
    return IntentAnchor(
        first.tag,
        source_of(first),
        status_of(first),
        expires_at=min(ends, default=None),
        like=tuple(intent.tag for intent in rest),
        binds=_decided_keys(group[0]),
        candidates=group[0].key_count * first.is_unsure,
        amount=amount_of(first),
    )


def _in_full(binding: "Binding") -> IntentAnchor:
    channel = binding.intent.channel
    return replace(
        _merged([binding]),
        channel=f"{channel.platform} #{channel.name}" if channel and channel.name else "",
        binds=tuple(map(str, binding.places[: max(MAX_PLACES_SHOWN, len(_decided_keys(binding)))])),
    )
