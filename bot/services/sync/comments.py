"""Keeps comments on open pull requests: their silent decisions, and a missing description."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from anchors.markup import code_span
from intents.history.forges.forge import (
    COMMENT_MARKER,
    SUMMARY_MARKER,
    Comment,
    Forge,
    ForgeError,
    RefusedError,
)
from intents.history.records import PostedComment
from intents.merge.reversals import Conflict, find_breaches
from intents.model import Intent, Source, State
from intents.store.history import History
from intents.store.queries import Scope
from intents.store.store import Store

MAX_LISTED = 50
MAX_WEIGHED = 200

_HEADING = "**Decided in chat, and not yet in this branch's commits or description:**"
_AGAINST = "**This branch moves a setting against a decision from chat:**"
_FOOTNOTE = (
    "These are unconfirmed reports. A commit that carries one out, or names its tag, records it."
)
_NOTHING_LEFT = "No decision from chat is waiting on this branch."


def update_comments(forge: Forge, store: Store, repository: str, now: datetime) -> str | None:
    """Write only where the list has changed. Returns the last problem, if there was one."""
    history = History(store.database)
    posted = history.posted_comments(repository)
    awaited = history.awaited_branches(repository, now)
    scope = Scope(repository=repository)
    decided = store.queries.in_force(replace(scope, sources=(Source.CHAT,)), now, MAX_WEIGHED)
    changing = {each.branch for each in store.queries.changing_keys(scope, decided.intents, now)}
    problem = None
    for number, branch in sorted(history.open_pull_requests(repository).items()):
        before = posted.get(number)
        may_say = branch in awaited or branch in changing
        told = store.queries.briefing(repository, branch, now).intents if may_say else ()
        from_chat = [intent for intent in told if intent.source is Source.CHAT]
        silent = [i for i in from_chat if i.branch == branch and i.state is not State.RECORDED]
        # What another repository has carried out is owed here only if it has a key here.
        whole = store.decisions.of(silent, now)
        owed = {i.row for each in whole for i in (each.to_do if each.done else each.places)}
        silent = [each for each in silent if each.row in owed]
        breaches = find_breaches(from_chat, (intent for intent in told if intent.branch == branch))
        body = comment_body(silent, breaches)
        checksum = hashlib.sha256(body.encode()).hexdigest()
        if before.checksum == checksum if before else not (silent or breaches):
            continue
        try:
            comment_id = _write(forge, number, _candidates(forge, number, before), body)
        except RefusedError as error:
            # A locked conversation must not hold up the others.
            problem = str(error)
        except ForgeError as error:
            return str(error)
        else:
            history.note_comment(repository, number, PostedComment(comment_id, checksum))
    return problem


def post_summaries(forge: Forge, texts: Mapping[int, str]) -> str | None:
    """Write only where the summary has changed. Returns the last problem, if there was one."""
    problem = None
    for number, text in texts.items():
        body = f"{SUMMARY_MARKER}\n{text}"
        try:
            earlier = _marked_comments(forge, number, SUMMARY_MARKER)
            if all(comment.body != body for comment in earlier):
                _write(forge, number, [comment.id for comment in earlier], body)
        except RefusedError as error:
            problem = str(error)
        except ForgeError as error:
            return str(error)
    return problem


def comment_body(silent: Sequence[Intent], breaches: Sequence[Conflict] = ()) -> str:
    """Tags, times and keys only: the readers of a pull request may not be in the channel."""
    parts = []
    if breaches:
        parts.append(_listed(_AGAINST, list(map(_breach_line, breaches))))
    if silent:
        lines = [f"- `{each.tag}` ({each.decided_at:%Y-%m-%d %H:%M} UTC)" for each in silent]
        parts += [_listed(_HEADING, lines), _FOOTNOTE]
    return f"{COMMENT_MARKER}\n" + ("\n\n".join(parts) or _NOTHING_LEFT)


def _breach_line(breach: Conflict) -> str:
    assert breach.effect is not None
    key = breach.effect.keys[0]
    setting = f"{code_span(key.name)} at {code_span(f'{key.path}:{key.line}')}"
    changed = code_span(key.path) if key.is_area else setting
    return f"- `{breach.silent.tag}`: {breach.effect.action} of {changed}"


def _listed(heading: str, lines: list[str]) -> str:
    more = [f"- and {len(lines) - MAX_LISTED} more"] if len(lines) > MAX_LISTED else []
    return "\n".join([heading, "", *lines[:MAX_LISTED], *more])


def _candidates(forge: Forge, number: int, before: PostedComment | None) -> list[int]:
    # Without a record of one, a comment may still be there: the reply to its post was lost.
    if before:
        return [before.id]
    return [comment.id for comment in _marked_comments(forge, number, COMMENT_MARKER)]


def _write(forge: Forge, number: int, candidates: Sequence[int], body: str) -> int:
    for comment_id in candidates:
        # Someone has deleted it.
        with suppress(RefusedError):
            forge.edit_comment(number, comment_id, body)
            return comment_id
    return forge.post_comment(number, body)


def _marked_comments(forge: Forge, number: int, marker: str) -> list[Comment]:
    """Not an outsider's, who could go on to edit what looks like the team's list."""
    return [
        comment
        for comment in forge.comments(number)
        if comment.body.startswith(marker)
        and (author := comment.author)
        and (author.is_member or forge.has_member(author.key))
    ]
