"""Text from a repository or a person, made safe to show to an agent or in Markdown."""

import json
import re

_BACKTICKS = re.compile(r"`+")


def visible(text: str) -> str:
    """Spell out, as JSON would, control and invisible characters and chat-template markers."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
    return text.replace("<|", "\\u003c|")


def code_span(text: str) -> str:
    """A code span that the text cannot close."""
    text = visible(text)
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, _BACKTICKS.findall(text))) + 1)
    return f"{fence} {text} {fence}"
