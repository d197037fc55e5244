"""The solver that a claim is handed: cases in, trajectories out, in one arithmetic."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths import Array, Operand, approximately, is_float, positive_part
from gdcheck.maths.trees import Tree, map_arrays, rebuilt, take
from gdcheck.orbits import rates, regimes
from gdcheck.orbits.case import Case
from gdcheck.orbits.tracing import Integrands, Request, program_for
from gdcheck.orbits.trajectory import OdeSolution, Trajectory
from gdcheck.solvers.arithmetic import Arithmetic, Float64
from gdcheck.solvers.program import ESCAPED, STALLED, Program, Solution
from gdcheck.solvers.tape import Tape


@dataclass(frozen=True)
class Solver:
    """Call it on a case for the orbit. Its numbers are those in which the claim is being evaluated."""

    arithmetic: Arithmetic = Float64()  # noqa: RUF009 (immutable)

    @property
    def accuracy(self) -> float:
        """The error aimed at in one step."""
        return self.arithmetic.tolerance

    def lift(self, case: Tree) -> Tree:
        """The case in this solver's numbers, so that a claim's own formulas are evaluated in them too.

        Shares that sum to 1 only to rounding, and a velocity that sums to 0 only so, are made exact in these numbers.
        """
        lifted = map_arrays(self.arithmetic.lift, case)
        if not isinstance(lifted, Case):
            return lifted
        velocity = lifted.velocity and tuple(map(_tangent, lifted.velocity, lifted.x0))
        return rebuilt(lifted, x0=tuple(map(_on_simplex, lifted.x0)), velocity=velocity)

    def __call__(self, case: Case, integrate: Integrands | None = None, *, shares_only: bool = False) -> Trajectory:
        """The orbits of a batch.

        `integrate(state)` lists quantities to integrate along them, into `Trajectory.integrals`; a map sums them over
        the steps before each time. `state` has t, and for each player x, log_x, u and the dynamics' own quantities.
        """
        _require_times(case)
        groups = regimes.split(case)
        parts = [self._follow(case, Request(regime, integrate, shares_only), cases) for regime, cases in groups]
        return parts[0] if len(parts) == 1 else regimes.join(case.times, parts, [cases for _, cases in groups])

    def rate(self, case: Case, f: rates.Observable, n: int = 1) -> Array:
        """The n-th time derivative of f(state) at the case's start, from the right; of a map, the forward difference.

        `state` is as for an integrand. The result ends in the axes (time, case), and is a list if f returns one.
        """
        return rates.rate(case, f, n, self.arithmetic.lift)

    def ode(self, field: Callable[..., Sequence[Operand]], start: Sequence[Operand], times: Array) -> list[Array]:
        """The solution of any system y' = field(*y) with y(0) = start. The field may use the case's arrays."""
        tape = Tape(self.arithmetic.degree(1), 1, batched=True, tables=isinstance(self.arithmetic, Float64))
        y = [tape.variable(value) for value in start]
        for variable, slope in zip(y, field(*y), strict=True):
            tape.drive(variable, slope)
        program = tape.finish(y)
        solution = self.arithmetic.run(program, tape.inputs, times)
        paths = OdeSolution(_outputs(program, solution))
        paths.status = solution.status
        return paths

    def _follow(self, case: Case, request: Request, cases: np.ndarray | None) -> Trajectory:
        ((program, names), inputs), times = program_for(case, request, self.arithmetic), case.times
        if cases is not None:
            inputs, times = take((inputs, times), cases)
        solution = self.arithmetic.run(program, inputs, times)
        # Under a singular response, a share that plunges may as well be about to bounce.
        if not any(rule.escapes for rule in case.rules):
            solution.status[solution.status == ESCAPED] = STALLED
        integrals, quantities, log_x = [], dict[str, list](), []
        for (name, k), values in zip(names, _outputs(program, solution)):
            if name == "integrals":
                integrals.append(values)
            elif name == "start error":
                _require_start(case, k, values)
            elif name == "log_x":
                log_x.append(self._extend(values, request.regime.supports[k], -math.inf))
            else:
                if name == "x":
                    values = self._on_boundary(values, case.rules[k].stops_at_zero & (approximately(times) > 0))
                    values = self._extend(values, request.regime.supports[k], 0.0)
                quantities.setdefault(name, [None] * len(case.x0))[k] = values
                with np.errstate(divide="ignore"):
                    log_x += [np.log(positive_part(values))] if name == "x" else []
        escape_time = self.arithmetic.lift(np.where(solution.status == ESCAPED, solution.end, math.inf)[None])
        return Trajectory(
            times, log_x, escape_time, solution.status, solution.end, quantities, integrals, solution.steps
        )

    def _on_boundary(self, x: Array, may_rest: Array) -> Array:
        """A step ends a rounding error from its kink. Take that off a share outside [0, 1], or at rest at 0."""
        if not (rounding := self.arithmetic.rounding):
            return x
        with np.errstate(invalid="ignore"):
            nearest = np.where(x < may_rest * rounding, x - x, np.where(x > 1, x - x + 1, x))
            return np.where(abs(x - nearest) < rounding, nearest, x)

    def _extend(self, values: Array, support: tuple[bool, ...], absent: float) -> Array:
        if all(support):
            return values
        full = self.arithmetic.lift(np.full((len(support), *values.shape[1:]), absent))
        full[np.array(support)] = values
        # NaN after the end
        return np.where(values[0] != values[0], values[0], full) if is_float(values) else full + 0 * np.exp(values[0])


def _on_simplex(x: Array) -> Array:
    total = x.sum(axis=0)
    return x if is_float(x) and np.abs(total - 1).max() < 1e-15 else x / total


def _tangent(v: Array, x: Array) -> Array:
    """The largest share takes up the sum, which could be a huge speed for a tiny one."""
    if v is None or (is_float(v) and (np.abs(v.sum(axis=0)) <= 1e-15 * np.abs(v).sum(axis=0)).all()):
        return v
    is_largest = np.arange(len(x))[:, None, None] == approximately(x).argmax(axis=0)
    return np.where(is_largest, -np.where(is_largest, 0, v).sum(axis=0), v)


def _require_times(case: Case) -> None:
    if getattr(case.times, "ndim", 0) != 2:
        raise InputError("times: expected an array with the axes (time, case), such as np.array([0, 1, 2])[:, None]")
    times = approximately(case.times)
    if np.count_nonzero(times[0] < 0) or np.count_nonzero(times[1:] < times[:-1]):
        raise InputError("times: must increase, from 0 or later (x0 is the state at time 0)")


def _require_start(case: Case, k: int, error: Array) -> None:
    if (np.abs(approximately(error[:, 0])) > 1e-9).any():
        name = type(case.rules[k]).__name__
        raise InputError(f"{name}: shares(start(x)) is not x; define both `start` and `shares`, or neither")


def _outputs(program: Program, solution: Solution) -> list[Array]:
    outputs, start = [], 0
    for shape in program.shapes:
        stop = start + math.prod(shape)
        outputs.append(solution.values[start:stop].reshape(*shape, *solution.values.shape[1:]))
        start = stop
    return outputs
