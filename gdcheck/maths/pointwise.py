"""Calling an equation, which is written for one case at one time, on arrays that end in the axes (time, case)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdcheck import maths
from gdcheck.maths.dual import is_container
from gdcheck.maths.symbolic import Symbolic
from gdcheck.maths.trees import has_case_axes


class Pointwise(Symbolic):
    """An array of any arithmetic, with its last two axes hidden."""

    def __init__(self, array: np.ndarray) -> None:
        self.array, self.shape = array, array.shape[:-2]

    def coerce(self, other: Any) -> "Pointwise":
        if isinstance(other, Pointwise):
            return other
        if is_container(other):
            return Pointwise(maths.stack([self.coerce(entry).array for entry in other]))
        if has_case_axes(other):
            return Pointwise(other)
        # In our own kind of number, or the log 2 in 2**x would have only a float's digits.
        one = 1.0 if maths.is_float(self.array) else self.array.flat[0] ** 0
        return Pointwise(np.asarray(other)[..., None, None] * one)

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> "Pointwise":
        entries = self.array.reshape(self.size, *self.array.shape[-2:])
        return Pointwise(entries[move(np.arange(self.size).reshape(self.shape))])

    def dot_along_first_axis(self, other: "Pointwise") -> "Pointwise":
        return Pointwise(maths.dot(*np.broadcast_arrays(self.array, other.array)))

    def plus(self, other: "Pointwise", sign: int) -> "Pointwise":
        return Pointwise(self.array + other.array if sign > 0 else self.array - other.array)

    def times(self, other: "Pointwise") -> "Pointwise":
        return Pointwise(self.array * other.array)

    def over(self, other: "Pointwise") -> "Pointwise":
        return Pointwise(self.array / other.array)

    def maximum(self, other: Any) -> "Pointwise":
        return Pointwise(maths.maximum(self.array, self.coerce(other).array))

    def heaviside(self) -> "Pointwise":
        return self.coerce(1) * Pointwise(np.asarray(self.array > 0, int))

    def select(self, chosen: "Pointwise", otherwise: "Pointwise") -> "Pointwise":
        return Pointwise(maths.where(self.array != 0, chosen.array, otherwise.array))

    def max_along_first_axis(self) -> Any:
        return Pointwise(self.array.max(axis=0)) if maths.is_float(self.array) else super().max_along_first_axis()

    def softmax(self) -> "Pointwise":
        return Pointwise(maths.softmax(self.array))


for _name in ("exp", "expm1", "log", "log1p", "sqrt", "sin", "cos", "tanh"):
    setattr(Pointwise, _name, lambda self, name=_name: Pointwise(getattr(np, name)(self.array)))
