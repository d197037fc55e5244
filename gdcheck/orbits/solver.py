"""The solver that a claim is handed: cases in, trajectories out, in one arithmetic."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from gdcheck.dynamics.kernels import DISTANCE, Kernel
from gdcheck.dynamics.payoffs import Face
from gdcheck.errors import NotApplicable
from gdcheck.maths import Array, stack
from gdcheck.maths.trees import flatten, map_arrays, take
from gdcheck.orbits.case import Case
from gdcheck.solvers.arithmetic import Arithmetic, Float64
from gdcheck.solvers.program import ESCAPED, STALLED, Program, Solution
from gdcheck.solvers.tape import Tape

Integrands = Callable[[Any], Sequence[Array]]
Regime = tuple[tuple[tuple[bool, ...], ...], tuple[int, ...]]  # the actions in play, and each kernel's chart
_programs: dict[Hashable, Program] = {}


@dataclass(eq=False)
class Trajectory:
    """Arrays end in the axes (time, case). They are NaN after an escape, and where the solver gave up."""

    times: Array
    log_x: list[Array]
    escape_time: Array  # (1, B); infinite if the orbit stays inside
    status: np.ndarray  # (B,): see solvers/program.py
    end: np.ndarray  # (B,): the time reached
    motion: list[Array] | None = None  # `scores` or `w`, if the solver knows more than shares
    integrals: Sequence[Array] = ()

    @functools.cached_property
    def x(self) -> list[Array]:
        return [np.exp(log_x) for log_x in self.log_x]

    @property
    def exists(self) -> np.ndarray:
        return self.times < self.escape_time

    @property
    def scores(self) -> list[Array]:
        """Higher order: scores[k][r] is the r-th derivative of s_k = rate * y_k, up to a term common to all actions."""
        if self.motion is None:
            raise NotApplicable("it needs velocities, and only shares are given")
        return self.motion

    @property
    def w(self) -> list[Array]:
        """Inertial: w[k] = sqrt(g) x_k', whose length is player k's speed."""
        return self.scores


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
        case = Case(case.payoffs, case.x0, case.times, case.dynamics, case.derivatives, case.velocity)
        regimes = _regimes(case)
        if len(regimes) == 1:
            return self._follow(case, regimes[0][0], integrate, shares_only)
        parts = [self._follow(take(case, cases), regime, integrate, shares_only) for regime, cases in regimes]
        return _merge(case.times, parts, np.argsort(np.concatenate([cases for _, cases in regimes])))

    def ode(self, field: Callable[..., Sequence[Array]], start: Sequence[Array], times: Array) -> list[Array]:
        """The solution of any system y' = field(*y) with y(0) = start. The field may use the case's arrays."""
        tape = Tape(self.arithmetic.degree(1), 1, batched=True)
        y = [tape.variable(value) for value in start]
        for variable, slope in zip(y, field(*y), strict=True):
            tape.drive(variable, slope)
        program = tape.finish(y)
        return _outputs(program, self.arithmetic.run(program, tape.inputs, times))

    def _follow(self, case: Case, regime: Regime, integrate: Integrands | None, shares_only: bool) -> Trajectory:
        supports, charts = regime
        order = 1 if case.is_inertial else case.order
        degree = self.arithmetic.degree(order)
        problem = (case.payoffs, case.x0, case.dynamics, case.velocity if case.is_inertial else case.derivatives)
        inputs: list[np.ndarray] = []
        key = (flatten(problem, inputs), regime, degree, integrate, shares_only)
        program = _programs.get(key)
        if program is None:
            tape = Tape(degree, order, batched=not shares_only)
            program = _trace(tape, *map_arrays(tape.input, problem), regime, integrate, shares_only)  # type: ignore[call-arg]
            inputs = tape.inputs
            if not _holds_function(key) and len(program.code) < 20_000:  # a user's function may change between calls
                if len(_programs) > 1_000:
                    _programs.clear()
                _programs[key] = program
        solution = self.arithmetic.run(program, inputs, case.times)

        outputs, players = _outputs(program, solution), len(supports)
        log_x = [self._extend(values, support, -math.inf) for values, support in zip(outputs, supports)]
        motion = None if shares_only else [self._extend(v, s, 0.0) for v, s in zip(outputs[players:], supports)]
        escaped = solution.status == ESCAPED
        # Speed is bounded, so the only place where steps can shrink to nothing is a boundary at a finite distance.
        if DISTANCE in charts or (charts and any(isinstance(kernel, Kernel) for kernel in case.kernels)):
            escaped |= solution.status == STALLED
            solution.status[escaped] = ESCAPED
        escape_time = self.arithmetic.lift(np.where(escaped, solution.end, math.inf)[None])
        return Trajectory(case.times, log_x, escape_time, solution.status, solution.end, motion, outputs[2 * players :])

    def _extend(self, values: Array, support: tuple[bool, ...], absent: float) -> Array:
        if all(support):
            return values
        full = self.arithmetic.lift(np.full((*values.shape[:-3], len(support), *values.shape[-2:]), absent))
        full[..., np.array(support), :, :] = values
        return full + 0 * values[..., :1, :, :] if values.dtype == object else _with_gaps(full, values)


def _with_gaps(full: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values[..., :1, :, :]), math.nan, full)


def _trace(
    tape: Tape,
    payoffs: Any,
    x0: Sequence[Array],
    dynamics: Any,
    motion: Sequence[Array] | None,
    regime: Regime,
    integrate: Integrands | None,
    shares_only: bool,
) -> Program:
    supports, charts = regime
    game = Face(payoffs, supports)
    x0 = [game.restrict(k, x) for k, x in enumerate(x0)]
    if charts:
        velocity = [game.restrict(k, motion[k]) if motion else 0 * x for k, x in enumerate(x0)]
        state = dynamics.equations(tape, game, x0, velocity, charts)
    else:
        bias = [game.restrict(k, motion[k].T).T if motion else [0 * x] * (tape.order - 1) for k, x in enumerate(x0)]
        state = dynamics.equations(tape, game, x0, bias)
    outputs = [np.log(x) for x in state["x"]]
    if not shares_only:
        outputs += state.get("w") or [
            stack([s.reported_derivative(r) for r in range(tape.order)]) for s in state["scores"]
        ]
    if integrate:
        t = tape.variable(0)
        tape.drive(t, 1)
        seen = SimpleNamespace(t=t, **{name: game.extend(vectors) for name, vectors in state.items()})
        seen.u = [game.advantages(k, seen.x) for k in range(len(x0))]
        for integrand in map(tape.term, integrate(seen)):
            outputs.append(tape.variable(0 * integrand))
            tape.drive(outputs[-1], integrand)
    return tape.finish(outputs)


def _regimes(case: Case) -> list[tuple[Regime, Any]]:
    """The groups of cases that can share one program."""
    marks = [x != 0 for x in case.x0]
    charts = [np.asarray(kernel.chart(), int).ravel() for kernel in case.kernels] if case.is_inertial else []
    if all(mark.all() for mark in marks) and all(len(chart) == 1 or chart.min() == chart.max() for chart in charts):
        return [((tuple((True,) * len(mark) for mark in marks), tuple(int(chart[0]) for chart in charts)), None)]
    table = np.stack(np.broadcast_arrays(*(row for mark in marks for row in mark[:, 0]), *charts), axis=1).astype(
        np.uint8
    )
    _, firsts, group = np.unique(table.view(f"V{table.shape[1]}").ravel(), return_index=True, return_inverse=True)
    regimes = []
    for i, first in enumerate(firsts):
        *supports, own_charts = np.split(table[first], np.cumsum(case.sizes))
        regime = tuple(tuple(map(bool, support)) for support in supports), tuple(own_charts.tolist())
        regimes.append((regime, np.flatnonzero(group == i)))
    return regimes


def _merge(times: Array, parts: list[Trajectory], order: np.ndarray) -> Trajectory:
    def joined(pieces: Sequence[Any]) -> Any:
        if isinstance(pieces[0], np.ndarray):
            return np.concatenate(pieces, axis=-1)[..., order]
        return None if pieces[0] is None else [joined(group) for group in zip(*pieces)]

    names = list(Trajectory.__dataclass_fields__)[1:]
    return Trajectory(times, *(joined([getattr(part, name) for part in parts]) for name in names))


def _outputs(program: Program, solution: Solution) -> list[Array]:
    outputs, start = [], 0
    for shape in program.shapes:
        stop = start + math.prod(shape)
        outputs.append(solution.values[start:stop].reshape(*shape, *solution.values.shape[1:]))
        start = stop
    return outputs


def _holds_function(key: Any) -> bool:
    return any(map(_holds_function, key)) if isinstance(key, tuple) else callable(key) and not isinstance(key, type)
