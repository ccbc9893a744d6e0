"""A wait that a signal holds up past its timeout, as on a busy or sleeping laptop, still ends."""

import io
import signal
import threading
import time

import pytest

from pgarcade.app.worker.loop import Worker
from pgarcade.envs.outside.guard import Guard
from pgarcade.errors import RunError
from tests.helpers import PATIENCE

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="It needs SIGALRM")


@pytest.fixture
def hold_up():
    def give_up(*_):
        pytest.fail("It waited for ever.")

    def dawdle(*_):
        signal.signal(signal.SIGALRM, give_up)
        time.sleep(0.3)

    before = signal.signal(signal.SIGALRM, dawdle)
    yield lambda: signal.setitimer(signal.ITIMER_REAL, 0.05, PATIENCE)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


def test_an_idle_worker_comes_back_to_see_that_it_must_save(hold_up):
    worker = Worker(io.BytesIO(), outbox=None)
    hold_up()
    assert worker._work() is None


def test_a_hung_environment_is_still_given_up_on(hold_up):
    guard, released = Guard("A game", 0.2), threading.Event()
    hold_up()
    with pytest.raises(RunError, match="hung"):
        guard.call(released.wait)
    released.set()
    guard.close()
