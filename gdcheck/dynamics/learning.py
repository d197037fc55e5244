"""Learning by scores: each player adds payoffs up, and chooses by their totals."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.dynamics.evolutionary import InLogarithms
from gdcheck.dynamics.interface import Dynamics, State
from gdcheck.dynamics.kernels import AnyKernel, EuclideanKernel, PowerKernel
from gdcheck.dynamics.parameters import PER_PLAYER, require, require_not_negative, require_positive, whole_order
from gdcheck.errors import InputError
from gdcheck.maths import Array, Operand, softmax, stack
from gdcheck.maths.dual import derivative
from gdcheck.maths.symbolic import Symbolic


@dataclass(frozen=True, eq=False)
class BoltzmannQ(InLogarithms):
    """x' = x (u - x.u)/temperature - x (log x - x.log x), the mean dynamics of Q-learning with logit choice."""

    temperature: Operand = 1.0

    ignores_common_term = True

    def __post_init__(self) -> None:
        require_positive("temperature", self.temperature)

    def field(self, t: Array, u: Array, y: Array) -> Array:
        return u / self.temperature - y


@dataclass(frozen=True, eq=False)
class MultiplicativeWeights(Dynamics):
    """log x grows by step_size (u + optimism (u - the u before)). The first step has no optimism."""

    step_size: Operand = 0.1
    optimism: Operand = 0.0

    ignores_common_term = True

    def __post_init__(self) -> None:
        require_positive("step", self.step_size)
        require("optimism", self.optimism, np.isfinite, "finite")

    def start(self, x: Array, u: Array) -> State:
        return np.log(x), u

    def shares(self, y: Array, before: Array) -> Array:
        return softmax(y)

    def step(self, t: Array, u: Array, y: Array, before: Array) -> State:
        return np.log(softmax(y)) + self.step_size * (u + self.optimism * (u - before)), u


@dataclass(frozen=True, eq=False)
class Regularised(Dynamics):
    """y^(n) = u - friction y^(n-1) - discount y from y = theta'(x) at rest, where x maximises x.y - sum theta(x).

    That choice is a softmax for PowerKernel(1), and a projection for the Euclidean kernel. For the others it has no
    closed form, and log x is followed as one more state array, by theta''(x) x' = y' - a common term.
    """

    kernel: Any = dataclasses.field(default=PowerKernel(1), metadata=PER_PLAYER)
    order: int = 1
    friction: Operand = 0.0
    discount: Operand = 0.0

    ignores_common_term = absolute_error = True
    out_of_play = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "order", whole_order(self.order))
        require_not_negative("friction", self.friction)
        require_not_negative("discount", self.discount)
        if self.order == 1:
            require("friction", self.friction, lambda eta: eta == 0, "0 at order 1, where `discount` damps the scores")
        for kernel in self.kernel if isinstance(self.kernel, tuple | list) else [self.kernel]:
            if not isinstance(kernel, AnyKernel | EuclideanKernel):
                raise InputError(
                    f"kernel: expected a PowerKernel, LogKernel, Kernel or EuclideanKernel, not {kernel!r}"
                )
            if not (isinstance(kernel, PowerKernel | EuclideanKernel) or getattr(kernel, "theta", None)):
                require("discount", self.discount, lambda rate: rate == 0, "0 for a kernel whose theta' is not known")

    def chart(self) -> Array | int:
        return self.kernel.p == 1 if isinstance(self.kernel, PowerKernel) else 0

    def keeps_faces(self, actions: int) -> bool:
        return not isinstance(self.kernel, EuclideanKernel)

    @property
    def stops_at_zero(self) -> bool:
        return isinstance(self.kernel, EuclideanKernel)

    def start(self, x: Array) -> State:
        rest, kernel = [0 * x] * (self.order - 1), self.kernel
        if self._chart or isinstance(kernel, EuclideanKernel):
            return np.log(x) if self._chart else x, *rest
        if isinstance(kernel, PowerKernel):
            return x ** (1 - kernel.p) / (1 - kernel.p), *rest, np.log(x)
        return derivative(kernel.theta)(x) if getattr(kernel, "theta", None) else 0 * x, *rest, np.log(x)

    def shares(self, y: Array, *rest: Array) -> Array:
        if isinstance(self.kernel, EuclideanKernel):
            return Symbolic.owner(y).nearest_shares()
        return softmax(y if self._chart else rest[-1])

    def field(self, t: Array, u: Array, *state: Array) -> State:
        y = state[: self.order]
        slopes = *y[1:], u - self.friction * y[-1] - self.discount * y[0]
        if len(state) == self.order:
            return slopes
        log_x = np.log(softmax(state[-1]))
        log_g = self.kernel.log_metric(log_x)
        return *slopes, (slopes[0] - softmax(-log_g) @ slopes[0]) * np.exp(-log_g - log_x)

    def quantities(self, *state: Array) -> dict[str, Array]:
        return {"scores": stack(state[: self.order])}
