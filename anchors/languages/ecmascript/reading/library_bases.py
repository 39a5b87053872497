"""What a project's class inherits from the library classes that are extended most.

One that extends any other may have any member.
"""

from anchors.languages.shared.values import UNKNOWN, Outside, Value, having

_MODULES = frozenset({"events", "node:events", "react"})
_MEMBERS = {
    "Error": "message name stack cause code captureStackTrace",
    "EventEmitter": """addListener emit eventNames getMaxListeners listenerCount listeners off on
        once prependListener prependOnceListener rawListeners removeAllListeners removeListener
        setMaxListeners _events _eventsCount _maxListeners""",
    "EventTarget": "addEventListener dispatchEvent removeEventListener",
    "Map": "clear delete entries forEach get has keys set size values",
    "Component": "context forceUpdate props refs render setState state",
    "PureComponent": "context forceUpdate props refs render setState state",
}


def library_base(written: str, value: Value) -> Value:
    is_known = isinstance(value, Outside) and value.module in _MODULES
    name = written.rpartition(".")[2]
    is_global = value is UNKNOWN and written in ("Error", "EventTarget", "Map")
    members = _MEMBERS.get(name) if is_known or is_global else None
    return having(name, members.split()) if members else UNKNOWN
