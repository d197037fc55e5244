"""`gdcheck.solve`: one orbit, or a batch."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdcheck import limits
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.kernels import Kernel
from gdcheck.dynamics.names import NAME_OF, DynamicsLike
from gdcheck.dynamics.payoffs import PopulationGame, Potential
from gdcheck.errors import InputError, SolverError, cause_of
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.solver import Solver
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.program import CAUSES, ESCAPED

STEPS = 2_000_000


def solve(
    payoffs: object,
    x0: ArrayLike | Sequence[object],
    times: ArrayLike | Sequence[object],
    dynamics: DynamicsLike = HigherOrder(),  # noqa: B008 (immutable)
    derivatives: ArrayLike | Sequence[object] | None = None,
    velocity: ArrayLike | Sequence[object] | None = None,
    *,
    tolerance: float = 1e-12,
    digits: int | None = None,
) -> Orbit:
    """The orbit that starts at `x0` at time 0, at the given times.

    payoffs: (players, m_1, ..., m_N), a Game, OnePopulation, Congestion, PopulationGame or Potential.
    x0: one vector of shares per player.
    dynamics: a Dynamics or its name, such as "logit:noise=0.1"; or a list with one per player.
    derivatives: for HigherOrder, (order - 1, m_k) per player: y_k', y_k'', ... at time 0. None is at rest.
    velocity: for Inertial, x_k' at time 0, per player. None is at rest.
    digits: return mpmath numbers with so many right digits, at the last time too.

    Any array may have a leading batch axis. Bad input raises a ValueError, and an orbit that cannot be followed a
    SolverError.
    """
    _require_accuracy(tolerance, digits)
    arguments = Arguments(exact=digits is not None)
    case = arguments.case(payoffs, x0, times, dynamics, derivatives, velocity)
    return solve_case(case, tolerance, digits, bool(arguments.batch))


@np.errstate(invalid="ignore")  # rows after an escape are NaN
def solve_case(
    case: Case, tolerance: float = 1e-12, digits: int | None = None, batch: bool = False, stored: bool = False
) -> Orbit:
    """`solve`, for arguments that are laid out already. In a `stored` case, so are the arrays that functions hold."""
    try:
        if digits is None:
            found = Solver(Float64(float(tolerance), STEPS))(case, shares_only=not stored)
        else:
            from gdcheck.orbits.digits import right_digits

            found = right_digits(case, int(digits), STEPS, shares_only=not stored)
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        if not (functions := _function_arguments(case)):
            raise
        raise InputError(f"{' or '.join(functions)}: {cause_of(error)}") from error
    if found.status.max() > ESCAPED:
        b = int(np.argmax(found.status > ESCAPED))
        which = f"orbit {b} of the batch" if batch else "the orbit"
        raise SolverError(f"{which} stops at t = {float(found.end[b]):.6g}: {CAUSES[int(found.status[b])]}")
    _require_simplex(case, found, max(1e-6, 1e4 * tolerance))

    def shown(array: np.ndarray) -> Any:
        if digits is not None:
            import mpmath

            array = np.frompyfunc(lambda value: mpmath.mp.make_mpf(value._mpf_), 1, 1)(array)
        return array.T if batch else array.T[0]

    grid = case.times.T if case.times.shape[1] > 1 else case.times[:, 0]
    return Orbit(grid.copy(), [*map(shown, found.x)], [*map(shown, found.log_x)], shown(found.escape_time[0]))


def _function_arguments(case: Case) -> list[str]:
    """The arguments that hold a user's code."""
    names = ["payoffs"] * isinstance(case.payoffs, Potential | PopulationGame)
    for rule in case.rules:
        names += [name for name, value in rule.parameters.items() if callable(value) or isinstance(value, Kernel)]
        names += ["dynamics"] * (type(rule) not in NAME_OF)
    return list(dict.fromkeys(names))


def _require_simplex(case: Case, found: Trajectory, allowed: float) -> None:
    is_certain = not found.quantities and all(type(rule) in NAME_OF for rule in case.rules)  # each is a softmax
    for rule, x in zip(case.rules, () if is_certain else found.x):
        shares = x.astype(float)
        if (off := np.maximum(np.abs(shares.sum(axis=0) - 1), -shares.min(axis=0)) > allowed).any():
            row, b = np.argwhere(off)[0]
            when, where = float(case.times[row, b % case.times.shape[1]]), shares[:12, row, b].round(9).tolist()
            raise SolverError(f"{type(rule).__name__} leaves the simplex: at t = {when:.6g} the shares are {where}")


def _require_accuracy(tolerance: object, digits: object) -> None:
    if not (isinstance(tolerance, Real) and 1e-18 <= float(tolerance) <= 1e-2):
        raise InputError(f"tolerance: must lie between 1e-18 and 0.01, not {tolerance!r}; for more, use digits")
    if digits is not None:
        if isinstance(digits, bool) or not isinstance(digits, Integral) or int(digits) < 1:
            raise InputError(f"digits: must be a whole number from 1 up, not {digits!r}")
        limits.require_at_most("digits", int(digits), limits.DIGITS)
