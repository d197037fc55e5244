"""Driving the compiled kernel: in slices, so that Ctrl-C is seen, and unrolled once that will pay."""

import ctypes
import functools
import os
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np

from gdcheck.solvers.native import machine_code
from gdcheck.solvers.native.calling import COUNTERS, LANE_SLOTS, ROUTINES, WIDTH, Job
from gdcheck.solvers.native.shapes import shape_of
from gdcheck.solvers.program import Layout, Program, Solution
from gdcheck.solvers.progress import report_progress

_SLICE = 0.05  # seconds
_MANY_SLOTS = 12_000  # with more, idle lanes crowd the cache, and a few orbits are followed one at a time


@functools.cache
def compiled(width: int) -> Callable[..., float]:
    """The kernel's `integrate`, for WIDTH lanes or for one, with its tuples spread out."""
    key = f"kernel {width}".encode()
    library = machine_code.Library(machine_code.recall(key) or machine_code.keep(key, _compile(width)))
    # numba passes the places for a result and for an exception first. The kernel raises none.
    wholes = len(Job._fields) + len(Layout._fields) + len(ROUTINES) + 1
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 2, *[ctypes.c_int64] * wholes, ctypes.c_double)

    entry = signature(library.address("integrate"))

    def integrate(*arguments: float, _kept: object = library) -> float:
        entry(ctypes.byref(done := ctypes.c_double()), None, *arguments)
        return done.value

    return integrate


def _compile(width: int) -> bytes:
    """In another process, where numba can be told not to optimise each function again for each of its callers."""
    print("gdcheck: compiling the solver for this machine; later runs reuse it", file=sys.stderr, flush=True)
    settings = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    settings |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-m", "gdcheck.solvers.native.kernel", str(width)]
    done = subprocess.run(command, env=settings, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"the solver could not be compiled:\n{done.stderr}")
    return machine_code.assemble(done.stdout, entry="integrate")


def run(program: Program, inputs: list[np.ndarray], times: np.ndarray, tolerance: float, steps: int) -> Solution:
    count, layout = max([times.shape[1], *(array.shape[-1] for array in inputs)]), program.layout
    values = np.empty((len(program.outputs), len(times), count))
    solution = Solution(values, np.empty(count, np.int64), np.empty(count), np.empty(count, np.int64))
    width = 1 if count <= 4 and layout.size > _MANY_SLOTS and program.matrices else WIDTH
    memory, counters = np.zeros((layout.size + LANE_SLOTS) * width + 8), np.zeros(COUNTERS, np.int64)
    shared_addresses, shared, addresses, table = _loads(program, inputs, count)
    times = np.require(times, float, "A")
    fields = (
        *(count, steps, memory, counters, program.code, len(shared), shared_addresses, shared),
        *(len(addresses), addresses, table, *_strides(table), len(times), times, *_strides(times)),
        *(len(program.outputs), program.outputs, *solution),
    )
    job = Job._make(field.ctypes.data if isinstance(field, np.ndarray) else field for field in fields)
    integrate, shape, done = compiled(width), shape_of(program), 0.0
    rounds = 1 if program.matrices else 1 + 1_500_000 // (len(program.code) * layout.degree)
    while True:
        before, started = done, time.thread_time()
        done = integrate(*job, *layout, *shape.addresses.values(), rounds, tolerance)
        seconds = time.thread_time() - started + 1e-6
        shape.worked(program, seconds, ahead=seconds * (1 - done) / max(done - before, 0.03))
        if done == 1:
            return solution
        report_progress(done)
        rounds = max(1, int(rounds * min(_SLICE / seconds, 8)))


def _strides(table: np.ndarray) -> list[int]:
    return [stride // 8 * (length > 1) for stride, length in zip(table.strides, table.shape)]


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
