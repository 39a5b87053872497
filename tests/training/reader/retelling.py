"""Retells commit subjects as chat. Else the model learns that only terse text decides anything."""

import random
import re
from dataclasses import replace

from intents.reading.statement import Span, Stance
from intents.vocabulary.verbs import Form, english_verbs, inflections
from tests.training.reader.labels import is_for_validation

MAX_ASIDE = 60
DECIDED, PROPOSED = Stance.DECIDED, Stance.PROPOSED
# The stance, the verb's form, how often, and what may come before the verb.
FRAMES = [
    (DECIDED, Form.PAST, 30, "I|i|I've|I just|i also|I already|we|we've|I have|I finally|we just"),
    (DECIDED, Form.PAST, 4, "that's why I|I even|I went ahead and|yesterday I|so I|btw I|we also"),
    (DECIDED, Form.BASE, 20, "I'll|I will|i'll just|we'll|let's|we will|I'm going to|gonna|lets"),
    (DECIDED, Form.BASE, 4, "we need to|we decided to|I have to|we agreed to|I'll go ahead and"),
    (DECIDED, Form.GERUND, 6, "I'm|we're|I am|we are|im|I'm now"),
    (Stance.FORBIDDEN, Form.BASE, 4, "don't|let's not|please don't|we won't|we're not going to"),
    (PROPOSED, Form.BASE, 8, "should we|we should|maybe we could|I think we should|can we"),
    (None, Form.BASE, 12, "did you|did we|if we|if you|you can|you need to|how do I|I didn't"),
    (None, Form.BASE, 6, "I tried to|it would|they want to|why did you|it's hard to|I used to"),
    (None, Form.PAST, 7, "have you|I haven't|who|I never|upstream|if I|has anyone|I wish we had"),
]
OPENERS = "|||||ok |ok, |yeah, |yes |btw |oh, |well |fyi |thanks, |@someone |sure, |no, |hm, |and "


def retold(messages):
    chance = random.Random(0)
    messages = [message for message in messages if not is_for_validation(message.text)]
    chatter = [m for m in messages if m.source == "duraspace" and not (m.statements or m.is_unsure)]
    asides = [
        part.strip()
        for message in chatter
        for part in re.split(r"[,.] ", message.text)
        if 12 < len(part) < MAX_ASIDE and not re.search(r"\?|\b(?:if|or)\b", part, re.I)
    ]
    for message in filter(_is_an_order, messages):
        yield _retell(message, asides, chance)


def _is_an_order(message):
    if message.pointer is None or len(message.statements) != 1 or len(message.text) > 70:
        return False
    (statement,) = message.statements
    verb = english_verbs().get((message.text[: statement.cue[1]].lower(),))
    is_plain = statement.stance is DECIDED and all(
        s.start > statement.cue[1] for s in statement.spans
    )
    return is_plain and verb is not None and Form.BASE in verb.forms


def _retell(message, asides, chance):
    (statement,) = message.statements
    stance, form, _, leads = chance.choices(FRAMES, [frame[2] for frame in FRAMES])[0]
    spellings = inflections(message.text[: statement.cue[1]].lower())
    verb = next(spelling for spelling, forms in spellings.items() if form in forms)
    lead = f"{chance.choice(OPENERS.split('|'))}{chance.choice(leads.split('|'))} "
    tail = chance.choice(["", "", "", " now", " :)", " today", " for now", ".", " though"])
    if chance.random() < 0.25:
        lead = chance.choice(asides) + chance.choice([", ", ". "]) + lead
    elif chance.random() < 0.35:
        tail = chance.choice([", ", ". ", ", so ", ", but ", " because "]) + chance.choice(asides)
    shift = len(lead) + len(verb) - statement.cue[1]
    moved = replace(
        statement,
        stance=stance,
        cue=(len(lead), len(lead) + len(verb)),
        spans=tuple(Span(s.role, s.start + shift, s.end + shift) for s in statement.spans),
    )
    text = lead + verb + message.text[statement.cue[1] :] + tail
    return replace(message, text=text, statements=(moved,) if stance else (), source="retold")
