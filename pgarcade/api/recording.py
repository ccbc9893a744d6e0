"""Inspecting an agent that pgarcade did not train."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from pgarcade.api import notebook
from pgarcade.api.run import File
from pgarcade.credit import Experience, weigh
from pgarcade.data.distributions.categorical import only_legal
from pgarcade.data.records.segment import CompressedFrames, Segment
from pgarcade.data.records.steps import Steps
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.data.settings.rules import between
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.outside import callers_env, instance, masks
from pgarcade.envs.outside.actions import translator
from pgarcade.errors import UsageError
from pgarcade.learn.evaluate import EVALUATION_STREAM
from pgarcade.runs.foreign_agent import ForeignAgent, keeping_mode
from pgarcade.runs.store.files import check_writable, replacing
from pgarcade.runs.store.table import step_table, write_table
from pgarcade.text import label, score

DEFAULT_GAMMA = 0.99  # for an agent that has none of its own


class Recording:
    """One episode of somebody else's agent. No update used its weights."""

    def __init__(self, segment: Segment, info: EnvInfo, agent: str) -> None:
        self._segment = segment
        self._info = info
        self._title = f"{info.title} · {agent}"

    def __repr__(self) -> str:
        steps = self._segment.steps
        total = score(steps.reward.sum())
        return f"<Recording {self._title}: {len(steps):,} steps, return {total}>"

    def _repr_html_(self) -> str:
        return notebook.framed(self._page(), repr(self))

    def _page(self) -> str:
        from pgarcade.export.run_page import episode_page
        from pgarcade.export.views import Filmed

        return episode_page(Filmed([self._segment], self._info), self._title)

    def step_table(self) -> dict[str, np.ndarray]:
        table = step_table(self._segment.steps, self._info)
        return {name: column.copy() for name, column in table.items()}

    def export(self, path: File, *, overwrite: bool = False) -> str:
        """Write a .csv, .html, .gif or .mp4. Returns a remark on the file, or ""."""
        path = Path(path)
        check_writable(path, overwrite)
        match path.suffix.lower():
            case ".csv":
                write_table(path, self.step_table())
            case ".html":
                with replacing(path) as scratch:
                    scratch.write_text(self._page(), encoding="utf-8")
            case ".gif" | ".mp4":
                from pgarcade.export.video import write_episode
                from pgarcade.export.views import Filmed

                filmed = Filmed([self._segment], self._info)
                return write_episode(path, filmed.run, self._title)
            case _:
                raise UsageError(f"Cannot export {label(path.name)}: use .csv .html .gif or .mp4.")
        return ""


def record(
    agent: Any,
    env: Any,
    seed: int = 0,
    *,
    greedy: bool = False,
    gamma: float | None = None,
    max_steps: int = MAX_EPISODE_STEPS,
    env_args: dict[str, Any] | None = None,
) -> Recording:
    """Play one episode of a Stable-Baselines3 model, or of a function that gives probabilities."""
    max_steps = between(1, MAX_EPISODE_STEPS, int)("max_steps", max_steps)
    with callers_env.borrowed(env, env_args or {}, agent) as game, keeping_mode(agent):
        info = callers_env.describe(game)
        foreign = ForeignAgent(agent, info)
        if gamma is None:
            gamma = getattr(agent, "gamma", DEFAULT_GAMMA)
        if foreign.has_critic:
            spec = RunSpec(recipe="advantage", lam=agent.gae_lambda, gamma=gamma, seed=seed)
        else:
            spec = RunSpec(
                recipe="discounted", credit="to-go", baseline="none", gamma=gamma, seed=seed
            )
        episode = _play(foreign, game, info, seed=spec.seed, greedy=greedy, max_steps=max_steps)
        experience = episode.experience()
        steps = _weighed_steps(episode, experience, info, spec)
        segment = Segment(steps, spec, experience, seen=episode.pictures, greedy=greedy)
        return Recording(segment, info, foreign.name)


@dataclass(frozen=True)
class _Move:
    parameters: np.ndarray  # of π, such as its logits
    action: np.ndarray
    reward: float  # the environment's own
    paid_reward: float  # after any wrapper has scaled it
    value: float


@dataclass(frozen=True)
class _RecordedEpisode:
    moves: list[_Move]
    pictures: CompressedFrames
    terminated: bool  # if not, it was cut off
    final_value: float  # V where it was cut off, or 0

    def experience(self) -> Experience:
        """The episode as a batch of one copy, so that each array is [step, 1]."""
        is_last = np.zeros((len(self.moves), 1), dtype=bool)
        is_last[-1] = True
        never = np.zeros_like(is_last)
        paid_rewards = np.array([move.paid_reward for move in self.moves])
        values = np.array([move.value for move in self.moves])
        return Experience(
            rewards=paid_rewards[:, None],
            terminated=is_last if self.terminated else never,
            truncated=never if self.terminated else is_last,
            valid=np.ones_like(is_last),
            values=np.append(values, 0.0)[:, None],
            final_values=np.where(is_last, self.final_value, 0.0),
        )


def _play(
    agent: ForeignAgent,
    env: gymnasium.Env,
    info: EnvInfo,
    *,
    seed: int,
    greedy: bool,
    max_steps: int,
) -> _RecordedEpisode:
    pi = info.distribution
    translate = translator(info, env.action_space)
    rng = np.random.default_rng([seed, EVALUATION_STREAM])
    pictures = CompressedFrames()
    moves: list[_Move] = []
    observation, extra = instance.reset(env, seed)
    while True:
        pictures.append(callers_env.picture(env, observation))
        parameters = agent.parameters(observation)[None]  # a batch of one
        value = agent.value(observation)
        if agent.takes_masks:
            parameters = _masked(parameters, env, observation, extra)
        choice = pi.greedy(parameters) if greedy else pi.sample(parameters, rng)
        action = translate(choice)[0]
        observation, paid_reward, terminated, truncated, extra = instance.step(env, action)
        move = _Move(
            parameters=parameters[0],
            action=choice[0],
            reward=float(extra.get(callers_env.TRUE_REWARD, paid_reward)),
            paid_reward=paid_reward,
            value=value,
        )
        moves.append(move)
        if terminated or truncated or len(moves) == max_steps:
            break
    final_value = 0.0 if terminated else agent.value(observation)
    return _RecordedEpisode(moves, pictures, terminated, final_value)


def _masked(
    logits: np.ndarray, env: gymnasium.Env, observation: object, extra: dict[str, Any]
) -> np.ndarray:
    """Log-probabilities that share all of the probability among the legal actions."""
    # The environment's own mask comes first, since a VecEnv may scale or stack an observed one.
    if not masks.gives_mask(env, extra):
        entry = masks.find_entry(env.observation_space)
        extra = masks.with_observed(extra, observation, entry)
    legal = masks.legal_actions(env, extra, logits.shape[1])
    logits = only_legal(logits, legal)
    return logits - np.logaddexp.reduce(logits, axis=1)


def _weighed_steps(
    episode: _RecordedEpisode, experience: Experience, info: EnvInfo, spec: RunSpec
) -> Steps:
    pi = info.distribution
    length = len(episode.moves)
    parameters = np.array([move.parameters for move in episode.moves])
    actions = np.array([move.action for move in episode.moves])
    columns = {
        "update": np.zeros(length, dtype=int),
        "episode": np.zeros(length, dtype=int),
        "step": np.arange(length),
        "record": pi.record(parameters, actions),
        "action": actions,
        "log_prob": pi.log_prob(parameters, actions),
        "entropy": pi.entropy(parameters),
        "reward": np.array([move.reward for move in episode.moves]),
    }
    one_copy = {name: column[:, None] for name, column in columns.items()}
    credit = weigh(experience, spec.estimator)
    return Steps.of(experience, credit, spec, **one_copy)[:, 0]
