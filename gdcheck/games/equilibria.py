"""Pure equilibria, potentials and zero sums. Payoffs that differ only by rounding are tied."""

import numpy as np

from gdcheck.games.game import GameLike, as_game
from gdcheck.games.ties import ROUNDING, beats


def best_replies(payoff: np.ndarray, player: int) -> np.ndarray:
    """At which profiles the player's own action is a best reply, given the player's payoff tensor."""
    return ~beats(payoff.max(axis=player, keepdims=True), payoff)


def only_best_replies(payoff: np.ndarray, player: int) -> np.ndarray:
    """At which profiles it is the only one."""
    best = best_replies(payoff, player)
    return best & (best.sum(axis=player, keepdims=True) == 1)


def pure_equilibria(payoffs: GameLike) -> list[tuple[int, ...]]:
    """The profiles at which no player gains by deviating."""
    return _profiles_in_all([best_replies(u, k) for k, u in enumerate(as_game(payoffs).strategic_form.payoffs)])


def strict_equilibria(payoffs: GameLike) -> list[tuple[int, ...]]:
    """The profiles at which every player loses by deviating."""
    return _profiles_in_all([only_best_replies(u, k) for k, u in enumerate(as_game(payoffs).strategic_form.payoffs)])


def potential(payoffs: GameLike) -> np.ndarray | None:
    """P with u_k(a) - u_k(b) = P(a) - P(b) whenever only player k moves, and 0 at the first profile; or None."""
    u = as_game(payoffs).strategic_form.payoffs
    candidate, error = np.zeros(u.shape[1:]), np.zeros(u.shape[1:])
    for k in range(len(u)):
        # Walk from the first profile, one player at a time: those after k have not moved yet.
        step = u[k][(slice(None),) * (k + 1) + (slice(1),) * (len(u) - k - 1)]
        candidate += step - step.take([0], axis=k)
        error += ROUNDING * (np.abs(step) + np.abs(step.take([0], axis=k)) + np.abs(candidate))
    for k in range(len(u)):
        rest = u[k] - candidate  # must not depend on player k's action
        allowed = 2 * (error + ROUNDING * np.abs(u[k]))
        if not ((rest - allowed).max(axis=k) <= (rest + allowed).min(axis=k)).all():
            return None
    return candidate


def is_zero_sum(payoffs: GameLike) -> bool:
    """Whether the players' payoffs add up to 0 at every profile."""
    u = as_game(payoffs).strategic_form.payoffs
    return bool((np.abs(u.sum(axis=0)) <= len(u) * (ROUNDING * np.abs(u)).sum(axis=0)).all())


def is_symmetric(payoffs: GameLike) -> bool:
    """Whether it is a game [A, A.T], which one population can play."""
    u = as_game(payoffs).strategic_form.payoffs
    return len(u) == 2 and np.array_equal(u[0], u[1].T)


def _profiles_in_all(masks: list[np.ndarray]) -> list[tuple[int, ...]]:
    return [*zip(*(actions.tolist() for actions in np.nonzero(np.all(masks, axis=0))))]
