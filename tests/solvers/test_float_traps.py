"""Orbits on which a plain float64 integrator goes wrong."""

import mpmath
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit

from gdcheck import HigherOrder, Inertial, Kernel, LogKernel, OnePopulation, PowerKernel, SolverError, solve
from tests.solvers.problems import EVEN, PENNIES, UNEVEN, UNEVEN_START, ZERO_GAME, assert_close, assert_digits


def test_a_dominated_share_neither_turns_negative_nor_recovers():
    t = np.array([8, 10, 30])
    np.testing.assert_allclose(solve([[1, 0]], EVEN, t, HigherOrder(2)).shares[0][:, 1], expit(-(t**2) / 2), rtol=1e-11)


def test_log_shares_stay_accurate_where_shares_underflow_or_round_to_one():
    orbit = solve([[1, 0]], EVEN, [100, 1e6], HigherOrder(2))
    assert (orbit.shares[0] == [1, 0]).all()
    np.testing.assert_allclose(orbit.log_shares[0][:, 1], [-5e3, -5e11], rtol=1e-13)


def test_a_share_comes_back_from_below_the_smallest_float():
    orbit = solve([[0, 1]], EVEN, [100, 200], HigherOrder(2), [[[0, -100]]])
    assert_close(orbit.shares, [[[1, 0], [0.5, 0.5]]])


@pytest.mark.parametrize("actions", [2, 3])
@pytest.mark.parametrize("rare", [0, -1])
def test_a_tiny_share_of_the_opponent_keeps_its_relative_accuracy(actions, rare):
    """Player 1 is paid only against an action whose share stays near 1e-15, while that share changes by a factor e."""
    payoffs, x0 = np.zeros((2, 2, actions)), np.ones(actions)
    payoffs[0, 0, rare], payoffs[1, :, rare], x0[rare] = 1, 1e-15, 1e-15 * (actions - 1)
    odds = solve(payoffs, [EVEN[0], x0 / x0.sum()], [1e15], HigherOrder(1)).log_shares[0][0] @ [1, -1]
    assert odds == pytest.approx(np.e - 1, rel=1e-11)


@pytest.mark.parametrize("digits", [None, 20])
@pytest.mark.parametrize("peak", [20, 100, 1000])
@pytest.mark.parametrize("actions", [2, 3])
def test_no_step_jumps_over_an_excursion(peak, digits, actions):
    """Player 2's log-odds -200 (t/peak - 1)^2 rise to 0 and fall again, and player 1 is paid that share."""
    pull = 400 / peak**2
    first = np.eye(actions)[0]
    payoffs = [[first, 0 * first], [pull * (1 - first)] * 2]
    x0, bias = [EVEN[0], np.where(first, np.exp(-200), 1 / (actions - 1))], [[[0, 0]], [400 / peak * first]]
    odds = solve(payoffs, x0, [3 * peak], HigherOrder(2), bias, digits=digits).log_shares[0][0] @ [1, -1]
    impulse = peak * quad(lambda s: expit(-200 * s**2), -1, 1, points=[0], epsabs=1e-14)[0]
    assert float(odds) == pytest.approx(2 * peak * impulse, rel=1e-9)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_an_unstable_equilibrium_is_kept_exactly_and_an_offset_grows_at_its_true_rate(order):
    assert_close(solve(PENNIES, EVEN * 2, [200], HigherOrder(order)).shares, [EVEN, EVEN], 0)
    nudged = [[0.5 + 2.0**-14, 0.5 - 2.0**-14], EVEN[0]]
    found, precise = (solve(PENNIES, nudged, [10], HigherOrder(order), digits=d).shares for d in (None, 25))
    assert_close(found, precise)


@pytest.mark.parametrize("order", [2, 3, 5])
def test_step_control_sees_past_the_zero_coefficients_of_a_symmetric_start_at_rest(order):
    payoffs = [[[1, -1], [-1, 1]], [[1, 0], [1, 0]]]
    found, precise = (solve(payoffs, EVEN * 2, [6], HigherOrder(order), digits=d).log_shares for d in (None, 25))
    assert_close(found, precise)


def test_a_well_posed_orbit_does_not_escape_when_its_share_is_tiny():
    orbit = solve([[1, 0]], EVEN, [80, 2000], Inertial(PowerKernel(2)))
    assert orbit.escape_time == np.inf and 0 < orbit.shares[0][0, 1] < 1e-16
    # Energy: the speed tends to 1, and near the vertex it is the rate of log x.
    assert np.diff(orbit.log_shares[0][:, 1])[0] == pytest.approx(-1920, rel=1e-10)


def thrown(kernel, times, speed=1, friction=0, **options):
    """In the zero game, from the centre, with the first share falling."""
    v = speed / np.sqrt(2 * np.exp(kernel.log_metric(np.log(0.5))))
    return solve(ZERO_GAME, EVEN, times, Inertial(kernel, friction), velocity=[[-v, v]], **options)


def test_the_borderline_kernel_stays_accurate_at_a_log_share_of_minus_1e18():
    orbit = thrown(LogKernel(1), [6, 30, 45, 50])
    assert orbit.escape_time == np.inf and orbit.shares[0][0, 0] == 0 and orbit.log_shares[0][2, 0] < -1e18
    np.testing.assert_allclose(np.diff(np.log(3 - orbit.log_shares[0][:, 0])), [24, 15, 5], rtol=1e-10)


def test_an_inertial_orbit_stays_on_the_simplex_and_keeps_its_amplitude_over_many_swings():
    shares = solve(OnePopulation(-4 * np.eye(2)), [0.75, 0.25], np.linspace(990, 1000, 20_001), Inertial()).shares[0]
    assert_close([shares.sum(axis=1), shares.max(axis=0)], [1, [0.75, 0.75]], 1e-8)


def path_to_the_boundary(kernel):
    """The integral of sqrt(g(y) + g(1 - y)) up to 1/2. That of sqrt(g(y)) alone is known."""

    def extra(y):
        own, other = np.exp(kernel.log_metric(np.log([y, 1 - y])))
        return other / (np.sqrt(own + other) + np.sqrt(own))

    return kernel.distance(np.log(0.5)) + quad(extra, 0, 0.5, epsabs=1e-13, epsrel=1e-13)[0]


@pytest.mark.parametrize("kernel", [*map(PowerKernel, (1, 1.5, 1.99)), *map(LogKernel, (1.01, 1.2, 2, 2.9))], ids=repr)
@pytest.mark.parametrize("damping", [0, 0.5])
def test_escape_times_match_the_length_of_the_path(kernel, damping):
    length = path_to_the_boundary(kernel)
    expected = -np.log1p(-damping) * length / damping if damping else length
    orbit = thrown(kernel, expected * np.array([0, 0.999, 1.001, 2]), friction=damping / length)
    assert orbit.escape_time == pytest.approx(expected, rel=1e-9)
    assert np.isfinite(orbit.shares[0][:2]).all() and np.isnan(orbit.shares[0][2:]).all()


@pytest.mark.parametrize(("kernel", "time"), [(LogKernel(1.2), 3), (PowerKernel(1.99), 197)], ids=repr)
def test_underflow_is_not_an_escape(kernel, time):
    orbit = thrown(kernel, [time])
    assert orbit.escape_time == np.inf and -np.inf < orbit.log_shares[0][0, 0] < -745


def test_friction_can_stop_an_ill_posed_orbit_short_of_the_boundary():
    assert thrown(PowerKernel(1), [100], friction=1.01 * 2 / np.pi).escape_time == np.inf


def test_the_first_of_several_shares_to_reach_zero_ends_the_orbit():
    x, v = np.array([0.5, 0.3, 0.2]), np.array([-0.3, 0.35, -0.05])
    w = v / np.sqrt(x)
    speed = np.linalg.norm(w)
    orbit = solve(np.zeros((1, 3)), [x], [10], Inertial(PowerKernel(1)), velocity=[v])
    assert orbit.escape_time == pytest.approx(2 * np.arctan2(np.sqrt(x), -w / speed).min() / speed, rel=1e-11)


def test_an_escape_time_to_fifty_digits():
    orbit = solve(ZERO_GAME, EVEN, [0, 4], Inertial(PowerKernel(1)), velocity=[[-0.5, 0.5]], digits=50)
    assert all(map(mpmath.isnan, orbit.shares[0][1]))
    with mpmath.workdps(60):
        assert_digits(orbit.escape_time, mpmath.pi / 2)


@pytest.mark.parametrize("p", [1, 1.5, 1.75, 2, 3])
def test_a_users_kernel_escapes_when_the_same_power_kernel_does(p):
    own, known = (
        solve(UNEVEN, UNEVEN_START, [1, 60], Inertial(kernel), velocity=[[0.25, 0.25, -0.5], [0, 0]])
        for kernel in (Kernel(metric=lambda x: x**-p), PowerKernel(p))
    )
    assert (known.escape_time < np.inf) == (p < 2)
    assert own.escape_time == pytest.approx(known.escape_time, rel=1e-7)
    assert_close(own.shares, known.shares, 1e-7)


@pytest.mark.parametrize("p", [1.99, 2])
def test_a_users_kernel_that_overflows_raises_instead_of_reporting_an_escape(p):
    with pytest.raises(SolverError, match="overflows"):
        thrown(Kernel(metric=lambda x: x**-p), [1000])
