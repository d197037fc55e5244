"""Orbits whose printed digits are right. Float64 is tried first, and says itself how many digits it has lost."""

import math
from dataclasses import replace

import numpy as np

from gdcheck.maths.trees import map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.program import OUT_OF_STEPS
from gdcheck.studies.setup import Setup

TOLERANCE = 1e-16
NUDGE = 2.0**-49  # several times the rounding of an input
LEAST_LOG = math.log(1e-300)  # float64 keeps no digits of a share below this
PATIENCE = 150_000  # steps times payoffs: what takes about half a minute in multiple precision


def float_orbit(setup: Setup, case: Case, tiny_shares: bool) -> tuple[Orbit, np.ndarray]:
    """The orbit, and how many digits are right up to each time.

    A twin with nudged inputs and other steps errs in the same ways, and by more. A small game has a second twin,
    in case the first happens to be nudged along the orbit. With `tiny_shares`, those that underflow count too.
    """
    orbit, error = setup.solve(case, TOLERANCE), np.zeros(len(case.times))
    for twin in range(1 + (sum(case.sizes) <= 30)):
        other = setup.solve(
            _nudged(case, bool(setup.game.written), np.random.default_rng(twin)), TOLERANCE * 3 ** (twin + 1)
        )
        for ours, theirs in zip(orbit.log_shares, other.log_shares):
            same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
            same |= (np.maximum(ours, theirs) < LEAST_LOG) & (not tiny_shares)
            with np.errstate(invalid="ignore"):
                gap = np.nan_to_num(np.abs(ours - theirs), nan=1)
            error = np.maximum(error, np.where(same, 0, gap).max(axis=1))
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


def is_quick_in_more_digits(setup: Setup, case: Case, right: np.ndarray) -> bool:
    """Digits are taken to go on being lost as fast as float64 lost them, and the work to grow with their square."""
    lost = (14 - max(right[-1], 0)) * len(right) / max((right > 0).sum(), 1)
    if not (steps := int(PATIENCE / setup.game.payoffs.size / max(1, (lost + 20) / 40) ** 2)):
        return False
    return Solver(Float64(steps=steps))(case, shares_only=not setup.stored).status[0] != OUT_OF_STEPS


def up_to(orbit: Orbit, rows: int) -> Orbit:
    shares, log_shares = ([x[:rows] for x in part] for part in (orbit.shares, orbit.log_shares))
    return replace(orbit, times=orbit.times[:rows], shares=shares, log_shares=log_shares, escape_time=math.inf)
