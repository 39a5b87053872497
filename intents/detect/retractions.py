"""Finds the earlier decision that a message takes back."""

import re
from collections.abc import Sequence
from dataclasses import replace

from intents.detect.candidates import Candidate
from intents.detect.conversation import Note
from intents.detect.turn import Detection, Turn
from intents.match.words import core_words, words_in
from intents.model import Action, Decision
from intents.reading.statement import Stance
from intents.vocabulary.security import weakens_security

_OPENERS = r"\W*(?:(?:oh|ah|hm+|ok|no|wait|actually|sorry|oops|please|哦|啊|额|呃|哎|嗯)\W+){0,3}"
_TAKES_BACK = re.compile(
    rf"""{_OPENERS} (?:
        (?: (?:scratch|strike|disregard|ignore|forget)\ (?:that|the\ above|what\ i\ said)
          | (?:i\ )?take\ (?:that|it)\ back
          | 当我没[说讲] | (?:刚才|上面)?[说的那条句]*(?:作废|撤回)
        ) (?=\s*(?:$|[,.;:!。…\n—-]))
        # With more words, these may be about anything.
        | (?: never\ ?mind(?:\ that)? | nvm | (?:还是)?算了吧? ) \W*$
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def taken_back(prose: str, turn: Turn, before: Sequence[Note]) -> list[Detection]:
    """A bare "scratch that" is of its speaker's last message, if that held just one decision."""
    own = next((n for n in before if turn.speaker and n.turn.speaker == turn.speaker), None)
    if own is None or len(own.decided) != 1 or not _TAKES_BACK.match(prose):
        return []
    return [_answering(own.decided[0], Action.WITHDRAW)]


def aimed(candidate: Candidate, finding: Detection, before: Sequence[Note]) -> Detection:
    """ "Not raising the pool after all" is about the pool, key and branch that were decided on."""
    ban = finding.decision
    if candidate.statement.stance is not Stance.WITHDRAWN or not ban.forbids:
        return finding
    words = core_words(ban.subjects)
    plans = {
        plan.best.tag: plan
        for note in reversed(before)
        for plan in note.decided
        if ban.forbids in (plan.decision.action, plan.best.action)
        and not plan.decision.leaves
        and words <= words_in(plan.decision.words | plan.best.words)
    }
    if len(plans) != 1 or finding.mentions:
        return finding
    return _answering(plans.popitem()[1], Action.AVOID)


def _answering(plan: Detection, action: Action) -> Detection:
    def answer(decision: Decision) -> Decision:
        if decision.forbids_changes:
            return replace(decision, action=Action.UNFREEZE, forbids=None)
        answered = replace(decision, action=action, forbids=decision.action, amount=None)
        return replace(answered, weakens_security=weakens_security(answered))

    bound = {name: answer(decision) for name, decision in plan.bound.items()}
    return Detection(answer(plan.decision), plan.mentions, bound=bound)
