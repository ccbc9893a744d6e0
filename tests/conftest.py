import compileall
import contextlib
import gc
import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from pgarcade import waiting
from pgarcade.cli import main
from pgarcade.runs.hub import Hub
from tests import forking, piloting, tiny_model

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
if hasattr(signal, "SIGHUP"):  # under nohup, the apps that the tests hang up on would ignore it
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

# Not from helpers.py: that loads torch, which would hold up the process that starts the others.
ROOT = Path(__file__).parent.parent
SLOW_FIXTURES = {"chromium", "firefox", "tab", "terminal", "display"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked slow")
    parser.addoption("--cuda", action="store_true", help="let the tests see a CUDA card")


def pytest_configure(config):
    if not config.getoption("cuda"):  # most tests expect a CPU's defaults, and its digits
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


@pytest.hookimpl(tryfirst=True)  # so that `-m slow` sees the marks that are added here
def pytest_collection_modifyitems(config, items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    if config.getoption("quick"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_sessionstart():
    # Where Python is told to write no bytecode, every child would compile the package again.
    compileall.compile_dir(ROOT / "pgarcade", quiet=2)
    # With torch loaded a full collection is slow, and by default Textual sets one off every second.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def isolate(patch, home):
    """No test touches the user's data or display, and `tests.toy_envs:Id` always imports."""
    patch.setenv("PGARCADE_HOME", str(home))
    patch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(forking.SITE)]))
    patch.setattr(waiting, "DELAY_SECONDS", 1e9)  # or a busy machine would print more
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "SDL_VIDEODRIVER"):
        patch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def surroundings(tmp_path_factory):
    """For the whole session, so that it holds for the fixtures that tests share, too."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("home"))
        piloting.install(patch)
        with forking.servers(patch):
            yield


@pytest.fixture(autouse=True)
def preloaded_language(request, monkeypatch):
    """A test of the tiny language model gets workers that have imported transformers as well."""
    if "tiny" in request.fixturenames:
        monkeypatch.setenv("FORK_TRAINER", "language")


@pytest.fixture
def unforked(monkeypatch):
    """Every process starts afresh, for a test of how they start, stop or import."""
    monkeypatch.delenv("FORK_SERVERS", raising=False)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def cli(monkeypatch, capfd, tmp_path):
    """Runs a command in this process and a scratch folder. Gives the status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pgarcade", *map(str, arguments)])
        with (
            open(1, "w", closefd=False, encoding="utf-8") as out,
            open(2, "w", closefd=False, encoding="utf-8") as err,
            monkeypatch.context() as patch,
        ):
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            try:
                main()
                status = 0
            except SystemExit as stop:
                status = stop.code
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def hurried(monkeypatch):
    """A person's game takes a step at every tick, and the ticks come more often."""
    monkeypatch.setattr("pgarcade.app.modes.play.HUMAN_SPEED", 100)
    monkeypatch.setattr("pgarcade.app.tui.app.TICK_SECONDS", 1 / 128)


@pytest.fixture
def hub():
    with contextlib.closing(Hub()) as hub:
        yield hub


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_model.build(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def chatty(tmp_path_factory):
    """A tiny model with a chat template."""
    return tiny_model.build(tmp_path_factory.mktemp("chat"), tokenizer=tiny_model.chat_tokenizer())
