import mpmath
import numpy as np
import pytest

from gdcheck import Solver
from gdcheck.generators.draw import RandomDraw
from gdcheck_properties._equivalence import log_derivative, on_a_face, share_jet, short_run

SCORES = np.array([[0.3, -1, 0.5], [1, 0, -2], [0.5, 2, 0], [-1, 1, 3], [2, 0, 1], [0, -3, 1]])  # [derivative][action]


def share(action, t):
    weights = [mpmath.exp(sum(s * t**r / mpmath.factorial(r) for r, s in enumerate(jet))) for jet in SCORES.T.tolist()]
    return weights[action] / sum(weights)


def derivatives(function):
    return np.array([[*mpmath.diffs(lambda t, a=a: function(a, t), 0, 5)] for a in range(3)], float).T[..., None, None]


def test_derivatives_of_shares_match_numerical_differentiation():
    expected = derivatives(share)
    assert np.array(share_jet(expected[0], SCORES[1:, :, None, None])) == pytest.approx(expected)


def test_the_partition_sum_matches_numerical_differentiation():
    jet, expected = derivatives(share), derivatives(lambda a, t: mpmath.log(share(a, t)))
    for n in range(1, 6):
        assert log_derivative(jet, n) == pytest.approx(expected[n])
        assert log_derivative(jet[:n], n) == pytest.approx(expected[n] - jet[n] / jet[0])


def test_short_runs_move_but_keep_away_from_the_faces():
    rng = np.random.default_rng(0)
    for _ in range(12):
        x = np.concatenate(Solver()(short_run(RandomDraw(rng, 64))).x)
        assert x.min() > 1e-4
        assert np.median(abs(x[:, -1] - x[:, 0]).max(axis=0)) > 1e-3


def test_faces_of_every_kind_are_drawn():
    rng = np.random.default_rng(0)
    cases = [on_a_face(RandomDraw(rng, 2)) for _ in range(30)]
    kinds = {(len(kept) > 1, len(kept) < m) for case in cases for kept, m in zip(case.supports, case.sizes)}
    assert kinds == {(True, True), (True, False), (False, True)}
