import compileall
import contextlib
import gc
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

from pgarcade import waiting
from pgarcade.cli import main
from pgarcade.runs.hub import Hub
from tests import forking, piloting, tiny_model
from tests.helpers import ROOT

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
if hasattr(signal, "SIGHUP"):  # under nohup, the apps that the tests hang up on would ignore it
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

SLOW_FIXTURES = {"browse", "firefox", "terminal", "display"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked slow")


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
    patch.setenv("PYTHONPATH", str(ROOT))
    patch.setattr(waiting, "DELAY_SECONDS", 1e9)  # or a busy machine would print more
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "SDL_VIDEODRIVER"):
        patch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def forker():
    with contextlib.closing(forking.Forker()) as forker:
        yield forker


@pytest.fixture(scope="session", autouse=True)
def surroundings(tmp_path_factory, forker):
    """For the whole session, so that it holds for the fixtures that tests share, too."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("home"))
        piloting.install(patch)
        if sys.platform == "linux":  # elsewhere it is not safe to fork once torch is loaded
            patch.setattr(subprocess, "Popen", forker.popen_class())
        yield


@pytest.fixture(autouse=True)
def preloaded_language(request, forker):
    """A test of the tiny language model gets workers that have imported transformers as well."""
    if "tiny" in request.fixturenames:
        forker.imports = forking.LANGUAGE_IMPORTS
    yield
    forker.imports = forking.WORKER_IMPORTS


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
def hub():
    with contextlib.closing(Hub()) as hub:
        yield hub


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_model.build(tmp_path_factory.mktemp("model"))
