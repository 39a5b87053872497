"""Where a decision applies once a person has moved, named or bound it. Changes nothing itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from bot.services.chat.catalog import Catalog
from bot.services.reports.wording import CommandError
from intents.attribution.rules import likeliest
from intents.match.binding import bound_to
from intents.match.frozen import frozen_at
from intents.match.key_index import Setting
from intents.match.said import read_said
from intents.model import Decision, Key
from intents.placed import PlacedDecision


class Placing:
    """Each method gives the decision as it reads in each repository that it is left with."""

    def __init__(self, catalog: Catalog, placed: PlacedDecision) -> None:
        self._catalog = catalog
        self._placed = placed
        self._known = {place.name: place for place in catalog.known.places}
        self._own = {each.repository: each.decision for each in placed.places}
        self._of_channel = catalog.mapped_to(placed.lead.channel)

    def moved(self, having: Collection[str]) -> dict[str, Decision]:
        """To a branch that these repositories have."""
        if own := {name: self._own[name] for name in having if name in self._own}:
            return own
        names = self._of_channel.intersection(having) or having
        decision = _unbound(self._placed.lead.decision)
        bound = self._bound(names, decision, " ".join(decision.subjects))
        if len(names) > 1 and not bound:
            raise CommandError("branch_elsewhere")
        return bound or dict.fromkeys(names, decision)

    def named(self, decision: Decision, words: str) -> dict[str, Decision]:
        decision = _unbound(decision)
        bound = self._bound(self._own, decision, words)
        # The wrong key chose the repositories, so the right one may lie in others.
        if not bound and all(each.keys and not each.sure_branch for each in self._placed.places):
            bound = self._bound(self._of_channel, decision, words)
        # The person's wording stands, whatever the key is called.
        keyed = {
            name: replace(
                decision,
                keys=there.keys,
                weakens_security=decision.weakens_security or there.weakens_security,
            )
            for name, there in bound.items()
        }
        places = [self._known[name] for name in keyed or self._own if name in self._known]
        chosen = likeliest(decision, places, keyed, self._catalog.vocabulary)
        names = [place.name for place in chosen] or list(self._own)
        return {name: keyed.get(name, decision) for name in names}

    def unbound(self) -> dict[str, Decision]:
        return {name: _unbound(decision) for name, decision in self._own.items()}

    def bound(self, choice: str) -> dict[str, Decision]:
        """`choice` is a candidate's number or [REPOSITORY:]PATH::KEY. A freeze takes a path too."""
        numbered = {str(n): str(key) for n, key in enumerate(self._placed.candidates, start=1)}
        if len(choice) == 1 and choice.isdecimal() and choice not in numbered:
            raise CommandError("unknown_candidate")
        choice, lead = numbered.get(choice, choice), self._placed.lead.decision
        if lead.forbids_changes and ("::" not in choice or choice.endswith("*")):
            return {name: frozen_at(lead, area) for name, area in self._areas(choice).items()}
        result = {}
        for name, setting in self._settings(choice).items():
            before = self._own.get(name) or _unbound(self._placed.lead.decision)
            # An amount was checked only against the key that it was bound to.
            is_same = before.keys == (Key(setting.path, setting.entry.key),)
            decision = before if is_same else _unbound(before)
            result[name] = bound_to(decision, [setting], self._catalog.vocabulary)
        return result

    def _searched(self, choice: str) -> tuple[str, Sequence[Collection[str]]]:
        """The choice without its repository, and the repositories to look in, in turn."""
        repository, _, rest = choice.partition(":")
        if repository in self._known and rest[:1] not in ("", ":"):
            return rest, [[repository]]
        return choice, [self._own, self._of_channel]

    def _areas(self, choice: str) -> Mapping[str, Key]:
        path, searched = self._searched(choice)
        for names in searched:
            places = (place for name, place in self._known.items() if name in names)
            if found := {p.name: a for p in places if p.keys and (a := p.keys.areas.at(path))}:
                return found
        raise CommandError("unknown_area")

    def _settings(self, choice: str) -> Mapping[str, Setting]:
        choice, searched = self._searched(choice)
        path, _, key = choice.partition("::")
        has_file = False
        for names in searched:
            in_file = [(n, each) for n in sorted(names) for each in self._in_file(n, path)]
            if found := {name: each for name, each in reversed(in_file) if each.entry.key == key}:
                return found
            has_file |= bool(in_file)
        raise CommandError("unknown_key" if has_file else "unknown_file")

    def _in_file(self, repository: str, path: str) -> list[Setting]:
        place = self._known.get(repository)
        return list(place.keys.in_file(path.removeprefix("./"))) if place and place.keys else []

    def _bound(self, names: Collection[str], decision: Decision, text: str) -> dict[str, Decision]:
        places = [place for name, place in self._known.items() if name in names]
        said = read_said(text, 0, len(text), self._catalog.vocabulary)
        said = replace(said, frozen=text * decision.forbids_changes)
        return self._catalog.bind(places, decision, said)


def _unbound(decision: Decision) -> Decision:
    return replace(decision, keys=(), amount=None)
