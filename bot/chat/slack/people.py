"""Tells the team's members from guests, bots and people of other organisations."""

import time
from enum import Enum, auto
from functools import lru_cache

from bot.chat.slack.api import Installation, SlackApi, SlackError
from bot.chat.slack.translate import Payload, part, string

MAX_REMEMBERED = 5_000
REMEMBERED_SECONDS = 3_600
# Short, since it decides what is shown. Without it, a burst of replies could starve the commands.
MEMBER_REMEMBERED_SECONDS = 60


class Standing(Enum):
    MEMBER = auto()
    GUEST = auto()
    BOT = auto()
    OUTSIDER = auto()


class People:
    """Its methods raise SlackError where the answer cannot be learnt."""

    def __init__(self, api: SlackApi, home: Installation) -> None:
        self._api = api
        self._home = home
        self._remembered = lru_cache(MAX_REMEMBERED)(lambda user, _hour: self.standing(user))
        self._recent = lru_cache(MAX_REMEMBERED)(
            lambda user, patience, _minute: self.standing(user, patience=patience)
        )

    def standing(self, user: str, *, team: str = "", patience: float = 0) -> Standing:
        """As Slack has it now. `team` is the one that a payload gives for this person."""
        if self._is_foreign(team) and not self._home.enterprise:
            return Standing.OUTSIDER
        try:
            profile = part(self._api.call("users.info", patience=patience, user=user), "user")
        except SlackError as error:
            if error.code in ("user_not_found", "user_not_visible"):
                return Standing.OUTSIDER
            raise
        if not profile:
            raise SlackError("users.info", "unexpected_reply")
        organisation = string(part(profile, "enterprise_user"), "enterprise_id")
        is_colleague = bool(organisation) and organisation == self._home.enterprise
        is_foreign = self._is_foreign(string(profile, "team_id")) and not is_colleague
        if is_foreign or profile.get("is_stranger"):
            return Standing.OUTSIDER
        if profile.get("is_bot"):
            return Standing.BOT
        limited = ("is_restricted", "is_ultra_restricted", "deleted")
        return Standing.GUEST if any(map(profile.get, limited)) else Standing.MEMBER

    def is_member(self, user: str, *, patience: float) -> bool:
        minute = time.monotonic() // MEMBER_REMEMBERED_SECONDS
        return self._recent(user, patience, minute) is Standing.MEMBER

    def may_decide(self, user: str | None, message: Payload, *, among_outsiders: bool) -> bool:
        """Whether the words of this message's author count."""
        own_team = string(message, "user_team")
        is_foreign = self._is_foreign(own_team or string(message, "team"))
        if is_foreign and not self._home.enterprise:
            return False
        # In a shared channel `team` can be the channel's; only `user_team` is surely the author's.
        if not is_foreign and (own_team or not among_outsiders):
            return True
        return user is not None and self._is_inside(user)

    def may_agree(self, user: str, *, among_outsiders: bool) -> bool:
        """Whether this person's thumbs-up counts. A reaction names no team."""
        return user != self._home.bot_user and (not among_outsiders or self._is_inside(user))

    def _is_inside(self, user: str) -> bool:
        hour = time.monotonic() // REMEMBERED_SECONDS
        return self._remembered(user, hour) in (Standing.MEMBER, Standing.GUEST)

    def _is_foreign(self, team: str) -> bool:
        ours = (self._home.team, self._home.enterprise)
        return bool(team and self._home.team) and team not in ours
