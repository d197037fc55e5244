"""The parts of a float64 step in which nothing branches on a value. They read and write only the memory.

The kernel interprets them, or calls the code that `unrolling.py` has made of them.
"""

from gdcheck.solvers.events import measure_rounding, settle_ties
from gdcheck.solvers.native.calling import FRESH, HORIZON, TAU, TIME, TOLERANCE, UNIT
from gdcheck.solvers.primitives import Code, portable
from gdcheck.solvers.program import NOW, ONE, Layout
from gdcheck.solvers.recurrences import evaluate
from gdcheck.solvers.scalars import Memory
from gdcheck.solvers.steps import accurate_step
from gdcheck.solvers.taylor import begin, first_terms, iterate, later_terms, move

ULP = 2.0**-53


@portable
def start(code: Code, layout: Layout, c: Memory) -> None:
    begin(code, layout, c, c[layout.size + FRESH])


@portable
def values(code: Code, layout: Layout, c: Memory) -> None:
    """Evaluate the field. A map takes its step, and TAU says whether that is undefined."""
    own = layout.size
    first_terms(code, layout, c, c[ONE] if layout.discrete else c[own + UNIT])
    if layout.discrete:
        if layout.switches:
            settle_ties(code, layout, c, c[own + TIME], ULP)
        c[own + TAU] = iterate(code, layout, c)


@portable
def series(code: Code, layout: Layout, c: Memory) -> None:
    later_terms(code, layout, c, c[layout.size + UNIT])


@portable
def step_size(code: Code, layout: Layout, c: Memory) -> None:
    own = layout.size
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
    move(code, layout, c, c[layout.size + UNIT], c[layout.size + TAU], layout.order)
