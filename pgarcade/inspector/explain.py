"""One step's weight, in words: what came of it, and what to bear in mind."""

import numpy as np

from pgarcade.data.records.steps import leash_prices
from pgarcade.data.settings.formula import has_leash_term
from pgarcade.data.settings.remarks import caveats
from pgarcade.data.settings.spec import RunSpec
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.working import Working
from pgarcade.text import digits_apart, figure, number

NEGLIGIBLE = 5e-4  # a weight below this share of the rewards' size is no push
GREEDY = "This episode is greedy: each action was the likeliest, and none was drawn by chance."


def no_push(reading: Reading, step: int) -> str:
    """Why a weight is 0, where that is for want of anything to learn."""
    steps, row = reading.steps, step - reading.episode.first
    if steps.leash[row]:
        return ""
    size = min(1.0, float(np.abs(steps.paid_reward).max()) or 1.0)
    if not abs(steps.weight[row]) < NEGLIGIBLE * size or reading.spec_at(step).baseline == "none":
        return ""
    return "No push: this step earned just what the baseline expected."


def effect(reading: Reading, step: int) -> str:
    """What the update did with the weight, and what came of it."""
    steps, spec = reading.episode.steps, reading.spec_at(step)
    row = step - reading.episode.first
    before, after = np.exp(steps.log_prob[row]), np.exp(steps.log_prob_after[row])
    digits = digits_apart(before, after, 3, 6)
    chance = f"{reading.pi.measure} {number(before, digits, False)}"
    if reading.supposed and not np.isnan(steps.weight[row]):
        return f"Hypothetical. The run's own weight was {number(steps.weight[row], 3)}."
    if np.isnan(steps.ratio[row]):
        return f"The policy gives {chance}. No update used this step."
    outcome = f"{chance} → {number(after, digits, False)}"
    if spec.on_policy:
        return f"{outcome} after update {steps.update[row] + 1}"
    ratio = f"ratio {steps.ratio[row]:.3f}"
    if has_leash_term(spec):  # it is worked out afresh in each pass, and is never clipped
        return f"{ratio}, so with the leash {number(steps.applied_weight[row], 3)} · {outcome}"
    pushed = f"pushed in {steps.pushes[row]:.0f} of {spec.reuse} passes"
    if steps.applied_weight[row] == 0 and steps.weight[row] and steps.ratio[row]:
        return f"{pushed}, clipped at {ratio} · {outcome}"
    applied = f"{ratio} × w = {number(steps.applied_weight[row], 3)}"
    sometimes_clipped = steps.weight[row] and steps.pushes[row] < spec.reuse
    return " · ".join([applied, *([pushed] if sometimes_clipped else []), outcome])


def payment(reading: Reading, step: int) -> str:
    """From the environment's own reward to what the learner was paid, where they differ."""
    spec, steps, row = reading.spec_at(step), reading.steps, step - reading.episode.first
    reward, scale = steps.reward[row], steps.reward_scale[row]
    how = [f"reward {figure(reward)}"]
    if spec.clip_rewards and abs(reward) > 1:
        how.append("clipped to ±1")
    if spec.reward_offset:
        how.append(f"plus the offset {spec.reward_offset:g}")
    if spec.kl and leash_prices(steps, spec)[row]:
        drift = steps.log_prob[row] - steps.ref_log_prob[row]
        how.append(f"less the leash, {spec.kl:g} × {number(drift, 3)} of drift")
    if scale != 1:
        how.append(f"÷ {scale:.4g} for scale")
    return f"{figure(steps.paid_reward[row])}: {', '.join(how)}"


def remarks(reading: Reading, step: int) -> list[str]:
    """Whatever would mislead if it went unsaid, most pressing first."""
    episode, spec = reading.episode, reading.spec_at(step)
    segment = episode.locate(step)[0]
    row, notes = step - episode.first, []
    paid, reward = reading.steps.paid_reward[row], reading.steps.reward[row]
    if paid != reward:
        notes.append(f"The learner was paid {payment(reading, step)}.")
    elif (scale := episode.steps.reward_scale[row]) != 1:
        notes.append(
            f"The learner is paid each reward ÷ {scale:.4g}, so its credit is in those units."
        )
    if leash := reading.steps.leash[row]:
        odds = np.exp(reading.steps.ref_log_prob[row] - reading.steps.log_prob[row])
        notes.append(
            f"The leash is β(π_ref/π − 1) = {spec.kl:g} × ({odds:.3f} − 1) = {number(leash, 3)}."
        )
    if segment.greedy:
        notes.append(GREEDY)
    if not episode.end:
        why = "the episode was abandoned" if episode.abandoned else "f runs on to its end"
        why = "this game never ends" if reading.info.endless else why
        notes.append(f"~ marks a partial reward-to-go: {why}.")
    elif episode.end == "truncated":
        bootstraps = spec.estimator.uses_critic and spec.bootstrap_limits
        how = "the critic stands in for the rest" if bootstraps else "the sum stops there too"
        notes.append(f"A time limit cut this episode short: {how}.")
    if reading.supposed and spec.estimator.uses_critic and not segment.experience.values.any():
        notes.insert(0, "This run trained no critic, so V is 0 here.")
    if segment.seen is None and not segment.group:
        notes.append("This step's picture is no longer kept. Its numbers are.")
    lesson = [] if np.isnan(episode.steps.weight[row]) else _lesson(spec, segment.experience.rho)
    return [*notes, *caveats(spec, reading.info), *lesson]


def _lesson(spec: RunSpec, rho: float) -> list[str]:
    if spec.advantage:
        return []
    if spec.baseline == "group":
        return [f"b is the mean of the other {spec.group - 1} episodes with this seed."]
    if spec.baseline == "group-mean":
        return [f"b and σ are the mean and the spread of the {spec.group} returns in this group."]
    if spec.credit == "differential":
        return [f"Gλ = V + Σ λᵏ(r − ρ + V′ − V), with λ = {spec.lam:g} and ρ = {number(rho, 3)}."]
    if spec.credit == "gae":
        return [f"Gλ = V + Σ (γλ)ᵏ(r + γV′ − V), with γ = {spec.gamma:g} and λ = {spec.lam:g}."]
    if spec.credit == "to-go" and spec.gamma < 1:
        return [f"γ = {spec.gamma:g}. This drops the theorem's outer γᵗ, so it is biased."]
    return []


def story(reading: Reading, step: int) -> str:
    """The step in two sentences, with its log-prob, reward, reward-to-go and weight."""
    steps, row, pi = reading.steps, step - reading.episode.first, reading.pi
    facts, weight = dict(Working(reading, step).facts()), steps.weight[row]
    name = pi.columns(steps.record[[row]], steps.action[[row]])["action_name"][0]
    action = f"“{pi.readable(name)}”"
    chance = number(np.exp(steps.log_prob[row]), 2, sign=False)
    who = "you" if np.isnan(weight) else "it"
    opening = (
        f"Step {step:,}: {who} chose {action}, with a {pi.measure} of {chance} "
        f"({pi.log_measure} {facts[pi.log_measure]}), for a reward of {facts['reward']}. "
        f"The reward-to-go is {facts['reward-to-go']}"
    )
    if np.isnan(weight):
        return f"{opening}."
    if "credit" in facts:
        opening += f", the credit {facts['credit']}"
    if "baseline" in facts:
        opening += f", and {facts['baseline']} was expected"
    rescaled = " once normalised" if reading.spec_at(step).normalize else ""
    if "pull of the leash" in facts:
        rescaled += f", with {facts['pull of the leash']} from the leash"
    way = "more" if weight > 0 else "less"
    push = f"a push to make {action} {way} likely" if weight else "no push"
    verb = "would be" if reading.supposed else "is"
    return f"{opening}. So the weight {verb} {number(weight, 3)}{rescaled}: {push}."
