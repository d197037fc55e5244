"""How far a Taylor series may be trusted. Written once for float64 lanes and for MPFR; tau is in units of `unit`."""

from typing import Any

from gdcheck.solvers.primitives import Memory, Number, anywhere, exp, maximum, rough_log, where
from gdcheck.solvers.program import DISTANCE, END, EXP, LOG, LOGISTIC, ONE, SOFTMAX, ZERO, Layout
from gdcheck.solvers.recurrences import Code, portable, record_at

GROWTH = 16  # a step is at most this many times the one before


@portable
def accurate_step(
    code: Code, layout: Layout, c: Memory, unit: Number, horizon: Number, first_step: Any, tolerance: Any, ulp: Any
) -> Number:
    """The step whose truncation error is the tolerance, or NaN if the series is not finite.

    The error is absolute, because a score's error is its share's relative error, however large the score. An error in a
    higher derivative is weighed by what it does to the variable over half the horizon.
    """
    # From rest only every n-th coefficient is non-zero, and every 2n-th if the start is also symmetric.
    degree, usual = layout.degree, layout.order + 1
    window = max(usual, 2 * layout.order) if anywhere(first_step) else usual
    sizes = layout.scratch
    for j in range(window):
        c[sizes + j] = c[ZERO]
    position, values = layout.variables, c[ZERO]
    while code[position] != END:
        kind, first, position, width = record_at(code, position)
        # Errors are those of the coefficient n - 1, in which the coefficient k + n counts (k + n)!/(k! (n - 1)!) times.
        order, allowed, last_multiple = width - 1, tolerance * c[ONE], 1.0 * degree
        for r in range(1, order):
            allowed *= 2 * unit / horizon
            last_multiple *= (degree + r) / r
        for i in range(first, position, width):
            y = code[i]
            rounding = ulp * (abs(c[y + order - 1]) + order * abs(c[y + order]))
            values += rounding
            weight = last_multiple / (tolerance * (c[y] + abs(c[y + 1])) if kind == DISTANCE else allowed + rounding)
            for j in range(window):
                k = degree - 1 - j
                c[sizes + j] += abs(c[y + order + k]) * weight
                weight *= k / (k + order)
    # Where shares barely affect the field, their series must still converge, or its rounding errors would not be small.
    position = layout.field
    while code[position] != END:
        kind, first, position, width = record_at(code, position)
        for i in range(first, position if kind in (SOFTMAX, LOGISTIC) else first, width):
            for j in range(window):
                c[sizes + j] += abs(c[code[i] + degree - 1 - j]) * 1e6
        # The logarithm, and so a power, of something that is leaving 0 has no series, though its exponential would.
        for i in range(first, position if kind == LOG else first, width):
            a = code[i + 1]
            for j in range(1, degree if anywhere(c[a] == 0) else 1):
                values += where((c[a] == 0) * (abs(c[a + j]) > 0), c[code[i]], c[ZERO])
    inverse_radius, check = c[ZERO] - 1000, 0 * values
    for j in range(window):
        power = degree - j
        estimate = rough_log(c[sizes + j] * c[power] * tolerance) * c[power]
        inverse_radius = maximum(inverse_radius, estimate if j < usual else where(first_step, estimate, inverse_radius))
        check += 0 * c[sizes + j] if j < usual else c[ZERO]
    tau = exp(rough_log(tolerance * c[ONE]) * c[degree] - inverse_radius)
    return where(tau > GROWTH, GROWTH * c[ONE], tau) + check


@portable
def without_excursion(code: Code, layout: Layout, c: Memory, tau: Number, tolerance: Any) -> Number:
    """Shorten the step until no negligible share or exponential can grow to matter within it, nor a huge one fall.

    Such a quantity leaves no trace in the error estimate, so a step could pass over its whole rise and fall.
    """
    position, visible = layout.field, 0 - rough_log(tolerance * c[ONE])
    while code[position] != END:
        kind, first, position, width = record_at(code, position)
        for i in range(first, position if kind in (SOFTMAX, LOGISTIC, EXP) else first, width):
            exponent = code[i] + layout.degree + 1 if kind == SOFTMAX else code[i + 1]
            too_far = abs(c[exponent]) > visible - 6
            while anywhere(too_far):
                inwards, approach = where(c[exponent] < 0, c[ONE], c[ZERO] - 1), c[ZERO]
                for j in range(layout.degree - 1, 0, -1):
                    approach = (approach + maximum(inwards * c[exponent + j], c[ZERO])) * tau
                room = maximum(abs(c[exponent]) - visible - 12, 6 * c[ONE])
                too_far = too_far * (approach > room) * (tau > 1e-30)
                tau = where(too_far, tau * 0.625, tau)
    return tau


@portable
def a_share_vanishes(code: Code, layout: Layout, c: Memory) -> Any:
    """Where steps have shrunk to nothing: whether a log share still falls within one, as it does at an escape."""
    position, fall = layout.field, c[ZERO]
    while code[position] != END:
        kind, first, position, width = record_at(code, position)
        for i in range(first, position if kind == SOFTMAX else first, width):
            fall = maximum(0 - c[code[i] + layout.degree + 2], fall)
        for i in range(first, position if kind == LOGISTIC else first, width):
            x, rise = code[i], c[code[i + 1] + 1]
            fall = maximum(maximum(c[x] * rise, 0 - c[x + layout.degree + 1] * rise), fall)
    return fall > 1e-3


@portable
def until_escape(code: Code, layout: Layout, c: Memory, tau: Number, bits: int) -> tuple[Number, Any]:
    """Cut the step where a distance first reaches 0, and say whether one does."""
    whole, position = tau, layout.variables
    while code[position] != END:
        kind, first, position, width = record_at(code, position)
        for i in range(first, position if kind == DISTANCE else first, width):
            crosses = _polynomial(c, code[i], layout.degree, tau) < 0
            if anywhere(crosses):
                inside, outside = c[ZERO], tau
                for _ in range(bits):
                    middle = (inside + outside) * 0.5
                    ahead = _polynomial(c, code[i], layout.degree, middle) > 0
                    inside, outside = where(ahead, middle, inside), where(ahead, outside, middle)
                tau = where(crosses, inside, tau)
    return tau, tau < whole


@portable
def _polynomial(c: Memory, address: int, degree: int, tau: Number) -> Number:
    value = c[address + degree]
    for j in range(degree - 1, -1, -1):
        value = value * tau + c[address + j]
    return value
