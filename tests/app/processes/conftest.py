"""A real terminal and a real display."""

import contextlib
import os
import shlex
import subprocess
import sys
import uuid

import psutil
import pytest
from PIL import ImageGrab

from tests.helpers import need, wait


class Terminal:
    def __init__(self):
        self.tmux = ["tmux", "-u", "-f", os.devnull, "-L", uuid.uuid4().hex]

    def __call__(self, *arguments):
        return subprocess.run([*self.tmux, *arguments], capture_output=True, text=True).stdout

    def start(self, *arguments, size=(80, 24)):
        app = shlex.join([sys.executable, "-m", "pgarcade", *arguments])
        line = (
            f"before=$(stty -g); {app}; echo status $?; [ $before = $(stty -g) ] && echo sane; cat"
        )
        self("new", "-d", "-x", str(size[0]), "-y", str(size[1]), "sh", "-c", line)
        self.shell = psutil.Process(int(self("display", "-p", "#{pane_pid}")))

    def text(self):
        return self("capture-pane", "-p", "-J")

    def see(self, wanted):
        wait(lambda: wanted in self.text(), self.text)

    def press(self, *keys):
        self("send-keys", *keys)

    def processes(self, module=""):
        found = []
        for process in self.shell.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                found += [process] * (
                    (f"pgarcade.app{module}" if module else "pgarcade")
                    in " ".join(process.cmdline())
                )
        return found


class Display:
    def __call__(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    def window(self):
        return self("search", "--onlyvisible", "--class", "pgarcade")

    def press(self, *keys):
        self("windowfocus", "--sync", self.window())
        self("key", *keys)

    def grab(self):
        return ImageGrab.grab(xdisplay=os.environ["DISPLAY"])


@pytest.fixture
def terminal(monkeypatch):
    need("tmux")
    monkeypatch.setenv("LANG", "C.UTF-8")
    terminal = Terminal()
    yield terminal
    terminal("kill-server")


@pytest.fixture
def display(monkeypatch):
    need("Xvfb")
    need("xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield Display()
        server.terminate()
