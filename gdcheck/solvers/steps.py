"""How far a Taylor series may be trusted. Written once for float64 lanes and for MPFR; tau is in units of `unit`."""

from gdcheck.solvers.events import MOST_FUTILE, until_escape, until_switch
from gdcheck.solvers.primitives import (
    Code,
    anywhere,
    every,
    exp,
    fma,
    maximum,
    one_over,
    portable,
    records,
    rough_log,
    sqrt,
    where,
    zero,
)
from gdcheck.solvers.program import (
    DISTANCE,
    ESCAPED,
    FRICTION,
    LOG,
    LOGISTIC,
    NOT_AT_REST,
    NOT_FINITE,
    NOW,
    ONE,
    SLIDING,
    SOFTMAX,
    STALLED,
    VARIABLE,
    ZERO,
    Layout,
)
from gdcheck.solvers.scalars import Memory, Number, Operand

GROWTH = 16  # a step is at most this many times the one before
_SUMMED = 8  # the errors of an array are summed; in a longer one, the largest counts so many times


@portable
def next_step(
    code: Code,
    layout: Layout,
    c: Memory,
    tau: Number,
    time: Number,
    unit: Number,
    horizon: Number,
    futile: Number,
    tolerance: Operand,
    ulp: Operand,
    bits: int,
) -> tuple[Number, Number, Number, Number, Number]:
    """From the accurate step tau: the step's length, which is NaN if the series is not finite; the time that it
    reaches; the next unit; how many switches in a row got nowhere; and the status that the orbit ends with, or 0.
    """
    room = (horizon - time) / unit
    tau = without_excursion(code, layout, c, where(room < tau, room, tau), tolerance)
    if layout.switches or layout.relative:
        tau = _relatively_accurate(code, layout, c, tau, tolerance)
    length = inside = until_escape(code, layout, c, tau, bits)
    if layout.switches:
        length, futile = until_switch(code, layout, c, inside, futile, ulp)
    switched = length < inside
    reached = where(length == room, horizon, time + length * unit)
    stuck = (reached == time) * (length < 1) * (time < horizon) * (1 - switched)
    status = where(futile > MOST_FUTILE + layout.switches, SLIDING * c[ONE], c[ZERO])
    if anywhere(stuck):
        status = where(stuck, where(_a_share_vanishes(code, layout, c), ESCAPED * c[ONE], STALLED * c[ONE]), status)
    status = where((inside < tau) * (length == inside), ESCAPED * c[ONE], status)
    # Rounding a switch to a time that a number can hold would carry the state past it.
    length = where(switched, length, (reached - time) / unit)
    unit = where(switched, unit * inside, where(reached > time, reached - time, unit * GROWTH))
    return length, reached, unit, futile, status


@portable
def why_not_finite(code: Code, layout: Layout, c: Memory, futile: Number) -> Number:
    """Amid switches that get nowhere, the branches need not be those of any state."""
    status = where(futile > 0, SLIDING * c[ONE], NOT_FINITE * c[ONE])
    for kind, first, stop, width in records(code, layout.field):
        for i in every(first, stop if kind == FRICTION else first, width):
            v, t, w = c[code[i + 2]], c[code[i + 3]], c[code[i + 4]]
            status = where((t == 0) * where(w < 0, abs(v) > 0, w > 0), NOT_AT_REST * c[ONE], status)
    return status


@portable
def accurate_step(
    code: Code,
    layout: Layout,
    c: Memory,
    unit: Number,
    horizon: Number,
    first_step: Number,
    tolerance: Operand,
    ulp: Operand,
) -> Number:
    """The step whose truncation error is the tolerance, or NaN if the series is not finite.

    The error is absolute, because a score's error is its share's relative error, however large the score. An error in a
    higher derivative is weighed by what it does to the variable over half the horizon.
    """
    # From rest only every n-th coefficient is non-zero, and every 2n-th if the start is also symmetric. A user's
    # equations may be of any order, though they are written as first-order ones.
    degree, usual = layout.degree, layout.order + 1
    window = max(usual, 2 * layout.order, layout.relative * degree // 2) if anywhere(first_step) else usual
    sizes = layout.scratch
    for j in range(window):
        c[sizes + j] = c[ZERO]
    values = c[ZERO]
    for kind, first, stop, width in records(code, layout.variables):
        # Errors are those of the coefficient n - 1, in which the coefficient k + n counts (k + n)!/(k! (n - 1)!) times.
        order, allowed, last_multiple = width - 1, tolerance * c[ONE], 1.0 * degree
        for r in range(1, order):
            allowed *= 2 * unit / horizon
            last_multiple *= (degree + r) / r
        for i in every(first, stop, width):
            y = code[i]
            rounding = ulp * (abs(c[y + order - 1]) + order * abs(c[y + order]))
            values += rounding
            weight = last_multiple / (tolerance * (c[y] + abs(c[y + 1])) if kind == DISTANCE else allowed + rounding)
            for j in range(window):
                k = degree - 1 - j
                error, before = abs(c[y + order + k]), c[sizes + j]
                if stop - first > _SUMMED * width:
                    error *= _SUMMED * weight
                    c[sizes + j] = fma(error, 0, maximum(error, before))  # a NaN stays
                else:
                    c[sizes + j] = fma(error, weight, before)
                weight *= k / (k + order)
    # Where shares barely affect the field, their series must still converge, or its rounding errors would not be small.
    for kind, first, stop, width in records(code, layout.guarded):
        for i in every(first, stop if kind in (SOFTMAX, LOGISTIC) else first, width):
            for j in range(window):
                c[sizes + j] = fma(abs(c[code[i] + degree - 1 - j]), 1e6, c[sizes + j])
        # So must a logarithm's. Nothing else shows where its operand touches 0: sqrt(z^2) has the series of z.
        for i in every(first, stop if kind == LOG and width == 2 else first, width):
            for j in range(window):
                term = abs(c[code[i] + degree - 1 - j])
                c[sizes + j] = fma(where(c[code[i + 1]] > 0, term, c[ZERO]), 1e6, c[sizes + j])
        # The logarithm, and so a power, of something that is leaving 0 has no series, though its exponential would.
        for i in every(first, stop if kind == LOG else first, width):
            a, motion = code[i + 1], c[ZERO]
            for j in range(1, degree if anywhere(c[a] == 0) else 1):
                motion += abs(c[a + j])
            values += where((c[a] == 0) * (motion > 0), c[code[i]], c[ZERO])
    inverse_radius, check, seen = c[ZERO] - 1000, 0 * values, c[ZERO]
    for j in range(window):
        power = degree - j
        estimate = rough_log(c[sizes + j] * c[power] * tolerance) * c[power]
        inverse_radius = maximum(inverse_radius, estimate if j < usual else where(first_step, estimate, inverse_radius))
        check += 0 * c[sizes + j] if j < usual else c[ZERO]
        seen += c[sizes + j]
    tau = exp(rough_log(tolerance * c[ONE]) * c[degree] - inverse_radius)
    tau = where(tau > GROWTH, GROWTH * c[ONE], tau)
    if layout.relative:  # a series that shows nothing, as that of t^30 does at 0, shows more a little later
        tau = where(first_step * (seen == 0), 1e-3 / maximum(unit, c[ONE]), _converging(code, layout, c, tau))
    return tau + check


@portable
def _converging(code: Code, layout: Layout, c: Memory, tau: Number) -> Number:
    """Shorten the step until no series ends in terms that still grow, as those of t^100 do, and hide larger ones."""
    rise = c[ONE]
    for _, first, stop, width in records(code, layout.variables):
        for i in every(first, stop, width):
            last = code[i] + layout.degree
            before, end = c[ZERO], fma(abs(c[last]), tau, abs(c[last - 1]))
            for j in range(last - 2, last - 8, -1):
                before, end = fma(before, tau, abs(c[j])), end * tau
            rise = maximum(where(before > 0, end / before, c[ONE]), rise)
    return tau / sqrt(where(rise < 1e6, rise, 1e6 * c[ONE]))


@portable
def _relatively_accurate(code: Code, layout: Layout, c: Memory, tau: Number, tolerance: Operand) -> Number:
    """Shorten the step until the error of each VARIABLE, and of each switch's operand, is small beside its size."""
    for _ in range(20):
        worst, power = c[ZERO], c[ONE]
        for _ in range(layout.degree - 2):
            power *= tau
        for kind, first, stop, width in records(code, layout.variables):
            for i in every(first, stop if kind == VARIABLE else first, width):
                worst = maximum(worst, _tail(c, code[i], layout.degree, tau, c[ZERO]) * power * tau)
        for i in every(layout.kinks, layout.kinks + 2 * layout.switches, 2):
            a = code[i + 1]
            worst = maximum(worst, _tail(c, a, layout.degree - 1, tau, abs(c[a + NOW])) * power / 16)
        excess = worst / tolerance
        if not anywhere(excess > 1):
            break
        tau = where(excess > 1, tau * 0.95 * exp(rough_log(excess) / (1 - layout.degree)), tau)
    return tau


@portable
def _tail(c: Memory, y: int, last: int, tau: Number, floor: Number) -> Number:
    """The last two terms of a series, without their factor tau^(last - 1), over its first half."""
    size = c[ZERO]
    for j in range(last // 2, -1, -1):
        size = fma(size, tau, abs(c[y + j]))
    ratio = (abs(c[y + last - 1]) + abs(c[y + last]) * tau) / (size + floor)
    return where(0 * ratio == 0, ratio, c[ZERO])


@portable
def without_excursion(code: Code, layout: Layout, c: Memory, tau: Number, tolerance: Operand) -> Number:
    """Shorten the step until no negligible share or exponential can grow to matter within it, nor a huge one fall.

    Such a quantity leaves no trace in the error estimate, so a step could pass over its whole rise and fall.
    """
    row, visible = layout.degree + 1, 0 - rough_log(tolerance * c[ONE])
    for kind, first, stop, width in records(code, layout.guarded):
        log_total = rough_log(c[code[first] + 2 * row]) if kind == SOFTMAX else c[ZERO]
        for i in every(first, first if kind == LOG else stop, width):
            rate = code[i] + (3 * row if kind == LOGISTIC else row)  # the derivative of the exponent
            exponent = c[rate] - log_total if kind == SOFTMAX else c[code[i + 1]]
            too_far = (abs(exponent) > visible - 6) * (tau > 0)
            while anywhere(too_far):
                inwards = where(exponent < 0, c[ONE], c[ZERO] - 1)
                square, odd, even = tau * tau, c[ZERO], c[ZERO]
                for j in range(layout.degree - 1, 0, -2):
                    even = fma(even, square, maximum(inwards * one_over(c, j) * c[rate + j], zero(c)))
                    odd = fma(odd, square, maximum(inwards * one_over(c, j - 1) * c[rate + j - 1], zero(c)))
                room = maximum(abs(exponent) - visible - 12, 6 * c[ONE])
                too_far = too_far * (fma(even, tau, odd) * tau > room) * (tau > 1e-30)
                tau = where(too_far, tau * 0.625, tau)
    return tau


@portable
def _a_share_vanishes(code: Code, layout: Layout, c: Memory) -> Number:
    """Where steps have shrunk to nothing: whether a log share still falls within one, as it does at an escape."""
    fall = c[ZERO]
    for kind, first, stop, width in records(code, layout.guarded):
        for i in every(first, stop if kind == SOFTMAX else first, width):
            fall = maximum(0 - c[code[i] + layout.degree + 2], fall)
        for i in every(first, stop if kind == LOGISTIC else first, width):
            x, rise = code[i], c[code[i + 1] + 1]
            fall = maximum(maximum(c[x] * rise, 0 - c[x + layout.degree + 1] * rise), fall)
    return fall > 1e-3
