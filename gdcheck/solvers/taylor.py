"""The Taylor recurrences, written once for every arithmetic: numba compiles them for float64 lanes, and plain Python
runs them on MPFR numbers and Arb balls.

`c` is the memory (see `program.py`). Coefficients are those of a series in tau = (t - t0)/unit, with `unit` near the
step size, so they neither overflow nor underflow at any scale of time.
"""

from typing import Any

from numba.extending import register_jitable

from gdcheck.solvers.primitives import Memory, Number, convolve, cos, exp, flush, log, maximum, sin, where
from gdcheck.solvers.program import END, EXP, LINEAR, LOG, MAXIMUM, NOW, ONE, PRODUCT, QUOTIENT, SINE, ZERO, Layout

Code = Any
portable = register_jitable(error_model="numpy", _nrt=False)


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
        if kind > SINE and kind != MAXIMUM:
            _softmax(code, c, first, position, at, 2 * row)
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
                c[y], c[y + 2 * row] = sin(c[a]), cos(c[a])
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
    """Coefficient k > 0 of every row of the field, from the lower ones."""
    position, row, over_k = layout.field, layout.degree + 1, c[k]
    while code[position] != END:
        kind, i, position, width = record_at(code, position)
        if kind == LINEAR:
            while i < position:
                total, j = c[ZERO], i + 2
                while j < i + width:
                    total += c[code[j]] * c[code[j + 1] + k]
                    j += 2
                c[code[i] + k] = total
                i += width
        elif kind == PRODUCT:
            while i < position:
                total, j = c[ZERO], i + 2
                while j < i + width:
                    total += convolve(c, code[j], code[j + 1] + k, k + 1)
                    j += 2
                c[code[i] + k] = total
                i += width
        elif kind <= SINE:
            while i < position:
                y, a = code[i], code[i + 1]
                if kind == QUOTIENT:  # b y = a
                    b = code[i + 2]
                    c[y + k] = (c[a + k] - convolve(c, y, b + k, k)) / c[b]
                elif kind == LOG:  # a y' = a'
                    c[y + row + k] = (k * c[a + k] - convolve(c, y + row + 1, a + k - 1, k - 1)) / c[a]
                    c[y + k] = c[y + row + k] * over_k
                else:
                    c[y + row + k] = k * c[a + k]
                    slope = convolve(c, y, y + row + k, k) * over_k
                    if kind == EXP:  # y' = y a', also where a is -infinity
                        c[y + k] = where(c[y] == 0, c[ZERO], slope)
                    else:  # sin' = a' cos, cos' = -a' sin
                        c[y + k] = convolve(c, y + 2 * row, y + row + k, k) * over_k
                        c[y + 2 * row + k] = c[ZERO] - slope
                i += width
        else:
            _softmax_coefficients(code, c, i, position, k, row)


@portable
def _softmax_coefficients(code: Code, c: Memory, first: int, stop: int, k: int, row: int) -> None:
    """x' = x (s' - mean), where the mean is whatever keeps the sum of x at 1. One convolution per action."""
    mean, i = c[ZERO], first
    while i < stop:
        x = code[i]
        c[x + row + k] = slope = k * c[code[i + 1] + k]
        c[x + k] = part = where(c[x] == 0, c[ZERO], convolve(c, x + row + 1, x + k - 1, k - 1) + slope * c[x])
        mean += part
        i += 2
    i = first
    while i < stop:
        x = code[i]
        c[x + k] = (c[x + k] - mean * c[x]) * c[k]
        c[x + row + k] = slope = c[x + row + k] - mean
        c[x + 2 * row + k] = slope * c[k]
        i += 2


@portable
def begin(code: Code, layout: Layout, c: Memory, fresh: Any) -> None:
    """Compute the constants from the inputs, and put the variables at their initial state where `fresh`."""
    evaluate(code, layout, c, layout.setup, 0)
    position = layout.variables
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        for i in range(first, position, width):
            for r in range(width - 2):
                c[code[i] + NOW - r] = where(fresh, c[code[i + 2 + r]], c[code[i] + NOW - r])


@portable
def expand(code: Code, layout: Layout, c: Memory, unit: Number) -> None:
    """The Taylor series of every variable around its present state."""
    position = layout.variables
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        factor = c[ONE]
        for r in range(width - 2):
            for i in range(first, position, width):
                c[code[i] + r] = c[code[i] + NOW - r] * factor
            factor *= unit * c[r + 1]
    for k in range(layout.degree):
        if k == 0:
            evaluate(code, layout, c, layout.field, k)
        else:
            _coefficients(code, layout, c, k)
        position = layout.variables
        while code[position] != END:
            _, i, position, width = record_at(code, position)
            order, factor = width - 2, unit * c[k + 1]
            for r in range(2, order + 1):
                factor *= unit * c[k + r]
            while i < position:
                c[code[i] + k + order] = c[code[i + 1] + k] * factor
                i += width


@portable
def discard_series(code: Code, layout: Layout, c: Memory, keep: Any) -> None:
    """Except where `keep`, reduce each variable's series to the state that it was expanded around."""
    position = layout.variables
    while code[position] != END:
        _, first, position, width = record_at(code, position)
        for i in range(first, position, width):
            for j in range(code[i] + width - 2, code[i] + width - 2 + layout.degree):
                c[j] = where(keep, c[j], c[ZERO])


@portable
def move(code: Code, layout: Layout, c: Memory, unit: Number, tau: Number, derivatives: int) -> None:
    """Set the present state to the series' value at tau: each variable with up to so many derivatives, from 0."""
    top, lead = layout.degree + layout.order - 1, c[ONE]
    for r in range(derivatives):
        weight = lead  # of coefficient j: j!/(j - r)! tau^(j - r)/unit^r; the table runs from j = top down
        for j in range(r, top + 1):
            c[layout.scratch + top - j] = weight
            weight *= tau * ((j + 1) * c[j + 1 - r]) if r else tau
        position = layout.variables
        while code[position] != END:
            _, i, position, width = record_at(code, position)
            last = layout.degree + width - 3
            while i < position and r < width - 2:
                c[code[i] + NOW - r] = convolve(c, layout.scratch + top - last, code[i] + last, last + 1 - r)
                i += width
        lead *= (r + 1) / unit
