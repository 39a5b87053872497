"""How to create the Slack app. manifest.yaml links to deploy/, and a wheel holds a copy."""

import json
from pathlib import Path
from urllib.parse import quote

import yaml

from bot.chat.slack.credentials import APP_TOKEN, BOT_TOKEN, WHERE_TO_FIND

_MANIFEST = Path(__file__).with_name("manifest.yaml")


def creation_link() -> str:
    """https://docs.slack.dev/app-manifests/configuring-apps-with-app-manifests"""
    # As JSON it is shorter, without the comments and the indentation.
    manifest = json.dumps(yaml.safe_load(_MANIFEST.read_bytes()), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(manifest, safe='')}"


def steps() -> list[str]:
    return [
        f"Create the Slack app from this link, and install it:\n\n{creation_link()}\n",
        *(f"Set {name}: {WHERE_TO_FIND[name]}." for name in (BOT_TOKEN, APP_TOKEN)),
        "Type `/invite @anchors` in each channel.",
    ]
