"""Which part of status was asked for."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Self

from bot.services.chat.caller import local_channel
from bot.services.reports.wording import CommandError

# The small client has no store.
if TYPE_CHECKING:
    from intents.store.queries import Scope
    from intents.store.store import Store

MAX_PAGE = 9_999
STATUS_USAGE = "status [BRANCH] [--repository NAME] [--channel NAME] [--page N]"
_FILTER = (
    r"(?:--\w+[ =]\S+|<?#\S+|(?:repo|repository|channel) \S+|page \d+"
    r"|(?:仓库|倉庫|频道|頻道) ?\S+|第 ?\d+ ?[页頁])"
)
# What cannot be a remark such as "status page is down".
STATUS_SHAPE = rf"[!-~]*|(?:[!-~]+ )?{_FILTER}(?: {_FILTER}){{0,2}}"

_FLAGS = {
    **dict.fromkeys(("--repository", "--repo", "repository", "repo", "仓库", "倉庫"), "repository"),
    **dict.fromkeys(("--channel", "channel", "频道", "頻道"), "channel"),
    **dict.fromkeys(("--page", "page", "页", "頁"), "page"),
}
# Chinese needs no space after a filter's name.
_JOINED = re.compile(r"(--\w+)=(.+)|(仓库|倉庫|频道|頻道)[:：]?(.+)")
_CHINESE_PAGE = re.compile(r"第 ?(\d+) ?[页頁]")
# How Slack sends a channel that was picked from its list.
_PICKED_CHANNEL = re.compile(r"<#(\w+)(?:\|[^>]*)?>")


@dataclass(frozen=True, kw_only=True)
class StatusQuery:
    branch: str | None = None
    repository: str | None = None
    # A name or an id.
    channel: str | None = None
    page: int = 1

    def command(self, page: int) -> str:
        """What asks for another page of the same."""
        filters = {"--repository": self.repository, "--channel": self.channel, "--page": page}
        flags = (f"{flag} {_one_word(str(value))}" for flag, value in filters.items() if value)
        return " ".join(filter(None, ("status", self.branch, *flags)))

    def understood(
        self, scope: "Scope", store: "Store", repositories: Collection[str], now: datetime
    ) -> Self:
        """`status shop` means the repository, unless something is in force on such a branch."""
        if self.repository or (self.branch or "").lower() not in map(str.lower, repositories):
            return self
        is_branch = store.queries.in_force(replace(scope, branch=self.branch), now, 0).total
        return self if is_branch else replace(self, branch=None, repository=self.branch)

    def narrowed(self, scope: "Scope", store: "Store", repositories: Collection[str]) -> "Scope":
        """A channel that the reader may not see is answered like one that does not exist."""
        scope = replace(scope, branch=self.branch)
        if self.repository:
            spelt = [name for name in repositories if name.lower() == self.repository.lower()]
            if not spelt:
                raise CommandError("unknown_repository")
            exact = self.repository in spelt
            scope = replace(scope, repository=self.repository if exact else spelt[0])
        if self.channel:
            typed = self.channel.removeprefix("#").lower()
            found = [
                each
                for each in store.channels.known()
                if typed in (each.id.lower(), each.name.lower(), _one_word(each.name.lower()))
                and (scope.channels is None or each.key in scope.channels)
                and (each.shared or not scope.shared_only)
            ]
            if not found:
                raise CommandError("unknown_channel")
            keys = {key for each in found for key in (each.key, local_channel(each.name).key)}
            scope = replace(scope, channels=keys & set(scope.channels or keys))
        return scope


def parse_status(words: Sequence[str]) -> StatusQuery | None:
    """None if the words are no filters."""
    text = _PICKED_CHANNEL.sub(r"#\1", _CHINESE_PAGE.sub(r" --page \1 ", " ".join(words)))
    rest = [part for word in text.split() for part in _parted(word)]
    values: dict[str, str] = {}
    while rest:
        word = rest.pop(0)
        name = "channel" if word.startswith("#") else "branch"
        if word.lower() in _FLAGS and rest:
            name, word = _FLAGS[word.lower()], rest.pop(0)
        if name in values or word.startswith("--"):
            return None
        values[name] = word
    return StatusQuery(page=parse_page(values.pop("page", "1")), **values)


def parse_page(text: str) -> int:
    if not (text.isdecimal() and len(text) <= len(str(MAX_PAGE)) and int(text) > 0):
        raise CommandError("bad_page", most=MAX_PAGE)
    return int(text)


def _one_word(name: str) -> str:
    """A DingTalk group's name may have spaces."""
    return "-".join(name.split())


def _parted(word: str) -> list[str]:
    joined = _JOINED.fullmatch(word)
    return list(filter(None, joined.groups())) if joined else [word]
