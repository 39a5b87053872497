"""Finds settings that a change moves against a decision from chat."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from anchors.changes.change import Change, FileChange
from anchors.changes.commits import may_set_keys
from anchors.changes.files import FileStatus
from anchors.config.formats import format_of, is_code_format, read_config
from anchors.config.moves import setting_changes
from anchors.config.values import direction
from anchors.index.blobs import read_at
from anchors.index.listing import SkippedError, read_from_disk
from anchors.index.skips import SECRET, PathSkips
from anchors.verify.freezes import check_freezes
from anchors.verify.report import NEGATIVE, Finding, Status
from anchors.verify.wording import against, described, how_to_drop, why_unconfirmed
from intents.git import GitError, git
from intents.history.extract.effects import key_effect
from intents.keys import KeyChange
from intents.match.values import has_cap
from intents.merge.agreement import agrees, breaks
from intents.merge.keyed import (
    after_moves,
    guarding,
    has_direction,
    is_step_under_ceiling,
    share_a_key,
)
from intents.merge.reversals import asking_later, overrules
from intents.model import Action, Decision, Intent, Key, Source
from intents.vocabulary.vocabulary import Vocabulary

_COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")
_Moved = tuple[KeyChange, Decision]
_DONE = {
    Action.INCREASE: "is raised",
    Action.DECREASE: "is lowered",
    Action.UPGRADE: "is upgraded",
    Action.DOWNGRADE: "is downgraded",
    Action.ENABLE: "is switched",
    Action.DISABLE: "is switched",
    Action.REMOVE: "is cut down",
}


@dataclass(frozen=True)
class Past:
    """The commits behind a change, which may undo the one that recorded a decision."""

    change: Change

    def is_on_branch(self, commit: str) -> bool:
        base, tip = (side.commit or "HEAD" for side in (self.change.before, self.change.after))
        return self._holds(tip, commit) and not self._holds(base, commit)

    def read(self, revision: str, path: str) -> bytes | None:
        return read_at(self.change.after.root, revision, path)

    def read_now(self, path: str) -> bytes | None:
        """Also a committed `.env`, which snapshots leave out so that nothing can show it."""
        after = self.change.after
        if after.skipped.get(path) != SECRET or path in after.overlay:
            return after.read(path)
        if after.commit:
            return self.read(after.commit, path)
        try:
            return read_from_disk(after.root, path) if self.read("HEAD", path) else b""
        except (SkippedError, FileNotFoundError):
            return None

    def with_secrets(self, file: FileChange) -> FileChange:
        before, after = self.change.before, self.change.after
        if SECRET not in (before.skipped.get(file.origin), after.skipped.get(file.path)):
            return file
        old = self.read(before.commit or "HEAD", file.origin)
        return replace(file, before=old, after=self.read_now(file.path))

    def _holds(self, tip: str, commit: str) -> bool:
        try:
            git(self.change.after.root, "merge-base", "--is-ancestor", commit, tip)
        except GitError:
            return False
        return True


class SettingChecks:
    def __init__(self, intents: Sequence[Intent], vocabulary: Callable[[], Vocabulary]) -> None:
        self._decided = [intent for intent in intents if intent.source is Source.CHAT]
        self._vocabulary = vocabulary
        self._freezes = [intent for intent in self._decided if intent.decision.is_freeze]
        keys = (key for intent in self._decided for key in intent.keys)
        self._bound_paths = {key.path for key in keys if not key.holds(key.path)}

    @property
    def count(self) -> int:
        return sum(bool(intent.keys) for intent in self._decided)

    def check_change(
        self, change: Change, files: Collection[FileChange], skips: PathSkips
    ) -> Iterator[Finding]:
        past = Past(change)
        renamed = {old for new, old in change.origins.items() if new != old}
        configs = (
            past.with_secrets(file)
            for file in files
            if not (file.path in renamed and file.status is FileStatus.DELETED)
            and (file.path in self._bound_paths or may_set_keys(file.path, skips))
        )
        # An edit may delete what only the branch had added.
        real = (f for f in files if f.path in change.after.paths or f.path in change.before.paths)
        unshown = (FileChange(path, FileStatus.MODIFIED) for path in change.unshown)
        yield from check_freezes(self._freezes, (*real, *unshown))
        yield from self._check(configs, past)

    def check_pieces(self, files: Collection[FileChange]) -> Iterator[Finding]:
        """A piece of a file leaves keys out without removing them."""
        yield from check_freezes(self._freezes, files, are_pieces=True)
        yield from self._check(files, None)

    def _check(self, files: Iterable[FileChange], past: Past | None) -> Iterator[Finding]:
        if not self._decided:
            return
        changes, unread = setting_changes(
            (f for f in files if format_of(f.path)), past.change.before.read if past else None
        )
        for path, problem in unread.items():
            if path in self._bound_paths or (past and not is_code_format(path)):
                evidence = f"{path} cannot be read ({problem}), so no decision was checked in it"
                yield Finding(NEGATIVE, Status.UNKNOWN, evidence, "Check its syntax.", path, 1)
        moved = self._with_effects(change for change in changes if past or change.after)
        for intent in self._decided:
            for rule in guarding(intent):
                yield from self._check_rule(intent, rule, moved, past)

    def _with_effects(self, changes: Iterable[KeyChange]) -> list[_Moved]:
        return [(each, key_effect(each, self._vocabulary(), amounts=True)) for each in changes]

    def _check_rule(
        self, intent: Intent, rule: Decision, moved: Sequence[_Moved], past: Past | None
    ) -> Iterator[Finding]:
        renamed = after_moves(rule, (effect for change, effect in moved if not change.entry.key))
        rule = replace(rule, keys=tuple(dict.fromkeys(rule.keys + renamed.keys)))
        commit = _recording_commit(intent)
        if not (past and commit and intent.effects and rule.keys and past.is_on_branch(commit)):
            return self._judge(intent, rule, moved, past)
        if any(share_a_key(rule, effect) for _, effect in moved):
            # The branch carried it out, so what it does to the key is the decided change.
            return self._judge(intent, rule, [m for m in moved if breaks(m[1], rule)], past)
        # It has put the key back, which shows in no diff from its base.
        path = rule.keys[0].path
        file = FileChange(
            path, FileStatus.MODIFIED, None, past.read(commit, path), past.read_now(path)
        )
        return self._judge(intent, rule, self._with_effects(setting_changes([file]).changes), past)

    def _judge(
        self,
        intent: Intent,
        rule: Decision,
        moved: Sequence[_Moved],
        past: Past | None,
    ) -> Iterator[Finding]:
        for change, effect in moved:
            is_its_key = not set(rule.keys).isdisjoint(effect.keys)
            if breaks(effect, rule):
                doubt = _doubt(intent, rule, effect)
            elif is_its_key and effect.action is not Action.REFACTOR:
                unsettled = _unsettled(intent, rule, change, effect, past)
                if unsettled is None:
                    continue
                doubt = unsettled
            else:
                continue
            if later := asking_later(intent, self._decided, partial(agrees, git=effect)):
                if overrules(later, intent):
                    continue
                doubt = f"{described(later)} asks for it"
            yield _finding(intent, change, doubt)


def _doubt(intent: Intent, rule: Decision, effect: Decision) -> str:
    """Why a change that goes against the rule may not go against what was meant."""
    if unconfirmed := why_unconfirmed(intent):
        return unconfirmed
    if intent.is_unsure and all(key.name != rule.keys[0].name for key in effect.keys):
        return f"the decision is likelier about `{rule.keys[0]}`"
    if effect.keys[0].base and effect.environment not in (None, "production", rule.environment):
        return f"it may be meant to differ in {effect.environment}"
    if not rule.keys and rule.environment and not effect.environment:
        return f"the decision is only about {rule.environment}"
    if rule.forbids in (Action.INCREASE, Action.DECREASE) and rule.amount and not rule.amount.value:
        return f"its {rule.amount.bound} was not kept, and may not be reached"
    return ""


def _unsettled(
    intent: Intent, rule: Decision, change: KeyChange, effect: Decision, past: Past | None
) -> str | None:
    """For a change to the rule's key whose direction proves nothing: a doubt, "" or None."""
    if rule.forbids and is_step_under_ceiling(rule, effect):
        is_capped = change.after is not None and has_cap(change.after.value)
        return None if is_capped else "its ceiling was not kept, and may not be reached"
    commit = _recording_commit(intent)
    if not (commit and intent.effects) or (has_direction(rule) and has_direction(effect)):
        return None
    if past and _puts_back(change, commit, past):
        return ""
    return "the new value may serve it as well"


def _puts_back(change: KeyChange, commit: str, past: Past) -> bool:
    content = change.before and past.read(f"{commit}^", change.old_path)
    if not (content and change.before and change.after):
        return False
    entries = read_config(change.old_path, content).entries
    earlier = next((entry for entry in entries if entry.key == change.before.key), None)
    return earlier is not None and direction(earlier, change.after) is None


def _recording_commit(intent: Intent) -> str | None:
    return intent.ref if _COMMIT_ID.fullmatch(intent.ref or "") else None


def _finding(intent: Intent, change: KeyChange, doubt: str) -> Finding:
    key = Key(change.path, change.entry.key)
    done = _DONE.get(change.action, "is changed") if change.after else "is removed"
    return Finding(
        NEGATIVE,
        Status.UNKNOWN if doubt else Status.FAIL,
        against(f"`{key}` {done}", intent, doubt),
        f"Put `{key.name}` back.{how_to_drop(intent)}",
        key.path,
        change.entry.line,
        opposes=intent,
        is_removal=change.after is None,
    )
