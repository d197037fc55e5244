"""The compiled float64 solver. It follows WIDTH orbits at once, and a lane that finishes takes the next case."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numba import float64, int32, int64, types

import gdcheck.solvers.matrices  # noqa: F401 (defines a primitive)
from gdcheck.solvers.compiling import announced_compilation, cached_jit
from gdcheck.solvers.instructions import WIDTH
from gdcheck.solvers.memory import call, memory_at, pointer_to
from gdcheck.solvers.primitives import anywhere, where, zero
from gdcheck.solvers.program import FINISHED, MAP_STEPS, NOT_FINITE, NOW, OUT_OF_STEPS, Layout
from gdcheck.solvers.routines import (
    ADVANCE,
    DUE,
    FAILURE,
    FRESH,
    HORIZON,
    IDLE,
    LANE_SLOTS,
    LIVE,
    NEXT_OUTPUT,
    REPORT,
    SERIES,
    START,
    TAU,
    TIME,
    TOLERANCE,
    ULP,
    UNIT,
    advance,
    report,
    series,
    start,
)  # fmt: skip
from gdcheck.solvers.steps import GROWTH, next_step, why_not_finite
from gdcheck.solvers.taylor import discard_series

_TABLE = types.Array(float64, 2, "A", readonly=True)
SIGNATURE = float64(
    float64[::1], int64[:, ::1], int64, int64[::1], int32[::1], types.UniTuple(int64, len(Layout._fields)),
    int32[::1], _TABLE, int32[::1], _TABLE, int32[::1], _TABLE, float64, int64,
    float64[:, :, ::1], int64[::1], float64[::1], int64[::1],
)  # fmt: skip


def workspace(layout: Layout, width: int) -> tuple[np.ndarray, np.ndarray]:
    """All that the kernel keeps from one call to the next."""
    return np.zeros((layout.size + LANE_SLOTS) * width + 8), np.zeros((4, WIDTH), np.int64)


def _define(sources: str, width: int) -> Callable[..., float]:
    def integrate(
        store: np.ndarray,
        counters: np.ndarray,
        rounds: int,
        unrolled: np.ndarray,
        instructions: np.ndarray,
        sizes: tuple[int, ...],
        shared_addresses: np.ndarray,
        shared: np.ndarray,
        addresses: np.ndarray,
        inputs: np.ndarray,
        outputs: np.ndarray,
        times: np.ndarray,
        tolerance: float,
        budget: int,
        values: np.ndarray,
        status: np.ndarray,
        end: np.ndarray,
        taken: np.ndarray,
    ) -> float:
        """Take up to so many more rounds of steps, and return the fraction of the work that is done."""
        _ = sources  # numba keys its cache on closure variables, so an edit to any solver file recompiles
        layout = Layout(*sizes)
        aligned, slots = (np.int64(store.ctypes.data) | 63) + 1, layout.size + LANE_SLOTS
        c, own = memory_at(aligned, slots, 0, width), memory_at(aligned, slots, layout.size, width)
        code = pointer_to(instructions.ctypes.data, int32)
        case, written, steps = counters[0], counters[1], counters[2]
        count, last, waiting, running = len(status), len(times) - 1, counters[3, 0], counters[3, 1]
        for lane in range(0 if waiting else width):
            own[NEXT_OUTPUT, lane], own[TOLERANCE, lane], own[UNIT, lane] = np.nan, tolerance, 1
            for j in range(1, layout.scratch):
                c[j, lane] = 1 / j
            for j in range(len(shared_addresses)):
                c[shared_addresses[j], lane] = shared[j, 0]

        while (running or waiting < count) and rounds > 0:
            for lane in range(width if running < width and waiting < count else 0):
                if not own[LIVE, lane] and waiting < count:
                    for j in range(len(addresses)):
                        c[addresses[j], lane] = inputs[j, waiting]
                    horizon = times[last, waiting]
                    own[TIME, lane], own[HORIZON, lane], own[FRESH, lane], own[LIVE, lane] = 0, horizon, 1, 1
                    own[UNIT, lane], own[NEXT_OUTPUT, lane] = horizon / GROWTH or 1.0, times[0, waiting]
                    case[lane], written[lane], steps[lane], own[IDLE, lane] = waiting, 0, 0, 0
                    waiting, running = waiting + 1, running + 1
            if anywhere(own[FRESH]):
                call(unrolled[START], c) if unrolled[START] else start(code, layout, c)

            time, unit, rounds = own[TIME], own[UNIT], rounds - 1
            if layout.discrete:
                reached, tau, next_unit, failure = time, zero(c), unit, zero(c)
                while rounds >= 0 and not anywhere((own[NEXT_OUTPUT] <= reached) + failure):
                    call(unrolled[SERIES], c) if unrolled[SERIES] else series(code, layout, c)
                    failure = own[TAU] * own[LIVE] * NOT_FINITE
                    reached, rounds = reached + own[LIVE] * (failure == 0), rounds - 1
                    own[TIME] = reached
                    failure = where(own[LIVE] * (reached > budget * MAP_STEPS), OUT_OF_STEPS, failure)
                finite = failure == 0
            else:
                call(unrolled[SERIES], c) if unrolled[SERIES] else series(code, layout, c)
                tau, reached, next_unit, own[IDLE], failure = next_step(
                    code, layout, c, own[TAU], time, unit, own[HORIZON], own[IDLE], tolerance, ULP, 54
                )
                finite = tau == tau
                if anywhere(1 - finite):  # the series overflowed: stay here, and expand again in a smaller unit
                    hopeless = unit < 1e-284 + 1e-18 * time
                    failure = where(finite, failure, hopeless * why_not_finite(code, layout, c, own[IDLE]))
                    tau, reached = where(finite, tau, 0), where(finite, reached, time)
                    next_unit = where(finite, next_unit, unit * 1e-6)
                    discard_series(code, layout, c, finite)

            while True:
                own[DUE] = due = (own[NEXT_OUTPUT] <= reached) * finite
                if not anywhere(due):
                    break
                own[TAU] = where(due, (own[NEXT_OUTPUT] - time) / unit, 0)
                call(unrolled[REPORT], c) if unrolled[REPORT] else report(code, layout, c)
                for lane in range(width):
                    if own[DUE, lane]:
                        row, column = np.uint64(written[lane]), np.uint64(case[lane])
                        for j in range(len(outputs)):
                            values[j, row, column] = c[outputs[j] + NOW, lane]
                        written[lane] += 1
                        own[NEXT_OUTPUT, lane] = times[written[lane], column] if written[lane] <= last else np.nan

            own[TAU] = tau
            call(unrolled[ADVANCE], c) if unrolled[ADVANCE] else advance(code, layout, c)
            own[TIME], own[UNIT], own[FRESH], own[FAILURE] = reached, next_unit, zero(c), failure

            for lane in range(width):
                steps[lane] += 1
                ended = written[lane] > last or own[FAILURE, lane] or (steps[lane] >= budget and not layout.discrete)
                if not (ended and own[LIVE, lane]):
                    continue
                b = case[lane]
                status[b] = FINISHED if written[lane] > last else own[FAILURE, lane] or OUT_OF_STEPS
                for i in range(written[lane], last + 1):
                    for j in range(len(outputs)):
                        values[j, i, b] = np.nan
                taken[b] = own[TIME, lane] // MAP_STEPS + 1 if layout.discrete else steps[lane]
                end[b] = own[HORIZON, lane] = own[TIME, lane]
                own[NEXT_OUTPUT, lane], own[UNIT, lane], own[LIVE, lane], running = np.nan, 1, 0, running - 1

        counters[3, 0], counters[3, 1], left = waiting, running, 1.0 * (count - waiting)
        for lane in range(width):
            if own[LIVE, lane]:
                left += 1 - 0.999 * max(own[TIME, lane] / (own[HORIZON, lane] or 1.0), steps[lane] / budget % 1)
        return 1 - left / count

    return integrate


@functools.cache
def compiled(width: int) -> Callable[..., float]:
    """For WIDTH lanes, or for one."""
    files = "program recurrences taylor steps events floats instructions lanes memory matrices routines kernel"
    sources = [Path(__file__).with_name(f"{name}.py").read_bytes() for name in files.split()]
    with announced_compilation():
        return cached_jit(_define(hashlib.sha256(b"".join(sources)).hexdigest(), width), SIGNATURE)
