"""Reads a briefing from a daemon's HTTP API. Standard library only, so that hooks can afford it."""

import json
import re
import threading
from collections.abc import Mapping
from http.client import HTTPException
from queue import Empty, SimpleQueue
from urllib import request
from urllib.parse import urlencode, urlsplit

from intents.errors import SettingsError, StoreError
from intents.store.briefing import Briefing
from intents.store.briefing_json import briefing_from_json

BRIEFING_PATH = "/v1/briefing"
# About ten times the largest usual briefing.
MAX_BYTES = 16 * 2**20
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_MAX_QUOTED_CHARACTERS = 200

_Answer = SimpleQueue[tuple[int, bytes] | StoreError]


class RemoteStore:
    def __init__(self, url: str, token: str) -> None:
        self._url = _checked(url)
        if not _VISIBLE_ASCII.fullmatch(token):
            raise StoreError("ANCHORS_STORE_TOKEN should hold the token alone, on one line")
        self._token = token

    def briefing(self, query: Mapping[str, str | None], seconds: float) -> Briefing:
        """Raises StoreError, after `seconds` at the latest."""
        given = {name: value for name, value in query.items() if value}
        address = f"{self._url}{BRIEFING_PATH}?{urlencode(given, errors='replace')}"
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
            raise self._failure(_explanation(status, body))
        if len(body) > MAX_BYTES:
            raise self._failure(f"the answer is over {MAX_BYTES // 2**20} MB")
        try:
            return briefing_from_json(json.loads(body))
        except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
            raise self._failure(
                "the answer is not a briefing; check the URL, or upgrade intent-anchors"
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


def _checked(url: str) -> str:
    expected = "ANCHORS_STORE should be https://HOST[:PORT][/PATH] (http:// only on loopback)"
    try:
        parts = urlsplit(url)
        reachable = parts.hostname and parts.port != 0 and _VISIBLE_ASCII.fullmatch(url)
    except ValueError:
        raise SettingsError(expected) from None
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise SettingsError(f"{expected}, with the token in ANCHORS_STORE_TOKEN")
    if not reachable or not (parts.scheme == "https" or parts.hostname in _LOOPBACK_HOSTS):
        raise SettingsError(expected)
    return parts.geturl().rstrip("/")


def _explanation(status: int, body: bytes) -> str:
    if status == 401:
        return "it refuses ANCHORS_STORE_TOKEN, which is wrong or revoked"
    if 300 <= status < 400:
        return "it redirects, and a token follows no redirect; set ANCHORS_STORE to the final URL"
    try:
        cause = " ".join(json.loads(body)["error"].split())[:_MAX_QUOTED_CHARACTERS]
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return f"HTTP {status}"
    if not cause.isprintable():
        return f"HTTP {status}"
    return f"{cause}; see ANCHORS_REPOSITORY" if status == 404 else cause
