"""Whether the arguments of a call fit a signature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

TEXT, NUMBER, TRUTH = "a string", "a number", "a boolean"


class Parameter(NamedTuple):
    name: str
    required: bool = True
    by_position: bool = True
    by_name: bool = False
    # TEXT, NUMBER or TRUTH, where the declared type is just that.
    takes: str = ""


class Arguments(NamedTuple):
    # For each, TEXT, NUMBER or TRUTH if it is such a literal.
    positional: tuple[str, ...]
    keywords: tuple[str, ...] = ()
    # `*args`, `...rest` or `**options`: there may be any number more.
    has_spread: bool = False
    # How many results the statement around the call takes.
    results: int | None = None


@dataclass(frozen=True, slots=True)
class Signature:
    written: str
    parameters: tuple[Parameter, ...]
    more_positional: bool = False
    more_keywords: bool = False
    results: int | None = None
    # A call may leave these out, as far as the language and the function's body say.
    unclear: frozenset[str] = frozenset()

    def without_receiver(self) -> "Signature":
        has_one = self.parameters and self.parameters[0].by_position
        return replace(self, parameters=self.parameters[1:]) if has_one else self

    def misfit(self, arguments: Arguments) -> str:
        """What is wrong with the call; empty if nothing is."""
        places = [parameter for parameter in self.parameters if parameter.by_position]
        given = len(arguments.positional)
        if given > len(places) and not self.more_positional:
            return f"passes {_counted(given, 'argument')}, but it takes {len(places) or 'none'}"
        filled = [parameter.name for parameter in places[:given]]
        if wrong := self._wrong_keyword(arguments.keywords, filled):
            return wrong
        lacking = [
            f"`{parameter.name}`"
            for parameter in self.parameters
            if parameter.required
            and not any(parameter is place for place in places[:given])
            and not (parameter.by_name and parameter.name in arguments.keywords)
        ]
        if lacking and not arguments.has_spread:
            return f"does not pass {', '.join(lacking)}"
        for parameter, literal in zip(places, arguments.positional, strict=False):
            if literal and parameter.takes and literal != parameter.takes:
                return f"passes {literal} as `{parameter.name}`, which is {parameter.takes}"
        if None not in (self.results, arguments.results) and self.results != arguments.results:
            taken = _counted(arguments.results or 0, "result")
            return f"takes {taken}, but it returns {self.results or 'none'}"
        return ""

    def may_fit(self, arguments: Arguments) -> bool:
        lenient = (
            p._replace(required=False) if p.name in self.unclear else p for p in self.parameters
        )
        return not replace(self, parameters=tuple(lenient)).misfit(arguments)

    def _wrong_keyword(self, keywords: Sequence[str], filled: Sequence[str]) -> str:
        named = {parameter.name for parameter in self.parameters if parameter.by_name}
        for keyword in keywords:
            if keyword not in named and not self.more_keywords:
                return f"passes `{keyword}`, which it does not take by name"
            if keyword in named and keyword in filled:
                return f"passes `{keyword}` twice"
        return ""


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
