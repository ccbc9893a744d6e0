"""From the matches to what can be said: the estimator, its faults, and what went untested."""

from dataclasses import dataclass, replace

import numpy as np

from pgarcade.credit.baselines import normalized
from pgarcade.credit.ratios import applied_weight, is_clipped
from pgarcade.lab.audit.credits import Guess, credit_of, faulty, n_step_guesses, sound_guesses
from pgarcade.lab.audit.matching import FORMS, MATCHES, ROUNDING, Match, Matcher

# For each kind: what was done, and how to mend it.
FINDINGS = {
    "sign": (
        "The sign is flipped, so the update makes good actions less likely.",
        "An optimiser descends, so write loss = -(log_probs * returns).sum().",
    ),
    "same-weight": (
        "Every step gets the same credit, though their returns differ: the shapes were broadcast.",
        "(N, 1) × (N,) gives N × N. Flatten log_probs, returns and values before combining them.",
    ),
    "reversed": (
        "The returns are in reverse order: the first step gets the last one's.",
        "They are built backwards, so turn the list round, or insert each at the front.",
    ),
    "past-rewards": (
        "Each step is credited with the rewards before it, which it cannot have caused.",
        "Run the sum backwards: for r in reversed(rewards): G = r + gamma * G.",
    ),
    "off-by-one": (
        "The credit is one step out: it starts a step late, or the flags for an ending do.",
        "G[t] = r[t] + gamma * (1 - done[t]) * G[t + 1], where done[t] says that step t ended it.",
    ),
    "crosses-episodes": (
        "Rewards from the next episode leak into this one.",
        "Multiply what follows each step by (1 - done).",
    ),
    "probability": (
        "The loss has π where it needs log π, so unlikely actions are hardly pushed.",
        "Multiply the returns by log_prob, and not by the probability.",
    ),
    "not-detached": (
        "The advantage keeps its graph, so the policy's loss also moves the critic.",
        "Use advantage.detach() in the policy's loss.",
    ),
    "no-gradient": (
        "The loss does not depend on these log-probabilities, so the policy gets no gradient.",
        "Look for .detach(), .item(), no_grad or torch.tensor(log_probs). A fresh torch.stack of "
        "the right tensors looks the same: pass the list, or the very stack that the loss used.",
    ),
    "clip": (
        "The clip stops the wrong steps.",
        "Use torch.min(ratio * A, ratio.clamp(1 - clip, 1 + clip) * A): not max or a bare clamp.",
    ),
    "time-limit": (
        "A remark: a time limit is taken for an ending, though there is a critic.",
        "At a time limit, add gamma * V(the last observation) to the reward.",
    ),
}


@dataclass(frozen=True)
class Diagnosis:
    kinds: tuple[str, ...]
    estimator: str
    expected: np.ndarray  # what each audited step's weight should be
    untested: tuple[str, ...] = ()
    remark: str = ""


def diagnose(
    matcher: Matcher, gamma: float | None, lam: float | None, broadcasts: bool
) -> Diagnosis:
    """`broadcasts` says that the loss went through N × N numbers."""
    batch, sound = matcher.batch, sound_guesses(matcher.batch)
    plain = Guess(gamma=1.0 if gamma is None else gamma)
    if matcher.explains_nothing(matcher.weights):
        return _one_weight(matcher, plain, broadcasts)
    matches = matcher.search(sound, gamma, lam)
    if not any(each.error < 10 * ROUNDING and not each.kinds for each in matches):
        matches += matcher.search(n_step_guesses(batch), gamma, lam)
        matches += matcher.search([f for guess in sound for f in faulty(guess)], gamma, lam)
    best = min(matches, key=lambda each: each.error)
    if best.error > MATCHES and broadcasts:  # a clip, or rounding, has made the one weight uneven
        return _one_weight(matcher, plain, broadcasts)
    if best.error > MATCHES:
        return _unknown(matcher, matches, gamma, lam)
    if best.kinds and gamma is None:  # the fault's γ may suit a sound estimator too
        matches += matcher.search(sound, best.guess.gamma, best.guess.lam if lam is None else lam)
    close = min(max(100 * best.error, 10 * ROUNDING), MATCHES)
    matches = [each for each in matches if each.error <= close]
    fewest = min(len(each.kinds) for each in matches)
    tied = [each for each in matches if len(each.kinds) == fewest]
    # A guess that needs no shift and no other form is the likelier.
    tied = [each for each in tied if not each.form] or tied
    tied = [each for each in tied if not _is_shifted(each, matcher)] or tied
    match, kinds = tied[0], tuple(dict.fromkeys(kind for each in tied for kind in each.kinds))
    remark = ""
    if len(kinds) > fewest:
        remark = f"This batch cannot tell {' from '.join(kinds)}. Longer, uneven play would."
    has_critic = match.guess.credit in ("critic", "n-step") or abs(match.critic) > 1e-3
    bootstraps = match.guess.credit in ("critic", "n-step") and match.guess.bootstraps_limits
    if has_critic and batch.truncated.any() and not (bootstraps and batch.final_values.any()):
        kinds += ("time-limit",)
    untested = () if fewest else _untested(matcher, match, close)
    return Diagnosis(kinds, _words(match, matcher), _mended(match, matcher), untested, remark)


def _roughly(match: Match) -> float:
    """Its error, but with all matches alike, so that the commonest comes first."""
    return max(match.error, 10 * ROUNDING)


def _is_shifted(match: Match, matcher: Matcher) -> bool:
    return abs(match.shift) > 1e-4 * np.abs(matcher.weights).max()


def _words(match: Match, matcher: Matcher) -> str:
    parts = [match.guess.words(), FORMS[match.form]]
    is_advantage = match.guess.credit in ("critic", "n-step")
    taken_off = match.critic + (1 if is_advantage else 0)
    if abs(taken_off) > 1e-3 and not (match.guess.credit == "critic" and match.guess.lam < 1):
        parts.append("less V")
    if _is_shifted(match, matcher) and match.form in ("", "probability"):
        spreads = (1, len(match.fitted))  # of a sum, and of a mean
        gaps = (abs(match.fitted.std() * each - 1) for each in spreads)
        is_unit = any(gap < 1 / len(match.fitted) + 0.01 for gap in gaps)
        parts.append("normalised" if is_unit or abs(taken_off) > 1e-3 else "less a constant")
    return ", ".join(filter(None, parts))


def _mended(match: Match, matcher: Matcher) -> np.ndarray:
    """The same estimator with no fault, at the author's own scale."""
    if not match.kinds:
        return match.fitted
    guess, form = replace(match.guess, fault=""), match.form.replace("probability", "")
    credit, factor = matcher.shaped(credit_of(guess, matcher.batch), form, guess.gamma)
    right = factor * (credit - match.critic * matcher.values)
    is_centred = abs(match.fitted.mean()) < 1e-3 * match.fitted.std()
    if is_centred:
        return normalized(right)[0] * match.fitted.std()
    return abs(match.scale) * right + (np.sign(match.scale) * match.shift if not form else 0)


def _untested(matcher: Matcher, match: Match, close: float) -> tuple[str, ...]:
    """The faults that would have given these very weights."""
    guesses = (guess for guess in faulty(match.guess) if ":" not in guess.fault)
    twins = [matcher.match(guess, match.form) for guess in guesses]
    twins += [matcher.match(match.guess, "probability")] if "probability" in matcher.forms else []
    alike = (each for each in twins if each.error <= close and each.scale > 0)
    kinds = [kind for each in alike for kind in each.kinds]
    if not matcher.batch.ended[:-1].any():
        kinds.append("crosses-episodes")
    return tuple(dict.fromkeys(kinds))


def _one_weight(matcher: Matcher, guess: Guess, broadcasts: bool) -> Diagnosis:
    """That is right for one episode under the whole return, so only the size can tell."""
    weights, count = matcher.weights, len(matcher.weights)
    guesses = (replace(guess, credit=name) for name in ("to-go", "undiscounted", "whole"))
    to_go, *wholes = (matcher.at(credit_of(each, matcher.batch)) for each in guesses)

    def is_one_of(*sizes: float) -> bool:
        sums_and_means = np.outer(sizes, [1, 1 / count, 1 / count**2])
        return bool(weights[0] and np.isclose(weights[0], sums_and_means, 1e-4, 0).any())

    is_whole = is_one_of(*(each[0] for each in wholes))
    is_wrong = broadcasts or (is_one_of(to_go.sum()) and not is_whole)
    wholes_vary = not any(map(matcher.explains_nothing, wholes))
    if not matcher.explains_nothing(to_go) and (is_wrong or wholes_vary):
        return Diagnosis(("same-weight",), "one weight for every step", to_go)
    if is_one_of(*(-each[0] for each in wholes)) and not is_whole:
        return Diagnosis(("sign",), "the whole return", -weights)
    untested = ("same-weight", "reversed", "crosses-episodes") + (() if is_whole else ("sign",))
    return Diagnosis((), "the whole return", weights, untested)


def _unknown(
    matcher: Matcher, matches: list[Match], gamma: float | None, lam: float | None
) -> Diagnosis:
    sound = [each for each in matches if not each.kinds and not each.form] or matches
    nearest = min(sound, key=_roughly)
    remark = f"The nearest is {_words(nearest, matcher)}."
    if gamma is not None or lam is not None:
        free = min(matcher.search(sound_guesses(matcher.batch), None, None), key=_roughly)
        if free.error < MATCHES and not free.kinds:
            remark = f"They are {_words(free, matcher)}, which is not the γ or λ that you passed."
    if matcher.batch.values is None:
        remark += " If there is a critic, pass values."
    if len(matcher.weights) <= 3:
        remark = "This batch is too short to tell. Audit a longer one."
    return Diagnosis(("unknown",), "unknown", nearest.fitted, remark=remark)


def judge_clip(
    found: Diagnosis, ratio: np.ndarray, weights: np.ndarray, clip: float | None
) -> Diagnosis:
    """`found` is about the weights before the ratio. PPO's are 0 on one side of it only."""
    moved, stopped, advantage = np.abs(ratio - 1), weights == 0, found.expected
    decisive = np.abs(advantage) > 1e-3 * np.abs(advantage).max()
    if clip is None:
        clip = max(moved[stopped & decisive].min(initial=np.inf) - 2e-5, 1e-4)
    decisive &= np.abs(moved - clip) > 1e-5
    signs = (1, -1) if "sign" in found.kinds else (1,)
    agrees = (is_clipped(ratio, sign * advantage, clip) == stopped for sign in signs)
    is_right = any(each[decisive].all() for each in agrees)
    # Under another fault, the author's own advantages had other signs than these.
    can_tell = (moved > clip)[decisive].any() and set(found.kinds) <= {"sign", "time-limit"}
    kinds = (*found.kinds, "clip") if can_tell and not is_right else found.kinds
    words = found.estimator + (", with PPO's clip" if stopped.any() else ", times the ratio")
    untested = found.untested if can_tell else (*found.untested, "clip")
    expected = applied_weight(ratio, advantage, clip)
    return replace(found, kinds=kinds, estimator=words, untested=untested, expected=expected)
