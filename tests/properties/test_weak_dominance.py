from math import factorial

import numpy as np
import pytest
from scipy.integrate import quad

from gdcheck import HigherOrder, Solver
from gdcheck.claims.catalogue import built_in
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import HELD
from gdcheck.formulas.weak import lasting_fraction
from gdcheck.games.game import Game
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.fixed import fixed

# Row 2 is worse only against column 2, which is strictly dominated. (Row 2, column 1) is an equilibrium.
FADING = np.array([[[1, 1], [1, 0]], [[1, 0], [1, 0]]])


def batches(name, number, count, game=None):
    [claim], rng = built_in(f"weak_dominance.{name}"), np.random.default_rng(0)
    return ((claim, claim.generate(RandomDraw(rng, count, game))) for _ in range(number))


def bounds(name, number=10):
    return [judge(claim, case, Solver()).evaluation.bounds for claim, case in batches(name, number, 64)]


@pytest.mark.parametrize(("order", "folds"), [(1, 1), (2, 2), (3, 1), (4, 2), (4, 4)])
def test_the_lasting_fraction_is_the_integral(order, folds):
    case = fixed(FADING, [[0.5, 0.5]] * 2, [2], HigherOrder(order, [1, 3]), k=0)(RandomDraw(None, 1))
    expected, _ = quad(lambda s: folds * (2 - s) ** (folds - 1) * np.exp(-1.5 * s**order / factorial(order)), 0, 2)
    assert lasting_fraction(case, case.times, 1 / 2, folds=folds).item() == pytest.approx(expected / 2**folds)


@pytest.mark.parametrize("name", ["small_bias", "large_bias", "equilibria_repel", "persistent_evidence"])
def test_the_planted_domination_is_weak(name):
    for _, case in batches(name, 20, 1):
        table = np.moveaxis(case.payoffs[case.k, ..., 0, 0], case.k, -1)
        gaps = table @ (case.p - case.q)[:, 0, 0]
        assert gaps.min() == 0 < gaps.max()


def test_a_small_bias_is_turned_within_the_run():
    for [bound] in bounds("small_bias"):
        assert (bound.left[0] <= 0).all() and (bound.right[-1] > 0).all()


def test_many_runs_last_until_the_equilibrium_is_left():
    assert np.mean([found[-1].where[-1].mean() for found in bounds("equilibria_repel", 20)]) > 1 / 3


@pytest.mark.parametrize("name", ["rate", "survival_first_order", "one_order_slower", "persistent_evidence"])
def test_tight_cases_are_drawn(name):
    """Of the growth that the bound allows or demands, some orbits show within 20%."""
    ratios = []
    for bound, *_ in bounds(name, 20):
        grown, allowed = bound.left[-1] - bound.left[0], bound.right[-1] - bound.left[0]
        ratios += list(grown[allowed > 1e-6] / allowed[allowed > 1e-6])
    assert np.sum(abs(np.array(ratios) - 1) < 0.2) >= 10


@pytest.mark.parametrize("name", ["survival_first_order", "large_bias", "equilibria_repel", "dekel_fudenberg"])
def test_the_hypotheses_are_found_in_a_given_game(name):
    for claim, case in batches(name, 3, 20, Game(FADING)):
        assert (judge(claim, case, Solver()).outcomes == HELD).all()
