import runpy
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parent.parent
SMALL = {
    "1_reward_to_go": ({"steps": 1, "seeds": 1}, "credit to-go, normalize True, batch_steps 4000"),
    "2_baseline": ({"steps": 1, "seeds": 1}, "baseline critic"),
    "3_lambda": ({"steps": 2000, "seeds": 1}, "lam 0.97"),
    "4_corridor": ({"episodes": 5, "runs": 3}, "with a baseline"),
    "5_own_estimator": ({"steps": 3000, "episodes": 32}, "yours"),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/[1-5]*.py")), ids=lambda p: p.stem)
def test_each_runs_and_draws_the_plot_that_its_page_shows(script, tmp_path, monkeypatch, capsys):
    if "LunarLander" in script.read_text("utf-8"):
        pytest.importorskip("Box2D")
    size, words = SMALL[script.stem]
    monkeypatch.chdir(tmp_path)
    runpy.run_path(script)["main"](**size)
    assert words in capsys.readouterr().out
    (plot,) = tmp_path.glob("*.png")
    assert Image.open(plot).size == Image.open(ROOT / "docs" / "exercises" / plot.name).size
    assert script.name in (ROOT / "docs" / "exercises.md").read_text("utf-8")
