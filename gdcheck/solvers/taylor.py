"""One step of the Taylor method: expanding the variables in series, and moving along them. For every arithmetic.

Coefficients are those of a series in tau = (t - t0)/unit, with `unit` near the step size, so they neither overflow nor
underflow at any scale of time.
"""

from gdcheck.solvers.primitives import (
    Code,
    every,
    flush,
    fma,
    inlined,
    is_nan,
    odd_numbers,
    one_over,
    portable,
    records,
    where,
    zero,
)
from gdcheck.solvers.program import NOW, ONE, Layout
from gdcheck.solvers.recurrences import BAND, UNSETTLED, coefficients, combination, evaluate
from gdcheck.solvers.scalars import Memory, Number


@portable
def begin(code: Code, layout: Layout, c: Memory, fresh: Number) -> None:
    """Compute the constants from the inputs, and put the variables at their initial state where `fresh`."""
    evaluate(code, layout, c, layout.setup, 0)
    for _, first, stop, width in records(code, layout.variables):
        for i in every(first, stop, width):
            for r in range(width - 1):
                c[code[i] + NOW - r] = where(fresh, c[code[i + 1 + r]], c[code[i] + NOW - r])
    for i in every(layout.kinks, layout.kinks + 2 * layout.switches, 2):
        notes = code[i] + layout.degree + 1
        c[notes + BAND] = where(fresh, zero(c), c[notes + BAND])
        if not layout.discrete:
            c[notes + UNSETTLED] = where(fresh, 2 * c[ONE], c[notes + UNSETTLED])


@portable
def iterate(code: Code, layout: Layout, c: Memory) -> Number:
    """Move a map to the next state, which `expand` has computed. Returns whether it is undefined."""
    undefined = zero(c)
    for _, first, stop, width in records(code, layout.variables):
        for i in every(first, stop, width):
            c[code[i] + NOW] = value = c[code[i] + 1]
            undefined = where(is_nan(value), c[ONE], undefined)
    return undefined > 0


def expand(code: Code, layout: Layout, c: Memory, unit: Number) -> None:
    """The Taylor series of every variable around its present state."""
    first_terms(code, layout, c, unit)
    later_terms(code, layout, c, unit)


@portable
def first_terms(code: Code, layout: Layout, c: Memory, unit: Number) -> None:
    """Those that the state and the field's value give."""
    for _, first, stop, width in records(code, layout.variables):
        factor = c[ONE]
        for r in range(width - 1):
            for i in every(first, stop, width):
                c[code[i] + r] = c[code[i] + NOW - r] * factor
            factor *= unit * c[r + 1]
    evaluate(code, layout, c, layout.field, 0)
    _integrate_forces(code, layout, c, unit, 0)


@portable
def later_terms(code: Code, layout: Layout, c: Memory, unit: Number) -> None:
    for k in odd_numbers(c, layout.degree):
        coefficients(code, layout, c, k)
        _integrate_forces(code, layout, c, unit, k)
        coefficients(code, layout, c, k + 1)
        _integrate_forces(code, layout, c, unit, k + 1)


@inlined
def _integrate_forces(code: Code, layout: Layout, c: Memory, unit: Number, k: int) -> None:
    """Coefficient k + n of each variable of order n: that of its force at k, times unit^n k!/(k + n)!."""
    factor, integrations = c[ONE], 0
    for order, first, stop, width in records(code, layout.forces):  # in rising order
        while integrations < order:
            integrations += 1
            factor *= unit * one_over(c, k + integrations)
        for i in every(first, stop, width):
            force = combination(code, c, i, i + width, k)
            c[code[i] + k + order] = (force if k else force + c[code[i + 1]]) * factor


@portable
def discard_series(code: Code, layout: Layout, c: Memory, keep: Number) -> None:
    """Except where `keep`, reduce each variable's series to the state that it was expanded around."""
    for _, first, stop, width in records(code, layout.variables):
        for i in every(first, stop, width):
            for j in range(code[i] + width - 1, code[i] + width - 1 + layout.degree):
                c[j] = where(keep, c[j], zero(c))


@portable
def move(code: Code, layout: Layout, c: Memory, unit: Number, tau: Number, derivatives: int) -> None:
    """Set the present state to the series' value at tau: each variable with up to so many derivatives, from 0."""
    per_unit = c[ONE] / unit
    for _, first, stop, width in records(code, layout.variables):
        wanted, top, scale = min(width - 1, derivatives), layout.degree + width - 2, c[ONE]
        for r in every(0, wanted, 2):  # Horner's rule gives derivative r + 1 with derivative r
            for i in every(first, stop, width):
                y, value, slope = code[i], zero(c), zero(c)
                for j in range(top, r - 1, -1):
                    if r + 1 < wanted:
                        slope = fma(slope, tau, value)
                    value = fma(value, tau, c[y + j] * _falling_factorial(j, r) if r else c[y + j])
                c[y + NOW - r] = flush(value * scale, 1e-307)
                if r + 1 < wanted:
                    c[y + NOW - r - 1] = slope * scale * per_unit
            scale *= per_unit * per_unit


@inlined
def _falling_factorial(j: int, r: int) -> int:
    product = j * (j - 1)
    for i in range(2, r):
        product *= j - i
    return product
