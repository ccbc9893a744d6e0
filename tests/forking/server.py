"""Imports some modules once, and then forks a process for each order from `sitecustomize.py`."""

import contextlib
import fcntl
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading

LONGEST_ORDER = 2**20  # bytes
MOST_DESCRIPTORS = 64


def wait_for_order(listener):
    readable, _, _ = select.select([listener, sys.stdin], [], [])
    reap()
    if sys.stdin in readable:  # the tests are over
        os._exit(0)


def reap():
    """Clears away the processes that have ended, which also lets `time` count their CPU."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG) != (0, 0):
            pass


def serve(listener):
    """Returns only in a new process, with the connection to whoever ordered it."""
    while True:
        wait_for_order(listener)
        caller, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            return caller
        caller.close()


def fork_and_watch(caller, received):
    """Returns only in the child. The parent reports the child's id, and later its exit status."""
    pid = os.fork()
    if pid == 0:
        caller.close()
        return

    def kill_with_caller():
        with contextlib.suppress(ConnectionError):
            caller.recv(1)  # it sends no more, so this returns when it dies
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    try:
        for descriptor in received:
            os.close(descriptor)
        threading.Thread(target=kill_with_caller).start()
        with contextlib.suppress(ConnectionError):
            caller.send(str(pid).encode())
        _, status = os.waitpid(pid, 0)
        caller.send(str(os.waitstatus_to_exitcode(status)).encode())
    finally:
        os._exit(0)


def renumber(received, numbers):
    """Each descriptor gets the number that it had in the caller. First all move out of the way."""
    spares = [fcntl.fcntl(each, fcntl.F_DUPFD, max(numbers) + 1) for each in received]
    for descriptor in received:
        os.close(descriptor)
    for spare, number in zip(spares, numbers, strict=True):
        os.dup2(spare, number)
        os.close(spare)


def settle_in(order, received):
    """Takes all that a process started afresh would have had."""
    os.setsid()
    renumber(received, order["descriptors"])
    os.chdir(order["folder"])
    os.environ.clear()
    os.environ.update(order["environment"])
    sys.path[:] = order["path"]
    if not order["safe_path"]:
        sys.path.insert(0, order["folder"])
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()  # or every child would have the same luck


def run(command):
    """As `python -m module ...` or `python -c code ...` would."""
    flag = "-m" if "-m" in command else "-c"
    target, *arguments = command[command.index(flag) + 1 :]
    sys.argv[:] = [flag, *arguments]
    if flag == "-m":
        sys.modules.pop(target, None)  # runpy warns of a module that is imported already
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        exec(target, {"__name__": "__main__"})


def main():
    descriptor, *imports = sys.argv[1:]
    listener = socket.socket(fileno=int(descriptor))
    wait_for_order(listener)
    gc.disable()
    for name in imports:
        with contextlib.suppress(Exception):  # a child that needs it will fail in its own words
            importlib.import_module(name)
    gc.freeze()  # or each child's first collection would copy every page
    gc.enable()

    caller = serve(listener)
    message, received, _, _ = socket.recv_fds(caller, LONGEST_ORDER, MOST_DESCRIPTORS)
    if not message:  # it was killed before it could ask
        return
    order = json.loads(message)
    fork_and_watch(caller, received)
    settle_in(order, received)
    run(order["command"])


if __name__ == "__main__":
    main()
