"""What the gateway does as a process: its heap, and waiting for the signal to stop."""

import ctypes
import logging
import signal

_M_ARENA_MAX = -8

logger = logging.getLogger(__name__)
# Supervisors wait for "ready" at every level.
logger.setLevel(logging.INFO)


def share_one_heap() -> None:
    """Otherwise glibc keeps what one branch's thread has freed from all the others."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def wait_for_signal(address: str) -> None:
    """Until SIGTERM or SIGINT."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        logger.info("ready: gateway %s/v1", address)
        while True:
            signal.pause()
    except KeyboardInterrupt:
        logger.info("stopping")
