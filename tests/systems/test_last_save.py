"""A run's last save on Windows, and its way to the disk on macOS, as far as Linux imitates them."""

import ctypes
import errno
import os
import signal
import stat
import sys
import threading
from types import SimpleNamespace

import pytest

import pgarcade
from pgarcade import windows_console
from pgarcade.errors import RunError
from pgarcade.runs.store import files
from tests.helpers import PATIENCE, wait

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It imitates the other systems")
CTRL_BREAK, CONSOLE_CLOSED, F_FULLFSYNC = 1, 2, 51


def test_ctrl_break_makes_the_last_save(tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "SIGBREAK", signal.SIGUSR1, raising=False)
    before = signal.signal(signal.SIGUSR1, lambda *_: pytest.fail("Windows would have ended it."))
    out = tmp_path / "run.safetensors"
    try:
        with pytest.raises(KeyboardInterrupt):
            pgarcade.train(
                "catch", out=out, on_update=lambda _: signal.raise_signal(signal.SIGBREAK)
            )
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert pgarcade.load(out)._saved.progress.updates >= 1


@pytest.fixture
def console(monkeypatch):
    """The handlers that Windows would call."""
    handlers = []

    def set_handler(handler, add):
        (handlers.append if add else handlers.remove)(handler)

    kernel32 = SimpleNamespace(SetConsoleCtrlHandler=set_handler)
    monkeypatch.setattr(windows_console, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE, raising=False)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    return handlers


def test_a_closed_console_waits_for_the_last_save(tmp_path, console):
    out, saved_when_ended = tmp_path / "run.safetensors", []

    def close(handler):
        handler(CONSOLE_CLOSED)
        saved_when_ended.append(out.exists())  # Windows ends the process here

    def on_update(stats):
        if stats.updates == 1:
            assert not console[0](CTRL_BREAK)
            threading.Thread(target=close, args=console[:1], daemon=True).start()

    with pytest.raises(KeyboardInterrupt):
        pgarcade.train("catch", out=out, seconds=PATIENCE, on_update=on_update)
    assert wait(lambda: saved_when_ended) == [True]
    assert console == []


@pytest.fixture
def flushes(monkeypatch, tmp_path):
    """Each flush on a Mac: how, of what, and whether the file had its name by then."""
    made, refusals = [], {}

    def flush(how, descriptor):
        what = "folder" if stat.S_ISDIR(os.fstat(descriptor).st_mode) else "file"
        if (how, what) in refusals:
            raise OSError(refusals[how, what], os.strerror(refusals[how, what]))
        made.append((how, what, any(tmp_path.rglob("run"))))

    def fcntl(descriptor, command):
        assert command == F_FULLFSYNC
        flush("full", descriptor)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(files, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC=F_FULLFSYNC))
    monkeypatch.setattr(os, "fsync", lambda descriptor: flush("plain", descriptor))
    return SimpleNamespace(made=made, refusals=refusals)


def save(path):
    with files.replacing(path) as scratch:
        scratch.write_text("whole")


def test_a_mac_flushes_a_new_folder_then_the_file_and_then_its_new_name(tmp_path, flushes):
    save(tmp_path / "new" / "run")
    in_order = [("full", "folder", False), ("full", "file", False), ("full", "folder", True)]
    assert flushes.made == in_order


def test_a_network_drive_gets_what_flush_it_can(tmp_path, flushes):
    flushes.refusals["full", "file"] = flushes.refusals["full", "folder"] = errno.ENOTSUP
    flushes.refusals["plain", "folder"] = errno.EINVAL
    save(tmp_path / "run")
    assert flushes.made == [("plain", "file", False)]
    assert (tmp_path / "run").read_text() == "whole"


def test_a_name_that_did_not_reach_the_disk_is_an_error(tmp_path, flushes):
    flushes.refusals["full", "folder"] = flushes.refusals["plain", "folder"] = errno.EIO
    with pytest.raises(RunError, match="Could not write"):
        save(tmp_path / "run")
