"""The bot's sentences, in English or Chinese."""

import tomllib
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from pathlib import Path

from intents.errors import AnchorsError

_PLATFORM_NAMES = {
    "slack": "Slack",
    "dingtalk": "DingTalk",
    "slack-events": "Slack",
    "dingtalk-dws": "DingTalk (dws)",
    "local": "replay",
}


@cache
def phrases(language: str) -> dict[str, str]:
    path = Path(__file__).with_name("phrases") / f"{language}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def platform_name(platform: str) -> str:
    return _PLATFORM_NAMES.get(platform, platform)


class Wording:
    def __init__(self, language: str, now: datetime, zone: tzinfo = UTC) -> None:
        self._phrases = phrases(language)
        self._zone = zone
        self.now = now

    def __call__(self, phrase: str, /, **values: object) -> str:
        return self._phrases[phrase].format(**values)

    def duration(self, span: timedelta) -> str:
        minutes, seconds = divmod(max(int(span.total_seconds()), 0), 60)
        hours, minutes = divmod(minutes, 60)
        if hours >= 48:
            return self("days", days=hours // 24, hours=hours % 24)
        unit = "hours" if hours else "minutes" if minutes else "seconds"
        return self(unit, hours=hours, minutes=minutes, seconds=seconds)

    def ago(self, moment: datetime) -> str:
        return self("ago", duration=self.duration(self.now - moment))

    def time(self, moment: datetime) -> str:
        return moment.astimezone(self._zone).strftime("%Y-%m-%d %H:%M %Z")


class CommandError(AnchorsError):
    """A command that cannot be carried out, to be worded in the caller's language."""

    def __init__(self, phrase: str, /, **values: object) -> None:
        self.phrase, self.values = phrase, values
        super().__init__(phrases("en")[phrase].format(**values).replace("/anchors", "anchors"))
