"""The domain of games: their networks, their collectors, and scoring them."""

import contextlib

import numpy as np
import torch

from pgarcade.data.settings.env_info import SCORING_STEPS, EnvInfo
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.catalog import open_env
from pgarcade.envs.live_rules import check_can_be_scored, for_scoring
from pgarcade.learn.build import build_policy
from pgarcade.learn.collector import Collector
from pgarcade.learn.device import cores_for
from pgarcade.learn.policy import Policy
from pgarcade.learn.scores import Scored, Scoring
from pgarcade.waiting import with_progress

# How many copies play at once, to be scored.
BUILTIN_COPIES = 500
OUTSIDE_COPIES = 10


class GameDomain:
    def build_policy(
        self, spec: RunSpec, info: EnvInfo, device: torch.device, fast: bool = True
    ) -> Policy:
        return build_policy(spec, info, device, fast)

    def build_collectors(self, spec: RunSpec, policy: Policy, watched: bool) -> list[Collector]:
        copies = spec.envs // spec.lanes
        # A lane may use every core but the one that each other lane keeps busy in any case.
        other_lanes = spec.lanes - 1
        threads = max(1, cores_for(spec, policy.info) - other_lanes)
        collectors = []
        for lane in range(spec.lanes):
            env = open_env(spec.at(0), copies, watched=watched and lane == 0, threads=threads)
            collectors.append(Collector(env, seed=[spec.seed, 1 + lane]))
        return collectors

    def score(self, policy: Policy, spec: RunSpec, scoring: Scoring) -> Scored:
        """Every episode that starts is counted. The first to finish would be the short ones."""
        check_can_be_scored(spec)
        rng = np.random.default_rng(scoring.seed)
        pi = policy.distribution
        copies = min(scoring.episodes, BUILTIN_COPIES if policy.info.builtin else OUTSIDE_COPIES)
        most_steps = SCORING_STEPS if spec.endless else MAX_EPISODE_STEPS
        returns: list[float] = []
        cut_off = 0
        threads = cores_for(spec, policy.info)
        with contextlib.closing(open_env(for_scoring(spec), copies, threads=threads)) as env:
            while len(returns) < scoring.episodes:
                observations = env.reset(int(rng.integers(2**31)))
                wanted = min(copies, scoring.episodes - len(returns))
                active = np.arange(copies) < wanted
                totals = np.zeros(copies)
                so_far = f"{len(returns)} of {scoring.episodes} episodes; steps"
                for _ in with_progress(iter(range(most_steps)), so_far):
                    pi_parameters, _ = policy.judge(observations)
                    if scoring.greedy:
                        actions = pi.greedy(pi_parameters)
                    else:
                        actions = pi.sample(pi_parameters, rng)
                    step = env.step(actions, active)
                    observations = step.observations
                    totals += np.where(active, step.rewards, 0)
                    active &= ~(step.terminated | step.truncated)
                    if not active.any():
                        break
                if not spec.endless:
                    cut_off += int(active.sum())
                returns += totals[:wanted].tolist()
        return Scored(returns=returns, cut_off=cut_off, kl=None)
