"""Shares that read as 0 or 1, and sides that read as infinite, decide nothing."""

from functools import partial

import numpy as np
import pytest

from gdcheck import OnePopulation, assume, at_least, at_most, conjecture
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.confirm import confirm
from gdcheck.claims.judgement import UNDECIDED
from gdcheck.generators import fixed
from gdcheck.generators.draw import Draw, RandomDraw
from gdcheck.maths import where
from tests.claims.test_twins import decision

# Each takes the better share, the worse one, their log-odds, and the time in units of the gap. It comes with a horizon.
FALSE = {
    "infinite logit": (lambda x, y, z, t: at_least(np.log(x / (1 - x)), t**2, where=t > 39), 40),
    "log of an underflow": (lambda x, y, z, t: at_most(np.log(y), -(t**2), where=t > 790), 800),
    "root of a difference": (lambda x, y, z, t: at_most((1 - x) ** 0.1, 1e-3, where=t > 39), 40),
    "inside the simplex": (lambda x, y, z, t: at_most(z, 90, where=x < 1), 100),
    "on the support": (lambda x, y, z, t: at_most(z, 1800, where=y > 0), 2000),
    "flag": (lambda x, y, z, t: at_least(where(x >= 1, 1, 0), 1, where=t > 39), 40),
}
TRUE = {
    "never at the vertex": (lambda x, y, z, t: at_least(t, 1e6, where=x >= 1), 2000),
    "assumed at the vertex": (lambda x, y, z, t: [assume(x[-1:] >= 1), at_least(t, 1e6)], 2000),
    "flag": (lambda x, y, z, t: at_least(where(x < 1, 1, 0), 1), 2000),
    "unequal": (lambda x, y, z, t: at_most(t, 0, where=np.exp(np.log(y)) / 3 * 3 != y), 2),
    "logit": (lambda x, y, z, t: at_most(np.log(x / (1 - x)), z), 2000),
}
written_or_drawn = pytest.mark.parametrize("is_drawn", [False, True])


def violation(state, horizon, is_drawn):
    def check(case, solve):
        orbit = solve(case)
        return state(*orbit.x[0], orbit.log_x[0][0] - orbit.log_x[0][1], case.times * case.payoffs[0, 0])

    given = partial(decision, horizon=horizon) if is_drawn else fixed([[1, 0]], [[0.5, 0.5]], [0, 1, horizon])
    checker = BatchChecker(conjecture(given=given)(check), close_calls=1, spot_checks=1)
    return checker.check(RandomDraw(np.random.default_rng(0), 8)).violation


@written_or_drawn
@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_falls(name, is_drawn):
    assert violation(*FALSE[name], is_drawn)


@written_or_drawn
@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_does_not(name, is_drawn):
    assert violation(*TRUE[name], is_drawn) is None


@pytest.mark.parametrize(
    ("tilt", "time", "bound", "falls"), [(1e-20, 200, at_most, True), (1e-70, 400, at_least, False)]
)
def test_a_tiny_payoff_breaks_an_unstable_tie(tilt, time, bound, falls):
    given = fixed(OnePopulation([[1, tilt], [0, 1]]), [0.5, 0.5], [0, time])
    claim = conjecture(given=given)(lambda case, solve: bound(solve(case).x[0][0, -1:], 0.75))
    assert bool(BatchChecker(claim).check(RandomDraw(np.random.default_rng(0), 1)).violation) == falls


def test_a_flag_says_nothing_where_the_solver_gave_up():
    given = fixed([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]], [[0.75, 0.25], [0.5, 0.5]], [0, 100])
    claim = conjecture(given=given)(lambda case, solve: at_least(where(solve(case).x[0] < 1, 1, 0), 1))
    assert confirm(claim, given(RandomDraw(np.random.default_rng(0), 1)), steps=3).outcomes == [UNDECIDED]


@pytest.mark.parametrize(("floor", "is_false"), [(0, True), (-5000, False)])
@pytest.mark.parametrize("options", [{}, {"error": 1e-6}])
def test_the_logarithm_of_what_cancels(floor, is_false, options):
    """1 - x is exp(-2000), which is 0 at every precision that is tried."""

    def check(case, solve):
        return at_least(np.log(1 - solve(case).x[0][0, -1:]), floor, **options)

    claim = conjecture(given=fixed([[1, 0]], [[0.5, 0.5]], [0, 2000]))(check)
    assert bool(BatchChecker(claim).check(Draw(1)).violation) == is_false
