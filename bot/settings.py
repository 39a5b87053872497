"""Settings, from anchors.toml and from ANCHORS_* variables, which win."""

from datetime import time as time_of_day
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic_settings
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from bot.config_file import open_config, shown_key
from bot.secrets import read_secret
from bot.setting_types import (
    WEEKDAYS,
    AppId,
    ChannelName,
    ChannelNames,
    Language,
    Lowered,
    Names,
    OrganizationUrl,
    ServiceUrl,
    TimeOfDay,
    Weekdays,
    ZoneName,
)
from intents.errors import SettingsError

# The code index reads these itself, because its commands cannot afford to import pydantic.
_INDEX_TABLES = ("heat", "index", "roles")


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class RepositorySettings(_Table):
    name: str | None = Field(default=None, pattern=r"^\w[\w.-]{0,99}$")
    path: Path | None = None
    url: str | None = Field(default=None, repr=False)
    # A GitHub organisation or a GitLab group, whose repositories share the rest of this entry.
    organization: OrganizationUrl | None = None
    # Empty: all.
    include: Names = ()
    exclude: Names = ()
    # Empty: every watched channel.
    channels: ChannelNames = ()
    # Besides the default branch.
    long_lived: Names = ("main", "master", "trunk", "develop", "release/*")
    forge: Annotated[Literal["github", "gitlab", "none"] | None, Lowered] = None
    api_url: ServiceUrl | None = None
    project: str | None = None
    token_variable: str | None = None
    # A GitHub App's id or client id, and the variable that holds its private key.
    app_id: AppId | None = None
    key_variable: str = "GITHUB_APP_PRIVATE_KEY"
    comment: bool = False

    @model_validator(mode="after")
    def _has_one_location(self) -> Self:
        if (self.path, self.url, self.organization).count(None) != 2:
            raise ValueError("needs either path or url, or else organization")
        if self.organization and self.name:
            raise ValueError("an organization's repositories name themselves; remove name")
        if not self.organization and (self.exclude or self.include):
            raise ValueError("include and exclude need organization")
        if self.app_id and self.token_variable:
            raise ValueError("needs either app_id or token_variable, not both")
        return self


class RuleSettings(_Table):
    keywords: Names
    tag: str


class SlackSettings(_Table):
    api_url: ServiceUrl = "https://slack.com/api/"
    reaction: bool = True


class DingTalkSettings(_Table):
    groups: ChannelNames = ("*",)
    language: Language = "zh"
    robot_code: str | None = None
    # Group ids to hear in full through DingTalk's `dws` command.
    dws_groups: Names = ()
    dws_command: str = "dws"


class SyncSettings(_Table):
    interval: float = Field(default=300, gt=0, le=86_400)
    long_lived_days: float = Field(default=3, gt=0, le=365)


class Schedule(_Table):
    time: TimeOfDay = time_of_day(21)
    # None: the machine's zone.
    timezone: ZoneName | None = None
    # None: the platform's.
    language: Language | None = None
    days: Weekdays = WEEKDAYS


class Destination(Schedule):
    channel: ChannelName
    # Other channels whose decisions it lists, where its audience can read them.
    covers: ChannelNames = ()


class DigestSettings(Schedule):
    enabled: bool = True
    destinations: tuple[Destination, ...] = ()


class HttpSettings(_Table):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: int = Field(default=8377, ge=0, le=65_535)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ANCHORS_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
    )

    store: str | None = Field(default=None, repr=False)
    data_directory: Path | None = None
    # What the team's store calls the current repository, if its remote does not tell.
    repository: str | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lowered] = "info"
    log_format: Annotated[Literal["text", "json"], Lowered] = "text"
    channels: ChannelNames = ("infra", "ops")
    share_private: ChannelNames = ()
    maintainers: Names = ()
    links: bool = True
    amounts: bool = False
    retention_days: float = Field(default=7, ge=0, le=30)
    terms: dict[str, Names] = {}
    rules: tuple[RuleSettings, ...] = ()
    repositories: tuple[RepositorySettings, ...] = ()
    slack: SlackSettings = SlackSettings()
    dingtalk: DingTalkSettings = DingTalkSettings()
    sync: SyncSettings = SyncSettings()
    digest: DigestSettings = DigestSettings()
    http: HttpSettings = HttpSettings()

    @property
    def may_share_store(self) -> bool:
        """False if the store lies in the checkout's own git directory."""
        return bool(self.store or self.data_directory)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings(path: Path | None) -> Settings:
    """Raises SettingsError, naming the first bad setting but never its value."""
    config = open_config(path)
    if config.obeyed != config.written:
        # So that a misspelt key is an error, and not something to trust.
        _validated(config.written, path)
    return _validated(config.obeyed, path)


def _validated(table: dict[str, Any], path: Path | None) -> Settings:
    values: dict[str, Any] = {key: table[key] for key in table if key not in _INDEX_TABLES}
    origin = f"{path} or an ANCHORS_ variable" if path else "an ANCHORS_ variable"
    # BaseSettings would take a key such as _env_file for an option of its own.
    if unknown := sorted(values.keys() - Settings.model_fields.keys()):
        raise SettingsError(f"{shown_key(unknown[0])} in {path}: no such setting")
    if store := read_secret("ANCHORS_STORE"):
        values["store"] = store
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        name = ".".join(shown_key(str(part)) for part in first["loc"])
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise SettingsError(f"{name} in {origin}: {cause.removeprefix('Value error, ')}") from None
    except pydantic_settings.SettingsError as error:
        raise SettingsError(f"an ANCHORS_ variable should hold JSON: {error}") from None
