"""Playing a batch of text: every answer is written at once, a token at a time."""

from typing import Any

import numpy as np
import torch

from pgarcade.data.records.group import Group
from pgarcade.data.records.steps import Batch
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.text import TextEnv
from pgarcade.learn.language.model import load_model
from pgarcade.learn.language.policy import prefixes
from pgarcade.learn.policy import Policy
from pgarcade.learn.rollout import Collector, Rollout, spread_out
from pgarcade.waiting import with_progress


class TextCollector(Collector):
    env: TextEnv

    def __init__(self, spec: RunSpec, copies: int, seed: list[int], held_out: bool = False) -> None:
        model = load_model(spec, spec.device)
        self.env = TextEnv(spec, copies, model.tokenizer, model.context, held_out)
        self.choose = None
        self.reseed(seed)

    def reseed(self, seed: list[int]) -> None:
        self.rng = np.random.default_rng(seed)

    @torch.no_grad()
    def play(
        self, policy: Any, length: int | None, group: int = 1, players: int | None = None
    ) -> Rollout:
        model, pi, steps = policy.model, policy.distribution, []
        observations, active = self.env.reset(self._deal(), group), np.ones(self.env.copies, bool)
        model.forget()
        while active.any():
            seen = observations[active]
            log_probs = model.log_probs(prefixes(seen), policy.adapter, acting=True).cpu().numpy()
            chosen = self.choose(log_probs) if self.choose else pi.sample(log_probs, self.rng)
            observations, rewards, ended, _, _ = self.env.step(spread_out(chosen, active), active)
            kept = [pi.record(log_probs, chosen), pi.log_prob(log_probs, chosen)]
            kept = [spread_out(each, active) for each in (chosen, *kept, pi.entropy(log_probs))]
            steps.append((seen, active, rewards, ended, *kept))
            active = active & ~ended

        texts, *columns = zip(*steps, strict=True)
        valid, rewards, ended, actions, records, log_prob, entropy = map(np.array, columns)
        seen, reference = np.concatenate(texts), np.zeros_like(log_prob)
        rows, values = (
            valid.cumsum().reshape(valid.shape) - 1,
            np.zeros((len(valid) + 1, len(active))),
        )
        for copies in np.array_split(
            np.arange(len(active)), min(len(seen) // policy.chunk + 1, len(active))
        ):
            part = valid & np.isin(np.arange(len(active)), copies)
            starting = model.log_probs(prefixes(seen[rows[part]])).cpu().numpy()
            reference[part] = pi.log_prob(starting, actions[part])
        played = valid, actions, records, log_prob, entropy, values, rewards
        return Rollout(*played, ended, ended & False, values[1:], rows, seen, reference)

    def keep_group(self, policy: Policy, batch: Batch, rollout: Rollout) -> Group:
        """The group whose rewards differ the most, with what the update made of each token."""
        size = batch.spec.sharing if batch.spec.sharing > 1 else min(batch.spec.envs, 8)
        totals = rollout.rewards.sum(axis=0)[: batch.spec.envs // size * size].reshape(-1, size)
        copies = slice(first := size * int(totals.std(axis=1).argmax()), first + size)
        steps, valid = batch.steps[:, copies], rollout.valid[:, copies]
        seen = rollout.observations[rollout.rows[:, copies][valid]]
        after = policy.reconsider(seen, steps.action[valid], steps.record[valid])
        steps.record_after[valid], steps.log_prob_after[valid] = after
        return Group(tuple(self.env.prompts[copies]), steps)


def evaluate_text(
    policy: Policy, spec: RunSpec, episodes: int, seed: list[int], greedy: bool
) -> tuple[list[float], float]:
    """Each answer's reward, on held-out prompts if the task has any; and their mean KL."""
    collector = TextCollector(spec, min(episodes, spec.envs, 16), seed, held_out=True)
    rewards, drifts = list[float](), list[float]()
    collector.choose = policy.distribution.greedy if greedy else None
    for _ in with_progress(range(-(-episodes // collector.env.copies)), "Batches of answers"):
        rollout = collector.play(policy, None)
        rewards += rollout.rewards.sum(axis=0).tolist()
        drifts += rollout.drift.sum(axis=0).tolist()
    return rewards[:episodes], float(np.mean(drifts[:episodes]))
