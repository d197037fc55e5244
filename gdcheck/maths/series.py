"""Power series in time, over arrays of any arithmetic. A coefficient is computed only when it is asked for."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from gdcheck import maths
from gdcheck.errors import InputError
from gdcheck.maths import Array
from gdcheck.maths.dual import is_container
from gdcheck.maths.symbolic import Symbolic

Coefficient = Array | None  # it ends in the axes (time, case); None is known to be 0


class Expansion(NamedTuple):
    lift: Callable[[Any], Array]  # a constant, as an array that ends in the axes (time, case)
    order: int  # a tie in a comparison is broken by the coefficients up to this one


class Series(Symbolic):
    """`rule(j)` is the coefficient of t^j, for t >= 0. At a kink, that is the branch which is taken next."""

    def __init__(self, expansion: Expansion, shape: tuple[int, ...], rule: Callable[[int], Coefficient]) -> None:
        self.expansion, self.shape, self._rule = expansion, shape, rule
        self._known: list[Coefficient] = []
        self.logarithm: Series | None = None  # of a softmax
        self._square: Series | None = None

    def at(self, j: int) -> Coefficient:
        while len(self._known) <= j:
            found = self._rule(len(self._known))
            if found is not None and found.shape[:-2] != self.shape:
                found = np.broadcast_to(found, self.shape + found.shape[-2:], subok=True)
            self._known.append(found)
        return self._known[j]

    def dense(self, j: int = 0) -> Array:
        found = self.at(j)
        return self.expansion.lift(np.zeros((*self.shape, 1, 1))) if found is None else found

    def _with(self, rule: Callable[[int], Coefficient], *others: "Series") -> "Series":
        return Series(_longest(self, *others), _broadcast(self.shape, *[other.shape for other in others]), rule)

    def coerce(self, other: Any) -> "Series":
        if isinstance(other, Series):
            return other
        if not is_container(other):
            value = self.expansion.lift(other)
            return Series(self.expansion, value.shape[:-2], lambda j: None if j else value)
        entries = [self.coerce(entry) for entry in other]

        def stacked(j: int) -> Coefficient:
            return None if all(e.at(j) is None for e in entries) else maths.stack([e.dense(j) for e in entries])

        shape = (len(entries), *np.broadcast_shapes(*(entry.shape for entry in entries)))
        return Series(_longest(self, *entries), shape, stacked)

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> "Series":
        places = np.asarray(move(np.arange(self.size).reshape(self.shape)))

        def moved(j: int) -> Coefficient:
            found = self.at(j)
            return None if found is None else found.reshape(self.size, *found.shape[-2:])[places]

        return Series(self.expansion, places.shape, moved)

    def plus(self, other: "Series", sign: int) -> "Series":
        return self._with(lambda j: (_sum if sign > 0 else _difference)(self.at(j), other.at(j)), other)

    def times(self, other: "Series") -> "Series":
        return self._with(lambda j: _sum(*_products(self, other, j, range(j + 1))), other)

    def dot_along_first_axis(self, other: "Series") -> "Series":
        def contract(a: Array, b: Array) -> Array:
            is_aligned = a.ndim == b.ndim and len(a) == len(b)
            return maths.dot(a, b) if is_aligned else maths.dot(*np.broadcast_arrays(a, b, subok=True))

        shape = _broadcast(self.shape, other.shape)[1:]
        return Series(_longest(self, other), shape, lambda j: _sum(*_products(self, other, j, range(j + 1), contract)))

    def over(self, other: "Series") -> "Series":
        def rule(j: int) -> Coefficient:
            if (divisor := other.at(0)) is None:
                raise InputError("solve.rate: it is taken at time 0, and cannot divide by t; write r / (t + 1)")
            rest = _difference(self.at(j), _sum(*_products(other, quotient, j, range(1, j + 1))))
            return None if rest is None else rest / divisor

        quotient = self._with(rule, other)
        return quotient

    def _function(self, value: Callable[[Array], Array], slope: Callable[["Series"], "Series"]) -> "Series":
        """f(self), from f itself and from f' as a function of the result."""
        factor = functools.cache(lambda: slope(result))
        result = self._with(lambda j: _integral(self, factor(), j) if j else value(self.dense()))
        return result

    def exp(self) -> "Series":
        return self._function(np.exp, lambda value: value)

    def expm1(self) -> "Series":
        return self._function(np.expm1, lambda _: self.exp())

    def log(self) -> "Series":
        return self._function(np.log, lambda _: self.coerce(1) / self) if self.logarithm is None else self.logarithm

    def log1p(self) -> "Series":
        return self._function(np.log1p, lambda _: self.coerce(1) / (self + 1))

    def sqrt(self) -> "Series":
        root = self._function(np.sqrt, lambda value: value.coerce(1) / (value * 2))
        root._square = self
        return root

    def __pow__(self, exponent: Any) -> Any:
        """The square of a norm has a rate at rest, where the norm has none."""
        is_square = self._square is not None and isinstance(exponent, int) and exponent == 2
        return self._square if is_square else super().__pow__(exponent)

    def sin(self) -> "Series":
        return self._function(np.sin, lambda _: self.cos())

    def cos(self) -> "Series":
        return self._function(np.cos, lambda _: -self.sin())

    def tanh(self) -> "Series":
        return self._function(np.tanh, lambda value: value.coerce(1) - value * value)

    def softmax(self) -> "Series":
        """Through (log x)' = s' - x . s', which divides by nothing."""

        def log_share(j: int) -> Coefficient:
            if j == 0:
                return self.dense() - maths.logsumexp(self.dense())
            mean = _integral(self, shares, j)
            return None if mean is None else self.dense(j) - mean.sum(axis=0)

        logarithm = self._with(log_share)
        shares = self._with(lambda j: _integral(logarithm, shares, j) if j else np.exp(logarithm.dense()))
        shares.logarithm = logarithm
        return shares

    def _is_positive(self) -> Array:
        positive, tied = self.dense() > 0, self.dense() == 0
        for j in range(1, self.expansion.order + 1):
            if (tied.dtype != bool or tied.any()) and (coefficient := self.at(j)) is not None:
                positive, tied = positive | (tied & (coefficient > 0)), tied & (coefficient == 0)
        return positive

    def heaviside(self) -> "Series":
        lift = self.expansion.lift
        return self._with(lambda j: None if j else maths.where(self._is_positive(), lift(1), lift(0)))

    def select(self, chosen: "Series", otherwise: "Series") -> "Series":
        def rule(j: int) -> Coefficient:
            if chosen.at(j) is None and otherwise.at(j) is None:
                return None
            return maths.where(self.dense() > 0, chosen.dense(j), otherwise.dense(j))

        return self._with(rule, chosen, otherwise)

    def maximum(self, other: "Series") -> "Series":
        later = (self > other).select(self, other)._rule
        return self._with(lambda j: later(j) if j else maths.maximum(self.dense(), other.dense()), other)

    def __abs__(self) -> "Series":
        return self.maximum(-self)


_broadcast = functools.lru_cache(1024)(np.broadcast_shapes)
_ORDER = operator.attrgetter("expansion.order")


def _longest(*operands: Series) -> Expansion:
    return max(operands, key=_ORDER).expansion


def _sum(*terms: Coefficient) -> Coefficient:
    present = [term for term in terms if term is not None]
    return functools.reduce(operator.add, present) if present else None


def _difference(a: Coefficient, b: Coefficient) -> Coefficient:
    return a if b is None else -b if a is None else a - b


def _products(
    a: Series, b: Series, j: int, indices: Iterable[int], multiply: Callable[[Array, Array], Array] = operator.mul
) -> list[Coefficient]:
    """a_i b_(j-i), for each index i."""
    return [None if (p := a.at(i)) is None or (q := b.at(j - i)) is None else multiply(p, q) for i in indices]


def _integral(a: Series, b: Series, j: int) -> Coefficient:
    """Coefficient j of the integral of a' b."""
    *earlier, last = _products(a, b, j, range(1, j + 1))
    return _sum(*(term * i / j for i, term in enumerate(earlier, 1) if term is not None), last)
