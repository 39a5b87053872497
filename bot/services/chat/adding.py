"""Reads, binds and places what a person typed after `add`."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from bot.services.chat.catalog import Catalog
from bot.services.reports.wording import CommandError
from intents.attribution.mention import MentionKind
from intents.attribution.rules import Clues, attribute, reachable
from intents.detect.typed import read_typed
from intents.match.said import read_said
from intents.model import Channel, Intent, chat_intent


def read_added(
    catalog: Catalog, text: str, channel: Channel, linked: Mapping[str, str], now: datetime
) -> list[list[Intent]]:
    """For each decision, its intent in each repository. `linked`: the person's own branches."""
    known = catalog.known
    mentions = known.finder.find(text)
    for mention in mentions:
        if mention.kind is MentionKind.UNKNOWN_BRANCH:
            raise CommandError("unknown_branch")
        if mention.kind is not MentionKind.REPOSITORY:
            text = text[: mention.start].ljust(mention.end) + text[mention.end :]
    repositories = [each for each in mentions if each.kind is MentionKind.REPOSITORY]
    typed = read_typed(text, known.vocabulary, repositories)
    decisions = [each.decision for each in typed]
    if not decisions:
        raise CommandError("no_decision")
    clues = Clues(at=now, mentions=mentions, linked=linked)
    mapped = catalog.mapped_to(channel)
    places = reachable(known.places, mapped, mentions)
    # With several decisions in it, the text says too much about each.
    texts = [text] if len(decisions) == 1 else [" ".join(d.subjects) for d in decisions]
    said = (
        replace(read_said(words, 0, len(words), known.vocabulary), frozen=each.frozen)
        for each, words in zip(typed, texts, strict=True)
    )
    bound = [catalog.bind(places, *pair) for pair in zip(decisions, said, strict=True)]
    if not decisions[0].is_named and not bound[0]:
        raise CommandError("no_known_words")
    placed = [
        attribute(decision, clues, known.places, mapped, known.vocabulary, keyed)
        for decision, keyed in zip(decisions, bound, strict=True)
    ]
    if not any(placed):
        raise CommandError("no_repository")
    ends = (each.end(now, catalog.zone_of(channel)) for each in typed)
    return [
        [
            chat_intent(
                each.decision,
                now,
                repository=each.repository,
                branch=each.branch,
                branch_rule=each.rule,
                channel=channel,
                named_end=end,
            )
            for each in placements
        ]
        for placements, end in zip(placed, ends, strict=True)
    ]
