import subprocess
import sys

# A process that the command spawns inherits its argv, and may first import pgarcade in a thread.
IN_A_THREAD = """
import signal, sys
from concurrent.futures import ThreadPoolExecutor
sys.argv = ["pgarcade"]
before = signal.getsignal(signal.SIGINT)
ThreadPoolExecutor().submit(__import__, "pgarcade").result()
assert signal.getsignal(signal.SIGINT) == before
"""


def test_an_import_off_the_main_thread_sets_no_handler():
    done = subprocess.run([sys.executable, "-c", IN_A_THREAD], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
