import io
import os
import subprocess
import sys

import pytest

from pgarcade.data import messages
from pgarcade.processes import receive

REMEDY = "pip uninstall -y pygame pygame-ce"


@pytest.fixture(params=["__version__ = '2.6.1'", "raise SystemError('half of each')"])
def run(request, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "pygame.py").write_text(request.param)
    env = os.environ | {"PYTHONPATH": f"{tmp_path / 'site'}{os.pathsep}{os.environ['PYTHONPATH']}"}
    return lambda *arguments: subprocess.run(
        [sys.executable, "-m", *arguments], input=b"", capture_output=True, cwd=tmp_path, env=env
    )


def test_an_export_gives_the_remedy(run):
    done = run("pgarcade", "export", "catch", "catch.gif")
    assert done.returncode == 1
    assert REMEDY in done.stderr.decode()
    assert b"Traceback" not in done.stderr


def test_the_window_tells_the_app_the_remedy(run):
    (said,) = receive(io.BytesIO(run("pgarcade.app.window").stdout))
    assert isinstance(said, messages.Failed)
    assert REMEDY in said.text
