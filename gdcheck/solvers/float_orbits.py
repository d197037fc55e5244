"""Orbits in float64, for formulas in numbers of unlimited range."""

from dataclasses import dataclass

import numpy as np

from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.precise import Digits
from gdcheck.solvers.program import Program, Solution


@dataclass(frozen=True)
class FloatOrbits(Float64):
    def lift(self, array: np.ndarray) -> np.ndarray:
        return Digits(20).lift(array)

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        solution = super().run(program, inputs, np.asarray(times, float))
        return solution._replace(values=self.lift(solution.values), end=self.lift(solution.end))
