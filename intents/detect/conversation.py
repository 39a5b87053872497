"""The little that is remembered between messages: bounded, in memory, known words only."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from intents.detect.replies import Reply
from intents.detect.turn import Detection, Turn
from intents.reading.topics import Topic

MAX_CONVERSATIONS = 500
MAX_TURNS = 100
# How far back "it" and "+1" reach. A thread holds its subject for longer than a channel does.
CHANNEL_SPAN = timedelta(minutes=30)
THREAD_SPAN = timedelta(hours=24)
TURNS_FOR_TOPIC = 2
TURNS_FOR_AGREEMENT = 5


@dataclass(slots=True)
class Note:
    turn: Turn
    topics: Sequence[Topic] = ()
    proposals: Sequence[Detection] = ()
    reply: Reply = Reply.NONE
    # The id of the proposal that this turn accepted.
    accepted: str | None = None
    is_reaction: bool = False
    decided: Sequence[Detection] = ()
    takes_back: bool = False


class Memory:
    def __init__(self) -> None:
        # By conversation, then by message id, oldest first.
        self._notes: OrderedDict[str, dict[str, Note]] = OrderedDict()

    def remember(self, note: Note) -> None:
        key = note.turn.conversation
        notes = self._notes.setdefault(key, {})
        is_late = bool(notes) and note.turn.at < next(reversed(notes.values())).turn.at
        notes[note.turn.id] = note
        if is_late:
            notes = self._notes[key] = dict(sorted(notes.items(), key=lambda n: n[1].turn.at))
        if len(notes) > MAX_TURNS:
            del notes[next(iter(notes))]
        self._notes.move_to_end(key)
        if len(self._notes) > MAX_CONVERSATIONS:
            self._notes.popitem(last=False)

    def forget(self, conversation: str, id: str) -> None:
        self._notes.get(conversation, {}).pop(id, None)

    def took_back(self, turn: Turn) -> bool:
        """Whether this message, as it was last read, took an earlier one back."""
        note = self._notes.get(turn.conversation, {}).get(turn.id)
        return note is not None and note.takes_back

    def before(self, turn: Turn) -> list[Note]:
        """The latest messages that `turn` may be answering, newest first."""
        earliest = turn.at - (THREAD_SPAN if turn.thread else CHANNEL_SPAN)
        found: list[Note] = []
        for note in reversed(self._notes.get(turn.conversation, {}).values()):
            other = note.turn
            if other.id == turn.id:
                # Read again: what came after it is no context, even at the same instant.
                found.clear()
            elif other.at < earliest or (other.at < turn.at and len(found) >= TURNS_FOR_AGREEMENT):
                break
            elif (
                other.at <= turn.at
                and not note.is_reaction
                and turn.thread in (other.thread, other.id)
            ):
                found.append(note)
        return found[:TURNS_FOR_AGREEMENT]

    def deciding_before(self, turn: Turn) -> list[Note]:
        """The last day's messages with a decision that `turn` may take back, newest first."""
        notes = reversed(self._notes.get(turn.conversation, {}).values())
        return [n for n in notes if n.decided and turn.at - THREAD_SPAN <= n.turn.at < turn.at]

    def open_proposal(self, turn: Turn, id: str) -> Note | None:
        """That message, if it is someone else's proposal which no other turn has accepted."""
        notes = self._notes.get(turn.conversation, {})
        note = notes.get(id)
        if note is None or not note.proposals or turn.at - note.turn.at > THREAD_SPAN:
            return None
        is_taken = any(other.accepted == id and key != turn.id for key, other in notes.items())
        is_own = turn.speaker is not None and turn.speaker == note.turn.speaker
        return None if is_taken or is_own else note


def latest_topics(before: Sequence[Note]) -> Sequence[Topic]:
    return next((note.topics for note in before[:TURNS_FOR_TOPIC] if note.topics), ())


def proposal_meant(before: Sequence[Note], reply: Reply) -> str | None:
    """The id of the only proposal that the reply can mean."""
    if reply not in (Reply.AGREEMENT, Reply.ASSENT):
        return None
    accepted = {note.accepted for note in before}
    open_ones = [note for note in before if note.proposals and note.turn.id not in accepted]
    if len(open_ones) != 1:
        return None
    between = before[: before.index(open_ones[0])]
    if between and reply is Reply.ASSENT:
        return None
    if any(note.reply in (Reply.OBJECTION, Reply.QUESTION) for note in between):
        return None
    return open_ones[0].turn.id
