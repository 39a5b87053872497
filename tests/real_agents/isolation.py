"""Runs an agent beside the scripted model, cut off from the machine.

It has a network of only loopback, none of the caller's environment, a scratch home and a made-up
key. Whatever it leaves running ends with its process namespace.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from tests.real_agents.model import ScriptedModel

PACKAGES = Path(__file__).with_name("node_modules")
# In an argument or a variable, it stands for the model's address.
MODEL_URL = "{model}"
_UNSHARE = ("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child")
# Where an administrator's settings would reach the agents whatever their home.
_MACHINE_SETTINGS = ("/etc/claude-code", "/etc/codex")
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def why_not_isolated():
    try:
        tried = subprocess.run([*_UNSHARE, "true"], capture_output=True, text=True)
    except FileNotFoundError:
        return "there is no `unshare`"
    return tried.returncode and tried.stderr.strip()


def run_isolated(command, directory, environment, steps, seconds=170):
    """The requests that the model received, by step, and what the agent printed."""
    job = {"command": command, "environment": environment, "steps": steps}
    variables = (f"{name}={value}" for name, value in environment.items())
    root = Path(__file__).parents[2]
    inside = (f"PYTHONPATH={root}", sys.executable, "-m", __name__)
    done = subprocess.run(
        [*_UNSHARE, "env", "-i", *variables, *inside],
        input=json.dumps(job, default=str),
        cwd=directory,
        capture_output=True,
        text=True,
        timeout=seconds,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def _inside(command, environment, steps):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
        routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "this is not a network of its own"
    for folder in filter(Path.is_dir, map(Path, _MACHINE_SETTINGS)):
        subprocess.run(["mount", "-t", "tmpfs", "empty", folder], check=True)
    model = ScriptedModel(steps)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{model.server_port}"
    done = subprocess.run(
        [word.replace(MODEL_URL, url) for word in command],
        env={name: value.replace(MODEL_URL, url) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
    )
    print(json.dumps(model.requests))
    return done.returncode


if __name__ == "__main__":
    sys.exit(_inside(**json.load(sys.stdin)))
