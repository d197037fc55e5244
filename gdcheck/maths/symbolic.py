"""What lets an ordinary NumPy expression run on something other than numbers."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, Self

import numpy as np

from gdcheck.errors import InputError

_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "matmul": operator.matmul,
    "negative": operator.neg,
    "positive": operator.pos,
}
_FUNCTIONS = "exp expm1 log log1p log2 log10 sqrt cbrt square reciprocal sin cos tan sinh cosh tanh".split()  # noqa: SIM905


class Symbolic:
    """An array that supports + - * / exp log sin cos by itself, and gets the other smooth functions from those."""

    depth = 0  # of two operands, the deeper one takes the other in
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

    @staticmethod
    def owner(*operands: Any) -> "Symbolic":
        return max((operand for operand in operands if isinstance(operand, Symbolic)), key=lambda value: value.depth)

    def _pair(self, other: Any) -> tuple[Any, Any]:
        if isinstance(other, Symbolic) and other.depth > self.depth:
            return other.coerce(self), other
        return self, self.coerce(other)

    def __add__(self, other: Any) -> Any:
        a, b = self._pair(other)
        return a.plus(b, 1)

    def __sub__(self, other: Any) -> Any:
        a, b = self._pair(other)
        return a.plus(b, -1)

    def __rsub__(self, other: Any) -> Any:
        return self.coerce(other) - self

    def __mul__(self, other: Any) -> Any:
        a, b = self._pair(other)
        return a.times(b)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Any:
        a, b = self._pair(other)
        return a.over(b)

    def __rtruediv__(self, other: Any) -> Any:
        return self.coerce(other) / self

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Self:
        return self

    def __pow__(self, exponent: Any) -> Any:
        if not (isinstance(exponent, int | float | np.number) and float(exponent).is_integer()):
            return (self.log() * exponent).exp()
        n = int(exponent)
        if n <= 0:
            return (1 / self) ** -n if n else self * 0 + 1
        if n == 1:
            return self
        return (self * self) ** (n // 2) * self if n % 2 else (self * self) ** (n // 2)

    def __rpow__(self, base: Any) -> Any:
        return self.coerce(base) ** self

    def __matmul__(self, other: Any) -> Any:
        a, b = self._pair(other)
        a = a.T
        return a.reshape(*a.shape, *[1] * (b.ndim - 1)).dot_along_first_axis(b[:, None] if a.ndim > 1 else b)

    def __rmatmul__(self, other: Any) -> Any:
        return self.coerce(other) @ self

    dot = __matmul__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if "out" in options:
            self.__setitem__()
        if method != "__call__" or options or not (name in _OPERATORS or name in _FUNCTIONS):
            raise InputError(f"numpy.{name} cannot be used in an equation; use + - * / ** @, {', '.join(_FUNCTIONS)}")
        first = Symbolic.owner(*inputs).coerce(inputs[0])
        return _OPERATORS[name](first, *inputs[1:]) if name in _OPERATORS else getattr(first, name)()

    def sqrt(self) -> Any:
        return (self.log() / 2).exp()

    def cbrt(self) -> Any:
        return self / (self.square().log() / 3).exp()  # of either sign

    def square(self) -> Any:
        return self * self

    def reciprocal(self) -> Any:
        return 1 / self

    def log2(self) -> Any:
        return self.log() / self.coerce(2).log()

    def log10(self) -> Any:
        return self.log() / self.coerce(10).log()

    def tan(self) -> Any:
        return self.sin() / self.cos()

    def expm1(self) -> Any:
        return self.exp() - 1

    def log1p(self) -> Any:
        return (self + 1).log()

    def sinh(self) -> Any:
        return (self.exp() - (-self).exp()) / 2

    def cosh(self) -> Any:
        return (self.exp() + (-self).exp()) / 2

    def tanh(self) -> Any:
        pairs = [self.coerce([a, -a]).softmax() for a in self.ravel()]  # a softmax cannot overflow
        return self.coerce([up - down for up, down in pairs]).reshape(self.shape)

    def softmax(self) -> Any:
        weights = self.exp()
        return weights / weights.sum(axis=0)

    def sum(self, axis: int | None = None, out: None = None, keepdims: bool = False) -> Any:
        if keepdims:
            return self.sum(axis).rearranged(
                lambda a: np.expand_dims(a, tuple(range(self.ndim)) if axis is None else axis)
            )
        if axis is None:
            return self.reshape(-1).sum(axis=0)
        terms = self.rearranged(lambda a: np.moveaxis(a, axis, 0))
        return terms.dot_along_first_axis(self.coerce(1))

    def mean(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        return self.sum(axis) / (self.size if axis is None else self.shape[axis])

    def prod(self, axis: int | None = None, out: None = None) -> Any:
        factors = self.reshape(-1) if axis is None else self.rearranged(lambda a: np.moveaxis(a, axis, 0))
        return functools.reduce(operator.mul, factors)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Any:
        return self.transpose()

    def reshape(self, *shape: Any) -> Any:
        return self.rearranged(lambda a: a.reshape(*shape))

    def ravel(self) -> Any:
        return self.reshape(-1)

    flatten, copy = ravel, __pos__

    def transpose(self, *axes: Any) -> Any:
        return self.rearranged(lambda a: a.transpose(*axes))

    def __getitem__(self, index: Any) -> Any:
        return self.rearranged(lambda a: a[index])

    def __setitem__(self, *_: object) -> NoReturn:
        raise InputError("an equation cannot change an array in place; build a new one, such as numpy.array([a, b])")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __float__(self) -> NoReturn:
        raise InputError("an equation cannot turn its argument into a float; use numpy.exp, not math.exp, and so on")

    def _not_smooth(self, *_: object) -> NoReturn:
        raise InputError("an equation must be smooth: it cannot use if, abs, max, min or comparisons on its argument")

    __bool__ = __abs__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _not_smooth
