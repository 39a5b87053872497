"""Finds the branches, tickets, pull requests and repositories that a message points at."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from intents.attribution.mention import Mention, MentionKind
from intents.attribution.place import KnownRepository
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.vocabulary import Vocabulary

_CUES = {
    name: frozenset(words)
    for name, words in tomllib.loads(
        Path(__file__).with_name("cues.toml").read_text("utf-8")
    ).items()
}
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_NAME = r"[#!]?\w(?:[\w./+#-]*\w)?"
_NOUNS = "|".join(sorted(_CUES["branch_nouns"] | _CUES["repository_nouns"], key=len, reverse=True))
_TICKET = re.compile(r"(?<![a-z0-9])[a-z][a-z0-9]{1,9}-\d{1,7}(?![a-z0-9])")
_NUMBER = re.compile(r"(?:pr|mr)?[#!]?(\d{1,8})")
_PULL_LINK = re.compile(r"https?://(\S+?)/(?:pull|-/merge_requests)/(\d{1,8})")
_FILE = re.compile(r"\.[a-z]{1,5}$")
_MAX_LINK_LENGTH = 500
_MAX_WORDS_AFTER_VERB = 6


def tickets_in(branch: str) -> list[str]:
    return _TICKET.findall(branch.lower())


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    # The two words before it, nearest first, and the one after it. Empty at the text's edge.
    before: str
    earlier: str
    after: str
    follows_removal: bool

    @property
    def is_called_a_branch(self) -> bool:
        return not _CUES["branch_nouns"].isdisjoint((self.before, self.after))

    @property
    def preposition(self) -> str:
        return self.earlier if self.before in _CUES["articles"] else self.before

    @property
    def is_located(self) -> bool:
        """It follows "on" or "on the"."""
        return self.preposition in _CUES["before"]

    @property
    def ends_phrase(self) -> bool:
        return self.after in _CUES["after"] or not self.after.isalpha()


class MentionFinder:
    """Returns names as git spells them. Nothing else that was typed is returned."""

    def __init__(self, places: Sequence[KnownRepository], vocabulary: Vocabulary) -> None:
        self._places = places
        self._vocabulary = vocabulary
        self._exact = frozenset(branch for place in places for branch in place.branches)
        self._branches = {branch.lower(): branch for branch in sorted(self._exact)}
        self._tickets = {ticket for branch in self._exact for ticket in tickets_in(branch)}
        self._repositories = {place.name.lower(): place.name for place in places}
        self._names = {*self._branches, *self._repositories}
        self._prefixes = _CUES["prefixes"] | {
            branch.partition("/")[0] for branch in self._branches if "/" in branch
        }
        # Chinese has no spaces, so a branch named in it can only be found whole.
        unspaced = sorted((b for b in self._exact if not b.isascii()), key=len, reverse=True)
        forms = [r"https?://[!-~]+", *map(re.escape, unspaced), _NAME, _NOUNS, r"[^\s`*\"'“”]"]
        self._word = re.compile("|".join(forms), re.ASCII)

    def find(self, text: str) -> list[Mention]:
        prose = _NOT_PROSE.sub(lambda match: " " * len(match[0]), text)
        matches = list(self._word.finditer(prose))
        words = ["", "", *(match[0].lower() for match in matches), ""]
        has_noun = not _CUES["branch_nouns"].isdisjoint(words)
        mentions: list[Mention] = []
        for index, match in enumerate(matches):
            lowered = words[index + 2]
            is_plain = lowered.isalpha() or (len(lowered) == 1 and not lowered.isdigit())
            if is_plain and not has_noun and lowered not in self._names:
                continue
            lately = words[max(0, index + 2 - _MAX_WORDS_AFTER_VERB) : index + 2]
            around = words[index + 1], words[index], words[index + 3]
            word = _Word(lowered, *around, not _CUES["removing"].isdisjoint(lately))
            for kind, name in self._meanings(word, match[0]):
                is_repository, place_end = kind is MentionKind.REPOSITORY, 0
                if is_repository and word.after in _CUES["repository_nouns"]:
                    place_end = matches[index + 1].end()
                elif is_repository and self._says_where(word, mentions):
                    place_end = match.end()
                mentions.append(Mention(kind, name, *match.span(), place_end))
        return mentions

    def _says_where(self, word: _Word, earlier: Sequence[Mention] = ()) -> bool:
        """ "In redis" is the product, even if a repository has its name."""
        term = self._vocabulary.term_for(word.text)
        is_product = term is not None and bool(self._vocabulary.packages(term))
        is_taken_from = word.preposition == "from" and word.follows_removal
        follows_place = self._is_listed(word) and any(each.place_end for each in earlier[-1:])
        is_inside = word.preposition in _CUES["inside"] or is_taken_from or follows_place
        return is_inside and (word.ends_phrase or word.after in _CUES["before"]) and not is_product

    def _is_listed(self, word: _Word) -> bool:
        return word.before in ("and", ",", "和") and word.earlier in self._repositories

    def _meanings(self, word: _Word, typed: str) -> Iterator[tuple[MentionKind, str]]:
        name = word.text.removeprefix("refs/heads/").removeprefix("origin/")
        if word.text.startswith(("http://", "https://")):
            yield from self._linked(word.text[:_MAX_LINK_LENGTH])
        elif name in self._branches and self._is_meant_as_branch(word):
            yield MentionKind.BRANCH, typed if typed in self._exact else self._branches[name]
        elif name in self._tickets:
            yield MentionKind.TICKET, name
        elif name in self._repositories and self._is_meant_as_repository(word):
            yield MentionKind.REPOSITORY, self._repositories[name]
        elif number := _NUMBER.fullmatch(name):
            is_called_one = word.before in ("pr", "mr", "request") or name[0] in "pm"
            if is_called_one or not name.isdigit():
                yield from self._pull_request(self._places, int(number[1]), is_called_one)
        elif self._is_unknown_branch(word, name, typed):
            yield MentionKind.UNKNOWN_BRANCH, ""

    def _is_meant_as_branch(self, word: _Word) -> bool:
        if "/" in word.text or word.is_called_a_branch or tickets_in(word.text):
            return True
        term = self._vocabulary.term_for(word.text)
        if term and self._vocabulary.kind(term) is Kind.ENVIRONMENT:
            return False
        if word.text.isalpha() and word.text.isascii():
            # "In redis" is the product, even if a branch has its name.
            is_product = term is not None and bool(self._vocabulary.packages(term))
            return word.before in _CUES["before"] and word.ends_phrase and not is_product
        return word.before in _CUES["before"] or (word.after == ":" and not word.before)

    def _is_meant_as_repository(self, word: _Word) -> bool:
        term = self._vocabulary.term_for(word.text)
        if term is None or not self._vocabulary.is_shipped(term):
            return True
        is_called_one = word.after in _CUES["repository_nouns"] | _CUES["service_nouns"] | {":"}
        return is_called_one or word.is_located or self._is_listed(word) or self._says_where(word)

    def _is_unknown_branch(self, word: _Word, name: str, typed: str) -> bool:
        if name in _CUES["pointers"] or name in _CUES["not_branches"] or not name[:1].isalnum():
            return False
        if "/" in name and not _FILE.search(name):
            if any(place.keys and place.keys.areas.at(typed) for place in self._places):
                return False
            is_list = all(self._vocabulary.term_for(part) for part in name.split("/")[:3])
            if name.partition("/")[0] in self._prefixes or (word.before == "on" and not is_list):
                return True
        if not name.isascii():
            return False
        if word.after in _CUES["branch_nouns"]:
            return word.is_located or not name.isalpha()
        return word.before in _CUES["branch_nouns"] and (
            word.earlier in _CUES["before"] or not name.isalpha()
        )

    def _linked(self, url: str) -> Iterator[tuple[MentionKind, str]]:
        if pull := _PULL_LINK.match(url):
            places = [place for place in self._places if (place.remote or "").lower() == pull[1]]
            yield from self._pull_request(places, int(pull[2]), bool(places))
        else:
            yield from ((MentionKind.TICKET, t) for t in tickets_in(url) if t in self._tickets)

    def _pull_request(
        self, places: Sequence[KnownRepository], number: int, is_called_one: bool
    ) -> Iterator[tuple[MentionKind, str]]:
        known = [place for place in places if number in place.pull_requests]
        yield from ((MentionKind.PULL_REQUEST, f"{place.name}#{number}") for place in known)
        if is_called_one and not known:
            yield MentionKind.UNKNOWN_BRANCH, ""
