"""Faces, and batches: an orbit never depends on its neighbours."""

import numpy as np
import pytest

from gdcheck import HigherOrder, Inertial, LogKernel, PowerKernel, solve
from tests.solvers.problems import UNEVEN, UNEVEN_START, assert_close, random_velocity

COUNT = 41  # more than two fills of the lanes, and not a multiple of them


def batch(seed, faces):
    rng = np.random.default_rng(seed)
    payoffs = rng.uniform(-2, 2, (COUNT, 2, 3, 2)) * 2.0 ** rng.integers(-4, 4, (COUNT, 1, 1, 1))
    weights = [rng.uniform(0.1, 1, (COUNT, m)) for m in (3, 2)]
    weights = [w * ((w > 0.4 * faces) | (w == w.max(axis=1, keepdims=True))) for w in weights]
    times = np.sort(rng.uniform(0, 4, (COUNT, 4)))
    return rng, payoffs, [w / w.sum(axis=1, keepdims=True) for w in weights], times


def assert_identical(together, b, alone):
    for k in range(2):
        np.testing.assert_array_equal(together.log_shares[k][b], alone.log_shares[k])
    assert together.escape_time[b] == alone.escape_time


@pytest.mark.parametrize("faces", [False, True])
@pytest.mark.parametrize("order", [1, 2, 4])
def test_a_higher_order_batch_is_bit_identical_to_its_single_orbits(order, faces):
    rng, payoffs, x0, times = batch(order, faces)
    rates, bias = rng.uniform(0.5, 2, (COUNT, 2)), [rng.normal(size=(COUNT, order - 1, m)) for m in (3, 2)]
    together = solve(payoffs, x0, times, HigherOrder(order, rates), bias)
    assert together.shares[0].shape == (COUNT, 4, 3)
    for b in range(COUNT):
        alone = solve(payoffs[b], [x[b] for x in x0], times[b], HigherOrder(order, rates[b]), [y[b] for y in bias])
        assert_identical(together, b, alone)


@pytest.mark.parametrize("faces", [False, True])
@pytest.mark.parametrize(("family", "values"), [(PowerKernel, (1, 1.5, 2, 3)), (LogKernel, (0.5, 1, 1.5))])
def test_an_inertial_batch_of_mixed_kernels_is_bit_identical_to_its_single_orbits(family, values, faces):
    rng, payoffs, x0, times = batch(5, faces)
    parameter, velocity = rng.choice(values, COUNT), random_velocity(rng, x0)
    together = solve(payoffs, x0, times, Inertial((family(parameter), PowerKernel(2)), 0.25), velocity=velocity)
    assert 0 < np.isfinite(together.escape_time).sum() < COUNT
    for b in range(COUNT):
        dynamics = Inertial((family(parameter[b]), PowerKernel(2)), 0.25)
        alone = solve(payoffs[b], [x[b] for x in x0], times[b], dynamics, velocity=[v[b] for v in velocity])
        assert_identical(together, b, alone)


def test_what_has_no_batch_axis_is_shared():
    starts = np.array([UNEVEN_START[0], [0, 0.5, 0.5]])
    for digits in (None, 20):
        together = solve(UNEVEN, [starts, UNEVEN_START[1]], [0, 1], digits=digits)
        for b, start in enumerate(starts):
            assert_identical(together, b, solve(UNEVEN, [start, UNEVEN_START[1]], [0, 1], digits=digits))
    assert solve([UNEVEN], UNEVEN_START, [0, 1]).shares[1].shape == (1, 2, 2)


@pytest.mark.parametrize("digits", [None, 20])
@pytest.mark.parametrize("dynamics", [HigherOrder(1), HigherOrder(3), Inertial(), Inertial(PowerKernel(1), 2)])
def test_on_a_face_the_orbit_is_that_of_the_smaller_game(dynamics, digits):
    face = solve(UNEVEN, [[0.25, 0, 0.75], [0.5, 0.5]], [0, 1], dynamics, digits=digits)
    smaller = solve(UNEVEN[:, [0, 2]], [[0.25, 0.75], [0.5, 0.5]], [0, 1], dynamics)
    assert (face.shares[0][:, 1] == 0).all() and (face.log_shares[0][:, 1] == -np.inf).all()
    assert_close([face.shares[0][:, [0, 2]], face.shares[1]], smaller.shares, 1e-11)


def test_after_an_escape_unused_actions_are_nan_too():
    orbit = solve([[0, 0, 0]], [[0.5, 0.5, 0]], [0, 9], Inertial(PowerKernel(1)), velocity=[[-1, 1, 0]])
    assert_close(orbit.shares, [[[0.5, 0.5, 0], [np.nan] * 3]])


def test_arguments_are_not_changed_or_kept():
    payoffs, x0, times = UNEVEN.copy(), [np.array([0.333, 0.333, 0.333]), np.array([0.5, 0.5])], np.array([0.0, 1])
    first = solve(payoffs, x0, times)
    assert (payoffs == UNEVEN).all() and (x0[0] == 0.333).all()
    payoffs *= 2
    times /= 2
    assert first.times[1] == 1
    assert_close(solve(payoffs, x0, times).shares, first.shares, 1e-11)
