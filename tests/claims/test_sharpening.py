"""Best constants, and the times between outputs."""

from functools import partial

import numpy as np
import pytest

import gdcheck
from gdcheck import at_least, best_constant, conjecture, generators
from gdcheck.claims.batches import BatchChecker
from gdcheck.formulas import payoff_range
from gdcheck.generators.draw import RandomDraw
from gdcheck.maths import kl_divergence

__gdcheck_test__ = False


@conjecture(given=partial(generators.higher_order, orders=[1]))
def hoeffding(case, solve):
    """KL(x(0) | x(t)) <= (rate R t)^2 / 8, and no smaller constant will do."""
    for k, log_x in enumerate(solve(case).log_x):
        pull = case.rates[k] * payoff_range(case.payoffs, k)
        yield best_constant(kl_divergence(case.x0[k], log_x), (pull * case.times) ** 2)


def test_the_best_constant_is_hoeffdings_and_comes_with_its_case():
    [entry] = gdcheck.run(hoeffding, cases=500, seed=1)["claims"]
    assert entry["status"] == "held" and 0.99 / 8 < entry["constant"] <= 1 / 8
    assert entry["constant_time"] in entry["constant_case"]["times"]


def test_rounding_over_next_to_nothing_is_no_constant():
    @conjecture(given=generators.fixed([[1, 0]], [[0.3, 0.7]], [0, 1e-12, 1e-9, 1e-3]))
    def first_instants(case, solve):
        return best_constant(kl_divergence(case.x0[0], solve(case).log_x[0]), case.times**2)

    assert gdcheck.run(first_instants)["claims"][0]["constant"] == pytest.approx(0.3 * 0.7 / 2, rel=1e-3)


def passes_by(case, solve):
    """False for an instant, as the first share passes 0.6."""
    return at_least(1e-5 + (solve(case).x[0][0] - 0.6) ** 2, 1.0001e-5)


def decision(draw, **options):
    payoffs = np.array([[1.0, 0]])[..., None, None] * draw.uniform("gap", 1, 2)
    return generators.higher_order_case(draw, payoffs, orders=[1], x0=[0 * payoffs[0] + 0.5], **options)


def test_a_violation_between_outputs_is_found_and_stored_with_its_time():
    claim = conjecture(given=partial(decision, reach=8))(passes_by)
    violation = BatchChecker(claim).check(RandomDraw(np.random.default_rng(0), 32)).violation
    shares = gdcheck.Solver()(violation.case).x[0][0]
    assert np.abs(shares - 0.6).min() < 4e-5


def test_times_that_were_given_are_kept():
    claim = conjecture(given=lambda draw: decision(draw).replace(times=np.linspace(0, 2, 9)[:, None]))(passes_by)
    assert BatchChecker(claim).check(RandomDraw(np.random.default_rng(0), 8)).violation is None
