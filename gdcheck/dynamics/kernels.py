"""Kernels theta of Hessian metrics g = theta''. Their functions take log x, which stays finite where x underflows.

phi is the Euclidean embedding (phi' = sqrt g), and psi is theta'; both are 0 at x = 1. Each kernel also gives the
solver a coordinate in which float64 can follow an orbit as near to the boundary as the orbit goes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gdcheck.dynamics.parameters import require
from gdcheck.dynamics.subclasses import Final
from gdcheck.errors import InputError
from gdcheck.maths import Array, Operand, exprel, softmax
from gdcheck.maths.dual import derivative

# The coordinate: a logarithm, the embedding itself, or the distance phi(x) - phi(0) that is left to the boundary.
LOGARITHM, EMBEDDING, DISTANCE = range(3)


class Frame(NamedTuple):
    """A point of the embedded simplex; derivatives are with respect to xi = phi(x)."""

    x: Array
    pace: Operand  # of the coordinate
    dx: Array  # = 1/sqrt(g)
    ddx: Array  # = -g'/(2 g^2)


@dataclass(frozen=True, eq=False)
class PowerKernel(Final):
    """theta'' = x^-p. p = 1 is Shahshahani's metric and p = 2 the log-barrier. Well-posed if p >= 2."""

    p: Any

    def __post_init__(self) -> None:
        require("p", self.p, lambda p: p >= 1, "at least 1 and finite, for theta' to tend to -infinity at 0")

    @property
    def well_posed(self) -> Array:
        return self.p >= 2

    def log_metric(self, log_x: Array) -> Array:
        return -self.p * log_x

    def psi(self, log_x: Array) -> Array:
        return log_x * exprel((1 - self.p) * log_x)

    def phi(self, log_x: Array) -> Array:
        return log_x * exprel((1 - self.p / 2) * log_x)

    def distance(self, log_x: Array) -> Array:
        """phi(x) - phi(0), where the kernel is ill-posed."""
        return np.exp((1 - self.p / 2) * log_x) / (1 - self.p / 2)

    def chart(self) -> Array | int:
        return (self.p == 2) * EMBEDDING + (self.p < 2) * DISTANCE

    def coordinate(self, chart: int, log_x: Array) -> Array:
        return self.distance(log_x) if chart == DISTANCE else log_x

    def frame(self, chart: int, c: Array) -> Frame:
        half = self.p / 2
        if chart == EMBEDDING:
            x = softmax(c)
            return Frame(x, 1, x, x)
        log_x = np.log((1 - half) * c) / (1 - half) if chart == DISTANCE else c
        pace = 1 if chart == DISTANCE else np.exp((half - 1) * log_x)
        return Frame(softmax(log_x), pace, np.exp(half * log_x), half * np.exp((self.p - 1) * log_x))


@dataclass(frozen=True, eq=False)
class LogKernel(Final):
    """theta'' = x^-2 Y^(-2s) with Y = 3 - log x, for 0 < s < 3: the borderline family. Well-posed if s <= 1."""

    s: Any

    def __post_init__(self) -> None:
        require("s", self.s, lambda s: (s > 0) & (s < 3), "between 0 and 3, for theta'' to decrease on (0, 1]")

    @property
    def well_posed(self) -> Array:
        return self.s <= 1

    def log_metric(self, log_x: Array) -> Array:
        return -2 * log_x - 2 * self.s * np.log(3 - log_x)

    def phi(self, log_x: Array) -> Array:
        depth = np.log1p(-log_x / 3)
        return -((3 + 0 * depth) ** (1 - self.s)) * depth * exprel((1 - self.s) * depth)

    def distance(self, log_x: Array) -> Array:
        """phi(x) - phi(0), where the kernel is ill-posed."""
        return (3 - log_x) ** (1 - self.s) / (self.s - 1)

    def chart(self) -> Array | int:
        return (self.s > 1) * DISTANCE

    def coordinate(self, chart: int, log_x: Array) -> Array:
        return self.distance(log_x) if chart == DISTANCE else np.log(3 - log_x)

    def frame(self, chart: int, c: Array) -> Frame:
        s = self.s
        log_y = np.log((s - 1) * c) / (1 - s) if chart == DISTANCE else c
        log_x = 3 - np.exp(log_y)
        pace = 1 if chart == DISTANCE else -np.exp((s - 1) * log_y)
        ddx = np.exp(log_x + 2 * s * log_y) - s * np.exp(log_x + (2 * s - 1) * log_y)
        return Frame(softmax(log_x), pace, np.exp(log_x + s * log_y), ddx)


@dataclass(frozen=True, eq=False)
class Kernel(Final):
    """A kernel of your own, from `theta` or from `metric` = theta'', written with NumPy."""

    theta: Callable[[Array], Array] | None = None
    metric: Callable[[Array], Array] | None = None

    def __post_init__(self) -> None:
        if callable(self.theta) == callable(self.metric):
            raise InputError("kernel: give one function, either theta or metric")
        x = np.geomspace(1e-6, 1, 25)[:, None, None]
        with np.errstate(all="ignore"):
            if not np.all((derivative(self.g)(x) < 0) & (self.g(x) + 0 * x > 0)):
                raise InputError("kernel: theta'' must be positive and decreasing on (0, 1]")

    def g(self, x: Array) -> Array:
        return self.metric(x) if self.metric else derivative(derivative(self.theta))(x)  # type: ignore[arg-type]

    def log_metric(self, log_x: Array) -> Array:
        return np.log(self.g(np.exp(log_x)))

    def chart(self) -> Array | int:
        return LOGARITHM

    def coordinate(self, chart: int, log_x: Array) -> Array:
        return log_x

    def frame(self, chart: int, log_x: Array) -> Frame:
        log_dx = self.log_metric(log_x) / -2
        ddx = np.exp(2 * log_dx - log_x) * derivative(self.log_metric)(log_x) / -2
        return Frame(softmax(log_x), np.exp(log_dx - log_x), np.exp(log_dx), ddx)


@dataclass(frozen=True, eq=False)
class EuclideanKernel(Final):
    """theta = x^2/2. It is not steep at 0, so it has a choice map but no inertial dynamics."""


AnyKernel = PowerKernel | LogKernel | Kernel
