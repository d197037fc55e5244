"""Finding the known faults, and their constants, that account for some answers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gdcheck.errors import InputError, SolverError
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.truth import distance
from gdcheck.implementations.diagnosis.known_faults import Fault

UNEXPLAINED = 0.1  # the part of an error that a fault may leave


class Fit(NamedTuple):
    fault: Fault
    c: tuple[float, ...] = ()

    @property
    def words(self) -> str:
        return self.fault.words.format(c=",".join(f"{value:g}" for value in self.c))

    @np.errstate(all="ignore")
    def misfits(self, seen: Comparison, takes_times: bool) -> np.ndarray:
        """Entry by entry. Within 1 where the fault accounts for the answer."""
        assert seen.observed is not None
        try:
            answers = self.fault.answer(seen.case, self.c, takes_times).reshape(-1, *seen.right.shape)
        except (InputError, SolverError, ValueError, IndexError):  # the fault makes no sense for this game or start
            return np.full(seen.right.size, 1e9)
        nearest = np.clip(seen.observed, answers.min(axis=0), answers.max(axis=0))
        # An entry that is off by many allowances counts for itself, however small it is.
        room = seen.allowance + UNEXPLAINED * np.fmin(seen.error, seen.ratio * seen.allowance)
        signs = np.where(seen.observed < nearest, -1, 1)
        return (signs * np.fmin(distance(seen.observed, nearest) / room, 1e9)).ravel()

    def explains(self, seen: Comparison, takes_times: bool) -> bool:
        return bool(np.abs(self.misfits(seen, takes_times)).max() <= 1)


def fits(
    faults: Iterable[Fault], failures: Sequence[Comparison], takes_times: bool, hidden: bool = False
) -> Iterator[Fit]:
    """If the motion at the start is `hidden`, or there is nothing to go by, no fault without constants is ruled out."""
    for fault in sorted(faults, key=lambda fault: fault.grid is not None):
        if fault.grid is not None:
            yield from _fitted(fault, failures, takes_times) if failures else ()
        elif hidden or all(Fit(fault).explains(seen, takes_times) for seen in failures):
            yield Fit(fault)


def _fitted(fault: Fault, failures: Sequence[Comparison], takes_times: bool) -> list[Fit]:
    """The best fit, from the shortest rounding that is about as good to the longest."""
    from scipy.optimize import least_squares  # slow to import, and most runs never get here

    def misfits(log_c: np.ndarray) -> np.ndarray:
        return np.concatenate([Fit(fault, tuple(np.exp(log_c))).misfits(seen, takes_times) for seen in failures])

    assert fault.grid is not None
    grid = np.log(fault.grid)
    start = min((np.full(fault.constants, log_c) for log_c in grid), key=lambda log_c: np.linalg.norm(misfits(log_c)))
    best = least_squares(misfits, start, diff_step=1e-6, xtol=1e-7, ftol=1e-3, max_nfev=12, bounds=(-40, 12))
    if (worst := np.abs(best.fun).max()) > 1:
        return []
    rounded = dict.fromkeys(tuple(float(f"{c:.{digits}g}") for c in np.exp(best.x)) for digits in range(1, 7))
    return [Fit(fault, c) for c in rounded if np.abs(misfits(np.log(c))).max() <= min(2 * worst + 0.05, 1)]
