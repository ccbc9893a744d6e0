"""A ChildHost's process. The environment runs on its main thread, and may set signal handlers."""

import os
import pickle
import queue
import threading
from typing import Any

import cloudpickle

from pgarcade.envs.outside.guard import blame
from pgarcade.envs.outside.hosts import Host, HostError
from pgarcade.errors import PgarcadeError
from pgarcade.processes import connect_to_parent, receive

incoming, outbox = connect_to_parent()
requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()


def listen() -> None:
    """It ends with its parent, even in the middle of a step that hangs."""
    for request in receive(incoming):
        requests.put(request)
    os._exit(0)


def reply(kind: str, value: Any) -> None:
    outbox.send_now(cloudpickle.dumps((kind, value)))


threading.Thread(target=listen, daemon=True).start()
host = Host(lambda what, patience=1: reply("doing", (what, patience)))
while True:
    try:
        what, arguments = pickle.loads(requests.get())
        host.ask(what, *arguments)
        reply("answer", host.answer())
    except PgarcadeError as error:
        reply("error", error)
    except BaseException as error:
        reply("error", HostError(blame(error)))
