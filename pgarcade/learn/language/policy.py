"""π(next token | the text so far): a frozen model, and a low-rank adapter, which alone learns."""

import numpy as np
import torch
from torch import Tensor, nn

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.text import answer_tokens
from pgarcade.envs.text_task import Task
from pgarcade.envs.texts import PADDING, Texts
from pgarcade.learn.language.adapter import add_adapter
from pgarcade.learn.language.forward import forward_for
from pgarcade.learn.language.passes import PassLimits
from pgarcade.learn.language.pretrained import load_pretrained, refusing_on_failure
from pgarcade.learn.policy import Inputs, Policy

ROUNDING = 1e-2  # how far two ways to compute one log-probability may differ


class LanguageModel:
    """The model of one run. It is no torch module, so a checkpoint holds none of its weights."""

    def __init__(self, spec: RunSpec) -> None:
        self.pretrained = load_pretrained(spec, spec.device)
        self.vocabulary = self.pretrained.vocabulary
        with refusing_on_failure(spec.model):
            self.network, self.adapter = add_adapter(self.pretrained.copy_of_network(), spec.seed)
            self.adapted = forward_for(self.network)  # π
            self.starting = forward_for(self.pretrained.network)  # π_ref
            self._check_against_a_plain_pass()
        self.limits = PassLimits(self.vocabulary.size, self.adapted.shares_prompts)

    @torch.no_grad()
    def _check_against_a_plain_pass(self) -> None:
        """A model that reads both ways, as BERT does, would see the token that it is scored on."""
        # Ordinary tokens. The special ones come first or last, and magnify rounding errors.
        a, b, c, d = self.vocabulary.size // 2 + np.arange(4)
        prompts = np.array([[PADDING, a], [PADDING, a], [c, d]])
        answers = np.array([[b, PADDING], [b, c], [PADDING, PADDING]])
        found = self.adapted.log_probs(Texts(prompts, answers))[0]
        first_text = torch.tensor([[a, b]], device=found.device)
        logits = self.pretrained.network(input_ids=first_text, use_cache=False).logits
        if not torch.allclose(found, logits[0, -1].log_softmax(dim=0), atol=ROUNDING):
            raise ValueError("what it predicts after a token depends on the tokens that follow.")


class TextPolicy(Policy):
    """An observation is a row of `Texts`. There is no critic, so V is 0."""

    has_costly_steps = True

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        model = LanguageModel(spec)
        super().__init__(spec, info, actor=model.adapter, critic=nn.Identity())
        self.model = model
        self.held_out: Task | None = None  # a run under way reads its eval prompts only once
        self._answer_tokens = answer_tokens(spec)

    def texts(self, observations: np.ndarray) -> Texts:
        return Texts.from_observations(observations, self._answer_tokens)

    def inputs(self, observations: np.ndarray) -> Inputs:
        """They stay on the CPU, where `forward` sorts them into prompts and answers."""
        return Inputs(torch.from_numpy(observations))

    def forward(self, inputs: Inputs | Tensor) -> tuple[Tensor, Tensor]:
        if isinstance(inputs, Tensor):
            inputs = Inputs(inputs)
        log_probs = self.model.adapted.log_probs(self.texts(inputs.seen.numpy(force=True)))
        return log_probs, log_probs.new_zeros(len(log_probs))

    def passes(self, observations: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        return self.model.limits.for_reading(self.texts(observations[rows]))

    @torch.inference_mode()
    def judge(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        passes = self.model.limits.for_reading(self.texts(observations))
        results = [self(self.inputs(observations[rows]))[0] for rows in passes]
        original_order = np.argsort(np.concatenate(passes))
        log_probs = torch.cat(results).numpy(force=True)[original_order]
        return log_probs, np.zeros(len(log_probs), np.float32)

    def reconsider(
        self, observations: np.ndarray, actions: np.ndarray, records: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A pass at a time, since each step has a number for every token in the vocabulary."""
        new_records = records.copy()
        log_prob = np.zeros(len(actions), np.float32)
        for rows in self.model.limits.for_reading(self.texts(observations)):
            new_records[rows], log_prob[rows] = super().reconsider(
                observations[rows], actions[rows], records[rows]
            )
        return new_records, log_prob

    @torch.inference_mode()
    def ref_log_prob(self, observations: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """log π_ref(a|s), where π_ref is the model with no adapter."""
        texts = self.texts(observations)
        log_prob = np.zeros(len(actions), np.float32)
        for rows in self.model.limits.for_reading(texts):
            log_probs = self.model.starting.log_probs(texts.take(rows)).numpy(force=True)
            log_prob[rows] = self.distribution.log_prob(log_probs, actions[rows])
        return log_prob

    def calibrate(self, inputs: Inputs) -> None:
        """Tokens need no scaling."""

    def as_stored(self, weights: Tensor) -> Tensor:
        """A checkpoint holds a matrix as [input, output], and torch as [output, input]."""
        return weights.t()

    def from_stored(self, stored: Tensor) -> Tensor:
        return stored.t()
