"""Any number of digits. Inputs and results are mpmath numbers; the recurrences run on MPFR, which is faster."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gmpy2
import mpmath
import numpy as np

from gdcheck.solvers import program as ops
from gdcheck.solvers.events import measure_rounding, settle_ties
from gdcheck.solvers.primitives import Code
from gdcheck.solvers.program import NOW, Program, Solution, degree_for
from gdcheck.solvers.progress import report_progress
from gdcheck.solvers.reals import real_context
from gdcheck.solvers.recurrences import evaluate
from gdcheck.solvers.steps import GROWTH, accurate_step, next_step, why_not_finite
from gdcheck.solvers.taylor import begin, expand, iterate, move

Ending = tuple[int, gmpy2.mpfr, int]  # status, time, steps


def load(program: Program, inputs: list[np.ndarray], case: int, number: Callable[..., Any]) -> list[Any]:
    """The memory of one case, before its first step."""
    c = [number(0)] * program.layout.size
    c[1 : program.layout.scratch] = [number(1) / j for j in range(1, program.layout.scratch)]
    values = [value for array in inputs for value in array[..., case % array.shape[-1]].ravel().tolist()]
    for address, value in zip([*program.literals.values(), *program.inputs.tolist()], [*program.literals, *values]):
        c[address] = number(value)
    begin(program.code.tolist(), program.layout, c, c[ops.ONE])
    return c


def report(program: Program, code: Code, c: list[Any]) -> list[gmpy2.mpfr]:
    """The outputs, at the present state."""
    evaluate(code, program.layout, c, program.layout.report, NOW)
    return [c[address + NOW] for address in program.outputs.tolist()]


@dataclass(frozen=True)
class Digits:
    digits: int = 50
    steps: int = 3_000

    @property
    def bits(self) -> int:
        return math.ceil((self.digits + 12) * math.log2(10))

    @property
    def tolerance(self) -> float:
        return 10.0 ** -min(self.digits, 300)

    @property
    def rounding(self) -> float:
        return 10.0 ** -min(self.digits + 6, 300)

    def degree(self, order: int) -> int:
        return degree_for(-(self.digits + 2) * math.log(10), order)

    def lift(self, array: np.ndarray) -> np.ndarray:
        context = real_context(self.bits)
        with np.errstate(invalid="ignore"):
            return array if array.dtype == bool else np.frompyfunc(lambda value: +context.convert(value), 1, 1)(array)

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        count = max(array.shape[-1] for array in [times, *inputs])
        values = np.full((len(program.outputs), len(times), count), math.nan, object)
        status, end, steps = np.empty(count, np.int64), np.empty(count, object), np.empty(count, np.int64)
        if program.layout.discrete:
            ops.require_whole_times(times)
        follow = self._iterate if program.layout.discrete else self._follow
        with gmpy2.context(precision=self.bits):
            for case in range(count):
                c = load(program, inputs, case, self._to_mpfr)
                wanted = [self._to_mpfr(t) for t in times[:, case % times.shape[1]].tolist()]
                status[case], end[case], steps[case] = follow(program, c, wanted, values[:, :, case])
        convert = np.frompyfunc(self._to_mpf, 1, 1)
        with np.errstate(invalid="ignore"):
            return Solution(convert(values), status, convert(end), steps)

    def _follow(self, program: Program, c: list[Any], times: list[gmpy2.mpfr], values: np.ndarray) -> Ending:
        code, layout = program.code.tolist(), program.layout
        tolerance, ulp = gmpy2.exp10(-self.digits - 2), gmpy2.exp2(-self.bits)
        time, horizon, written = c[ops.ZERO], times[-1], 0
        unit, futile = horizon / GROWTH or c[ops.ONE], c[ops.ZERO]
        for step in range(1, self.steps + 1):
            expand(code, layout, c, unit)
            tau = accurate_step(code, layout, c, unit, horizon, time == 0, tolerance, ulp)
            if layout.switches:
                measure_rounding(code, layout, c)
            tau, reached, next_unit, futile, failure = next_step(
                code, layout, c, tau, time, unit, horizon, futile, tolerance, ulp, self.bits
            )
            if gmpy2.is_nan(tau):
                return int(why_not_finite(code, layout, c, futile)), time, step
            while written < len(times) and times[written] <= reached:
                move(code, layout, c, unit, (times[written] - time) / unit, layout.reported)
                values[:, written] = report(program, code, c)
                written += 1
            if written == len(times) or failure:
                return ops.FINISHED if written == len(times) else int(failure), reached, step
            move(code, layout, c, unit, tau, layout.order)
            time, unit = reached, next_unit
            report_progress(float(time / horizon))
        return ops.OUT_OF_STEPS, time, self.steps

    def _iterate(self, program: Program, c: list[Any], times: list[gmpy2.mpfr], values: np.ndarray) -> Ending:
        code, time = program.code.tolist(), c[ops.ZERO]
        for row, wanted in enumerate(times):
            while time < wanted:
                if time >= self.steps * ops.MAP_STEPS:
                    return ops.OUT_OF_STEPS, time, self.steps
                expand(code, program.layout, c, c[ops.ONE])
                if program.layout.switches:
                    settle_ties(code, program.layout, c, time, gmpy2.exp2(-self.bits))
                if iterate(code, program.layout, c):
                    return ops.NOT_FINITE, time, int(time) // ops.MAP_STEPS + 1
                time += 1
                report_progress(float(time / times[-1]))
            values[:, row] = report(program, code, c)
        return ops.FINISHED, time, int(time) // ops.MAP_STEPS + 1

    def _to_mpfr(self, value: Any) -> gmpy2.mpfr:
        value = real_context(self.bits).convert(value)
        if not mpmath.isfinite(value):
            return gmpy2.mpfr(float(value))
        negative, mantissa, exponent = value._mpf_[:3]
        return gmpy2.mpfr(-mantissa if negative else mantissa) * gmpy2.exp2(exponent)

    def _to_mpf(self, value: gmpy2.mpfr) -> Any:
        mpf = real_context(self.bits).mpf
        return mpf(tuple(map(int, value.as_mantissa_exp()))) if gmpy2.is_finite(value) else mpf(float(value))
