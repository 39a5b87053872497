"""Points a decision at the key that it is about, and takes its direction from that key's value."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from intents.keys import ValueKind
from intents.match.frozen import bind_freeze
from intents.match.key_index import KeyIndex, Setting, own_name
from intents.match.key_names import is_negative, key_terms
from intents.match.ranking import rank_settings
from intents.match.said import Said
from intents.match.stems import name_stems, stem, word_class
from intents.match.values import compare_said, next_version, typed_value
from intents.model import Action, Amount, Bound, Decision, Key
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.security import weakens_security
from intents.vocabulary.tokens import parts_of
from intents.vocabulary.vocabulary import Vocabulary

MAX_CANDIDATES = 3
# That one of the candidates is meant, against no setting at all.
MIN_ODDS = 0.7
# A setting that is this much less likely than the best is no candidate.
MIN_SHARE = 0.1

_UP = {ValueKind.NUMBER: Action.INCREASE, ValueKind.VERSION: Action.UPGRADE}
_DOWN = {ValueKind.NUMBER: Action.DECREASE, ValueKind.VERSION: Action.DOWNGRADE}
_SWITCHED = {Action.ENABLE: Action.DISABLE, Action.DISABLE: Action.ENABLE}
_UNDIRECTED = (Action.UPDATE, Action.KEEP, Action.REVERT, Action.MIGRATE, Action.REPLACE)
# To cap a thing is to lower it only if it is higher now.
_CAPS = re.compile(r"\b(?:capp?(?:ing|ed)?|limit(?:ing|ed)?) (?!to\b)|限制[为在到成]")
# Such a freeze is of no single setting, however like one its words are.
_FREEZES_CODE = re.compile(r"(?:code|change|feature|merge)[ -]?freeze|freeze on|封[版板网]|代码")
_UNSIZED = re.compile(r"(?i)(?:port|uid|gid|[._-]id|code|db|database)$")


def bind_decision(
    decision: Decision,
    said: Said,
    index: KeyIndex,
    vocabulary: Vocabulary,
    *,
    amounts: bool,
    repository: str = "",
) -> Decision | None:
    """None when nothing fits. Only names from the repository and one typed amount are added."""
    frozen = bind_freeze(decision, said.frozen, repository, index.areas, vocabulary)
    is_of_code = said.frozen and _FREEZES_CODE.search(said.clause)
    if frozen or is_of_code or decision.action is Action.UNFREEZE:
        return frozen
    for meant, words in _readings(decision, said, repository):
        ranked = rank_settings(meant, words, index, vocabulary)
        if settings := [each.setting for each in ranked[: choose([e.score for e in ranked])]]:
            return bound_to(meant, settings, vocabulary, words, amounts=amounts)
    return None


def _readings(decision: Decision, said: Said, repository: str) -> Iterator[tuple[Decision, Said]]:
    """As it was said; then without the repository's own name, which its keys do not repeat."""
    yield decision, said
    own = set(name_stems(repository))
    place = own | {*name_stems("repo repository")}
    rest = tuple(term for term in decision.subjects if not place.issuperset(name_stems(term)))
    if own and rest and own <= {*name_stems(" ".join(decision.subjects))}:
        ideas = [idea for idea in said.ideas if next(iter(idea.forms)) not in place]
        yield replace(decision, subjects=rest), replace(said, ideas=ideas)


def choose(scores: Sequence[float]) -> int:
    """How many of the settings to keep, given their scores from the best down."""
    odds = [math.exp(score) for score in scores[:MAX_CANDIDATES]]
    if sum(odds) < MIN_ODDS:
        return 0
    return sum(each >= odds[0] * MIN_SHARE for each in odds)


def bound_to(
    decision: Decision,
    settings: Sequence[Setting],
    vocabulary: Vocabulary,
    said: Said | None = None,
    *,
    amounts: bool = False,
) -> Decision:
    """With nothing `said`, a person has picked the key."""
    best = settings[0]
    keys = tuple(Key(each.path, each.entry.key, each.entry.line) for each in settings)
    bound = _fitted(replace(decision, keys=keys), best.entry.kind)
    if said:
        said = _with_series_as_ceiling(said, best)
        # Candidates that would go different ways leave the direction as it was said.
        readings = {_directed(bound, each, said) for each in settings}
        bound = _directed(bound, best, said) if len(readings) == 1 else bound
        keeps_value = amounts and len(settings) == 1 and best.shows_value
        bound = replace(bound, amount=_amount(bound, best, said, keeps_value=keeps_value))
    elif not best.shows_value:
        bound = replace(bound, amount=None)
    # A guess at the key does not overrule the message's own words.
    if not bound.is_named or len({each.own for each in settings}) == 1:
        bound = _named(bound, best, vocabulary, said)
    # The key may be a safeguard that the message called something else.
    as_key = replace(bound, subjects=key_terms(best.path, best.entry, vocabulary), leaves=())
    weakens = decision.weakens_security or weakens_security(bound) or weakens_security(as_key)
    return replace(bound, weakens_security=weakens)


def _with_series_as_ceiling(said: Said, setting: Setting) -> Said:
    """To pin 4.2.7 to 4.2 is to allow its patches, and nothing later."""
    entry, value = setting.entry, said.new_value or ""
    if not (said.pins and entry.kind is ValueKind.VERSION and said.bound is Bound.TARGET):
        return said
    is_in_series = re.match(rf"\D*{re.escape(value)}\.\d", entry.value) is not None
    return replace(said, bound=Bound.CEILING, is_inclusive=True) if value and is_in_series else said


def _fitted(decision: Decision, kind: ValueKind) -> Decision:
    """To "bump" a version is to upgrade it, and to "upgrade" a size is to increase it."""

    def fitted(action: Action) -> Action:
        ways = next((way for way in (_UP, _DOWN) if action in way.values()), {})
        return ways.get(kind, action)

    forbids = decision.forbids and fitted(decision.forbids)
    return replace(decision, action=fitted(decision.action), forbids=forbids)


def _directed(decision: Decision, setting: Setting, said: Said) -> Decision:
    entry, action = setting.entry, decision.action
    if entry.kind is ValueKind.FLAG:
        return _switched(decision, setting, said)
    is_ordered = entry.kind in _UP and not _UNSIZED.search(entry.key)
    if not (is_ordered and setting.shows_value) or action is Action.AVOID:
        return decision
    is_version = entry.kind is ValueKind.VERSION
    step = compare_said(said.new_value or "", entry.key, entry.value, is_version=is_version)
    sign = step.sign if step else None
    if said.new_value and said.bound is not Bound.TARGET:
        # What has no version yet is under no ceiling, and over none.
        return _limited(decision, entry.kind, said, sign)
    if sign and (action in _UNDIRECTED or is_version or _CAPS.search(said.clause)):
        ways = _UP if sign == 1 else _DOWN
        return _about_one_thing(decision, ways[entry.kind])
    return (
        _about_one_thing(decision, Action.KEEP)
        if said.pins and not sign and said.new_value
        else decision
    )


def _limited(decision: Decision, kind: ValueKind, said: Said, sign: int | None) -> Decision:
    """A limit that holds already forbids going past it; another asks for a change."""
    back, past = (_DOWN, _UP) if said.bound is Bound.CEILING else (_UP, _DOWN)
    is_strict = kind is ValueKind.VERSION and said.bound is Bound.CEILING and not said.is_inclusive
    is_past = sign == (-1 if said.bound is Bound.CEILING else 1) or (is_strict and sign == 0)
    if is_past:
        return _about_one_thing(decision, back[kind])
    if decision.action is past[kind] and not said.pins:
        # "Raise it to 50 at most".
        return decision
    return replace(_about_one_thing(decision, Action.AVOID), forbids=past[kind])


def _switched(decision: Decision, setting: Setting, said: Said) -> Decision:
    """The action is of the thing: to turn `skip_tls` on is to disable TLS."""
    name = own_name(setting.entry)[-1].lower()
    if decision.action is Action.UPDATE:
        turns_on = setting.entry.flag == is_negative(setting.entry)
        return replace(decision, action=Action.ENABLE if turns_on else Action.DISABLE)
    negations = word_class("negation").intersection(setting.own)
    names_it = name in said.clause or (
        decision.action is Action.ENABLE
        and not negations.isdisjoint(map(stem, parts_of(said.clause)))
    )
    if is_negative(setting.entry) and names_it and name not in ("disable", "disabled"):
        return replace(decision, action=_SWITCHED.get(decision.action, decision.action))
    return decision


def _about_one_thing(decision: Decision, action: Action) -> Decision:
    subjects = tuple(dict.fromkeys(decision.leaves + decision.subjects))
    return replace(decision, action=action, subjects=subjects, leaves=())


def _amount(
    decision: Decision, setting: Setting, said: Said, *, keeps_value: bool
) -> Amount | None:
    """That there is a floor or a ceiling is part of the direction, and is always kept."""
    kind, value = setting.entry.kind, None
    if kind is ValueKind.FLAG and decision.action in _SWITCHED:
        value = str((decision.action is Action.ENABLE) != is_negative(setting.entry)).lower()
    elif said.new_value and kind in _UP:
        value = typed_value(kind, said.new_value)
    if value is None:
        return None
    bound = said.bound if kind in _UP else Bound.TARGET
    if decision.forbids and bound is Bound.TARGET:
        # "Don't upgrade it to 16".
        bound = Bound.CEILING if decision.forbids is Action.UPGRADE else Bound.TARGET
        return Amount(bound, value) if keeps_value and bound is Bound.CEILING else None
    if kind is ValueKind.VERSION and bound is Bound.CEILING and said.is_inclusive:
        value = next_version(value)
    if keeps_value:
        return Amount(bound, value)
    return None if bound is Bound.TARGET else Amount(bound)


def _named(
    decision: Decision, setting: Setting, vocabulary: Vocabulary, said: Said | None
) -> Decision:
    """The message's own terms stand if they name the key; else the key's words do."""
    terms = decision.subjects + decision.leaves
    own = set(setting.own) - word_class("structure")

    def stems(term: str) -> set[str]:
        return {word for each in vocabulary.spellings(term) for word in name_stems(each)}

    names_it = any(not own.isdisjoint(stems(term)) for term in terms)
    is_choice = decision.action in (Action.MIGRATE, Action.REPLACE) and decision.is_named
    has_measure = any(vocabulary.kind(term) is Kind.QUANTITY for term in terms)
    if names_it or is_choice or (said and has_measure):
        return decision
    place = {*setting.around, *name_stems(setting.path)}
    holders = [term for term in terms if not place.isdisjoint(stems(term))]
    named = key_terms(setting.path, setting.entry, vocabulary, holders)
    return replace(decision, subjects=named, leaves=()) if named else decision
