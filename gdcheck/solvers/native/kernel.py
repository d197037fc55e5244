"""The float64 solver, for numba. It follows several orbits at once, and a lane that finishes takes the next case.

`python -m gdcheck.solvers.native.kernel WIDTH` prints it for so many lanes, as LLVM code with the function `integrate`.
"""

import sys
from math import nan

import numba
from numba import float64, int32, int64, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable

from gdcheck.solvers.native import loops, matrices, routines  # noqa: F401 (the first two define primitives)
from gdcheck.solvers.native.calling import (
    ADVANCE,
    BEGUN,
    CASE,
    FAILURE,
    FINITE,
    FRESH,
    FUTILE,
    HALF_WIDTH,
    HORIZON,
    LANE_SLOTS,
    LENGTH,
    LIVE,
    MAY_IDLE,
    NEXT_OUTPUT,
    NEXT_UNIT,
    PAUSED,
    REACHED,
    REPORT,
    ROUTINES,
    RUNNING,
    SERIES,
    START,
    STEP_SIZE,
    STEPS,
    TAU,
    TIME,
    TOLERANCE,
    UNIT,
    VALUES,
    WRITTEN,
    Input,
    Job,
)
from gdcheck.solvers.native.lanes import OPTIONS, lane_bits
from gdcheck.solvers.native.memory import call, first_half, memory_at, pointer_to
from gdcheck.solvers.primitives import PORTABLE, anywhere, inlined, portable, where, zero
from gdcheck.solvers.program import FINISHED, MAP_STEPS, NOT_FINITE, NOW, OUT_OF_STEPS, Layout
from gdcheck.solvers.scalars import LaneMemory, Number
from gdcheck.solvers.steps import GROWTH, next_step, why_not_finite
from gdcheck.solvers.taylor import discard_series

_REPORT_COST = 3  # in steps of one lane
_REPORTS_IN_ROUND = 8


@inlined
def _table(job: Job, i: int) -> Input:
    words = pointer_to(job.tables, int64)
    return Input(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3])


@inlined
def _prepare(job: Job, layout: Layout, c: LaneMemory, own: LaneMemory, tolerance: float) -> None:
    """Set what is the same for all cases."""
    addresses, first, lanes = pointer_to(job.input_addresses, int32), 0, zero(c)
    own[NEXT_OUTPUT], own[TOLERANCE], own[UNIT] = lanes + nan, lanes + tolerance, lanes + 1
    for j in range(1, layout.scratch):
        c[j] = lanes + 1 / j
    for i in range(job.table_count):
        table = _table(job, i)
        for j in range(0 if table.case_stride else table.entries):
            c[addresses[first + j]] = pointer_to(table.start, float64)[j * table.stride] - lanes  # a -0 stays
        first += table.entries


@inlined
def _time(job: Job, row: int, case: int) -> float:
    return pointer_to(job.times, float64)[row * job.time_stride + case * job.time_case_stride]


@inlined
def _refill(job: Job, c: LaneMemory, own: LaneMemory) -> None:
    """Give each idle lane the next case."""
    addresses = pointer_to(job.input_addresses, int32)
    counters, idle = pointer_to(job.counters, int64), lane_bits(own[LIVE] == 0)
    while idle and counters[BEGUN] < job.cases:
        lane, idle, case = trailing_zeros(idle), idle & (idle - 1), counters[BEGUN]
        own[HORIZON, lane], own[NEXT_OUTPUT, lane] = _time(job, job.time_count - 1, case), _time(job, 0, case)
        own[FRESH, lane], first = 1, 0
        for i in range(job.table_count):
            table = _table(job, i)
            numbers = pointer_to(table.start + 8 * case * table.case_stride, float64)
            for j in range(table.entries if table.case_stride else 0):
                c[addresses[first + j], lane] = numbers[j * table.stride]
            first += table.entries
        counters[CASE + lane], counters[WRITTEN + lane] = case, 0
        counters[BEGUN], counters[RUNNING] = case + 1, counters[RUNNING] + 1
    fresh, unit = own[FRESH], own[HORIZON] * (1 / GROWTH)
    own[TIME], own[STEPS], own[FUTILE] = (
        where(fresh, 0, own[TIME]),
        where(fresh, 0, own[STEPS]),
        where(fresh, 0, own[FUTILE]),
    )
    own[UNIT], own[LIVE] = where(fresh, where(unit == 0, 1, unit), own[UNIT]), own[LIVE] + fresh


@inlined
def _write_row(job: Job, c: LaneMemory, own: LaneMemory, due: Number) -> None:
    addresses, values = pointer_to(job.output_addresses, int32), pointer_to(job.values, float64)
    counters, lanes, stride = pointer_to(job.counters, int64), lane_bits(due), job.time_count * job.cases
    while lanes:
        lane, lanes = trailing_zeros(lanes), lanes & (lanes - 1)
        row, case = counters[WRITTEN + lane], counters[CASE + lane]
        counters[WRITTEN + lane] = row + 1
        own[NEXT_OUTPUT, lane] = _time(job, row + 1, case) if row + 1 < job.time_count else nan
        for j in range(job.output_count):
            values[j * stride + row * job.cases + case] = c[addresses[j] + NOW, lane]


@inlined
def _retire(job: Job, layout: Layout, own: LaneMemory, ended: Number) -> None:
    counters, values, lanes = pointer_to(job.counters, int64), pointer_to(job.values, float64), lane_bits(ended)
    while lanes:
        lane, lanes = trailing_zeros(lanes), lanes & (lanes - 1)
        written, case, time = counters[WRITTEN + lane], counters[CASE + lane], own[TIME, lane]
        for row in range(written, job.time_count):
            for j in range(job.output_count):
                values[(j * job.time_count + row) * job.cases + case] = nan
        status = FINISHED if written == job.time_count else own[FAILURE, lane] or OUT_OF_STEPS
        pointer_to(job.status, int64)[case], pointer_to(job.end, float64)[case] = status, time
        pointer_to(job.steps, int64)[case] = int(time / MAP_STEPS) + 1 if layout.discrete else int(own[STEPS, lane])
        counters[RUNNING] -= 1
    own[HORIZON], own[NEXT_OUTPUT] = where(ended, own[TIME], own[HORIZON]), where(ended, nan, own[NEXT_OUTPUT])
    own[UNIT], own[LIVE] = where(ended, 1, own[UNIT]), own[LIVE] - ended


@portable
def _close_ranks(job: Job, layout: Layout, c: LaneMemory, own: LaneMemory) -> None:
    """Move the last orbits into the first half of the lanes, so that the second can be passed over."""
    counters, live = pointer_to(job.counters, int64), lane_bits(own[LIVE])
    while live >> HALF_WIDTH:
        old, new = HALF_WIDTH + trailing_zeros(live >> HALF_WIDTH), trailing_zeros(~live)
        for slot in range(layout.size + LANE_SLOTS):
            c[slot, new], c[slot, old] = c[slot, old], c[slot, new]
        counters[CASE + new], counters[WRITTEN + new] = counters[CASE + old], counters[WRITTEN + old]
        live ^= 1 << old | 1 << new


@portable
def _map_steps(job: Job, layout: Layout, unrolled: tuple[int, ...], c: LaneMemory, own: LaneMemory, rounds: int) -> int:
    """Up to the next output or failure in any lane. Returns how many rounds are left."""
    code, reached, failure = pointer_to(job.code, int32), own[TIME], zero(c)
    while rounds > 0 and not anywhere((own[NEXT_OUTPUT] <= reached) + failure):
        call(unrolled[VALUES], c) if unrolled[VALUES] else routines.values(code, layout, c)
        failure = own[TAU] * own[LIVE] * NOT_FINITE
        reached, rounds = reached + own[LIVE] * (failure == 0), rounds - 1
        own[TIME] = reached
        failure = where(own[LIVE] * (reached > job.budget * MAP_STEPS), OUT_OF_STEPS, failure)
    own[REACHED], own[NEXT_UNIT], own[FINITE], own[FAILURE] = reached, own[UNIT], failure == 0, failure
    return rounds


@portable
def _plan_step(
    job: Job, layout: Layout, unrolled: tuple[int, ...], c: LaneMemory, own: LaneMemory, tolerance: float
) -> None:
    code, time, unit = pointer_to(job.code, int32), own[TIME], own[UNIT]
    call(unrolled[VALUES], c) if unrolled[VALUES] else routines.values(code, layout, c)
    if unrolled[SERIES]:
        call(unrolled[SERIES], c)
    elif lane_bits(own[LIVE]) >> HALF_WIDTH:
        routines.series(code, layout, c)
    else:
        routines.series(code, layout, first_half(c))
    call(unrolled[STEP_SIZE], c) if unrolled[STEP_SIZE] else routines.step_size(code, layout, c)
    tau, reached, next_unit, own[FUTILE], failure = next_step(
        code, layout, c, own[TAU], time, unit, own[HORIZON], own[FUTILE], tolerance, routines.ULP, 54
    )
    finite, own[STEPS] = tau == tau, own[STEPS] + 1
    if anywhere(1 - finite):  # the series overflowed: stay here, and expand again in a smaller unit
        hopeless = unit < 1e-284 + 1e-18 * time
        failure = where(finite, failure, hopeless * why_not_finite(code, layout, c, own[FUTILE]))
        tau, reached = where(finite, tau, 0), where(finite, reached, time)
        next_unit = where(finite, next_unit, unit * 1e-6)
        discard_series(code, layout, c, finite)
    own[LENGTH], own[REACHED], own[NEXT_UNIT], own[FINITE], own[FAILURE] = tau, reached, next_unit, finite, failure


def llvm_code(width: int) -> str:
    def integrate(job: Job, layout: Layout, unrolled: tuple[int, ...], rounds: int, tolerance: float) -> float:
        """Take up to so many more rounds of steps, and return the fraction of the work that is done."""
        slots = layout.size + LANE_SLOTS
        c, own = memory_at(job.memory, slots, 0, width), memory_at(job.memory, slots, layout.size, width)
        code, counters = pointer_to(job.code, int32), pointer_to(job.counters, int64)
        if not counters[BEGUN]:
            _prepare(job, layout, c, own, tolerance)

        while (counters[RUNNING] > job.stragglers or counters[BEGUN] < job.cases) and rounds > 0:
            refills = False
            if not counters[PAUSED]:
                # A first step often passes many output times. Lanes wait for each other while that costs less.
                counters[MAY_IDLE] -= width - counters[RUNNING]
                refills = counters[BEGUN] < job.cases and (counters[MAY_IDLE] < 0 or not counters[RUNNING])
                if refills:
                    _refill(job, c, own)
                    call(unrolled[START], c) if unrolled[START] else routines.start(code, layout, c)
                    own[FRESH] = zero(c)
                if layout.discrete:
                    rounds = _map_steps(job, layout, unrolled, c, own, rounds)
                else:
                    _plan_step(job, layout, unrolled, c, own, tolerance)

            reports, due = 0, (own[NEXT_OUTPUT] <= own[REACHED]) * own[FINITE]
            while anywhere(due) and reports < _REPORTS_IN_ROUND * max(rounds, 1):
                own[TAU], reports = where(due, (own[NEXT_OUTPUT] - own[TIME]) / own[UNIT], 0), reports + 1
                call(unrolled[REPORT], c) if unrolled[REPORT] else routines.report(code, layout, c)
                _write_row(job, c, own, due)
                due = (own[NEXT_OUTPUT] <= own[REACHED]) * own[FINITE]
            if refills:
                counters[MAY_IDLE] = 1 + _REPORT_COST * (reports - 1)
            rounds, counters[PAUSED] = rounds - 1 - reports // _REPORTS_IN_ROUND, anywhere(due)
            if counters[PAUSED]:
                break

            if not layout.discrete:
                own[TAU] = own[LENGTH]
                call(unrolled[ADVANCE], c) if unrolled[ADVANCE] else routines.advance(code, layout, c)
            own[TIME], own[UNIT] = own[REACHED], own[NEXT_UNIT]
            goes_on = (own[NEXT_OUTPUT] == own[NEXT_OUTPUT]) * (own[FAILURE] == 0) * (own[STEPS] < job.budget)
            _retire(job, layout, own, own[LIVE] * (1 - goes_on))
            if counters[BEGUN] == job.cases and counters[RUNNING] <= HALF_WIDTH:
                _close_ranks(job, layout, c, own)

        left = 1.0 * (job.cases - counters[BEGUN])
        for lane in range(width):
            if own[LIVE, lane]:
                time = own[NEXT_OUTPUT, lane] if own[NEXT_OUTPUT, lane] < own[REACHED, lane] else own[TIME, lane]
                left += 1 - 0.999 * max(time / (own[HORIZON, lane] or 1.0), own[STEPS, lane] / job.budget)
        return 1 - left / job.cases

    for function, inline in PORTABLE.items():
        register_jitable(**OPTIONS, forceinline=inline)(function)
    tuples = (types.NamedUniTuple(int64, len(kind._fields), kind) for kind in (Job, Layout))
    arguments = *tuples, types.UniTuple(int64, len(ROUTINES)), int64, float64
    compiled = numba.njit(float64(*arguments), **OPTIONS)(integrate)
    return compiled.inspect_llvm(arguments).replace(compiled.overloads[arguments].fndesc.mangled_name, "integrate")


if __name__ == "__main__":
    print(llvm_code(int(sys.argv[1])))
