"""Looking between the output times, where a margin dips."""

from collections.abc import Callable

import numpy as np

from gdcheck.claims.judgement import FAILED, HELD, Judgement
from gdcheck.maths.trees import flatten, take
from gdcheck.orbits.case import Case

ADDED, ROUNDS = 16, 3  # so each round narrows a dip eightfold


def look_between(judge: Callable[[Case], Judgement], case: Case, judgement: Judgement, most: int) -> dict[int, Case]:
    """Lowers the margins of up to so many cases in place. Returns those that now fail, with the added times."""
    leaves: list[np.ndarray] = []
    flatten(case.facts, leaves)
    if any(leaf.shape[-2] > 1 for leaf in leaves):  # a fact that is given for these times alone
        return {}
    failing, places, latest = dict[int, Case](), np.arange(case.count), judgement
    is_falling = np.full(case.count, most > 0)
    for _ in range(ROUNDS):
        chosen, rows = _dips(latest, len(case.times), is_falling, most)
        if not len(chosen):
            break
        case, places = take(case, chosen), places[chosen]
        times = case.times + np.zeros(len(chosen))
        before, after = (times[rows + step, np.arange(len(chosen))] for step in (-1, 1))
        added = before + (after - before) * (np.arange(ADDED)[:, None] + 0.5) / ADDED
        case = case.replace(times=np.sort(np.concatenate([times, added]), axis=0))
        latest = judge(case)
        is_lower = (latest.outcomes <= FAILED) & (latest.margins < judgement.margins[places])
        is_falling = latest.margins < 0.9 * judgement.margins[places]
        judgement.outcomes[places[is_lower]] = latest.outcomes[is_lower]
        judgement.margins[places[is_lower]] = latest.margins[is_lower]
        failing |= {int(places[b]): take(case, [int(b)]) for b in np.flatnonzero(latest.outcomes == FAILED)}
    return failing


def _dips(judgement: Judgement, rows: int, wanted: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The cases with the lowest dips that are steep enough to reach 0, and the row of each."""
    lowest, at = np.full(len(judgement.outcomes), np.inf), np.zeros(len(judgement.outcomes), int)
    for margins in judgement.by_time:
        if len(margins) in (rows, rows - 1) and len(margins) > 2:
            middle, sides = margins[1:-1], (margins[:-2], margins[2:])
            is_dip = (middle > 0) & (middle <= np.minimum(*sides)) & (1.25 * middle < np.maximum(*sides))
            dips = np.where(is_dip & (np.maximum(*sides) < np.inf), middle, np.inf)
            at = np.where(dips.min(axis=0) < lowest, dips.argmin(axis=0) + 1 + rows - len(margins), at)
            lowest = np.minimum(lowest, dips.min(axis=0))
    lowest[(judgement.outcomes != HELD) | ~wanted] = np.inf
    chosen = np.argsort(lowest)[: min(most, np.sum(lowest < np.inf))]
    return chosen, at[chosen]
