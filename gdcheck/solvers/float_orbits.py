"""Orbits in float64, for formulas in numbers of a wider range. Shares underflow where their logarithms do not."""

from dataclasses import dataclass

import numpy as np

from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.program import Program, Solution


@dataclass(frozen=True)
class LongDoubles(Float64):
    """Down to exp(-11355) on x86 and on Linux. Elsewhere they may be float64 again."""

    def lift(self, array: np.ndarray) -> np.ndarray:
        return array if array.dtype == bool else array.astype(np.longdouble)

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        solution = super().run(program, inputs, np.asarray(times, float))
        return solution._replace(values=self.lift(solution.values), end=self.lift(solution.end))


@dataclass(frozen=True)
class FloatOrbits(LongDoubles):
    """With mpmath's numbers, which a recording can stand in for."""

    def lift(self, array: np.ndarray) -> np.ndarray:
        from gdcheck.solvers.precise import Digits  # loads numba, which a refusal should not wait for

        return Digits(20).lift(array)
