"""One statement of change, as either language's reader finds it."""

from collections.abc import Sequence
from dataclasses import dataclass

from intents.history.extract.words import Word
from intents.vocabulary.verbs import Verb


@dataclass(frozen=True, slots=True, repr=False)
class Clause:
    """Move (verb) sessions (thing) from cookies (old) to Redis (new) in staging (place)."""

    verb: Verb | None
    thing: Sequence[Word] = ()
    old: Sequence[Word] = ()
    new: Sequence[Word] = ()
    place: Sequence[Word] = ()
    # Why or when: it joins the subject only where that says too little.
    aside: Sequence[Word] = ()
    negated: bool = False
    # Whether it opens with its verb, as an order or a report of the change does.
    direct: bool = True
    # "Drop x for y": the place may be what is adopted.
    may_trade: bool = False

    @property
    def words(self) -> list[Word]:
        return [*self.thing, *self.old, *self.new, *self.place]
