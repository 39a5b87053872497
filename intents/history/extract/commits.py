"""What a commit message decides."""

import re
from itertools import chain

from intents.history.extract.prose import MAX_TEXT, own_sentences
from intents.history.extract.statements import (
    body_decisions,
    distinct,
    is_revert,
    reverted,
    title_decisions,
)
from intents.history.quoting import reverted_ids, split_squash
from intents.model import Action, Decision
from intents.vocabulary.vocabulary import Vocabulary

_MERGE = re.compile(
    r"""
    (?:!\d+\ )? merged?\ (?: branch | remote | pull\ request | tag | commit | in\ | PR\ \d+$
                           | \S+\ (?:in)?to\ \S+$ | (?:origin|upstream|main|master|develop)\b )
    | 合并(?:分支|拉取请求|代码$)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Azure DevOps puts the title after this.
_MERGED_TITLE = re.compile(r"^Merged PR \d+: ")
_REVERTS = re.compile(r"^This reverts commit [0-9a-f]{7}|^Reverts: ", re.MULTILINE)
_CHANGELOG_TRAILER = re.compile(r"^Changelog: *(\w+) *$", re.MULTILINE | re.IGNORECASE)


def commit_decisions(message: str, vocabulary: Vocabulary) -> list[Decision]:
    """The decisions of the subject, the body and the trailers, the main one first."""
    own, listed = split_squash(message[:MAX_TEXT].replace("\r\n", "\n"))
    if not listed:
        return _message_decisions(own, vocabulary)
    taken_back = reverted_ids(listed)
    standing: list[Decision] = []
    undone: list[Decision] = []
    for key, text in reversed(listed.items()):
        (undone if key in taken_back else standing).extend(commit_decisions(text, vocabulary))
    # The title may date from before the revert.
    stated = _message_decisions(own, vocabulary) if own.strip() else []
    titled = [each for each in stated if not any(_repeats(each, other) for other in undone)]
    return list({each.tag: each for each in titled + standing}.values())


def _repeats(a: Decision, b: Decision) -> bool:
    return a.action is b.action and (a.words <= b.words or b.words <= a.words)


def _message_decisions(message: str, vocabulary: Vocabulary) -> list[Decision]:
    subject, _, body = message.lstrip("\ufeff").strip().partition("\n")
    subject = _MERGED_TITLE.sub("", subject.strip())
    if _MERGE.match(subject):
        return _merge_decisions(body, vocabulary)
    if trailer := _CHANGELOG_TRAILER.search(body):
        body = body.replace(trailer[0], "")
    main = title_decisions(subject, vocabulary)
    if trailer and all(decision.action is Action.UPDATE for decision in main):
        main = title_decisions(f"{trailer[1]}: {subject}", vocabulary)
    if is_revert(subject):
        return distinct(main)
    if _REVERTS.search(body):
        return distinct(main if _states_its_effect(main) else reverted(main, vocabulary))
    return distinct(chain(main, body_decisions(own_sentences(body), vocabulary)))


def _merge_decisions(body: str, vocabulary: Vocabulary) -> list[Decision]:
    """GitHub and GitLab put the request's title in the body; git lists commits there."""
    title = body.strip().partition("\n")[0]
    if title.startswith(("#", "*")) or _MERGE.match(title) or not own_sentences(title):
        return []
    return distinct(title_decisions(title, vocabulary))


def _states_its_effect(main: list[Decision]) -> bool:
    """ "Lower the pool again" over "This reverts commit…" already says what the revert does."""
    return bool(main) and main[0].action not in (Action.UPDATE, Action.CHORE)
