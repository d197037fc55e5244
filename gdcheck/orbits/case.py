"""A batch of initial value problems, and what is known about them."""

import dataclasses
import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial, embedded_velocity
from gdcheck.dynamics.parameters import of_player
from gdcheck.maths import Array
from gdcheck.maths.trees import flatten


@dataclass(frozen=True, eq=False)
class Case:
    """Every array ends in two axes, (time, case), either of which may have length 1.

    So a formula that is written for one case at one time broadcasts over all of them: a rate is (1, B), `times` is
    (T, B), and a vector of shares is (m, 1, B) at the start and (m, T, B) along the orbit.
    """

    payoffs: Array  # (players, m_1, ..., m_N, 1, B)
    x0: tuple[Array, ...]
    times: Array
    dynamics: Any  # HigherOrder or Inertial
    derivatives: tuple[Array, ...] | None = None  # of y_k at time 0, (order - 1, m_k, 1, B); None is at rest
    velocity: tuple[Array, ...] | None = None  # x_k' at time 0; None is at rest
    facts: dict[str, Any] = field(default_factory=dict)  # what was planted; each reads as an attribute

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["facts"][name]
        except KeyError:
            raise AttributeError(f"this case has no {name!r}") from None

    def replace(self, **changes: Any) -> "Case":
        """A copy with other fields. A name that is not a field becomes a fact."""
        fields = {name: changes.pop(name) for name in self.__dataclass_fields__ if name in changes}
        fields.setdefault("facts", self.facts | changes)
        return dataclasses.replace(self, **fields)

    @functools.cached_property
    def count(self) -> int:
        """How many cases the batch holds."""
        leaves: list[np.ndarray] = []
        flatten(self, leaves)
        return max(leaf.shape[-1] for leaf in leaves)

    @property
    def players(self) -> range:
        return range(len(self.x0))

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(x) for x in self.x0)

    @property
    def order(self) -> int:
        return self.dynamics.order if isinstance(self.dynamics, HigherOrder) else 2

    @property
    def is_inertial(self) -> bool:
        return isinstance(self.dynamics, Inertial)

    @property
    def rates(self) -> list[Array]:
        return [of_player(self.dynamics.rates, k) for k in self.players]

    @property
    def frictions(self) -> list[Array]:
        return [of_player(self.dynamics.friction, k) + 0 * self.x0[k][0] for k in self.players]

    @property
    def kernels(self) -> list[Any]:
        return [of_player(self.dynamics.kernel, k) for k in self.players]

    @functools.cached_property
    def log_x0(self) -> list[Array]:
        with np.errstate(divide="ignore"):
            return [np.log(x) for x in self.x0]

    @functools.cached_property
    def w0(self) -> list[Array]:
        """sqrt(g) x_k' at time 0, for an interior start."""
        return [*map(embedded_velocity, self.kernels, self.x0, self.velocity or [0 * x for x in self.x0])]

    def jet(self, k: int) -> list[Array]:
        """s_k, s_k', ..., s_k^(n-1) at time 0, for the scores s_k = rate * y_k."""
        if self.derivatives is None:
            return [self.log_x0[k], *[0 * self.x0[k]] * (self.order - 1)]
        return [self.log_x0[k], *(self.rates[k] * self.derivatives[k])]
