"""The n-th order learning dynamics (LD_n) and (GLD_n) of *Higher Order Game Dynamics*."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.parameters import of_player, require
from gdcheck.dynamics.payoffs import Face, Response
from gdcheck.errors import InputError
from gdcheck.maths import Array, softmax


@dataclass(frozen=True, eq=False)
class HigherOrder:
    """x_k = softmax(rates[k] * y_k), where y_k^(order) = u_k(x), or response(u_k(x), x_k) if one is given."""

    order: int = 1
    rates: Any = 1
    response: Response | None = None

    def __post_init__(self) -> None:
        if isinstance(self.order, bool) or not isinstance(self.order, Integral) or self.order < 1:
            raise InputError(f"order: must be a whole number from 1 up, not {self.order!r}")
        limits.require_at_most("order", self.order, limits.ORDER)
        object.__setattr__(self, "order", int(self.order))
        object.__setattr__(self, "rates", 1 if self.rates is None else self.rates)
        require("rates", self.rates, lambda rate: rate > 0, "positive and finite")
        if not (self.response is None or callable(self.response)):
            raise InputError(f"response: expected a function of (u, x), not {self.response!r}")

    def equations(self, system: Any, game: Face, x0: Sequence[Array], bias: Sequence[Array]) -> dict[str, list[Array]]:
        """In the scores s = rate * y, which stay accurate where shares underflow. bias[k] holds y_k', y_k'', ..."""
        rates = [of_player(self.rates, k) for k in range(len(x0))]
        scores = [system.scores(np.log(x), *(rate * y for y in jet)) for x, rate, jet in zip(x0, rates, bias)]
        x = [softmax(s) for s in scores]
        everyone = game.extend(x)
        for k, s in enumerate(scores):
            system.drive(s, game.restrict(k, game.advantages(k, everyone, rates[k], self.response)))
        return {"x": x, "scores": scores}
