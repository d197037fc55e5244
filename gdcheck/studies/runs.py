"""The orbits that `gdcheck orbit` solves: a start and times if none were given, and the CSV."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.payoffs import payoff_vector
from gdcheck.errors import InputError
from gdcheck.games.ties import ROUNDING
from gdcheck.games.wording import shares_text
from gdcheck.orbits.case import Case
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.solve import solve
from gdcheck.studies import typed
from gdcheck.studies.orbit_csv import write_orbit
from gdcheck.studies.setup import Setup, pace

REACH = 10  # the default horizon, in units of 1/pace
FLOAT_DIGITS = 9  # up to so many, digits are only a matter of printing


@dataclass(frozen=True, eq=False)
class Run:
    setup: Setup
    orbit: Orbit
    digits: int | None

    def csv(self) -> str:
        stream = io.StringIO()
        write_orbit(stream, self.orbit.times, self.orbit.shares, self.setup.game, self.digits)
        return stream.getvalue()


def with_start(setups: Sequence[Setup]) -> tuple[list[Setup], list[str]]:
    """The default start is uniform, unless nothing would move. With remarks for the user."""
    still = all(_is_still(setup.between_players().case()) for setup in setups)
    if still and setups[0].x0 is None:
        shape = setups[0].game.shape
        weights = [[1 + k + (a + k) % m for a in range(m)] for k, m in enumerate(shape)]  # unlike, to break symmetry
        x0 = [[Fraction(weight, sum(own)) for weight in own] for own in weights]
        if not _is_still(replace(setups[0], x0=x0).between_players().case()):
            remark = f"the uniform start is a rest point, so this orbit starts at {shares_text(x0)}; see --start"
            return [replace(setup, x0=x0) for setup in setups], [remark]
    if all(np.count_nonzero(x) == 1 for x in setups[0].case().x0):
        remark = "a start at a vertex never moves, since a zero share stays zero; try shares such as 0.99,0.01"
        return list(setups), [remark]
    remark = "this start never moves: it is at rest, and all the actions that a player uses there pay the same"
    return list(setups), [remark] * still


def _is_still(case: Case) -> bool:
    for k, x in enumerate(case.x0):
        u, bias = payoff_vector(case.payoffs, k, case.x0)[x > 0], [] if case.is_inertial else case.jet(k)[1:]
        if np.ptp(u) > 4 * ROUNDING * np.abs(np.asarray(case.payoffs)[k]).max() or any(np.ptp(y[x > 0]) for y in bias):
            return False
    return not any(map(np.any, case.velocity or ()))


def output_times(setups: Sequence[Setup], horizon: str | None, points: int, digits: int | None) -> np.ndarray:
    """An even grid from 0, as fractions if float64 would not do."""
    limits.require_at_most("--points", points, limits.OUTPUT_TIMES)
    limits.require_at_most("--digits", digits or 0, limits.DIGITS)
    values = len(setups) * points * sum(setups[0].game.shape) * max(digits or 0, 17)
    limits.require_at_most("orbits x points x actions x digits", values, limits.OUTPUT_VALUES)
    if horizon is None:
        crowd = max(1, max(setups[0].game.shape) / 3)  # against many actions, payoff differences average out
        natural = max(REACH * crowd ** (1 / case.order) / pace(case) for case in map(Setup.case, setups))
        unit = Fraction(10) ** math.floor(math.log10(natural))
        end = next(step * unit for step in (1, 2, 5, 10) if step * unit >= natural * (1 - 1e-9))
    elif not (end := typed.number("--horizon", horizon)) >= 1e-300:
        raise InputError(f"--horizon: must be positive, not {float(end):g}")
    top, bottom = (end / (points - 1)).as_integer_ratio()
    if digits and digits > FLOAT_DIGITS:
        return np.array([Fraction(i * top, bottom) for i in range(points)])
    return np.array([i * top / bottom for i in range(points)])


def run(setup: Setup, times: np.ndarray, digits: int | None) -> Run:
    precise = digits if digits and digits > FLOAT_DIGITS else None
    arguments: Any = setup.game, setup.start, times, setup.dynamics, setup.derivatives, setup.velocity
    orbit = solve(*arguments, digits=precise, tolerance=1e-14)
    if precise:
        import mpmath

        with mpmath.workdps(precise + 5):
            orbit = replace(orbit, times=np.array([mpmath.mpf(t.numerator) / t.denominator for t in times]))
    return Run(setup, orbit, digits)


def spread_of_starts(setup: Setup, times: np.ndarray) -> Orbit:
    """Orbits from rest all over a game's square, cube or simplices, as the background of a phase portrait."""
    shape = setup.game.shape
    if shape == (2, 2):
        first = np.stack(np.meshgrid(*[np.linspace(0.1, 0.9, 4)] * 2)).reshape(2, -1)
        x0 = [np.c_[share, 1 - share] for share in first]
    else:
        x0 = [np.random.default_rng(k).dirichlet(np.full(m, 2), 4) for k, m in enumerate(shape)]
    return solve(setup.game, x0, np.asarray(times, float), setup.dynamics)
