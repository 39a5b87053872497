"""Works out from an entry in the settings how to reach its remote and its forge."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from bot.secrets import read_secret
from bot.services.organizations import Organization
from bot.services.repositories import WatchedRepository
from bot.settings import RepositorySettings
from intents.errors import SettingsError
from intents.history.forges.credentials import Credential, FixedToken
from intents.history.forges.forge import Forge
from intents.history.remote import Remote, origin_remote, parse_remote
from intents.model import Clock

if TYPE_CHECKING:
    from intents.history.forges.client import Client
    from intents.history.forges.github_app import AppInstallation

_USUAL_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,63}")


@dataclass(frozen=True, kw_only=True)
class Access:
    # None for a local path, which is read as it is.
    clone_url: str | None = field(default=None, repr=False)
    remote: Remote | None
    forge: str | None = None
    api_url: str = ""
    project: str = ""
    credential: Credential | None = None
    # The credential again, if it is an app's.
    app: "AppInstallation | None" = None
    why_no_forge: str | None = None

    def token(self) -> str | None:
        return self.credential.token() if self.credential else None

    def check_app(self, *, comments: bool) -> None:
        if self.app:
            self.app.check_permissions(comments=comments)

    def open_client(self, clock: Clock) -> "closing[Client]":
        from intents.history.forges.client import Client

        assert self.credential is not None
        return closing(Client(self.api_url, self.credential, clock))

    @contextmanager
    def open_forge(self, clock: Clock) -> Iterator[Forge | None]:
        if not self.forge:
            yield None
            return
        from intents.history.forges.github import GitHub
        from intents.history.forges.gitlab import GitLab

        with self.open_client(clock) as client:
            yield (GitHub if self.forge == "github" else GitLab)(client, self.project)


class Keyring:
    """Reads secrets anew each time, so that a changed file needs no restart. Keeps app tokens."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._apps: dict[tuple[str, ...], AppInstallation] = {}

    def access(self, repository: WatchedRepository) -> Access:
        settings = repository.settings
        remote = parse_remote(settings.url) if settings.url else origin_remote(repository.directory)
        found = self._resolve(repository.name, settings, remote)
        return replace(found, clone_url=repository.clone_url)

    def organization_access(self, organization: Organization) -> Access:
        label, entry = organization.label, organization.entries[0]
        found = self._resolve(label, entry, parse_remote(organization.url))
        if found.forge is None:
            raise SettingsError(f"it cannot be listed, since {found.why_no_forge}")
        if found.forge == "github" and "/" in found.project:
            raise SettingsError("organization names a repository; use url for one")
        return found

    def _resolve(self, name: str, settings: RepositorySettings, remote: Remote | None) -> Access:
        forge = settings.forge or (remote.public_forge if remote else None)
        asks_for_one = settings.api_url, settings.project, settings.comment, settings.organization
        if forge is None and any(asks_for_one):
            raise SettingsError(f'{name}: set forge to "github" or "gitlab"')
        if settings.app_id and forge != "github":
            raise SettingsError(f'{name}: app_id needs forge = "github"')
        variable = settings.key_variable if settings.app_id else settings.token_variable
        is_required = bool(variable or settings.comment)
        if forge in ("github", "gitlab"):
            variable = variable or f"{forge.upper()}_TOKEN"
        secret = read_secret(variable) if variable else None
        if variable and is_required and not secret:
            raise SettingsError(f"{name}: {_unset(variable, settings)}")
        if secret and remote and _would_expose_token(remote, settings):
            raise SettingsError(f"{name}: a token is not sent to an http:// remote")
        if forge not in ("github", "gitlab"):
            token = FixedToken(secret) if secret else None
            return Access(remote=remote, credential=token, why_no_forge="no forge is set")
        if not secret:
            return Access(remote=remote, why_no_forge=f"{variable} is not set")
        api_url = settings.api_url or (remote.api_url(forge) if remote else None)
        project = (settings.project or (remote.project if remote else "")).strip("/")
        if not api_url or not project:
            raise SettingsError(f"{name}: it has no remote, so set api_url and project")
        app = self._app(settings, api_url, project, secret) if settings.app_id else None
        return Access(
            remote=remote,
            forge=forge,
            api_url=api_url,
            project=project,
            credential=app or FixedToken(secret),
            app=app,
        )

    def _app(
        self, settings: RepositorySettings, api_url: str, project: str, pem: str
    ) -> "AppInstallation":
        from intents.history.forges.github_app import AppInstallation, read_private_key

        app_id, owner = settings.app_id or "", project.partition("/")[0]
        identity = api_url, app_id, owner.lower(), pem
        with self._lock:
            if identity not in self._apps:
                if (key := read_private_key(pem)) is None:
                    variable = settings.key_variable
                    raise SettingsError(
                        f"{variable} does not hold an app's private key; give the whole .pem "
                        f"file from the app's settings page, or its path in {variable}_FILE"
                    )
                self._apps[identity] = AppInstallation(api_url, app_id, key, owner, self._clock)
            return self._apps[identity]


def _unset(variable: str, settings: RepositorySettings) -> str:
    """An unusual name may be the secret itself, and status shows this to the whole team."""
    if _USUAL_VARIABLE.fullmatch(variable):
        return f"{variable} is not set"
    setting = "key_variable" if settings.app_id else "token_variable"
    return f"{setting} names no variable that is set; it takes a name, and never the secret"


def _would_expose_token(remote: Remote, settings: RepositorySettings) -> bool:
    if not remote.site.startswith("http://"):
        return False
    # An organization and an api_url are plain HTTP only on loopback.
    if settings.organization:
        return False
    if settings.api_url is None:
        return True
    return bool(settings.url) and not settings.api_url.startswith(f"{remote.site}/")
