"""Imports some modules once, and then forks a process for each order that `forking.py` sends.

Orders come over a socket, which is this process's stdin. It ends when that socket closes.
"""

import contextlib
import gc
import importlib
import json
import os
import runpy
import socket
import sys

LONGEST_ORDER = 2**20  # bytes


def serve():
    """Returns only in a new process, with the name of the module that it is to run."""
    orders = socket.socket(fileno=os.dup(0))
    while True:
        message, descriptors, _, _ = socket.recv_fds(orders, LONGEST_ORDER, maxfds=4)
        reap()
        if not message:
            os._exit(0)
        if os.fork() == 0:
            orders.close()
            *streams, report = descriptors
            fork_and_watch(streams, report)
            return settle_in(json.loads(message), streams)
        for descriptor in descriptors:
            os.close(descriptor)


def reap():
    """Clears away the processes that have ended, which also lets `time` count their CPU."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG) != (0, 0):
            pass


def fork_and_watch(streams, report):
    """Returns only in the child. The parent reports the child's id, and later its exit status."""
    pid = os.fork()
    if pid == 0:
        os.close(report)
        return
    try:
        for stream in streams:
            os.close(stream)
        os.write(report, f"{pid}\n".encode())
        _, status = os.waitpid(pid, 0)
        os.write(report, f"{os.waitstatus_to_exitcode(status)}\n".encode())
    finally:
        os._exit(0)


def settle_in(order, streams):
    """Takes the pipes, folder and environment that a process started afresh would have had."""
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(order["folder"])
    os.environ.update(order["variables"])
    return order["module"]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        importlib.import_module(name)
    del sys.argv[1:]
    gc.freeze()  # or each child's first collection would copy every page
    runpy.run_module(serve(), run_name="__main__", alter_sys=True)
