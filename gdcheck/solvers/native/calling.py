"""What the kernel and its caller agree on."""

from typing import NamedTuple

# The memory has two parts, each for half the lanes, so that code which works on one half touches half as much cache.
WIDTH, HALF_WIDTH = 16, 8
# Slots past the program's own memory. The second line is about the step that is being taken.
LIVE, FRESH, TIME, HORIZON, UNIT, TAU, TOLERANCE, NEXT_OUTPUT, FUTILE, STEPS = range(10)
LENGTH, REACHED, NEXT_UNIT, FINITE, FAILURE, LANE_SLOTS = range(10, 16)
# The routines, in the order of their addresses.
ROUTINES = "start", "values", "series", "step_size", "report", "advance"
START, VALUES, SERIES, STEP_SIZE, REPORT, ADVANCE = range(len(ROUTINES))
# Counters: each lane's case, and how many of its rows are written. Then how many cases have begun, how many are
# running, and how many more steps the lanes may spend idle, in all, before they are refilled. Last,
# whether a call has ended amid the outputs of a step.
CASE, WRITTEN = 0, WIDTH
BEGUN, RUNNING, MAY_IDLE, PAUSED, COUNTERS = range(2 * WIDTH, 2 * WIDTH + 5)


class Input(NamedTuple):
    """An array with the axes (entry, case). The case's stride is 0 if all cases share it."""

    start: int
    entries: int
    stride: int
    case_stride: int


class Job(NamedTuple):
    """Sizes, strides in numbers, and the addresses of arrays."""

    cases: int
    budget: int  # of steps, for each case
    code: int
    table_count: int  # of the inputs, with the literals
    tables: int  # a Input for each
    input_addresses: int  # for the entries of one after another
    time_count: int
    times: int
    time_stride: int
    time_case_stride: int
    output_count: int
    output_addresses: int
    # The arrays of the Solution.
    values: int
    status: int
    end: int
    steps: int
    # What differs between calls for one batch.
    stragglers: int = 0  # so many last orbits are left unfinished
    memory: int = 0  # a multiple of 64; it holds zeros at first, and is kept from one call to the next
    counters: int = 0
