"""The worker's process."""

import os

from pgarcade.processes import connect_to_parent

if __name__ == "__main__":
    incoming, outbox = connect_to_parent()
    os.environ["SDL_VIDEODRIVER"] = "dummy"  # environments render to arrays, never to a window
    # Only now, so that nothing that torch prints as it loads can reach the pipe.
    from pgarcade.app.worker.loop import Worker

    Worker(incoming, outbox).serve()
    outbox.close(wait=2)
    os._exit(0)  # a hung environment's thread must not keep the process alive
