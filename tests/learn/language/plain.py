"""The answer key: transformers' plain forward pass, on one text at a time, with no cache."""

import numpy as np
import torch
import transformers
from transformers.pytorch_utils import Conv1D

from pgarcade.envs.texts import PADDING
from pgarcade.learn.language.adapter import GAIN


def load(folder):
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()


class Merged:
    """A policy as it stands, as a plain model with the adapter added into its matrices."""

    def __init__(self, policy, folder):
        self.model, self.before = load(folder), policy.arrays()
        adapted = policy.model.network.get_base_model().named_modules()
        self.layers = [
            self.model.get_submodule(name) for name, x in adapted if hasattr(x, "lora_A")
        ]
        with torch.no_grad():
            for index, layer in enumerate(self.layers):
                down, up = self.factors(index)
                change = torch.tensor(GAIN * down @ up)
                layer.weight += change if isinstance(layer, Conv1D) else change.T

    def factors(self, index):
        return self.before[f"actor.{index}.down"], self.before[f"actor.{index}.up"]

    def gradient(self):
        """After a backward pass, the gradient of each array of the adapter, by the chain rule."""
        gradient = {}
        for index, layer in enumerate(self.layers):
            down, up = self.factors(index)
            slope = GAIN * layer.weight.grad.numpy()
            slope = slope if isinstance(layer, Conv1D) else slope.T
            gradient[f"actor.{index}.down"] = slope @ up.T
            gradient[f"actor.{index}.up"] = down.T @ slope
        return gradient

    def assert_was_descended(self, policy, lr, atol):
        """The policy has since taken one step of plain SGD, down this model's gradient."""
        after, gradient = policy.arrays(), self.gradient()
        for name, wanted in gradient.items():
            np.testing.assert_allclose((self.before[name] - after[name]) / lr, wanted, atol=atol)
        for factor in ("down", "up"):
            largest = max(np.abs(x).max() for name, x in gradient.items() if name.endswith(factor))
            assert largest > 10 * atol, "too small a gradient to tell"


def log_probs(model, rollout):
    """Of each token, as [token, answer], with 0 after an answer's end."""
    columns = []
    for copy, length in enumerate(rollout.valid.sum(axis=0)):
        row = rollout.observations[rollout.rows[0, copy]]
        prompt, answer = row[row != PADDING].tolist(), rollout.actions[:length, copy].tolist()
        logits = model(torch.tensor([prompt + answer]), use_cache=False).logits[0]
        chosen = logits[len(prompt) - 1 : -1].log_softmax(1)[range(length), answer]
        columns.append(torch.nn.functional.pad(chosen, (0, len(rollout.valid) - length)))
    return torch.stack(columns, dim=1)
