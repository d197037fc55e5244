"""The constants and curves that several theorems share. Arrays end in (time, case), as in a Case."""

from collections.abc import Sequence
from math import factorial

import numpy as np

from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.payoffs import Nonlinear, OnePopulation, Payoffs, opponents, own_axis_first
from gdcheck.errors import InputError
from gdcheck.maths import Array, dot, exprel, is_float, largest, maximum, minimum, positive_part, root, smallest, taylor
from gdcheck.orbits.case import Case


def payoff_range(payoffs: Payoffs, k: int) -> Array:
    """R_k: the most that player k can gain by changing action."""
    if isinstance(payoffs, Nonlinear):
        raise InputError("payoff_range: is of a table of payoffs, which this game does not have")
    table = payoffs.matrix if isinstance(payoffs, OnePopulation) else own_axis_first(payoffs, k)
    if is_float(table):
        return largest(table.max(axis=0) - table.min(axis=0))
    best = worst = table[0]
    for row in table[1:]:
        best, worst = maximum(best, row), minimum(worst, row)
    return largest(best - worst)


def relative_payoffs(payoffs: Array) -> Array:
    """The same game, with each player's first action paying 0, so that a large constant costs no digits."""
    return np.stack([table - np.take(table, [0], axis=k) for k, table in enumerate(payoffs)])


def gaps(payoffs: Array, k: int, direction: Array) -> Array:
    """D: what player k gains by moving in a direction, such as p - q, against each pure profile of the others."""
    return dot(direction, own_axis_first(payoffs, k))


def drift(case: Case, k: int, direction: Array, t: Array) -> Array:
    """P(t): direction . log x_k(t) as the initial state alone would make it. This is the paper's O(t^(n-1))."""
    return taylor([dot(direction, derivative) for derivative in case.jet(k)], t)


def push(case: Case, k: int, gap: Array, t: Array) -> Array:
    """rate * gap * t^n/n!: what a constant payoff advantage adds to a score by time t."""
    return case.rates[k] * gap * t**case.order / factorial(case.order)


def other_actions(vector: Array, action: int) -> Array:
    return vector[[a for a in range(len(vector)) if a != action]]


def against_action(vector: Array, action: int) -> Array:
    """vector[a] - vector[action] for every other a: relative scores, from scores or from log shares."""
    return other_actions(vector, action) - vector[action]


def deviation_losses(payoffs: Array, profile: Sequence[int], k: int) -> tuple[Array, Array, Array]:
    """What k loses by each deviation from a pure profile: at the profile, at least, and at most."""
    losses = -against_action(own_axis_first(payoffs, k), profile[k])
    at_profile = losses[:, *opponents(profile, k)]  # type: ignore[arg-type]
    return at_profile, np.stack([*map(smallest, losses)]), np.stack([*map(largest, losses)])


def basin_losses(payoffs: Array, profile: Sequence[int], k: int, eps: Array) -> Array:
    """M: the least that k loses by each deviation while everybody keeps 1 - eps on the profile."""
    at_profile, least, _ = deviation_losses(payoffs, profile, k)
    return at_profile - (at_profile - least) * (1 - (1 - eps) ** (len(profile) - 1))


def overshoot(bias: Sequence[Array], pull: Array) -> Array:
    """A bound on the peak of sum_r bias[r-1] t^r/r! - pull t^n/n!, n = len(bias) + 1. Exact for n <= 2."""
    n, peak = len(bias) + 1, 0 * pull
    for r, derivative in enumerate(map(positive_part, bias), 1):  # each term is set against an equal part of the pull
        peak_time = root(derivative * (n - 1) * factorial(n - 1) / (factorial(r - 1) * pull), n - r)
        peak = peak + derivative * peak_time**r * (n - r) / (n * factorial(r))
    return peak


def coasting(friction: Array, t: Array) -> Array:
    """e1(t): the distance covered against friction from unit speed, with no force."""
    return t * exprel(-friction * t)


def falling(friction: Array, t: Array) -> Array:
    """e2(t): the distance covered against friction from rest, under a unit force."""
    return t**2 * exprel(-friction * t, 2)


def force_limit(case: Case, k: int) -> Array:
    """F: a bound on the length of player k's driving force in the embedded simplex."""
    half_range, kernel = payoff_range(case.payoffs, k) / 2, case.kernels[k]
    if isinstance(kernel, PowerKernel):  # the sum of x^p is at most 1
        return half_range
    return half_range * np.sqrt(case.sizes[k] * np.exp(-kernel.log_metric(0 * half_range)))
