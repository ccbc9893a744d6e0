"""Python runs this as it starts. In a child that a server can fork, it never returns."""

import contextlib
import json
import os
import signal
import socket
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
LONGEST_REPLY = 100  # bytes


def choose_server(command):
    if "pgarcade.app.worker" in command or "loky.backend.popen_loky_posix" in command:
        return os.environ.get("FORK_TRAINER", "trainer")
    if "pgarcade.envs.outside" in command:
        return "host"
    if "pgarcade.app.worker.prober" in command:
        return "prober"
    if "--multiprocessing-fork" in command:
        return "dask"
    return None


def open_descriptors():
    listed = list(Path("/proc/self/fd").iterdir())
    return [int(each.name) for each in listed if each.is_symlink()]  # the listing's own is gone


def hand_over(address):
    """Returns the exit status of the forked process."""
    descriptors = open_descriptors()
    order = {
        "command": sys.orig_argv,
        "safe_path": sys.flags.safe_path,
        "path": sys.path,
        "folder": str(Path.cwd()),
        "environment": dict(os.environ),
        "descriptors": descriptors,
    }
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.connect(str(address))
        socket.send_fds(server, [json.dumps(order).encode()], descriptors)
        pid = int(server.recv(LONGEST_REPLY))

        def pass_on(number, _):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, pass_on)
        return int(server.recv(LONGEST_REPLY))


def end_with(status):
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


def main():
    folder = os.environ.get("FORK_SERVERS")
    server = choose_server(sys.orig_argv)
    # A test that puts a folder first on the path may mean to change what gets imported.
    if folder and server and Path(sys.path[0]) == ROOT:
        end_with(hand_over(Path(folder, server)))


main()
