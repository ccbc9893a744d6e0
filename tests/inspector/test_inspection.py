import numpy as np
import pytest
from numpy.testing import assert_allclose

from pgarcade.data.distributions.categorical import Categorical
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.inspector import explain, history
from pgarcade.inspector.inspection import Inspection
from pgarcade.inspector.panel import panel_of
from pgarcade.inspector.remarks import remarks
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.inspector.what_if import supposing
from pgarcade.inspector.working import Working
from pgarcade.render.draw.choice import SHORTEST_BAR, draw_choice
from pgarcade.render.page import Page
from pgarcade.render.palette import DARK
from pgarcade.render.shapes import Box
from pgarcade.runs.camera import Camera
from pgarcade.text import number
from tests.helpers import toy, trainer


def filmed(updates=1, **options):
    learner, run, batches = trainer(**options), WatchedRun(), []
    run.info, camera = learner.info, Camera(learner)
    for _ in range(updates):
        batch, _, play = learner.update()
        batches.append(batch)
        run.playhead.add(camera.segment(batch, play, learned=True))
    return Inspection(run), batches


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_inspector_shows_and_explains_the_weights_that_the_loss_used(recipe):
    inspection, batches = filmed(3, recipe=recipe, envs=4, group=4, rollout=48)
    reading = inspection.reading
    used = np.concatenate([batch.steps.weight[:, 0] for batch in batches])[:120]
    assert reading.steps.weight.tolist() == used.tolist()
    assert_allclose(
        (reading.steps.credit - reading.steps.baseline - reading.steps.shift) / reading.steps.scale,
        used,
    )
    assert Working(reading, 70).formula().endswith(f"= {number(used[70], 3)}")

    again = supposing(batches[0].spec, reading.episode, inspection.run.history, reading.info)
    assert again.steps.weight.tolist() == used.tolist()

    # Step 58 is step 10 of the second rollout, by when the critic has learned something.
    shares, critic = Working(reading, 58).shares(), Working(reading, 58).from_critic
    spec, seen = batches[1].spec, batches[1].experience
    expected = 0
    if spec.estimator.uses_critic:
        values, rho = seen.values[10:, 0], seen.rho * (recipe == "average-reward")
        unpaid = spec.gamma * values[1:] - values[:-1] - rho  # each δ, less its reward
        expected = values[0] + (spec.gamma * spec.lam) ** np.arange(len(unpaid)) @ unpaid
        assert abs(expected) > 1e-3
    assert critic == pytest.approx(expected, abs=1e-5)
    paid = sum(share.amount for share in shares)
    assert paid == pytest.approx(reading.steps.credit[58] - expected, abs=1e-5)


def test_a_what_if_gives_what_that_recipe_would_have_and_changes_nothing():
    inspection, _ = filmed(recipe="discounted", envs=4)
    actual = inspection.reading.steps.weight.copy()
    inspection.next_recipe(-1)
    other = filmed(recipe="to-go", envs=4)[0]
    assert inspection.reading.steps.weight.tolist() == other.reading.steps.weight.tolist()
    assert explain.effect(inspection.reading, 0).startswith("Hypothetical")
    inspection.slide_gamma(-1)
    assert inspection.reading.supposed.gamma == 0.997
    inspection.suppose({})
    assert inspection.reading.steps.weight.tolist() == actual.tolist()


def test_an_unfinished_episode_is_marked_and_a_whole_episode_what_if_waits():
    inspection, _ = filmed(recipe="ppo")
    assert "partial" in remarks(inspection.reading, 0)[0]
    inspection.suppose({"recipe": "reinforce"})
    assert not inspection.reading.supposed
    assert "needs the whole episode" in inspection.obstacle


def test_a_students_function_is_held_against_reward_to_go(tmp_path):
    (tmp_path / "mine.py").write_text("def f(episode):\n    return [3, 2, 9]")
    inspection, _ = filmed(env=toy("Toy"), gamma=1, advantage=f"{tmp_path}/mine.py:f")
    assert "at step 2: +9.000, not +1.000" in Working(inspection.reading, 0).sum(3)


def test_the_cursor_jumps_and_the_picture_follows():
    inspection, _ = filmed(envs=4)
    head, weight = inspection.run.playhead, inspection.reading.steps.weight
    assert [head.seek_reward(1) and head.step for _ in range(3)] == [14, 29, 44]
    assert panel_of(inspection.run).picture[14].any()
    inspection.seek_extreme(-1)
    assert weight[head.step] == weight.min()


def test_actions_with_no_room_are_summed_and_the_chosen_one_stays():
    choice = Categorical(tuple("abcd"), (0, 1, 2, 3)).show(np.log([0.5, 0.2, 0.25, 0.05]), 3)
    a, _, _, d = choice.bars
    assert choice.likeliest(3, style=".2f") == ([a, d], "2 more: 0.45")
    assert choice.likeliest(4, style=".2f") == (list(choice.bars), "")


def test_the_window_gives_the_summed_actions_as_a_percentage_like_the_others():
    choice = Categorical(tuple("abcd"), (0, 1, 2, 3)).show(np.log([0.5, 0.2, 0.25, 0.05]), 3)
    page = Page((1280, 720), DARK)
    draw_choice(page, choice, Box(0, 0, 400, 3 * SHORTEST_BAR))
    assert {"50%", "5%", "2 more: 45%"} <= {getattr(shape, "text", "") for shape in page.shapes}


def test_the_history_is_bounded_and_spares_what_is_on_screen(monkeypatch):
    monkeypatch.setattr(history, "PICTURE_BYTES", 400_000)
    monkeypatch.setattr(history, "MAX_EPISODES", 10)
    run = filmed(12, envs=2)[0].run
    kept = [each.locate(0)[0].seen is not None for each in run.history.episodes]
    assert kept == [True, *[False] * 7, True, True]
    run.playhead.move_episodes(1)
    assert "no longer kept" in " ".join(remarks(Inspection(run).reading, 0))
