"""The time at which a message says that its decision ends."""

import re
from datetime import datetime, tzinfo

from intents.detect.candidates import Candidate
from intents.model import MAX_KEPT, Action
from intents.reading.dates import MAX_END_CHARACTERS, end_named
from intents.reading.days import EndError, Fault
from intents.reading.statement import Role

MAX_TRIED = 3

_UNTIL = re.compile(r"\b(?:until|till?|through|thru)\b", re.IGNORECASE | re.ASCII)
_DEADLINE = re.compile(r"^(?:before|by|in|within)\b|[前内]$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?;]\s|[\n。！？；]")
_WORD_END = re.compile(r"[a-zA-Z\d](?![a-zA-Z\d]|[-/:.]\d)|[一-鿿]")
# "Monday week", "Friday's release" and "noon or later" end at no time that the first word names.
_GOES_ON = re.compile(r"'s| (?:week|or|after|before|next)\b|或|[以之]?后|的", re.IGNORECASE)


def end_of(candidate: Candidate, prose: str, at: datetime, zone: tzinfo) -> datetime | None:
    """None for an end that is no date, such as "after the audit", or that has two readings."""
    is_rule = candidate.decision.action in (Action.AVOID, Action.KEEP)
    spans = [(s.start, s.end) for s in candidate.statement.spans if s.role is Role.END_TIME]
    if is_rule and not spans:
        spans = [found.span() for found in _UNTIL.finditer(prose, candidate.start, candidate.end)]
    for start, span_end in spans[:MAX_TRIED]:
        # The model's span may run on into the next sentence.
        stop = _SENTENCE_END.search(prose, start, span_end)
        least = stop.start() if stop else span_end
        # Or it may stop short of "Jan 5, 9am", so the longest reading is taken.
        words = _WORD_END.finditer(prose, max(start, least - 2), start + MAX_END_CHARACTERS)
        for end in reversed([word.end() for word in words]):
            try:
                moment = end_named(prose[start:end], at, zone)
            except EndError as error:
                if error.fault is Fault.UNREADABLE:
                    continue
                return None
            # "Raise it before Friday" says when the work is due, and not when it is undone.
            is_due_date = not is_rule and _DEADLINE.search(prose[start:end])
            is_unfit = is_due_date or _GOES_ON.match(prose, end) or moment > at + MAX_KEPT
            return None if is_unfit else moment
    return None
