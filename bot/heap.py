"""Keeps the memory of a process with many threads from creeping up."""

import ctypes

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Otherwise glibc keeps what one thread has freed from all the others."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
