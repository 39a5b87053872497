"""What a project's type inherits from the library types that are embedded most.

One that embeds any other may have any member.
"""

from anchors.languages.shared.values import Outside, Value, having

_MEMBERS = {
    "sync.Mutex": "Lock TryLock Unlock",
    "sync.RWMutex": "Lock TryLock Unlock RLock TryRLock RUnlock RLocker",
    "http.ResponseWriter": "Header Write WriteHeader",
    "http.Handler": "ServeHTTP",
    "http.Flusher": "Flush",
    "http.Hijacker": "Hijack",
    "context.Context": "Deadline Done Err Value",
    "io.Reader": "Read",
    "io.Writer": "Write",
    "io.Closer": "Close",
    "io.ReadCloser": "Read Close",
    "io.WriteCloser": "Write Close",
    "fmt.Stringer": "String",
    "error": "Error",
}


def library_base(written: str, value: Value) -> Value:
    is_standard = written == "error" or (isinstance(value, Outside) and "." not in value.module)
    members = _MEMBERS.get(written.lstrip("*")) if is_standard else None
    return having(written, members.split()) if members else value
