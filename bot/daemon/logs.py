"""Logging that cannot carry message text, whatever a library puts in a record or an exception."""

import ctypes
import json
import logging
import resource
import sys
import threading
import traceback
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType
from typing import Any

_PACKAGES = ("anchors", "bot", "intents")
_OUR_FOLDERS = tuple(f"{Path(__file__).parents[2] / name}/" for name in _PACKAGES)
_FRAMES_SHOWN = 6
_PR_SET_DUMPABLE = 4

logger = logging.getLogger(__name__)


def configure_logging(level: str, log_format: str) -> None:
    # Scrubbed as they are made, so that a handler which a library adds sees no more than ours.
    logging.setLogRecordFactory(_scrubbed_record)
    # Or a record that cannot be formatted is printed with its arguments.
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonFormatter() if log_format == "json" else _TextFormatter())
    # A library's routine record is useless once its text is removed.
    libraries = "warning" if level == "info" else level
    logging.basicConfig(level=libraries.upper(), handlers=[handler], force=True)
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(level.upper())
    sys.excepthook = _log_uncaught
    threading.excepthook = sys.unraisablehook = _log_uncaught_elsewhere


def forbid_core_dumps() -> None:
    """A core dump would hold the messages being read, and the tokens."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        # The kernel ignores the limit when it pipes dumps to a crash reporter.
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


def _scrubbed_record(*arguments: Any, **keywords: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **keywords)
    # By the caller's file, not the logger's name: a library may have been handed our logger.
    if record.pathname.startswith(_OUR_FOLDERS):
        message = record.getMessage()
    else:
        message = f"message withheld, from {_place(record.pathname, record.lineno)}"
    if record.exc_info and record.exc_info[0]:
        message += f": {record.exc_info[0].__name__}{_trail(record.exc_info[2])}"
    record.msg, record.args, record.exc_info, record.stack_info = message, None, None, None
    return record


def _trail(last_call: TracebackType | None) -> str:
    frames = [
        _place(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(last_call)
    ]
    return f" at {' < '.join(reversed(frames[-_FRAMES_SHOWN:]))}" if frames else ""


def _place(path: str, line: int) -> str:
    return f"{'/'.join(Path(path).parts[-2:])}:{line}"


def _log_uncaught(
    kind: type[BaseException], error: BaseException, last_call: TracebackType | None
) -> None:
    logger.error("uncaught exception", exc_info=(kind, error, last_call))


def _log_uncaught_elsewhere(caught: Any) -> None:
    _log_uncaught(caught.exc_type, caught.exc_value, caught.exc_traceback)


def _fields(record: logging.LogRecord) -> dict[str, str]:
    return {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": record.getMessage(),
    }


class _TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = "{time} {level} {logger}: {message}".format_map(_fields(record))
        # A name from chat or git must not forge a line, or drive the terminal.
        return "".join(each if each.isprintable() else " " for each in line)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record))
