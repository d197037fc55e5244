"""The discontinuous dynamics at ties and on the boundary."""

import itertools

import numpy as np
import pytest

import gdcheck
from gdcheck.dynamics.evolutionary import Projection
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.solver import Solver

TIED = np.array([[1, -2, -1, 2], [-1, 1, 2, 0], [1, 1, 2, -1], [-2, 0, 0, 1]])
START = np.array([0.2, 0.2, 0.2, 0.4])


def best_response(matrix, x, time, **options):
    orbit = gdcheck.solve(gdcheck.OnePopulation(matrix), [x], [time], "best-response", **options)
    return orbit.shares[0][0].astype(float)


@pytest.mark.parametrize("scale", [1, 10, 1 / 7])
def test_a_tie_is_mixed_evenly_at_any_scale_and_in_any_order(scale):
    even = np.array([0, 0.5, 0.5, 0])
    expected = even + (START - even) * np.exp(-3)
    for order in map(list, itertools.permutations(range(4))):
        assert best_response(scale * TIED[order][:, order], START[order], 3) == pytest.approx(expected[order])
    assert best_response(scale * TIED, START, 3, digits=15) == pytest.approx(expected)


def test_a_lead_that_decays_below_rounding_is_no_tie():
    matrix = np.array([[1, 1, 2, 0], [1, 1, 1, 0], [0, 0, 0, 0], [0, -9, -9, -9]])
    assert best_response(matrix, np.full(4, 0.25), 60) == pytest.approx([1, 0, 0, 0])


@pytest.mark.parametrize("dynamics", ["projection", "regularised:kernel=euclidean"])
def test_a_share_at_rest_on_the_boundary_is_zero(dynamics):
    games = np.random.default_rng(0).integers(-2, 3, (200, 2, 3, 3))
    x = gdcheck.solve(games, [[0.2, 0.3, 0.5]] * 2, [1.1, 5.1], dynamics).shares[0]
    assert ((x == 0) | ((x > 1e-12) & (x <= 1))).all()
    assert (x == 0).any()
    assert gdcheck.solve([[1, 0]], [[0.5, 0.5]], [2], dynamics, digits=20).shares[0][0, 1] == 0


def test_a_claim_sees_the_same_zero():
    case = Arguments(exact=False).case([[1, 0]], [[1, 1e-20]], [0, 2], "projection", None, None)
    assert Solver()(case).x[0][1, :, 0].tolist() == [1e-20, 0]


def test_a_share_that_really_turns_negative_is_not_hidden():
    class Leaking(Projection):
        def field(self, t, u, x):
            return 1e-9 * (u - u.mean())

    assert gdcheck.solve([[1, 0]], [[1, 0]], [2], Leaking()).shares[0][0, 1] == pytest.approx(-1e-9, abs=1e-15)
