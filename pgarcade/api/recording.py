"""Inspecting an agent that pgarcade did not train."""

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


class Recording:
    """One episode of somebody else's agent. No update used its weights."""

    def __init__(self, segment: Segment, info: EnvInfo, agent: str) -> None:
        self._segment, self._info, self._title = segment, info, f"{info.title} · {agent}"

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
        return {name: x.copy() for name, x in step_table(self._segment.steps, self._info).items()}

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

                return write_episode(path, Filmed([self._segment], self._info).run, self._title)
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
        gamma = getattr(agent, "gamma", 0.99) if gamma is None else gamma
        own: Any = {"gamma": gamma, "seed": seed}
        if foreign.has_critic:
            spec = RunSpec(recipe="advantage", lam=agent.gae_lambda, **own)
        else:
            spec = RunSpec(recipe="discounted", credit="to-go", baseline="none", **own)
        return Recording(_play(foreign, game, info, spec, greedy, max_steps), info, foreign.name)


def _play(
    agent: ForeignAgent, env: gymnasium.Env, info: EnvInfo, spec: RunSpec, greedy: bool, most: int
) -> Segment:
    pi, translate = info.distribution, translator(info, env.action_space)
    rng, pictures = np.random.default_rng([spec.seed, EVALUATION_STREAM]), CompressedFrames()
    observation, extra = instance.reset(env, spec.seed)
    mask_entry = masks.find_entry(env.observation_space)
    rows: list[tuple[Any, ...]] = []
    terminated = truncated = False
    while not (terminated or truncated or len(rows) == most):
        pictures.append(callers_env.picture(env, observation))
        row, value = agent.parameters(observation)[None], agent.value(observation)
        if agent.takes_masks:
            if not masks.gives_mask(env, extra):  # a VecEnv may have scaled or stacked this one
                extra = masks.with_observed(extra, observation, mask_entry)
            row = only_legal(row, masks.legal_actions(env, extra, row.shape[1]))
            row -= np.logaddexp.reduce(row, axis=1)
        choice = pi.greedy(row) if greedy else pi.sample(row, rng)
        observation, paid, terminated, truncated, extra = instance.step(env, translate(choice)[0])
        reward = float(extra.get(callers_env.TRUE_REWARD, paid))
        rows.append((row[0], choice[0], reward, paid, value))

    parameters, actions, rewards, paid_rewards, values = map(np.array, zip(*rows, strict=True))
    last = (np.arange(len(rows)) == len(rows) - 1)[:, None]
    seen = Experience(
        rewards=paid_rewards[:, None],
        terminated=last & terminated,
        truncated=last & (not terminated),
        valid=np.ones_like(last),
        values=np.append(values, 0.0)[:, None],
        final_values=last * (0.0 if terminated else agent.value(observation)),
    )
    played = {
        **dict.fromkeys(("update", "episode"), np.zeros(len(rows), dtype=int)),
        "step": np.arange(len(rows)),
        "record": pi.record(parameters, actions),
        "action": actions,
        "log_prob": pi.log_prob(parameters, actions),
        "entropy": pi.entropy(parameters),
        "reward": rewards,
    }
    one_copy = {name: column[:, None] for name, column in played.items()}
    steps = Steps.of(seen, weigh(seen, spec.estimator), spec, **one_copy)[:, 0]
    return Segment(steps, spec, seen, seen=pictures, greedy=greedy)
