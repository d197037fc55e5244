"""The orbits that `gdcheck orbit` solves: a start and times if none were given, and the CSV."""

import contextlib
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.names import named
from gdcheck.errors import InputError, SolverError
from gdcheck.games.wording import shares_text
from gdcheck.orbits.case import Case
from gdcheck.orbits.field import first_move
from gdcheck.orbits.orbit import Orbit
from gdcheck.studies import accuracy, typed
from gdcheck.studies.orbit_csv import write_orbit
from gdcheck.studies.rest_points import is_at_rest
from gdcheck.studies.setup import Setup, pace

NATURAL_HORIZON = 10  # in units of 1/pace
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


def with_start(setups: Sequence[Setup]) -> tuple[list[Setup], list[str]]:
    """The default start is uniform, unless nothing would move. With remarks for the user."""
    if not all(map(is_at_rest, setups)):
        return [*setups], []
    if setups[0].x0 is None:
        shape = setups[0].game.shape
        weights = [[1 + k + (a + k) % m for a in range(m)] for k, m in enumerate(shape)]  # unlike, to break symmetry
        x0 = [[Fraction(weight, sum(own)) for weight in own] for own in weights]
        if not is_at_rest(replace(setups[0], x0=x0)):
            remark = f"the uniform start is a rest point, so this orbit starts at {shares_text(x0)}; see --start"
            return [replace(setup, x0=x0) for setup in setups], [remark]
    case = setups[0].case()
    if all(np.count_nonzero(x) == 1 and rule.keeps_faces(len(x)) for x, rule in zip(case.x0, case.rules)):
        remark = "a start at a vertex never moves, since a zero share stays zero; try shares such as 0.99,0.01"
        return [*setups], [remark]
    return [*setups], ["to within rounding, this start is a rest point of these dynamics, which never moves"]


def output_times(setups: Sequence[Setup], horizon: str | None, points: int | None, usual: int) -> list[Fraction]:
    """An even grid from 0, with the `usual` number of points by default. A map's times are whole numbers."""
    case, stored = setups[0].case(), setups[0].stored
    if horizon is not None:
        end = typed.number("--horizon", horizon)
        if not end >= 1e-300:
            raise InputError(f"--horizon: must be positive, not {float(end):g}")
    elif stored and stored.times.max() > 0:
        end = Fraction(stored.times.max())
    else:
        natural = max(_natural_horizon(setup.case()) for setup in setups)
        unit = Fraction(10) ** math.floor(math.log10(natural))
        end = next(step * unit for step in (1, 2, 5, 10) if step * unit >= natural * (1 - 1e-9))
    if case.discrete:
        if end % 1 or (points or 0) > end + 1:
            raise InputError(
                f"--horizon: a map moves in whole steps, so give a whole number from {(points or 2) - 1} up"
            )
        points = points or (usual if end > 1000 else int(end) + 1)
    count = points or usual
    top, bottom = (end / (count - 1)).as_integer_ratio()
    grid = [Fraction(i * top // bottom) if case.discrete else Fraction(i * top, bottom) for i in range(count)]
    if stored and horizon is None and not points:  # with the times at which the claim looked
        return sorted({*grid, *map(Fraction, stored.times[:, 0].tolist())})
    return grid


def _natural_horizon(case: Case) -> float:
    """From the payoffs, and from how fast the dynamics is beside the replicator dynamics if it moves at once."""
    crowd = max(1, max(case.sizes) / 3)  # against many actions, payoff differences average out
    horizon = NATURAL_HORIZON * crowd ** (1 / case.order) / pace(case)
    rng = np.random.default_rng(0)
    spread = case.replace(
        x0=tuple(rng.dirichlet([2] * m, 4).T[:, None] for m in case.sizes), derivatives=None, velocity=None
    )
    replicator = spread.replace(dynamics=named("replicator"))
    speed = np.abs(np.concatenate(first_move(spread)) - case.discrete * np.concatenate(spread.x0)).max()
    if speed > 1e-15 * case.discrete and (usual := np.abs(np.concatenate(first_move(replicator))).max()):
        measured = NATURAL_HORIZON * crowd * usual / speed / pace(replicator)
        horizon = measured if not horizon / 30 < measured < 1.5 * horizon else horizon
    return max(horizon, 20 * case.discrete)


def require_printable(setups: Sequence[Setup], points: int, digits: int | None) -> None:
    limits.require_at_most("--points", points, limits.OUTPUT_TIMES)
    limits.require_at_most("--digits", digits or 0, limits.DIGITS)
    values = len(setups) * points * sum(setups[0].game.shape) * max(digits or 0, 17)
    limits.require_at_most("orbits x points x actions x digits", values, limits.OUTPUT_VALUES)


def run(setup: Setup, times: Sequence[Fraction], digits: int | None = None, only_drawn: bool = False) -> Run:
    """With `digits` right digits. Without, with those that float64 gets right, or more if that is quick."""
    if digits and digits > MOST_DIGITS:
        return _precise_run(setup, times, digits)
    case = setup.case().replace(times=np.array(times, float)[:, None])
    orbit, right = accuracy.float_orbit(setup, case, tiny_shares=bool(digits))
    wanted, kept = digits or (FEWEST_DIGITS if only_drawn else USUAL_DIGITS), int(right[-1])
    underflows = any(((log_x < accuracy.LEAST_LOG) & (log_x > -np.inf)).any() for log_x in orbit.log_shares)
    shares = [np.where(log_x < accuracy.LEAST_LOG, 0, x) for x, log_x in zip(orbit.shares, orbit.log_shares)]
    orbit = replace(orbit, shares=shares)
    if kept >= wanted and not (digits and underflows):
        return Run(setup, orbit, digits or min(kept, MOST_DIGITS))
    if digits:
        return _precise_run(setup, times, digits)
    if accuracy.is_quick_in_more_digits(setup, case, right):
        with contextlib.suppress(SolverError):
            return _precise_run(setup, times, wanted)
    advice = "--digits N solves it in more precision, which takes far longer"
    if kept >= FEWEST_DIGITS:
        return Run(setup, orbit, kept, f"this orbit magnifies errors, so only {kept} digits are printed; {advice}")
    rows = max(int((right >= FEWEST_DIGITS).sum()), 1)
    remark = f"this orbit magnifies errors, so float64 cannot follow it past t = {float(times[rows - 1]):g}; {advice}"
    return Run(setup, accuracy.up_to(orbit, rows), int(min(right[rows - 1], MOST_DIGITS)), remark, is_whole=False)


def _precise_run(setup: Setup, times: Sequence[Fraction], digits: int) -> Run:
    orbit = setup.solve(setup.exact_case().replace(times=np.array(times, object)[:, None]), digits=digits)
    return Run(setup, orbit, digits)
