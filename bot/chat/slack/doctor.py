"""What `anchors doctor` finds out about Slack. It changes nothing that anyone sees."""

from collections.abc import Iterator, Sequence

from bot.chat.slack.api import Installation, SlackApi, SlackError
from bot.chat.slack.channels import has_outsiders, is_watched, joined_channels
from bot.chat.slack.credentials import APP_TOKEN, BOT_TOKEN
from bot.chat.slack.home import NOT_ENABLED
from bot.chat.slack.translate import Payload, string
from bot.services.chat.door import DoctorCheck
from bot.services.chat.listening import matches
from bot.settings import Settings
from intents.errors import AnchorsError

PATIENCE_SECONDS = 30

NEEDED_SCOPES = {
    "channels:history": "hear public channels",
    "channels:read": "list channels and their members",
    "chat:write": "reply to a speaker and post the digest",
    "commands": "answer /anchors",
    "reactions:read": "count a thumbs-up",
    "users:read": "tell members from guests",
}
MARK_SCOPE = {"reactions:write": "mark captured messages"}
PRIVATE_SCOPES = {"groups:history": "hear private channels", "groups:read": "list private channels"}
_ADD_SCOPE = "add it under OAuth & Permissions > Bot Token Scopes, then reinstall the app"
_HOME_IS_OFF = (
    "off, and all else works without it. To have it, switch on App Home > Home Tab, and subscribe "
    "to the bot events app_home_opened and member_left_channel"
)


def checks(settings: Settings) -> Iterator[DoctorCheck]:
    url = settings.slack.api_url
    try:
        SlackApi(APP_TOKEN, url).socket_url()
        yield DoctorCheck(APP_TOKEN, True, "can open a Socket Mode connection")
    except AnchorsError as error:
        yield DoctorCheck(APP_TOKEN, False, str(error))
    try:
        api = SlackApi(BOT_TOKEN, url)
        home = api.identify()
    except AnchorsError as error:
        yield DoctorCheck(BOT_TOKEN, False, str(error))
        return
    yield DoctorCheck(BOT_TOKEN, True, f"signed in to {home.url or home.team}")
    yield from scope_checks(home, settings)
    yield DoctorCheck("Slack App Home", True, _app_home(api, home))
    try:
        yield from _channels(api, settings)
    except AnchorsError as error:
        yield DoctorCheck("Slack channels", False, f"cannot be listed: {error}")


def scope_checks(home: Installation, settings: Settings) -> Iterator[DoctorCheck]:
    if home.scopes is None:
        yield DoctorCheck("Slack scopes", True, "not checked: Slack did not list them")
        return
    needed = NEEDED_SCOPES | (MARK_SCOPE if settings.slack.reaction else {})
    with_private = bool(settings.share_private or home.scopes & PRIVATE_SCOPES.keys())
    needed |= PRIVATE_SCOPES if with_private else {}
    missing = [scope for scope in needed if scope not in home.scopes]
    for scope in missing:
        detail = f"{scope} is missing, and needed to {needed[scope]}: {_ADD_SCOPE}"
        yield DoctorCheck("Slack scopes", False, detail)
    if not missing:
        limit = "" if with_private else f"; private channels need {' and '.join(PRIVATE_SCOPES)}"
        yield DoctorCheck("Slack scopes", True, f"all granted{limit}")


def _app_home(api: SlackApi, home: Installation) -> str:
    """A bot's token cannot read the app's settings, so this draws the bot's own, empty, Home."""
    try:
        api.call("views.publish", user_id=home.bot_user, view={"type": "home", "blocks": []})
    except SlackError as error:
        return _HOME_IS_OFF if error.code == NOT_ENABLED else f"not checked: {error}"
    return "on; if it stays empty, subscribe to the bot event app_home_opened"


def _channels(api: SlackApi, settings: Settings) -> Iterator[DoctorCheck]:
    patterns = settings.channels
    joined = joined_channels(api, patience=PATIENCE_SECONDS)
    public = list(
        api.items(
            "conversations.list", "channels", patience=PATIENCE_SECONDS, exclude_archived=True
        )
    )
    names = {string(each, "id"): string(each, "name") for each in (*public, *joined)}
    watched = [each for each in joined if is_watched(each, patterns, names)]
    for each in watched:
        yield DoctorCheck(
            f"Slack #{string(each, 'name')}", True, _describe(each, settings.share_private)
        )
    joined_ids = {each["id"] for each in joined}
    uninvited = [
        each
        for each in public
        if each.get("id") not in joined_ids
        and is_watched({**each, "is_member": True}, patterns, names)
    ]
    for each in uninvited:
        detail = "the bot is not in it: type /invite @anchors there"
        yield DoctorCheck(f"Slack #{string(each, 'name')}", False, detail)
    for pattern in patterns:
        if not any(
            is_watched({**each, "is_member": True}, [pattern], names)
            for each in watched + uninvited
        ):
            # The default names are guesses, so one that is absent is no fault.
            harmless = bool(watched) and "channels" not in settings.model_fields_set
            detail = (
                "no such channel in sight: if it is private, type /invite @anchors there; "
                "otherwise correct `channels` in anchors.toml"
            )
            yield DoctorCheck(f"Slack #{pattern}", harmless, detail)


def _describe(listed: Payload, share_private: Sequence[str]) -> str:
    notes = ["watched"]
    shared = matches(share_private, string(listed, "id"), string(listed, "name"))
    if listed.get("is_private") and not shared:
        notes.append("private, so its intents stay out of packs until it is in `share_private`")
    if has_outsiders(listed):
        notes.append("shared with another organisation, so it gets no digest")
    return "; ".join(notes)
