"""Reads a daemon's HTTP API. Standard library only, so that hooks can afford it."""

import json
import re
import threading
from collections.abc import Callable, Mapping
from http.client import HTTPException
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib import request
from urllib.parse import urlencode, urlsplit

from intents.errors import SettingsError, StoreError
from intents.store.access import Access
from intents.store.briefing import Briefing
from intents.store.briefing_json import briefing_from_json

if TYPE_CHECKING:
    from intents.store.placed_json import StatusPage

BRIEFING_PATH = "/v1/briefing"
STATUS_PATH = "/v1/status"
TOKEN_PATH = "/v1/token"
EXPIRED = "the token expired"
# About ten times the largest usual briefing.
MAX_BYTES = 16 * 2**20
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_MAX_QUOTED_CHARACTERS = 200

_Answer = SimpleQueue[tuple[int, bytes] | StoreError]
_T = TypeVar("_T")


class _Names(NamedTuple):
    """Where the user gave each thing, for errors."""

    url: str
    token: str
    renewal: str


_VARIABLES = _Names("ANCHORS_STORE", "ANCHORS_STORE_TOKEN", "set a new one as ANCHORS_STORE_TOKEN")
_SAVED = _Names("the URL", "stdin", "run `anchors connect URL` with a new one")


class RemoteStore:
    """Its methods raise StoreError, after `seconds` at the latest."""

    def __init__(self, url: str, token: str, *, is_saved: bool = False) -> None:
        """`is_saved`: by `anchors connect`, so that no variable is to blame for a fault."""
        self._url = checked_url(url, is_saved=is_saved)
        self._names = _SAVED if is_saved else _VARIABLES
        if not _VISIBLE_ASCII.fullmatch(token):
            raise StoreError(f"{self._names.token} should hold the token alone, on one line")
        self._token = token

    def briefing(self, query: Mapping[str, str | None], seconds: float) -> Briefing:
        path = _with_query(BRIEFING_PATH, query)
        return self._get(path, seconds, briefing_from_json, "a briefing", "see ANCHORS_REPOSITORY")

    def status(self, query: Mapping[str, str | None], seconds: float) -> "StatusPage":
        from intents.store.placed_json import StatusPage

        return self._get(_with_query(STATUS_PATH, query), seconds, StatusPage.from_json, "a status")

    def access(self, seconds: float) -> Access:
        advice = "check the URL, or upgrade the daemon"
        return self._get(TOKEN_PATH, seconds, Access.from_json, "a daemon's", advice)

    def _get(
        self, path: str, seconds: float, read: Callable[[Any], _T], kind: str, if_missing: str = ""
    ) -> _T:
        address = self._url + path
        answer: _Answer = SimpleQueue()
        # A socket's timeout bounds neither the name look-up nor an answer that trickles in.
        threading.Thread(target=self._fetch, args=(address, seconds, answer), daemon=True).start()
        try:
            outcome = answer.get(timeout=seconds)
        except Empty:
            raise self._failure(f"no answer within {seconds:g} s") from None
        if isinstance(outcome, StoreError):
            raise outcome
        status, body = outcome
        if status != 200:
            raise self._failure(_explanation(status, body, self._names, if_missing))
        if len(body) > MAX_BYTES:
            raise self._failure(f"the answer is over {MAX_BYTES // 2**20} MB")
        try:
            return read(json.loads(body))
        except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
            raise self._failure(
                f"the answer is not {kind}; check the URL, or upgrade intent-anchors"
            ) from None

    def _fetch(self, address: str, seconds: float, answer: _Answer) -> None:
        # Built by hand so that it has no redirect handler, which would pass the token on.
        opener = request.OpenerDirector()
        if urlsplit(address).scheme == "https":
            opener.add_handler(request.HTTPSHandler())
        else:
            opener.add_handler(request.HTTPHandler())
        if urlsplit(address).hostname not in _LOOPBACK_HOSTS:
            opener.add_handler(request.ProxyHandler())
        asking = request.Request(address, headers={"Authorization": f"Bearer {self._token}"})
        try:
            with opener.open(asking, timeout=2 * seconds) as response:
                answer.put((response.status, response.read(MAX_BYTES + 1)))
        except OSError as error:
            answer.put(self._failure(str(getattr(error, "reason", error))))
        except (HTTPException, ValueError) as error:
            answer.put(self._failure(f"no valid HTTP answer ({type(error).__name__})"))

    def _failure(self, cause: str) -> StoreError:
        return StoreError(f"store {self._url}: {cause}")


def checked_url(url: str, *, is_saved: bool) -> str:
    names = _SAVED if is_saved else _VARIABLES
    expected = f"{names.url} should be https://HOST[:PORT][/PATH] (http:// only on loopback)"
    try:
        parts = urlsplit(url)
        reachable = parts.hostname and parts.port != 0 and _VISIBLE_ASCII.fullmatch(url)
    except ValueError:
        raise SettingsError(expected) from None
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise SettingsError(f"{expected}, with the token in {names.token}")
    is_plain_on_loopback = parts.scheme == "http" and parts.hostname in _LOOPBACK_HOSTS
    if not reachable or not (parts.scheme == "https" or is_plain_on_loopback):
        raise SettingsError(expected)
    return parts.geturl().rstrip("/")


def _with_query(path: str, query: Mapping[str, str | None]) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, errors='replace')}"


def _explanation(status: int, body: bytes, names: _Names, if_missing: str) -> str:
    if 300 <= status < 400:
        return f"it redirects, and a token follows no redirect; {names.url} must be the final one"
    try:
        cause = " ".join(json.loads(body)["error"].split())[:_MAX_QUOTED_CHARACTERS]
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        cause = ""
    cause = cause if cause.isprintable() else ""
    if status == 401:
        cause = cause if cause.startswith(EXPIRED) else "the token is wrong or revoked"
        return f"{cause}; {names.renewal}"
    if not cause:
        return f"HTTP {status}"
    return f"{cause}; {if_missing}" if status == 404 and if_missing else cause
