"""What lets an ordinary NumPy expression run on something other than numbers."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths.elementary import ByExpAndLog, add_derived_functions
from gdcheck.maths.numpy_functions import NumpyOperand

Axis = int | tuple[int, ...] | None


if TYPE_CHECKING:  # it passes for an array wherever one is expected
    _Operand = Any
else:
    _Operand = object


class Symbolic(NumpyOperand, ByExpAndLog, _Operand):
    """An array that supports + - * / exp log sin cos and a unit step by itself, and gets the rest from those."""

    shape: tuple[int, ...]
    # Supplied by each subclass.
    coerce: Callable[..., Any]
    rearranged: Callable[..., Any]
    dot_along_first_axis: Callable[..., Any]
    plus: Callable[..., Any]
    times: Callable[..., Any]
    over: Callable[..., Any]
    exp: Callable[..., Any]
    log: Callable[..., Any]
    sin: Callable[..., Any]
    cos: Callable[..., Any]
    heaviside: Callable[..., Any]  # 1 where the value is positive, and else 0

    def _pair(self, other: object) -> tuple[Any, Any]:
        if isinstance(other, Symbolic) and other.depth > self.depth:
            return other.coerce(self), other
        return self, self.coerce(other)

    def __add__(self, other: object) -> Self:
        a, b = self._pair(other)
        return a.plus(b, 1)

    def __sub__(self, other: object) -> Self:
        a, b = self._pair(other)
        return a.plus(b, -1)

    def __rsub__(self, other: object) -> Self:
        return self.coerce(other) - self

    def __mul__(self, other: object) -> Self:
        a, b = self._pair(other)
        return a.times(b)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: object) -> Self:
        a, b = self._pair(other)
        return a.over(b)

    def __rtruediv__(self, other: object) -> Self:
        return self.coerce(other) / self

    def __neg__(self) -> Self:
        return self * -1

    def __pos__(self) -> Self:
        return self

    def __pow__(self, exponent: Any) -> Self:
        if not (isinstance(exponent, int | float | np.number) and float(exponent).is_integer()):
            return (self.log() * exponent).exp()
        n = int(exponent)
        if n <= 0:
            return (self.coerce(1) / self) ** -n if n else self * 0 + 1
        if n == 1:
            return self
        return (self * self) ** (n // 2) * self if n % 2 else (self * self) ** (n // 2)

    def __rpow__(self, base: object) -> Self:
        return self.coerce(base) ** self

    def __matmul__(self, other: object) -> Self:
        a, b = self._pair(other)
        a = a.T
        return a.reshape(*a.shape, *[1] * (b.ndim - 1)).dot_along_first_axis(b[:, None] if a.ndim > 1 else b)

    def __rmatmul__(self, other: object) -> Self:
        return self.coerce(other) @ self

    dot = __matmul__

    def select(self, chosen: Self, otherwise: Self) -> Self:
        """`chosen` where this is 1, and `otherwise` where it is 0."""
        return self * chosen + (1 - self) * otherwise

    def maximum(self, other: Self) -> Self:
        return (self > other).select(self, other)

    def minimum(self, other: Self) -> Self:
        return -(-self).maximum(-other)

    def clip(self, min: object = None, max: object = None, out: None = None) -> Self:
        raised = self if min is None else self.maximum(self.coerce(min))
        return raised if max is None else raised.minimum(self.coerce(max))

    def __abs__(self) -> Self:
        return self.heaviside().select(self, -self)

    def __gt__(self, other: object) -> Self:
        return (self - other).heaviside()

    def __lt__(self, other: object) -> Self:
        a, b = self._pair(other)
        return b > a

    def __ge__(self, other: object) -> Self:
        return ~(self < other)

    def __le__(self, other: object) -> Self:
        return ~(self > other)

    def __ne__(self, other: object) -> Self:
        return (self < other) | (self > other)

    def __eq__(self, other: object) -> Self:
        return ~(self != other)

    def __invert__(self) -> Self:
        return self.coerce(1) - self

    def __and__(self, other: object) -> Self:
        a, b = self._pair(other)
        return a.select(b, a.coerce(0))

    def __or__(self, other: object) -> Self:
        a, b = self._pair(other)
        return a.select(a.coerce(1), b)

    __rand__, __ror__ = __and__, __or__

    def sqrt(self) -> Self:
        return (self.log() / 2).exp()

    def cbrt(self) -> Self:
        return ((self > 0) - (self < 0)) * (abs(self).log() / 3).exp()

    def arcsinh(self) -> Self:
        size = (abs(self) + (self * self + 1).sqrt()).log()
        return self.heaviside().select(size, -size)

    def tanh(self) -> Self:
        pairs = [self.coerce([a, -a]).softmax() for a in self.ravel()]  # a softmax cannot overflow
        return self.coerce([up - down for up, down in pairs]).reshape(self.shape)

    def softmax(self) -> Self:
        weights = self.exp()
        return weights / weights.sum(axis=0)

    def nearest_shares(self) -> Self:
        """The projection on the simplex: (y - level)+, where the level is the largest (sum of the top j - 1)/j."""
        ranked: list[Self] = []
        for entry in self:
            for j, other in enumerate(ranked):
                ranked[j], entry = np.maximum(other, entry), np.minimum(other, entry)
            ranked.append(entry)
        levels = [(sum(ranked[:j]) - 1) / j for j in range(1, len(self) + 1)]
        return np.maximum(self - functools.reduce(np.maximum, levels), 0)

    def centred(self, weights: Self) -> Self:
        """Less some common term, which leaves near 0 an entry that has nearly all the weight."""
        return self - weights.dot_along_first_axis(self) / weights.sum()

    def _reduced(self, combine: Callable[[Self], Any], axis: Axis, keepdims: bool) -> Self:
        """`combine` takes away the first axis."""
        if not keepdims and (axis == 0 or (axis is None and len(self.shape) == 1)):
            return combine(self)
        axes = tuple(range(self.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
        moved = self.rearranged(lambda a: np.moveaxis(a, axes, range(len(axes))))
        result = combine(moved.reshape(math.prod(moved.shape[: len(axes)]), *moved.shape[len(axes) :]))
        return result.rearranged(lambda a: np.expand_dims(a, axes)) if keepdims else result

    def sum(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        return self._reduced(lambda terms: terms.dot_along_first_axis(self.coerce(1)), axis, keepdims)

    def mean(self, axis: Axis = None, dtype: None = None, out: None = None, keepdims: bool = False) -> Self:
        return self._reduced(lambda terms: terms.sum(axis=0) / len(terms), axis, keepdims)

    def prod(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        return self._reduced(lambda factors: functools.reduce(operator.mul, factors), axis, keepdims)

    def max(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        return self._reduced(lambda entries: entries.max_along_first_axis(), axis, keepdims)

    def min(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        return -(-self).max(axis, keepdims=keepdims)

    def max_along_first_axis(self) -> Any:
        return functools.reduce(lambda a, b: a.maximum(b), self)

    def cumsum(self, axis: int | None = None) -> Self:
        return self.coerce(np.cumsum(self, axis))

    def astype(self, kind: type) -> Self:
        if kind not in (float, np.float64):
            raise InputError(f"an equation cannot convert its argument to {kind!r}; a comparison is already 0 or 1")
        return self

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Self:
        return self.transpose()

    def reshape(self, *shape: Any) -> Self:
        return self.rearranged(lambda a: a.reshape(*shape))

    def ravel(self) -> Self:
        return self.reshape(-1)

    flatten, copy = ravel, __pos__

    def transpose(self, *axes: Any) -> Self:
        return self.rearranged(lambda a: a.transpose(*axes))

    def __getitem__(self, index: Any) -> Self:
        return self.rearranged(lambda a: a[index])

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return (self[i] for i in range(len(self)))

    def __float__(self) -> NoReturn:
        raise InputError("an equation cannot turn its argument into a float; use numpy.exp, not math.exp, and so on")

    def __bool__(self) -> NoReturn:
        raise InputError(
            "an equation cannot use if, and, or, max() or min() on its argument; "
            "use numpy.where, &, |, numpy.maximum or numpy.minimum"
        )


add_derived_functions(Symbolic, lambda like, n: like.coerce(n))
