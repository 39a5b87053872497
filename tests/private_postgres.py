"""A PostgreSQL server of a test's own, which it may stop, crash and freeze."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.daemon import eventually


class PrivatePostgres:
    def __init__(self, *, fsync=False):
        self._fsync = "on" if fsync else "off"

    def __enter__(self):
        found = shutil.which("pg_ctl") or max(
            Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
        )
        if not found or not os.environ.get("TEST_POSTGRES_URL"):
            pytest.skip("PostgreSQL: needs TEST_POSTGRES_URL and pg_ctl, as .ci/run provides")
        self._pg_ctl = found
        # PostgreSQL refuses to run as root, and pytest's folders are closed to other users.
        self._user = "postgres" if os.geteuid() == 0 else None
        self.directory = Path(tempfile.mkdtemp(prefix="anchors-postgres-"))
        if self._user:
            shutil.chown(self.directory, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        self._control("initdb", "-o", "--no-sync --auth=trust --username=postgres -E UTF8")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.directory / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.directory)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync={self._fsync}"
        self._control("start", "-o", options, "--log", self.directory / "server.log")

    def crash(self):
        self._control("stop", "--mode=immediate")

    def kill(self):
        """SIGKILL to the server and each of its processes."""
        server = psutil.Process(int((self.directory / "postmaster.pid").read_text().split()[0]))
        server.suspend()
        processes = [*server.children(), server]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        eventually(lambda: not any(process.is_running() for process in processes))

    def _control(self, *arguments):
        command = [self._pg_ctl, "--pgdata", self.directory, *arguments]
        subprocess.run(command, user=self._user, cwd="/", stdout=subprocess.DEVNULL, check=True)
