"""The raw context that a pack stands for: the change, the code around it, and its environment."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from anchors import text
from anchors.index.contents import is_config
from anchors.pack.code import Code, Focus
from anchors.pack.tokens import count_tokens

IMPORT_HOPS = 3
_SAMPLES = 48
_SAMPLE_BYTES = 1_000
SETTINGS_FOLDERS = ("", "config/", "configs/", "conf/")


class Shards(NamedTuple):
    core: list[str]
    # With each file's distance in hops.
    related: dict[str, int]
    manifests: list[str]
    configuration: list[str]

    @property
    def paths(self) -> list[str]:
        return [*self.core, *self.related, *self.manifests, *self.configuration]


class RawSize(NamedTuple):
    files: int
    tokens: int
    is_estimate: bool


def collect(code: Code, focus: Focus) -> Shards:
    """Each file is in one shard. Needs the whole index."""
    files = code.index.files
    core = [file.path for file in focus.changed if file.path in files]
    related = _within_hops(core, code.dependencies)
    above = {"", *(path[: at + 1] for path in core for at, c in enumerate(path) if c == "/")}
    folders = {folder + below for folder in above for below in SETTINGS_FOLDERS}
    taken = {*core, *related}
    nearby = [p for p in files if p[: p.rfind("/") + 1] in folders and p not in taken]
    roles = {path: code.roles.role_of(path).name for path in nearby}
    manifests = [path for path in nearby if roles[path] == "manifest"]
    configuration = [
        path
        for path in nearby
        if is_config(path) and roles[path] in ("configuration", "build", "infrastructure")
    ]
    return Shards(core, related, manifests, configuration)


def _within_hops(start: list[str], step: Callable[[str], Iterable[str]]) -> dict[str, int]:
    hops = dict.fromkeys(start, 0)
    frontier = start
    for hop in range(1, IMPORT_HOPS + 1):
        frontier = sorted({other for path in frontier for other in step(path)} - hops.keys())
        hops |= dict.fromkeys(frontier, hop)
    return {path: hop for path, hop in hops.items() if hop}


def text_of(code: Code, path: str) -> str:
    return text.text_of(code.index.read(path))


def raw_size(code: Code, paths: Sequence[str]) -> RawSize:
    """Counted if the text is short; else scaled from evenly spaced samples, to keep packs quick."""
    sizes = [code.index.files[path].size for path in paths]
    total = sum(sizes)
    if total <= _SAMPLES * _SAMPLE_BYTES:
        return RawSize(len(paths), sum(count_tokens(text_of(code, p)) for p in paths), False)
    stride = total // _SAMPLES
    tokens = sampled = 0
    for path, size, end in zip(paths, sizes, accumulate(sizes), strict=True):
        if starts := range((size - end) % stride, size, stride):
            content = code.index.read(path) or b""
            for sample in (content[start : start + _SAMPLE_BYTES] for start in starts):
                tokens += count_tokens(sample.decode(errors="ignore"))
                sampled += len(sample)
    return RawSize(len(paths), round(total * tokens / max(sampled, 1)), True)
