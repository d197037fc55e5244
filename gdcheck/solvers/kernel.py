"""The compiled float64 solver. It follows WIDTH orbits at once, and a lane that finishes takes the next case."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numba import float64, int32, int64, types

from gdcheck.solvers.compiling import announced_compilation, cached_jit
from gdcheck.solvers.lanes import LANES, WIDTH, pointer_to
from gdcheck.solvers.primitives import anywhere, where
from gdcheck.solvers.program import FINISHED, MAP_STEPS, NOT_FINITE, NOW, OUT_OF_STEPS, ZERO, Layout
from gdcheck.solvers.recurrences import evaluate
from gdcheck.solvers.steps import GROWTH, next_step, why_not_finite
from gdcheck.solvers.taylor import begin, discard_series, expand, iterate, move

# Slots past the program's own memory, one value per lane.
TIME, HORIZON, UNIT, FRESH, NEXT_OUTPUT, DUE, IDLE, FAILURE, LANE_SLOTS = range(9)
_TABLE = types.Array(float64, 2, "A", readonly=True)
SIGNATURE = types.void(
    int32[::1], types.UniTuple(int64, len(Layout._fields)), int32[::1], _TABLE, int32[::1], _TABLE, int32[::1], int64,
    _TABLE, float64, int64, float64[:, :, ::1], int64[::1], float64[::1], int64[::1],
)  # fmt: skip


def _define(sources: str) -> Callable[..., None]:
    def integrate(
        instructions: np.ndarray,
        sizes: tuple[int, ...],
        shared_addresses: np.ndarray,
        shared: np.ndarray,
        addresses: np.ndarray,
        inputs: np.ndarray,
        outputs: np.ndarray,
        reported_derivatives: int,
        times: np.ndarray,
        tolerance: float,
        budget: int,
        values: np.ndarray,
        status: np.ndarray,
        end: np.ndarray,
        taken: np.ndarray,
    ) -> None:
        _ = sources  # numba keys its cache on closure variables, so an edit to any solver file recompiles
        layout = Layout(*sizes)
        store = np.zeros((layout.size + LANE_SLOTS + 1) * WIDTH)
        skip = -np.int64(store.ctypes.data) // 8 % WIDTH
        memory = store[skip : skip + len(store) - WIDTH].reshape(-1, WIDTH)
        c, code = pointer_to(memory.ctypes.data, LANES), pointer_to(instructions.ctypes.data, int32)
        own, lanes = pointer_to(memory[layout.size :].ctypes.data, LANES), memory[layout.size :]
        for lane in range(WIDTH):
            lanes[NEXT_OUTPUT, lane] = np.nan
            for j in range(1, layout.scratch):
                memory[j, lane] = 1 / j
            for j in range(len(shared_addresses)):
                memory[shared_addresses[j], lane] = shared[j, 0]
        case, written, steps = np.full(WIDTH, -1), np.zeros(WIDTH, np.int64), np.zeros(WIDTH, np.int64)
        count, last, waiting, running = len(status), len(times) - 1, 0, 0

        while running or waiting < count:
            for lane in range(WIDTH):
                if case[lane] < 0 and waiting < count:
                    for j in range(len(addresses)):
                        memory[np.uint32(addresses[j]), lane] = inputs[j, waiting]
                    horizon = times[last, waiting]
                    lanes[TIME, lane], lanes[HORIZON, lane], lanes[FRESH, lane] = 0, horizon, 1
                    lanes[UNIT, lane], lanes[NEXT_OUTPUT, lane] = horizon / GROWTH or 1.0, times[0, waiting]
                    case[lane], written[lane], steps[lane], lanes[IDLE, lane] = waiting, 0, 0, 0
                    waiting, running = waiting + 1, running + 1
            time, unit, fresh = own[TIME], own[UNIT], own[FRESH]
            if anywhere(fresh):
                begin(code, layout, c, fresh)

            if layout.discrete:
                reached, tau, next_unit, failure = time, c[ZERO], unit, c[ZERO]
                while not anywhere((own[NEXT_OUTPUT] <= reached) + failure):
                    running_lanes = reached < own[NEXT_OUTPUT]
                    failure = iterate(code, layout, c) * running_lanes * NOT_FINITE
                    reached += running_lanes * (failure == 0)
                    failure = where(running_lanes * (reached > budget * MAP_STEPS), OUT_OF_STEPS, failure)
                finite = failure == 0
            else:
                expand(code, layout, c, unit)
                tau, reached, next_unit, own[IDLE], failure = next_step(
                    code, layout, c, time, unit, own[HORIZON], own[IDLE], tolerance, 2.0**-53, 54
                )
                finite = tau == tau
                if anywhere(1 - finite):  # the series overflowed: stay here, and expand again in a smaller unit
                    failure = where(finite, failure, (unit < 1e-284 + 1e-18 * time) * why_not_finite(code, layout, c))
                    tau, reached = where(finite, tau, 0), where(finite, reached, time)
                    next_unit = where(finite, next_unit, unit * 1e-6)
                    discard_series(code, layout, c, finite)

            while True:
                own[DUE] = due = (own[NEXT_OUTPUT] <= reached) * finite
                if not anywhere(due):
                    break
                if not layout.discrete:
                    move(code, layout, c, unit, where(due, (own[NEXT_OUTPUT] - time) / unit, 0), reported_derivatives)
                evaluate(code, layout, c, layout.report, NOW)
                for lane in range(WIDTH):
                    if lanes[DUE, lane]:
                        row, column = np.uint64(written[lane]), np.uint64(case[lane])
                        for j in range(len(outputs)):
                            values[j, row, column] = memory[np.uint32(outputs[j] + NOW), lane]
                        written[lane] += 1
                        lanes[NEXT_OUTPUT, lane] = times[written[lane], column] if written[lane] <= last else np.nan

            if not layout.discrete:
                move(code, layout, c, unit, tau, layout.order)
            own[TIME], own[UNIT], own[FRESH], own[FAILURE] = reached, next_unit, c[ZERO], failure

            for lane in range(WIDTH):
                b = case[lane]
                steps[lane] += 1
                if b < 0:
                    continue
                if written[lane] > last:
                    status[b] = FINISHED
                elif lanes[FAILURE, lane]:
                    status[b] = lanes[FAILURE, lane]
                elif steps[lane] >= budget and not layout.discrete:
                    status[b] = OUT_OF_STEPS
                else:
                    continue
                for i in range(written[lane], last + 1):
                    for j in range(len(outputs)):
                        values[j, i, b] = np.nan
                taken[b] = lanes[TIME, lane] // MAP_STEPS + 1 if layout.discrete else steps[lane]
                end[b] = lanes[HORIZON, lane] = lanes[TIME, lane]
                lanes[NEXT_OUTPUT, lane], lanes[UNIT, lane], lanes[FRESH, lane] = np.nan, 1, 0
                case[lane], running = -1, running - 1

    return integrate


def _compile() -> Callable[..., None]:
    files = ("program", "recurrences", "taylor", "steps", "events", "lanes", "kernel")
    digest = hashlib.sha256(b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in files)).hexdigest()
    with announced_compilation():
        return cached_jit(_define(digest), SIGNATURE)


integrate = _compile()
