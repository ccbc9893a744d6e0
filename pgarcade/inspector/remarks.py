"""What a reader of one step's numbers should bear in mind. Each remark is "" where it is moot."""

import numpy as np

from pgarcade.data.records.steps import leash_prices
from pgarcade.data.settings.remarks import caveats
from pgarcade.envs.live_rules import rules_of
from pgarcade.inspector.reading import Reading
from pgarcade.text import figure, number

GREEDY = "This episode is greedy: each action was the likeliest, and none was drawn by chance."


def remarks(reading: Reading, step: int) -> list[str]:
    """Whatever would mislead if it went unsaid, most pressing first."""
    about_the_step = [
        _no_critic(reading, step),
        _payment(reading, step),
        _leash(reading, step),
        _greedy(reading, step),
        _changed_rules(reading, step),
        _ending(reading, step),
        _lost_picture(reading, step),
    ]
    about_the_settings = caveats(reading.spec_at(step), reading.info)
    every = [*about_the_step, *about_the_settings, _definition(reading, step)]
    return [remark for remark in every if remark]


def _no_critic(reading: Reading, step: int) -> str:
    segment = reading.episode.segment_at(step)
    supposes_a_critic = reading.supposed is not None and reading.supposed.estimator.uses_critic
    if supposes_a_critic and not segment.experience.values.any():
        return "This run trained no critic, so V is 0 here."
    return ""


def _payment(reading: Reading, step: int) -> str:
    """Where the learner was not paid the environment's own reward."""
    row = reading.row_of(step)
    paid = reading.steps.paid_reward[row]
    scale = reading.steps.reward_scale[row]
    if paid != reading.steps.reward[row]:
        return f"The learner was paid {figure(paid)}: {', '.join(_adjustments(reading, step))}."
    if scale != 1:
        return f"The learner is paid each reward ÷ {scale:.4g}, so its credit is in those units."
    return ""


def _adjustments(reading: Reading, step: int) -> list[str]:
    """The environment's reward, and then each thing that was done to it."""
    spec = reading.spec_at(step)
    steps = reading.steps
    row = reading.row_of(step)
    adjustments = [f"reward {figure(steps.reward[row])}"]
    if spec.clip_rewards and abs(steps.reward[row]) > 1:
        adjustments.append("clipped to ±1")
    if spec.reward_offset:
        adjustments.append(f"plus the offset {spec.reward_offset:g}")
    if spec.kl and leash_prices(steps, spec)[row]:
        drift = steps.log_prob[row] - steps.ref_log_prob[row]
        adjustments.append(f"less the leash, {spec.kl:g} × {number(drift, 3)} of drift")
    if steps.reward_scale[row] != 1:
        adjustments.append(f"÷ {steps.reward_scale[row]:.4g} for scale")
    return adjustments


def _leash(reading: Reading, step: int) -> str:
    steps = reading.steps
    row = reading.row_of(step)
    leash = steps.leash[row]
    if not leash:
        return ""
    beta = reading.spec_at(step).kl
    ratio = np.exp(steps.ref_log_prob[row] - steps.log_prob[row])
    return f"The leash is β(π_ref/π − 1) = {beta:g} × ({ratio:.3f} − 1) = {number(leash, 3)}."


def _greedy(reading: Reading, step: int) -> str:
    if reading.episode.segment_at(step).greedy:
        return GREEDY
    return ""


def _changed_rules(reading: Reading, step: int) -> str:
    """Those of this step that are not the game's own. A level shows in the picture."""
    played = reading.episode.segment_at(step).spec
    if not reading.info.builtin or not played.env_args:
        return ""
    rules = rules_of(played)
    changed = [
        f"{rule.name} = {str(getattr(rules, rule.name)).lower()}"
        for rule in rules.listed()
        if rule.name != "level" and getattr(rules, rule.name) != rule.default
    ]
    if not changed:
        return ""
    return f"It was played under changed rules: {', '.join(changed)}."


def _ending(reading: Reading, step: int) -> str:
    """Where the episode has not ended, or was cut short."""
    if not reading.episode.end:
        return f"~ marks a partial reward-to-go: {_why_partial(reading)}."
    if reading.episode.end != "truncated":
        return ""
    spec = reading.spec_at(step)
    if spec.estimator.uses_critic and spec.bootstrap_limits:
        return "A time limit cut this episode short: the critic stands in for the rest."
    return "A time limit cut this episode short: the sum stops there too."


def _why_partial(reading: Reading) -> str:
    if reading.info.endless:
        return "this game never ends"
    if reading.episode.abandoned:
        return "the episode was abandoned"
    return "f runs on to its end"


def _lost_picture(reading: Reading, step: int) -> str:
    if reading.episode.segment_at(step).has_lost_pictures:
        return "This step's picture is no longer kept. Its numbers are."
    return ""


def _definition(reading: Reading, step: int) -> str:
    """Of the symbol in the formula that most needs one."""
    spec = reading.spec_at(step)
    is_by_hand = np.isnan(reading.episode.steps.weight[reading.row_of(step)])
    if is_by_hand or spec.advantage:
        return ""
    if spec.baseline == "group":
        return f"b is the mean of the other {spec.group - 1} episodes with this seed."
    if spec.baseline == "group-mean":
        return f"b and σ are the mean and the spread of the {spec.group} returns in this group."
    if spec.credit == "differential":
        rho = reading.episode.segment_at(step).experience.rho
        return f"Gλ = V + Σ λᵏ(r − ρ + V′ − V), with λ = {spec.lam:g} and ρ = {number(rho, 3)}."
    if spec.credit == "gae":
        return f"Gλ = V + Σ (γλ)ᵏ(r + γV′ − V), with γ = {spec.gamma:g} and λ = {spec.lam:g}."
    if spec.credit == "to-go" and spec.gamma < 1:
        return f"γ = {spec.gamma:g}. This drops the theorem's outer γᵗ, so it is biased."
    return ""
