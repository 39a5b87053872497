"""Works out from a repository's settings how to reach its remote and its forge."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

from bot.secrets import read_secret
from bot.services.repositories import WatchedRepository
from bot.settings import RepositorySettings
from intents.errors import SettingsError
from intents.history.forges.forge import Forge
from intents.history.remote import Remote, origin_remote, parse_remote
from intents.model import Clock


@dataclass(frozen=True, kw_only=True)
class Access:
    # None for a local path, which is read as it is.
    clone_url: str | None = field(repr=False)
    remote: Remote | None
    forge: str | None = None
    api_url: str = ""
    project: str = ""
    token: str | None = field(default=None, repr=False)
    why_no_forge: str | None = None

    @contextmanager
    def open_forge(self, clock: Clock) -> Iterator[Forge | None]:
        if not self.forge or not self.token:
            yield None
            return
        from intents.history.forges.client import Client
        from intents.history.forges.github import GitHub
        from intents.history.forges.gitlab import GitLab

        with closing(Client(self.api_url, self.token, clock)) as client:
            yield (GitHub if self.forge == "github" else GitLab)(client, self.project)


def resolve_access(repository: WatchedRepository) -> Access:
    settings = repository.settings
    remote = parse_remote(settings.url) if settings.url else origin_remote(repository.directory)
    forge = settings.forge or (remote.public_forge if remote else None)
    if forge is None and (settings.api_url or settings.project or settings.comment):
        raise SettingsError(f'{repository.name}: set forge to "github" or "gitlab"')
    variable = settings.token_variable
    if forge in ("github", "gitlab"):
        variable = variable or f"{forge.upper()}_TOKEN"
    token = read_secret(variable) if variable else None
    if not token and (settings.token_variable or (variable and settings.comment)):
        raise SettingsError(f"{repository.name}: {variable} is not set")
    if token and remote and _would_expose_token(remote, settings):
        raise SettingsError(f"{repository.name}: a token is not sent to an http:// remote")
    git_only = Access(clone_url=repository.clone_url, remote=remote, token=token)
    if forge not in ("github", "gitlab"):
        return replace(git_only, why_no_forge="no forge is set")
    if not token:
        return replace(git_only, why_no_forge=f"{variable} is not set")
    api_url = settings.api_url or (remote.api_url(forge) if remote else None)
    project = settings.project or (remote.project if remote else None)
    if not api_url or not project:
        raise SettingsError(f"{repository.name}: it has no remote, so set api_url and project")
    return replace(git_only, forge=forge, api_url=api_url, project=project.strip("/"))


def _would_expose_token(remote: Remote, settings: RepositorySettings) -> bool:
    if not remote.site.startswith("http://"):
        return False
    if settings.api_url is None:
        return True
    # An api_url is plain HTTP only on loopback.
    return bool(settings.url) and not settings.api_url.startswith(f"{remote.site}/")
