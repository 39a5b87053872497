"""Groups English tokens into words and listed phrases, and gives each its roles."""

from collections.abc import Mapping, Sequence
from functools import cache

from intents.detect.verbs import english_verbs
from intents.detect.words import NO_ROLES, Roles, Word, role_table, roles_by_shape
from intents.vocabulary.tokens import Token
from intents.vocabulary.verbs import Form, Verb

_ADVERB = frozenset({"adverb"})
_ADVERB_ENDINGS = ("ely", "tly", "sly", "rly", "lly", "dly", "ily", "wly", "ngly")
_AFTER_GO = ("to", "with", "back", "up", "down", "from")
_BE = frozenset({"be"})
_NAME = frozenset({"identifier"})


def english_words(tokens: Sequence[Token]) -> list[Word]:
    phrases, openings = _phrases()
    words, end = [], 0
    for start, token in enumerate(tokens):
        if start < end:
            continue
        text, end = token.text, start + 1
        if text in openings:
            text, end = _longest_phrase(tokens, start)
        if text == "going to" and _is_value(tokens[end : end + 1]):
            text, end = token.text, start + 1
        if text.endswith(" go") and any(each.text in _AFTER_GO for each in tokens[end : end + 1]):
            # "Let's go" agrees and "has to go" removes, unless they go somewhere.
            text, end = text.removesuffix(" go"), end - 1
        roles, verb = phrases.get(text) or (_guessed_roles(token), None)
        words.append(Word(text, tokens[start:end], roles, verb))
        if "'s" in text and roles <= _NAME and _opens_predicate(tokens[end : end + 1]):
            # "Kafka's staying" holds an "is".
            words.append(Word("is", tokens[start:end], _BE))
    return words


def _longest_phrase(tokens: Sequence[Token], start: int) -> tuple[str, int]:
    phrases, openings = _phrases()
    text = longest = tokens[start].text
    end = reached = start + 1
    while text in openings and reached < len(tokens):
        text, reached = f"{text} {tokens[reached].text}", reached + 1
        if text in phrases:
            longest, end = text, reached
    return longest, end


def _is_value(following: Sequence[Token]) -> bool:
    """In "going to 3.7" nothing is about to happen."""
    return any(character.isdigit() for token in following for character in token.text)


def _opens_predicate(following: Sequence[Token]) -> bool:
    roles, verb = _phrases()[0].get("".join(token.text for token in following), (NO_ROLES, None))
    is_participle = verb is not None and verb.forms <= {Form.GERUND, Form.PAST}
    return is_participle or not roles.isdisjoint({"be", "now", "true", "false", "particle"})


def _guessed_roles(token: Token) -> Roles:
    return _ADVERB if token.text.endswith(_ADVERB_ENDINGS) else roles_by_shape(token)


def _misspelt(verbs: Mapping[str, Verb]) -> dict[str, Verb]:
    """With one inner letter dropped, or two swapped, for verbs that resemble no other word."""
    classes = role_table("verb_classes.txt")
    return {
        slip: verb
        for word, verb in verbs.items()
        if "unmistakable" in classes.get(verb.lemma, ())
        for at in range(2, len(word) - 2)
        for slip in (
            word[:at] + word[at + 1 :],
            word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        )
    }


@cache
def _phrases() -> tuple[dict[str, tuple[Roles, Verb | None]], frozenset[str]]:
    """Every listed phrase, and every run of words that a longer one starts with."""
    roles = role_table("english.txt")
    verbs = {**_misspelt(english_verbs()), **english_verbs()}
    phrases = {text: (roles.get(text, NO_ROLES), verbs.get(text)) for text in {*roles, *verbs}}
    openings = (text.rsplit(" ", n)[0] for text in phrases for n in range(1, text.count(" ") + 1))
    return phrases, frozenset(openings)
