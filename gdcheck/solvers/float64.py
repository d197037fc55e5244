"""Driving the compiled kernel: in slices, so that Ctrl-C is seen, and unrolled once that will pay."""

import time
from dataclasses import dataclass

import numpy as np

from gdcheck.solvers.instructions import WIDTH
from gdcheck.solvers.kernel import compiled, workspace
from gdcheck.solvers.program import Program, Solution
from gdcheck.solvers.progress import report_progress
from gdcheck.solvers.unrolling import Unrolled

_SLICE = 0.05  # seconds
_INTERPRETED = np.zeros(4, np.int64)
_MANY_SLOTS = 12_000  # with more, idle lanes crowd the cache, and a few orbits are followed one at a time
_LONGEST = 40_000  # words of code times the degree; longer code would keep LLVM, and Ctrl-C, waiting for over a second
# For each of those. Unrolling takes a third of this time, and then saves a third of the interpreter's.
SECONDS_TO_UNROLL = 2e-4


@dataclass
class _Shape:
    seconds: float = 0  # spent on interpreting it
    unrolled: Unrolled | None = None


_shapes: dict[tuple[bytes, tuple[int, ...]], _Shape] = {}


def _shape_of(program: Program) -> _Shape:
    if len(_shapes) > 2_000:
        _shapes.clear()
    return _shapes.setdefault((program.code.tobytes(), program.layout), _Shape())


def run(program: Program, inputs: list[np.ndarray], times: np.ndarray, tolerance: float, steps: int) -> Solution:
    count = max([times.shape[1], *(array.shape[-1] for array in inputs)])
    values = np.empty((len(program.outputs), len(times), count))
    solution = Solution(values, np.empty(count, np.int64), np.empty(count), np.empty(count, np.int64))
    times = times if times.shape[1] == count else np.broadcast_to(times, (len(times), count))
    problem = program.code, tuple(program.layout), *_loads(program, inputs, count), program.outputs, times
    length = len(program.code) * program.layout.degree
    width = 1 if count <= 4 and program.layout.size > _MANY_SLOTS else WIDTH
    shape = _shape_of(program) if length < _LONGEST and width == WIDTH and not program.matrices else None
    integrate, state, done = compiled(width), workspace(program.layout, width), 0.0
    rounds = 1 if program.matrices else 1 + 5_000_000 // length
    while True:
        routines = shape.unrolled.addresses if shape and shape.unrolled else _INTERPRETED
        before, started = done, time.thread_time()
        done = integrate(*state, rounds, routines, *problem, tolerance, steps, *solution)
        seconds = time.thread_time() - started + 1e-6
        if shape and not shape.unrolled:
            shape.seconds += seconds
            ahead = seconds * (1 - done) / max(done - before, 1e-3) if before else 0
            if shape.seconds + ahead > (length + 1_500) * SECONDS_TO_UNROLL:
                shape.unrolled = Unrolled(program)
        if done == 1:
            return solution
        report_progress(done)
        rounds = max(1, int(rounds * min(_SLICE / seconds, 8)))


def _loads(program: Program, inputs: list[np.ndarray], count: int) -> tuple[np.ndarray, ...]:
    """The addresses and values of the constants that all cases share, and of those that they do not."""
    tables = [
        np.array([[matrix.ctypes.data for matrix in array[0]]], float)
        if i in program.matrices
        else array.reshape(-1, array.shape[-1]).astype(float, copy=False)
        for i, array in enumerate(inputs)
    ]
    shared_addresses = np.array(list(program.literals.values()), np.int32)
    shared, addresses = np.array(list(program.literals), float)[:, None], program.inputs
    is_shared = [table.shape[1] < count for table in tables]
    if any(is_shared):
        chosen = np.repeat(is_shared, [len(table) for table in tables])
        shared_addresses, addresses = np.concatenate([shared_addresses, addresses[chosen]]), addresses[~chosen]
        shared = np.concatenate([shared, *(table for table in tables if table.shape[1] < count)])
        tables = [table for table in tables if table.shape[1] == count]
    return shared_addresses, shared, addresses, np.concatenate(tables) if tables else shared


compiled(WIDTH)  # on import, so that workers inherit it
