"""Ranks a repository's settings by how well each fits a decision."""

import tomllib
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from intents.keys import ValueKind
from intents.match.evidence import Fit, SettingQuery
from intents.match.key_index import KeyIndex, Setting
from intents.match.said import Said
from intents.model import Action, Decision
from intents.vocabulary.vocabulary import Vocabulary

_NUMBER, _FLAG, _VERSION = ValueKind.NUMBER, ValueKind.FLAG, ValueKind.VERSION
_TEXT, _LIST = ValueKind.TEXT, ValueKind.LIST
# How well each kind of value takes an action. "Bump" may be a size or a version.
_SIZES = {_NUMBER: 1.0, _VERSION: 0.4, _TEXT: 0.4}
_VERSIONS = {_VERSION: 1.0, _NUMBER: 0.4, _TEXT: 0.4}
_SWITCHES = {_FLAG: 1.0, _NUMBER: 0.3, _TEXT: 0.4, _LIST: 0.2}
_CHOICES = {_TEXT: 1.0, _VERSION: 0.7, _NUMBER: 0.5, _FLAG: 0.3, _LIST: 0.5}
_ANY = {_NUMBER: 0.8, _FLAG: 0.6, _VERSION: 0.7, _TEXT: 0.8, _LIST: 0.6}
_FITS = {
    **dict.fromkeys((Action.INCREASE, Action.DECREASE), _SIZES),
    **dict.fromkeys((Action.UPGRADE, Action.DOWNGRADE), _VERSIONS),
    **dict.fromkeys((Action.ENABLE, Action.DISABLE), _SWITCHES),
    **dict.fromkeys((Action.MIGRATE, Action.REPLACE), _CHOICES),
    **dict.fromkeys((Action.UPDATE, Action.KEEP, Action.REVERT), _ANY),
    Action.ADD: {_LIST: 0.7, _FLAG: 0.4, _TEXT: 0.1, _NUMBER: 0.1},
    Action.REMOVE: {_LIST: 0.6, _FLAG: 0.4, _TEXT: 0.2, _NUMBER: 0.2},
}


class Ranked(NamedTuple):
    # Above 0, it is likelier to be meant than that no setting is.
    score: float
    setting: Setting
    fit: Fit


def rank_settings(
    decision: Decision, said: Said, index: KeyIndex, vocabulary: Vocabulary
) -> list[Ranked]:
    """The best first. Empty for an action that no setting can take."""
    kinds = _FITS.get(decision.forbids or decision.action)
    if kinds is None:
        return []
    query = SettingQuery(decision, said, index, vocabulary, kinds)
    fits = ((setting, query.fit(setting)) for setting in query.candidates())
    weights, bias = _weights()
    ranked = [Ranked(bias + sum(map(mul, weights, fit)), each, fit) for each, fit in fits if fit]
    return sorted(ranked, key=lambda each: (-each.score, len(each.setting.path)))


@cache
def _weights() -> tuple[tuple[float, ...], float]:
    table = tomllib.loads(Path(__file__).with_name("key_weights.toml").read_text(encoding="utf-8"))
    return tuple(table[name] for name in Fit._fields), table["bias"]
