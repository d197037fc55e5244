"""The one table of NumPy's elementary functions that every arithmetic has.

On an array of objects, NumPy calls the method of the function's name, so each kind of number is given those methods.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

CIRCULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
# NumPy's name: the name in C, mpmath and Arb.
PRIMITIVE = {name: name for name in ("exp", "expm1", "log", "log1p", "sqrt", "cbrt", *CIRCULAR)} | {
    f"arc{name}": f"a{name}" for name in (*CIRCULAR, "tan2")
}
# Each takes first a function that turns a whole number into a number of the same kind.
DERIVED: dict[str, Callable[..., Any]] = {
    "log2": lambda number, a: a.log() / number(2).log(),
    "log10": lambda number, a: a.log() / number(10).log(),
    "exp2": lambda number, a: (a * number(2).log()).exp(),
    "hypot": lambda number, a, b: (a * a + b * b).sqrt(),
}
ELEMENTARY = (*PRIMITIVE, *DERIVED)


class ByExpAndLog:
    """More functions, for a kind of number that has arithmetic, exp, log, sqrt, sin and cos."""

    __slots__ = ()

    def tan(self: Any) -> Any:
        return self.sin() / self.cos()

    def expm1(self: Any) -> Any:
        return self.exp() - 1

    def log1p(self: Any) -> Any:
        return (self + 1).log()

    def sinh(self: Any) -> Any:
        return (self.exp() - (-self).exp()) / 2

    def cosh(self: Any) -> Any:
        return (self.exp() + (-self).exp()) / 2

    def arccosh(self: Any) -> Any:
        return (self + (self - 1).sqrt() * (self + 1).sqrt()).log()

    def arctanh(self: Any) -> Any:
        return ((self + 1).log() - (-self + 1).log()) / 2


def add_derived_functions(kind: type, number: Callable[[Any, int], Any] = lambda like, n: type(like)(n)) -> None:
    for name, formula in DERIVED.items():
        setattr(kind, name, lambda a, *others, formula=formula: formula(lambda n: number(a, n), a, *others))


def at_edge(name: str, *arguments: float) -> float:
    """NumPy's value at a pole, at infinity or outside the domain, where other libraries raise or turn complex.

    It is NaN unless it is exact in every arithmetic.
    """
    with np.errstate(all="ignore"):
        if name == "gamma":
            value = math.inf if arguments[0] in (0, math.inf) else math.nan
        else:
            value = float(getattr(np, name)(*arguments))
    return value if value in (0, 1, -1, math.inf, -math.inf) else math.nan
