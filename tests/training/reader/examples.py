"""Turns labelled messages into the windows and targets that the model is trained on."""

import re
from dataclasses import dataclass, field, replace

from intents.reading.prose import own_words
from intents.reading.statement import ACTIONS, Role, Stance
from intents.reading.tokenizer import OPENING
from intents.reading.windows import MAX_WINDOW, windows
from intents.vocabulary.tokens import has_chinese
from tests.intents.detect.phrasing import LANGUAGES, read_phrasing
from tests.training.reader.labels import LABELS, is_for_validation, read_labels, read_rows
from tests.training.reader.retelling import retold
from tests.training.reader.sources import SOURCES

# How much of the training time each kind of example gets, beside a real one with spans.
WRITTEN, RETOLD, WITHOUT_SPANS, REAL_NEGATIVE, DECISION_IN_CHAT = 2.0, 0.8, 0.7, 1.2, 2.5
_OWN_DEED = re.compile(r"\bi(?:'ve|'ll|'m| have| will| am)?(?: \w+)? (?:\w+ed|set)\b", re.I)
_TROUBLE = re.compile(r"\b(?:but|still|my|error|how|why)\b|n't\b|\?", re.I)
THING = list(Role).index(Role.THING) + 1


@dataclass(frozen=True)
class Cue:
    position: int
    stance: int
    action: int
    # For each token: 0, or one more than its role's number.
    roles: list[int]


@dataclass(frozen=True)
class Example:
    ids: list[int]
    is_settled: bool
    # None where the labels do not say.
    is_proposed: bool | None
    # None where the labels have no spans; `actions` then holds those of the main decision.
    cues: list[Cue] | None
    actions: list[int] = field(default_factory=list)
    worth: float = 1.0
    is_chinese: bool = False


def labelled_with_spans(clones):
    paths = sorted((LABELS / "training").glob("*.tsv"))
    messages = [message for path in paths for message in read_labels(path, clones)]
    messages = [message for message in messages if not _depends_on_channel(message)]
    return [*messages, *retold(messages)]


def _depends_on_channel(message):
    """In a support channel "I installed nginx" is about one's own machine. In #infra it is not."""
    text = message.text
    return message.source == "ubuntu" and _OWN_DEED.search(text) and not _TROUBLE.search(text)


def labelled_without_spans(clones):
    """Each text, the actions of its main decision, and whether it is model-written."""
    for language in LANGUAGES:
        for example in read_phrasing(language):
            yield example.text, [a for e in example.expected[:1] for a in e.actions], True
    for path in sorted((LABELS / "training-without-spans").glob("*.tsv")):
        for row in read_rows(path):
            text = SOURCES[path.stem].text(clones, row["path"], int(row["position"]))
            yield text, [] if row["labels"] == "none" else [row["labels"]], False


def examples_without_spans(labelled, tokenizer):
    for text, actions, is_written in labelled:
        found = list(windows(own_words(text), tokenizer))
        if actions and len(found) > 1:
            continue
        for window in found:
            yield Example(
                [OPENING, *(piece.id for piece in window)],
                is_settled=bool(actions),
                is_proposed=None,
                cues=None,
                actions=sorted(map(ACTIONS.index, actions)),
                worth=WITHOUT_SPANS if is_written else DECISION_IN_CHAT if actions else 1.0,
                is_chinese=has_chinese(text),
            )


def examples_with_spans(messages, tokenizer):
    for message in messages:
        if message.is_unsure or is_for_validation(message.text):
            continue
        found = list(windows(own_words(message.text), tokenizer))
        cues = [[c for s in message.statements if (c := _cue(s, window))] for window in found]
        # A cue inside a quote or a log is hidden from the model.
        if sum(map(len, cues)) < len(message.statements):
            continue
        for window, own in zip(found, cues, strict=True):
            stances = {list(Stance)[cue.stance] for cue in own}
            yield Example(
                [OPENING, *(piece.id for piece in window)],
                is_settled=bool(stances - {Stance.PROPOSED}),
                is_proposed=Stance.PROPOSED in stances,
                cues=own,
                worth=_worth(message),
                is_chinese=has_chinese(message.text),
            )


def _worth(message):
    if message.pointer is None:
        return WRITTEN
    if message.source == "retold":
        return RETOLD
    if not message.statements:
        return REAL_NEGATIVE
    return DECISION_IN_CHAT if SOURCES[message.source].is_chat else 1.0


def _cue(statement, window):
    def covered(start, end):
        return [n for n, piece in enumerate(window, 1) if piece.start < end and start < piece.end]

    if not (positions := covered(*statement.cue)):
        return None
    roles = [0] * (len(window) + 1)
    for span in reversed(statement.spans):
        for position in covered(span.start, span.end):
            roles[position] = list(Role).index(span.role) + 1
    stance = list(Stance).index(statement.stance)
    return Cue(positions[0], stance, ACTIONS.index(statement.action), roles)


def thing_in(example):
    """The positions of the first statement's thing, if they are one run with no other part."""
    if not example.cues:
        return None
    own = [n for n, role in enumerate(example.cues[0].roles) if role == THING]
    run = range(own[0], own[-1] + 1) if own else range(0)
    is_crossed = any(c.position in run or len({c.roles[n] for n in run}) > 1 for c in example.cues)
    return run if len(own) > 1 and not is_crossed else None


def with_thing_of(example, donor):
    """The same sentence about something else, so that the model learns the sentence."""
    run = thing_in(example)
    ids = [donor.ids[position] for position in thing_in(donor)]
    growth = len(ids) - len(run)
    if len(example.ids) + growth > MAX_WINDOW:
        return example

    def spliced(values, middle):
        return values[: run.start] + middle + values[run.stop :]

    cues = [
        replace(
            cue,
            position=cue.position + growth * (cue.position > run.start),
            roles=spliced(cue.roles, [cue.roles[run.start]] * len(ids)),
        )
        for cue in example.cues
    ]
    return replace(example, ids=spliced(example.ids, ids), cues=cues)
