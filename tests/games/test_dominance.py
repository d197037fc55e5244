import numpy as np
import pytest
from scipy.optimize import linprog

from gdcheck.games.classics import CLASSICS
from gdcheck.games.dominance import iterated, strictly_dominated, weakly_dominated

# Each entry is rounded once or twice, so that ties hold only to rounding.
DISGUISES = [(1, 0), (1e-9, 0), (1e9, 0), (1 / 3, 0), (0.1, 1e4), (0.1, -1e9), (1e300, 0), (1e-300, 0)]


def against_nature(table):
    return np.array([table, np.zeros_like(table)], dtype=float)


def verdicts(table):
    payoffs = against_nature(table)
    return [found.action for found in strictly_dominated(payoffs)], [d.action for d in weakly_dominated(payoffs)]


def verdicts_from_beliefs(table):
    """Pearce's lemmas, on small integers: is the action a best reply to some belief, or to one of full support?"""
    strict, weak = [], []
    for action, own in enumerate(table):
        free, full = (
            linprog(0 * own, table - own, np.zeros(len(table)), bounds=(low, None), **total).success
            for low, total in [(0, {"A_eq": [np.ones_like(own)], "b_eq": [1]}), (1, {})]
        )
        if not full:
            (weak if free else strict).append(action)
    return strict, weak


def table_with_ties(rng):
    table = 6 * rng.integers(-2, 3, size=rng.integers(2, 6, size=2))
    mixed = table[rng.integers(len(table), size=3)].sum(axis=0) // 3
    return rng.permutation(np.vstack([table, mixed - rng.integers(0, 2, size=len(mixed))]))


@pytest.mark.parametrize("seed", range(30))
def test_verdicts_agree_with_beliefs_at_any_scale_and_shift(seed):
    table = table_with_ties(np.random.default_rng(seed))
    expected = verdicts_from_beliefs(table)
    for scale, shift in DISGUISES:
        assert verdicts(table * scale + shift) == expected
    assert verdicts(table * np.logspace(-9, 9, table.shape[1])) == expected


@pytest.mark.parametrize("gap", [1e-3, 1e-8, 1e-11, 1e-13])
@pytest.mark.parametrize("seed", range(5))
def test_a_gap_below_the_lp_tolerance_is_neither_missed_nor_invented(seed, gap):
    rng = np.random.default_rng(seed)
    rivals = np.eye(5) + rng.uniform(0, 0.3, (5, 5))
    mixed = rng.dirichlet([5] * 5) @ rivals
    assert verdicts([*rivals, mixed - gap]) == ([5], [])
    assert verdicts([*rivals, mixed + gap]) == ([], [])
    assert verdicts([*rivals, mixed]) == ([], [])
    assert verdicts(np.c_[[*rivals, mixed], [1, 0, 0, 0, 0, 0]]) == ([], [5])
    assert verdicts(np.c_[[*rivals, mixed + gap], [1, 0, 0, 0, 0, 0]]) == ([], [])


@pytest.mark.parametrize(
    ("table", "mixture", "gap"),
    [
        ([[3, 0], [0, 3], [1, 1]], [1 / 2, 1 / 2, 0], 0.5),
        ([[3, 0], [0, 3], [-1, -1]], [1, 0, 0], 1),
        ([[1, 0, 1], [0, 1, 0], [1 / 3, 2 / 3, 0]], [1 / 3, 2 / 3, 0], 0),
        ([[0.3, 1], [0.1 + 0.2, 0]], [1, 0], 0),
        ([[1e9, 1e-9], [0, 0]], [1, 0], 1e-9),
        ([[1.5e308, -1.5e308], [-1.5e308, 1.5e308], [-1e308, -1e308]], [1 / 2, 1 / 2, 0], 1e308),
    ],
)
def test_the_mixture_is_simple(table, mixture, gap):
    (found,) = iterated(against_nature(table), weak_first=True)
    assert (found.action, found.mixture.tolist(), found.gap, found.strict) == (len(table) - 1, mixture, gap, gap > 0)


def test_many_columns_of_which_one_decides():
    rng = np.random.default_rng(0)
    rivals = rng.normal(size=(3, 3000))
    mixed = rivals.mean(axis=0)
    for last, expected in (1e-10, ([], [])), (-1e-12, ([3], [])):
        assert verdicts([*rivals, mixed + np.r_[np.full(2999, -1e-12), last]]) == expected
    assert verdicts([*rivals, mixed - (rng.random(3000) < 0.5)]) == ([], [3])


def test_ties_and_single_actions():
    assert verdicts([[3, 3, 0], [3, 3, 0], [1, 1, 0]]) == ([], [2])
    assert verdicts([[1, 2]]) == verdicts(np.zeros((3, 3))) == ([], [])
    assert verdicts([[1], [2]]) == ([0], [])
    assert [found.action for found in iterated([[1, 3, 2]])] == [0, 2]


def test_the_papers_games():
    def steps(name, **options):
        return [(d.round, d.player, d.action, d.strict) for d in iterated(CLASSICS[name], **options)]

    assert steps("fig1") == [(1, 0, 1, True), (1, 1, 1, True)]
    assert [found.gap for found in iterated(CLASSICS["fig1"])] == pytest.approx([1, 0.1])
    assert steps("fig2a") == steps("fig3", weak_first=True) == []
    assert steps("fig2a", weak_first=True) == [(1, 1, 1, False), (2, 0, 1, True)]
    # Fight is weakly dominated only once the outside option has gone, so neither procedure removes it.
    assert steps("fig2b") == steps("fig2b", weak_first=True) == [(1, 0, 2, True)]


@pytest.mark.parametrize("shape", [(6, 2), (7, 2, 1), (1, 9, 2)])
def test_every_elimination_holds_among_the_actions_left(shape):
    rounds = set()
    for seed in range(10):
        payoffs = np.random.default_rng(seed).normal(size=(len(shape), *shape))
        eliminated = iterated(payoffs)
        for found in eliminated:
            gone = [(d.player, d.action) for d in eliminated if d.round < found.round]
            left = [[a for a in range(size) if (k, a) not in gone] for k, size in enumerate(shape)]
            table = np.moveaxis(payoffs[found.player][np.ix_(*left)], found.player, -1)
            own = left[found.player]
            advantage = table @ found.mixture[own] - table[..., own.index(found.action)]
            assert found.mixture[own].sum() == pytest.approx(1) and advantage.min() == pytest.approx(found.gap)
            rounds.add(found.round)
    assert max(rounds) >= 2
