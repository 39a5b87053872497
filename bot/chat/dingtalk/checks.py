"""What `anchors doctor` finds out about DingTalk."""

from collections.abc import Callable
from functools import partial

from bot.chat.dingtalk.api import DingTalkApi
from bot.chat.dingtalk.credentials import PLATFORM
from bot.chat.dingtalk.dws import is_signed_in
from bot.services.chat.door import DoctorCheck, OpenStore
from bot.services.chat.listening import matches
from bot.settings import DingTalkSettings
from intents.errors import AnchorsError


def run_checks(
    settings: DingTalkSettings, open_store: OpenStore, api: DingTalkApi
) -> list[DoctorCheck]:
    checks = [_check("DingTalk credentials", partial(_credentials, api))]
    if checks[0].ok:
        checks.append(_check("DingTalk stream", partial(_stream, api)))
    checks.append(_check("DingTalk groups", partial(_groups, settings, open_store)))
    if settings.dws_groups:
        checks.append(_check("DingTalk dws", partial(_dws, settings)))
    return checks


def _check(subject: str, probe: Callable[[], str]) -> DoctorCheck:
    try:
        return DoctorCheck(subject, ok=True, detail=probe())
    except AnchorsError as error:
        return DoctorCheck(subject, ok=False, detail=str(error))


def _credentials(api: DingTalkApi) -> str:
    api.access_token()
    return "accepted; the digest also needs qyapi_robot_sendmsg, which only sending can test"


def _stream(api: DingTalkApi) -> str:
    # The ticket goes unused: a second connection would take messages away from the daemon.
    api.stream_url()
    return "the gateway gives a ticket"


def _groups(settings: DingTalkSettings, open_store: OpenStore) -> str:
    patterns = (*settings.groups, *settings.dws_groups)
    if not patterns:
        raise AnchorsError("none is watched; list titles or ids in dingtalk.groups")
    store = open_store()
    known = store.channels.known(watched_only=True) if store else []
    names = [
        f"{group.name} ({group.id})"
        for group in known
        if group.platform == PLATFORM and matches(patterns, group.id, group.name)
    ]
    if not names:
        return "none heard from yet; a group appears when someone in it mentions the robot"
    return f"watching {', '.join(names)}"


def _dws(settings: DingTalkSettings) -> str:
    if odd := next((each for each in settings.dws_groups if not each.startswith("cid")), None):
        raise AnchorsError(f"dingtalk.dws_groups takes ids, which start with cid, not {odd}")
    if not is_signed_in(settings.dws_command):
        raise AnchorsError("not signed in; run `dws auth login --device` as the daemon's user")
    return "signed in"
