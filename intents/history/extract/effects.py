"""What a commit does besides what it says: the settings it moves, and the tags it cites."""

import re
from collections.abc import Iterable, Iterator

from intents.keys import KeyChange, ValueKind
from intents.match.key_index import is_secret
from intents.match.key_names import environment_of, is_negative, key_terms
from intents.match.values import keeps_its_ceiling, typed_value
from intents.model import Action, Amount, Bound, Decision, Key
from intents.vocabulary.names import is_machine_made
from intents.vocabulary.tags import split_tag
from intents.vocabulary.vocabulary import Vocabulary

TRAILER = "Anchors-Decision"
MAX_EFFECTS = 300
MAX_CITED = 20
MAX_TEXT_CHARACTERS = 20_000

_TAG = re.compile(r"(?<![\w/.-])[a-z]{3,9}(?:-[a-z0-9\u4e00-\u9fff]{1,24}){1,14}(?![\w/-]|\.\w)")
_NOT_DONE = re.compile(
    r"(?i)\b(?:not|never|revert\w*|undo\w*|against|todo|later|instead of|without)\b|n't|\[ \]"
    r"|[不未没]|撤销|回滚"
)


def key_effects(
    changes: Iterable[KeyChange], vocabulary: Vocabulary, *, amounts: bool
) -> list[Decision]:
    """Changed values first, in case there are too many."""
    ordered = sorted(changes, key=lambda c: (c.before is None, c.after is None))
    return [key_effect(each, vocabulary, amounts=amounts) for each in ordered[:MAX_EFFECTS]]


def key_effect(change: KeyChange, vocabulary: Vocabulary, *, amounts: bool) -> Decision:
    """The value is left out unless the team keeps `amounts`, and then if it may be a secret."""
    entry = change.entry
    keys = [Key(change.path, entry.key, entry.line, change.base)]
    if change.before and not change.base:
        keys.append(Key(change.old_path or change.path, change.before.key, change.before.line))
    return Decision(
        _action(change),
        key_terms(change.path, entry, vocabulary) if entry.key else (),
        environment=environment_of(change.path, entry),
        keys=tuple(dict.fromkeys(keys)),
        amount=_amount(change, amounts=amounts),
    )


def cited_tags(text: str) -> list[Decision]:
    """The tags pasted into a commit or pull request, but for those on a line that denies them."""
    return list(dict.fromkeys(_cited(text)))[:MAX_CITED]


def _cited(text: str) -> Iterator[Decision]:
    # An empty template keeps its hints in comments.
    for line in re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text[:MAX_TEXT_CHARACTERS]).splitlines():
        tags = _TAG.findall(line)
        if not tags or line.lstrip().startswith(">") or _NOT_DONE.search(_TAG.sub("", line)):
            continue
        for shape in map(split_tag, tags):
            if (
                shape
                and shape.fits
                and not any(map(is_machine_made, (*shape.leaves, *shape.subjects)))
            ):
                sides = tuple(shape.subjects), tuple(shape.leaves)
                yield Decision(shape.action, *sides, shape.forbids, shape.environment)


def _action(change: KeyChange) -> Action:
    """Of the thing that the key is about: to turn `skip_tls` on is to disable TLS."""
    after = change.after
    if (
        after
        and is_secret(change.path, after)
        and change.before
        and change.action is not Action.REFACTOR
        and after.kind is not ValueKind.FLAG
    ):
        return Action.UPDATE
    is_set = change.action in (Action.ADD, Action.ENABLE, Action.DISABLE)
    if after and after.kind is ValueKind.FLAG and is_set:
        return Action.ENABLE if after.flag != is_negative(after) else Action.DISABLE
    return change.action


def _amount(change: KeyChange, *, amounts: bool) -> Amount | None:
    """A ceiling says that an upgrade stayed under the cap, or in the major version, that it had."""
    before, after = change.before, change.after
    if after is None or is_secret(change.path, after):
        return None
    written = str(after.flag) if after.kind is ValueKind.FLAG else after.value
    value = typed_value(after.kind, written) if amounts else None
    if change.action is Action.UPGRADE and before and keeps_its_ceiling(before, after):
        return Amount(Bound.CEILING, value)
    return Amount(Bound.TARGET, value) if value else None
