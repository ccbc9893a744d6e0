"""The child process that answers one question about outside environments, and exits."""

import os
import threading

from pgarcade.data.messages import Failed
from pgarcade.envs.probe import installed_ids, probe
from pgarcade.errors import PgarcadeError
from pgarcade.processes import connect_to_parent, receive


def main() -> None:
    incoming, outbox = connect_to_parent()
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    questions = receive(incoming)
    settings = next(questions, None)

    def leave_with_parent() -> None:
        for _ in questions:  # they end when the parent's pipe closes
            pass
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    try:
        if settings:
            outbox.send(probe(settings))
        else:
            outbox.send(installed_ids())
    except PgarcadeError as error:
        outbox.send(Failed(str(error)))
    outbox.close(wait=10)


if __name__ == "__main__":
    main()
    os._exit(0)
