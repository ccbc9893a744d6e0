"""Which states play can reach, and whether the objective is defined on them."""

import numpy as np

from pgarcade.errors import UsageError
from pgarcade.lab.mdp import MDP


def reachable_states(mdp: MDP) -> np.ndarray:
    """Mark the states that play can come to. Refuse an MDP whose objective has no one value."""
    reach = _reach(mdp.transitions.sum(axis=1) > 0)  # the same under every softmax policy
    reachable = np.asarray(reach[mdp.start > 0].any(axis=0))
    if mdp.is_average:
        _check_one_recurrent_class(mdp, reach, reachable)
    elif mdp.gamma == 1:
        _check_return_is_finite(mdp, reach, reachable)
    return reachable


def _reach(leads_to: np.ndarray) -> np.ndarray:
    """[s, t]: whether t can follow s, given which states can follow in one step."""
    reach = leads_to | np.eye(len(leads_to), dtype=bool)
    for _ in range(len(reach).bit_length()):  # each squaring doubles the length of the paths
        paths = reach.astype(np.float32)
        reach = paths @ paths > 0
    return reach


def _check_one_recurrent_class(mdp: MDP, reach: np.ndarray, reachable: np.ndarray) -> None:
    can_leave_for_good = (reach & ~reach.T).any(axis=1)
    recurrent = reachable & ~can_leave_for_good
    classes = len(np.unique(reach[recurrent], axis=0))
    if classes > 1:
        raise UsageError(
            f"The average-reward form is undefined on {mdp.name}: it has {classes} recurrent "
            "classes, so the long run depends on the start. Use --form start-state with a "
            "--gamma below 1."
        )


def _check_return_is_finite(mdp: MDP, reach: np.ndarray, reachable: np.ndarray) -> None:
    can_end_now = mdp.ending.any(axis=1)
    can_end_later = reach[reachable][:, can_end_now].any(axis=1)
    if not can_end_later.all():
        raise UsageError(
            f"The start-state form is undefined on {mdp.name} at γ = 1: play can go on with no "
            "ending, so the return has no limit. Use a --gamma below 1, or --form average-reward."
        )
    if _has_paying_loop(mdp, reachable):
        raise UsageError(
            f"{mdp.name} has no best policy at γ = 1: play can avoid the ending in a loop that "
            "pays, so the return has no limit. Use a --gamma below 1, or --form average-reward."
        )


def _has_paying_loop(mdp: MDP, reachable: np.ndarray) -> bool:
    """Whether some policy collects reward without end.

    This is policy iteration for a player who never risks the ending but may stop at any time.
    Only such a loop can make it better never to stop.
    """
    is_safe = reachable[:, None] & (mdp.ending == 0)
    rewards = np.where(is_safe, mdp.mean_reward, -np.inf)
    v = np.zeros(mdp.states)
    chosen_rewards = np.zeros(mdp.states)
    chain = np.zeros((mdp.states, mdp.states))  # a row of zeros stops
    while True:
        q = rewards + mdp.transitions @ v
        rounding = 1e-10 * (v.max() + rewards.max(initial=0))
        improves = q.max(axis=1) > v + rounding
        if not improves.any():
            return False
        actions = q.argmax(axis=1)[improves]
        chain[improves] = mdp.transitions[improves, actions]
        chosen_rewards[improves] = rewards[improves, actions]

        stops = ~chain.any(axis=1)
        can_stop = _reach(chain > 0)[:, stops].any(axis=1)
        if not can_stop.all():
            return True
        v[:] = np.linalg.solve(np.eye(mdp.states) - chain, chosen_rewards)
