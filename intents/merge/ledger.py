"""A repository's intents from git, arranged to find those that carry out a chat decision."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from intents.match.words import core_words
from intents.merge.agreement import agrees, breaks, same_subject
from intents.merge.keyed import after_moves, followed, is_move, share_a_key
from intents.model import Action, Decision, Intent


class Ledger:
    def __init__(self, from_git: Iterable[Intent]) -> None:
        """Oldest first."""
        self._intents = list(from_git)
        self._by_mark: defaultdict[str, set[int]] = defaultdict(set)
        self._moves: list[Decision] = []
        self._landed_moves = landed_moves(self._intents)
        for number, intent in enumerate(self._intents):
            self._moves += filter(is_move, intent.effects)
            for decision in (intent.decision, *intent.effects):
                for mark in _marks(decision):
                    self._by_mark[mark].add(number)

    def branches_about(self, chat: Decision) -> set[str | None]:
        return {
            git.branch
            for git in self._related(chat)
            if any(same_subject(chat, each) for each in (git.decision, *git.effects))
        }

    def records(self, chat: Decision) -> list[Intent]:
        """Those that do what it decided, each with only the changes to keys that do.

        Where a piece of work changes the decision's key, that alone counts, whatever it says.
        """
        chat = self._under_every_name(chat)
        related = self._related(chat)
        touching = {
            _work(git)
            for git in related
            if any(share_a_key(chat, e) and e.action is not Action.REFACTOR for e in git.effects)
        }
        found = []
        for at, git in enumerate(related):
            agreeing = [each for each in (*git.effects, git.decision) if agrees(chat, each)]
            keyed = tuple(each for each in git.effects if each.keys and each in agreeing)
            if keyed:
                later = [other for other in related[at + 1 :] if _work(other) == _work(git)]
                keyed = tuple(each for each in keyed if not _is_taken_back(each, later))
            is_said = any(not each.keys for each in agreeing)
            if keyed or (is_said and _work(git) not in touching):
                found.append(replace(git, effects=tuple(map(self._where_it_landed, keyed))))
        return found

    def _related(self, chat: Decision) -> list[Intent]:
        numbers = {number for mark in _marks(chat) for number in self._by_mark.get(mark, ())}
        return [self._intents[number] for number in sorted(numbers)]

    def _under_every_name(self, chat: Decision) -> Decision:
        """Its keys, as they were called before and after each move."""
        keys = list(chat.keys)
        backwards = (replace(move, keys=move.keys[::-1]) for move in reversed(self._moves))
        for move in (*self._moves, *backwards) if keys else ():
            keys += {followed(key, move) for key in keys}.difference(keys)
        return replace(chat, keys=tuple(keys))

    def _where_it_landed(self, effect: Decision) -> Decision:
        return after_moves(replace(effect, keys=effect.keys[:1]), self._landed_moves)


def landed_moves(from_git: Iterable[Intent]) -> list[Decision]:
    """The renames of files and keys that have reached a long-lived branch."""
    return [
        effect for git in from_git if git.expires_at for effect in git.effects if is_move(effect)
    ]


def _is_taken_back(effect: Decision, later: Iterable[Intent]) -> bool:
    return any(breaks(each, effect) for git in later for each in git.effects if each.keys)


def _work(git: Intent) -> object:
    """A short-lived branch, or what reaches a long-lived one at once."""
    return git.branch, git.expires_at


def _marks(decision: Decision) -> Iterator[str]:
    yield from core_words(decision.subjects) | core_words(decision.leaves)
    yield from (f"::{key.name}" for key in decision.keys)
