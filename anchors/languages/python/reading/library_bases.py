"""What a project's class inherits from the library classes that are extended most.

One that extends any other may have any member.
"""

import builtins
import importlib

from anchors.languages.shared.values import UNKNOWN, Outside, Value, having

# Only these are ever imported, whatever the code names.
_MODULES = frozenset({"argparse", "collections", "json", "logging", "threading", "unittest"})


def library_base(written: str, value: Value) -> Value:
    if isinstance(value, Outside):
        is_known = value.module in _MODULES
        found = (
            getattr(importlib.import_module(value.module), value.name, None) if is_known else None
        )
    else:
        found = getattr(builtins, written, None) if value is UNKNOWN else None
    is_class = isinstance(found, type) and found is not type
    # A class does not list what its constructor sets.
    return having(written, dir(found), fills_itself=True) if is_class else value
