"""Tells when leaving the unknown words out of a tag would make it say more than was said."""

from collections.abc import Sequence

from intents.detect.clause import Clause
from intents.detect.verbs import change_named_by
from intents.detect.words import Word, group
from intents.model import Action
from intents.vocabulary.lexicon import Kind, Term, everyday_words
from intents.vocabulary.vocabulary import Vocabulary

TAKES_AWAY = frozenset(
    {Action.REMOVE, Action.DISABLE, Action.AVOID, Action.REPLACE, Action.MIGRATE}
)
_WHOLES = frozenset({Kind.PRODUCT, Kind.TEAM, Kind.REPOSITORY})
_NAMING_ROLES = ("opaque", "social", "symptom", "mechanism")


def is_widened(clause: Clause, action: Action, vocabulary: Vocabulary) -> bool:
    """The "redis frobnicator" is not redis, and nor is "redis in the frobnicator"."""
    theme = pieces_of(clause.theme, vocabulary)
    terms = [piece for piece in theme if isinstance(piece, Term)]
    takes_away = action in TAKES_AWAY or clause.negated
    left = pieces_of(clause.source or clause.rival, vocabulary)
    if action in (Action.MIGRATE, Action.REPLACE) and left:
        return has_unknown_head(left) or (_is_whole(left) and not terms and _names_more(theme))
    if not terms:
        return _names_more(theme) and _only_places(clause, action)
    if has_unknown_head(theme):
        terms += [p for p in pieces_of(clause.scope, vocabulary) if isinstance(p, Term)]
        return takes_away or all(term.kind in _WHOLES for term in terms)
    if action is Action.MIGRATE or not takes_away or not _is_whole(terms):
        return False
    setting = pieces_of(clause.scope + clause.source, vocabulary)
    is_kept = any(isinstance(piece, Term) for piece in setting)
    return not is_kept and _names_more(theme + setting)


def pieces_of(words: Sequence[Word], vocabulary: Vocabulary) -> list[Term | str]:
    """A phrase's terms and its unknown words, without those that narrow nothing."""
    pieces = vocabulary.pieces([token for word in words for token in word.tokens])
    naming = " ".join(word.text for word in words if _may_name(word))
    if words and words[-1].has("opaque"):
        pieces.append(words[-1].text)
    found: list[Term | str] = []
    for piece in pieces:
        if isinstance(piece, Term):
            found += [piece] if piece.kind is not Kind.ENVIRONMENT else []
        elif piece in naming and not piece[0].isdigit() and piece not in group("whole words"):
            found.append(piece)
    return found


def has_unknown_head(pieces: Sequence[Term | str]) -> bool:
    """One Chinese character alone is more often a particle than a thing."""
    last = [piece for piece in pieces[-2:] if isinstance(piece, str)]
    has_term = any(isinstance(piece, Term) for piece in pieces)
    return has_term and isinstance(pieces[-1], str) and (len(last) > 1 or not _is_han(last[0]))


def _may_name(word: Word) -> bool:
    names_change = word.verb is not None and not word.verb.loose
    is_plain = word.is_noun and not word.has("number", "unit", "true", "false", "newest")
    return (is_plain or word.has(*_NAMING_ROLES)) and not (names_change or change_named_by(word))


def _only_places(clause: Clause, action: Action) -> bool:
    """To "raise somaxconn on the nodes" adds no node, but "move it to redis" adopts redis."""
    adopts = action in (Action.MIGRATE, Action.REPLACE, Action.UPGRADE, Action.DOWNGRADE)
    return not (adopts and clause.target)


def _is_whole(pieces: Sequence[Term | str]) -> bool:
    return [piece.kind in _WHOLES for piece in pieces if isinstance(piece, Term)] == [True]


def _names_more(pieces: Sequence[Term | str]) -> bool:
    unknown = [piece for piece in pieces if isinstance(piece, str)]
    others = [word for word in unknown if not _is_han(word)]
    is_jargon = any(word.removesuffix("s") not in everyday_words() for word in others)
    return is_jargon or len(unknown) - len(others) > 1


def _is_han(piece: str) -> bool:
    return piece.isalpha() and not piece.isascii()
