"""Solving for as long as is affordable. Unlike a limit in seconds, this gives the same result on every machine."""

from dataclasses import dataclass

import numpy as np

from gdcheck.errors import SolverError
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.program import Program, Solution


@dataclass(frozen=True)
class Rationed(Float64):
    """Longer equations get fewer steps."""

    work: float = np.inf  # steps times the words of the program

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        if (steps := min(self.steps, self.work / len(program.code))) < 1:
            raise SolverError("not one step of these equations is affordable")
        return Float64(self.tolerance, int(steps)).run(program, inputs, times)
