"""The few operations that the Taylor method needs beyond + - * /, on one MPFR number or Arb ball.

`native/lanes.py` compiles the same names for a vector of float64.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import mul
from typing import Any, TypeVar, cast

import gmpy2

from gdcheck.solvers.program import END, Layout
from gdcheck.solvers.scalars import Memory, Number, Operand

Code = Sequence[int]
Function = TypeVar("Function", bound=Callable[..., object])
PORTABLE: dict[Callable[..., object], bool] = {}  # the functions that numba is to compile, and whether inline


def portable(function: Function) -> Function:
    PORTABLE[function] = False
    return function


def inlined(function: Function) -> Function:
    PORTABLE[function] = True
    return function


def records(code: Code, position: int) -> Iterator[tuple[int, int, int, int]]:
    """For each record of a stream: its kind, where its entries start and stop, and their width."""
    while (kind := code[position]) != END:
        first, width = position + 3, code[position + 2]
        position = first + code[position + 1] * width
        yield kind, first, position, width


def every(first: int, stop: int, stride: int) -> range:
    """A range that compiles without a division."""
    return range(first, stop, stride)


def odd_numbers(c: Memory, stop: int) -> range:
    """A range that stays a loop in unrolled code."""
    return range(1, stop, 2)


def zero(c: Memory) -> Number:
    return c[0]


def one_over(c: Memory, k: int) -> Number:
    """1/k, from the table at the start of the memory."""
    return c[k]


def fma(a: Number, b: Operand, c: Operand) -> Number:
    """In float64 with one rounding, where the processor can."""
    return a * b + c


def multiply(code: Code, layout: Layout, c: Memory, entry: int, stop: int, k: int, absolute: bool) -> None:
    """Slot k of a MATRIX entry's results, or the same with absolute values. See native/matrices.py."""
    raise NotImplementedError("only a program for float64 has matrices")


def convolve(c: Memory, up: int, down: int, count: int) -> tuple[Number, Number]:
    """The sum of c[up + j] c[down - j] over 0 <= j < count, and of c[up + j] c[down + 1 - j] over 1 <= j < count."""
    numbers = cast(list[Number], c)
    rising, falling = numbers[up : up + count], numbers[down : down - count : -1]
    if type(c[0]) is gmpy2.mpfr:  # which need not round, and make a new number, at each term
        return gmpy2.fsum(map(mul, rising, falling)), gmpy2.fsum(map(mul, rising[1:], falling))
    return sum(map(mul, rising, falling), c[0]), sum(map(mul, rising[1:], falling), c[0])


def convolve_pairs(c: Memory, up: int, down: int, pairs: int) -> tuple[Number, Number]:
    """The same for an even count, which is faster in float64."""
    return convolve(c, up, down, 2 * pairs)


def exp(a: Number) -> Number:
    return a.exp() if hasattr(a, "exp") else gmpy2.exp(a)


def log(a: Number) -> Number:
    return a.log() if hasattr(a, "log") else gmpy2.log(a)


def rough_log(a: Number) -> Number:
    """Enough to choose a step. In float64 it is within 0.03 of log a, and finite for every a."""
    return log(a)


def sin(a: Number) -> Number:
    return a.sin() if hasattr(a, "sin") else gmpy2.sin(a)


def cos(a: Number) -> Number:
    return a.cos() if hasattr(a, "cos") else gmpy2.cos(a)


def maximum(a: Number, b: Number) -> Number:
    return a.max(b) if hasattr(a, "max") else a if a > b else b


def where(condition: Operand, a: Operand, b: Operand) -> Number:
    return cast(Number, a if condition else b)


def sqrt(a: Number) -> Number:
    return gmpy2.sqrt(a)


def heaviside(a: Any) -> Number:
    """1 if a is positive, and else 0. Of a ball that leaves this open, a ball around both."""
    number = type(a)
    return number(1) if a > 0 else number(0).union(1) if hasattr(a, "union") and not a <= 0 else number(0)


def select(switch: Number, a: Any, b: Number) -> Number:
    return b if switch == 0 else a if switch != 0 else a.union(b)


def is_nan(a: Any) -> Number:
    return a.is_nan()


def anywhere(condition: Number) -> bool:
    return bool(condition)


def flush(a: Number, limit: float) -> Number:
    """In float64, zero if a is smaller than the limit: subnormal numbers have few digits, and are very slow."""
    return a


def never_inline() -> None:
    """A word to the compiler about the calling function: it would take registers from its caller's loops."""
