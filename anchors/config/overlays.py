"""Which file a config file overrides, by the conventions of Helm, Spring, Compose and Ansible."""

import re
from pathlib import PurePosixPath

_VARIABLE_FOLDERS = ("group_vars", "host_vars")


def bases_of(path: str) -> list[str]:
    """The likeliest first. They need not exist."""
    file = PurePosixPath(path)
    folder, found = file.parent, []
    if folder.name in _VARIABLE_FOLDERS:
        shared = folder.with_name("group_vars")
        found += [shared / name for name in ("all", "all.yml", "all.yaml")]
    if suffixed := re.fullmatch(r"(docker-compose|[A-Za-z]+)[-_.][\w.-]+", file.stem):
        found.append(folder / f"{suffixed[1]}{file.suffix}")
    found += [above / file.name for above in folder.parents[:2]]
    found += [above / f"values{file.suffix}" for above in (folder, *folder.parents[:1])]
    return [name for name in dict.fromkeys(map(str, found)) if name != path]
