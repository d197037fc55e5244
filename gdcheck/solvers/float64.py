"""Driving the compiled kernel: in slices, so that Ctrl-C is seen, and on one lane when the others would be idle."""

import time
from collections.abc import Iterator
from typing import cast

import numpy as np

from gdcheck.solvers.native import builds
from gdcheck.solvers.native.calling import (
    BEGUN,
    CASE,
    COUNTERS,
    HALF_WIDTH,
    LANE_SLOTS,
    LIVE,
    RUNNING,
    WIDTH,
    WRITTEN,
    Input,
    Job,
)
from gdcheck.solvers.native.shapes import shape_of
from gdcheck.solvers.program import Program, Solution
from gdcheck.solvers.progress import report_progress

_SLICE = 0.05  # seconds
_FEW_SLOTS, _MANY_SLOTS = 2_000, 12_000  # the more there are, the more idle lanes crowd the cache


class _Lanes:
    """All that the kernel keeps from one call to the next."""

    def __init__(self, program: Program, width: int) -> None:
        slots, part = program.layout.size + LANE_SLOTS, min(width, HALF_WIDTH)
        store = np.zeros(slots * width + 8)
        self.memory = store[-store.ctypes.data // 8 % 8 :][: slots * width].reshape(-1, slots, part)
        self.program, self.width, self.counters = program, width, np.zeros(COUNTERS, np.int64)

    def follow(self, job: Job, tolerance: float, stragglers: int = 0) -> None:
        """Until only so many orbits are left."""
        program, counters, kernel = self.program, self.counters, builds.kernel(self.width)
        job = job._replace(memory=self.memory.ctypes.data, counters=counters.ctypes.data, stragglers=stragglers)
        shape, done = shape_of(program, self.width), 0.0
        rounds = 1 if program.matrices else 1 + 1_500_000 // (len(program.code) * program.layout.degree)
        while True:
            if shape.is_unrolled and job.stragglers:  # and skips an idle half of the lanes
                job = job._replace(stragglers=0)
            before, started = done, time.thread_time()
            done = kernel.integrate(job, program.layout, [*shape.addresses.values()], rounds, tolerance)
            seconds = time.thread_time() - started + 1e-6
            shape.worked(program, seconds, ahead=seconds * (1 - done) / max(done - before, 0.03))
            if counters[RUNNING] <= job.stragglers and counters[BEGUN] == job.cases:
                return
            report_progress(done)
            rounds = max(1, int(rounds * min(_SLICE / seconds, 8)))

    def each_alone(self) -> Iterator["_Lanes"]:
        """The orbits that are still running."""
        for lane in np.flatnonzero(self.memory[:, self.program.layout.size + LIVE]).tolist():
            alone = _Lanes(self.program, 1)
            alone.memory[0, :, 0] = self.memory[lane // HALF_WIDTH, :, lane % HALF_WIDTH]
            alone.counters[:] = self.counters
            alone.counters[[CASE, WRITTEN, RUNNING]] = *self.counters[[CASE + lane, WRITTEN + lane]], 1
            yield alone


def run(program: Program, inputs: list[np.ndarray], times: np.ndarray, tolerance: float, steps: int) -> Solution:
    count, size = max([times.shape[1], *(array.shape[-1] for array in inputs)]), program.layout.size
    if any(array.shape[-1] not in (1, count) for array in (times, *inputs)):
        raise ValueError("the arrays of a batch differ in their number of cases")
    values = np.empty((len(program.outputs), len(times), count))
    solution = Solution(values, np.empty(count, np.int64), np.empty(count), np.empty(count, np.int64))
    arrays, times = _inputs(program, inputs), _as_floats(times)
    tables = np.array([Input(array.ctypes.data, len(array), *_strides(array)) for array in arrays], np.int64)
    addresses = np.concatenate([np.fromiter(program.literals.values(), np.int32), program.inputs])
    fields = (
        *(count, steps, program.code, len(tables), tables, addresses, len(times), times, *_strides(times)),
        *(len(program.outputs), program.outputs, *solution),
    )
    job = Job(*[field.ctypes.data if isinstance(field, np.ndarray) else cast(int, field) for field in fields])
    few = 1 if size < _FEW_SLOTS else 2 if size < _MANY_SLOTS else 3  # orbits that are faster one at a time
    if not ((count <= few and size > _MANY_SLOTS and program.matrices) or builds.is_built(1)):
        few = 0  # only a large game is worth the wait for a second build
    lanes = _Lanes(program, 1 if count <= few else WIDTH)
    lanes.follow(job, tolerance, few if count > few else 0)
    for alone in lanes.each_alone() if lanes.counters[RUNNING] else ():
        alone.follow(job, tolerance)
    return solution


def _strides(table: np.ndarray) -> list[int]:
    return [stride // 8 * (length > 1) for stride, length in zip(table.strides, table.shape)]


def _as_floats(array: np.ndarray) -> np.ndarray:
    """Not copied, if the kernel can read it where it is."""
    return array if array.dtype == float and array.flags.aligned else array.astype(float)


def _inputs(program: Program, inputs: list[np.ndarray]) -> list[np.ndarray]:
    """With the axes (entry, case). The literals come first, and a matrix is given by its address."""
    return [np.fromiter(program.literals, float)[:, None]] + [
        np.array([[matrix.ctypes.data for matrix in array[0]]], float)
        if i in program.matrices
        else _as_floats(array.reshape(-1, array.shape[-1]))
        for i, array in enumerate(inputs)
    ]


builds.kernel(WIDTH)  # on import, so that workers inherit it
