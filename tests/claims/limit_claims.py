"""Limits that hold, and limits that do not. The docstring of a false one says what happens instead."""

from functools import partial

import numpy as np

from gdcheck import (
    HigherOrder,
    Inertial,
    OnePopulation,
    PowerKernel,
    at_least,
    at_most,
    conjecture,
    eventually,
    generators,
    repeatedly,
    tends_to,
)
from gdcheck.generators import fixed
from gdcheck.maths import dot, kl_divergence, largest, norm

PENNIES = np.array([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]])
EVEN = [0.5, 0.5]


def pennies(draw, **options):
    return generators.complete(draw, PENNIES[..., None, None] * draw.integers("stake", 1, 4), **options)


def concave(draw):
    """One population with a concave potential, whose maximiser q is inside."""
    m = draw.choice("m", [2, 3, 4])
    b, weights = draw.integers("b", -3, 3, (m, m)), draw.integers("q", 1, 5, (m,))
    matrix, q = -np.einsum("ij...,kj...->ik...", b, b) - np.eye(m)[..., None, None], weights / weights.sum(axis=0)
    pull = (matrix * q).sum(axis=1)
    game = OnePopulation(matrix - pull[:, None] - pull)
    return generators.inertial_case(draw, game, kernels=generators.WELL_POSED, frictionless=False, q=q)


def rounded_saddle(draw):
    a, b = draw.integers("a", 1, 9), draw.integers("b", 1, 9)
    table, q = np.array([[a, 0 * a], [0 * a, b]]), np.stack([b, a]) / (a + b)
    return generators.higher_order_case(draw, np.stack([table, table]), x0=(q, q), orders=[1])


def dies_out(case, solve):
    return tends_to(kl_divergence(case.q, solve(case).log_x[case.k]), np.inf)


def distance_from_start(case, solve):
    return sum(largest(abs(x - x0)) for x, x0 in zip(solve(case).x, case.x0))


@conjecture(given=generators.strictly_dominated)
def true_strict(case, solve):
    return dies_out(case, solve)


@conjecture(given=partial(generators.weakly_dominated, orders=[2, 3], biased=False))
def true_weak(case, solve):
    return dies_out(case, solve)


@conjecture(given=partial(generators.weakly_dominated, orders=[1]))
def false_weak(case, solve):
    """stalls"""
    return dies_out(case, solve)


@conjecture(given=concave)
def true_maximiser(case, solve):
    return tends_to(solve(case).x[0], case.q)


@conjecture(given=fixed([[1, 0]], [[1e-60, 1]], [0, 1]))
def true_slow_start(case, solve):
    return tends_to(solve(case).x[0][0], 1)


@conjecture(given=fixed([[1, 0]], [EVEN], [0, 1], Inertial(PowerKernel(5), friction=1)))
def true_slow_power(case, solve):
    """Like t^(-1/4)."""
    return tends_to(solve(case).x[0][1], 0)


@conjecture(given=fixed([[1, 0]], [EVEN], [0, 1]))
def true_like_one_over_log(case, solve):
    return tends_to(1 / np.log(2 - solve(case).log_x[0][1]), 0)


@conjecture(given=fixed(PENNIES, [[0.75, 0.25], EVEN], [0, 1]))
def true_time_average(case, solve):
    return tends_to(solve(case, lambda now: [now.x[0]]).integrals[0] / case.times, 0.5)


@conjecture(given=partial(pennies, orders=[1]))
def true_recurrence(case, solve):
    return repeatedly(at_most(distance_from_start(case, solve), 0.05))


@conjecture(given=partial(generators.strictly_dominated, mixed_q=False))
def true_eventually(case, solve):
    return eventually(at_most(dot(case.q, solve(case).x[case.k]), 1e-3))


@conjecture(given=rounded_saddle)
def true_but_for_rounding(case, solve):
    return tends_to(solve(case).x[0], case.x0[0])


@conjecture(given=fixed([[1, 0]], [[1e-60, 1]], [0, 1]))
def false_slow_start(case, solve):
    """stalls"""
    return tends_to(solve(case).x[0][0], 0)


@conjecture(given=fixed(OnePopulation([[0, 1], [1, 0]]), [0.25, 0.75], [0, 1], q=[0.5, 0.5]))
def false_by_a_little(case, solve):
    """stalls"""
    return tends_to(solve(case).x[0], case.q * (1 + 1e-6))


@conjecture(given=partial(pennies, orders=[1]))
def false_convergence(case, solve):
    """cycles"""
    return tends_to(solve(case).x[0], 0.5)


@conjecture(given=partial(pennies, orders=[1]))
def false_eventually(case, solve):
    """cycles"""
    return eventually(at_least(solve(case).x[0][0], 0.5))


@conjecture(given=partial(pennies, orders=[1]))
def false_recurrence(case, solve):
    """cycles"""
    return repeatedly(at_most(sum(norm(x - 0.5) for x in solve(case).x), 0.01))


@conjecture(given=partial(pennies, orders=[2]))
def false_bounded(case, solve):
    """diverges"""
    return eventually(at_least(solve(case).log_x[0], -100))


@conjecture(given=fixed([[[1, 0], [0, 1]]] * 2, [[0.25, 0.75], [0.75, 0.25]], [0, 1], HigherOrder()))
def false_on_the_separatrix(case, solve):
    """stalls"""
    x = solve(case).x[0]
    return tends_to(x[0] * x[1], 0)


@conjecture(given=partial(pennies, dynamics="multiplicative-weights:step=0.25"))
def false_for_a_map(case, solve):
    """cycles"""
    return tends_to(solve(case).x[0], 0.5)


BAD_CYCLE = fixed(OnePopulation([[0, -2, 1], [1, 0, -2], [-2, 1, 0]]), [0.5, 0.3, 0.2], [0, 1])


@conjecture(given=BAD_CYCLE)
def false_between_the_vertices(case, solve):
    """cycles"""
    return eventually(at_least(largest(solve(case).x[0]), 0.9))


@conjecture(given=BAD_CYCLE)
def true_between_the_vertices(case, solve):
    x = solve(case).x[0]
    return tends_to(x[0] * x[1] * x[2], 0), repeatedly(at_most(largest(x), 0.6))
