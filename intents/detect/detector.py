"""Turns a conversation into decisions. Text goes in; only known words come out or stay."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from intents.attribution.mention import Mention, MentionKind
from intents.detect.candidates import Candidate, candidates_in
from intents.detect.conversation import Memory, Note, latest_topics, proposal_meant
from intents.detect.ends import end_of
from intents.detect.places import mentions_of
from intents.detect.replies import Reply, rejected_up_to, reply_in
from intents.detect.retractions import aimed, taken_back
from intents.detect.rules import KeywordRule, RuleBook
from intents.detect.turn import Detection, Turn
from intents.match.said import Said, read_said
from intents.model import Action, Decision
from intents.reading.actions import RESIZES
from intents.reading.prose import own_words
from intents.reading.statement import Stance
from intents.reading.topics import last_topics
from intents.vocabulary.security import weakens_security
from intents.vocabulary.vocabulary import Vocabulary

__all__ = ["Detection", "Detector", "KeywordRule", "Turn"]

MAX_MESSAGE = 40_000
MAX_DECISIONS = 5
MAX_MENTIONS = 20
KEYWORD_RULE_CONFIDENCE = 0.5

# Gives `Finding.bound`. It is called while the message is being read, and keeps nothing of it.
KeyBinder = Callable[[Decision, Said], Mapping[str, Decision]]


class Detector:
    """Not thread-safe: one worker reads the messages in order."""

    def __init__(self, vocabulary: Vocabulary, rules: Sequence[KeywordRule] = ()) -> None:
        self._rules = rules
        self._memory = Memory()
        self.vocabulary = vocabulary

    @property
    def vocabulary(self) -> Vocabulary:
        """The vocabulary given, with the words of the rules' tags."""
        return self._rule_book.vocabulary

    @vocabulary.setter
    def vocabulary(self, vocabulary: Vocabulary) -> None:
        self._rule_book = RuleBook(self._rules, vocabulary)

    def read(
        self, turn: Turn, text: str, mentions: Sequence[Mention] = (), bind: KeyBinder | None = None
    ) -> list[Detection]:
        """The decisions that a message makes, or the proposal that it accepts."""
        before = self._memory.before(turn)
        text = text[:MAX_MESSAGE]
        prose = own_words(text, mentions)
        candidates = candidates_in(text, self.vocabulary, mentions, latest_topics(before))
        mentions = mentions[:MAX_MENTIONS]
        reply = reply_in(prose)
        if reply is Reply.OBJECTION:
            candidates = _not_objected_to(candidates, rejected_up_to(prose), before)
        plans = self._memory.deciding_before(turn) if candidates else []
        found = [
            (c, replace(aimed(c, finding, plans), named_end=end_of(c, prose, turn.at, turn.zone)))
            for c, finding in self._findings(candidates, mentions, text, bind)
        ]
        decided = _distinct([finding for c, finding in found if not c.is_proposal])
        proposed = _distinct([finding for c, finding in found if c.is_proposal])
        ruled = [
            Detection(_finished(decision, KEYWORD_RULE_CONFIDENCE), tuple(mentions))
            for decision in self._rule_book.decisions(prose)
        ]
        meant = None if proposed else proposal_meant(before, reply)
        accepted = _accepted(self._memory.open_proposal(turn, meant)) if meant else []
        if _only_repeats(decided, accepted):
            decided = []
        else:
            accepted = []
        topics = last_topics(prose, self.vocabulary)
        note = Note(turn, topics, proposed, reply, meant if accepted else None)
        note.decided = [each for each in decided if not each.decision.is_retraction]
        # A message that names what it takes back has said so already.
        is_aimed = any(c.statement.stance is Stance.WITHDRAWN for c in candidates)
        # One that is edited into "never mind" takes back only itself.
        is_of_itself = turn.is_edited and not self._memory.took_back(turn)
        withdrawn = [] if is_aimed or is_of_itself else taken_back(prose, turn, before)
        note.takes_back = bool(withdrawn)
        self._memory.remember(note)
        every = withdrawn + decided + accepted + ruled
        # There is no naming a retraction later: what it ends, it ends at once.
        return _distinct([f for f in every if f.best.is_named or not f.best.is_retraction])

    def agree(self, turn: Turn, target: str) -> list[Detection]:
        """A thumbs-up by `turn.speaker` on the message `target`."""
        proposal = self._memory.open_proposal(turn, target)
        if proposal and turn.id != target:
            self._memory.remember(Note(turn, accepted=target, is_reaction=True))
        return _accepted(proposal)

    def forget(self, conversation: str, id: str) -> None:
        """The message was deleted."""
        self._memory.forget(conversation, id)

    def _findings(
        self,
        candidates: Sequence[Candidate],
        mentions: Sequence[Mention],
        text: str,
        bind: KeyBinder | None,
    ) -> list[tuple[Candidate, Detection]]:
        found: list[tuple[Candidate, Detection]] = []
        for candidate in candidates:
            own = mentions_of(candidate.start, candidate.end, mentions, text)
            finding = Detection(_finished(candidate.decision, candidate.decision.confidence), own)
            if bind and len(found) < MAX_DECISIONS:
                # Two clauses may share the words between them.
                ends = (other.end for other in candidates if other.end < candidate.end)
                start = max(candidate.start, *ends, 0)
                apart = (c for c in candidates if c.end <= start or c.end > candidate.end)
                rest = _without(text, apart)
                alone = rest[:start] + text[start : candidate.end] + rest[candidate.end :]
                alone = _without(alone, _places(mentions))
                said = read_said(alone, start, candidate.end, self.vocabulary)
                said = replace(said, frozen=candidate.frozen)
                finding = replace(finding, bound=bind(finding.decision, said))
            found.append((candidate, finding))
        return found


def _not_objected_to(
    candidates: Sequence[Candidate], rejected: int, before: Sequence[Note]
) -> list[Candidate]:
    """An objection may repeat what it objects to: "raise the pool? No way"."""
    proposed = [finding.decision for note in before for finding in note.proposals]

    def is_repeated(candidate: Candidate) -> bool:
        own = candidate.decision
        return (candidate.end <= rejected and own.action is not Action.AVOID) or any(
            own.action is other.action and own.words <= other.words for other in proposed
        )

    # "No, I'll raise it myself" is the speaker's own.
    return [c for c in candidates if c.is_speakers_own or not is_repeated(c)]


def _places(mentions: Iterable[Mention]) -> list[Mention]:
    """A repository's name may be that of a service too."""
    return [mention for mention in mentions if mention.kind is not MentionKind.REPOSITORY]


def _without(text: str, spans: Iterable[Candidate | Mention]) -> str:
    for span in spans:
        text = text[: span.start].ljust(span.end) + text[span.end :]
    return text


def _finished(decision: Decision, confidence: float) -> Decision:
    weakens = weakens_security(decision)
    return replace(decision, confidence=round(confidence, 2), weakens_security=weakens)


def _accepted(proposal: Note | None) -> list[Detection]:
    return [replace(f, proposal=proposal.turn) for f in proposal.proposals] if proposal else []


def _only_repeats(decided: Sequence[Detection], proposed: Sequence[Detection]) -> bool:
    """Whether a reply such as "yes, raise it" adds nothing, so that the proposal's branch holds."""
    tags = {finding.decision.tag for finding in proposed}
    return all(finding.decision.tag in tags and not finding.mentions for finding in decided)


def _distinct(findings: list[Detection]) -> list[Detection]:
    """One for each tag and place. An unnamed decision counts only if there is no named one."""
    if len(findings) < 2:
        return findings
    by_tag: dict[object, Detection] = {}
    for finding in findings:
        places = frozenset(mention.name for mention in finding.mentions)
        by_tag.setdefault((finding.best.tag, finding.best.keys[:1], places), finding)
    named = [finding for finding in by_tag.values() if finding.best.is_named]
    # "Raise the retries, set them to 5" is one decision.
    directed = {f.best.subjects for f in named if f.best.action in RESIZES}
    named = [
        f for f in named if f.best.action is not Action.UPDATE or f.best.subjects not in directed
    ]
    return (named or list(by_tag.values()))[:MAX_DECISIONS]
