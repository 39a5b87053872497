"""`anchors serve` with its clock and its jobs' turns in a test's hands, so a week takes a minute.

The test connects to the socket that TEAM_SOCKET names. It sends a time, or the name of a job, and
is answered when the clock is set or the job has run.
"""

import os
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from multiprocessing.connection import Listener

from tests.clock import FakeClock

MONDAY = datetime(2026, 3, 2, 8, tzinfo=UTC)


class HandScheduler:
    """A job runs when it is added, as in the daemon, and after that only when asked."""

    def __init__(self):
        self._jobs, self._first_turns = {}, {}

    def start(self):
        pass

    def shutdown(self, wait):
        pass

    def add_job(self, run, _trigger, arguments, **_):
        name = arguments[0]
        self._jobs[name] = partial(run, *arguments)
        self._first_turns[name] = threading.Thread(target=self._jobs[name], daemon=True)
        self._first_turns[name].start()

    def run(self, name):
        self._first_turns[name].join()
        self._jobs[name]()


def obey(listener, clock, scheduler):
    from bot.daemon import jobs

    with listener.accept() as test, suppress(EOFError):
        # However slow the machine, a sync that has been answered for has ended.
        jobs.MAX_SYNC_WAIT_SECONDS = 3_600
        while True:
            if isinstance(order := test.recv(), datetime):
                clock.now = order
            else:
                scheduler.run(order)
            test.send(None)


def main():
    from bot.services.chat import listening

    # A leap of the clock is no outage. Set first, since other modules copy it.
    listening.MAX_UNNOTICED_GAP = timedelta(days=30)
    from bot.config_file import find_config_file
    from bot.daemon import jobs, shift
    from bot.resources import Resources
    from bot.wiring import serve_daemon

    clock, scheduler = FakeClock(MONDAY), HandScheduler()
    jobs.BackgroundScheduler = lambda **_: scheduler
    # However fast the machine, only the wait for a first sync is long enough for one.
    jobs.MAX_SYNC_WAIT_SECONDS = shift.MIRROR_WAIT_SECONDS = 0
    shift.FIRST_MIRROR_WAIT_SECONDS = 3_600
    listener = Listener(os.environ["TEAM_SOCKET"])
    threading.Thread(target=obey, args=(listener, clock, scheduler), daemon=True).start()
    with Resources(find_config_file(None), clock=clock, owns_schema=True) as resources:
        serve_daemon(resources)


if __name__ == "__main__":
    main()
