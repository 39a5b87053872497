"""Which of Spring's profiles a file or a document is for."""

import re

PROFILE_KEYS = ("spring.config.activate.on-profile", "spring.profiles")
_PROFILE_FILE = re.compile(r"(?:^|/)(?:application|bootstrap)-([\w-]+)\.[^/]*$")


def profile_of_file(path: str) -> str:
    match = _PROFILE_FILE.search(path)
    return match[1] if match else ""
