"""The audit, inside Stable-Baselines3's own training. Each bug is an edit of its source."""

import inspect
import sys
import textwrap

import pytest
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

import pgarcade

STEPS, COPIES = 40, 2
SETTINGS = {
    A2C: {},
    PPO: {"batch_size": 40, "n_epochs": 2, "learning_rate": 0.03},  # so that the clip bites
}
ADVANTAGES = "advantages = rollout_data.advantages"
BUGS = {
    "sign": {ADVANTAGES: "advantages = -rollout_data.advantages"},
    "same-weight": {ADVANTAGES: f"{ADVANTAGES}[:, None]"},
    "reversed": {"self.advantages[step] =": "self.advantages[-1 - step] ="},
    "off-by-one": {"episode_starts[step + 1]": "episode_starts[step]"},
    "crosses-episodes": {"* next_non_terminal": ""},
    "no-gradient": {"* log_prob)": "* log_prob.detach())", "exp(log_prob": "exp(log_prob.detach()"},
    "probability": {"* log_prob)": "* log_prob.exp())"},
    "not-detached": {ADVANTAGES: "advantages = rollout_data.returns - values"},
    "clip": {"th.min(": "th.max("},
}
UNFIT = {(A2C, "clip"), (PPO, "probability"), (PPO, "not-detached")}


def edited(method, edits):
    source = textwrap.dedent(inspect.getsource(method))
    for old, new in edits.items():
        source = source.replace(old, new)
    names = dict(vars(sys.modules[method.__module__]))
    exec(source, names)
    return names[method.__name__]


def reports(algorithm, env, edits):
    """One for each gradient step of two rollouts."""
    found, batch = [], {}

    class Buffer(RolloutBuffer):
        def compute_returns_and_advantage(self, last_values, dones):
            edited(RolloutBuffer.compute_returns_and_advantage, edits)(self, last_values, dones)
            batch.update(rewards=self.rewards, values=self.values, last_value=last_values)
            batch.update(starts=self.episode_starts, last_done=dones)

        def _get_samples(self, places, env=None):
            batch["index"] = places % STEPS * COPIES + places // STEPS  # theirs go copy by copy
            return super()._get_samples(places, env)

    class Audited(algorithm):
        line = "self.audit(rollout_data, log_prob, values, loss); loss.backward()"
        train = edited(algorithm.train, {**edits, "loss.backward()": line})

        def audit(self, samples, log_probs, values, loss):
            more = {"gamma": self.gamma, "lam": self.gae_lambda}
            if algorithm is PPO:
                more |= {"old_log_probs": samples.old_log_prob, "clip": 0.2}
            else:  # its one minibatch is the whole batch, so V can be passed with its graph
                more["values"] = values[batch["index"].argsort()]
            found.append(pgarcade.audit(**batch | more, log_probs=log_probs, loss=loss))

    envs = make_vec_env(env, COPIES, seed=0)
    Audited(
        "MlpPolicy", envs, n_steps=STEPS, rollout_buffer_class=Buffer, seed=0, **SETTINGS[algorithm]
    ).learn(2 * STEPS * COPIES)
    return found


@pytest.mark.parametrize("env", ["CartPole-v1", "Pendulum-v1"])
def test_as_they_stand_both_are_named(env):
    a2c, ppo = reports(A2C, env, {}), reports(PPO, env, {})
    assert [each.kinds for each in a2c + ppo] == [()] * 10
    assert {each.estimator for each in a2c} == {
        "reward-to-go at γ = 0.99, with V standing in where play was cut, less V"
    }
    assert {each.estimator for each in ppo} == {
        f"GAE at γ = 0.99, λ = 0.95, normalised, {ending}"
        for ending in ("times the ratio", "with PPO's clip")
    }


@pytest.mark.parametrize(
    ("algorithm", "kind"), [(a, kind) for a in SETTINGS for kind in BUGS if (a, kind) not in UNFIT]
)
def test_a_bug_put_in_is_named(algorithm, kind):
    for report in (found := reports(algorithm, "CartPole-v1", BUGS[kind])):
        assert report.kinds == (kind,) or (report.ok and kind in report.untested), str(report)
    assert any(report.kinds == (kind,) for report in found)


def test_a_callback_can_audit_the_advantages_with_no_edit():
    found = []

    class Audit(BaseCallback):
        def _on_step(self):
            return True

        def _on_rollout_end(self):
            buffer = self.model.rollout_buffer
            report = pgarcade.audit(
                rewards=buffer.rewards,
                weights=buffer.advantages,
                values=buffer.values,
                last_value=self.locals["values"],
                starts=buffer.episode_starts,
                last_done=self.locals["dones"],
                gamma=0.99,
                lam=1,
            )
            found.append(report.kinds)

    A2C("MlpPolicy", "CartPole-v1", seed=0).learn(150, Audit())  # rollouts of five steps
    assert found == [()] * 30
