"""Starts the package's child processes in milliseconds, by forking one that has their imports.

Each Python that a test starts runs `site/sitecustomize.py`. In a worker or an environment's host,
that hands the command over to a `server.py`, and stays behind to pass on signals and the exit
status. So the child is still a process of its own, with real pipes. Only SIGSTOP cannot reach it.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from pgarcade.processes import CHILD_ENVIRONMENT

HERE = Path(__file__).parent
SITE = HERE / "site"
TRAINER_IMPORTS = ("pgarcade.app.worker.loop", "pgarcade.runs.races.headless", "pgarcade.api")
IMPORTS = {
    "trainer": TRAINER_IMPORTS,
    "language": (*TRAINER_IMPORTS, "peft"),
    "host": ("pgarcade.envs.outside.hosts",),
    "prober": ("pgarcade.envs.probe", "ale_py", "minigrid", "minatar.gym", "gymnasium.envs.box2d"),
    "dask": ("torch", "distributed"),
}


@contextlib.contextmanager
def server(address, imports):
    """It imports nothing until its first order comes, and ends when its stdin closes."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(address))
        listener.listen()
        process = subprocess.Popen(
            [sys.executable, "-P", HERE / "server.py", str(listener.fileno()), *imports],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | CHILD_ENVIRONMENT,
            start_new_session=True,
        )
    with process:
        yield


@contextlib.contextmanager
def servers(patch):
    """Within this block, children are forked. Only Linux can fork safely once torch is loaded."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "linux":
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            for name, imports in IMPORTS.items():
                stack.enter_context(server(Path(folder, name), imports))
            patch.setenv("FORK_SERVERS", folder)
            patch.setattr(sys, "path", [*sys.path, str(SITE)])  # a host is given this path
        yield
