"""Starts the app's worker in milliseconds, by forking a process that has imported torch already.

The worker is still a process of its own, with real pipes, signals and exit status. Every other
process starts afresh, and so does the worker of an app that a test runs as a command.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from subprocess import Popen

from tests.helpers import ROOT

WORKER = "pgarcade.app.worker"
WORKER_COMMAND = [sys.executable, "-P", "-m", WORKER]
WORKER_IMPORTS = ("pgarcade.app.worker.loop",)
LANGUAGE_IMPORTS = (*WORKER_IMPORTS, "peft")
# No import reads these. A change to any other variable gets a server of its own.
OWN_VARIABLES = ("PGARCADE_HOME", "PYTEST_CURRENT_TEST")


class Server:
    """Our end of a `fork_server.py`."""

    def __init__(self, imports, environment):
        self.orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [sys.executable, "-P", ROOT / "tests" / "fork_server.py", *imports]
        with theirs:
            self.process = Popen(
                command,
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                cwd=ROOT,
                env=environment,
                start_new_session=True,
            )

    def close(self):
        self.orders.close()
        self.process.wait()


class Forked:
    """As much of `Popen` as `pgarcade.processes.Child` uses."""

    def __init__(self, server, module, variables):
        their_stdin, stdin = os.pipe()
        stdout, their_stdout = os.pipe()
        stderr, their_stderr = os.pipe()
        report, their_report = os.pipe()
        theirs = [their_stdin, their_stdout, their_stderr, their_report]
        order = {"module": module, "folder": str(Path.cwd()), "variables": variables}
        socket.send_fds(server.orders, [json.dumps(order).encode()], theirs)
        for descriptor in theirs:
            os.close(descriptor)

        self.stdin = os.fdopen(stdin, "wb")
        self.stdout = os.fdopen(stdout, "rb")
        self.stderr = os.fdopen(stderr, "rb")
        self.returncode = None
        self._report = os.fdopen(report)
        self.pid = int(self._report.readline())
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def _watch(self):
        with self._report:
            self.returncode = int(self._report.readline())

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._watcher.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(WORKER_COMMAND, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


class Forker:
    """Keeps a server for each environment and set of imports that a test has needed."""

    def __init__(self):
        self.imports = WORKER_IMPORTS
        self._servers = {}

    def start_worker(self, environment):
        shared = dict(environment)
        own = {name: shared.pop(name) for name in OWN_VARIABLES if name in shared}
        key = (self.imports, frozenset(shared.items()))
        if key not in self._servers:
            self._servers[key] = Server(self.imports, shared)
        return Forked(self._servers[key], WORKER, own)

    def popen_class(self):
        """A stand-in for `subprocess.Popen`, which forks the worker and starts all else."""
        start_worker = self.start_worker

        class ForkingPopen(Popen):
            def __new__(cls, args=None, *_, env=None, **__):
                # A test that adds to the path may mean to change what gets imported.
                if args == WORKER_COMMAND and env.get("PYTHONPATH") == str(ROOT):
                    return start_worker(env)
                return super().__new__(cls)

        return ForkingPopen

    def close(self):
        for server in self._servers.values():
            server.close()
