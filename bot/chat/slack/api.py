"""Slack's Web API, with paging, rate limits, and errors that quote nothing."""

import logging
import re
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.error import URLError
from urllib.parse import urlsplit

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from bot.chat.slack.credentials import WHERE_TO_FIND, read_token
from bot.chat.slack.translate import Payload, part, parts, string
from intents.errors import AnchorsError, SettingsError

TIMEOUT_SECONDS = 5
PAGE_SIZE = 200
# Ends a listing whose cursor never does.
MAX_PAGES = 1_000
_RETRY_AFTER_UNSTATED = 30
_REJECTIONS = (
    "account_inactive",
    "invalid_auth",
    "missing_scope",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
)
# After these, Slack may have done what was asked.
_UNCERTAIN = ("fatal_error", "internal_error", "no_answer", "request_timeout", "unexpected_reply")

# The SDKs log whole frames and replies. This logger has no parent and no handler, and is off.
SILENT_LOGGER = logging.Logger("silent", logging.CRITICAL + 1)
SILENT_LOGGER.disabled = True


class SlackError(AnchorsError):
    def __init__(self, method: str, code: str, needed: str = "") -> None:
        super().__init__(f"Slack's {method}: {code}" + (f" ({needed})" if needed else ""))
        self.code = code

    @property
    def is_certain(self) -> bool:
        """The call had no effect."""
        return self.code not in _UNCERTAIN


@dataclass(frozen=True)
class Installation:
    """The app in one workspace."""

    team: str
    # Empty outside Enterprise Grid.
    enterprise: str
    bot_user: str
    url: str | None
    # None if Slack did not say.
    scopes: frozenset[str] | None


class SlackApi:
    """`patience` is how many seconds a call may spend waiting out rate limits."""

    def __init__(self, token_name: str, url: str, stopping: threading.Event | None = None) -> None:
        self._token_name = token_name
        self._url = url
        self._stopping = stopping or threading.Event()
        self._not_before: dict[str, float] = {}
        self.client = WebClient(
            read_token(token_name),
            base_url=url,
            timeout=TIMEOUT_SECONDS,
            ssl=_tls(),
            logger=SILENT_LOGGER,
            # The SDK would repeat a post whose answer was lost.
            retry_handlers=[],
        )

    def call(self, method: str, *, patience: float = 0, **arguments: Any) -> Payload:
        return self._call(method, patience, arguments)[0]

    def pages(self, method: str, *, patience: float = 0, **arguments: Any) -> Iterator[Payload]:
        """Raises SlackError rather than end early: what is missing may be taken for deleted."""
        arguments = {"limit": PAGE_SIZE, **arguments}
        for _ in range(MAX_PAGES):
            yield (page := self.call(method, patience=patience, **arguments))
            arguments["cursor"] = string(part(page, "response_metadata"), "next_cursor")
            if not arguments["cursor"]:
                if page.get("has_more"):
                    break
                return
        raise SlackError(method, "unexpected_reply")

    def items(
        self, method: str, name: str, *, patience: float = 0, **arguments: Any
    ) -> Iterator[Payload]:
        for page in self.pages(method, patience=patience, **arguments):
            if not isinstance(page.get(name), list):
                raise SlackError(method, "unexpected_reply")
            yield from parts(page, name)

    def identify(self) -> Installation:
        body, headers = self._sign_in("auth.test")
        scopes = headers.get("x-oauth-scopes")
        return Installation(
            team=string(body, "team_id"),
            enterprise=string(body, "enterprise_id"),
            bot_user=string(body, "user_id"),
            url=string(body, "url") or None,
            scopes=None if scopes is None else frozenset(re.findall(r"[\w.:]+", scopes)),
        )

    def socket_url(self) -> str:
        """A URL for one Socket Mode connection."""
        return string(self._sign_in("apps.connections.open")[0], "url")

    def can_respond_at(self, url: str) -> bool:
        """Answers go to Slack's own hosts and nowhere else."""
        target, api = urlsplit(url), urlsplit(self._url)
        hosts = (api.hostname, f"hooks.{api.hostname}", "hooks.slack.com")
        return target.hostname in hosts and target.scheme in ("https", api.scheme)

    def respond(self, url: str, message: Payload) -> None:
        client = WebhookClient(
            url, timeout=TIMEOUT_SECONDS, ssl=_tls(), logger=SILENT_LOGGER, retry_handlers=[]
        )
        try:
            status = client.send_dict(dict(message)).status_code
        except Exception as error:
            raise SlackError("response URL", _cause(error)) from None
        if status != 200:
            raise SlackError("response URL", f"status {status}")

    def _sign_in(self, method: str) -> tuple[Payload, dict[str, str]]:
        try:
            return self._call(method, 0, {})
        except SlackError as error:
            if error.code not in _REJECTIONS:
                raise
            name = self._token_name
            fix = WHERE_TO_FIND[name]
            raise SettingsError(f"Slack rejects {name} ({error.code}): {fix}") from None

    def _call(
        self, method: str, patience: float, arguments: dict[str, Any]
    ) -> tuple[Payload, dict[str, str]]:
        deadline = time.monotonic() + patience
        while True:
            now, not_before = time.monotonic(), self._not_before.get(method, 0)
            if not_before > max(now, deadline):
                raise SlackError(method, "ratelimited")
            if self._stopping.wait(max(0, not_before - now)):
                raise SlackError(method, "stopping")
            status, body, headers = self._request(method, arguments)
            if status == 200 and body.get("ok"):
                return body, headers
            if status != 429 and body.get("error") != "ratelimited":
                raise _refusal(method, status, body)
            wait = headers.get("retry-after", "")
            seconds = max(1, int(wait)) if wait.isdecimal() else _RETRY_AFTER_UNSTATED
            self._not_before[method] = time.monotonic() + seconds

    def _request(
        self, method: str, arguments: dict[str, Any]
    ) -> tuple[int, Payload, dict[str, str]]:
        # Slack reads JSON only in the methods that write.
        is_nested = "blocks" in arguments or "view" in arguments
        sent: dict[str, Any] = {"json" if is_nested else "params": dict(arguments)}
        try:
            response = self.client.api_call(method, **sent)
        except SlackApiError as error:
            response = error.response
        except Exception as error:
            raise SlackError(method, _cause(error)) from None
        body = response.data if isinstance(response.data, Mapping) else {}
        return response.status_code, body, {k.lower(): v for k, v in response.headers.items()}


def _refusal(method: str, status: int, body: Payload) -> SlackError:
    # For a reply that is not JSON, the SDK puts the reply itself in place of the code.
    code, needed = string(body, "error"), string(body, "needed")
    if status >= 500 or not re.fullmatch(r"[a-z_]{1,60}", code):
        return SlackError(method, "unexpected_reply")
    return SlackError(method, code, needed if re.fullmatch(r"[a-z_.:,]{1,200}", needed) else "")


def _cause(error: Exception) -> str:
    reason = error.reason if isinstance(error, URLError) else error
    if isinstance(reason, ssl.SSLCertVerificationError):
        return "untrusted_certificate"
    unsent = isinstance(reason, ConnectionRefusedError | socket.gaierror)
    return "unreachable" if unsent else "no_answer"


@cache
def _tls() -> ssl.SSLContext:
    """Shared, because loading the certificates costs more than a call."""
    return ssl.create_default_context()
