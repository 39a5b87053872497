"""Whether Codex will run our hooks. `codex exec` skips untrusted ones without a word."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from bot.agents.formats import AGENTS
from bot.agents.installation import our_command
from bot.agents.settings_file import SettingsFile
from bot.services.hooks.checkout import WorkTree, read_file
from intents.errors import AnchorsError


def untrusted_events(file: SettingsFile, checkout: WorkTree) -> list[str]:
    """Reads the user's Codex settings, and changes nothing: trust is theirs to give."""
    settings = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser() / "config.toml"
    try:
        states = tomllib.loads(read_file(settings).decode("utf-8-sig"))["hooks"]["state"]
        trusted = {
            key: s.get("trusted_hash") for key, s in states.items() if s.get("enabled", True)
        }
    except (KeyError, TypeError, AttributeError):
        trusted = {}
    except ValueError as error:
        raise AnchorsError(f"{settings} is not valid TOML: {error}") from None
    # A linked worktree may be trusted through the main one.
    here, main = str(checkout.top), str(checkout.git_directory.parent)
    return [
        event
        for event, key, mark in trust_marks(file)
        if mark not in (trusted.get(key), trusted.get(key.replace(here, main, 1)))
    ]


def trust_marks(file: SettingsFile) -> Iterator[tuple[str, str, str]]:
    """Each hook's event, and the key and hash under which Codex records that it is trusted.

    As in codex-rs/hooks/src/engine/discovery.rs.
    """
    for event in AGENTS["codex"].events.values():
        label = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
        for number, group in enumerate(file.entries(event)):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for place, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if our_command(hook):
                    defaults = {"async": False, "timeout": 600}
                    identity = group | {"event_name": label, "hooks": [defaults | hook]}
                    text = json.dumps(
                        identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False
                    )
                    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
                    yield event, f"{file.path}:{label}:{number}:{place}", f"sha256:{digest}"
