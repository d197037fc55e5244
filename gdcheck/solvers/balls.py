"""Numbers that are known to lie in an interval, for the object arrays that a claim computes with."""

import operator
from collections.abc import Callable
from numbers import Integral, Rational
from typing import Any

import flint
import numpy as np
from flint import arb, arb_mat

from gdcheck.errors import InputError, Undecided
from gdcheck.maths.elementary import PRIMITIVE, add_derived_functions, at_edge

if not arb(1).neg(exact=True) < 0:  # before 0.9, negation could return its argument
    raise InputError(f"proofs need python-flint 0.9 or later, and this is {flint.__version__}")


def to_arb(value: Any) -> arb:
    """A float stands for exactly the binary fraction that it holds."""
    if isinstance(value, Ball):
        return value.ball
    if isinstance(value, Integral | np.bool_):
        return arb(int(value))
    if isinstance(value, Rational):
        return arb(int(value.numerator)) / int(value.denominator)
    if isinstance(value, float | np.float32):
        return arb(float(value))
    if isinstance(value, arb) or hasattr(value, "_mpf_"):
        return arb(value)
    raise TypeError(f"{type(value).__name__} is not a real number")


def _binary(operation: Callable[["Ball", "Ball"], Any], reflected: bool = False) -> Callable[["Ball", Any], Any]:
    def method(self: "Ball", other: Any) -> Any:
        try:
            other = other if isinstance(other, Ball) else Ball(other)
        except TypeError:  # an array, or a traced term, takes over
            return NotImplemented
        return operation(other, self) if reflected else operation(self, other)

    return method


def _comparison(holds: Callable[[arb, arb], bool], fails: Callable[[arb, arb], bool]) -> Any:
    """Arb's own comparisons say False both for "no" and for "cannot tell"."""

    def compare(a: "Ball", b: "Ball") -> bool:
        if holds(a.ball, b.ball) or fails(a.ball, b.ball):
            return holds(a.ball, b.ball)
        raise Undecided(f"the claim compares {a.enclosure(6)} with {b.enclosure(6)}, which the intervals do not settle")

    return _binary(compare)


def _is_edge(x: arb) -> bool:
    return x.is_exact() and (not x.is_finite() or x.is_zero() or abs(x) == 1)


def _total(name: str, value: arb, *arguments: arb) -> arb:
    """Arb has no value at a pole or at infinity, where NumPy may have an exact one."""
    if any(x.is_nan() for x in arguments) or (name in ("sin", "cos") and not arguments[0].is_finite()):
        return arb.nan()
    if value.is_finite():
        return value
    alike = [float(x) if _is_edge(x) else _between_edges(x) for x in arguments]
    return arb(at_edge(name, *alike)) if any(map(_is_edge, arguments)) and None not in alike else arb.nan()


def _between_edges(x: arb) -> Any:
    if x.is_integer() and abs(x) < 2**53:
        return float(x)
    sides = (x > 1, 1.5), (0 < x < 1, 0.75), (-1 < x < 0, -0.75), (x < -1, -1.5)
    return next((alike for holds, alike in sides if holds), None)


def _function(name: str, own_name: str) -> Callable[["Ball"], "Ball"]:
    return lambda a: a if a.ball.is_nan() else Ball(_total(name, getattr(a.ball, own_name)(), a.ball))


def _add(a: "Ball", b: "Ball") -> "Ball":
    return Ball(a.ball + b.ball, a.nonnegative and b.nonnegative)


def _subtract(a: "Ball", b: "Ball") -> "Ball":
    return Ball(0 if a is b and a.ball.is_finite() else a.ball - b.ball)


def _multiply(a: "Ball", b: "Ball") -> "Ball":
    return Ball(a.ball * b.ball, a is b or (a.nonnegative and b.nonnegative))


def _divide(a: "Ball", b: "Ball") -> "Ball":
    quotient = a.ball / b.ball  # over 0 it stays undefined: nothing is proved from the sign of a zero
    quotient = quotient if b.ball.is_zero() else _total("divide", quotient, a.ball, b.ball)
    return Ball(quotient, a.nonnegative and b.nonnegative)


def _power(base: "Ball", exponent: "Ball") -> "Ball":
    x, e = base.ball, exponent.ball
    if x.is_nan() or e.is_nan() or (x.is_zero() and e < 0):
        return Ball(arb.nan())
    if (x.is_zero() and not e.contains(0)) or any(y.is_exact() and not y.is_finite() for y in (x, e)):
        # Whether a wide exponent is odd is not known.
        return Ball(_total("power", arb.nan(), x, e) if e.is_exact() or x >= 0 or 0 < abs(e) < 1 else arb.nan())
    if e.is_integer() and abs(e) <= 1024:  # Arb's own power is NaN where the base may be 0
        n, product = int(float(e)), arb(1)
        for _ in range(abs(n)):
            product *= x
        return Ball(product if n >= 0 else 1 / product, base.nonnegative or n % 2 == 0)
    if base.nonnegative and e > 0 and not x > 0:
        return Ball((x.upper() ** e).union(0) if x.upper() > 0 else 0, True)
    return Ball(x**e)


class Ball:
    """One real number, or an infinity, somewhere in an Arb ball. NaN stands for a value that may not be defined.

    A comparison that the ball does not settle raises Undecided. Rounding it to a float raises TypeError.
    """

    __slots__ = ("ball", "nonnegative")

    def __init__(self, value: Any, nonnegative: bool = False) -> None:
        self.ball: arb = value if type(value) is arb else to_arb(value)
        # The ball of a sum of squares may reach below 0. Remembering that the number does not gives it a square root.
        self.nonnegative: bool = (nonnegative and not self.ball.is_nan()) or self.ball >= 0

    __add__ = __radd__ = _binary(_add)
    __mul__ = __rmul__ = _binary(_multiply)
    __sub__, __rsub__ = _binary(_subtract), _binary(_subtract, reflected=True)
    __truediv__, __rtruediv__ = _binary(_divide), _binary(_divide, reflected=True)
    __pow__, __rpow__ = _binary(_power), _binary(_power, reflected=True)
    __lt__, __le__ = _comparison(operator.lt, operator.ge), _comparison(operator.le, operator.gt)
    __gt__, __ge__ = _comparison(operator.gt, operator.le), _comparison(operator.ge, operator.lt)
    __eq__, __ne__ = _comparison(operator.eq, operator.ne), _comparison(operator.ne, operator.eq)

    # Some of the methods that NumPy's functions and gdcheck.maths look for. The others are added below.
    def exp(self) -> "Ball":
        return Ball(self.ball.exp(), True)

    def sqrt(self) -> "Ball":
        return self ** (Ball(1) / 2) if self.ball.contains(0) else _function("sqrt", "sqrt")(self)

    def cbrt(self) -> "Ball":
        size = abs(self) ** (Ball(1) / 3)
        return size if self.nonnegative else -size if self.ball < 0 else Ball(size.ball.union(-size.ball))

    def arctan2(self, x: Any) -> "Ball":
        return Ball(_total("arctan2", arb.atan2(self.ball, to_arb(x)), self.ball, to_arb(x)))

    def hyp1f1(self, a: Any, b: Any) -> "Ball":
        return self.exp() if self.is_infinite else Ball(self.ball.hypgeom_1f1(to_arb(a), to_arb(b)))

    def lower_gamma(self, a: Any) -> "Ball":
        if not (self.nonnegative and to_arb(a) > 0 and to_arb(a).is_finite()):
            return Ball(arb.pos_inf() if to_arb(a).is_zero() and self.ball > 0 else arb.nan())
        return Ball(to_arb(a).gamma() if self.is_infinite else self.ball.gamma_lower(to_arb(a)))

    def larger(self, other: "Ball") -> "Ball":
        if self.ball >= other.ball or other.ball >= self.ball:
            return self if self.ball >= other.ball else other
        return Ball(self.ball.max(other.ball), self.nonnegative or other.nonnegative)

    @staticmethod
    def det(rows: list[list[Any]]) -> "Ball":
        return Ball(arb_mat([[to_arb(entry) for entry in row] for row in rows]).det())

    def __neg__(self) -> "Ball":
        return Ball(self.ball.neg(exact=True))

    def __pos__(self) -> "Ball":
        return self

    def __abs__(self) -> "Ball":
        return Ball(abs(self.ball), True)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def approximately(self) -> float:
        return float(self.ball)

    def __float__(self) -> float:
        if self.ball == float(self.ball):
            return float(self.ball)
        raise TypeError("an interval cannot be rounded to a float")

    @property
    def is_infinite(self) -> bool:
        return bool(abs(self.ball) == arb.pos_inf())

    def enclosure(self, digits: int = 20) -> str:
        """A decimal interval that contains the ball."""
        return str(float(self)) if self.is_infinite else self.ball.str(digits)

    __repr__ = enclosure


for _name, _own_name in (PRIMITIVE | {"gamma": "gamma"}).items():
    if not hasattr(Ball, _name):
        setattr(Ball, _name, _function(_name, _own_name))
add_derived_functions(Ball)
