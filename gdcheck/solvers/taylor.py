"""The Taylor recurrences, written once for every arithmetic: numba compiles them for float64 lanes, and plain Python
runs them on MPFR numbers and Arb balls.

`c` is the memory (see `program.py`). Coefficients are those of a series in tau = (t - t0)/unit, with `unit` near the
step size, so they neither overflow nor underflow at any scale of time.
"""

from typing import Any

from numba.extending import register_jitable

from gdcheck.solvers.primitives import Memory, Number, convolve, cos, exp, flush, log, maximum, sin, where
from gdcheck.solvers.program import (
    END,
    EXP,
    LINEAR,
    LOG,
    NOW,
    ONE,
    PRODUCT,
    QUOTIENT,
    SINE,
    SOFTMAX,
    ZERO,
    Layout,
)

Code = Any
portable = register_jitable(error_model="numpy", _nrt=False)
inlined = register_jitable(error_model="numpy", _nrt=False, forceinline=True)


@portable
def record_at(code: Code, position: int) -> tuple[int, int, int, int]:
    """A record's kind, where its entries start and stop, and their width."""
    width = code[position + 2]
    return code[position], position + 3, position + 3 + code[position + 1] * width, width


@portable
def evaluate(code: Code, layout: Layout, c: Memory, position: int, at: int) -> None:
    """The values of a stream of instructions, in slot `at` of each row."""
    row = layout.degree + 1
    while code[position] != END:
        kind, first, position, width = record_at(code, position)
        if kind == SOFTMAX:
            _softmax(code, c, first, position, at, row)
            continue
        i = first
        while i < position:
            y, a = code[i] + at, code[i + 1] + at
            if kind in (LINEAR, PRODUCT):
                total, left = c[a - at], at if kind == PRODUCT else 0
                for j in range(i + 2, i + width, 2):
                    total += c[code[j] + left] * c[code[j + 1] + at]
                c[y] = total
            elif kind == QUOTIENT:
                c[y] = c[a] / c[code[i + 2] + at]
            elif kind == EXP:
                c[y] = exp(c[a])
            elif kind == LOG:
                c[y] = log(c[a])
            elif kind == SINE:
                c[y], c[y + row] = sin(c[a]), cos(c[a])
            else:
                c[y] = c[a]
                for j in range(i + 2, i + width):
                    c[y] = maximum(c[y], c[code[j]])
            i += width


@portable
def _softmax(code: Code, c: Memory, first: int, stop: int, at: int, to_logarithm: int) -> None:
    top, total = c[code[first + 1] + at], c[ZERO]
    for i in range(first + 2, stop, 2):
        top = where(c[code[i + 1] + at] > top, c[code[i + 1] + at], top)
    for i in range(first, stop, 2):
        x = code[i] + at
        c[x + to_logarithm] = c[code[i + 1] + at] - top
        c[x] = flush(exp(c[x + to_logarithm]))
        total += c[x]
    inverse, log_total = c[ONE] / total, log(total)
    for i in range(first, stop, 2):
        x = code[i] + at
        c[x] *= inverse
        c[x + to_logarithm] -= log_total


@portable
def _coefficients(code: Code, layout: Layout, c: Memory, k: int) -> None:
    """Coefficient k > 0 of every row of the field, from the lower ones.

    Reading memory is what takes the time. So at an odd k a convolution also sums the known terms of the next one, and
    leaves them in the result's slot k + 1, where the even k adds the rest.
    """
    position, row, over_k, zero, odd = layout.field, layout.degree + 1, c[k], c[ZERO], k & 1
    while code[position] != END:
        kind, i, position, width = record_at(code, position)
        if kind == SOFTMAX:
            _softmax_coefficients(code, c, i, position, k, row)
        elif kind == LINEAR:
            while i < position:
                c[code[i] + k] = _combination(code, c, i, i + width, k)
                i += width
        elif kind == PRODUCT:
            while i < position:
                y, j = code[i], i + 2
                total, ahead = zero if odd else c[y + k], zero
                while j < i + width:
                    a, b = code[j], code[j + 1]
                    if odd:
                        now, later = convolve(c, a, b + k, k + 1, False)
                        total, ahead = total + now, ahead + later
                    else:
                        total += c[a] * c[b + k] + c[a + k] * c[b]
                    j += 2
                c[y + k] = total
                if odd:
                    c[y + k + 1] = ahead
                i += width
        elif kind == EXP:  # y' = y a'
            while i < position:
                y, a = code[i], code[i + 1]
                if odd:
                    total, c[y + k + 1] = convolve(c, a + 1, y + k - 1, k, True)
                else:
                    total = c[y + k] + c[a + 1] * c[y + k - 1] + k * c[a + k] * c[y]
                c[y + k] = where(c[y] == 0, zero, total * over_k)  # also where a is -infinity
                i += width
        else:
            _rare_coefficients(code, c, kind, i, position, k, row)


@inlined
def _combination(code: Code, c: Memory, entry: int, stop: int, k: int) -> Number:
    """Coefficient k of a LINEAR entry, without its constant term."""
    total, j = c[ZERO], entry + 2
    while j < stop:
        total += c[code[j]] * c[code[j + 1] + k]
        j += 2
    return total


@portable
def _rare_coefficients(code: Code, c: Memory, kind: int, first: int, stop: int, k: int, row: int) -> None:
    for i in range(first, stop, 3 if kind == QUOTIENT else 2):
        y, a = code[i], code[i + 1]
        if kind == QUOTIENT:  # b y = a
            b = code[i + 2]
            c[y + k] = (c[a + k] - convolve(c, y, b + k, k, False)[0]) / c[b]
        elif kind == LOG:  # a y' = a'
            c[y + k] = (c[a + k] - convolve(c, y + 1, a + k - 1, k - 1, True)[0] * c[k]) / c[a]
        else:  # sin' = a' cos, cos' = -a' sin
            c[y + k] = convolve(c, a + 1, y + row + k - 1, k, True)[0] * c[k]
            c[y + row + k] = c[ZERO] - convolve(c, a + 1, y + k - 1, k, True)[0] * c[k]


@portable
def _softmax_coefficients(code: Code, c: Memory, first: int, stop: int, k: int, row: int) -> None:
    """x' = x (log x)', where log x = s - shift and the shift keeps the sum of x at 1. One convolution per action."""
    zero, over_k = c[ZERO], c[k]
    shift, i = zero, first
    while i < stop:
        x, log_x = code[i], code[i] + row
        if k & 1:
            known, c[x + k + 1] = convolve(c, log_x + 1, x + k - 1, k - 1, True)
        else:
            known = c[x + k] + c[log_x + 1] * c[x + k - 1]
            if k > 2:
                known += (k - 1) * c[log_x + k - 1] * c[x + 1]
        share = c[x]
        c[x + k] = part = where(share == 0, zero, known * over_k + c[code[i + 1] + k] * share)
        shift += part
        i += 2
    i = first
    while i < stop:
        x = code[i]
        c[x + k] -= shift * c[x]
        c[x + row + k] = c[code[i + 1] + k] - shift
        i += 2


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


@portable
def expand(code: Code, layout: Layout, c: Memory, unit: Number) -> None:
    """The Taylor series of every variable around its present state."""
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
            _coefficients(code, layout, c, k)
        position = layout.forces
        while code[position] != END:
            order, i, position, width = record_at(code, position)
            factor = unit * c[k + 1]
            for r in range(2, order + 1):
                factor *= unit * c[k + r]
            while i < position:
                force = _combination(code, c, i, i + width, k)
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
                c[j] = where(keep, c[j], c[ZERO])


@portable
def move(code: Code, layout: Layout, c: Memory, unit: Number, tau: Number, derivatives: int) -> None:
    """Set the present state to the series' value at tau: each variable with up to so many derivatives, from 0."""
    position, per_unit = layout.variables, c[ONE] / unit
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        order, scale = width - 1, c[ONE]
        for r in range(0, min(order, derivatives), 2):  # Horner's rule gives derivative r + 1 with derivative r
            for i in range(first, position, width):
                y, value, slope = code[i], c[ZERO], c[ZERO]
                for j in range(layout.degree + order - 1, r - 1, -1):
                    slope = slope * tau + value
                    value = value * tau + (c[y + j] * _falling_factorial(j, r) if r else c[y + j])
                c[y + NOW - r] = value * scale
                if r + 1 < order:
                    c[y + NOW - r - 1] = slope * scale * per_unit
            scale *= per_unit * per_unit


@portable
def _falling_factorial(j: int, r: int) -> int:
    product = j * (j - 1)
    for i in range(2, r):
        product *= j - i
    return product
