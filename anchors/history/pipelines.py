"""Splits a CI file into its jobs."""

import re
from collections import defaultdict
from collections.abc import Iterator

import yaml

from anchors.text import text_of

MAX_NESTING = 40

# What stands under these keys is prose, a branch, a package or an exception, and not built.
_NOT_BUILT = re.compile(r".*(?:ignore|exclude).*|name|uses|needs|stages?|branches|tags|if|image")
# Settings of a whole pipeline, which hold for each of its jobs.
_SHARED_KEYS = frozenset(
    {"on", "trigger", "pr", "env", "defaults", "default", "variables", "workflow", "include"}
    | {"permissions", "concurrency", "version"}
)
_SHARED = ""


def job_texts(path: str, content: bytes) -> list[str]:
    """For each job, the text in which it may name paths. A broken file has no jobs."""
    if path.endswith("Jenkinsfile"):
        return [text_of(content)]
    texts = defaultdict(list)
    try:
        scalars = list(_scalars(text_of(content)))
    except yaml.YAMLError:
        return []
    for keys, text in scalars:
        if keys and not any(map(_NOT_BUILT.fullmatch, keys)):
            job = "/".join(keys[:2]) if keys[0] == "jobs" else keys[0]
            texts[_SHARED if job in _SHARED_KEYS else job].append(text)
    shared = texts.pop(_SHARED, [])
    return ["\n".join(shared + own) for own in texts.values()]


def _scalars(content: str) -> Iterator[tuple[list[str], str]]:
    """Each value with the keys above it. Events, so aliases and tags are never expanded."""
    # One frame per open collection: None for a sequence, else the key being read, if any.
    frames: list[list[str] | None] = []
    for event in yaml.parse(content, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            if len(frames) == MAX_NESTING:
                return
            frames.append([] if isinstance(event, yaml.MappingStartEvent) else None)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            frames.pop()
        elif not isinstance(event, yaml.NodeEvent):
            continue
        text = getattr(event, "value", "")
        frame = frames[-1] if frames else None
        if frame == []:
            frame.append(text)
            continue
        if text:
            yield [keys[0] for keys in frames if keys], text
        if frame:
            frame.clear()
