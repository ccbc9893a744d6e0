"""A person's function that never returns is given up on, and a sound one is left as it was."""

import pdb
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pgarcade import time_limit
from pgarcade.errors import RunError
from pgarcade.user_code import Given, UserFunction

BRIEF = 0.2
AMPLE = 600
with_an_alarm = pytest.mark.skipif(not time_limit.HAS_ALARM, reason="It needs SIGALRM")


@pytest.fixture
def written(tmp_path):
    def write(body, timeout, top="import re, signal, threading, time"):
        (tmp_path / "mine.py").write_text(f"{top}\ndef f(*given):\n    {body}\n")
        return UserFunction(f"{tmp_path / 'mine.py'}:f", "reward", timeout=timeout)

    return write


@pytest.fixture(params=["main thread", "another thread", "Windows"])
def call(request, monkeypatch):
    if request.param == "Windows":
        monkeypatch.setattr(time_limit, "HAS_ALARM", False)
    if request.param == "another thread":
        with ThreadPoolExecutor(1) as pool:
            yield lambda function, *given: pool.submit(function, *given).result()
    else:
        yield lambda function, *given: function(*given)


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("while given: pass", 3),
        ("given[0].wait()", 3),
        ("while not given[0].is_set():\n        try: given[0].wait()\n        except: pass", 4),
        ("try: given[0].wait()\n    except: return 0", 3),
    ],
)
def test_a_hang_is_an_error_that_names_its_line(written, call, body, line):
    released, tracer = threading.Event(), sys.gettrace()
    with pytest.raises(RunError, match=rf"mine.py, line {line}: f\(\) hung.*--step-timeout"):
        call(written(body, BRIEF), released)
    released.set()
    assert sys.gettrace() is tracer


def test_an_endless_loop_is_ended_and_the_next_call_gets_its_own_answer(written, call):
    ended = threading.Event()
    body = "try:\n        while given[1]: pass\n    finally: given[0].set()\n    return given[1]"
    function = written(body, 1)
    with pytest.raises(RunError, match="hung"):
        call(function, ended, True)
    assert ended.wait(AMPLE)
    assert call(function, ended, 0) == 0


def test_a_failure_is_still_reported_as_one(written, call):
    with pytest.raises(RunError, match=r"mine.py, line 3: ZeroDivisionError"):
        call(written("1 / 0", AMPLE))


def test_what_the_file_opened_belongs_to_the_thread_that_calls_it(written, call):
    top = "import sqlite3; db = sqlite3.connect(':memory:')"
    body = "return db.execute('select 3').fetchone(), db.close()"
    assert call(lambda: written(body, AMPLE, top)()) == ((3,), None)


def test_time_in_a_debugger_does_not_count(call):

    class SlowTypist:
        def readline(self):
            threading.Event().wait(3 * BRIEF)
            return "continue\n"

    # Made beforehand, since on a busy machine that alone can outlast the limit.
    debugger = pdb.Pdb(stdin=SlowTypist(), stdout=sys.stderr, nosigint=True, readrc=False)

    def stops():
        debugger.set_trace()
        return 7

    assert call(UserFunction(Given(stops), "advantage", timeout=BRIEF)) == 7


@with_an_alarm
def test_a_runaway_regular_expression_is_stopped(written):
    with pytest.raises(RunError, match=r"line 3: f\(\) hung"):
        written("re.match('(a+)+$', 'a' * 60 + 'b')", BRIEF)()


@with_an_alarm
def test_a_reward_may_set_an_alarm_of_its_own(written):
    def too_slow(*_):
        raise TimeoutError

    body = "signal.setitimer(0, 0.01)\n    try: time.sleep(600)\n    except TimeoutError: return -1"
    before = signal.signal(signal.SIGALRM, too_slow)
    try:
        assert written(body, AMPLE)() == -1
    finally:
        signal.signal(signal.SIGALRM, before)


@with_an_alarm
def test_the_callers_alarm_is_put_back(written):
    handler = signal.getsignal(signal.SIGALRM)
    before = signal.setitimer(signal.ITIMER_REAL, 2 * AMPLE)
    written("return 1", AMPLE)()
    left, _ = signal.setitimer(signal.ITIMER_REAL, *before)
    assert AMPLE < left <= 2 * AMPLE
    assert signal.getsignal(signal.SIGALRM) == handler
