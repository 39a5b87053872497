"""Kinds of setting value, each read the way that people write it."""

import re
from datetime import time
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator
from pydantic_settings import NoDecode

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    """A variable holds a list as `a,b` or as `["a", "b"]`."""
    if not isinstance(value, str):
        return value
    inner = value[1:-1] if value.startswith('["') or value == "[]" else value
    return [name for part in inner.split(",") if (name := part.strip().strip('"'))]


def _channel(name: str) -> str:
    return name.strip().removeprefix("#")


def _weekday(name: str) -> str:
    spelled = name.strip().lower()
    for day in WEEKDAYS:
        if len(spelled) >= 3 and day.startswith(spelled):
            return day
    raise ValueError("should be a day of the week, such as mon or monday")


def _zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        raise ValueError("should be a time zone such as Europe/Berlin or Asia/Shanghai")
    return zones[name.lower()]


def _padded_hour(value: Any) -> Any:
    if not isinstance(value, str | time):
        raise ValueError('should be a time of day such as "21:00"')
    return f"0{value}" if isinstance(value, str) and value[1:2] == ":" else value


def _local_time(value: time) -> time:
    if value.tzinfo is not None:
        raise ValueError("should have no offset; set timezone instead")
    return value


def _service_url(url: str) -> str:
    parts = urlsplit(url)
    plain_on_loopback = parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS
    if not parts.hostname or not (parts.scheme == "https" or plain_on_loopback):
        raise ValueError("should be an https:// URL (http:// only on loopback)")
    return url


def _organization_url(written: str) -> str:
    """Also as a browser shows it: `github.com/orgs/acme/repositories`, `gitlab.com/groups/acme`."""
    text = written.strip()
    parts = urlsplit(text if "://" in text else f"https://{text}")
    path = parts.path.partition("/-/")[0].strip("/")
    path = re.sub(r"^orgs/([^/]+).*|^groups/", lambda found: found[1] or "", path)
    if "@" in parts.netloc or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", path, re.ASCII):
        raise ValueError("should be an address such as https://github.com/acme, with no password")
    return _service_url(f"{parts.scheme}://{parts.netloc.lower()}/{path}")


def _app_id(value: Any) -> str:
    if type(value) not in (int, str) or not re.fullmatch(r"[\w.]{1,64}", str(value).strip()):
        raise ValueError("should be the App ID or Client ID on the app's settings page")
    return str(value).strip()


Lowered = BeforeValidator(_lower)
Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_listed)]
ChannelName = Annotated[str, AfterValidator(_channel)]
ChannelNames = Annotated[tuple[ChannelName, ...], NoDecode, BeforeValidator(_listed)]
Weekdays = Annotated[
    tuple[Annotated[str, AfterValidator(_weekday)], ...], NoDecode, BeforeValidator(_listed)
]
ZoneName = Annotated[str, AfterValidator(_zone)]
TimeOfDay = Annotated[time, BeforeValidator(_padded_hour), AfterValidator(_local_time)]
ServiceUrl = Annotated[str, AfterValidator(_service_url)]
OrganizationUrl = Annotated[str, AfterValidator(_organization_url)]
AppId = Annotated[str, BeforeValidator(_app_id)]
Language = Annotated[Literal["en", "zh"], Lowered]
