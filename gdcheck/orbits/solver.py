"""The solver that a claim is handed: cases in, trajectories out, in one arithmetic."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.maths import Array
from gdcheck.maths.trees import map_arrays, take
from gdcheck.orbits import regimes
from gdcheck.orbits.case import Case
from gdcheck.orbits.tracing import Integrands, Request, program_for
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.arithmetic import Arithmetic, Float64
from gdcheck.solvers.program import ESCAPED, STALLED, Program, Solution
from gdcheck.solvers.tape import Tape


@dataclass(frozen=True)
class Solver:
    arithmetic: Arithmetic = Float64()  # noqa: RUF009 (immutable)

    @property
    def accuracy(self) -> float:
        return self.arithmetic.tolerance

    def lift(self, case: Case) -> Case:
        """The case in this solver's numbers, so that a claim's own formulas are evaluated in them too."""
        return map_arrays(self.arithmetic.lift, case)

    def __call__(self, case: Case, integrate: Integrands | None = None, *, shares_only: bool = False) -> Trajectory:
        """The orbits of a batch.

        `integrate(state)` gives quantities to integrate along them, into `Trajectory.integrals`. `state` has t, and one
        vector per player in x and u (up to a term common to all actions), and for inertial dynamics in v = x' and w.
        """
        groups = regimes.split(case)
        if len(groups) == 1:
            return self._follow(case, Request(groups[0][0], integrate, shares_only))
        parts = [self._follow(case, Request(regime, integrate, shares_only), cases) for regime, cases in groups]
        return regimes.join(case.times, parts, np.argsort(np.concatenate([cases for _, cases in groups])))

    def ode(self, field: Callable[..., Sequence[Array]], start: Sequence[Array], times: Array) -> list[Array]:
        """The solution of any system y' = field(*y) with y(0) = start. The field may use the case's arrays."""
        tape = Tape(self.arithmetic.degree(1), 1, batched=True)
        y = [tape.variable(value) for value in start]
        for variable, slope in zip(y, field(*y), strict=True):
            tape.drive(variable, slope)
        program = tape.finish(y)
        return _outputs(program, self.arithmetic.run(program, tape.inputs, times))

    def _follow(self, case: Case, request: Request, cases: Any = None) -> Trajectory:
        (program, inputs), times = program_for(case, request, self.arithmetic.degree), case.times
        if cases is not None:
            inputs, times = take((inputs, times), cases)
        solution = self.arithmetic.run(program, inputs, times)
        if not case.is_inertial:  # under a singular response, a share that plunges may as well be about to bounce
            solution.status[solution.status == ESCAPED] = STALLED
        outputs, supports = _outputs(program, solution), request.regime.supports
        log_x = [self._extend(values, support, -math.inf) for values, support in zip(outputs, supports)]
        motion = [self._extend(values, support, 0.0) for values, support in zip(outputs[len(supports) :], supports)]
        escape_time = self.arithmetic.lift(np.where(solution.status == ESCAPED, solution.end, math.inf)[None])
        integrals = outputs[2 * len(supports) :]
        return Trajectory(times, log_x, escape_time, solution.status, solution.end, motion or None, integrals)

    def _extend(self, values: Array, support: tuple[bool, ...], absent: float) -> Array:
        if all(support):
            return values
        full = self.arithmetic.lift(np.full((*values.shape[:-3], len(support), *values.shape[-2:]), absent))
        full[..., np.array(support), :, :] = values
        first = values[..., :1, :, :]
        return (
            np.where(first != first, first, full) if values.dtype != object else full + 0 * first
        )  # NaN after the end


def _outputs(program: Program, solution: Solution) -> list[Array]:
    outputs, start = [], 0
    for shape in program.shapes:
        stop = start + math.prod(shape)
        outputs.append(solution.values[start:stop].reshape(*shape, *solution.values.shape[1:]))
        start = stop
    return outputs
