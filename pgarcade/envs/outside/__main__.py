"""A ChildHost's process. The environment runs on its main thread, and may set signal handlers."""

import os
import pickle
import queue
import threading

import cloudpickle

from pgarcade.envs.outside.guard import blame
from pgarcade.envs.outside.hosts import Failure, HostError, Reply, Returned, StillWorking
from pgarcade.envs.outside.keeper import Keeper
from pgarcade.errors import PgarcadeError
from pgarcade.processes import connect_to_parent, receive

incoming, outbox = connect_to_parent()
requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()


def listen() -> None:
    """It ends with its parent, even in the middle of a step that hangs."""
    for request in receive(incoming):
        requests.put(request)
    os._exit(0)


def send(reply: Reply) -> None:
    outbox.send_now(cloudpickle.dumps(reply))


def doing(what: str, patience: float = 1) -> None:
    send(StillWorking(what, patience))


threading.Thread(target=listen, daemon=True).start()
keeper = Keeper(doing)
while True:
    try:
        method, arguments = pickle.loads(requests.get())
        send(Returned(method(keeper, *arguments)))
    except PgarcadeError as error:
        send(Failure(error))
    except BaseException as error:
        send(Failure(HostError(blame(error))))
