"""What an intent rules out, and whether a package or a name is that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from anchors.config.dependencies import pypi_name
from anchors.languages.registry import without_ending
from anchors.verify.wording import described, why_unconfirmed
from intents.match.words import singular_words
from intents.merge.reversals import asking_later
from intents.model import Action, Decision, Intent, Source
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.vocabulary import Vocabulary

# "Remove the lodash dependency" is about lodash, and nothing narrower.
_FILLERS = frozenset(
    {"dependency", "dependencies", "dep", "deps", "package", "library", "lib", "module", "import"}
    | {"usage", "use", "call", "client", "sdk", "support", "integration", "function", "helper"}
)
_USERS = frozenset({"client", "sdk", "integration", "function", "helper", "module"})
_ADOPTING = (Action.ADD, Action.ENABLE, Action.MIGRATE, Action.REPLACE, Action.KEEP)
_ORDINARY = (Kind.TECHNICAL, Kind.GENERAL, Kind.QUANTITY, Kind.ENVIRONMENT)


@dataclass(frozen=True)
class Ban:
    intent: Intent
    # The packages that bring it in, normalised.
    packages: frozenset[str]
    # The words of a name that is the thing itself; empty if they are too ordinary to tell by.
    words: frozenset[str]
    # Words that narrow it: `cache` in "drop the Redis cache".
    narrowed_to: frozenset[str]
    # A later decision that brings it back, but that nobody has confirmed.
    overruled_by: Intent | None = None

    @property
    def is_for_one_use(self) -> bool:
        """A tag does not tell "the lodash client" from "lodash for the client"."""
        decision = self.intent.decision
        return decision.action is Action.AVOID and not _USERS.isdisjoint(decision.subjects[1:])

    def covers_package(self, module: str) -> bool:
        name = _normalised(module).removeprefix("node:").removeprefix("@types/")
        # Maven's `org.redisson:redisson-core` goes by its group, its artifact and `redisson`.
        group, _, artifact = name.rpartition(":")
        return any(
            known in (each, pypi_name(each)) or known.startswith((f"{each}/", f"{each}."))
            for known in (artifact, group, group.rpartition(".")[2])
            for each in self.packages
        )

    def covers_name(self, name: str) -> bool:
        return bool(self.words) and self.words == frozenset(singular_words(name))

    def doubt(self, surroundings: str) -> str:
        """Why a use, in a place described by these words, may not break the intent."""
        intent = self.intent
        if unconfirmed := why_unconfirmed(intent):
            return unconfirmed
        if self.overruled_by:
            return f"{described(self.overruled_by)} asks for it"
        if intent.decision.environment:
            return f"the decision is only about {intent.decision.environment}"
        if intent.source is not Source.CHAT and self.is_for_one_use:
            return "it may be only about one use"
        if not self.narrowed_to <= set(singular_words(surroundings)):
            return f"the decision may be only about {' '.join(sorted(self.narrowed_to))}"
        return ""


def bans_of(intents: Sequence[Intent], vocabulary: Vocabulary) -> Iterator[Ban]:
    for intent in filter(ruled_out, intents):
        adopted = {
            term
            for other in intents
            if other.decision.action in _ADOPTING
            # A branch cannot lift a decision from chat by going against it.
            and (other.source is Source.CHAT or intent.source is not Source.CHAT)
            and (
                other is intent
                or (other.decided_at > intent.decided_at and not other.is_unconfirmed)
            )
            for term in other.decision.subjects
        }
        terms = [term for term in ruled_out(intent) if term not in adopted]
        telling = [term for term in terms if term not in _FILLERS]
        if telling:
            later = asking_later(intent, intents, partial(_adopts_any, telling))
            yield replace(_ban(intent, telling, vocabulary), overruled_by=later)


def _adopts_any(terms: Sequence[str], decision: Decision) -> bool:
    return decision.action in _ADOPTING and not set(terms).isdisjoint(decision.subjects)


def ruled_out(intent: Intent) -> tuple[str, ...]:
    decision = intent.decision
    if decision.forbids:
        adopts = decision.forbids in (Action.ADD, Action.MIGRATE, Action.REPLACE)
        # "Don't replace Redis" names what stays, unless it also says with what.
        return (
            decision.subjects
            if adopts and (decision.leaves or decision.forbids is not Action.REPLACE)
            else ()
        )
    return (
        decision.subjects if decision.action in (Action.REMOVE, Action.AVOID) else decision.leaves
    )


def _ban(intent: Intent, terms: Sequence[str], vocabulary: Vocabulary) -> Ban:
    products = [term for term in terms if vocabulary.packages(term)]
    is_ordinary = all(vocabulary.kind(term) in _ORDINARY for term in terms)
    packages = {package for term in products for package in vocabulary.packages(term)}
    if not products and (not is_ordinary or len(terms) > 1):
        # The lexicon does not know every package: `left-pad` is its own name.
        packages = {"-".join(terms)}
    words = frozenset(word for term in terms for word in singular_words(term))
    # "Don't use redis for celery" rules out neither alone.
    narrowing = terms if products[1:] else [term for term in terms if term not in products]
    others = (word for term in narrowing for word in singular_words(term))
    is_own_name = len(words) > 1 or not (is_ordinary or products)
    return Ban(
        intent,
        frozenset(map(_normalised, packages)),
        words if is_own_name else frozenset(),
        frozenset(others if products else ()),
    )


def _normalised(package: str) -> str:
    return package.lower().replace("_", "-")


def last_name(module: str) -> str:
    return re.split(r"[./]", re.sub(r"/v\d+$", "", without_ending(module)))[-1]
