"""The arithmetic of indeterminates: quotients of polynomials, and comparisons between them."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from numbers import Rational
from typing import Any, NoReturn

import numpy as np
from flint import fmpq

from gdcheck.certificates.ring import NotAlgebraic, Polynomial, TooLarge
from gdcheck.errors import Undecided
from gdcheck.maths.elementary import ByExpAndLog, add_derived_functions

BRANCH: ContextVar[Any] = ContextVar("branch")  # the Branch that was entered, a class that builds on this module
MOST_POWER = 64


class Split(BaseException):
    """The claim's course depends on whether this polynomial is positive."""

    def __init__(self, polynomial: Polynomial) -> None:
        self.polynomial = polynomial


def _binary(operation: Callable[["Number", "Number"], Any], reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if not isinstance(other, Number | Condition | Rational | float | np.floating | np.bool_):
            return NotImplemented  # an array, or a series, takes over
        if isinstance(self, Condition) and isinstance(other, Condition | bool | np.bool_) and operation is _add:
            raise NotAlgebraic("it adds two masks, which NumPy reads as `|` in some places and as a count in others")
        a, b = (Number(other), Number(self)) if reflected else (Number(self), Number(other))
        return operation(a, b)

    return method


def _defined(operation: Callable[..., "Number"]) -> Callable[..., "Number"]:
    """What is undefined stays so, like a NaN."""

    @functools.wraps(operation)
    def guarded(*operands: Any) -> "Number":
        for operand in operands:
            if isinstance(operand, Number) and operand.trouble:
                return operand
        return operation(*operands)

    return guarded


@_defined
def _add(a: "Number", b: "Number", sign: int = 1) -> "Number":
    top, other, below = a.top, b.top, a.below
    if below != b.below:
        branch, below = BRANCH.get(), a.below | b.below
        top, other = (branch.ring.product(n.top, branch.denominator(below - n.below)) for n in (a, b))
    return Number.of(top + other, below, ("+", a, b)) if sign > 0 else Number.of(top - other, below)


@_defined
def _multiply(a: "Number", b: "Number") -> "Number":
    return Number.of(BRANCH.get().ring.product(a.top, b.top), a.below + b.below if b.below else a.below, ("*", a, b))


@_defined
def _divide(a: "Number", b: "Number") -> "Number":
    return a * BRANCH.get().inverse(b)


def _power(base: "Number", exponent: "Number") -> "Number":
    if (value := exponent.constant()) == 0:
        return Number(1)
    if value is None or value.q > MOST_POWER:
        return (base.log() * exponent).exp()
    if abs(value.p) > MOST_POWER:
        raise TooLarge("a power is too high")
    base, n = base if value.q == 1 else _function("root")(base, int(value.q)), abs(int(value.p))
    half = base ** (n // 2) if n > 3 else base
    result = base if n == 1 else half * half * base if n % 2 else half * half
    return result if value > 0 else 1 / result


def _function(name: str) -> Callable[..., "Number"]:
    return _defined(lambda *operands: getattr(BRANCH.get().functions, name)(*operands))


def _comparison(relation: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    return _binary(lambda a, b: Condition(relation, a - b), reflected)


class Number(ByExpAndLog):
    """`top` over a product of polynomials that are known to be positive, so its sign is that of `top`.

    One that may not be defined has no `top`, but a `trouble`.
    """

    __slots__ = ("below", "origin", "pivot", "top", "trouble")
    top: Polynomial
    below: Counter[int]  # the power of each of the branch's positive polynomials
    origin: tuple[Any, ...]  # how the claim wrote it, which may show its sign
    trouble: str | None
    pivot: Polynomial | None  # whose sign would settle its own, or whether it is defined

    def __new__(cls, value: Any) -> "Number":
        if isinstance(value, Number):
            return value
        if isinstance(value, Condition):
            return BRANCH.get().functions.indicator(value)
        if not isinstance(value, Rational | float | np.floating | np.bool_):
            raise NotAlgebraic(f"it computes with a {type(value).__name__} of its own")
        if isinstance(value, float | np.floating):  # exactly the binary fraction that it holds
            if not math.isfinite(value):
                return cls.undefined("it computes with a number that is not finite")
            return cls.of(BRANCH.get().ring.one * fmpq(*value.as_integer_ratio()))
        ratio = (int(value), 1) if isinstance(value, np.bool_) else (int(value.numerator), int(value.denominator))
        return cls.of(BRANCH.get().ring.one * fmpq(*ratio))

    @classmethod
    def of(cls, top: Polynomial, below: Counter[int] = Counter(), origin: tuple[Any, ...] = ()) -> "Number":  # noqa: B006 (never changed)
        number, branch = object.__new__(cls), BRANCH.get()
        number.top, number.below = branch.cancelled(top, below) if below else (top, below)
        number.origin, number.trouble, number.pivot = () if branch.in_solver else origin, None, number.top
        return number

    @classmethod
    def undefined(cls, trouble: str, pivot: Polynomial | None = None) -> "Number":
        number = object.__new__(cls)
        number.below, number.origin, number.trouble, number.pivot = Counter(), (), trouble, pivot
        return number

    def constant(self) -> fmpq | None:
        if self.trouble:
            return None
        top, below = (self.top, self.below) if self.top.is_constant() else BRANCH.get().canonical(self)
        return top.leading_coefficient() if top.is_constant() and not below else None

    __add__ = __radd__ = _binary(_add)
    __mul__ = __rmul__ = _binary(_multiply)
    __sub__, __rsub__ = (_binary(lambda a, b: _add(a, b, -1), reflected) for reflected in (False, True))
    __truediv__, __rtruediv__ = _binary(_divide), _binary(_divide, True)
    __pow__, __rpow__ = _binary(_power), _binary(_power, True)
    __gt__, __lt__ = _comparison(">"), _comparison(">", True)
    __ge__, __le__ = _comparison(">="), _comparison(">=", True)
    __eq__, __ne__ = _comparison("=="), _comparison("!=")

    def __neg__(self) -> "Number":
        return self * -1

    def __pos__(self) -> "Number":
        return self

    conjugate = __pos__

    # The methods that NumPy's functions and gdcheck.maths look for.
    exp, log, sin, cos, __abs__ = map(_function, ("exp", "log", "sin", "cos", "absolute"))
    larger = _binary(_function("larger"))

    def sqrt(self) -> "Number":
        return self**0.5

    def tanh(self) -> "Number":
        return 1 - 2 / ((2 * self).exp() + 1)

    def hyp1f1(self, _: int, b: int) -> "Number":
        """1F1(1; b; z), as `maths.exprel` asks for it."""
        if self == 0:
            return Number(1)
        return (
            (self.exp() - sum(self**j / math.factorial(j) for j in range(b - 1)))
            / self ** (b - 1)
            * math.factorial(b - 1)
        )

    @staticmethod
    def det(rows: list[list[Any]]) -> "Number":
        minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
        return sum((Number.det(minor) * rows[0][j] * (-1) ** j for j, minor in enumerate(minors)), Number(not rows))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __int__(self) -> int:
        if (value := self.constant()) is not None and value.q == 1:
            return int(value.p)
        if (kink := self.pivot if self.trouble else BRANCH.get().functions.first_kink([self.top])) is not None:
            raise Split(kink)
        return self.__float__()

    def __float__(self) -> NoReturn:
        raise NotAlgebraic("it turns a value into a float, as float(), the math module and SciPy do")

    def approximately(self) -> NoReturn:
        raise Undecided("it chooses a constant from `approximately`, which holds for one case only")


add_derived_functions(Number)


class Condition:
    """A relation between a Number and 0; or `all` or `any` of several conditions."""

    def __init__(self, relation: str, subject: Any) -> None:
        self.relation, self.subject = relation, subject
        if relation == "!=":
            self.relation, self.subject = "any", (Condition(">", subject), Condition(">", -subject))

    @classmethod
    def joined(cls, relation: str, conditions: Iterable[Any]) -> "Condition":
        parts = [part if isinstance(part, Condition) else cls.of(part) for part in conditions]
        return cls(
            relation, tuple(p for part in parts for p in (part.subject if part.relation == relation else [part]))
        )

    @classmethod
    def of(cls, value: Any) -> "Condition":
        if isinstance(value, Condition):
            return value
        return value != 0 if isinstance(value, Number) else cls("all" if value else "any", ())

    def comparisons(self) -> Iterator["Condition"]:
        if self.relation not in ("all", "any"):
            yield self
        else:
            yield from (each for part in self.subject for each in part.comparisons())

    def __and__(self, other: Any) -> "Condition":
        return NotImplemented if isinstance(other, np.ndarray) else Condition.joined("all", [self, other])

    def __or__(self, other: Any) -> "Condition":
        return NotImplemented if isinstance(other, np.ndarray) else Condition.joined("any", [self, other])

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Condition":
        if self.relation in ("all", "any"):
            return Condition("any" if self.relation == "all" else "all", tuple(~part for part in self.subject))
        return (
            Condition("!=", self.subject)
            if self.relation == "=="
            else Condition({">": ">=", ">=": ">"}[self.relation], -self.subject)
        )

    def __bool__(self) -> bool:
        if isinstance(truth := BRANCH.get().truth(self), bool):
            return truth
        if truth.pivot is None:
            raise NotAlgebraic(f"it branches on a value that may not be defined: {truth.trouble}")
        raise Split(truth.pivot)

    def __int__(self) -> int:
        return int(bool(self))

    def select(self, chosen: Any, otherwise: Any) -> Number:
        """`maths.where` looks for this. Only the side that is taken has to be defined."""
        chosen, otherwise = Number(chosen), Number(otherwise)
        if isinstance(truth := BRANCH.get().truth(self), bool):
            return chosen if truth else otherwise
        if trouble := truth.trouble or chosen.trouble or otherwise.trouble:
            return Number.undefined(trouble, truth.pivot)
        return otherwise + Number(self) * (chosen - otherwise)

    def __mul__(self, other: Any) -> Any:
        return self & other if isinstance(other, Condition | bool | np.bool_) else Number.__mul__(self, other)

    __rmul__ = __mul__
    __add__ = __radd__ = Number.__add__
    __sub__, __rsub__, __truediv__ = Number.__sub__, Number.__rsub__, Number.__truediv__
    __eq__, __ne__, __gt__, __ge__, __lt__, __le__ = (
        getattr(Number, f"__{n}__") for n in ("eq", "ne", "gt", "ge", "lt", "le")
    )
