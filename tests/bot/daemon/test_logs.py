"""Each case runs in a process of its own, since logging is configured once for a process."""

import json
import subprocess
import sys

import pytest

_CARELESS_LIBRARY = """
import asyncio, logging, resource, sys, threading, warnings
from bot.daemon.logs import configure_logging, forbid_core_dumps

configure_logging("debug", sys.argv[1])
forbid_core_dumps()
assert resource.getrlimit(resource.RLIMIT_CORE) == (0, 0)
said = sys.argv[2]

def fail(*_):
    raise KeyError(said) from ValueError(said)

library = logging.getLogger("library")
library.addHandler(logging.StreamHandler(sys.stdout))
library.debug("frame %s", said)
library.error(said, stack_info=True)
library.error("%d", said)
logging.getLogger("bot.handed.to.a.library").info(said)
try:
    fail()
except KeyError:
    library.exception("listener failed")
warnings.warn(said)
thread = threading.Thread(target=fail, name=said)
thread.start()
thread.join()
type("Dying", (), {"__del__": fail})()

async def orphan():
    asyncio.get_running_loop().call_soon(fail, said)
    await asyncio.sleep(0)

asyncio.run(orphan())
fail()
"""

_OUR_OWN = """
import sys
from bot.daemon.logs import configure_logging
from bot.daemon.jobs import Jobs
from bot.services.operations.vitals import Vitals
from intents.errors import StoreError

configure_logging("info", "text")
jobs = Jobs(None, None, None, None, Vitals(None, None, (), ()), None, None)

def fail(error):
    raise error

for error in [StoreError("locked\\nforged line")] * 3 + [KeyError(sys.argv[1])]:
    jobs.run("sync", lambda: fail(error))
jobs.run("sync", lambda: None)
"""


def run(program, *arguments):
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_libraries_and_uncaught_exceptions_give_a_place_but_no_words(log_format):
    done = run(_CARELESS_LIBRARY, log_format, "hunter2")
    assert done.returncode == 1
    assert "hunter2" not in done.stdout + done.stderr
    assert "library" in done.stderr
    # The listener, the thread, the finaliser, the event loop and the main thread.
    assert done.stderr.count("KeyError at <string>:11") == 5
    if log_format == "json":
        records = [json.loads(line) for line in done.stderr.splitlines()]
        assert {tuple(record) for record in records} == {("time", "level", "logger", "message")}


def test_a_failing_job_is_logged_once_on_one_line_and_so_is_its_recovery():
    locked, unforeseen, recovered = run(_OUR_OWN, "hunter2").stderr.splitlines()
    assert locked.endswith("warning bot.daemon.jobs: sync failed: locked forged line")
    assert "sync failed: KeyError at <string>" in unforeseen
    assert "hunter2" not in unforeseen
    assert recovered.endswith("sync works again")
