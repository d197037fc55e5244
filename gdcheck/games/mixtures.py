"""Finding a mixture that dominates one action. A linear program proposes it; exact arithmetic decides close calls."""

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from gdcheck.games.ties import ROUNDING, beats, rounding

LP_TOLERANCE = 1e-9
COLUMNS_AT_ONCE = 64
CLEARLY = 1e-6  # an optimum this far from 0, with entries scaled to 1, is not the solver's error
ZOOM = 2**22  # how much the second solve magnifies the error of the first
DENOMINATORS = np.arange(1, 1001)[:, None]
AMPLIFICATION = 1000  # how much rounding in one column may be worth in another, through a free choice of weights

exact = np.frompyfunc(mpq, 1, 1)


def dominating_mixture(
    table: np.ndarray, action: int, weak: bool, beaten: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """A mixture of the table's rows that dominates row `action`, and its least advantage (0 if only weakly).

    The `beaten` rows are strictly dominated, so no mixture needs them.
    """
    own = table[action]
    with np.errstate(over="ignore"):
        gaps = (table - own).min(axis=1)
    if beats(table[widest := gaps.argmax()], own).all():  # as is usual, and then it is cheap
        return _spread(table, widest, 1), float(gaps[widest])
    better, worse = beats(table, own), beats(own, table)
    if (rows := np.flatnonzero(better.all(axis=1))).size:
        return _spread(table, rows[gaps[rows].argmax()], 1), float(gaps[rows].max())

    # A row can help only if it gains somewhere, and never loses in a column where no other row can make up for it.
    useful = better.any(axis=1) & ~beaten
    while (hopeless := useful & worse[:, ~better[useful].any(axis=0)].any(axis=1)).any():
        useful &= ~hopeless
    rows, columns = np.flatnonzero(useful), better[useful].any(axis=0)
    if not rows.size or not (weak or columns.all()):
        return None
    contest = _Contest(table[rows][:, columns], own[columns])
    if contest.is_best_against_a_simple_belief():
        return None
    pure = np.flatnonzero(useful & ~worse.any(axis=1))
    if len(rows) > 1 and (columns.all() or not pure.size):
        weights, value = contest.strict()
        if weights is not None:
            return _spread(table, rows, weights), value if columns.all() else 0.0
        if weak and not pure.size and value > -CLEARLY and (weights := contest.weak()) is not None:
            return _spread(table, rows, weights), 0.0
    return (_spread(table, pure[0], 1), 0.0) if weak and pure.size else None


def _spread(table: np.ndarray, rows: np.ndarray | np.integer, weights: np.ndarray | float) -> np.ndarray:
    mixture = np.zeros(len(table))
    mixture[rows] = weights
    return mixture


class _Contest:
    """Rival rows against one row, `own`. Weights are exact rationals that add up to 1."""

    def __init__(self, rivals: np.ndarray, own: np.ndarray) -> None:
        self.rivals, self.own = rivals, own
        self.differs = beats(rivals, own) | beats(own, rivals)
        # Halved, so that no difference overflows.
        self.gain = np.where(self.differs, rivals / 2 - own / 2, 0)
        self.slack = np.where(self.differs, rounding(rivals, own) / 2, 0)

    def is_best_against_a_simple_belief(self) -> bool:
        """Whether `own` beats every rival on average over its few best columns, which rules out any dominance."""
        best = np.argsort(self.gain.max(axis=0))[:COLUMNS_AT_ONCE]
        hopeful = (self.gain[:, best] + self.slack[:, best]) / len(best)
        return bool((hopeful.cumsum(axis=1).max(axis=0) < 0).any())

    def strict(self) -> tuple[np.ndarray | None, float]:
        """Weights that win every column and their least advantage; or None and the best case, on a scale of 1."""
        # A plain scaling gives the widest gap. A balanced one sees columns and rows of very different sizes.
        plain = np.ones(len(self.gain)), np.abs(self.gain).max()
        for row_scale, column_scale in plain, self._balance():
            gain, slack = (part / column_scale / row_scale[:, None] for part in (self.gain, self.slack))
            value = 0.0
            for scaled in _optima(gain):
                value = float((scaled.astype(float) @ gain).min() + slack.max())
                if value < -CLEARLY:
                    return None, value
                for weights, _ in _candidates(scaled / exact(row_scale)):
                    if self._never_below(weights, roundings=1):
                        worst = (weights.astype(float) @ self.gain).argmin(keepdims=True)
                        if (gap := float(self._exact_advantage(weights, worst)[0])) > 0:
                            return weights, gap
        return None, value

    def weak(self) -> np.ndarray | None:
        """Weights that lose no column and win one."""
        row_scale, column_scale = self._balance()
        gain, slack = (part / column_scale / row_scale[:, None] for part in (self.gain, self.slack))
        for scaled in _optima(gain, floor=-slack / 2):
            for weights, simple in _candidates(scaled / exact(row_scale)):
                rounded = weights.astype(float)
                # Free weights can spend one column's rounding on a win in another, so that win must be larger.
                needed = 2 * rounded @ self.slack if simple else AMPLIFICATION * slack.max() * column_scale
                if (rounded @ self.gain > needed).any() and self._never_below(weights, roundings=-1):
                    return weights
        return None

    def _balance(self) -> tuple[np.ndarray, np.ndarray]:
        """Scales that bring every row and column to size 1. Neither changes whether a dominating mixture exists."""
        column_scale = self.gain.max(axis=0)
        row_scale = np.abs(self.gain / column_scale).max(axis=1)
        return row_scale, np.abs(self.gain / row_scale[:, None]).max(axis=0)

    def _never_below(self, weights: np.ndarray, roundings: int) -> bool:
        """Whether in every column the advantage is above the payoffs' rounding (1), or not below minus it (-1)."""
        rounded = weights.astype(float)
        bar = roundings * rounded @ self.slack
        lead = rounded @ self.gain - bar
        # Exact arithmetic wherever this sum's own error could matter, worst first so that a failure comes early.
        error = (np.count_nonzero(rounded) + 4) * ROUNDING * (rounded @ np.abs(self.gain))
        close = np.flatnonzero(lead <= error)
        for columns in np.array_split(close[np.argsort(lead[close])], 1 + len(close) // COLUMNS_AT_ONCE):
            advantage = self._exact_advantage(weights, columns) / 2
            if (advantage <= bar[columns] if roundings > 0 else advantage < bar[columns]).any():
                return False
        return True

    def _exact_advantage(self, weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(weights)
        cells = np.ix_(used, columns)
        return weights[used] @ np.where(self.differs[cells], exact(self.rivals[cells]) - exact(self.own[columns]), 0)


def _candidates(weights: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    """The weights as simple fractions if they are close to some, and then as they are."""
    weights = weights / weights.sum()
    used = np.flatnonzero(weights)
    multiples = DENOMINATORS * weights[used].astype(float)
    close = (np.abs(multiples - multiples.round()) < 1e-5 * DENOMINATORS).all(axis=1)
    if close.any():
        numerators = exact(np.bincount(used, multiples[close.argmax()].round(), len(weights)))
        yield numerators / numerators.sum(), True
    yield weights, False


def _optima(gain: np.ndarray, floor: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """The weights with the greatest least gain or, given a floor for the gains, the greatest total.

    HiGHS works only to its tolerance, so a second answer follows, from the same program magnified around the first.
    """
    rows = len(gain)
    margins = gain if floor is None else gain - floor
    # The last variable is the least margin: maximised, or held at 0.
    objective = np.r_[np.zeros(rows), 1] if floor is None else np.r_[gain.sum(axis=1), 0]
    least = (None, None) if floor is None else (0, 0)
    # Few columns bind, and many players make many columns: start with the hardest, and add those that are violated.
    active = np.argsort(margins.max(axis=0))[: rows + COLUMNS_AT_ONCE]
    weights = exact(np.zeros(rows))
    for zoom in 1, ZOOM:
        while True:
            if (step := _step(margins[:, active], objective, least, weights, zoom)) is None:
                return
            moved = np.maximum(weights + exact(step[:-1]) / zoom, mpq(0))
            shortfall = step[-1] - zoom * (moved.astype(float) @ margins)
            shortfall[active] = 0
            worst = np.argsort(-shortfall)[: min(COLUMNS_AT_ONCE, (shortfall > LP_TOLERANCE).sum())]
            if not worst.size:
                break
            active = np.r_[active, worst]
        yield (weights := moved)


def _step(margins: np.ndarray, objective: np.ndarray, least: tuple, start: np.ndarray, zoom: int) -> np.ndarray | None:
    """The best change of the weights from `start`, then the least margin, both times `zoom`. None if infeasible."""
    from scipy.optimize import linprog  # half a second to import, and most games never need it

    used = np.flatnonzero(start)
    return linprog(
        -objective,
        A_ub=np.c_[-margins.T, np.ones(margins.shape[1])],
        b_ub=zoom * (start[used] @ exact(margins[used])).astype(float),
        A_eq=[np.r_[np.ones(len(start)), 0]],
        b_eq=[zoom * float(1 - start.sum())],
        bounds=[*((-zoom * float(weight), None) for weight in start), least],
        method="highs-ds",
        options={"presolve": False} | {f"{side}_feasibility_tolerance": LP_TOLERANCE for side in ("primal", "dual")},
    ).x
