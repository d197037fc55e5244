"""Evolutionarily stable states of one population, decided in exact arithmetic (Haigh, 1975; Bomze, 1992)."""

import itertools
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from gdcheck.games.game import Game
from gdcheck.games.ties import as_fractions

MOST_TIES = 10  # unused best replies; the work doubles with each


def is_evolutionarily_stable(game: Game, equilibrium: Sequence[Fraction]) -> bool | None:
    """Whether every other best reply y does worse against itself than the equilibrium x does against y.

    That is, whether d.A.d < 0 for each d = y - x. None if there are too many best replies to tell.
    """
    x = np.array(equilibrium, object)
    used = np.flatnonzero(x)
    u = as_fractions(game.payoffs[:, used]) @ x[used]
    tied = np.flatnonzero((u == u.max()) & (x == 0))
    if len(tied) > MOST_TIES:
        return None
    a = as_fractions(game.payoffs[np.ix_(*[np.r_[used, tied]] * 2)])
    form = a[1:, :1] + a[:1, 1:] - a[1:, 1:] - a[0, 0]  # of -d.A.d, in the directions away from the first action
    form = form + form.T
    for _ in used[1:]:  # a share in use can move either way, so minimise over it
        if form[0, 0] <= 0:
            return False
        form = _eliminated(form)
    return _is_strictly_copositive(form)


def _eliminated(form: np.ndarray) -> np.ndarray:
    return form[1:, 1:] - np.outer(form[1:, 0], form[0, 1:]) / form[0, 0]


def _is_strictly_copositive(form: np.ndarray) -> bool:
    """Whether w.form.w > 0 for all w >= 0 but 0: its least value on the simplex is at a stationary point of a face."""
    from flint import fmpq, fmpq_mat

    for size in range(1, len(form) + 1):
        for face in itertools.combinations(range(len(form)), size):
            rows: list = [[*(fmpq(*form[i, j].as_integer_ratio()) for j in face), -1] for i in face]
            system = fmpq_mat([*rows, [1] * size + [0]])
            if system.det():
                *weights, value = system.solve(fmpq_mat([[0]] * size + [[1]])).entries()
                if min(weights) > 0 and value <= 0:
                    return False
    return True
