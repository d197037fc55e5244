"""The value and the Taylor recurrence of each instruction, written once for every arithmetic: numba compiles them for
float64 lanes, and plain Python runs them on MPFR numbers and Arb balls. `c` is the memory (see `program.py`).
"""

from numba.extending import register_jitable

from gdcheck.solvers.primitives import (
    Code,
    Memory,
    Number,
    convolve,
    cos,
    exp,
    flush,
    fma,
    heaviside,
    is_nan,
    log,
    maximum,
    multiply,
    never_inline,
    one_over,
    select,
    sin,
    where,
    zero,
)
from gdcheck.solvers.program import (
    END,
    EXP,
    FRICTION,
    LARGER,
    LINEAR,
    LOG,
    LOGISTIC,
    MATRIX,
    NOW,
    ONE,
    PRODUCT,
    QUOTIENT,
    SELECT,
    SINE,
    SOFTMAX,
    SWITCH,
    Layout,
)

NEGLIGIBLE = 1e-100  # products of smaller shares would be subnormal
BAND, BRANCH = 0, NOW  # in the row after a SWITCH: how near 0 its operand counts as 0, and its value there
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
        if kind == MATRIX:
            multiply(code, layout, c, first, position, at, False)
            continue
        i = first
        while i < position:
            y, a = code[i] + at, code[i + 1] + at
            if kind in (LINEAR, PRODUCT):
                total, left = c[a - at], at if kind == PRODUCT else 0
                for j in range(i + 2, i + width, 2):
                    total = fma(c[code[j] + left], c[code[j + 1] + at], total)
                c[y] = total
            elif kind == QUOTIENT:
                c[y] = c[a] / c[code[i + 2] + at]
            elif kind == EXP:
                c[y] = exp(c[a])
            elif kind == LOG:
                c[y] = log(c[a])
            elif kind == LOGISTIC:
                ahead = c[a] > 0
                odds = flush(exp(where(ahead, 0 - c[a], c[a])), NEGLIGIBLE)
                larger = 1 / (1 + odds)
                smaller = odds * larger
                c[y], c[y + row] = where(ahead, larger, smaller), where(ahead, smaller, larger)
                c[y + 2 * row] = smaller * larger
            elif kind == SINE:
                c[y], c[y + row] = sin(c[a]), cos(c[a])
            elif kind == SWITCH:
                c[y] = heaviside(c[a])
                if at == 0:
                    c[y] = where(abs(c[a]) < c[y + row + BAND], c[y + row + BRANCH], c[y])
            elif kind in (SELECT, LARGER):
                chosen, otherwise = c[code[i + 2] + at], c[code[i + 3] + at]
                c[y] = select(c[a], chosen, otherwise)
                if kind == LARGER:
                    c[y] = where(is_nan(chosen), chosen, c[y])
            elif kind == FRICTION:
                _friction(code, c, i, 0, row)
            else:
                c[y] = c[a]
                for j in range(i + 2, i + width):
                    c[y] = maximum(c[y], c[code[j]])
            i += width


@portable
def _softmax(code: Code, c: Memory, first: int, stop: int, at: int, to_logarithm: int) -> None:
    top, total = c[code[first + 1] + at], zero(c)
    for i in range(first + 2, stop, 2):
        top = where(c[code[i + 1] + at] > top, c[code[i + 1] + at], top)
    for i in range(first, stop, 2):
        x = code[i] + at
        c[x + to_logarithm] = c[code[i + 1] + at] - top
        c[x] = flush(exp(c[x + to_logarithm]), NEGLIGIBLE)
        total += c[x]
    inverse, log_total = c[ONE] / total, log(total)
    for i in range(first, stop, 2):
        x = code[i] + at
        c[x] *= inverse
        c[x + to_logarithm] -= log_total


@inlined
def coefficients(code: Code, layout: Layout, c: Memory, k: int) -> None:
    """Coefficient k > 0 of every row of the field, from the lower ones.

    Reading memory is what takes the time. So at an odd k a convolution also sums the known terms of the next one, and
    leaves them in the result's slot k + 1, where the even k adds the rest.
    """
    position, row, odd = layout.field, layout.degree + 1, k & 1
    while code[position] != END:
        kind, i, position, width = record_at(code, position)
        if kind == SOFTMAX:
            _softmax_coefficients(code, c, i, position, k, row)
        elif kind == LINEAR:
            while i < position:
                c[code[i] + k] = combination(code, c, i, i + width, k)
                i += width
        elif kind == PRODUCT:
            while i < position:
                y, j = code[i], i + 2
                total, ahead = zero(c) if odd else c[y + k], zero(c)
                while j < i + width:
                    a, b = code[j], code[j + 1]
                    if odd and a == b:  # each term of a square occurs twice, but for the middle one
                        half = (k + 1) // 2
                        now, later = convolve(c, a, a + k, half, False)
                        total, ahead = fma(2, now, total), fma(c[a + half], c[a + half], fma(2, later, ahead))
                    elif odd:
                        now, later = convolve(c, a, b + k, k + 1, False)
                        total, ahead = total + now, ahead + later
                    else:
                        total = fma(c[a + k], c[b], fma(c[a], c[b + k], total))
                    j += 2
                c[y + k] = total
                if odd:
                    c[y + k + 1] = ahead
                i += width
        elif kind == EXP:
            while i < position:
                c[code[i] + k] = _chain_rule(c, code[i], code[i], code[i + 1], code[i] + row, k)
                i += width
        elif kind == LOGISTIC:
            while i < position:
                _logistic_coefficients(c, code[i], code[i + 1], k, row)
                i += width
        elif kind in (SELECT, LARGER):
            while i < position:
                c[code[i] + k] = select(c[code[i + 1]], c[code[i + 2] + k], c[code[i + 3] + k])
                i += width
        elif kind == MATRIX:
            multiply(code, layout, c, i, position, k, False)
        elif kind != SWITCH:
            _rare_coefficients(code, c, kind, i, position, width, k, row)


@inlined
def combination(code: Code, c: Memory, entry: int, stop: int, k: int) -> Number:
    """Coefficient k of a LINEAR entry, without its constant term."""
    total, j = zero(c), entry + 2
    while j < stop:
        total = fma(c[code[j]], c[code[j + 1] + k], total)
        j += 2
    return total


@inlined
def _chain_rule(c: Memory, y: int, slope: int, a: int, rate: int, k: int) -> Number:
    """Coefficient k of y, where y' = slope a'. The row `rate` is given k times coefficient k of a."""
    c[rate + k] = newest = k * c[a + k]
    if k & 1:
        total, c[y + k + 1] = convolve(c, rate + 1, slope + k - 1, k, False)
    else:
        total = fma(newest, c[slope], fma(c[rate + 1], c[slope + k - 1], c[y + k]))
    return where(c[slope] == 0, zero(c), total * one_over(c, k))  # also where a is infinite


@inlined
def _logistic_coefficients(c: Memory, x: int, a: int, k: int, row: int) -> None:
    """x' = x (1 - x) a'. In the series of x (1 - x), each product of two coefficients above the 0th occurs twice."""
    rest, slope = x + row, x + 2 * row
    c[x + k] = coefficient = _chain_rule(c, x, slope, a, x + 3 * row, k)
    c[rest + k] = 0 - coefficient
    squares = -2 * convolve(c, x + 1, x + k - 1, (k - 1) // 2, False)[0]
    if not k & 1:
        squares = fma(0 - c[x + k // 2], c[x + k // 2], squares)
    c[slope + k] = fma(c[rest] - c[x], coefficient, squares)


@portable
def _rare_coefficients(code: Code, c: Memory, kind: int, first: int, stop: int, width: int, k: int, row: int) -> None:
    never_inline()
    for i in range(first, stop, width):
        y, a = code[i], code[i + 1]
        if kind == QUOTIENT:  # b y = a
            b = code[i + 2]
            c[y + k] = (c[a + k] - convolve(c, y, b + k, k, False)[0]) / c[b]
        elif kind == LOG:  # a y' = a'
            c[y + k] = (c[a + k] - convolve(c, y + 1, a + k - 1, k - 1, True)[0] * c[k]) / c[a]
        elif kind == FRICTION:
            _friction(code, c, i, k, row)
        else:  # sin' = a' cos, cos' = -a' sin
            c[y + k] = convolve(c, a + 1, y + row + k - 1, k, True)[0] * c[k]
            c[y + row + k] = zero(c) - convolve(c, a + 1, y + k - 1, k, True)[0] * c[k]


@portable
def _friction(code: Code, c: Memory, entry: int, k: int, row: int) -> None:
    """v' = f + w v/t. At t = 0 and v = 0, coefficient k of v/t is that of v' over k + 1."""
    y, f, v, t, w = code[entry], code[entry + 1], code[entry + 2], code[entry + 3], c[code[entry + 4]]
    c[y + row + k] = ratio = (c[v + k] - c[t + 1] * c[y + row + k - 1] if k else c[v]) / c[t]
    regular = (c[t] == 0) * where(w < 0, c[v] == 0, w == 0)
    c[y + k] = where(regular, c[f + k] * (k + 1) / (k + 1 - w), c[f + k] + w * ratio)


@inlined
def _softmax_coefficients(code: Code, c: Memory, first: int, stop: int, k: int, row: int) -> None:
    """x' = x (log x)', where log x = s - shift and the shift keeps the sum of x at 1. One convolution per action."""
    shift, over_k, i = zero(c), one_over(c, k), first
    while i < stop:
        x, rate = code[i], code[i] + 2 * row
        if k & 1:
            known, c[x + k + 1] = convolve(c, rate + 1, x + k - 1, k - 1, False)
        else:
            known = fma(c[rate + 1], c[x + k - 1], c[x + k])
            if k > 2:
                known = fma(c[rate + k - 1], c[x + 1], known)
        share = c[x]
        c[x + k] = part = where(share == 0, zero(c), fma(c[code[i + 1] + k], share, known * over_k))
        shift += part
        i += 2
    i, shift = first, 0 - shift
    while i < stop:
        x = code[i]
        c[x + k] = fma(shift, c[x], c[x + k])
        c[x + row + k] = log_x = c[code[i + 1] + k] + shift
        c[x + 2 * row + k] = k * log_x
        i += 2
