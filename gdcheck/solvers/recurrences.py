"""The value and the Taylor recurrence of each instruction, written once for every arithmetic: numba compiles them for
float64 lanes, and plain Python runs them on MPFR numbers and Arb balls. `c` is the memory (see `program.py`).
"""

from gdcheck.solvers.primitives import (
    Code,
    anywhere,
    convolve,
    convolve_pairs,
    cos,
    every,
    exp,
    flush,
    fma,
    heaviside,
    inlined,
    is_nan,
    log,
    maximum,
    multiply,
    never_inline,
    one_over,
    portable,
    records,
    select,
    sin,
    where,
    zero,
)
from gdcheck.solvers.program import (
    CENTRE,
    EXCESS,
    EXP,
    FRICTION,
    LARGER,
    LINEAR,
    LOG,
    LOG_SHARE,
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
from gdcheck.solvers.scalars import Memory, Number

NEGLIGIBLE = 1e-100  # products of smaller shares would be subnormal
BAND, BRANCH = 0, NOW  # in the row after a SWITCH: how near 0 its operand counts as 0, and its value there
UNSETTLED = 1  # in that row too: 2 before the first step, 1 from a clear crossing until time moves on, and else 0


@portable
def evaluate(code: Code, layout: Layout, c: Memory, position: int, at: int) -> None:
    """The values of a stream of instructions, in slot `at` of each row."""
    row = layout.degree + 1
    for kind, first, stop, width in records(code, position):
        if kind == SOFTMAX:
            _softmax(code, c, first, stop, at, row)
        elif kind == LOG_SHARE:
            log_total = log(c[code[first + 1] + at + 2 * row])
            for i in every(first, stop, 2):
                c[code[i] + at] = c[code[i + 1] + at + row] - log_total
        elif kind == MATRIX:
            multiply(code, layout, c, first, stop, at, False)
        elif kind == EXCESS:
            _excess(code, c, first, stop, at)
        elif kind == CENTRE:
            _mark_heaviest(code, c, first, stop, at, row)
            _centre(code, c, first, stop, at, row + at)
        else:
            _entry_by_entry(code, c, kind, first, stop, width, at, row)


@inlined
def _entry_by_entry(code: Code, c: Memory, kind: int, first: int, stop: int, width: int, at: int, row: int) -> None:
    for i in every(first, stop, width):
        y, a = code[i] + at, code[i + 1] + at
        if kind in (LINEAR, PRODUCT):
            total, left = c[a - at], at if kind == PRODUCT else 0
            for j in every(i + 2, i + width, 2):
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


@inlined
def _softmax(code: Code, c: Memory, first: int, stop: int, at: int, row: int) -> None:
    """The next row gets each score less the top one, and the first share's third row the sum of their exponentials."""
    top, total = _top(code, c, first, stop, at), zero(c)
    for i in every(first, stop, 2):
        x = code[i] + at
        c[x + row] = c[code[i + 1] + at] - top
        c[x] = flush(exp(c[x + row]), NEGLIGIBLE)
        total += c[x]
    c[code[first] + at + 2 * row], inverse = total, c[ONE] / total
    for i in every(first, stop, 2):
        c[code[i] + at] *= inverse


@inlined
def _top(code: Code, c: Memory, first: int, stop: int, at: int) -> Number:
    """The largest operand; of balls that overlap, any."""
    top = c[code[first + 1] + at]
    for i in every(first + 2, stop, 2):
        top = where(c[code[i + 1] + at] > top, c[code[i + 1] + at], top)
    return top


@inlined
def _excess(code: Code, c: Memory, first: int, stop: int, at: int) -> None:
    """Michelot's method: raise the level to where those above it would sum to 1, until no more drop out."""
    top, level, count = _top(code, c, first, stop, at), zero(c) - 1, zero(c)
    for _ in every(first, stop, 2):
        total, before, count = zero(c) - 1, count, zero(c)
        for i in every(first, stop, 2):
            lead = c[code[i + 1] + at] - top
            above = heaviside(lead - level)
            total, count = total + select(above, lead, zero(c)), count + above
        level = maximum(total / count, level)
        if not anywhere(1 - (count == before)):
            break
    for i in every(first, stop, 2):
        c[code[i] + at] = c[code[i + 1] + at] - top - level


@inlined
def mean_in_play(code: Code, c: Memory, first: int, stop: int, k: int, absolute: bool) -> Number:
    """Of slot k of the operands of an EXCESS whose switches are on."""
    total, count = zero(c), zero(c)
    for i in every(first, stop, 2):
        switch, term = c[code[i - first + stop + 3]], c[code[i + 1] + k]
        total, count = total + select(switch, abs(term) if absolute else term, zero(c)), count + switch
    return total / count


@inlined
def _mark_heaviest(code: Code, c: Memory, first: int, stop: int, at: int, row: int) -> None:
    """In the next row, mark each entry of a CENTRE that is heavier than all before it."""
    top = c[code[first + 2] + at]
    for i in every(first + 3, stop, 3):
        weight = c[code[i + 2] + at]
        c[code[i] + row + at], top = where(weight > top, c[ONE], zero(c)), where(weight > top, weight, top)


@inlined
def _centre(code: Code, c: Memory, first: int, stop: int, k: int, to_mark: int) -> None:
    heaviest = c[code[first + 1] + k]
    for i in every(first + 3, stop, 3):
        heaviest = select(c[code[i] + to_mark], c[code[i + 1] + k], heaviest)
    for i in every(first, stop, 3):
        c[code[i] + k] = c[code[i + 1] + k] - heaviest


@inlined
def coefficients(code: Code, layout: Layout, c: Memory, k: int) -> None:
    """Coefficient k > 0 of every row of the field, from the lower ones.

    Reading memory is what takes the time. So at an odd k a convolution also sums the known terms of the next one, and
    leaves them in the result's slot k + 1, where the even k adds the rest.
    """
    row = layout.degree + 1
    for kind, first, stop, width in records(code, layout.field):
        if kind == SOFTMAX:
            _softmax_coefficients(code, c, first, stop, k, row)
        elif kind == LINEAR:
            for i in every(first, stop, width):
                c[code[i] + k] = combination(code, c, i, i + width, k)
        elif kind == PRODUCT:
            for i in every(first, stop, width):
                _product_coefficients(code, c, i, i + width, k)
        elif kind == EXP:
            for i in every(first, stop, 2):
                y = code[i]
                c[y + k] = _unless_zero(c, y, _chain_rule(c, y, y, code[i + 1], y + row, k))
        elif kind == LOGISTIC:
            for i in every(first, stop, 2):
                _logistic_coefficients(c, code[i], code[i + 1], k, row)
        elif kind in (SELECT, LARGER):
            for i in every(first, stop, 4):
                c[code[i] + k] = select(c[code[i + 1]], c[code[i + 2] + k], c[code[i + 3] + k])
        elif kind == QUOTIENT:
            for i in every(first, stop, 3):
                y, a, b = code[i], code[i + 1], code[i + 2]  # b y = a
                c[y + k] = (c[a + k] - fma(c[y], c[b + k], _inner_terms(c, y, b, y, k))) / c[b]
        elif kind == LOG_SHARE:
            for i in every(first, stop, 2):
                c[code[i] + k] = c[code[i + 1] + row + k] * one_over(c, k)
        elif kind == CENTRE:
            _centre(code, c, first, stop, k, row)
        elif kind == EXCESS:
            level = mean_in_play(code, c, first, stop, k, False)
            for i in every(first, stop, 2):
                c[code[i] + k] = c[code[i + 1] + k] - level
        elif kind == MATRIX:
            multiply(code, layout, c, first, stop, k, False)
        elif kind != SWITCH:
            _rare_coefficients(code, c, kind, first, stop, width, k, row)


@inlined
def combination(code: Code, c: Memory, entry: int, stop: int, k: int) -> Number:
    """Coefficient k of a LINEAR entry, without its constant term."""
    total = zero(c)
    for j in every(entry + 2, stop, 2):
        total = fma(c[code[j]], c[code[j + 1] + k], total)
    return total


@inlined
def _product_coefficients(code: Code, c: Memory, entry: int, stop: int, k: int) -> None:
    y, odd = code[entry], k & 1
    total, ahead = zero(c) if odd else c[y + k], zero(c)
    for j in every(entry + 2, stop, 2):
        a, b = code[j], code[j + 1]
        if odd and a == b:  # each term of a square occurs twice, but for the middle one
            half = (k + 1) // 2
            now, later = convolve(c, a, a + k, half)
            total, ahead = fma(now, 2, total), fma(c[a + half], c[a + half], fma(later, 2, ahead))
        elif odd:
            now, later = convolve_pairs(c, a, b + k, (k + 1) // 2)
            total, ahead = total + now, ahead + later
        else:
            total = fma(c[a + k], c[b], fma(c[a], c[b + k], total))
    c[y + k] = total
    if odd:
        c[y + k + 1] = ahead


@inlined
def _inner_terms(c: Memory, a: int, b: int, result: int, k: int) -> Number:
    """Coefficient k of a b, without the two terms that have a 0th coefficient."""
    if k & 1:
        total, c[result + k + 1] = convolve_pairs(c, a + 1, b + k - 1, k // 2)
        return total
    total = fma(c[a + 1], c[b + k - 1], c[result + k])
    return where(k > 2, fma(c[a + k - 1], c[b + 1], total), total)


@inlined
def _chain_rule(c: Memory, y: int, slope: int, a: int, rate: int, k: int) -> Number:
    """Coefficient k of y, where y' = slope a'. The row `rate` is given k times coefficient k of a."""
    c[rate + k] = newest = k * c[a + k]
    return fma(newest, c[slope], _inner_terms(c, rate, slope, y, k)) * one_over(c, k)


@inlined
def _unless_zero(c: Memory, exponential: int, coefficient: Number) -> Number:
    """One that has underflowed stays 0 over the step, also where its exponent is infinite."""
    return where(c[exponential] == 0, zero(c), coefficient)


@inlined
def _logistic_coefficients(c: Memory, x: int, a: int, k: int, row: int) -> None:
    """x' = x (1 - x) a'. In the series of x (1 - x), each product of two coefficients above the 0th occurs twice."""
    rest, slope = x + row, x + 2 * row
    c[x + k] = coefficient = _unless_zero(c, slope, _chain_rule(c, x, slope, a, x + 3 * row, k))
    c[rest + k] = 0 - coefficient
    if k & 1:
        half, c[slope + k + 1] = convolve(c, x + 1, x + k - 1, k // 2)
        squares = half + half
    else:
        half = where(k > 2, fma(c[x + 1], c[x + k - 1], c[slope + k]), zero(c))
        squares = fma(c[x + k // 2], c[x + k // 2], half + half)
    c[slope + k] = fma(c[rest] - c[x], coefficient, 0 - squares)


@portable
def _rare_coefficients(code: Code, c: Memory, kind: int, first: int, stop: int, width: int, k: int, row: int) -> None:
    never_inline()
    for i in every(first, stop, width):
        y, a = code[i], code[i + 1]
        if kind == LOG:  # a y' = a'
            c[y + row + k] = rate = (k * c[a + k] - _inner_terms(c, y + row, a, y, k)) / c[a]
            c[y + k] = rate * one_over(c, k)
        elif kind == FRICTION:
            _friction(code, c, i, k, row)
        else:  # sin' = a' cos, cos' = -a' sin
            c[y + k] = _chain_rule(c, y, y + row, a, y + 2 * row, k)
            c[y + row + k] = 0 - _chain_rule(c, y + row, y, a, y + 2 * row, k)


@portable
def _friction(code: Code, c: Memory, entry: int, k: int, row: int) -> None:
    """v' = f + w v/t. At t = 0 and v = 0, coefficient k of v/t is that of v' over k + 1."""
    y, f, v, t, w = code[entry], code[entry + 1], code[entry + 2], code[entry + 3], c[code[entry + 4]]
    c[y + row + k] = ratio = (c[v + k] - c[t + 1] * c[y + row + k - 1] if k else c[v]) / c[t]
    regular = (c[t] == 0) * where(w < 0, c[v] == 0, w == 0)
    c[y + k] = where(regular, c[f + k] * (k + 1) / (k + 1 - w), c[f + k] + w * ratio)


@inlined
def _softmax_coefficients(code: Code, c: Memory, first: int, stop: int, k: int, row: int) -> None:
    """x' = x (log x)', where log x = s - shift and the shift keeps the sum of x at 1. One convolution per action.

    The next row is given k times coefficient k of log x.
    """
    shift, over_k = zero(c), one_over(c, k)
    for i in every(first, stop, 2):
        x = code[i]
        known = _inner_terms(c, x + row, x, x, k) * over_k
        c[x + k] = part = _unless_zero(c, x, fma(c[code[i + 1] + k], c[x], known))
        shift -= part
    for i in every(first, stop, 2):
        x = code[i]
        c[x + k] = fma(shift, c[x], c[x + k])
        c[x + row + k] = k * (c[code[i + 1] + k] + shift)
