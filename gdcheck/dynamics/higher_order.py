"""The n-th order learning dynamics (LD_n) and (GLD_n) of *Higher Order Game Dynamics*, and their scheme (3.14)."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gdcheck.dynamics.interface import Dynamics, State
from gdcheck.dynamics.parameters import PER_PLAYER, listed, require_positive, whole_order
from gdcheck.dynamics.payoffs import Response
from gdcheck.errors import InputError
from gdcheck.maths import Array, Operand, softmax, stack


@dataclass(frozen=True, eq=False)
class HigherOrder(Dynamics):
    """x_k = softmax(rates[k] * y_k), where y_k^(order) = u_k(x), or response(u_k(x), x_k) if one is given.

    The state is the scores s = rate * y and their derivatives, which stay accurate where shares underflow.
    """

    order: int = 1
    rates: ArrayLike = dataclasses.field(default=1, metadata=PER_PLAYER)
    response: Response | None = None

    motion, out_of_play = "derivatives", 0
    is_chain = ignores_common_term = absolute_error = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "order", whole_order(self.order))
        object.__setattr__(self, "rates", 1 if self.rates is None else self.rates)
        require_positive("rates", self.rates)
        if not (self.response is None or callable(self.response)):
            raise InputError(f"response: expected a function of (u, x), not {self.response!r}")

    def start(self, x: Array, derivatives: Array | None = None) -> State:
        return np.log(x), *([0 * x] * (self.order - 1) if derivatives is None else derivatives * self.rates)

    def shares(self, s: Array, *derivatives: Array) -> Array:
        return softmax(s)

    def field(self, t: Array, u: Array, s: Array, *derivatives: Array) -> State:
        return *derivatives, u * self.rates

    def incentives(self, u: Array, x: Array) -> Array:
        return u if self.response is None else 0 * u + self.response(u, x)

    @property
    def feels_payoffs(self) -> bool:
        return self.response is None and type(self).incentives is HigherOrder.incentives

    def keeps_faces(self, actions: int) -> bool:
        return True

    def quantities(self, *state: Array) -> dict[str, Array]:
        return {"scores": stack(state)}

    def theorems(self) -> tuple[str, ...]:
        return ("extinction.iterated", "folk.strict_basin") if self._is_the_papers else ()

    def in_words(self) -> str:
        rates = "" if np.all(np.equal(self.rates, 1)) else f" at rates {listed(self.rates)}"
        return f"order {self.order}{rates}" * self._is_the_papers

    @property
    def _is_the_papers(self) -> bool:
        return type(self) is HigherOrder and self.response is None


@dataclass(frozen=True, eq=False)
class DiscreteScheme(HigherOrder):
    """Payoffs are aggregated `order` times in steps of `step_size`: Euler's method on the scores and derivatives."""

    step_size: Operand = 1.0

    ignores_common_term = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("step", self.step_size)

    def step(self, t: Array, u: Array, *state: Array) -> State:
        return tuple(y + self.step_size * slope for y, slope in zip(state, self.field(t, u, *state)))
