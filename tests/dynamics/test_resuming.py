"""An orbit that is taken up again goes on as it would have, whatever its dynamics remembers."""

from dataclasses import dataclass

import numpy as np
import pytest

import gdcheck
from gdcheck.maths import softmax
from gdcheck.orbits.case import Case, Resumed
from gdcheck.orbits.solver import Solver


@dataclass(frozen=True)
class Fading(gdcheck.Dynamics):
    def start(self, x):
        return np.log(x), 0 * x

    def shares(self, y, v):
        return softmax(y)

    def field(self, t, u, y, v):
        return v, u - 3 / t * v


@pytest.mark.parametrize(
    "dynamics",
    ["higher-order:order=3", "inertial:friction=0.5", "smith", "multiplicative-weights:optimism=1", Fading()],
)
def test_the_second_half_is_the_same(dynamics):
    payoffs = np.random.default_rng(0).normal(size=(2, 3, 2, 1, 1))
    x0 = (np.array([0.3, 0, 0.7])[:, None, None], np.array([0.4, 0.6])[:, None, None])
    case = Case(payoffs, x0, np.array([[0.0], [1], [2]]), dynamics)
    whole = Solver()(case.replace(resumed=Resumed(np.zeros((1, 1)))))
    assert np.concatenate(whole.x) == pytest.approx(np.concatenate(Solver()(case).x), abs=1e-10)
    x = tuple(own[:, 1:2] for own in whole.x)
    resumed = Resumed(np.ones((1, 1)), np.concatenate(whole.state)[:, 1:2], x)
    rest = Solver()(case.replace(x0=x, times=np.ones((1, 1)), resumed=resumed))
    assert np.concatenate(rest.x) == pytest.approx(np.concatenate(whole.x)[:, 2:], abs=1e-10)
