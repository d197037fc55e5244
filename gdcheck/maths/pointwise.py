"""Calling an equation, which is written for one case at one time, on arrays that end in the axes (time, case)."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from gdcheck import maths
from gdcheck.maths.dual import is_container
from gdcheck.maths.symbolic import Symbolic
from gdcheck.maths.trees import has_case_axes


class Pointwise(Symbolic):
    """An array of any arithmetic, with its last two axes hidden."""

    def __init__(self, array: np.ndarray) -> None:
        self.array, self.shape = array, array.shape[:-2]

    def like(self, array: np.ndarray) -> Self:
        return type(self)(array)

    def coerce(self, other: Any) -> "Pointwise":
        if isinstance(other, Pointwise):
            return other
        if is_container(other):
            return self.like(maths.stack([self.coerce(entry).array for entry in other]))
        if has_case_axes(other):
            return self.like(other)
        return self.like(np.asarray(other)[..., None, None] * self.one())

    def one(self) -> Any:
        """In our own kind of number, or the log 2 in 2**x would have only a float's digits."""
        return 1.0 if maths.is_float(self.array) else self.array.flat[0] ** 0

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> Self:
        entries = self.array.reshape(self.size, *self.array.shape[-2:])
        return self.like(entries[move(np.arange(self.size).reshape(self.shape))])

    def dot_along_first_axis(self, other: "Pointwise") -> Self:
        return self.like(maths.dot(*np.broadcast_arrays(self.array, other.array)))

    def plus(self, other: "Pointwise", sign: int) -> Self:
        return self.like(self.array + other.array if sign > 0 else self.array - other.array)

    def times(self, other: "Pointwise") -> Self:
        return self.like(self.array * other.array)

    def over(self, other: "Pointwise") -> Self:
        return self.like(self.array / other.array)

    def maximum(self, other: Any) -> Self:
        return self.like(maths.maximum(self.array, self.coerce(other).array))

    def heaviside(self) -> Self:
        return self.coerce(1) * self.like(np.asarray(self.array > 0, int))

    def select(self, chosen: "Pointwise", otherwise: "Pointwise") -> Self:
        return self.like(maths.where(self.array != 0, chosen.array, otherwise.array))

    def max_along_first_axis(self) -> Any:
        return self.like(self.array.max(axis=0)) if maths.is_float(self.array) else super().max_along_first_axis()

    def softmax(self) -> Self:
        return self.like(maths.softmax(self.array))


for _name in ("exp", "expm1", "log", "log1p", "sqrt", "sin", "cos", "tanh"):
    setattr(Pointwise, _name, lambda self, name=_name: self.like(getattr(np, name)(self.array)))
