"""What the gateway does as a process: waiting for the signal to stop."""

import logging
import signal

logger = logging.getLogger(__name__)
# Supervisors wait for "ready" at every level.
logger.setLevel(logging.INFO)


def wait_for_signal(address: str) -> None:
    """Until SIGTERM or SIGINT."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        logger.info("ready: gateway %s/v1", address)
        while True:
            signal.pause()
    except KeyboardInterrupt:
        logger.info("stopping")
