"""The primitives that take more than one instruction on float64 lanes.

LLVM would call the C library once per lane for exp and log, which would take a third of the solver's time.
"""

import math
from collections.abc import Callable

from gdcheck.solvers import primitives
from gdcheck.solvers.primitives import fma, where
from gdcheck.solvers.scalars import Number

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(j) for j in range(13, 1, -1))
_ATANH_SERIES = tuple(2 / j for j in range(21, 1, -2))


def floor(a: Number) -> Number:
    raise NotImplementedError  # these three are instructions: see lanes.py


def power_of_two(n: Number) -> Number:
    """2^n for a whole n in [-1022, 1023]."""
    raise NotImplementedError


def binary_log(a: Number) -> Number:
    """For a normal a > 0: log2(a) at powers of two, and linear between them."""
    raise NotImplementedError


def _exp(a: Number) -> Number:
    n = floor(fma(a, 1.4426950408889634, 0.5))
    rest = fma(n, -_LN2_LOW, fma(n, -_LN2_HIGH, a))
    square = rest * rest
    odd, even = fma(square, _EXP_SERIES[0], _EXP_SERIES[2]), fma(square, _EXP_SERIES[1], _EXP_SERIES[3])
    for j in range(4, 12, 2):  # two chains, which the processor runs side by side
        odd, even = fma(odd, square, _EXP_SERIES[j]), fma(even, square, _EXP_SERIES[j + 1])
    series = 1 + fma(square, fma(rest, odd, even), rest)
    return where(a < -708, 0, where(a < 709, series * power_of_two(n), a * math.inf))


def _rough_log(a: Number) -> Number:
    return fma(binary_log(a), _LN2_HIGH, 0.03)


def _log(a: Number) -> Number:
    tiny = a < 1e-290
    scaled = where(tiny, a * 2.0**200, a)
    n = floor(binary_log(scaled * math.sqrt(2)))
    f = fma(scaled, power_of_two(0 - n), -1)
    n = where(tiny, n - 200, n)
    s = f / (2 + f)
    square = s * s
    fourth = square * square
    odd, even = fma(fourth, _ATANH_SERIES[0], _ATANH_SERIES[2]), fma(fourth, _ATANH_SERIES[1], _ATANH_SERIES[3])
    for j in range(4, 10, 2):
        odd, even = fma(odd, fourth, _ATANH_SERIES[j]), fma(even, fourth, _ATANH_SERIES[j + 1])
    series = fma(square, odd, even)
    result = fma(n, _LN2_HIGH, f - fma(s, f - series * square, n * -_LN2_LOW))
    return where(a > 0, where(a < 6e307, result, a * math.inf), where(a == 0, a - math.inf, a * math.nan))


ON_LANES: dict[Callable[..., object], Callable[..., object]] = {
    primitives.exp: _exp,
    primitives.log: _log,
    primitives.rough_log: _rough_log,
}
