"""`gdcheck.solve`: one orbit, or a batch."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import Kernel
from gdcheck.dynamics.payoffs import Potential
from gdcheck.errors import InputError, SolverError
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Arithmetic, Float64
from gdcheck.solvers.program import ESCAPED, NOT_FINITE, OUT_OF_STEPS, STALLED

STEPS = 2_000_000
_CAUSES = {
    STALLED: "its steps shrank to nothing, so the equation is singular there",
    NOT_FINITE: "the equation overflows or is not defined there",
    OUT_OF_STEPS: f"it took {STEPS:,} steps; shorten the time or scale the payoffs down",
}


def solve(
    payoffs: Any,
    x0: Any,
    times: Any,
    dynamics: HigherOrder | Inertial = HigherOrder(),  # noqa: B008 (immutable)
    derivatives: Any = None,
    velocity: Any = None,
    *,
    tolerance: float = 1e-12,
    digits: int | None = None,
) -> Orbit:
    """The orbit that starts at `x0` at time 0, at the given times.

    payoffs: (players, m_1, ..., m_N), a Game, OnePopulation(matrix) or Potential(function).
    x0: one vector of shares per player. A zero share stays zero.
    derivatives: for HigherOrder, (order - 1, m_k) per player: y_k', y_k'', ... at time 0. None is at rest.
    velocity: for Inertial, x_k' at time 0, per player. None is at rest.
    digits: work to this many digits, and return mpmath numbers.

    Any array may have a leading batch axis. Bad input raises a ValueError, and an orbit that cannot be followed a
    SolverError.
    """
    arithmetic = _arithmetic(tolerance, digits)
    arguments = Arguments(exact=digits is not None)
    case = arguments.case(payoffs, x0, times, dynamics, derivatives, velocity)
    solver = Solver(arithmetic)
    try:
        found = solver(case if digits is None else solver.lift(case), shares_only=True)
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        if not (functions := _function_arguments(case)):
            raise
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{' or '.join(functions)}: {cause}") from error
    if found.status.max() > ESCAPED:
        b = int(np.argmax(found.status > ESCAPED))
        which = f"orbit {b} of the batch" if arguments.batch else "the orbit"
        raise SolverError(f"{which} stops at t = {float(found.end[b]):.6g}: {_CAUSES[int(found.status[b])]}")

    def shown(array: np.ndarray) -> Any:
        if digits is not None:
            import mpmath

            array = np.frompyfunc(lambda value: mpmath.mp.make_mpf(value._mpf_), 1, 1)(array)
        return array.T if arguments.batch else array.T[0]

    grid = case.times.T if case.times.shape[1] > 1 else case.times[:, 0]
    return Orbit(grid.copy(), [*map(shown, found.x)], [*map(shown, found.log_x)], shown(found.escape_time[0]))


def _function_arguments(case: Case) -> list[str]:
    """The arguments that hold a user's code."""
    holds = {
        "payoffs": isinstance(case.payoffs, Potential),
        "response": not case.is_inertial and case.dynamics.response is not None,
        "kernel": case.is_inertial and any(isinstance(kernel, Kernel) for kernel in case.kernels),
    }
    return [name for name, held in holds.items() if held]


def _arithmetic(tolerance: Any, digits: Any) -> Arithmetic:
    if not (isinstance(tolerance, Real) and 1e-18 <= float(tolerance) <= 1e-2):
        raise InputError(f"tolerance: must lie between 1e-18 and 0.01, not {tolerance!r}; for more, use digits")
    if digits is None:
        return Float64(float(tolerance), STEPS)
    if isinstance(digits, bool) or not isinstance(digits, Integral) or digits < 1:
        raise InputError(f"digits: must be a whole number from 1 up, not {digits!r}")
    limits.require_at_most("digits", int(digits), limits.DIGITS)
    from gdcheck.solvers.precise import Digits

    return Digits(int(digits), STEPS)
