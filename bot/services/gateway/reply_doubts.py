"""Finds reasons to doubt a failure: a part of the reply that was not read could fix it."""

import re
from collections.abc import Sequence
from functools import cached_property

from anchors.verify.report import NEGATIVE, Finding
from anchors.verify.snippets import Snippet
from bot.services.edits.tool_calls import ToolCall
from bot.services.gateway.proposal import Proposal

# Blocks that can define a name, though they are not read as code.
_DEFINING = frozenset({"diff", "patch", "json", "jsonc", "yaml", "yml", "toml", "env", "dotenv"})
_LAST_WORD_QUOTED = re.compile(r"`[^`]*?(\w+)`")
_LEFT_BEHIND = "left behind by this change"


class Doubts:
    def __init__(
        self, snippets: Sequence[Snippet], proposal: Proposal, earlier: Sequence[ToolCall]
    ) -> None:
        self._snippets, self._proposal, self._earlier = snippets, proposal, earlier

    def about(self, finding: Finding) -> str:
        """Nothing, if the failure stands."""
        # An agent changes a signature in one turn and its callers in the next.
        if finding.evidence.startswith(_LEFT_BEHIND):
            return "a later call may mend it"
        quoted = _LAST_WORD_QUOTED.search(finding.evidence)
        if finding.kind == NEGATIVE or not quoted:
            return ""
        name = quoted[1]
        for other in (snippet for snippet in self._snippets if not snippet.is_code):
            # The ending of `./button.css` names the language of the block that holds that file.
            if other.language == name or (
                other.language in _DEFINING and name in _words(other.text)
            ):
                return f"the reply's {other.language} block may provide it"
        if any(name in _words(each.may_write) for each in self._proposal.unread):
            return "a tool call that was not checked may provide it"
        if name in self._unseen_words:
            return "an earlier tool call, whose result the gateway cannot see, may provide it"
        return ""

    @cached_property
    def _unseen_words(self) -> set[str]:
        return _words("\n".join(self._proposal.unseen(self._earlier)))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
