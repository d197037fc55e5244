"""The generators of the folk theorem plant what they promise, and reach the cases where its bounds bite."""

from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest

from gdcheck import Game, NotApplicable, Solver
from gdcheck.claims.judge import judge
from gdcheck.generators.draw import Choices, RandomDraw, ReplayDraw
from gdcheck.generators.equilibria import (
    _mixed_restricted_equilibria,
    game_with_better_reply,
    game_with_restricted_equilibrium,
)
from gdcheck_properties import _folk, folk

ROCK_PAPER_SCISSORS = np.array([[0, -1, 2], [1, 0, -1], [-1, 1, 0]]) / 3


def draws(batches=20, count=2, game=None):
    rng = np.random.default_rng(0)
    return [ReplayDraw(Choices({}, {}), count, game), *(RandomDraw(rng, count, game) for _ in range(batches))]


def exact_payoffs(payoffs, q, k):
    """What each action of k pays against q in the first case, in rational arithmetic."""
    u = [Fraction(0)] * len(q[k])
    for profile in product(*(range(len(x)) for x in q)):
        weight = prod(Fraction(q[j][a, 0, 0]) for j, a in enumerate(profile) if j != k)
        u[profile[k]] += weight * Fraction(payoffs[k, *profile, 0, 0])
    return np.array(u)


def test_planted_ties_are_exact_and_the_points_are_of_every_kind():
    kinds = set()
    for draw in draws(40):
        game, q = game_with_restricted_equilibrium(draw)
        for k, x in enumerate(q):
            u, used = exact_payoffs(game.payoffs, q, k), x[:, 0, 0] > 0
            assert (x.sum(axis=0) == 1).all()
            assert len(set(u[used])) == 1
            kinds |= {"interior" if used.all() else "pure" if used.sum() == 1 else "face", u.max() > u[used][0]}
    assert kinds == {"interior", "pure", "face", True, False}


def test_mixed_equilibria_are_found_in_a_users_game():
    game, supports = Game([ROCK_PAPER_SCISSORS, ROCK_PAPER_SCISSORS.T]), set()
    for draw in draws(game=game):
        drawn, q = game_with_restricted_equilibrium(draw, mixed=True)
        assert np.array_equal(drawn.payoffs[..., 0, 0], game.payoffs)
        assert all(np.ptp(exact_payoffs(drawn.payoffs, q, k)[q[k][:, 0, 0] > 0]) < 1e-15 for k in (0, 1))
        supports.add(np.count_nonzero(q[0][:, 0, 0]))
    assert supports == {2, 3}


@pytest.mark.parametrize("seed", range(10))
def test_an_interior_equilibrium_is_not_lost_to_rounding(seed):
    rng = np.random.default_rng(seed)
    matrix, q = rng.uniform(-1, 1, (4, 4)), rng.dirichlet(np.ones(4))
    matrix -= (matrix @ q)[:, None]
    found = _mixed_restricted_equilibria(Game([matrix, matrix.T]))
    assert any(np.allclose(profile, [q, q]) for profile in found)


def test_a_game_without_such_points_is_not_applicable():
    dilemma = np.array([[3, 0], [5, 1]])
    with pytest.raises(NotApplicable, match="two players mix"):
        game_with_restricted_equilibrium(draws(0, game=Game([dilemma, dilemma.T]))[0], mixed=True)
    with pytest.raises(NotApplicable, match="every point"):
        game_with_better_reply(draws(0, game=Game(np.ones((2, 2, 2))))[0])


@pytest.mark.parametrize("game", [None, Game([ROCK_PAPER_SCISSORS, -ROCK_PAPER_SCISSORS])], ids=["drawn", "given"])
@pytest.mark.parametrize("in_support", [False, True])
def test_the_better_reply_pays_more_than_an_action_in_use(game, in_support):
    for draw in draws(10, game=game):
        drawn, q, facts = game_with_better_reply(draw, in_support=in_support)
        k, a, b = facts["k"], facts["a"], facts["b"]
        u = exact_payoffs(drawn.payoffs, q, k)
        assert u[b] > u[a]
        assert q[k][[a, b] if in_support else [a]].all()


def test_the_exit_deadline_is_often_reached_and_nearly_met():
    margins = []
    for draw in draws(8, 50)[1:]:
        bounds = judge(folk.exit_time, folk.exit_time.generate(draw), Solver()).entries
        margins.append(bounds[-1].margins().ravel())
    assert np.isfinite(margins).mean() > 0.5
    assert 0 <= np.min(margins) < 0.1


def test_the_leading_term_of_the_motion_exceeds_its_remainder():
    forced = []
    for draw in draws(8, 50)[1:]:
        case = folk.motion.generate(draw)
        bounds = judge(folk.motion, case, Solver()).evaluation.bounds
        log_x = Solver()(case).log_x[case.k][[case.a, case.b]] - case.log_x0[case.k][[case.a, case.b]]
        forced.append(log_x[1, 1] - log_x[0, 1] > 2 * bounds[case.k].right[1])
    assert np.mean(forced) > 0.5


def test_thrown_states_are_next_to_the_rest_state():
    for draw in draws(5, 20):
        case = _folk.thrown_from_strict_equilibrium(draw)
        share, speed = case.x0[case.k][case.b], case.jet(case.k)[1][case.b] * case.times
        assert (share * (1 + speed) ** (case.order - 1) < 0.01).all()
