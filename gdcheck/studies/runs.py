"""Orbits whose printed digits are right. Float64 is tried first, and says itself how many digits it has lost."""

import contextlib
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gdcheck.errors import SolverError
from gdcheck.maths.trees import map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.program import OUT_OF_STEPS
from gdcheck.studies.orbit_csv import write_orbit
from gdcheck.studies.rationed import Rationed
from gdcheck.studies.setup import Setup

TOLERANCE = 1e-16
NUDGE = 2.0**-49  # several times the rounding of an input
LEAST_LOG = math.log(1e-300)  # float64 keeps no digits of a share below this
ARRIVED_LOG = math.log(1e-14)
PATIENCE = 150_000  # steps times payoffs: what takes about half a minute in multiple precision
CODE_PER_PAYOFF = 40  # the words of a program that cost as much
MOST_DIGITS, USUAL_DIGITS, FEWEST_DIGITS = 12, 10, 3  # without --digits


@dataclass(frozen=True, eq=False)
class Run:
    setup: Setup
    orbit: Orbit
    digits: int  # that are right, in every row
    remark: str = ""
    is_whole: bool = True  # or else the later rows are unknown

    def csv(self) -> str:
        stream = io.StringIO()
        write_orbit(stream, self.orbit.times, self.orbit.shares, self.setup.game, self.digits)
        return stream.getvalue()


def run(setup: Setup, times: Sequence[Fraction], digits: int | None = None, only_drawn: bool = False) -> Run:
    """With `digits` right digits. Without, with those that float64 gets right, or more if that is quick."""
    if digits and digits > MOST_DIGITS:
        return _precise_run(setup, times, digits)
    case = setup.case.replace(times=np.array(times, float)[:, None])
    orbit, right = _float_orbit(setup, case, tiny_shares=bool(digits))
    wanted, kept = digits or (FEWEST_DIGITS if only_drawn else USUAL_DIGITS), int(right[-1])
    underflows = any(((log_x < LEAST_LOG) & (log_x > -np.inf)).any() for log_x in orbit.log_shares)
    shares = [np.where(log_x < LEAST_LOG, 0, x) for x, log_x in zip(orbit.shares, orbit.log_shares)]
    orbit = replace(orbit, shares=shares)
    if kept >= wanted and not (digits and underflows):
        return Run(setup, orbit, digits or min(kept, MOST_DIGITS))
    if digits:
        return _precise_run(setup, times, digits)
    with contextlib.suppress(SolverError):
        if _is_quick_in_more_digits(setup, case, right):
            return _precise_run(setup, times, wanted)
    advice = "--digits N solves it in more precision, which takes far longer"
    if kept >= FEWEST_DIGITS:
        return Run(setup, orbit, kept, f"this orbit magnifies errors, so only {kept} digits are printed; {advice}")
    rows = max(int((right >= FEWEST_DIGITS).sum()), 1)
    remark = f"this orbit magnifies errors, so float64 cannot follow it past t = {float(times[rows - 1]):g}; {advice}"
    return Run(setup, _up_to(orbit, rows), int(min(right[rows - 1], MOST_DIGITS)), remark, is_whole=False)


def _precise_run(setup: Setup, times: Sequence[Fraction], digits: int) -> Run:
    orbit = setup.solve(setup.exact_case().replace(times=np.array(times, object)[:, None]), digits=digits)
    return Run(setup, orbit, digits)


def _float_orbit(setup: Setup, case: Case, tiny_shares: bool) -> tuple[Orbit, np.ndarray]:
    """The orbit, and how many digits are right up to each time.

    A twin with nudged inputs and other steps errs in the same ways, and by more. A small game has a second twin,
    in case the first happens to be nudged along the orbit. With `tiny_shares`, those that underflow count too.
    """
    orbit, error = setup.solve(case, TOLERANCE), np.zeros(len(case.times))
    twins = [
        setup.solve(_nudged(case, bool(setup.game.written), np.random.default_rng(n)), TOLERANCE * 3 ** (n + 1))
        for n in range(1 + (sum(case.sizes) <= 30))
    ]
    for k, ours in enumerate(orbit.log_shares):
        theirs = np.array([twin.log_shares[k] for twin in twins])
        with np.errstate(invalid="ignore"):
            same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
            gap = np.where(same, 0, np.nan_to_num(np.abs(ours - theirs), nan=1)).max(axis=0)
        largest = np.maximum(ours, theirs.max(axis=0))
        # A share that has reached 0 keeps the rounding error of its arrival: the twins agree on all but that.
        is_tiny, can_vanish = largest < ARRIVED_LOG, not case.rules[k].keeps_faces(case.sizes[k])
        is_zero = can_vanish & is_tiny & (gap > 1e-3 + 1e6 * np.where(is_tiny, 0, gap).max(axis=1, keepdims=True))
        ours[is_zero] = -np.inf
        error = np.maximum(error, np.where(is_zero | (largest < LEAST_LOG) & (not tiny_shares), 0, gap).max(axis=1))
    # A relative error of 1e-n is up to a unit in the n-th digit, so one digit more is kept in hand.
    return orbit, np.floor(-np.log10(np.maximum.accumulate(error).clip(1e-16, 1))) - 1


def _nudged(case: Case, rounded_payoffs: bool, rng: np.random.Generator) -> Case:
    def nudged(array: np.ndarray) -> np.ndarray:
        return array * (1 + NUDGE * rng.uniform(-1, 1, array.shape))

    def unless_short(array: np.ndarray) -> np.ndarray:
        return np.where(array == array.astype(np.float32), array, nudged(array))

    with np.errstate(over="ignore"):
        payoffs = map_arrays(unless_short, case.payoffs) if rounded_payoffs else case.payoffs
    x0, derivatives, velocity = map_arrays(nudged, (case.x0, case.derivatives, case.velocity))
    times = case.times if case.discrete else case.times * (1 + NUDGE / 4)
    return case.replace(payoffs=payoffs, x0=x0, derivatives=derivatives, velocity=velocity, times=times)


def _is_quick_in_more_digits(setup: Setup, case: Case, right: np.ndarray) -> bool:
    """Digits are taken to go on being lost as fast as float64 lost them, and the work to grow with their square."""
    lost = (14 - max(right[-1], 0)) * len(right) / max((right > 0).sum(), 1)
    missing = min((USUAL_DIGITS - right[-1]) / (USUAL_DIGITS - FEWEST_DIGITS), 1)  # one digit is worth less than all
    work = PATIENCE * missing / max(1, (lost + 20) / 40) ** 2
    if not (steps := int(work / setup.game.payoffs.size)):
        return False
    solver = Solver(Rationed(steps=steps, work=work * CODE_PER_PAYOFF))
    return solver(case, shares_only=not setup.stored).status[0] != OUT_OF_STEPS


def _up_to(orbit: Orbit, rows: int) -> Orbit:
    shares, log_shares = ([x[:rows] for x in part] for part in (orbit.shares, orbit.log_shares))
    return replace(orbit, times=orbit.times[:rows], shares=shares, log_shares=log_shares, escape_time=math.inf)
