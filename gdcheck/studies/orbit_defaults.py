"""The start and the times of `gdcheck orbit`, where none are given."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.names import named
from gdcheck.errors import InputError
from gdcheck.games.wording import shares_text
from gdcheck.orbits.case import Case
from gdcheck.orbits.field import first_move
from gdcheck.studies import typed_numbers
from gdcheck.studies.rest_points import is_at_rest
from gdcheck.studies.setup import Setup, pace

NATURAL_HORIZON = 10  # in units of 1/pace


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
    case = setups[0].case
    if all(np.count_nonzero(x) == 1 and rule.keeps_faces(len(x)) for x, rule in zip(case.x0, case.rules)):
        remark = "a start at a vertex never moves, since a zero share stays zero; try shares such as 0.99,0.01"
        return [*setups], [remark]
    return [*setups], ["to within rounding, this start is a rest point of these dynamics, which never moves"]


def output_times(setups: Sequence[Setup], horizon: str | None, points: int | None, usual: int) -> list[Fraction]:
    """An even grid from 0, with the `usual` number of points by default. A map's times are whole numbers."""
    case, stored = setups[0].case, setups[0].stored
    if horizon is not None:
        end = typed_numbers.number("--horizon", horizon)
        if not end >= 1e-300:
            raise InputError(f"--horizon: must be positive, not {float(end):g}")
    elif stored and stored.times.max() > 0:
        end = Fraction(stored.times.max())
    else:
        natural = max(_natural_horizon(setup.case) for setup in setups)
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
