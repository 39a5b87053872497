"""Paths from the top of a repository, which is the empty folder."""

import posixpath


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def joined(*segments: str) -> str:
    path = posixpath.normpath("/".join(filter(None, segments)))
    return "" if path == "." else path


def folders_above(folder: str) -> list[str]:
    """The folder and its parents, up to the top of the repository."""
    segments = folder.split("/") if folder else []
    return ["/".join(segments[:depth]) for depth in range(len(segments), -1, -1)]
