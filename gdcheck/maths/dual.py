"""Derivatives of a user's function, by dual numbers over any arithmetic."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths import Array, dot, is_float, stack, where
from gdcheck.maths.symbolic import Symbolic


class Dual(Symbolic):
    """value + slope * d, where d^2 = 0."""

    def __init__(self, value: Array, slope: Array) -> None:
        self.value, self.slope = value, slope
        self.shape = np.shape(value) if not isinstance(value, Symbolic) else value.shape
        self.depth = getattr(value, "depth", 0) + 1

    def coerce(self, other: Any) -> "Dual":
        if isinstance(other, Dual) and other.depth == self.depth:
            return other
        if is_container(other):
            entries = [self.coerce(entry) for entry in other]
            return Dual(stack([entry.value for entry in entries]), stack([entry.slope for entry in entries]))
        if isinstance(self.value, Symbolic):
            value = self.value.coerce(other)
        else:  # in our own kind of number, or the log 2 in 2**x would have only a float's digits
            value = np.asarray(other) if is_float(self.value) else np.asarray(other) * np.ravel(self.value)[0] ** 0
        return Dual(value, 0 * value)

    def rearranged(self, move: Callable[[Array], Array]) -> "Dual":
        parts = self.value, self.slope
        return Dual(*(a.rearranged(move) if isinstance(a, Symbolic) else move(np.asarray(a)) for a in parts))

    def dot_along_first_axis(self, other: "Dual") -> "Dual":
        def contract(a: Array, b: Array) -> Array:
            return a.dot_along_first_axis(b) if isinstance(a, Symbolic) else dot(*np.broadcast_arrays(a, b))

        slope = contract(self.slope, other.value) + contract(self.value, other.slope)
        return Dual(contract(self.value, other.value), slope)

    def plus(self, other: "Dual", sign: int) -> "Dual":
        if sign > 0:
            return Dual(self.value + other.value, self.slope + other.slope)
        return Dual(self.value - other.value, self.slope - other.slope)

    def times(self, other: "Dual") -> "Dual":
        return Dual(self.value * other.value, self.slope * other.value + self.value * other.slope)

    def over(self, other: "Dual") -> "Dual":
        quotient = self.value / other.value
        return Dual(quotient, (self.slope - quotient * other.slope) / other.value)

    def exp(self) -> "Dual":
        value = np.exp(self.value)
        return Dual(value, value * self.slope)

    def log(self) -> "Dual":
        return Dual(np.log(self.value), self.slope / self.value)

    def sin(self) -> "Dual":
        return Dual(np.sin(self.value), np.cos(self.value) * self.slope)

    def cos(self) -> "Dual":
        return Dual(np.cos(self.value), -np.sin(self.value) * self.slope)

    def heaviside(self) -> "Dual":
        step = self.value.heaviside() if isinstance(self.value, Symbolic) else self.coerce(1 * (self.value > 0)).value
        return Dual(step, 0 * step)

    def select(self, chosen: "Dual", otherwise: "Dual") -> "Dual":
        return Dual(where(self.value, chosen.value, otherwise.value), where(self.value, chosen.slope, otherwise.slope))

    def tanh(self) -> "Dual":
        value = np.tanh(self.value)
        return Dual(value, (1 - value * value) * self.slope)


def is_container(value: Any) -> bool:
    """A list, or an object array of symbolic entries, such as numpy.array([x[1], x[0]]) makes."""
    if isinstance(value, np.ndarray) and value.ndim > 0 and value.dtype.hasobject:
        return any(isinstance(v, Symbolic) for v in value.flat[:64])
    return isinstance(value, list | tuple)


def derivative(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """The derivative of a function of one variable, which is applied entry by entry."""

    def slope(x: Array) -> Array:
        seed = Dual(x, 0 * x + 1)
        result = function(seed)
        if isinstance(result, Dual) and result.depth == seed.depth and result.ndim < seed.ndim:
            raise InputError("a function of one variable, such as a kernel, acts entry by entry: leave out the sum")
        return seed.coerce(result).slope + 0 * x

    return slope


def gradient(function: Callable[[Array], Array], x: Array) -> Array:
    """The gradient of a scalar function of a vector."""
    bits = stack([0 * x[0], 0 * x[0] + 1])
    seeds = [Dual(x, bits[unit]) for unit in np.eye(len(x), dtype=int)]
    return stack([seed.coerce(function(seed)).slope for seed in seeds])
