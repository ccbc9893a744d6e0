"""One step's weight, in words and in its own numbers."""

from dataclasses import dataclass

import numpy as np

from pgarcade.playback.reading import Reading
from pgarcade.settings.env_info import EnvInfo
from pgarcade.settings.resolve import caveats
from pgarcade.settings.spec import RunSpec
from pgarcade.store.table import step_table
from pgarcade.text import figure, number, score

CREDIT_SYMBOLS = {"episode": "R", "to-go": "Σ r", "gae": "Gλ", "differential": "Gλ"}
BASELINE_SYMBOLS = {"none": "", "mean": " − b", "critic": " − V", "group": " − b"}


@dataclass(frozen=True)
class Share:
    """One reward's part in a step's credit."""

    step: int
    reward: float
    factor: float

    @property
    def amount(self) -> float:
        return self.reward * self.factor


def _term(value: float) -> str:
    return f"({number(value, 3)})" if value < 0 else number(value, 3, sign=False)


def credit_symbol(spec: RunSpec) -> str:
    if spec.advantage:
        return f"{spec.advantage.rpartition(':')[2]}(episode)"
    if spec.credit == "gae" and not spec.lam:
        return "r + γV′"
    return "Σ γᵏr" if spec.credit == "to-go" and spec.gamma < 1 else CREDIT_SYMBOLS[spec.credit]


def formula(reading: Reading, step: int) -> str:
    """w = symbols = numbers = result."""
    spec, row = reading.spec_at(step), step - reading.episode.first
    if np.isnan(reading.steps.weight[row]):
        return "No estimator weighed this move: it was played by hand."
    numbers = number(reading.steps.credit[row], 3)
    symbols = credit_symbol(spec)
    if not spec.advantage:
        symbols += BASELINE_SYMBOLS.get(str(spec.baseline), " − b")
        if spec.baseline != "none":
            numbers += f" − {_term(reading.steps.baseline[row])}"
    if spec.normalize and spec.baseline == "group":
        symbols, numbers = f"({symbols})/σ", f"({numbers})/{_term(reading.steps.scale[row])}"
    elif spec.normalize:
        symbols = f"({symbols} − μ)/σ"
        numbers = (
            f"({numbers} − {_term(reading.steps.shift[row])})/{_term(reading.steps.scale[row])}"
        )
    result = number(reading.steps.weight[row], 3)
    return " = ".join(["w", symbols, *([numbers] if numbers != result else []), result])


def shares(reading: Reading, step: int) -> tuple[list[Share], float]:
    """The paid rewards that make up a step's credit, and the rest, which is the critic's."""
    episode, spec = reading.episode, reading.spec_at(step)
    row = step - episode.first
    if spec.advantage or np.isnan(reading.steps.credit[row]):
        return [], 0.0
    if spec.estimator.whole_episodes:
        start = 0 if spec.credit == "episode" else row
        rewards, decay = episode.steps.paid_reward[start:], spec.gamma
    else:
        segment, at = episode.locate(step)
        start, decay = row, spec.gamma * spec.lam
        rewards = segment.experience.rewards[at:, 0]  # a rollout's credit stops where it does
        if spec.credit == "gae":
            rewards = rewards[: len(episode.steps) - row]
    later = np.flatnonzero(rewards)
    factors = decay ** later.astype(np.float64)
    rest = float(reading.steps.credit[row] - factors @ rewards[later])
    found = zip((episode.first + start + later).tolist(), rewards[later], factors, strict=True)
    return [Share(*each) for each in found], rest if abs(rest) > 1e-6 else 0.0


def sources(reading: Reading, step: int, most: int) -> tuple[str, ...]:
    """The largest shares as a sum: with `most` terms, then with one fewer, and so on."""
    spec = reading.spec_at(step)
    if spec.advantage:
        return (_comparison(reading),)
    if np.isnan(reading.steps.credit[step - reading.episode.first]):
        return ("",)
    found, rest = shares(reading, step)
    return tuple(_sum(found, rest, spec, terms) for terms in range(most, 0, -1))


def _sum(found: list[Share], rest: float, spec: RunSpec, most: int) -> str:
    largest = sorted(found, key=lambda share: -abs(share.amount))[:most]
    terms = [
        f"{score(share.reward)}×{share.factor:.3f} at {share.step}"
        if share.factor != 1
        else f"{score(share.reward)} at {share.step}"
        for share in sorted(largest, key=lambda share: share.step)
    ]
    if others := len(found) - len(largest):
        amount = sum(s.amount for s in found) - sum(s.amount for s in largest)
        terms.append(f"{number(amount, 3)} from {others} more")
    if rest:
        terms.append(
            f"{number(rest, 3)} {'V and ρ' if spec.credit == 'differential' else 'critic'}"
        )
    return f"credit: {', '.join(terms) or 'no reward follows'}"


def no_push(reading: Reading, step: int) -> str:
    """Why a weight is 0, where that is for want of anything to learn."""
    steps, row = reading.steps, step - reading.episode.first
    if not abs(steps.weight[row]) < 5e-4 or reading.spec_at(step).baseline == "none":
        return ""
    return "No push: this step earned just what the baseline expected."


def _comparison(reading: Reading) -> str:
    row = reading.first_difference()
    if row is None:
        return "Your function equals reward-to-go at every step."
    return (
        f"≠ first differs from reward-to-go at step {reading.episode.first + row}: "
        f"{number(reading.steps.credit[row], 3)}, not {number(reading.reward_to_go[row], 3)}"
    )


def effect(reading: Reading, step: int, info: EnvInfo) -> str:
    """What the update did with the weight, and what came of it."""
    steps, spec = reading.episode.steps, reading.spec_at(step)
    row = step - reading.episode.first
    name = step_table(steps[row : row + 1], info)["action_name"][0]
    chance = f"{'density' if info.continuous else f'P({name})'} {np.exp(steps.log_prob[row]):.3f}"
    if reading.supposed and not np.isnan(steps.weight[row]):
        return f"Hypothetical. The run's own weight was {number(steps.weight[row], 3)}."
    if np.isnan(steps.ratio[row]):
        return f"The policy gives {chance}. No update used this step."
    outcome = f"{chance} → {np.exp(steps.log_prob_after[row]):.3f}"
    if spec.on_policy:
        return f"{outcome} after update {steps.update[row] + 1}"
    ratio = f"ratio {steps.ratio[row]:.3f}"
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
    how = [
        f"reward {figure(reward)}",
        *["clipped to ±1"] * bool(spec.clip_rewards and abs(reward) > 1),
    ]
    how += [f"plus the offset {spec.reward_offset:g}"] * bool(spec.reward_offset)
    how += [f"÷ {scale:.4g} for scale"] * bool(scale != 1)
    return f"{figure(steps.paid_reward[row])}: {', '.join(how)}"


def remarks(reading: Reading, step: int, info: EnvInfo) -> list[str]:
    """Whatever would mislead if it went unsaid, most pressing first."""
    episode, spec = reading.episode, reading.spec_at(step)
    segment = episode.locate(step)[0]
    row, notes = step - episode.first, []
    paid, reward = episode.steps.paid_reward[row], episode.steps.reward[row]
    if paid != reward:
        notes.append(f"The learner was paid {payment(reading, step)}.")
    elif (scale := episode.steps.reward_scale[row]) != 1:
        notes.append(
            f"The learner is paid each reward ÷ {scale:.4g}, so its credit is in those units."
        )
    if not episode.end:
        why = "the episode was abandoned" if episode.abandoned else "f runs on to its end"
        why = "this game never ends" if info.endless else why
        notes.append(f"~ marks a partial reward-to-go: {why}.")
    elif episode.end == "truncated":
        how = "the critic stands in for the rest" if spec.estimator.uses_critic else "so is the sum"
        notes.append(f"A time limit cut this episode short: {how}.")
    if reading.supposed and spec.estimator.uses_critic and not segment.experience.values.any():
        notes.insert(0, "This run trained no critic, so V is 0 here.")
    if segment.seen is None:
        notes.append("This step's picture is no longer kept. Its numbers are.")
    lesson = [] if np.isnan(episode.steps.weight[row]) else _lesson(spec, segment.experience.rho)
    return [*notes, *caveats(spec, info), *lesson]


def _lesson(spec: RunSpec, rho: float) -> list[str]:
    if spec.advantage:
        return []
    if spec.baseline == "group":
        return [f"b is the mean of the other {spec.group - 1} that had this start and this luck."]
    if spec.credit == "differential":
        return [f"Gλ = V + Σ λᵏ(r − ρ + V′ − V), with λ = {spec.lam:g} and ρ = {number(rho, 3)}."]
    if spec.credit == "gae":
        return [f"Gλ = V + Σ (γλ)ᵏ(r + γV′ − V), with γ = {spec.gamma:g} and λ = {spec.lam:g}."]
    if spec.credit == "to-go" and spec.gamma < 1:
        return [f"γ = {spec.gamma:g}. This drops the theorem's outer γᵗ, so it is biased."]
    return []
