"""In a real kernel."""

import html
import re

import pytest
from jupyter_client.manager import start_new_kernel

import pgarcade
from tests.helpers import PATIENCE


@pytest.fixture
def cell(monkeypatch):
    """Runs code, and gives each output's kind and contents. It interrupts on seeing some words."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")  # so any three runs of a race hold both recipes
    manager, client = start_new_kernel(startup_timeout=PATIENCE)

    def run(code, interrupt_at=None):
        outputs, awaited = [], [interrupt_at] * bool(interrupt_at)

        def hear(message):
            if data := message["content"].get("data"):
                outputs.append((message["msg_type"], data))
                if awaited and re.search(awaited[0], data["text/plain"]):
                    awaited.clear()
                    manager.interrupt_kernel()

        reply = client.execute_interactive(code, output_hook=hear, timeout=3 * PATIENCE)["content"]
        assert reply["status"] == "ok", "\n".join(reply.get("traceback", []))
        return outputs

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.slow
def test_training_shows_progress_is_kept_on_an_interrupt_and_displays_itself(cell):
    endless = "import pgarcade\nrun = pgarcade.train('CartPole-v1', steps=10**9)"
    outputs = cell(endless, interrupt_at="average score")
    assert [kind for kind, _ in outputs[:2]] == ["display_data", "update_display_data"]
    assert "<progress" in outputs[1][1]["text/html"]
    assert outputs[-1][1]["text/plain"].startswith("Interrupted, and kept")
    assert cell("0 < run.steps < 10**9 and run.evaluate(2).episodes")[0][1]["text/plain"] == "2"

    ((_, shown),) = cell("pgarcade.train('catch', steps=1)")[-1:]
    assert shown["text/html"].startswith('<iframe sandbox="allow-scripts"')
    assert "<title>Catch · discounted</title>" in html.unescape(shown["text/html"])

    race = "pgarcade.race('catch', ['to-go', 'ppo'], seeds=100, steps=10_000)"
    _, shown = cell(race, interrupt_at=r"^([3-9]|\d\d) of 200")[-1]
    assert all(part in shown["text/html"] for part in ("<img", "<td>to-go</td>", "<td>ppo</td>"))


def test_a_script_still_ends_on_an_interrupt():
    def interrupt(stats):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pgarcade.train("catch", on_update=interrupt)
