"""Works out which repositories are meant, what they are called, and where they are on disk."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from intents.errors import SettingsError, StoreError
from intents.git import GitError, common_directory, git, without_credentials
from intents.history.remote import web_host

if TYPE_CHECKING:
    from bot.settings import RepositorySettings

STORE_FILE = "intents.db"
SQLITE = "sqlite:///"

_SCHEME_AND_USER = re.compile(r"^(?:[a-z+]+://)?(?:[^@/]+@)?")
_PORT_OR_COLON = re.compile(r":(?:\d+/|/)?")


@dataclass(frozen=True)
class WatchedRepository:
    name: str
    # The work tree, or the daemon's bare mirror, which exists only after the first sync.
    directory: Path
    # `host/path`, the same over SSH and HTTPS.
    remote: str | None
    settings: "RepositorySettings"
    # Where a mirror is fetched from. None for a work tree.
    clone_url: str | None = field(default=None, repr=False)
    # Only for one that was found in an organisation.
    forge_id: int | None = None


def normalise_remote(url: str) -> str:
    bare = _SCHEME_AND_USER.sub("", without_credentials(url).partition("?")[0])
    place = _PORT_OR_COLON.sub("/", bare, count=1).rstrip("/").removesuffix(".git")
    # `git clone .` and `git clone shop/.git` leave these in a folder's address.
    place = place.removesuffix("/.").rstrip("/")
    host, slash, path = place.partition("/")
    return web_host(host) + slash + path if path else place


def origin_of(directory: Path) -> str | None:
    url = git(directory, "config", "--default=", "--get", "remote.origin.url")
    return normalise_remote(url) if url else None


def default_name(directory: Path, remote: str | None) -> str:
    """The remote's last part, so that every clone agrees; else the main work tree's folder."""
    if remote:
        return remote.rpartition("/")[2]
    common = common_directory(directory)
    return common.parent.name if common.name == ".git" else common.name.removesuffix(".git")


def local_data_directory(directory: Path) -> Path | None:
    """The folder inside the repository's git directory, or None outside any repository."""
    try:
        return common_directory(directory) / "anchors"
    except GitError:
        # As written, `shop/../team` would have `shop` among its parents.
        real = Path(os.path.realpath(directory))
        if any((folder / ".git").exists() for folder in (real, *real.parents)):
            raise
        return None


def remembered_name(directory: Path, store: str | None) -> str | None:
    """What the checkout is called in this store, even if its remote or folder was renamed since."""
    try:
        return _name_file(directory, store).read_text("utf-8").strip() or None
    except (OSError, ValueError):
        return None


def is_name_guessed(repository: WatchedRepository, store: str | None) -> bool:
    """Whether nobody gave its name, and it was never registered from here under that name."""
    entry = repository.settings
    return not (entry.name or (entry.path and remembered_name(repository.directory, store)))


def namesake_problem(registered: Mapping[str, str | None], name: str, remote: str | None) -> str:
    """Why the store's repository of this name is not the one with this remote, or nothing."""
    known = registered.get(name)
    shorter, longer = sorted((_project_path(remote), _project_path(known)), key=len)
    # Some forges put a prefix before the path, over only one of SSH and HTTPS.
    if longer.endswith(shorter):
        return ""
    return f"the store's {name} is another repository, {known}"


def refuse_namesake(registered: Mapping[str, str | None], name: str, remote: str | None) -> None:
    if problem := namesake_problem(registered, name, remote):
        raise StoreError(
            f"{problem}; name this one with ANCHORS_REPOSITORY, or `name` in anchors.toml"
        )


def _project_path(remote: str | None) -> str:
    """Empty for a folder on disk. Without the host, which may be an alias in someone's SSH."""
    host, slash, path = (remote or "").lower().partition("/")
    return (slash + path).replace("/_git/", "/") if host.strip(".~") else ""


def remember_name(repository: WatchedRepository, store: str | None) -> None:
    if repository.settings.path and is_name_guessed(repository, store):
        write_name(repository.directory, store, repository.name)


def write_name(directory: Path, store: str | None, name: str) -> None:
    file = _name_file(directory, store)
    # A daemon may have the checkout only to read.
    with suppress(OSError):
        file.parent.mkdir(0o700, exist_ok=True)
        file.write_text(f"{name}\n", "utf-8")


def _name_file(directory: Path, store: str | None) -> Path:
    """Another store may know the repository by another name."""
    key = crc32(without_credentials(store or "").encode())
    return common_directory(directory) / "anchors" / f"name-{key:08x}"


def locate(
    entry: "RepositorySettings", base: Path, data_directory: Path, store: str | None
) -> WatchedRepository:
    from intents.history.mirror import mirror_path

    if entry.path is None:
        url = entry.url or ""
        remote = normalise_remote(url)
        clone_url = url if ":" in url else str(base / Path(url).expanduser())
        name = entry.name or default_name(base, remote)
        return WatchedRepository(name, mirror_path(data_directory, name), remote, entry, clone_url)
    directory = base / entry.path.expanduser()
    if local_data_directory(directory) is None:
        raise SettingsError(f"repositories: {directory} is not a git repository")
    origin = origin_of(directory)
    name = entry.name or remembered_name(directory, store) or default_name(directory, origin)
    return WatchedRepository(name, directory, origin, entry)
