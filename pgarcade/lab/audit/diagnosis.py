"""From the matches to what can be said: the estimator, its faults, and what went untested."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pgarcade.credit.baselines import normalized
from pgarcade.credit.ratios import applied_weight, is_clipped
from pgarcade.lab.audit.credits import Guess, credit_of, faulty, n_step_guesses, sound_guesses
from pgarcade.lab.audit.findings import AuditDiagnosis
from pgarcade.lab.audit.inputs import AuditedBatch
from pgarcade.lab.audit.matching import EXACT, FORMS, MATCHES, Match, Matcher
from pgarcade.lab.audit.search import Rates, search

NEGLIGIBLE = 1e-3  # a multiple of V, or a share of the weights' size, that counts as 0
CLIP_EDGE = 1e-5  # rounding may put a ratio this near to the clip on either side of it
SMALLEST_CLIP = 1e-4


def diagnose(matcher: Matcher, rates: Rates, broadcasts: bool) -> AuditDiagnosis:
    """`broadcasts` says that the loss went through N × N numbers."""
    if matcher.explains_nothing(matcher.weights):
        return _one_weight(matcher, rates, broadcasts)
    matches = _all_matches(matcher, rates)
    best = min(matches, key=lambda match: match.error)
    if best.error > MATCHES and broadcasts:  # a clip, or rounding, has made the one weight uneven
        return _one_weight(matcher, rates, broadcasts)
    if best.error > MATCHES:
        return _unknown(matcher, matches, rates)

    if best.kinds and rates.gamma is None:  # the fault's γ may suit a sound estimator too
        lam = best.guess.lam if rates.lam is None else rates.lam
        matches += search(matcher, sound_guesses(matcher.batch), Rates(best.guess.gamma, lam))
    tolerance = min(max(100 * best.error, EXACT), MATCHES)
    tied = _simplest([match for match in matches if match.error <= tolerance], matcher)
    match = tied[0]

    kinds = _once_each(kind for each in tied for kind in each.kinds)
    remark = ""
    if len(kinds) > len(match.kinds):
        remark = f"This batch cannot tell {' from '.join(kinds)}. Longer, uneven play would."
    if _ends_at_time_limits(match, matcher.batch):
        kinds += ("time-limit",)
    return AuditDiagnosis(
        kinds=kinds,
        estimator=_words(match, matcher),
        expected=_mended(match, matcher),
        untested=_untested(matcher, match, tolerance),
        remark=remark,
    )


def plain_credit(matcher: Matcher, credit: str, rates: Rates) -> np.ndarray:
    """A credit with no fault, at each audited step. It has no discount unless γ was given."""
    gamma = 1.0 if rates.gamma is None else rates.gamma
    return matcher.at(credit_of(Guess(credit, gamma=gamma), matcher.batch))


def _once_each(kinds: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(kinds))


def _all_matches(matcher: Matcher, rates: Rates) -> list[Match]:
    """Try the common, sound estimators, and the rest only if none of those is exact."""
    sound = sound_guesses(matcher.batch)
    matches = search(matcher, sound, rates)
    if any(match.error < EXACT and not match.kinds for match in matches):
        return matches
    mistaken = [mistake for guess in sound for mistake in faulty(guess)]
    matches += search(matcher, n_step_guesses(matcher.batch), rates)
    matches += search(matcher, mistaken, rates)
    return matches


def _simplest(matches: list[Match], matcher: Matcher) -> list[Match]:
    """Prefer the fewest faults, then the plain form, and then no shift."""

    def complexity(match: Match) -> tuple[int, bool, bool]:
        return len(match.kinds), bool(match.form), _is_shifted(match, matcher)

    least = min(complexity(match) for match in matches)
    return [match for match in matches if complexity(match) == least]


def _is_shifted(match: Match, matcher: Matcher) -> bool:
    return bool(abs(match.shift) > 1e-4 * np.abs(matcher.weights).max())


def _ends_at_time_limits(match: Match, batch: AuditedBatch) -> bool:
    """Whether the script has a critic, and yet takes a time limit for an ending."""
    guess = match.guess
    has_critic = guess.uses_critic or abs(match.critic) > NEGLIGIBLE
    bootstraps = guess.uses_critic and guess.bootstraps_limits and batch.final_values.any()
    return bool(has_critic and batch.truncated.any() and not bootstraps)


def _words(match: Match, matcher: Matcher) -> str:
    guess = match.guess
    parts = [guess.words()]
    if FORMS[match.form]:
        parts.append(FORMS[match.form])

    values_taken_off = match.critic
    if guess.uses_critic:  # an advantage has had V taken off once already
        values_taken_off += 1
    subtracts_values = abs(values_taken_off) > NEGLIGIBLE
    name_implies_values = guess.credit == "critic" and guess.lam < 1
    if subtracts_values and not name_implies_values:
        parts.append("less V")

    if _is_shifted(match, matcher) and match.form in ("", "probability"):
        if subtracts_values or _has_unit_spread(match.fitted):
            parts.append("normalised")
        else:
            parts.append("less a constant")
    return ", ".join(parts)


def _has_unit_spread(weights: np.ndarray) -> bool:
    """Normalised weights have a spread of 1 if the loss is a sum, and of 1/N if it is a mean."""
    count = len(weights)
    tolerance = 1 / count + 0.01  # the spread may have been divided by N − 1
    return any(abs(weights.std() * divisor - 1) < tolerance for divisor in (1, count))


def _mended(match: Match, matcher: Matcher) -> np.ndarray:
    """The same estimator with no fault, at the author's own scale."""
    if not match.kinds:
        return match.fitted
    guess = replace(match.guess, fault="")
    form = "" if match.form == "probability" else match.form
    credit = matcher.centred(credit_of(guess, matcher.batch), form)
    right = matcher.factor(form, guess.gamma) * (credit - match.critic * matcher.values)

    spread = match.fitted.std()
    is_centred = abs(match.fitted.mean()) < NEGLIGIBLE * spread
    if is_centred:
        standardised, _, _ = normalized(right)
        return standardised * spread
    shift = 0 if form else np.sign(match.scale) * match.shift
    return abs(match.scale) * right + shift


def _untested(matcher: Matcher, match: Match, tolerance: float) -> tuple[str, ...]:
    """The faults that would have given the very weights of this sound match."""
    if match.kinds:
        return ()
    commonest_variants = [guess for guess in faulty(match.guess) if guess.fault == guess.kind]
    rivals = [matcher.match(guess, match.form) for guess in commonest_variants]
    if "probability" in matcher.forms:
        rivals.append(matcher.match(match.guess, "probability"))
    kinds: list[str] = []
    for rival in rivals:
        if rival.error <= tolerance and rival.scale > 0:
            kinds += rival.kinds
    if not matcher.batch.ended[:-1].any():
        kinds.append("crosses-episodes")
    return _once_each(kinds)


def _one_weight(matcher: Matcher, rates: Rates, broadcasts: bool) -> AuditDiagnosis:
    """Every step has the same weight.

    That is right for one episode under the whole return, so only the weight's size can tell.
    """
    weights = matcher.weights
    to_go = plain_credit(matcher, "to-go", rates)
    wholes = [plain_credit(matcher, credit, rates) for credit in ("undiscounted", "whole")]
    first_returns = np.array([whole[0] for whole in wholes])

    is_whole_return = _is_sum_or_mean(weights, first_returns)
    is_sum_of_returns = _is_sum_or_mean(weights, to_go.sum()) and not is_whole_return
    wholes_vary = not any(matcher.explains_nothing(whole) for whole in wholes)
    to_go_varies = not matcher.explains_nothing(to_go)
    if to_go_varies and (broadcasts or is_sum_of_returns or wholes_vary):
        return AuditDiagnosis(("same-weight",), "one weight for every step", expected=to_go)
    if _is_sum_or_mean(weights, -first_returns) and not is_whole_return:
        return AuditDiagnosis(("sign",), "the whole return", expected=-weights)

    untested = ["same-weight", "reversed", "crosses-episodes"]
    if not is_whole_return:
        untested.append("sign")
    return AuditDiagnosis((), "the whole return", expected=weights, untested=tuple(untested))


def _is_sum_or_mean(weights: np.ndarray, totals: np.ndarray) -> bool:
    """Whether the one weight is one of these totals, perhaps averaged over N or N × N numbers."""
    if weights[0] == 0:
        return False
    count = len(weights)
    sizes = np.outer(totals, [1, 1 / count, 1 / count**2])
    return bool(np.isclose(weights[0], sizes, rtol=1e-4, atol=0).any())


def _nearest(matches: list[Match]) -> Match:
    """Exact matches count as equal, so that the commonest of them wins."""
    return min(matches, key=lambda match: max(match.error, EXACT))


def _unknown(matcher: Matcher, matches: list[Match], rates: Rates) -> AuditDiagnosis:
    plain = [match for match in matches if not match.kinds and not match.form]
    nearest = _nearest(plain or matches)
    remark = f"The nearest is {_words(nearest, matcher)}."
    unknown_rates = Rates(gamma=None, lam=None)
    if rates != unknown_rates:
        free = _nearest(search(matcher, sound_guesses(matcher.batch), unknown_rates))
        if free.error < MATCHES and not free.kinds:
            remark = f"They are {_words(free, matcher)}, which is not the γ or λ that you passed."
    if matcher.batch.values is None:
        remark += " If there is a critic, pass values."
    if len(matcher.weights) <= 3:
        remark = "This batch is too short to tell. Audit a longer one."
    return AuditDiagnosis(("unknown",), "unknown", expected=nearest.fitted, remark=remark)


def judge_clip(
    found: AuditDiagnosis, ratio: np.ndarray, weights: np.ndarray, clip: float | None
) -> AuditDiagnosis:
    """Add PPO's ratio and clip to `found`, which is about the weights before the ratio."""
    advantage = found.expected
    moved = np.abs(ratio - 1)
    stopped = weights == 0
    decisive = np.abs(advantage) > NEGLIGIBLE * np.abs(advantage).max()
    if clip is None:  # it is just under the least move that was stopped
        least_stopped = moved[stopped & decisive].min(initial=np.inf)
        clip = max(least_stopped - 2 * CLIP_EDGE, SMALLEST_CLIP)
    decisive &= np.abs(moved - clip) > CLIP_EDGE

    # If the sign is flipped, that may have happened before the clip or after it.
    should_stop = [is_clipped(ratio, advantage, clip)]
    if "sign" in found.kinds:
        should_stop.append(is_clipped(ratio, -advantage, clip))
    is_right = any((steps == stopped)[decisive].all() for steps in should_stop)

    # Under another fault, the author's own advantages had other signs than these.
    can_tell = (moved > clip)[decisive].any() and set(found.kinds) <= {"sign", "time-limit"}
    if not can_tell:
        found = replace(found, untested=(*found.untested, "clip"))
    elif not is_right:
        found = replace(found, kinds=(*found.kinds, "clip"))

    ending = "with PPO's clip" if stopped.any() else "times the ratio"
    expected = applied_weight(ratio, advantage, clip)
    return replace(found, estimator=f"{found.estimator}, {ending}", expected=expected)
