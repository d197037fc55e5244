"""Two limits that need no deadline, and a constant that needs no guess."""

from functools import partial

import numpy as np

from gdcheck import OnePopulation, at_most, best_constant, conjecture, generators, repeatedly, tends_to
from gdcheck.formulas import payoff_range
from gdcheck.maths import kl_divergence, largest


def with_stable_state(draw):
    """The potential is strictly concave, and largest at q."""
    m = draw.choice("actions", [2, 3, 4])
    b, weights = draw.integers("b", -3, 3, (m, m)), draw.integers("q", 1, 5, (m,))
    matrix, q = -np.einsum("ij...,kj...->ik...", b, b) - np.eye(m)[..., None, None], weights / weights.sum(axis=0)
    pull = (matrix * q).sum(axis=1)
    game = OnePopulation(matrix - pull[:, None] - pull)
    return generators.inertial_case(draw, game, kernels=generators.WELL_POSED, frictionless=False, q=q)


@conjecture(given=with_stable_state)
def converges(case, solve):
    """True: with friction, inertial play converges to the evolutionarily stable state."""
    return tends_to(solve(case).x[0], case.q)


def centred_zero_sum(draw):
    table = draw.integers("payoffs", -5, 5, (draw.choice("actions", [2, 3]),) * 2)
    table = (
        len(table) * table - table.sum(axis=0) - table.sum(axis=1, keepdims=True) + table.mean(axis=(0, 1)) * len(table)
    )
    return generators.complete(draw, np.stack([table, -table]), orders=[1])


@conjecture(given=centred_zero_sum)
def recurs(case, solve):
    """True: in a zero-sum game with an interior equilibrium, play keeps coming back to its start."""
    return repeatedly(at_most(sum(largest(abs(x - x0)) for x, x0 in zip(solve(case).x, case.x0)), 0.05))


@conjecture(given=partial(generators.higher_order, orders=[1]))
def hoeffding(case, solve):
    """True: KL(x(0) | x(t)) is at most a constant times (rate R t)^2. Hoeffding's lemma gives 1/8."""
    pull = case.rates[0] * payoff_range(case.payoffs, 0)
    return best_constant(kl_divergence(case.x0[0], solve(case).log_x[0]), (pull * case.times) ** 2)
