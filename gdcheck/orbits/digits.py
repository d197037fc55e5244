"""Orbits whose digits are right at the last time too. An unstable orbit loses some, and is solved with more."""

from fractions import Fraction

import numpy as np

from gdcheck.errors import SolverError
from gdcheck.maths import approximately, maximum
from gdcheck.maths.trees import flatten, map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.precise import Digits
from gdcheck.solvers.program import ESCAPED

MOST_LOST = 400
_GUARD = 8


def right_digits(case: Case, digits: int, steps: int, shares_only: bool = True) -> Trajectory:
    """Each orbit is compared with the one before, which had fewer digits. The gap shows how many an orbit loses."""
    rough = Solver(Float64(steps=steps))
    before, had = rough(map_arrays(approximately, case), shares_only=shares_only), 12
    working = max(digits, had, min(_finest_detail(case), MOST_LOST)) + _GUARD
    while True:
        solver = Solver(Digits(working, steps))
        orbit = solver(solver.lift(case), shares_only=shares_only)
        if (orbit.status > ESCAPED).any():
            return orbit
        kept = _digits_in_common(before, orbit, digits)
        # Between orbits that have parted for good, the gap says nothing of how fast they did.
        right = np.where(kept >= 3, kept + working - had - 2, 0)
        if right.min() >= digits:
            return orbit
        if working >= digits + MOST_LOST:
            times = np.broadcast_to(approximately(case.times), right.shape)
            raise SolverError(
                f"the orbit is so unstable that {digits} digits are unknown at t = {times[right < digits].min():.6g}, "
                f"even with {working} working digits"
            )
        more = digits - right.min() + 2 if right.min() > 0 else max(working - digits, 2 * _GUARD)
        before, had, working = orbit, working, min(working + max(int(more), 4), digits + MOST_LOST)


def _finest_detail(case: Case) -> int:
    """The digits that it takes to see all of the input. With fewer, two precisions could lose it alike, and agree."""
    arrays: list[np.ndarray] = []
    flatten((case.payoffs, case.dynamics), arrays)
    sizes = np.abs(np.concatenate([approximately(array).ravel() for array in [*arrays, np.ones(1)]]))
    flatten((case.x0, case.derivatives, case.velocity), arrays)
    exact = [value for array in arrays if array.dtype == object for value in array.flat]
    bits = [value._mpf_[3] if hasattr(value, "_mpf_") else Fraction(value).numerator.bit_length() for value in exact]
    return int(max(np.ptp(np.log10(sizes[sizes > 0])), max(bits, default=0) * np.log10(2)))


@np.errstate(all="ignore")
def _digits_in_common(rough: Trajectory, fine: Trajectory, digits: int) -> np.ndarray:
    """The least over the shares and the escape time, at each time and in each case."""
    pairs = [(rough.escape_time[None], fine.escape_time[None], fine.escape_time[None])]
    for k, solved in enumerate(fine.quantities.get("x") or [None] * len(fine.log_x)):
        if solved is None:
            pairs.append((rough.log_x[k], fine.log_x[k], np.ones(())))
        else:  # a share that is its own state may be exactly 0, which no number of digits would show
            pairs.append((rough.x[k], solved, maximum(abs(solved), (0 * solved + 10) ** -digits)))
    least = np.full(fine.log_x[0].shape[1:], np.inf)
    for a, b, size in pairs:
        same = (a == b) | ((a != a) & (b != b))
        common = np.nan_to_num(approximately(-np.log(abs(b - a) / size)) / np.log(10), nan=0, posinf=np.inf)
        least = np.minimum(least, np.where(same, np.inf, common).min(axis=0))
    return least
