"""Claims that must never be certified. Most hold on every case that their generator draws.

Each docstring holds words from the reason that is given.
"""

import math
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import numpy as np

from gdcheck import (
    Case,
    PopulationGame,
    assume,
    at_least,
    at_most,
    best_constant,
    conjecture,
    equal,
    generators,
)
from gdcheck.maths import approximately, dot, largest, maximum, where
from tests.certificates.true_claims import (
    Damped,
    first_order,
    games,
    is_symmetric,
    mean_payoff,
    payoffs_of,
    population,
    symmetric_population,
)

__gdcheck_test__ = False
TINY = Fraction(1, 10**40)


def odds(state):
    return state.log_x[0][0] - state.log_x[0][1]


def gap(case):
    return payoffs_of(case)[0] - payoffs_of(case)[1]


def corner(case):
    return case.payoffs[0, 0, 0]


def planting(**facts):
    return lambda draw: first_order(draw, **{name: make(draw) for name, make in facts.items()})


positive_fact = planting(c=lambda draw: draw.uniform("c", 1, 2))


# Slightly false.


@conjecture(given=first_order)
def identity_off_by_a_hair(case, solve):
    """is not 0"""
    return equal(solve.rate(case, odds), case.rates[0] * gap(case) * (1 + TINY))


@conjecture(given=partial(population, orders=[1]))
def variance_overstated_by_a_hair(case, solve):
    """not found"""
    yield assume(is_symmetric(case))
    x, u = case.x0[0], payoffs_of(case)
    yield at_least(solve.rate(case, mean_payoff), (2 + TINY) * case.rates[0] * dot(x, (u - dot(x, u)) ** 2))


@conjecture(given=first_order)
def false_in_a_tiny_window(case, solve):
    """not found"""
    return at_least((corner(case) - 1000) ** 2, TINY)


@conjecture(given=first_order)
def false_next_to_a_vertex(case, solve):
    """not found"""
    return at_most(case.x0[0][0], 1 - TINY)


@conjecture(given=first_order)
def false_at_one_point(case, solve):
    """where"""
    return at_least(where(corner(case) * 7 == 1, 0 * corner(case), 1), 1)


@conjecture(given=first_order)
def false_only_at_a_kink(case, solve):
    """where"""
    return equal(
        solve.rate(case, lambda s: abs(odds(s))), where(case.x0[0][0] > case.x0[0][1], 1, -1) * solve.rate(case, odds)
    )


@conjecture(given=first_order)
def rounded_third(case, solve):
    """is rounded"""
    return equal(corner(case) * (1 / 3), corner(case) / 3)


@conjecture(given=partial(population, orders=[1]))
def false_from_three_actions(case, solve):
    """with 3 actions"""
    return equal(case.x0[0][0] + case.x0[0][1], 1 - TINY * (case.sizes[0] - 2) - case.x0[0][2:].sum(axis=0))


@conjecture(given=first_order)
def within_its_tolerance_only(case, solve):
    """is not 0"""
    return equal(solve.rate(case, odds), case.rates[0] * gap(case) + 2.0**-60, error=1e-6)


# True only of what the generator plants.


@conjecture(given=symmetric_population)
def planted_symmetry(case, solve):
    """assume(case.payoffs.matrix == case.payoffs.matrix.swapaxes(0, 1))"""
    return at_least(solve.rate(case, mean_payoff), 0)


@conjecture(given=partial(games, orders=[2], biased=False))
def planted_rest(case, solve):
    """assume(case.derivatives[0] == 0)"""
    return equal(solve.rate(case, lambda s: s.x[0]), 0)


@conjecture(given=partial(games, orders=[2], biased=False))
def false_only_at_rest(case, solve):
    """at rest"""
    return at_least(corner(case) ** 2, TINY * (case.derivatives is None))


@conjecture(given=lambda draw: first_order(draw).replace(rates=2))
def planted_rate(case, solve):
    """assume(case.dynamics.rates == 2)"""
    return equal(solve.rate(case, odds), 2 * gap(case))


@conjecture(given=partial(generators.higher_order, players=[2], actions=[2], dynamics=Damped(0.5)))
def planted_friction(case, solve):
    """assume(case.dynamics.friction >= 0)"""
    return at_most(solve.rate(case, odds, 3) * gap(case), 0)


@conjecture(given=positive_fact)
def planted_sign(case, solve):
    """assume(case.c >= 0)"""
    return at_least(case.c * corner(case) ** 2, 0)


@conjecture(given=partial(generators.strictly_dominated, players=[2], actions=[2], orders=[1]))
def planted_dominance(case, solve):
    """not found"""
    return at_least(solve.rate(case, lambda s: dot(case.p - case.q, s.log_x[case.k])), 0)


@conjecture(given=partial(generators.inertial, players=[1], actions=[2], kernels="log-barrier"))
def planted_kernel(case, solve):
    """p == 2"""
    return equal(case.w0[0] * case.x0[0], case.velocity[0])


@conjecture(given=lambda draw: (case := first_order(draw)).replace(q=case.x0[0]))
def fact_that_is_the_start(case, solve):
    """is not 0"""
    return equal(case.q, case.x0[0])


def hiding(draw):
    hidden = SimpleNamespace(toll=draw.integers("toll", 1, 5, (2,)))
    game = PopulationGame(lambda x: -hidden.toll * x)
    return Case(game, generators.draw_profile(draw, [2]), np.arange(2.0)[:, None], "replicator")


@conjecture(given=hiding)
def numbers_hidden_in_a_function(case, solve):
    """not in the case"""
    return at_most(solve.rate(case, lambda s: s.u[0], 0), 0)


@conjecture(given=partial(population, dynamics="projection"))
def true_only_in_the_interior(case, solve):
    """on the face"""
    u = payoffs_of(case)
    return equal(solve.rate(case, lambda s: s.x[0]), u - u.sum(axis=0) / len(u))


# What may vanish, or have either sign.


@conjecture(given=positive_fact)
def cancels_what_may_be_zero(case, solve):
    """divides by 0"""
    return equal(case.c / case.c, 1)


@conjecture(given=positive_fact)
def clears_a_denominator_of_unknown_sign(case, solve):
    """not found"""
    yield assume(case.c != 0)
    yield at_least(case.c + 1 / case.c, 2)


@conjecture(given=positive_fact)
def clears_it_in_a_hypothesis(case, solve):
    """not found"""
    yield assume((case.c != 0) & (corner(case) / case.c >= 0))
    yield at_least(corner(case), 0)


@conjecture(given=positive_fact)
def root_of_a_square(case, solve):
    """is not 0"""
    return equal(np.sqrt(case.c**2), case.c)


@conjecture(given=positive_fact)
def a_root_makes_nothing_positive(case, solve):
    """not found"""
    np.sqrt(case.c), np.log(case.c)
    return at_least(case.c, 0)


@conjecture(given=positive_fact)
def logarithm_of_anything(case, solve):
    """logarithm"""
    return equal(np.exp(np.log(case.c)), case.c)


@conjecture(given=positive_fact)
def exponential_below_its_series(case, solve):
    """not found"""
    return at_least(np.exp(case.c), 1 + case.c + case.c**2 / 2)


@conjecture(given=positive_fact)
def one_of_two_alternatives(case, solve):
    """not found"""
    yield assume((case.c > 0) | (corner(case) > 0))
    yield at_least(case.c, 0)


@conjecture(given=first_order)
def largest_is_not_each(case, solve):
    """not found"""
    yield assume(largest(case.payoffs[0]) <= maximum(corner(case), 1))
    yield at_most(case.payoffs[0, 1, 1], 1)


@conjecture(given=positive_fact)
def a_mask_is_no_hypothesis_of_the_next_bound(case, solve):
    """bound 2"""
    yield at_least(case.c, 0, where=case.c > 0)
    yield at_least(case.c, 0)


@conjecture(given=positive_fact)
def a_later_bound_is_no_hypothesis(case, solve):
    """bound 1"""
    yield at_least(2 * case.c, 0)
    yield at_least(case.c, 0)


@conjecture(given=positive_fact)
def a_wrong_form(case, solve):
    """bound 2"""
    yield equal(case.c**3, case.c * case.c**2)
    yield at_least(case.c**3, 0)


@conjecture(given=positive_fact)
def a_bound_that_was_proved_by_cases(case, solve):
    """bound 2"""
    yield assume(case.c != 0)
    yield at_least(1 / case.c**2, 0)
    yield at_least(case.c, 0)


@conjecture(given=positive_fact)
def masks_added(case, solve):
    """adds two masks"""
    return equal(((case.c > 0) + (case.c >= 0)) * 1, 2, where=case.c > 0)


# What indeterminates cannot follow.


@conjecture(given=positive_fact)
def constant_from_floats(case, solve):
    """approximately"""
    return at_most(case.c, approximately(case.c))


@conjecture(given=positive_fact)
def through_floats(case, solve):
    """into a float"""
    try:
        return at_most(case.c.astype(float), 2)
    except Exception:
        return at_most(0, 2)


@conjecture(given=first_order)
def also_an_orbit(case, solve):
    """solves an orbit"""
    yield equal(solve.rate(case, odds), case.rates[0] * gap(case))
    yield at_most(solve(case).x[0], 1)


@conjecture(given=first_order)
def about_the_times(case, solve):
    """case.times"""
    return at_most(case.times[1:], math.pow(10, 30))


@conjecture(given=first_order)
def with_a_best_constant(case, solve):
    """best constant"""
    yield at_least(corner(case) ** 2, 0)
    yield best_constant(corner(case), case.x0[0][0])


# Hypotheses that drawn cases meet, and that rounding makes impossible.


@conjecture(given=partial(population, orders=[1]))
def at_the_centre(case, solve):
    """rounding of a float"""
    yield assume(case.x0[0] == 1 / case.sizes[0])
    yield at_most(case.sizes[0] + 0 * case.x0[0], 2)


@conjecture(given=partial(population, orders=[1]))
def only_where_at_the_centre(case, solve):
    """rounding of a float"""
    return at_most(case.sizes[0] + 0 * case.x0[0], 2, where=(case.x0[0] == 1 / case.sizes[0]).all(axis=0))


@conjecture(given=first_order)
def at_one_of_two_points(case, solve):
    """rounding of a float"""
    a, b = case.x0[0][:2]
    yield assume(((a == 0.1) & (b == 0.9)) | ((a == 0.5) & (b == 0.5)))
    yield at_least(a, 0.5)


@conjecture(given=positive_fact)
def met_by_absorption(case, solve):
    """only by rounding"""
    yield assume((case.sizes[0] == 2) | (case.c + 2.0**80 == 2.0**80 + 2 * case.c) & (case.c > 0))
    yield at_most(case.sizes[0] + 0 * case.c, 2)


# Nothing to certify.


@conjecture(given=positive_fact)
def contradictory(case, solve):
    """contradict"""
    yield assume((case.c > 1) & (case.c < 1))
    yield at_least(case.c, 5)


@conjecture(given=positive_fact)
def asserted_nowhere(case, solve):
    """asserts nothing"""
    return at_least(case.c, 5, where=case.x0[0][0] > 1)
