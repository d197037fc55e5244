"""The parts of a float64 step in which nothing branches on a value. They read and write only the memory.

The kernel interprets them, or calls the straight-line code that `unrolling.py` has made of them.
"""

from gdcheck.solvers.events import measure_rounding, settle_ties
from gdcheck.solvers.primitives import Memory
from gdcheck.solvers.program import NOW, ONE, Layout
from gdcheck.solvers.recurrences import Code, evaluate, portable
from gdcheck.solvers.steps import accurate_step
from gdcheck.solvers.taylor import begin, expand, iterate, move

# Slots past the program's own memory.
LIVE, TIME, HORIZON, UNIT, FRESH, NEXT_OUTPUT, DUE, IDLE, FAILURE, TAU, TOLERANCE, LANE_SLOTS = range(12)
ULP = 2.0**-53
START, SERIES, REPORT, ADVANCE = range(4)


@portable
def start(code: Code, layout: Layout, c: Memory) -> None:
    begin(code, layout, c, c[layout.size + FRESH])


@portable
def series(code: Code, layout: Layout, c: Memory) -> None:
    """Expand, and put the accurate step in TAU. A map takes its step, and TAU says whether that is undefined."""
    own = layout.size
    expand(code, layout, c, c[ONE] if layout.discrete else c[own + UNIT])
    if layout.discrete:
        if layout.switches:
            settle_ties(code, layout, c, c[own + TIME], ULP)
        c[own + TAU] = iterate(code, layout, c)
        return
    first = c[own + TIME] == 0
    c[own + TAU] = accurate_step(code, layout, c, c[own + UNIT], c[own + HORIZON], first, c[own + TOLERANCE], ULP)
    if layout.switches:
        measure_rounding(code, layout, c)


@portable
def report(code: Code, layout: Layout, c: Memory) -> None:
    if not layout.discrete:
        move(code, layout, c, c[layout.size + UNIT], c[layout.size + TAU], layout.reported)
    evaluate(code, layout, c, layout.report, NOW)


@portable
def advance(code: Code, layout: Layout, c: Memory) -> None:
    if not layout.discrete:
        move(code, layout, c, c[layout.size + UNIT], c[layout.size + TAU], layout.order)


ROUTINES = (start, series, report, advance)
