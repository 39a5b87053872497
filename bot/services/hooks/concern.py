"""Tells, without parsing anything, which decisions a file or a prompt may concern."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from intents.model import Intent, Source

if TYPE_CHECKING:
    from intents.vocabulary.vocabulary import Vocabulary

# Of a prompt that holds a whole log, the start and the end are what a person wrote.
MAX_PROMPT_LENGTH = 4_000

_SEPARATORS = str.maketrans("._", "--")
_NAME = re.compile(r"[\w./-]*\w", re.ASCII)


def bound_to(intents: Iterable[Intent], paths: Collection[str]) -> list[Intent]:
    return [
        intent
        for intent in intents
        if any(path in paths for path in _files_of(intent))
        or any(key.holds(path) for key in intent.keys for path in paths)
    ]


def named_in(prompt: str, intents: Collection[Intent]) -> list[Intent]:
    """Those whose file, key or subject the prompt names."""
    if not (prompt and intents):
        return []
    from intents.match.words import things_among

    if len(prompt) > MAX_PROMPT_LENGTH:
        prompt = f"{prompt[: MAX_PROMPT_LENGTH // 2]} {prompt[-MAX_PROMPT_LENGTH // 2 :]}"
    names = {name.removeprefix("./") for name in _NAME.findall(prompt)}
    words = {word for term in _vocabulary().terms_in(prompt) for word in term.split("-")}
    words.update(re.findall(r"[a-z0-9]+", prompt.lower()))

    def is_named(intent: Intent) -> bool:
        sides = filter(None, (intent.decision.subjects, intent.decision.leaves))
        things = (things_among(side) for side in sides)
        return (
            any(_is_one_file(name, path) for path in _files_of(intent) for name in names)
            # A key of one plain word, such as `size`, is in many a sentence.
            or any(key.name in names and not key.name.isalpha() for key in intent.keys)
            or any(words.issuperset("-".join(terms).split("-")) for terms in things)
        )

    return list(filter(is_named, intents))


def may_go_against(intents: Sequence[Intent], path: str, before: str, after: str) -> bool:
    """False where the edit is in no bound file and has none of the decisions' words."""
    from anchors.config.formats import format_of, is_code_format

    from_chat = [intent for intent in intents if intent.source is Source.CHAT]
    if bound_to(from_chat, [path]):
        return True
    if format_of(path) and (unbound := [intent for intent in from_chat if not intent.keys]):
        # A constant says what it is on its own row. A key's sections are anywhere above it.
        rows = set(before.splitlines()) ^ set(after.splitlines())
        text = _folded(" ".join([path, *(rows if is_code_format(path) else (before, after))]))
        terms = {term for i in unbound for term in i.decision.subjects + i.decision.leaves}
        spellings = (each for term in terms for each in _vocabulary().spellings(term))
        if any(_holds(text, _folded(spelling).split("-")) for spelling in spellings):
            return True
    return _may_bring_in(intents, path, after)


def _may_bring_in(intents: Sequence[Intent], path: str, after: str) -> bool:
    """The whole file counts, since a new call may go through an old import."""
    from anchors.config.formats import format_of
    from anchors.languages.registry import is_code
    from anchors.verify.bans import bans_of, ruled_out

    if not ((is_code(path) or format_of(path)) and any(map(ruled_out, intents))):
        return False
    text = _folded(after)
    return any(
        any(_folded(package) in text for package in ban.packages)
        or (ban.words and _holds(text, ban.words))
        for ban in bans_of(intents, _vocabulary())
    )


def _files_of(intent: Intent) -> list[str]:
    reviewed = intent.files if intent.source is Source.REVIEW else ()
    return [*(key.path for key in intent.keys), *reviewed]


def _is_one_file(name: str, path: str) -> bool:
    return f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}")


def _holds(text: str, words: Iterable[str]) -> bool:
    """`retry` is in `retries`."""
    return all(word.removesuffix("y") in text for word in words)


def _folded(text: str) -> str:
    return text.lower().translate(_SEPARATORS)


@cache
def _vocabulary() -> "Vocabulary":
    from intents.vocabulary.vocabulary import Vocabulary

    return Vocabulary.load()
