"""Where a step must end early: at a kink or at an escape.

A SWITCH keeps its branch over a step, so that the field is smooth there, and the step ends where the switch's operand
first gets to the other side of 0. An operand that is within rounding of 0 is on neither side. Its switch keeps the
branch that it has until the operand's series leaves that band, which settles ties and lets an orbit rest on a kink.
"""

from gdcheck.solvers.primitives import (
    Code,
    anywhere,
    every,
    fma,
    heaviside,
    maximum,
    multiply,
    portable,
    records,
    select,
    sqrt,
    where,
    zero,
)
from gdcheck.solvers.program import (
    CENTRE,
    DISTANCE,
    EXCESS,
    EXP,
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
    Layout,
)
from gdcheck.solvers.recurrences import BAND, BRANCH, UNSETTLED, mean_in_play
from gdcheck.solvers.scalars import Memory, Number, Operand
from gdcheck.solvers.taylor import first_terms

MOST_FUTILE = 60  # switches in a row that get nowhere, beyond one for each switch, after which the orbit is sliding
_TIE_BREAKS = 8  # of those, how many may stay at the very same time
_CLEARLY = 1e6  # a ratio that rounding does not explain


@portable
def measure_rounding(code: Code, layout: Layout, c: Memory) -> None:
    """Put in each row's slot NOW its value's rounding error, in ulps of 1. A variable has its size there already.

    A sum inherits only the largest error of its terms. Their errors often cancel, as in a + max(b - a, 0), and adding
    them up would double the estimate with each link of a chain of those.
    """
    row = layout.degree + 1
    for kind, first, stop, width in records(code, layout.field):
        if kind == MATRIX:
            multiply(code, layout, c, first, stop, NOW, True)
            continue
        common = mean_in_play(code, c, first, stop, NOW, True) if kind == EXCESS else zero(c)
        for i in every(first, stop, width):
            y, a = code[i], code[i + 1]
            size, inherited = abs(c[y]), zero(c) if kind in (LINEAR, PRODUCT) else abs(c[a + NOW])
            if kind in (LINEAR, PRODUCT):
                size = abs(c[a])
                for j in every(i + 2, i + width, 2):
                    left, right = code[j], code[j + 1]
                    error = abs(c[left] * c[right + NOW])
                    if kind == PRODUCT:
                        error += abs(c[left + NOW] * c[right])
                    size, inherited = size + abs(c[left] * c[right]), maximum(error, inherited)
                size = maximum(inherited, size)
            elif kind in (EXCESS, CENTRE):
                size += inherited + common
            elif kind == QUOTIENT:
                size = (inherited + size * abs(c[code[i + 2] + NOW])) / abs(c[code[i + 2]])
            elif kind == LOG:
                size += inherited / c[a]
            elif kind == LOG_SHARE:
                size += c[a + row + NOW]
            elif kind == SINE:
                size, c[y + row + NOW] = size + inherited, 1 + inherited
            elif kind in (SELECT, LARGER):
                size = select(c[a], c[code[i + 2] + NOW], c[code[i + 3] + NOW])
            elif kind in (EXP, SOFTMAX, LOGISTIC):
                size = where(size > 0, size * (1 + inherited), size)
                if kind == SOFTMAX:
                    c[y + row + NOW] = 1 + inherited
                elif kind == LOGISTIC:
                    c[y + row + NOW] = where(c[y + row] > 0, c[y + row] * (1 + inherited), zero(c))
            c[y + NOW] = size


@portable
def settle_ties(code: Code, layout: Layout, c: Memory, time: Number, ulp: Operand) -> None:
    """Evaluate a map again with each operand that is within rounding of 0 taken for 0.

    Maps such as fictitious play meet exact ties all the time, and rounding would break each at random.
    """
    measure_rounding(code, layout, c)
    noise, changed = (16 + 4 * sqrt(time)) * ulp, zero(c)
    for i in every(layout.kinks, layout.kinks + 2 * layout.switches, 2):
        y, a = code[i], code[i + 1]
        c[y + layout.degree + 1 + BAND] = band = noise * abs(c[a + NOW])
        changed += abs(c[y] - where(abs(c[a]) < band, zero(c), heaviside(c[a])))
    if anywhere(changed):
        first_terms(code, layout, c, c[ONE])


@portable
def until_switch(
    code: Code, layout: Layout, c: Memory, tau: Number, futile: Number, ulp: Operand
) -> tuple[Number, Number]:
    """Cut the step at the first switch, and set the next step's branches. `futile` counts switches that got nowhere."""
    last, row, whole, tied = layout.degree - 1, layout.degree + 1, tau, zero(c)
    for i in every(layout.kinks, layout.kinks + 2 * layout.switches, 2):
        a, side = code[i + 1], 2 * c[code[i]] - 1
        travel = _travel(c, a, last, whole)
        c[code[i] + row + BRANCH] = noise = 16 * ulp * (abs(c[a + NOW]) + ulp * travel)  # kept for below
        clearance = maximum(side * c[a], zero(c)) + noise
        if anywhere(clearance < travel):
            crossing = _first_fall(c, a, last, side, clearance, noise / 2, tau, ulp)
            within_band = _travel(c, a, last, crossing) < 4 * noise + 2 * c[code[i] + row + BAND]
            tied = where(crossing < tau, within_band * c[ONE], tied)
            tau = crossing
        stale = c[code[i]] * _is_tie(c, code[i] + row, a, travel, noise, futile)
        tau, tied = where(stale, zero(c), tau), where(stale, c[ONE], tied)
    stays = tied * (futile < _TIE_BREAKS)
    soon = where(_CLEARLY * tau < whole, 1e3 * tau, tau)  # ties that break by then do so at once, in no order
    in_vain = stays + tied * (tau < 1e-4 * whole)
    for i in every(layout.kinks, layout.kinks + 2 * layout.switches, 2):
        y, a = code[i], code[i + 1]
        side, noise, value, size = 2 * c[y] - 1, c[y + row + BRANCH], c[a + last], abs(c[a + last]) / (16 * ulp)
        then = where(stays * (abs(c[a]) < 2 * noise), soon, tau)
        for j in range(last - 1, -1, -1):
            value, size = fma(value, then, c[a + j]), fma(size, tau, abs(c[a + j]))
        crossed = side * value < 0 - maximum(0 - side * c[a], zero(c)) - noise / 4
        band = maximum(tied * c[y + row + BAND], 2 * noise + 16 * ulp * size)  # the last term counts in full
        near = abs(c[a]) <= 2 * noise + c[y + row + BAND]
        travel = _travel(c, a, last, whole) if anywhere(near + crossed) else zero(c)
        is_tie = near * _is_tie(c, y + row, a, travel, noise, futile)
        c[y + row + BRANCH] = where(is_tie, zero(c), where(crossed, 1 - c[y], c[y]))
        unsettled = where(crossed * (travel > _CLEARLY * noise) + in_vain * c[y + row + UNSETTLED], c[ONE], zero(c))
        c[y + row + UNSETTLED] = where(tau == tau, unsettled, c[y + row + UNSETTLED])
        c[y + row + BAND] = where(0 * band == 0, band, where(tau == tau, zero(c), c[y + row + BAND]))
    futile = where(in_vain, futile + 1, where(tau == tau, zero(c), futile))
    return where(stays, zero(c), tau), futile


@portable
def _is_tie(c: Memory, notes: int, a: int, travel: Number, noise: Number, futile: Number) -> Number:
    """Whether an operand counts as 0, so that its switch is off: if it is exactly 0 over the step, if it starts the
    orbit within rounding of 0, or if another branch stops it as it crosses. One that decays to 0 keeps its side.
    """
    unsettled = c[notes + UNSETTLED]
    reach = abs(c[a]) + where(unsettled > 1, zero(c), travel)
    return (abs(c[a]) + travel == 0) + (unsettled > 0) * (futile < _TIE_BREAKS) * (reach < 2 * noise)


@portable
def _travel(c: Memory, a: int, last: int, tau: Number) -> Number:
    """A bound on how far a series moves within the step."""
    total = zero(c)
    for j in range(last, 0, -1):
        total = fma(total, tau, abs(c[a + j]))
    return total * tau


@portable
def _first_fall(
    c: Memory, a: int, last: int, side: Number, height: Number, near: Number, tau: Number, ulp: Operand
) -> Number:
    """The first time at which q = height + side (a - a(0)) is `near` 0, or tau if it stays above.

    Each advance is to the root of a parabola that lies below q, so none can pass over a dip, however brief.
    """
    fall, away = zero(c), 0 - side
    for j in range(last, 0, -1):
        fall = fma(fall, tau, maximum(away * c[a + j], zero(c)))
    searching = (height < fall * tau) * (height > 0) * (0 * fall == 0)
    at, reach = where(searching, zero(c), tau), tau
    for _ in range(200):
        if not anywhere(searching):
            break
        value, slope, upward, downward, ahead = zero(c), zero(c), zero(c), zero(c), at + reach
        for j in range(last, 0, -1):
            term = side * c[a + j]
            slope, value = fma(slope, at, value), fma(value, at, term)
            if j > 1:
                curving = term * (j * (j - 1))
                rising = maximum(curving, zero(c))
                upward, downward = fma(upward, at, rising), fma(downward, ahead, rising - curving)
        slope, value, bend = slope * at + value, value * at + height, maximum(downward - upward, zero(c))
        searching = searching * (value > near - 4 * ulp * at * where(slope < 0, slope, zero(c)))
        slope, bend = slope / value, bend / value  # or the squares of tiny operands would underflow
        root = sqrt(slope * slope + 2 * bend)
        advance = where(slope < 0, 2 / (root - slope), (root + slope) / bend)
        short = advance < reach
        advance, reach = where(short, advance, reach), where(short, sqrt(advance * reach), 4 * reach)
        at = where(searching, where(at + advance < tau, at + advance, tau), at)
        searching, reach = searching * (at < tau), where(reach < tau - at, reach, tau - at)
    return at


@portable
def until_escape(code: Code, layout: Layout, c: Memory, tau: Number, bits: int) -> Number:
    """Cut the step where a distance first reaches 0."""
    for kind, first, stop, width in records(code, layout.variables):
        for i in every(first, stop if kind == DISTANCE else first, width):
            crosses = _polynomial(c, code[i], layout.degree, tau) < 0
            if anywhere(crosses):
                inside, outside = zero(c), tau
                for _ in range(bits):
                    middle = (inside + outside) * 0.5
                    ahead = _polynomial(c, code[i], layout.degree, middle) > 0
                    inside, outside = where(ahead, middle, inside), where(ahead, outside, middle)
                tau = where(crosses, inside, tau)
    return tau


@portable
def _polynomial(c: Memory, address: int, degree: int, tau: Number) -> Number:
    value = c[address + degree]
    for j in range(degree - 1, -1, -1):
        value = fma(value, tau, c[address + j])
    return value
