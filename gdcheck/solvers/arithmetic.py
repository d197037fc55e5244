"""What a way of running a Program offers, and the float64 one."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gdcheck.solvers.program import Program, Solution, degree_for, require_whole_times


class Arithmetic(Protocol):
    @property
    def tolerance(self) -> float:
        """The error aimed at in one step."""

    @property
    def rounding(self) -> float:
        """How far rounding may carry an orbit of size 1 past its kinks."""

    def degree(self, order: int) -> int:
        """How many Taylor coefficients a program should have."""

    def lift(self, array: np.ndarray) -> np.ndarray:
        """The same values as numbers of this arithmetic."""

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        """Follow each case from time 0. The last axis of an input or of `times` is 1 or the number of cases."""


@dataclass(frozen=True)
class Float64:
    tolerance: float = 1e-12
    steps: int = 50_000  # per orbit

    rounding = 1e-12

    def degree(self, order: int) -> int:
        return degree_for(math.log(self.tolerance), order)

    def lift(self, array: np.ndarray) -> np.ndarray:
        return array

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        from gdcheck.solvers import float64

        if program.layout.discrete:
            require_whole_times(times)
        return float64.run(program, inputs, times, self.tolerance, self.steps)
