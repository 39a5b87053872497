"""Fuses intents with the code around a change, into sections ready for the budget."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from anchors.pack.budget import PackSection
from anchors.pack.code import Code, Focus, is_source
from anchors.pack.decisions import Decisions, by_importance
from anchors.pack.instructions import Instructions
from anchors.pack.model import Pack
from anchors.pack.related import MAX_RELATED_FILES, related_files, seeds_of
from anchors.pack.relationships import Relationships, usual_companions
from anchors.pack.structure import Structure
from anchors.pack.tagging import Tags
from anchors.roles.cards import role_card
from anchors.roles.subject import subject_of
from intents.model import Intent, Source, State

if TYPE_CHECKING:
    from anchors.pack.binding import Binding

MAX_CARDS = 12
# More than a pack can show; the rest are only counted.
MAX_INTENTS = 150


@dataclass(frozen=True, slots=True)
class Fusion:
    sections: dict[str, PackSection]
    # Of the intents that apply, whether or not they fit.
    bindings: tuple["Binding", ...] = ()


def anchor_version(index_version: str, intents: Sequence[Intent]) -> str:
    """`CODE.INTENTS`: each half changes when what it stands for does."""
    lines = sorted({f"{i.tag} {i.state} {i.expires_at} {[*map(str, i.keys)]}" for i in intents})
    return f"{index_version}.{hashlib.sha256(' '.join(lines).encode()).hexdigest()[:6]}"


def structure_only(code: Code, focus: Focus) -> Fusion:
    relevance = {} if focus.seeds else related_files(code, ())
    return Fusion({"structure": Structure(code, focus, relevance, Tags()).section()})


def fuse(code: Code, focus: Focus, briefed: Sequence[Intent], now: datetime) -> Fusion:
    # A caller may have held its briefing for a while.
    intents = [
        i for i in briefed if not (i.state is State.PENDING and (i.expires_at or now) <= now)
    ]
    changed = focus.paths
    relevance = related_files(code, seeds_of(focus, intents), changed)
    bindings, unexamined = _bind(code, focus, relevance, intents) if intents else ([], 0)
    tags = Tags(bindings)
    pulled = [path for path in tags.pulled_files() if path not in changed]
    related = list(dict.fromkeys([*pulled, *relevance]))[: MAX_RELATED_FILES + len(pulled)]
    sections = {
        "intents": Decisions(bindings, unexamined).section(),
        "verification": Instructions(code, focus, related, bindings).section(),
        "structure": Structure(code, focus, relevance, tags).section(),
        "relationships": Relationships(code, focus, related, relevance, tags).section(),
        "roles": _cards(code, focus.leads, pulled, related),
    }
    return Fusion(sections, tuple(bindings))


def _bind(
    code: Code, focus: Focus, relevance: Mapping[str, float], intents: Sequence[Intent]
) -> tuple[list["Binding"], int]:
    """The intents, the most relevant first, and the number past the limit."""
    # The lexicon is slow to load, and many packs have no intent.
    from anchors.pack.binding import Binder
    from intents.vocabulary.vocabulary import Vocabulary

    binder = Binder(code, Vocabulary.load(code.terms), focus)
    own_files = _own_files(code, focus, list(relevance)[:MAX_RELATED_FILES])
    applying = _distinct(by_importance(intents))
    bindings = [binder.bind(intent) for intent in applying[:MAX_INTENTS]]

    def is_far(binding: "Binding") -> bool:
        intent = binding.intent
        if (
            intent.standing
            or intent.decision.is_freeze
            or (intent.branch and not (intent.source is Source.CHAT and intent.has_landed))
        ):
            return False
        return all(path not in own_files for path in binding.files)

    bindings = [replace(binding, is_far=is_far(binding)) for binding in bindings]
    bindings.sort(key=lambda binding: (binding.intent.source is not Source.CHAT, binding.is_far))
    return bindings, len(applying) - len(bindings)


def _distinct(intents: Sequence[Intent]) -> list[Intent]:
    """Each tag once, but for chat decisions about different keys."""
    keys_by_tag: dict[str, set[object]] = {}
    found = []
    for intent in intents:
        keys = intent.keys[:1] if intent.source is Source.CHAT else ()
        seen = keys_by_tag.setdefault(intent.tag, set())
        if not seen or (keys and keys not in seen):
            found.append(intent)
        seen.add(keys)
    return found


def _own_files(code: Code, focus: Focus, related: Sequence[str]) -> Collection[str]:
    """The files that bring an intent of no branch to the front.

    Being related is not enough: in a small repository every file is.
    """
    if not focus.changed:
        return frozenset(related)
    near = {path for seed in focus.seeds for path in code.dependencies(seed)}
    tied = {path for dependency in near for path in code.dependencies(dependency)}
    for seed in focus.seeds:
        tied.update(usual_companions(code, seed), code.dependents(seed))
    return focus.paths | near | tied.intersection(related)


def _cards(
    code: Code, seeds: Sequence[str], pulled: Sequence[str], related: Sequence[str]
) -> PackSection:
    """Grows by short cards for the files that matter most, their full cards, then more cards."""
    central = list(dict.fromkeys([*seeds[: MAX_CARDS // 2], *pulled]))
    # The name of a test, a manifest or a README already says what its card would.
    sources = filter(is_source, (*seeds, *related))
    paths = list(dict.fromkeys([*central, *sources]))[:MAX_CARDS]
    uses: dict[str, Counter[str]] = {path: Counter() for path in paths}
    for edge in (edge for path in paths for edge in code.edges_from(path)):
        if edge.target in uses and edge.target != edge.source:
            uses[edge.target][edge.target_symbol.partition(".")[0]] += 1
    cards = [
        role_card(
            subject_of(
                path,
                code.index.facts(path),
                code.packages(path),
                code.dependencies(path),
                code.dependents(path),
            ),
            code.roles,
            uses[path],
        )
        for path in paths
    ]

    def add(pack: Pack, level: int) -> Pack:
        in_full = max(level - len(central), 0)
        short = (card.shortened() for card in cards[in_full : min(level, len(central))])
        shown = (*cards[:in_full], *short)
        omitted = {**pack.omitted, "role_cards": len(cards) - len(shown)}
        return replace(pack, role_cards=shown, omitted=omitted)

    return PackSection(len(central) + len(cards), add)
