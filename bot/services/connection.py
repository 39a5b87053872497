"""The daemon that this user is connected to. Hooks can afford it.

The address and the token are kept together, outside every checkout, so none chooses either.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from bot.services.repositories import (
    STORE_FILE,
    default_name,
    local_data_directory,
    namesake_problem,
    origin_of,
)
from intents.errors import AnchorsError, StoreError

if TYPE_CHECKING:
    from intents.store.access import Access
    from intents.store.remote import RemoteStore

# How often a clone that the daemon did not know asks again, and how long it then waits.
RECHECK_SECONDS = 300
GLANCE_SECONDS = 1.0


@dataclass(frozen=True)
class Connection:
    url: str
    token: str = field(repr=False)

    def daemon(self) -> "RemoteStore":
        from intents.store.remote import RemoteStore

        return RemoteStore(self.url, self.token, is_saved=True)

    def refresh(self, seconds: float) -> "Access":
        access = self.daemon().access(seconds)
        # An agent's sandbox may forbid it.
        with suppress(AnchorsError):
            _keep(access)
        return access

    def serves(self, directory: Path, name: str | None) -> bool:
        """Judged here from the daemon's list, so that it hears of no other repository."""
        from intents.store.quick_read import has_issued

        data_directory = local_data_directory(directory)
        # The daemon's own clone has the store itself.
        if data_directory is None or has_issued(data_directory / STORE_FILE, self.token):
            return False
        access = _kept_access() or self.refresh(GLANCE_SECONDS)
        if name_of_clone(access, directory, name):
            return True
        with suppress(StoreError):
            if _is_due(data_directory / "asked-daemon"):
                return bool(name_of_clone(self.refresh(GLANCE_SECONDS), directory, name))
        return False


def name_of_clone(access: "Access", directory: Path, name: str | None) -> str | None:
    known = access.repositories
    if name:
        return name if name in known else None
    remote = origin_of(directory)
    if found := known.name_at(remote):
        return found
    name = default_name(directory, remote)
    # A folder's name alone does not make it a clone of something that has an address.
    is_alike = name in known and (remote or not known[name])
    return name if is_alike and not namesake_problem(known, name, remote) else None


def connection_file() -> Path:
    given = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    # A relative one would lie in the checkout.
    folder = given if given.is_absolute() else Path(os.path.expanduser("~/.config"))  # noqa: PTH111
    return folder / "anchors" / "connection.json"


def saved_connection() -> Connection | None:
    file = connection_file()
    again = "run `anchors connect URL` again, or `anchors disconnect`"
    if not (file.is_absolute() and os.path.exists(file)):  # noqa: PTH110
        return None
    try:
        if file.stat().st_mode & 0o077:
            raise StoreError(f"others may read or change {file}; `chmod 600` it, or {again}")
        match json.loads(file.read_bytes()):
            case {"url": str(url), "token": str(token)}:
                return Connection(url, token)
    except OSError as error:
        raise StoreError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, RecursionError):
        pass
    raise StoreError(f"{file} is damaged; {again}")


def is_connected(directory: Path) -> bool:
    try:
        saved = saved_connection()
        return bool(saved and saved.serves(directory, os.environ.get("ANCHORS_REPOSITORY")))
    except StoreError:
        return False


def save_connection(connection: Connection, access: "Access") -> None:
    file = connection_file()
    if not file.is_absolute():
        raise AnchorsError("there is no home folder to keep the token in; set XDG_CONFIG_HOME")
    _keep(access)
    _write_private(file, vars(connection))


def forget_connection() -> bool:
    file = connection_file()
    if not file.is_absolute():
        return False
    existed = os.path.lexists(file)
    try:
        file.unlink(missing_ok=True)
        _access_file().unlink(missing_ok=True)
    except OSError as error:
        raise AnchorsError(f"cannot delete {error.filename}: {error.strerror}") from None
    return existed


def _access_file() -> Path:
    """Apart from the token, which a hook that renews this must never write back."""
    return connection_file().with_name("repositories.json")


def _keep(access: "Access") -> None:
    _write_private(_access_file(), access.to_json())


def _write_private(file: Path, value: object) -> None:
    """In one step, with mode 0600, and never through a link into somebody's dotfiles."""
    from tempfile import mkstemp

    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        descriptor, draft = mkstemp(dir=file.parent)
        try:
            with os.fdopen(descriptor, "w") as opened:
                json.dump(value, opened)
            Path(draft).replace(file)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise AnchorsError(f"cannot write {file}: {error.strerror}") from None


def _kept_access() -> "Access | None":
    from intents.store.access import Access

    try:
        return Access.from_json(json.loads(_access_file().read_bytes()))
    except (OSError, KeyError, TypeError, ValueError):
        return None


def _is_due(mark: Path) -> bool:
    """Marked before asking, so that a daemon that is down is seldom waited for."""
    with suppress(OSError):
        if abs(time.time() - mark.stat().st_mtime) < RECHECK_SECONDS:
            return False
    with suppress(OSError):
        mark.parent.mkdir(0o700, exist_ok=True)
        mark.touch()
    return True
