"""`gdcheck.solve` against closed forms, SciPy's DOP853 and mpmath.odefun."""

from fractions import Fraction
from math import factorial

import mpmath
import numpy as np
import pytest
from scipy.special import expit

from gdcheck import HigherOrder, Inertial, OnePopulation, PowerKernel, SolverError, solve
from gdcheck.implementations import reference
from tests.solvers.problems import (
    EVEN,
    PENNIES,
    UNEVEN,
    UNEVEN_START,
    UNEVEN_VELOCITY,
    assert_close,
    assert_digits,
    random_problem,
    random_velocity,
)

TIMES = np.linspace(0, 2, 5)
SIZES = [(3,), (2, 2), (4, 1), (3, 5), (2, 3, 2), (2,) * 8]


@pytest.mark.parametrize("order", range(1, 13))
def test_a_constant_gap_gives_polynomial_log_odds(order):
    bias, t = np.arange(1.0, order), np.array([0, 0.5, 3, 20])
    orbit = solve([[3, 0]], [[0.25, 0.75]], t, HigherOrder(order, 0.5), [np.stack([-bias, 0 * bias], axis=1)])
    y = 3 * t**order / factorial(order) - sum(b * t**r / factorial(r) for r, b in enumerate(bias, 1))
    np.testing.assert_allclose(orbit.log_shares[0] @ [1, -1], y / 2 - np.log(3), rtol=1e-12)


def test_a_weakly_dominated_share_follows_its_closed_form():
    orbit = solve([[[1, 1], [1, 0]], [[1, 0], [1, 0]]], EVEN * 2, 10 * TIMES)
    assert_close([orbit.shares[0][:, 1]], [(1 + np.exp(-10 * TIMES)) / (3 + np.exp(-10 * TIMES))], 1e-11)


def test_matching_pennies_keeps_its_invariant_over_many_cycles():
    orbit = solve(PENNIES, [[0.9, 0.1], [0.3, 0.7]], np.linspace(0, 1000, 11))
    assert np.ptp(sum(log_x.sum(axis=1) for log_x in orbit.log_shares)) < 1e-9


@pytest.mark.parametrize("friction", [0, 0.5])
def test_a_free_shahshahani_orbit_is_a_great_circle(friction):
    orbit = solve([[0, 0]], EVEN, TIMES, Inertial(PowerKernel(1), friction), velocity=[[0.25, -0.25]])
    covered = -np.expm1(-friction * TIMES) / friction if friction else TIMES
    assert_close([orbit.shares[0][:, 0]], [np.sin(np.pi / 4 + covered / 4) ** 2], 1e-11)


@pytest.mark.parametrize("sizes", SIZES, ids=str)
@pytest.mark.parametrize("order", [1, 2, 3, 4, 7, 12])
@pytest.mark.parametrize("at_rest", [True, False])
def test_higher_order_agrees_with_dop853(sizes, order, at_rest):
    rng = np.random.default_rng([order, *sizes])
    (payoffs, x0), rates = random_problem(rng, sizes), rng.uniform(0.5, 2, len(sizes))
    derivatives = None if at_rest else [rng.uniform(-0.3, 0.3, (order - 1, m)) for m in sizes]
    times = TIMES * (factorial(order) ** (1 / order) if order < 5 or at_rest else 2) * (0.6 if order > 4 else 1)
    expected = reference.higher_order(payoffs, x0, times, order=order, rates=rates, derivatives=derivatives)
    assert_close(solve(payoffs, x0, times, HigherOrder(order, rates), derivatives).shares, expected)


@pytest.mark.parametrize("sizes", SIZES, ids=str)
@pytest.mark.parametrize("power", [1, 1.5, 1.99, 2, 2.01, 4])
def test_inertial_agrees_with_dop853(sizes, power):
    rng = np.random.default_rng([int(100 * power), *sizes])
    (payoffs, x0), friction = random_problem(rng, sizes), rng.choice([0, 0.5, 2], len(sizes))
    velocity = random_velocity(rng, x0)
    expected = reference.inertial(payoffs, x0, TIMES, power=power, friction=friction, velocity=velocity)
    assert_close(solve(payoffs, x0, TIMES, Inertial(PowerKernel(power), friction), velocity=velocity).shares, expected)


@pytest.mark.parametrize("dynamics", [HigherOrder(1), HigherOrder(3), Inertial(PowerKernel(1.5), 0.5)])
def test_one_population_is_the_diagonal_of_a_symmetric_game(dynamics):
    matrix, x0 = np.array([[0, -1, 2], [2, 0, -1], [-1, 2, 0]]), [0.5, 0.25, 0.25]
    pair = solve([matrix, matrix.T], [x0, x0], TIMES, dynamics)
    assert_close(solve(OnePopulation(matrix), x0, TIMES, dynamics).shares, pair.shares[:1])


def uneven_payoffs(x):
    return [*UNEVEN[0] @ x[3:], *x[:3] @ UNEVEN[1]]


def per_player(values):
    """Each entry's sum over its player's actions."""
    return np.array([sum(values[:3])] * 3 + [sum(values[3:])] * 2)


def test_fifty_digits_of_higher_order_agree_with_odefun():
    rates, bias = np.array([2, 2, 2, 0.5, 0.5]), [0.25, 0, -0.5, 1, 0]

    def shares(y):
        weights = np.array([mpmath.exp(score) for score in rates * y[:5]])
        return weights / per_player(weights)

    with mpmath.workdps(50):
        start = [mpmath.log(x) / rate for x, rate in zip(np.concatenate(UNEVEN_START), rates)]
        expected = shares(
            mpmath.odefun(lambda _, y: [*y[5:], *uneven_payoffs(shares(y))], 0, [*start, *bias], degree=40)(0.125)
        )
    orbit = solve(UNEVEN, UNEVEN_START, [0.125], HigherOrder(2, (2, 0.5)), [[bias[:3]], [bias[3:]]], digits=50)
    assert_digits(np.hstack(orbit.shares), expected)


@pytest.mark.parametrize("p", [1, 2, 3])
def test_fifty_digits_of_inertial_agree_with_odefun_on_the_equation_in_shares(p):
    def field(_, state):
        x, v = np.array(state[:5]), np.array(state[5:])
        free = x**p * uneven_payoffs(x) + p * v**2 / (2 * x)
        return [*v, *(free - x**p * per_player(free) / per_player(x**p) - v / 2)]

    with mpmath.workdps(50):
        start = [mpmath.mpf(value) for value in np.concatenate([*UNEVEN_START, *UNEVEN_VELOCITY])]
        expected = mpmath.odefun(field, 0, start, degree=40)(0.0625)[:5]
    orbit = solve(UNEVEN, UNEVEN_START, [0.0625], Inertial(PowerKernel(p), 0.5), velocity=UNEVEN_VELOCITY, digits=50)
    assert_digits(np.hstack(orbit.shares), expected)


def test_digits_keeps_fractions_exact_and_leaves_the_global_precision_alone():
    third = Fraction(1, 3)
    orbit = solve([[third, 0]], [[third, 2 * third]], [third], HigherOrder(2, third), digits=50)
    assert mpmath.mp.dps == 15 and isinstance(orbit.shares[0][0, 0], mpmath.mpf)
    with mpmath.workdps(60):
        assert_digits(orbit.shares[0][0, 0], 1 / (1 + 2 * mpmath.exp(mpmath.mpf(-1) / 162)), 50)


@pytest.mark.parametrize("scale", [1e-100, 1e-9, 1e9, 1e100])
@pytest.mark.parametrize(("dynamics", "order"), [(HigherOrder(1), 1), (HigherOrder(4), 4), (Inertial(), 2)])
def test_scaling_the_payoffs_only_rescales_time(dynamics, order, scale):
    scaled = solve(UNEVEN * scale, UNEVEN_START, 2 * TIMES / scale ** (1 / order), dynamics)
    assert_close(scaled.shares, solve(UNEVEN, UNEVEN_START, 2 * TIMES, dynamics).shares)


@pytest.mark.parametrize("dynamics", [HigherOrder(2), Inertial()])
def test_a_large_constant_in_the_payoffs_changes_nothing(dynamics):
    shifted = solve(UNEVEN - 2.0**40, UNEVEN_START, TIMES, dynamics)
    assert_close(shifted.shares, solve(UNEVEN, UNEVEN_START, TIMES, dynamics).shares, 1e-14)


@pytest.mark.parametrize("digits", [None, 50])
@pytest.mark.parametrize("dynamics", [HigherOrder(3), Inertial(PowerKernel(1))])
def test_nothing_moves_at_time_zero_or_with_single_actions(dynamics, digits):
    assert_close(solve(UNEVEN, UNEVEN_START, [0], dynamics, digits=digits).shares, [[x] for x in UNEVEN_START], 1e-15)
    assert_close(solve([[[1]], [[2]]], [[1], [1]], [0, 5], dynamics, digits=digits).shares, np.ones((2, 2, 1)), 0)


def test_the_start_is_at_time_zero_whatever_times_are_asked_for():
    assert_close([solve([[3, 0]], EVEN, [1, 1, 2]).shares[0][:, 0]], [expit([3, 3, 6])], 1e-12)


def test_a_tighter_tolerance_gives_a_smaller_error():
    def shares(**options):
        return solve(UNEVEN, UNEVEN_START, [6], HigherOrder(2), **options).log_shares[0].astype(float)

    loose, tight = (abs(shares(tolerance=t) - shares(digits=20)).max() for t in (1e-4, 1e-14))
    assert tight < 1e-11 < loose < 1e-2


def test_an_orbit_that_overflows_raises_and_is_named():
    with pytest.raises(SolverError, match="orbit 1 of the batch"):
        solve([[[1, 0]], [[1e308, -1e308]]], EVEN, [0, 10])
