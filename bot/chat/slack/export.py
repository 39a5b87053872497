"""Reads a Slack export, zipped or not, one day at a time. Nothing is unpacked to disk."""

import json
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bot.chat.slack.channels import is_watched
from bot.chat.slack.translate import PLATFORM, Payload, string, thumbs_up_on, to_message
from bot.services.chat.events import Message, ThumbsUp
from intents.errors import AnchorsError
from intents.model import Channel

# One file is parsed whole. The busiest channel's day is a few megabytes.
MAX_FILE_BYTES = 32 * 1024**2
MAX_UNZIPPED_BYTES = 4 * 1024**3

_PUBLIC_LIST, _PRIVATE_LIST = "channels.json", "groups.json"
_DAY = re.compile(r"([^/]+)/\d{4}-\d\d-\d\d\.json", re.IGNORECASE)
_UNREADABLE = (OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, zlib.error)


@contextmanager
def open_export(path: Path) -> Iterator["SlackExport"]:
    if path.is_dir():
        files = (file for depth in ("*", "*/*", "*/*/*") for file in path.glob(depth))
        sizes = {f.relative_to(path).as_posix(): f.stat().st_size for f in files if f.is_file()}
        yield SlackExport(path, sizes, lambda name: (path / name).read_bytes())
        return
    try:
        # Slack writes UTF-8 names without saying so.
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except _UNREADABLE as error:
        raise AnchorsError(f"{path} is not a readable zip file ({type(error).__name__})") from None
    with archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        yield SlackExport(path, sizes, partial(_unzip, archive))


class SlackExport:
    def __init__(self, path: Path, sizes: Mapping[str, int], read: Callable[[str], bytes]) -> None:
        self._path, self._sizes, self._read = path, sizes, read
        lists = [name for name in sizes if name.rpartition("/")[2] == _PUBLIC_LIST]
        if not lists:
            raise AnchorsError(f"{path} is not a Slack export: it has no {_PUBLIC_LIST}")
        # An export that was unzipped and zipped again has a folder around it.
        self._root = min(lists, key=len).removesuffix(_PUBLIC_LIST)
        self._listed = {
            _channel(entry, private=name == _PRIVATE_LIST): entry
            for name in (_PUBLIC_LIST, _PRIVATE_LIST)
            if self._root + name in sizes
            for entry in self._load(self._root + name)
            if string(entry, "name")
        }

    @property
    def channels(self) -> list[Channel]:
        return list(self._listed)

    def watched(self, patterns: Sequence[str]) -> list[Channel]:
        names = {channel.id: channel.name for channel in self._listed}
        return [each for each, entry in self._listed.items() if is_watched(entry, patterns, names)]

    def days(self, channels: Sequence[Channel]) -> Sequence[Callable[[], list[Message | ThumbsUp]]]:
        by_folder = defaultdict(list)
        for name in sorted(self._sizes):
            if name.startswith(self._root) and (day := _DAY.fullmatch(name, len(self._root))):
                by_folder[day[1].lower()].append(name)
        chosen = [
            (channel, name) for channel in channels for name in by_folder[channel.name.lower()]
        ]
        for _, name in chosen:
            self._check_size(name)
        if sum(self._sizes[name] for _, name in chosen) > MAX_UNZIPPED_BYTES:
            raise AnchorsError(
                f"{self._path} holds more than {MAX_UNZIPPED_BYTES // 1024**3} GiB of messages; "
                "choose fewer with --channel"
            )
        return [partial(self._day, channel, name) for channel, name in chosen]

    def _day(self, channel: Channel, name: str) -> list[Message | ThumbsUp]:
        pairs = ((payload, to_message(payload, channel, None)) for payload in self._load(name))
        spoken = [(payload, message) for payload, message in pairs if message]
        events: list[Message | ThumbsUp] = []
        for payload, message in sorted(spoken, key=lambda pair: pair[1].sent_at):
            events += [message, *thumbs_up_on(payload, message)]
        return events

    def _check_size(self, name: str) -> None:
        if self._sizes[name] > MAX_FILE_BYTES:
            raise AnchorsError(f"{name} in {self._path} is over {MAX_FILE_BYTES // 1024**2} MiB")

    def _load(self, name: str) -> list[Payload]:
        self._check_size(name)
        try:
            entries = json.loads(self._read(name))
        except json.JSONDecodeError as error:
            cause = f"is not valid JSON (line {error.lineno}, column {error.colno})"
        except (ValueError, *_UNREADABLE) as error:
            cause = f"cannot be read ({type(error).__name__})"
        else:
            if isinstance(entries, list):
                return [entry for entry in entries if isinstance(entry, dict)]
            cause = "should hold a JSON list"
        raise AnchorsError(f"{name} in {self._path} {cause}")


def _unzip(archive: zipfile.ZipFile, name: str) -> bytes:
    # With a size given, an entry that lies about its own is not inflated past it.
    with archive.open(name) as entry:
        return entry.read(MAX_FILE_BYTES)


def _channel(entry: Payload, *, private: bool) -> Channel:
    name = string(entry, "name")
    channel_id = string(entry, "id") or name
    return Channel(platform=PLATFORM, id=channel_id, name=name, private=private, shared=not private)
