"""What a project's class inherits from the few library classes that are known."""

import builtins
import importlib
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path

from anchors.languages.shared.values import UNKNOWN, Members, Outside, Value

# Only these are ever imported, whatever the code names.
_PYTHON_MODULES = frozenset({"argparse", "collections", "json", "logging", "threading", "unittest"})
_ECMASCRIPT_MODULES = frozenset({"events", "node:events", "react"})


@cache
def _listed() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def python_base(written: str, value: Value) -> Value:
    if isinstance(value, Outside):
        is_known = value.module in _PYTHON_MODULES
        found = (
            getattr(importlib.import_module(value.module), value.name, None) if is_known else None
        )
    else:
        found = getattr(builtins, written, None) if value is UNKNOWN else None
    is_class = isinstance(found, type) and found is not type
    # A class does not list what its constructor sets.
    return _having(written, dir(found), fills_itself=True) if is_class else value


def ecmascript_base(written: str, value: Value) -> Value:
    is_known = isinstance(value, Outside) and value.module in _ECMASCRIPT_MODULES
    name = written.rpartition(".")[2]
    is_global = value is UNKNOWN and written in ("Error", "EventTarget", "Map")
    members = _listed()["ecmascript"].get(name) if is_known or is_global else None
    return _having(name, members.split()) if members else UNKNOWN


def go_base(written: str, value: Value) -> Value:
    is_standard = written == "error" or (isinstance(value, Outside) and "." not in value.module)
    members = _listed()["go"].get(written.lstrip("*")) if is_standard else None
    return _having(written, members.split()) if members else value


def _having(name: str, members: Collection[str], fills_itself: bool = False) -> Members:
    return Members(name, "", members, lambda _: UNKNOWN, fills_itself=fills_itself)
