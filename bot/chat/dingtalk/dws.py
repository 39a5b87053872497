"""Runs DingTalk's `dws` command, one process a group, and restarts it.

The contract is docs/event-subprocess-contract.md in DingTalk-Real-AI/dingtalk-workspace-cli.
"""

import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from typing import IO

from intents.errors import AnchorsError

RECEIVED = "user_im_message_receive_group"
RECALLED = "user_im_message_recall_group"

RESTART_PAUSES_SECONDS = (0.5, 5, 60, 300)
# How long dws itself blocks a subscription that failed for good.
MAX_HOLD_SECONDS = 3_600
READY_SECONDS = 60
EXIT_SECONDS = 3
STATUS_SECONDS = 20
MAX_LINE_BYTES = 2**20

_NOT_CONNECTED = "dws is running, but is not connected to DingTalk"

_READY = b"[event] ready"
# "Ready" only says that it has reached its own local bus. These lines tell of DingTalk.
_STATE = re.compile(rb"(?:\[event\] bus source=\S* state=|source state: )(\w+)")
_HEARING = (b"connected", b"idle")
_FINAL_FAILURE = re.compile(rb"retryable\W+false", re.IGNORECASE)
_RETRY_AFTER = re.compile(rb"retry[_ ]after(?:_seconds)?\W+(\d{1,6})", re.IGNORECASE)
# It gets what it needs to find its login and the network, and none of the bot's secrets.
_INHERITED = re.compile(
    r"PATH|HOME|USER|LANG|TZ|TMPDIR|(DWS|XDG|LC|DBUS|SSL_CERT)_.*|.*_PROXY", re.IGNORECASE
)


def is_signed_in(command: str) -> bool:
    """Raises AnchorsError if the command cannot tell."""
    try:
        done = subprocess.run(
            [command, "auth", "status", "--format", "json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_environment(),
            timeout=STATUS_SECONDS,
        )
        return json.loads(done.stdout)["authenticated"] is True
    except OSError as error:
        raise AnchorsError(_cannot_run(error)) from None
    except (KeyError, TypeError, ValueError, subprocess.TimeoutExpired):
        raise AnchorsError("`dws auth status` gave no status; run it to see why") from None


class Consumer(threading.Thread):
    """What dws prints on stderr may quote a message, so it is searched but never passed on."""

    def __init__(
        self,
        command: str,
        group_id: str,
        on_line: Callable[[bytes], None],
        on_change: Callable[[], None],
    ) -> None:
        super().__init__(name="dingtalk dws", daemon=True)
        self._arguments = [command, "event", "consume", RECEIVED, RECALLED, "--group", group_id]
        self._on_line = on_line
        self._on_change = on_change
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._hold_seconds = 0
        self.is_ready = False
        self.problem: str | None = None

    def run(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            began, self._hold_seconds = time.monotonic(), 0
            try:
                problem = self._consume()
            except OSError as error:
                problem = _cannot_run(error)
            if not self._stopping.is_set():
                self._become(ready=False, problem=problem)
            if time.monotonic() - began > RESTART_PAUSES_SECONDS[-1]:
                failures = 0
            pause = RESTART_PAUSES_SECONDS[min(failures, len(RESTART_PAUSES_SECONDS) - 1)]
            failures += 1
            self._stopping.wait(max(pause, min(self._hold_seconds, MAX_HOLD_SECONDS)))

    def ask_to_stop(self) -> None:
        """SIGTERM lets it cancel its subscription, which DingTalk would otherwise keep."""
        with self._lock:
            self._stopping.set()
            if self._process:
                self._process.terminate()

    def wait_until_stopped(self) -> None:
        self.join(EXIT_SECONDS)
        if self._process:
            self._process.kill()
        self.join(EXIT_SECONDS)

    def _consume(self) -> str:
        with self._lock:
            if self._stopping.is_set():
                return "stopped"
            # It runs until its stdin closes, so it ends with the daemon however that ends.
            process = self._process = subprocess.Popen(
                [*self._arguments, "--flatten", "-f", "ndjson"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=_environment(),
            )
        with process:
            deadline = threading.Timer(READY_SECONDS, process.terminate)
            watcher = threading.Thread(target=self._watch, args=(process.stderr, deadline))
            for thread in (deadline, watcher):
                thread.daemon = True
                thread.start()
            for line in _lines(process.stdout):
                self._on_line(line)
            deadline.cancel()
            watcher.join()
        return f"dws exited with status {process.returncode}; `anchors doctor` checks its login"

    def _watch(self, stderr: IO[bytes] | None, deadline: threading.Timer) -> None:
        has_started = False
        for line in _lines(stderr):
            if line.startswith(_READY):
                deadline.cancel()
                has_started = True
            elif state := _STATE.match(line):
                hears = state[1] in _HEARING
                self._become(ready=hears, problem=None if hears else _NOT_CONNECTED)
            elif has_started:
                continue
            elif _FINAL_FAILURE.search(line):
                self._hold_seconds = MAX_HOLD_SECONDS
            elif asked := _RETRY_AFTER.search(line):
                self._hold_seconds = max(self._hold_seconds, int(asked[1]))

    def _become(self, *, ready: bool, problem: str | None) -> None:
        self.is_ready, self.problem = ready, problem
        self._on_change()


def _lines(stream: IO[bytes] | None) -> Iterator[bytes]:
    """An overlong line comes in pieces, none of which is an event."""
    while stream and (line := stream.readline(MAX_LINE_BYTES)):
        yield line


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}


def _cannot_run(error: OSError) -> str:
    return f"cannot run dws ({error.strerror}); install it, or set dingtalk.dws_command"
