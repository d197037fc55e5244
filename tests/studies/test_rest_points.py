"""Rest points and their eigenvalues, against linearisations worked out by hand."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit

import gdcheck
from gdcheck.maths import softmax

HAWK_DOVE = [[1, 6], [2, 4]]  # Hawk gains 2 - 3x, so the replicator's slope at x = 2/3 is -2/3


class Damped(gdcheck.Dynamics):
    def start(self, x):
        return np.log(x), 0 * x

    def shares(self, y, v):
        return softmax(y)

    def field(self, t, u, y, v):
        return v, u - v


class Vanishing(Damped):
    def field(self, t, u, y, v):
        return v, u - 3 / t * v


class Plain(gdcheck.Dynamics):
    def field(self, t, u, x):
        return x * (u - x @ u)


class Averaging(gdcheck.Dynamics):
    def start(self, x):
        return x, 0 * x

    def field(self, t, u, x, average):
        return softmax(average) - x, u - average


def found(game, dynamics):
    [prediction] = gdcheck.analyse(game, dynamics=dynamics).predictions
    return {round(float(point.shares[0][0]), 6): point for point in prediction.rest_points}


@pytest.mark.parametrize(
    ("dynamics", "stability", "polynomial"),
    [
        ("replicator", "stable", [1, 2 / 3]),
        (Plain(), "stable", [1, 2 / 3]),
        (2, "neutral", [1, 0, 2 / 3]),
        (3, "unstable", [1, 0, 0, 2 / 3]),
        (Damped(), "stable", [1, 1, 2 / 3]),
        ("inertial:kernel=shahshahani,friction=1", "stable", [1, 1, 2 / 3]),
        ("multiplicative-weights:step=1", "stable", [1, -1 / 3]),
        ("multiplicative-weights:step=4", "unstable", [1, 5 / 3]),
        ("smith", "kink", [1]),
        (Vanishing(), "depends on time", [1]),
    ],
)
def test_an_interior_equilibrium(dynamics, stability, polynomial):
    point = found(HAWK_DOVE, dynamics)[0.666667]
    assert point.stability == stability and np.allclose(np.poly(point.eigenvalues), polynomial, atol=1e-6)


@pytest.mark.parametrize("dynamics", ["replicator", Plain(), Damped()])
def test_at_a_vertex_the_eigenvalue_is_what_an_invader_gains(dynamics):
    points = found([[3, 1], [1, 2]], dynamics)
    assert np.allclose([points[1].eigenvalues, points[0].eigenvalues], [[-2], [-1]], atol=1e-6)


def test_higher_orders_attract_from_rest_and_ties_decide_nothing():
    assert found([[3, 1], [1, 2]], 3)[1].stability == "stable from rest"
    assert found([[1, 1], [1, 0]], 2)[1].stability == "neutral"


@pytest.mark.parametrize("dynamics", ["logit", Averaging()])
def test_a_rest_point_need_not_be_an_equilibrium(dynamics):
    assert [*found(HAWK_DOVE, dynamics)] == [round(brentq(lambda x: expit(2 - 3 * x) - x, 0, 1), 6)]


def test_little_noise_splits_a_rest_point_in_three():
    points = found(np.eye(2), "logit:noise=0.2")
    assert [points[x].stability for x in sorted(points)] == ["stable", "unstable", "stable"]


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e6)])
def test_units_do_not_matter(scale, shift):
    game = np.array([[0, -1, 2], [2, 0, -1], [-1, 2, 0]]) * scale + shift
    assert [found(game, order)[0.333333].stability for order in (1, 2)] == ["stable", "unstable"]
    assert found(game, 1)[0.333333].eigenvalues[0] == pytest.approx(scale * (-1 / 6 + 0.75**0.5 * 1j), rel=1e-5)


@pytest.mark.parametrize(
    "dynamics",
    ["boltzmann-q:temperature=0.03", "regularised:discount=0.001", "regularised:order=2,friction=1,discount=0.1"],
)
def test_entropy_repels_from_a_vertex_however_weak_it_is(dynamics):
    [prediction] = gdcheck.analyse(np.eye(2), dynamics=dynamics).predictions
    assert [point.stability for point in prediction.rest_points if not point.shares[0].all()] == ["unstable"] * 2


@pytest.mark.parametrize(
    ("dynamics", "stability"),
    [("best-response", "kink"), ("logit:noise=0.5", "neutral"), ("replicator-mutator:mutation=0.5", "neutral")],
)
def test_a_jump_is_told_from_a_smooth_field_without_slope(dynamics, stability):
    assert found(np.eye(2), dynamics)[0.5].stability == stability


def test_a_rest_point_close_to_a_vertex_is_found():
    near = brentq(lambda x: expit(20 * x - 10 * (1 - x)) - x, 0, 0.01)
    assert found([[20, 0], [0, 10]], "logit")[round(near, 6)].stability == "stable"
