"""The inspector's words and the art follow the rules that played a step."""

import numpy as np
import pytest

from pgarcade.inspector import explain
from pgarcade.inspector.panel import panel_of
from pgarcade.inspector.reading import actual
from pgarcade.inspector.remarks import remarks
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.inspector.what_if import _whole_episodes
from pgarcade.render.art.scenes import scene
from pgarcade.runs.camera import Camera
from tests.helpers import trainer
from tests.inspector.test_inspection import filmed


def test_a_frozen_step_says_that_nothing_was_pushed():
    inspection, _ = filmed(envs=4, frozen=True)
    assert "learning was frozen: no push" in explain.story(inspection.reading, 3)
    assert "Learning was frozen" in explain.effect(inspection.reading, 3)


def test_a_step_names_the_rules_that_are_not_the_games_own():
    inspection, _ = filmed(envs=4, env_args={"mirror": True, "catch_reward": 1})
    assert "It was played under changed rules: mirror = true." in remarks(inspection.reading, 3)


def test_a_what_if_weighs_no_episode_from_other_rules():
    learner = trainer("maze", envs=16, rollout=4, env_args={"level": "SG", "scatter": 0})
    camera = Camera(learner)
    run = WatchedRun()
    for update in range(12):
        if update == 6:
            learner.change({"env_args": {"treasure_reward": 5}})
        batch, _, play = learner.update()
        run.playhead.add(camera.segment(batch, play, learned=True))
    ended = [episode for episode in run.history.episodes if episode.end]
    for episode in ended:
        rewards = _whole_episodes(episode, run.history).rewards
        assert set(np.unique(rewards)) == {0, episode.steps.reward[-1]} or rewards.all()


@pytest.mark.parametrize(
    "rules", [{"catch_reward": -3, "miss_reward": 2}, {"mirror": True}, {"move_reward": -0.2}]
)
def test_a_fruit_is_drawn_in_the_basket_only_if_it_was_caught_whatever_that_pays(rules):
    inspection, _ = filmed(12, envs=2, recipe="to-go", env_args=rules)
    run = inspection.run
    for episode in run.history.episodes:
        for step in range(14, episode.last + 1, 15):
            run.playhead.go(episode, step)
            panel = panel_of(run, paused=True)
            _, basket, apple, *_ = scene("catch", panel.picture, panel.motion)
            was_caught = abs(panel.motion.reward - rules.get("catch_reward", 1)) < 0.5
            assert (abs(basket.x - apple.x) <= 1) == was_caught


def test_the_walker_is_seen_to_reach_the_treasure_but_a_pause_shows_where_it_chose():
    inspection, _ = filmed(env="maze", envs=2, env_args={"level": "SG"})
    run = inspection.run
    episode = run.history.episodes[0]
    assert actual(episode, run.info).steps.reward[-1] == 1
    run.playhead.go(episode, episode.last)
    for paused, x in ((False, 3), (True, 1)):
        panel = panel_of(run, paused=paused)
        sprites = scene("maze", panel.picture, panel.motion)
        assert [each.place for each in sprites if each.name == "walker"] == [(x, 1)]
