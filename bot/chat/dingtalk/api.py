"""DingTalk's HTTP calls. The SDK's own have no timeouts, and log what they are sent."""

import re
import time
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

import httpx

from bot.chat.dingtalk.addresses import is_protected, may_reply_to
from bot.chat.dingtalk.credentials import Credentials
from bot.chat.dingtalk.markdown import Markdown
from bot.services.chat.door import NotDeliveredError
from intents.errors import AnchorsError, SettingsError
from intents.model import Clock

MESSAGE_TOPIC = "/v1.0/im/bot/messages/get"
TIMEOUT = httpx.Timeout(10, connect=5)
TOKEN_MARGIN = timedelta(minutes=5)
THROTTLED_PAUSES_SECONDS = (1, 3)

_BAD_CREDENTIALS = ("authFailed", "invalidClientIdOrSecret")
_STALE_TOKEN = (
    "InvalidAuthentication",
    "Forbidden.AccessDenied.AccessTokenInvalid",
    "invalidParameter.token.invalid",
    "token.notExisted",
)
_THROTTLED = re.compile(r"too\.?fast|qpslimit|throttl|^130101$", re.IGNORECASE)
# These have a refusal's status, but the message may have been sent all the same.
_UNKNOWN_OUTCOME = ("unknown.send.result", "system.error", "-1")
_FIXES = {
    "Forbidden.AccessDenied.AccessTokenPermissionDenied": "grant qyapi_robot_sendmsg",
    "Forbidden.AccessDenied.ApiCountLimitForOrg": "the organisation's API quota is used up",
    "Forbidden.AccessDenied.IpNotInWhiteList": "allow this machine's address in the application",
    "invalidParameter.robotCode.notExsit": "add the robot to the group, or set dingtalk.robot_code",
}


class DingTalkError(NotDeliveredError):
    """Only the code is kept of DingTalk's answer, whose message may quote the request."""

    def __init__(self, status: int, code: str) -> None:
        fix = f": {_FIXES[code]}" if code in _FIXES else ""
        super().__init__(f"DingTalk refused with {_describe(status, code)}{fix}")
        self.is_about_token = status == httpx.codes.UNAUTHORIZED or code in _STALE_TOKEN
        self.is_about_credentials = status == httpx.codes.UNAUTHORIZED or code in _BAD_CREDENTIALS
        self.is_throttled = status == httpx.codes.TOO_MANY_REQUESTS or bool(_THROTTLED.search(code))


class DingTalkApi:
    """Every failure is an AnchorsError, and NotDeliveredError if nothing can have been posted."""

    def __init__(self, credentials: Credentials, clock: Clock) -> None:
        self._credentials = credentials
        self._clock = clock
        self._token: tuple[str, datetime] | None = None
        # Calls are too rare to reuse a connection, but loading the certificates is slow.
        self._tls = httpx.create_ssl_context()

    def stream_url(self) -> str:
        """Good for one connection, within 90 seconds."""
        request = {
            "clientId": self._credentials.client_id,
            "clientSecret": self._credentials.client_secret,
            "subscriptions": [{"type": "CALLBACK", "topic": MESSAGE_TOPIC}],
            "ua": "intent-anchors",
        }
        match self._sign_in("/v1.0/gateway/connections/open", request):
            case {"endpoint": str(url), "ticket": str(ticket)} if is_protected(url, "ws"):
                return f"{url}?{urlencode({'ticket': ticket})}"
        raise AnchorsError("DingTalk's gateway gave no wss:// address and ticket")

    def access_token(self) -> str:
        if self._token and self._clock() < self._token[1]:
            return self._token[0]
        request = {
            "appKey": self._credentials.client_id,
            "appSecret": self._credentials.client_secret,
        }
        match self._sign_in("/v1.0/oauth2/accessToken", request):
            case {"accessToken": str(token), "expireIn": int(seconds)}:
                self._token = token, self._clock() + timedelta(seconds=seconds) - TOKEN_MARGIN
                return token
        raise AnchorsError("DingTalk gave no access token")

    def reply(self, webhook: str, message: Markdown) -> None:
        if not may_reply_to(webhook, self._credentials.endpoint):
            raise NotDeliveredError("the reply address is neither DingTalk's nor the endpoint's")
        self._post_patiently(webhook, {"msgtype": "markdown", "markdown": message.fields}, {})

    def send_to_group(self, robot_code: str, group_id: str, message: Markdown) -> None:
        request = {
            "robotCode": robot_code,
            "openConversationId": group_id,
            "msgKey": "sampleMarkdown",
            "msgParam": message.parameter,
        }
        try:
            self._send_with_token(request)
        except DingTalkError as refusal:
            if not refusal.is_about_token:
                raise
            self._token = None
            self._send_with_token(request)

    def _send_with_token(self, request: Mapping[str, str]) -> None:
        try:
            headers = {"x-acs-dingtalk-access-token": self.access_token()}
        except AnchorsError as error:
            raise NotDeliveredError(str(error)) from None
        url = f"{self._credentials.endpoint}/v1.0/robot/groupMessages/send"
        self._post_patiently(url, request, headers)

    def _sign_in(self, path: str, request: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return self._post(f"{self._credentials.endpoint}{path}", request, {})
        except DingTalkError as refusal:
            if not refusal.is_about_credentials:
                raise
        raise SettingsError(
            "DingTalk rejected DINGTALK_CLIENT_ID or DINGTALK_CLIENT_SECRET; "
            "copy both from the application's Credentials page"
        )

    def _post_patiently(
        self, url: str, request: Mapping[str, Any], headers: dict[str, str]
    ) -> None:
        for pause in (*THROTTLED_PAUSES_SECONDS, None):
            try:
                self._post(url, request, headers)
                return
            except DingTalkError as refusal:
                if pause is None or not refusal.is_throttled:
                    raise
                time.sleep(pause)

    def _post(
        self, url: str, request: Mapping[str, Any], headers: dict[str, str]
    ) -> dict[str, Any]:
        # No httpx message is passed on: it may hold the URL, and a session webhook is a secret.
        try:
            answer = httpx.post(
                url, json=request, headers=headers, timeout=TIMEOUT, verify=self._tls
            )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise NotDeliveredError(f"cannot reach DingTalk ({type(error).__name__})") from None
        except httpx.HTTPError as error:
            raise AnchorsError(f"DingTalk did not answer ({type(error).__name__})") from None
        return _successful_body(answer)


def _successful_body(answer: httpx.Response) -> dict[str, Any]:
    """An error may come with HTTP 200, as `errcode` from old APIs and as `code` from new ones."""
    try:
        body = answer.json()
    except ValueError:
        body = None
    fields = body if isinstance(body, dict) else {}
    code = str(fields.get("errcode") or fields.get("code") or "")
    refused = bool(code) or fields.get("success") is False or not answer.is_success
    if answer.is_server_error or code in _UNKNOWN_OUTCOME or not (refused or fields is body):
        raise AnchorsError(f"DingTalk gave no clear answer ({_describe(answer.status_code, code)})")
    if refused:
        raise DingTalkError(answer.status_code, code)
    return fields


def _describe(status: int, code: str) -> str:
    return f"HTTP {status}, {code}" if re.fullmatch(r"[\w.-]{1,80}", code) else f"HTTP {status}"
