from pathlib import Path

import pytest
from PIL import Image

import pgarcade

ROOT = Path(__file__).parent.parent
AUDIT = "pgarcade.audit(rewards=rewards, dones=dones, log_probs=log_probs, loss=loss, gamma=0.99)"
ANSWERS = {
    "a": ("reversed", "totals.append(total)", "totals.insert(0, total)"),
    "b": ("same-weight", "torch.tensor(returns)", "torch.tensor(returns)[:, None]"),
    "c": ("crosses-episodes", "0.99 * total", "0.99 * total * (1 - dones[t])"),
}


def audited(source):
    """The reports of three updates, with the page's line put in where the page says."""
    names = {"pgarcade": pgarcade, "reports": []}
    exec(source.replace("loss.backward()", f"reports.append({AUDIT}); loss.backward()"), names)
    names["main"](updates=3)
    return names["reports"]


@pytest.mark.parametrize("letter", ANSWERS)
def test_the_audit_names_the_bug_and_passes_the_pages_answer(letter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kind, broken, mended = ANSWERS[letter]
    source = (ROOT / "examples" / f"6_broken_{letter}.py").read_text("utf-8")
    assert [each.kinds[:1] for each in audited(source)] == [(kind,)] * 3
    estimators = [(each.ok, each.estimator) for each in audited(source.replace(broken, mended))]
    assert estimators == [(True, "reward-to-go at γ = 0.99, normalised")] * 3
    page, plot = (ROOT / "docs" / "exercises.md").read_text("utf-8"), f"broken_{letter}.png"
    assert AUDIT in page and mended in page
    assert Image.open(plot).size == Image.open(ROOT / "docs" / "exercises" / plot).size
