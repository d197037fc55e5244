"""Mixed equilibria and evolutionary stability, against their definitions and a search of every support."""

import itertools
from fractions import Fraction as F

import numpy as np
import pytest

from gdcheck.games.classics import CLASSICS
from gdcheck.games.dominance import iterated
from gdcheck.games.ess import is_evolutionarily_stable
from gdcheck.games.game import Game
from gdcheck.games.nash import nash_equilibria
from gdcheck.games.restricted import payoff_vectors, restricted_equilibria


def regret(game, point):
    x = [np.array(own, float) for own in point]
    return max(u.max() - u @ own for u, own in zip(payoff_vectors(game, x), x))


def rounded(points):
    return {tuple(np.concatenate(point).astype(float).round(8)) for point in points}


def test_known_games():
    assert nash_equilibria(CLASSICS["matching-pennies"]).points == [((F(1, 2),) * 2,) * 2]
    assert nash_equilibria(CLASSICS["battle-of-the-sexes"]).points[2] == ((F(3, 5), F(2, 5)), (F(2, 5), F(3, 5)))
    assert nash_equilibria(CLASSICS["hawk-dove"]).points == [((F(2, 3), F(1, 3)),)]
    assert len(nash_equilibria(Game([np.eye(6)] * 2)).points) == 2**6 - 1
    three = nash_equilibria(CLASSICS["three-player-pennies"])
    assert rounded(three.points) == {(0.5,) * 6} and "numerical search" in three.missing


@pytest.mark.parametrize("shape", [(2, 2, 5), (2, 4, 4), (2, 4, 3), (5, 5), (1, 3), (3, 3, 1, 3)])
def test_all_are_found_in_games_without_ties(shape):
    for seed in range(8):
        game = Game(np.random.default_rng(seed).normal(size=shape))
        found = nash_equilibria(game, iterated(game))
        assert rounded(found.points) == rounded(x for x in restricted_equilibria(game) if regret(game, x) < 1e-10)
        assert not found.missing and len(set(found.components)) == len(found.points)


def test_a_continuum_is_given_by_its_corners():
    found = nash_equilibria(Game([[[0, 2], [1, 1]], [[0, 0.1 + 0.2], [0.3, 0.1 + 0.2]]]))
    assert found.points == [((1, 0), (0, 1)), ((0, 1), (1, 0)), ((0, 1), (F(1, 2), F(1, 2)))]
    assert found.components == [0, 1, 1]


@pytest.mark.parametrize("shape", [(2, 3, 3), (3, 3)])
def test_with_ties_every_equilibrium_on_a_grid_lies_between_corners(shape):
    from scipy.optimize import nnls

    grid = [np.array(own) / 4 for own in itertools.product(range(5), repeat=3) if sum(own) == 4]
    for seed in range(25):
        game = Game(np.random.default_rng(seed).integers(0, 2, shape))
        found = nash_equilibria(game)
        assert max(regret(game, point) for point in found.points) < 1e-15
        corners = np.array([np.concatenate(point) for point in found.points], float)
        for x in itertools.product(grid, repeat=len(game.shape)):
            if regret(game, x) == 0:
                hulls = (corners[np.equal(found.components, own)].T for own in set(found.components))
                assert min(nnls(hull, np.concatenate(x))[1] for hull in hulls) < 1e-9


@pytest.mark.parametrize("shape", [(2, 20, 22), (20, 20)])
def test_a_larger_game_has_some_and_says_so(shape):
    game = Game(np.random.default_rng(3).integers(-99, 99, shape))
    found = nash_equilibria(game)
    assert "too large" in found.missing and max(regret(game, point) for point in found.points) < 1e-12
    assert any(max(point[0]) < 1 for point in found.points)


@pytest.mark.parametrize(
    ("matrix", "stable"),
    [
        ([[-1, 4], [0, 2]], [True]),
        ([[1, 0], [0, 1]], [True, True, False]),
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], [False]),
        ([[0, -1, 2], [2, 0, -1], [-1, 2, 0]], [True]),
        ([[0, 6, -4], [-3, 0, 5], [-1, 3, 0]], [True, False, False]),  # Zeeman's: the centre attracts, but is no ESS
        ([[1, 1], [1, 0]], [True]),
        ([[0, 0, 0], [0, -1, -3], [0, -3, -1]], [True]),  # its form is copositive, though not definite
        ([[0, 0, 0], [0, -1, 3], [0, 3, -1]], [False, True]),
    ],
)
def test_evolutionary_stability(matrix, stable):
    game = Game(matrix)
    assert [is_evolutionarily_stable(game, x) for [x] in nash_equilibria(game).points] == stable
