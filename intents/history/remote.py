"""Where a git remote lives on the web."""

import re
from dataclasses import dataclass
from pathlib import Path

from intents.git import git

_URL = re.compile(
    r"(?P<scheme>https?|ssh|git)://(?:[^/]*@)?(?P<host>[^/:@]+)(?P<port>:\d+)?/(?P<path>[^?#@]+)",
    re.IGNORECASE,
)
_SCP = re.compile(r"(?P<scheme>)(?:[^/@]+@)?(?P<host>[^/:@]{2,})(?P<port>):(?!//)(?P<path>.+)")
_PUBLIC_FORGES = {"github.com": "github", "gitlab.com": "gitlab"}
# The first two serve SSH on port 443.
_OTHER_NAMES = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "www.github.com": "github.com",
    "www.gitlab.com": "gitlab.com",
}
_USUAL_PORTS = {"https": ":443", "http": ":80"}
# GitHub Enterprise Cloud with data residency.
_GHE_COM = re.compile(r"https://[a-z0-9-]+\.ghe\.com")


@dataclass(frozen=True, slots=True)
class Remote:
    # Scheme and host, never credentials.
    site: str
    project: str

    @property
    def public_forge(self) -> str | None:
        """The forge, where the host leaves no doubt. No token is sent on a guess."""
        if _GHE_COM.fullmatch(self.site):
            return "github"
        return _PUBLIC_FORGES.get(self.site.removeprefix("https://"))

    def api_url(self, forge: str) -> str:
        if forge == "gitlab":
            return f"{self.site}/api/v4"
        if self.public_forge == "github":
            return self.site.replace("://", "://api.")
        return f"{self.site}/api/v3"

    def commit_link(self, commit_id: str) -> str:
        # GitLab and Gitea accept GitHub's form too.
        return f"{self.site}/{self.project}/commit/{commit_id}"


def parse_remote(url: str) -> Remote | None:
    """None for a path on this machine."""
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if found is None:
        return None
    scheme, host = found["scheme"].lower(), web_host(found["host"])
    port = "" if found["port"] == _USUAL_PORTS.get(scheme) else found["port"] or ""
    is_web = scheme.startswith("http")
    site = f"{scheme}://{host}{port}" if is_web else f"https://{host}"
    return Remote(site, found["path"].strip("/").removesuffix(".git"))


def web_host(host: str) -> str:
    return _OTHER_NAMES.get(host.lower(), host.lower())


def origin_remote(directory: Path) -> Remote | None:
    return parse_remote(git(directory, "config", "--default=", "--get", "remote.origin.url"))
