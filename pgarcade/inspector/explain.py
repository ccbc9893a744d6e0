"""One step's weight, in words: how it came about, and what the update did with it."""

import numpy as np

from pgarcade.data.settings.formula import has_leash_term
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.working import Working
from pgarcade.text import digits_apart, number

NEGLIGIBLE = 5e-4  # a weight below this share of the rewards' size is no push


def story(reading: Reading, step: int) -> str:
    """The step in a few sentences, with its log-prob, reward, reward-to-go and weight."""
    row = reading.row_of(step)
    pi = reading.pi
    facts = dict(Working(reading, step).facts())
    action = f"“{_action_name(reading, row)}”"
    chance = number(np.exp(reading.steps.log_prob[row]), 2, sign=False)
    player = "it" if reading.is_weighed(step) else "you"
    choice = (
        f"Step {step:,}: {player} chose {action}, with a {pi.measure} of {chance} "
        f"({pi.log_measure} {facts[pi.log_measure]}), for a reward of {facts['reward']}."
    )
    credit = f"The reward-to-go is {facts['reward-to-go']}"
    if not reading.is_weighed(step):
        return f"{choice} {credit}."
    if "credit" in facts:
        credit += f", the credit {facts['credit']}"
    if "baseline" in facts:
        credit += f", and {facts['baseline']} was expected"

    weight = reading.steps.weight[row]
    verb = "would be" if reading.supposed else "is"
    conclusion = f"So the weight {verb} {number(weight, 3)}"
    if reading.spec_at(step).normalize:
        conclusion += " once normalised"
    if "pull of the leash" in facts:
        conclusion += f", with {facts['pull of the leash']} from the leash"
    if reading.spec_at(step).frozen:
        return f"{choice} {credit}. {conclusion}, but learning was frozen: no push."
    return f"{choice} {credit}. {conclusion}: {_push(weight, action)}."


def _action_name(reading: Reading, row: int) -> str:
    steps = reading.steps
    columns = reading.pi.columns(steps.record[[row]], steps.action[[row]])
    return reading.pi.readable(columns["action_name"][0])


def _push(weight: float, action: str) -> str:
    if weight > 0:
        return f"a push to make {action} more likely"
    if weight < 0:
        return f"a push to make {action} less likely"
    return "no push"


def no_push(reading: Reading, step: int) -> str:
    """Says so if the weight is 0 because the baseline foresaw the credit. Otherwise ""."""
    steps = reading.steps
    row = reading.row_of(step)
    if steps.leash[row] or reading.spec_at(step).baseline == "none":
        return ""
    largest_reward = float(np.abs(steps.paid_reward).max())
    negligible = NEGLIGIBLE
    if 0 < largest_reward < 1:
        negligible *= largest_reward
    if abs(steps.weight[row]) < negligible:
        return "No push: this step earned just what the baseline expected."
    return ""


def effect(reading: Reading, step: int) -> str:
    """What the update did with the weight, and how the action's probability then changed."""
    steps = reading.episode.steps  # the run's own, even in a what-if
    row = reading.row_of(step)
    if reading.supposed and not np.isnan(steps.weight[row]):
        return f"Hypothetical. The run's own weight was {number(steps.weight[row], 3)}."

    before = np.exp(steps.log_prob[row])
    after = np.exp(steps.log_prob_after[row])
    digits = digits_apart(before, after, least=3, most=6)
    chance = f"{reading.pi.measure} {number(before, digits, sign=False)}"
    if reading.spec_at(step).frozen:
        return f"The policy gives {chance}. Learning was frozen, so no update used this step."
    if not steps.was_learned_from(row):
        return f"The policy gives {chance}. No update used this step."
    change = f"{chance} → {number(after, digits, sign=False)}"
    if reading.spec_at(step).on_policy:
        return f"{change} after update {steps.update[row] + 1}"
    return f"{_reuse(reading, step)} · {change}"


def _reuse(reading: Reading, step: int) -> str:
    """What the ratio and the clip made of the weight, where a batch is used more than once."""
    steps = reading.episode.steps
    row = reading.row_of(step)
    spec = reading.spec_at(step)
    ratio = f"ratio {steps.ratio[row]:.3f}"
    applied_weight = number(steps.applied_weight[row], 3)
    if has_leash_term(spec):  # it is worked out afresh in each pass, and is never clipped
        return f"{ratio}, so with the leash {applied_weight}"

    passes = f"pushed in {steps.pushes[row]:.0f} of {spec.reuse} passes"
    has_weight = steps.weight[row] != 0
    is_clipped_at_last = has_weight and steps.ratio[row] != 0 and steps.applied_weight[row] == 0
    if is_clipped_at_last:
        return f"{passes}, clipped at {ratio}"
    product = f"{ratio} × w = {applied_weight}"
    was_clipped_earlier = has_weight and steps.pushes[row] < spec.reuse
    if was_clipped_earlier:
        return f"{product} · {passes}"
    return product
