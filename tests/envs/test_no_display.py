import subprocess
import sys

import pytest

EXPORT = "pgarcade.train('CartPole-v1', steps=0).export('run.gif')"
RECORD = "pgarcade.record(lambda _: [0.5, 0.5], 'CartPole-v1', max_steps=2)"


@pytest.mark.parametrize("program", [EXPORT, RECORD], ids=["export", "record"])
def test_drawing_with_no_display_prints_nothing(monkeypatch, tmp_path, program):
    """SDL starts its driver once in a process, so each case has its own."""
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    command = [sys.executable, "-c", f"import pgarcade; {program}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
