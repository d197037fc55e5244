import numpy as np
import pytest

from gdcheck.games.classics import CLASSICS
from gdcheck.games.equilibria import is_zero_sum, potential, pure_equilibria, strict_equilibria


@pytest.mark.parametrize(
    ("name", "strict", "other_pure", "has_potential", "zero_sum"),
    [
        ("fig1", [(0, 0)], [], False, False),
        ("fig2a", [(0, 0)], [(1, 1)], False, False),
        ("fig2b", [(0, 0)], [(1, 1)], False, False),
        ("fig3", [(0, 0), (1, 1)], [], True, False),
        ("prisoners-dilemma", [(1, 1)], [], True, False),
        ("matching-pennies", [], [], False, True),
        ("rock-paper-scissors", [], [], False, True),
        ("stag-hunt", [(0, 0), (1, 1)], [], True, False),
        ("battle-of-the-sexes", [(0, 0), (1, 1)], [], True, False),
        ("chicken", [(0, 1), (1, 0)], [], True, False),
        ("shapley", [], [], False, False),
        ("three-player-pennies", [], [], False, False),
    ],
)
def test_classics(name, strict, other_pure, has_potential, zero_sum):
    game = CLASSICS[name]
    assert strict_equilibria(game) == strict and pure_equilibria(game) == strict + other_pure
    assert (potential(game) is not None, is_zero_sum(game)) == (has_potential, zero_sum)


def test_a_tie_that_holds_only_to_rounding_is_not_strict():
    assert strict_equilibria([[0.1 + 0.2, 0.3]]) == [] and pure_equilibria([[0.1 + 0.2, 0.3]]) == [(0,), (1,)]
    assert strict_equilibria([[[1e-300], [0]], [[0], [0]]]) == [(0, 0)]


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("shape", [(3, 2), (2, 1, 4), (3, 3, 2, 2), (40, 40)])
def test_a_planted_potential_is_found_and_a_small_flaw_is_seen(shape, scale):
    rng = np.random.default_rng(0)
    planted = scale * rng.normal(size=shape)
    payoffs = np.array([planted + scale * rng.normal(size=shape).take([0], axis=k) for k in range(len(shape))])
    np.testing.assert_allclose(potential(payoffs), planted - planted.flat[0], atol=1e-13 * scale)
    payoffs.flat[-1] += 1e-11 * scale
    assert potential(payoffs) is None


def test_zero_sum_to_rounding():
    assert is_zero_sum(np.reshape([0.1, 0.2, -0.3], (3, 1, 1, 1)))
    assert not is_zero_sum(np.reshape([0.1, 0.2, -0.3 + 1e-12], (3, 1, 1, 1)))
