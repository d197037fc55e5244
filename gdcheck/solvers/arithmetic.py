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

    def degree(self, order: int) -> int:
        """How many Taylor coefficients a program should have."""

    def lift(self, array: np.ndarray) -> np.ndarray:
        """The same values as numbers of this arithmetic."""

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        """Follow each case from time 0. The last axis of an input or of `times` is 1 or the number of cases."""


@dataclass(frozen=True)
class Float64:
    tolerance: float = 1e-12
    steps: int = 50_000  # per orbit; nothing else can stop a compiled loop

    def degree(self, order: int) -> int:
        return degree_for(math.log(self.tolerance), order)

    def lift(self, array: np.ndarray) -> np.ndarray:
        return array

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        from gdcheck.solvers.kernel import integrate

        if program.layout.discrete:
            require_whole_times(times)
        tables = [array.reshape(-1, array.shape[-1]).astype(float, copy=False) for array in inputs]
        count = max([times.shape[1], *(table.shape[1] for table in tables)])
        shared_addresses = np.array(list(program.literals.values()), np.int32)
        shared, addresses = np.array(list(program.literals), float)[:, None], program.inputs
        is_shared = [table.shape[1] < count for table in tables]
        if any(is_shared):
            chosen = np.repeat(is_shared, [len(table) for table in tables])
            shared_addresses, addresses = np.concatenate([shared_addresses, addresses[chosen]]), addresses[~chosen]
            shared = np.concatenate([shared, *(table for table in tables if table.shape[1] < count)])
            tables = [table for table in tables if table.shape[1] == count]
        values = np.empty((len(program.outputs), len(times), count))
        solution = Solution(values, np.empty(count, np.int64), np.empty(count), np.empty(count, np.int64))
        integrate(
            program.code, tuple(program.layout), shared_addresses, shared,
            addresses, np.concatenate(tables) if tables else shared,
            program.outputs, program.reported_derivatives,
            times if times.shape[1] == count else np.broadcast_to(times, (len(times), count)),
            self.tolerance, self.steps, *solution,
        )  # fmt: skip
        return solution
