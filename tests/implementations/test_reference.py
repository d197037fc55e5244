from math import factorial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.special import expit, softmax

from gdcheck.implementations.reference import higher_order, inertial


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_constant_payoffs_give_polynomial_scores(order):
    pay, x0, times = np.array([3.0, 0, 1]), np.array([0.2, 0.5, 0.3]), np.array([0, 0.1, 1, 1.7, 40])
    derivatives = np.random.default_rng(order).normal(size=(order - 1, 3))
    scores = sum(np.outer(times**r / factorial(r), d) for r, d in enumerate([*derivatives, pay], 1))
    (shares,) = higher_order([pay], [x0], times, order=order, rates=[0.7], derivatives=[derivatives])
    assert_allclose(shares, softmax(np.log(x0) + 0.7 * scores, axis=1), atol=1e-10)


@pytest.mark.parametrize("visit", [30, 100, 300])
def test_a_brief_excursion_is_not_stepped_over(visit):
    """Player 1's log odds are a cubic that touches 0 at `visit`, and player 2 gains only while they are near 0."""
    odds = -np.polynomial.Polynomial.fromroots([-100 / visit, visit, visit]) / visit
    start, *slopes, force = (odds.deriv(r)(0) for r in range(4))
    payoffs, end = [[[force, force], [0, 0]], [[1e-5, 0], [0, 0]]], 2 * visit
    x0, derivatives = [expit([start, -start]), [0.5, 0.5]], [np.outer(slopes, [1, 0]), np.zeros((2, 2))]
    shares = higher_order(payoffs, x0, [0, end], order=3, derivatives=derivatives)[1][-1]
    gain = quad(lambda t: 1e-5 * (end - t) ** 2 / 2 * expit(odds(t)), visit - 10, visit + 10)[0]
    assert np.log(shares[0] / shares[1]) == pytest.approx(gain, rel=1e-7)


@pytest.mark.parametrize("simulate", [higher_order, inertial])
def test_a_face_is_the_smaller_game(simulate):
    payoffs, times = np.random.default_rng(0).normal(size=(3, 2, 3, 2)), [0, 1, 2]
    whole = simulate(payoffs, [[0.4, 0.6], [0.3, 0, 0.7], [0, 1]], times)
    small = simulate(payoffs[:2, :, ::2, 1], [[0.4, 0.6], [0.3, 0.7]], times)
    assert_allclose(whole[1][:, ::2], small[1], atol=1e-10)
    assert not whole[1][:, 1].any()
    assert (whole[2] == [0, 1]).all()
    assert_allclose(simulate(payoffs, [x[0] for x in whole], [0])[0], [[0.4, 0.6]])


def test_an_escape_follows_a_great_circle_and_ends_in_nan():
    times = np.array([0, 1, np.pi / 2 - 1e-8, np.pi / 2 + 1e-8, 9])
    (shares,) = inertial([[0, 0, 0]], [[0.5, 0.5, 0]], times, power=1, velocity=[[-0.5, 0.5, 0]])
    assert_allclose(shares[:3, 0], np.cos(np.pi / 4 + times[:3] / 2) ** 2, atol=1e-10)
    assert np.isnan(shares[3:]).all()


@pytest.mark.parametrize("power", [1.5, 2 - 1e-9, 2, 3])
def test_energy_is_conserved_without_friction(power):
    potential, step = np.random.default_rng(1).normal(size=(3, 2)), 1e-4
    x0, velocity = [[0.2, 0.3, 0.5], [0.6, 0.4]], [[0.1, 0, -0.1], [0.05, -0.05]]
    x, y = inertial([potential] * 2, x0, [0, 2 - step, 2, 2 + step], power=power, velocity=velocity)

    def energy(shares, speeds):
        return sum(v**2 @ s**-power for s, v in zip(shares, speeds)) / 2 - shares[0] @ potential @ shares[1]

    end = energy([x[2], y[2]], [(s[3] - s[1]) / (2 * step) for s in (x, y)])
    assert end == pytest.approx(energy([x[0], y[0]], map(np.array, velocity)), abs=1e-7)


def test_a_well_posed_kernel_never_escapes():
    (shares,) = inertial([[1, 0]], [[0.5, 0.5]], [0, 80, 5000], power=2)
    assert 0 < shares[1, 1] < 1e-12
    assert_allclose(shares[2], [1, 0], atol=1e-300)
