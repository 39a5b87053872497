"""What an expression is known to be, in terms that all languages share.

Whatever cannot be told from the syntax is `UNKNOWN`, and nothing done with it is ever a fault.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property

from anchors.languages.shared.signatures import Signature

_MAKES_A_CLIENT = re.compile(r"(?:^|\.)(?:[A-Z]|create|connect|from_url)\w*$")


class Value:
    def member(self, name: str) -> "Value":
        return UNKNOWN

    def callee(self) -> "Function | None":
        """What a call of it runs."""
        return None

    def result(self, position: int = 0) -> "Value":
        return UNKNOWN

    def instance(self) -> "Value":
        """A value that is declared to have this type."""
        return UNKNOWN

    def awaited(self) -> "Value":
        return self

    def whole(self) -> "Value":
        """For a module that sets itself to one value, that value."""
        return self


UNKNOWN = Value()


@dataclass(eq=False)
class Missing(Value):
    name: str
    # "is not exported by src/auth.ts"
    complaint: str
    known: Callable[[], Collection[str]]
    _: KW_ONLY
    # Where it was looked for, if other code could still add it there.
    holder: "Members | None" = None
    # The value may be of a subtype, which could have it.
    may_be_subtype: bool = False
    # A bare name, which the environment might provide.
    may_be_global: bool = False
    is_module: bool = False
    # Why this is no proof.
    doubt: str = ""


@dataclass(eq=False)
class Outside(Value):
    """Something of a library's."""

    module: str
    name: str = ""

    def member(self, name: str) -> Value:
        return Outside(self.module, f"{self.name}.{name}".lstrip("."))

    def result(self, position: int = 0) -> Value:
        is_client = not position and (not self.name or _MAKES_A_CLIENT.search(self.name))
        return self if is_client else UNKNOWN

    def instance(self) -> Value:
        return self


@dataclass(eq=False)
class Promised(Value):
    inner: Value

    def awaited(self) -> Value:
        return self.inner


@dataclass(eq=False)
class Function(Value):
    name: str
    path: str
    line: int
    # Several for overloads, or where a build chooses among files.
    signatures: Sequence[Signature]
    returns: Callable[[int], Value] = lambda _: UNKNOWN
    # Methods that list their receiver are given it: by an instance, or by the class as well.
    bound_by_instance: bool = False
    bound_by_class: bool = False
    # Why a call that does not fit is no proof.
    doubt: str = ""

    def callee(self) -> "Function | None":
        return self

    def result(self, position: int = 0) -> Value:
        return self.returns(position)

    def bound(self) -> "Function":
        signatures = [signature.without_receiver() for signature in self.signatures]
        return replace(self, signatures=signatures, bound_by_instance=False, bound_by_class=False)


@dataclass(eq=False)
class Members(Value):
    """A module, a package or an object: names, and other such values to fall back on."""

    name: str
    path: str
    own: Collection[str]
    get: Callable[[str], Value]
    _: KW_ONLY
    parents: Callable[[], Sequence[Value]] = tuple
    # It may have any name at all.
    is_open: bool = False
    # Its own code adds members by computed names, as `setattr(self, key, value)` does.
    fills_itself: bool = False
    # Code elsewhere can add names to it.
    is_extensible: bool = True
    # Names that the language itself gives it.
    built_in: Callable[[str], object] = lambda _: False
    complaint: str = ""
    _searching: set[str] = field(default_factory=set)

    def member(self, name: str) -> Value:
        return self.find(name) or self.missing(name)

    def missing(self, name: str, may_be_subtype: bool = False) -> Missing:
        return Missing(
            name,
            self.complaint or f"is not a member of `{self.name}` ({self.path})",
            lambda: {known for each in self.lineage() for known in each.own},
            holder=self if self.is_extensible else None,
            may_be_subtype=may_be_subtype,
        )

    def find(self, name: str) -> Value | None:
        """None if it certainly has no such name."""
        if name in self.own:
            return self.get(name)
        if name in self._searching:
            return None
        self._searching.add(name)
        try:
            found = [value for parent in self.bases if (value := _inherited(parent, name))]
        finally:
            self._searching.discard(name)
        if found:
            return agreed(found)
        return UNKNOWN if self.is_open or self.built_in(name) else None

    def lineage(self) -> list["Members"]:
        """Itself, and all that it falls back on."""
        found: list[Members] = [self]
        for each in found:
            bases = (base.type if isinstance(base, Instance) else base for base in each.bases)
            found += [base for base in bases if isinstance(base, Members) and base not in found]
        return found

    @cached_property
    def bases(self) -> Sequence[Value]:
        return self.parents()


@dataclass(eq=False, kw_only=True)
class Class(Members):
    """Also an interface, a struct or an enum."""

    # None if it has none of its own.
    constructor: Callable[[], Value | None] = lambda: UNKNOWN

    def member(self, name: str) -> Value:
        found = super().member(name)
        return found.bound() if isinstance(found, Function) and found.bound_by_class else found

    def callee(self) -> Function | None:
        found = self.find_constructor()
        return replace(found, name=self.name) if isinstance(found, Function) else None

    def find_constructor(self) -> Value | None:
        if own := self.constructor():
            return own
        inherited = (b.find_constructor() if isinstance(b, Class) else UNKNOWN for b in self.bases)
        found = list(filter(None, inherited))
        return agreed(found) if found else None

    def result(self, position: int = 0) -> Value:
        return self._made

    def instance(self) -> Value:
        return self._declared

    @cached_property
    def _made(self) -> Value:
        return Instance(self, is_exact=True)

    @cached_property
    def _declared(self) -> Value:
        return Instance(self, is_exact=False)


@dataclass(eq=False)
class Instance(Value):
    type: Class
    is_exact: bool

    def member(self, name: str) -> Value:
        found = self.type.find(name) or self.type.missing(name, not self.is_exact)
        return found.bound() if isinstance(found, Function) and found.bound_by_instance else found


def having(name: str, members: Collection[str], fills_itself: bool = False) -> Members:
    """A library's class, of which only the names are known."""
    return Members(name, "", members, lambda _: UNKNOWN, fills_itself=fills_itself)


def agreed(values: Sequence[Value]) -> Value:
    """The one thing that all of them are. A fault is reported only where it is written."""
    first = values[0] if values else UNKNOWN
    is_settled = all(value is first for value in values) and not isinstance(first, Missing)
    return first if is_settled else UNKNOWN


def _inherited(parent: Value, name: str) -> Value | None:
    holder = parent.type if isinstance(parent, Instance) else parent
    return holder.find(name) if isinstance(holder, Members) else UNKNOWN
