"""RunSpec: the one frozen, validated description of a run.

Each field carries its own rule and help, which the flags, the settings file and the form share.
"""

import copy
import functools
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from pgarcade.credit.estimator import BASELINES, CREDITS, Estimator
from pgarcade.data.settings import needs, rules
from pgarcade.data.settings.needs import Need
from pgarcade.data.settings.prompts import prompts_rule
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.rules import Rule, between, code, one_of, switch, words
from pgarcade.errors import UsageError, unknown

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT_TASKS = ("sums", "no-e", "text")
MAX_COPIES = 1024
MAX_PICTURE_SIZE = 256
MAX_CHANGES = 5000  # a stroke on the maze is one
# Where a change lies in a run: `update` decides when it applies, and `step` marks the curve.
PLACE = ("update", "step")
# Every gradient step asks for the estimator, and a new one would check its arguments again.
_estimator = functools.lru_cache(typed=True)(Estimator)


def settings_in(change: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in change.items() if key not in PLACE}


def _describe(change: Mapping[str, Any]) -> str:
    settings = settings_in(change)
    if "recipe" in settings:
        return settings["recipe"]
    named = settings.pop("env_args", {}) | settings
    return ", ".join(_in_words(name, value) for name, value in named.items())


def _in_words(name: str, value: object) -> str:
    if name == "level":
        return "a new level"
    if name == "frozen":
        return "frozen" if value else "learning again"
    if isinstance(value, bool):
        return f"{name} {'on' if value else 'off'}"
    return f"{name} {value}"


def overlaid(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Settings, with later ones over them. A change of rules keeps those that it does not name."""
    settings = {**earlier, **later}
    if "env_args" in earlier and "env_args" in later:
        settings["env_args"] = {**earlier["env_args"], **later["env_args"]}
    return settings


def _changes(name: str, value: Any) -> tuple[dict[str, Any], ...]:
    if not isinstance(value, list | tuple) or len(value) > MAX_CHANGES:
        raise UsageError(f"{name} must be a list of at most {MAX_CHANGES:,} tables.")
    entries = []
    for entry in value:
        if not isinstance(entry, Mapping) or "update" not in entry:
            raise UsageError(f"Each of {name} needs `update`: the first update that it applies to.")
        settings = clean(settings_in(entry))
        fixed = sorted(settings.keys() - LIVE_SETTINGS)
        if fixed:
            raise UsageError(f"{', '.join(fixed)} cannot change once a run has begun.")
        place = {key: between(0, 10**12, int)(key, entry[key]) for key in PLACE if key in entry}
        entries.append(place | settings)
    return tuple(sorted(entries, key=lambda entry: entry["update"]))


def setting(
    default: Any, rule: Rule, help: str, *needs: Need, live: bool = False, incidental: bool = False
) -> Any:
    """A field that is a setting. `default` is the lowest of the layers in `layers.py`.

    It has no effect unless its `needs` are met. A `live` one may change in mid-run. An `incidental`
    one never changes what is learned, so a resumed run may replace it.
    """
    metadata = {"rule": rule, "help": help, "needs": needs, "live": live, "incidental": incidental}
    return field(default_factory=lambda: default, metadata=metadata)


@dataclass(frozen=True)
class EnvSettings:
    """Which environment, and how its observations reach the network."""

    env: str = setting("catch", code, "A game, a Gymnasium id, module:Id or module:Class.")
    env_args: Mapping[str, Any] = setting(
        {}, rules.arguments, "A built-in game's rules, or arguments for gymnasium.make.", live=True
    )
    observe: str = setting(
        "auto", one_of("auto", "pixels", "state"), "Learn from: auto, pixels or state."
    )
    observation_key: str = setting(
        "", words, "Which part of a Dict or Tuple to learn from.", needs.OUTSIDE
    )
    picture_size: int = setting(
        0,
        between(0, MAX_PICTURE_SIZE, int),
        "Resize the longer side to this; 0 is at most 64, or 84 on Atari.",
        needs.PICTURE,
    )
    frame_stack: int = setting(0, between(0, 16, int), "Frames shown at once; 0 chooses.")
    playfield: bool = setting(
        False,
        switch,
        "Show the policy only the playfield, with a lamp for its last move.",
        needs.PLAYFIELD,
    )
    first_std: float = setting(
        0.0,
        between(0, 1e18),
        "A continuous action's first σ; 0 takes a quarter of its range.",
        needs.CONTINUOUS,
        needs.OUTSIDE,
    )
    endless: bool = setting(False, switch, "It never ends: score every 100 steps.")
    step_timeout: float = setting(
        30.0,
        between(0.1, 3600),
        "Seconds after which a step, or a call of your function, counts as hung.",
        needs.OTHERS_CODE,
        incidental=True,
    )
    adapt: bool = setting(
        True, switch, "Fit to an outside environment's true ranges and masks.", needs.OUTSIDE
    )
    observed_mask: bool = setting(
        True, switch, "Obey an action_mask that is an entry of the observation.", needs.OUTSIDE
    )
    workers: int = setting(
        0,
        between(0, 256, int),
        "Processes that share an outside environment's copies; 0 chooses.",
        needs.OUTSIDE,
        needs.SHARED_PROCESS,
        incidental=True,
    )
    model: str = setting(
        DEFAULT_MODEL, words, "A causal language model's name or folder.", needs.TEXT
    )
    revision: str = setting(
        "", words, "The model's commit. By default, the one that is here.", needs.TEXT
    )
    prompts: str | tuple[str, ...] = setting(
        "",
        prompts_rule,
        "A file with one prompt a line, or a .jsonl or .csv with a `prompt` column.",
        needs.OWN_TEXT,
    )
    eval_prompts: str | tuple[str, ...] = setting(
        "", prompts_rule, "Prompts that are only scored, and never trained on.", needs.OWN_TEXT
    )
    chat: bool = setting(
        False, switch, "Give each prompt to the chat template, as a user's message.", needs.TEXT
    )
    reward: str = setting(
        "",
        code,
        "FILE.py:FUNCTION, from a prompt, an answer and the columns that it names to a number.",
        needs.OWN_TEXT,
    )
    tokens: int = setting(0, between(0, 512, int), "The longest answer; 0 chooses.", needs.TEXT)


@dataclass(frozen=True)
class RunSpec(EnvSettings):
    """Every setting of a run, as it starts. `changes` lists those that change later."""

    recipe: str = setting("ppo", one_of(*RECIPES), f"One of: {', '.join(RECIPES)}.", live=True)
    seed: int = setting(0, between(0, 2**32 - 1, int), "Fixes every random choice.")

    # Each step's weight.
    credit: str = setting("gae", one_of(*CREDITS), f"One of: {', '.join(CREDITS)}.", live=True)
    baseline: str | float = setting(
        "critic",
        rules.word_or_number(*BASELINES),
        f"{', '.join(BASELINES)}, or a number.",
        needs.OUR_BASELINE,
        live=True,
    )
    group: int = setting(
        8, between(2, MAX_COPIES, int), "Copies that share one start.", needs.GROUPS, live=True
    )
    gamma: float = setting(0.99, between(0, 1), "The discount γ.", live=True)
    lam: float = setting(
        0.9, between(0, 1), "λ: 0 trusts the critic, 1 the rewards.", needs.LAMBDA, live=True
    )
    normalize: bool = setting(False, switch, "Rescale weights to mean 0, spread 1.", live=True)
    advantage: str = setting("", code, "FILE.py:FUNCTION, which replaces the weight.", live=True)
    reward_offset: float = setting(
        0.0, between(-(10**6), 10**6), "Added to every reward that the learner is paid.", live=True
    )
    clip_rewards: bool = setting(False, switch, "Pay the learner at most ±1 a step.")
    bootstrap_limits: bool = setting(
        True,
        switch,
        "At a time limit, the critic stands in for the rest.",
        needs.CRITIC,
        needs.ENDINGS,
        live=True,
    )
    scale_rewards: bool = setting(False, switch, "Divide rewards by the largest's power of ten.")

    # The loss.
    average: str = setting(
        "auto",
        one_of("auto", "episodes", "steps", "each-episode"),
        "Divide the summed loss by: episodes, steps, or each-episode's length and then episodes.",
        live=True,
    )
    kl: float = setting(
        0.0, between(0, 1000), "β: the price of leaving the starting model.", needs.TEXT, live=True
    )

    # The update.
    frozen: bool = setting(False, switch, "Play on, and learn nothing.", live=True)
    reuse: int = setting(1, between(1, 100, int), "Passes over each batch.", live=True)
    minibatches: int = setting(1, between(1, 256, int), "Gradient steps in a pass.", live=True)
    clip: float = setting(
        0.0, between(0, 10), "PPO's ε; 0 turns clipping off.", needs.REUSE, live=True
    )
    optimizer: str = setting("adam", one_of("adam", "sgd"), "adam or sgd.")
    lr: float = setting(1e-3, between(0, 1e30), "The learning rate.", live=True)
    lr_fade: int = setting(
        0,
        between(0, 10**12, int),
        "The rate falls in a straight line, to 0 at this many steps; 0 is off.",
        live=True,
    )
    momentum: float = setting(0.9, between(0, 0.999), "Adam's β₁.", needs.ADAM)
    entropy: float = setting(0.01, between(0, 100), "The entropy bonus's weight.", live=True)
    entropy_fade: int = setting(
        0,
        between(0, 10**12, int),
        "The bonus is entropy / (1 + steps / this); 0 is off.",
        needs.BONUS,
        live=True,
    )
    critic_weight: float = setting(
        0.5,
        between(0, 100),
        "The critic loss's weight.",
        needs.CRITIC,
        needs.SHARED_LOSS,
        live=True,
    )
    critic_lr: float = setting(
        0.0,
        between(0, 1e30),
        "Give the critic a network and this rate of its own; 0 is off.",
        needs.CRITIC,
    )
    critic_steps: int = setting(
        0,
        between(0, 10_000, int),
        "Give it a network, and this many steps a batch. With 0 it learns in the policy's own "
        "steps. To freeze it, leave this and --critic-lr out and set --critic-weight 0.",
        needs.CRITIC,
    )
    value_gain: float = setting(
        1.0,
        between(0.01, 1000),
        "V is the critic's output times this, to reach large returns sooner.",
        needs.CRITIC,
    )
    max_grad_norm: float = setting(
        0.0, between(0, 10**6), "Shorten longer gradients to this; 0 is off.", live=True
    )

    # The batch.
    envs: int = setting(16, between(1, MAX_COPIES, int), "Copies of the game played at once.")
    rollout: int = setting(
        32,
        between(1, 8192, int),
        "Steps of each copy in a batch.",
        needs.ROLLOUTS,
        needs.NO_BATCH_STEPS,
        live=True,
    )
    batch_steps: int = setting(
        0,
        between(0, 10**7, int),
        "Play whole episodes until a batch has this many steps; 0 is off.",
        live=True,
    )

    # The network.
    conv: str = setting(
        "", rules.convolutions, "Convolutions, as channels:kernel:stride,…", needs.OUR_NETWORK
    )
    pool: int = setting(
        0,
        between(0, 16, int),
        "Smooth each map to this many waves; 0 is off.",
        needs.OUR_NETWORK,
        needs.CONVOLUTION,
    )
    motion: bool = setting(
        False,
        switch,
        "Show older frames as their difference from the newest.",
        needs.OUR_NETWORK,
        needs.STACK,
    )
    hidden: int | tuple[int, ...] = setting(
        128,
        rules.widths,
        "Units in each hidden layer, as in 64,64; 0 for a linear policy.",
        needs.OUR_NETWORK,
    )
    network: str = setting("", code, "FILE.py:FUNCTION, which makes a network of your own.")

    # The machine.
    device: str = setting(
        "auto", one_of("auto", "cpu", "cuda", "mps"), "auto, cpu, cuda or mps.", incidental=True
    )
    threads: int = setting(
        1, between(1, 256, int), "Threads for each of torch's operations.", live=True
    )
    cores: int = setting(
        0,
        between(0, 256, int),
        "Cores that share Atari's emulating and its gradient; 0 takes them all.",
        needs.HEAVY,
        incidental=True,
    )
    precision: str = setting(
        "float32", one_of("float32", "bfloat16"), "float32 or bfloat16.", live=True
    )
    lanes: int = setting(1, between(1, 8, int), "Groups of copies that play side by side.")

    # Scoring while it trains.
    eval_every: int = setting(
        0,
        between(0, 10**9, int),
        "Score the policy on fresh episodes every N updates; 0 is off.",
        incidental=True,
    )
    eval_episodes: int = setting(
        10,
        between(1, 10_000, int),
        "Episodes in each of those scores.",
        needs.EVALUATION,
        incidental=True,
    )

    changes: tuple[dict[str, Any], ...] = setting((), _changes, "Settings changed in mid-run.")

    def __post_init__(self) -> None:
        for name, value in clean(vars(self)).items():
            object.__setattr__(self, name, value)
        self._check_text()
        self._check_estimator()
        self._check_batch()

    def _check_text(self) -> None:
        if self.env not in TEXT_TASKS:
            return
        if self.estimator.uses_critic or self.network or self.endless:
            raise UsageError(
                "A language model learns from whole answers, with no critic: use grpo or group."
            )
        if self.batch_steps or self.lanes > 1:
            raise UsageError(
                "A batch of text is one answer for each of envs: leave out batch_steps and lanes."
            )

    def _check_estimator(self) -> None:
        estimator = self.estimator
        if self.endless and estimator.whole_episodes:
            raise UsageError(
                f"{self.env} never ends, and credit '{self.credit}' waits for an episode's end. "
                "Use the recipe average-reward, advantage or ppo."
            )
        if self.credit == "differential" and self.gamma != 1:
            raise UsageError(
                "Average reward has no discount: leave gamma at 1, or use credit 'gae'."
            )
        if self.baseline == "mean" and self.envs < 2:
            raise UsageError(
                "The baseline 'mean' averages the other episodes of a batch, so it needs "
                "envs of 2 or more. With one, choose the baseline none, critic or a constant."
            )
        if estimator.in_groups and not estimator.whole_episodes:
            raise UsageError(
                "A group is judged on whole episodes: use credit 'episode' or 'to-go'."
            )

    def _check_batch(self) -> None:
        if self.batch_steps and self.endless:
            raise UsageError(
                f"{self.env} never ends, and batch_steps waits for an end. Use rollout."
            )
        if self.batch_steps and self.lanes > 1:
            raise UsageError("batch_steps plays in one lane: leave lanes at 1.")
        if self.estimator.in_groups and self.envs % (self.group * self.lanes):
            lanes = f" in each of {self.lanes} lanes" if self.lanes > 1 else ""
            raise UsageError(
                f"envs ({self.envs}) must be a multiple of group ({self.group}){lanes}."
            )
        if self.envs % self.lanes:
            raise UsageError(f"envs ({self.envs}) must be a multiple of lanes ({self.lanes}).")

    @property
    def estimator(self) -> Estimator:
        return _estimator(
            credit=self.credit,
            baseline=self.baseline,
            gamma=self.gamma,
            lam=self.lam,
            normalize=self.normalize,
            group=self.group,
        )

    @property
    def plays_whole_episodes(self) -> bool:
        return self.estimator.whole_episodes or self.batch_steps > 0

    @property
    def critic_apart(self) -> bool:
        """It shares no parameters with the policy, and takes its own gradient steps."""
        return bool(self.critic_lr or self.critic_steps)

    @property
    def sharing(self) -> int:
        """How many neighbouring copies share one seed."""
        return self.group if self.estimator.in_groups else 1

    @property
    def on_policy(self) -> bool:
        """One gradient step a batch, so the policy that learns is the one that acted."""
        return self.reuse == 1 and self.minibatches == 1

    def faded(self, steps: int) -> "RunSpec":
        """With the entropy bonus and the learning rates as they stand after so many steps."""
        now = copy.copy(self)  # not replace(), which would check every setting again
        if self.entropy_fade:  # explore widely while habits form, then become precise
            vars(now).update(entropy=self.entropy / (1 + steps / self.entropy_fade))
        if self.lr_fade:
            left = max(0.0, 1 - steps / self.lr_fade)
            vars(now).update(lr=self.lr * left, critic_lr=self.critic_lr * left)
        return now

    def at(self, update: int) -> "RunSpec":
        """The settings in force for this update."""
        if not self.changes:
            return self
        due: dict[str, Any] = {"env_args": self.env_args}
        for change in self.changes:
            if change["update"] <= update:
                due = overlaid(due, settings_in(change))
        then = replace(self, **due, changes=())
        if self.network and then.estimator.uses_critic != self.estimator.uses_critic:
            raise UsageError("A network of your own cannot gain or lose its critic in mid-run.")
        return then

    def stages(self) -> list["RunSpec"]:
        """The settings in force at the start, and after each change."""
        updates = {0, *(change["update"] for change in self.changes)}
        return [self.at(update) for update in sorted(updates)]

    @property
    def latest(self) -> "RunSpec":
        """The settings once every change has been made."""
        if not self.changes:
            return self
        return self.at(self.changes[-1]["update"])

    def changed(self, update: int, step: int, settings: Mapping[str, Any]) -> "RunSpec":
        """This run, with `settings` in force from `update` on."""
        now = self.at(update)
        news = {key: new for key, new in clean(settings).items() if getattr(now, key) != new}
        rules_given = news.pop("env_args", {})
        new_rules = {key: new for key, new in rules_given.items() if now.env_args.get(key) != new}
        if new_rules:
            news["env_args"] = new_rules
        if not news:
            return self
        change = {"update": update, "step": step, **news}
        spec = replace(self, changes=(*self.changes, change))
        spec.at(update)  # refuses a combination that makes no sense
        return spec

    def rules_change_at(self, update: int) -> bool:
        """Whether this update's batch is the first under new rules."""
        return any(each["update"] == update and "env_args" in each for each in self.changes)

    def change_marks(self) -> tuple[tuple[float, str], ...]:
        """Where on the curve each live change took effect, and what it was."""
        return tuple((each["step"], _describe(each)) for each in self.changes if "step" in each)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Stops:
    """When to stop. They are apart from the RunSpec because they never affect learning."""

    steps: int | None = setting(None, between(0, 10**12, int), "Stop at this many steps in all.")
    seconds: float | None = setting(None, between(0, 10**8), "Stop after this long.")
    until: float | str | None = setting(
        None, rules.word_or_number("goal"), "Stop at this mean return: a number, or goal."
    )
    episodes: int | None = setting(
        None, between(0, 10**12, int), "Stop at this many finished episodes in all."
    )
    updates: int | None = setting(
        None, between(0, 10**12, int), "Stop at this many updates in all."
    )


SETTINGS = {each.name: each.metadata for each in (*fields(RunSpec), *fields(Stops))}
LIVE_SETTINGS = frozenset(name for name, about in SETTINGS.items() if about["live"])
INCIDENTAL_SETTINGS = [name for name, about in SETTINGS.items() if about["incidental"]]


def clean(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options as people type them, checked one by one. None means not given."""
    cleaned = {}
    for key, value in options.items():
        name = str(key).strip().lower().replace("-", "_")
        if name == "env_arg":  # as the flag spells it
            name = "env_args"
        if name not in SETTINGS:
            raise unknown("setting", key, SETTINGS)
        if name in cleaned:
            raise UsageError(f"The setting {name} is given twice, in different spellings.")
        if value is not None:
            cleaned[name] = SETTINGS[name]["rule"](name, value)
    return cleaned


def only(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are fields of the dataclass `kind`."""
    return {each.name: options[each.name] for each in fields(kind) if each.name in options}
