"""One step of the Taylor method: expanding the variables in series, and moving along them. For every arithmetic.

Coefficients are those of a series in tau = (t - t0)/unit, with `unit` near the step size, so they neither overflow nor
underflow at any scale of time.
"""

from typing import Any

from gdcheck.solvers.primitives import (
    Memory,
    Number,
    flush,
    fma,
    is_nan,
    keep_small,
    one_over,
    where,
    zero,
)
from gdcheck.solvers.program import (
    END,
    NOW,
    ONE,
    SWITCH,
    Layout,
)
from gdcheck.solvers.recurrences import BAND, Code, coefficients, combination, evaluate, inlined, portable, record_at


@portable
def begin(code: Code, layout: Layout, c: Memory, fresh: Any) -> None:
    """Compute the constants from the inputs, and put the variables at their initial state where `fresh`."""
    evaluate(code, layout, c, layout.setup, 0)
    position = layout.variables
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        for i in range(first, position, width):
            for r in range(width - 1):
                c[code[i] + NOW - r] = where(fresh, c[code[i + 1 + r]], c[code[i] + NOW - r])
    position = layout.field
    while layout.switches and code[position] != END:
        kind, first, position, width = record_at(code, position)
        for i in range(first, position if kind == SWITCH else first, width):
            band = code[i] + layout.degree + 1 + BAND
            c[band] = where(fresh, zero(c), c[band])


@portable
def iterate(code: Code, layout: Layout, c: Memory) -> Any:
    """Move a map to the next state, which `expand` has computed. Returns whether it is undefined."""
    position, undefined = layout.variables, zero(c)
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        for i in range(first, position, width):
            c[code[i] + NOW] = value = c[code[i] + 1]
            undefined = where(is_nan(value), c[ONE], undefined)
    return undefined > 0


@portable
def expand(code: Code, layout: Layout, c: Memory, unit: Number) -> None:
    """The Taylor series of every variable around its present state."""
    keep_small()
    position = layout.variables
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        factor = c[ONE]
        for r in range(width - 1):
            for i in range(first, position, width):
                c[code[i] + r] = c[code[i] + NOW - r] * factor
            factor *= unit * c[r + 1]
    for k in range(layout.degree):
        if k == 0:
            evaluate(code, layout, c, layout.field, k)
        else:
            coefficients(code, layout, c, k)
        _integrate_forces(code, layout, c, unit, k)


@inlined
def _integrate_forces(code: Code, layout: Layout, c: Memory, unit: Number, k: int) -> None:
    """Coefficient k + n of each variable of order n: that of its force at k, times unit^n k!/(k + n)!."""
    position, factor, integrations = layout.forces, c[ONE], 0
    while code[position] != END:  # in rising order
        order, i, position, width = record_at(code, position)
        while integrations < order:
            integrations += 1
            factor *= unit * one_over(c, k + integrations)
        while i < position:
            force = combination(code, c, i, i + width, k)
            c[code[i] + k + order] = (force if k else force + c[code[i + 1]]) * factor
            i += width


@portable
def discard_series(code: Code, layout: Layout, c: Memory, keep: Any) -> None:
    """Except where `keep`, reduce each variable's series to the state that it was expanded around."""
    position = layout.variables
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        for i in range(first, position, width):
            for j in range(code[i] + width - 1, code[i] + width - 1 + layout.degree):
                c[j] = where(keep, c[j], zero(c))


@portable
def move(code: Code, layout: Layout, c: Memory, unit: Number, tau: Number, derivatives: int) -> None:
    """Set the present state to the series' value at tau: each variable with up to so many derivatives, from 0."""
    position, per_unit = layout.variables, c[ONE] / unit
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        order, scale = width - 1, c[ONE]
        for r in range(0, min(order, derivatives), 2):  # Horner's rule gives derivative r + 1 with derivative r
            for i in range(first, position, width):
                y, value, slope = code[i], zero(c), zero(c)
                for j in range(layout.degree + order - 1, r - 1, -1):
                    slope = fma(slope, tau, value)
                    value = fma(value, tau, c[y + j] * _falling_factorial(j, r) if r else c[y + j])
                c[y + NOW - r] = flush(value * scale, 1e-307)
                if r + 1 < order:
                    c[y + NOW - r - 1] = slope * scale * per_unit
            scale *= per_unit * per_unit


@portable
def _falling_factorial(j: int, r: int) -> int:
    product = j * (j - 1)
    for i in range(2, r):
        product *= j - i
    return product
