"""Each function gives the true value on float64, at 50 digits and on balls."""

from dataclasses import dataclass

import mpmath
import numpy as np
import pytest
from flint import arb

from gdcheck import maths
from gdcheck.maths.dual import derivative, gradient
from gdcheck.maths.trees import flatten, map_arrays, repeat, take
from gdcheck.solvers.enclosure import Balls
from gdcheck.solvers.precise import Digits

mp = mpmath.MPContext()
mp.dps = 120
V, P = [0.5, -2, 3], [0.25, 0, 0.75]

# A function of gdcheck.maths, its arguments, and its value.
VALUES = {
    "maximum": (maths.maximum, [[1, -np.inf], [0.5, -2]], [1, -2]),
    "minimum": (maths.minimum, [[1, np.inf], [0.5, -2]], [0.5, -2]),
    "positive_part": (lambda v: np.sqrt(maths.positive_part(v)), [V], [mp.sqrt(0.5), 0, mp.sqrt(3)]),
    "where": (lambda v: np.log(maths.where(v > 0, v, 1)), [V], [mp.log(0.5), 0, mp.log(3)]),
    "spread": (maths.spread, [[V, P]], 5),
    "dot": (maths.dot, [[2, 1], [V, P]], [1.25, -4, 6.75]),
    "norm": (maths.norm, [V], mp.sqrt(13.25)),
    "logsumexp": (maths.logsumexp, [[1000, 1000, -np.inf]], 1000 + mp.log(2)),
    "softmax": (maths.softmax, [[-np.inf, 1, 0]], [0, 1 / (1 + 1 / mp.e), 1 / (1 + mp.e)]),
    "entropy": (maths.entropy, [P], mp.log(4) - 0.75 * mp.log(3)),
    "kl": (lambda q, x: maths.kl_divergence(q, np.log(x)), [P, [0.5, 0, 0.5]], 0.75 * mp.log(3) - mp.log(2)),
    "taylor": (lambda jet, t: maths.taylor([*jet, jet[0]], t), [V, 2], mp.mpf(19) / 6),
    "root": (lambda a: maths.root(a, 3), [[0, 2]], [0, mp.cbrt(2)]),
    "lower_gamma": (maths.lower_gamma, [0.5, [0, 2]], [0, mp.sqrt(mp.pi) * mp.erf(mp.sqrt(2))]),
    "gamma": (maths.gamma, [[0.5, 4]], [mp.sqrt(mp.pi), 6]),
    "arctan2": (np.arctan2, [1, [-1, 0]], [3 * mp.pi / 4, mp.pi / 2]),
    "determinant": (maths.determinant, [[[0, 2], [3, 4]]], -6),
    "derivative": (derivative(lambda x: 2**x + x**0.5), [4], 16 * mp.log(2) + 0.25),
    "second derivative": (derivative(derivative(lambda x: x * np.log(x) + np.tanh(x - 3))), [3], mp.mpf(1) / 3),
    "gradient": (lambda x: gradient(lambda y: y[0] * y[1] / y[2], x), [V], [mp.mpf(n) / 18 for n in (-12, 3, 2)]),
}
for n in (1, 2, 3):
    points = [0, 1e-30, -1e-9, 0.09, -0.11, 5, -800]
    VALUES[f"exprel {n}"] = (
        lambda z, n=n: maths.exprel(z, n),
        [points],
        [mp.hyp1f1(1, n + 1, z) / mp.factorial(n) for z in points],
    )


def computed(name, lift):
    function, arguments, expected = VALUES[name]
    with np.errstate(divide="ignore", invalid="ignore"):
        found = function(*(lift(np.array(a, float)[..., None, None]) for a in arguments))
    return zip(np.ravel(found), np.ravel(np.array(expected, object)), strict=True)


@pytest.mark.parametrize("name", VALUES)
def test_float64(name):
    for found, expected in computed(name, np.asarray):
        assert found == pytest.approx(float(expected), rel=1e-13, abs=0)


@pytest.mark.parametrize("name", VALUES)
def test_fifty_digits(name):
    for found, expected in computed(name, Digits(50).lift):
        assert abs(mp.mpf(found) - expected) < 1e-50


@pytest.mark.parametrize("name", VALUES)
def test_balls(name):
    with Balls(40).precision():
        for found, expected in computed(name, Balls(40).lift):
            assert found.ball.contains(arb(expected)) and found.ball.rad() < 1e-40


def test_a_maximum_keeps_a_nan_at_fifty_digits():
    numbers = Digits(50).lift(np.array([1, np.nan]))
    with np.errstate(invalid="ignore"):
        assert all(map(mpmath.isnan, maths.maximum(numbers, numbers[::-1])))


@dataclass
class Node:
    own: np.ndarray
    rest: tuple


def test_trees_move_cases_and_leave_the_rest():
    tree = Node(np.array([[1.0, 2, 3]]), (np.array([[7.0]]), 4, "text", 0.5))
    chosen = take(repeat(tree, 2), [4, 0])
    assert chosen.own.tolist() == [[2, 1]] and chosen.rest == ([[7]], 4, "text", [[0.5]])
    leaves, visited = [], []
    assert flatten(chosen, []) == flatten(tree, leaves)
    map_arrays(visited.append, tree)
    assert [leaf.tolist() for leaf in leaves] == [leaf.tolist() for leaf in visited]
