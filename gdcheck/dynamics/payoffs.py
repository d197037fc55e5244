"""What each action pays against a profile of shares."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from gdcheck.dynamics.subclasses import Final
from gdcheck.errors import InputError
from gdcheck.maths import Array, dot, stack
from gdcheck.maths.dual import gradient
from gdcheck.maths.pointwise import Pointwise
from gdcheck.maths.symbolic import Symbolic

Value = TypeVar("Value")
Response = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False)
class OnePopulation(Final):
    """One population that plays itself: action a pays (matrix @ x)[a]."""

    matrix: Any  # (m, m): an array, or nested lists


@dataclass(frozen=True, eq=False)
class PopulationGame(Final):
    """Payoffs that need not be linear: function(x_1, ..., x_N) is a list of every population's payoff vector.

    It is written with NumPy. For one population it returns the vector itself.
    """

    function: Callable[..., Array | Sequence[Array]]

    def payoff_vector(self, k: int, x: Sequence[Array]) -> Array:
        u: Any = self.function(*x)
        coerce = Symbolic.owner(*x).coerce
        if len(x) == 1 and coerce(u).ndim == 1:
            u = [u]
        if getattr(u, "ndim", 1) == 0 or len(u) != len(x) or coerce(u[k]).shape != x[k].shape:
            raise InputError(f"a PopulationGame's function must give payoff vectors of lengths {[*map(len, x)]}")
        return coerce(u[k])


@dataclass(frozen=True, eq=False)
class Potential(Final):
    """Action a of player k pays -dV/dx_ka, for V = function(x_1, ..., x_N), written with NumPy."""

    function: Callable[..., Array]

    def payoff_vector(self, k: int, x: Sequence[Array]) -> Array:
        u = -gradient(lambda own: self.function(*x[:k], own, *x[k + 1 :]), x[k])
        if u.shape != x[k].shape:
            raise InputError("a Potential is one number, not an array of some shape; for payoffs use PopulationGame")
        return u


@dataclass(frozen=True, eq=False)
class Congestion(Final):
    """One population, whose route a uses link e if routes[a][e] is 1. At load z, link e costs sum_j costs[e][j] z^j."""

    routes: Any  # arrays, or nested lists
    costs: Any

    def payoff_vector(self, k: int, x: Sequence[Array]) -> Array:
        return -dot(self._polynomial(list(_swapped(self.costs)), x[0]), _swapped(self.routes))

    def potential(self, x: Array) -> Array:
        """Beckmann's: the sum of the costs' integrals. A route pays minus its derivative."""
        integrated = [c / j for j, c in enumerate(_swapped(self.costs), 1)]
        return self._polynomial([0 * integrated[0], *integrated], x).sum(axis=0)

    def _polynomial(self, coefficients: list[Array], x: Array) -> Array:
        load = dot(x, self.routes)
        return functools.reduce(lambda total, c: total * load + c, reversed(coefficients), 0 * load)


def _swapped(matrix: Array) -> Array:
    return matrix.transpose(1, 0, *range(2, matrix.ndim))


Nonlinear = PopulationGame | Potential | Congestion
Payoffs = Array | OnePopulation | Nonlinear


def expectation(tensor: Array, x: Sequence[Array]) -> Array:
    """The multilinear extension: the tensor's first axes averaged over the shares x[0], x[1], ..."""
    while len(x):
        # Half the players at a time keeps the products of shares, which cost most in a series, near their square root.
        half = (len(x) + 1) // 2
        profiles = functools.reduce(_outer, x[:half])
        tensor, x = dot(profiles, tensor.reshape(len(profiles), *tensor.shape[half:])), x[half:]
    return tensor


def _outer(a: Array, b: Array) -> Array:
    product = a[:, None] * b[None]
    return product.reshape(len(a) * len(b), *product.shape[2:])


def opponents(values: Sequence[Value], k: int) -> list[Value]:
    """All but player k's."""
    return [value for player, value in enumerate(values) if player != k]


def own_axis_first(payoffs: Array, k: int) -> Array:
    """Player k's tensor, indexed [own action][opponents' actions]."""
    return payoffs[k].transpose(k, *opponents(range(payoffs.ndim - 1), k))


def payoff_vector(payoffs: Payoffs, k: int, x: Sequence[Array]) -> Array:
    """u_k(x), one entry per action."""
    if not isinstance(payoffs, Nonlinear):
        return _against(*_table(payoffs, k, x))
    if isinstance(payoffs, Congestion) or isinstance(x[k], Symbolic):
        return payoffs.payoff_vector(k, x)
    return Symbolic.owner(payoffs.payoff_vector(k, [Pointwise(own) for own in x])).array


def _table(payoffs: Array | OnePopulation, k: int, x: Sequence[Array]) -> tuple[Array, Sequence[Array]]:
    return (payoffs.matrix, x) if isinstance(payoffs, OnePopulation) else (own_axis_first(payoffs, k), opponents(x, k))


def _against(table: Array, others: Sequence[Array]) -> Array:
    n = len(others)
    return expectation(table.transpose(*range(1, n + 1), 0, *range(n + 1, table.ndim)), others)


@dataclass(frozen=True)
class Face:
    """A game restricted to the actions in play, which is how the dynamics extend to the boundary (Remark 3, 3.2)."""

    payoffs: Payoffs
    supports: tuple[tuple[bool, ...], ...]

    def restrict(self, k: int, vector: Array) -> Array:
        return vector if all(self.supports[k]) else vector[np.array(self.supports[k])]

    def extend(self, k: int, array: Array, absent: float = 0) -> Array:
        """With an entry on the last axis for each action that is not in play."""
        support = self.supports[k]
        if all(support) or array.shape[-1:] != (sum(support),):
            return array
        filler = 0 * array.T[0] + absent
        return stack([array.T[sum(support[:a])] if used else filler for a, used in enumerate(support)]).T

    def advantages(self, k: int, x: Sequence[Array]) -> Array:
        """u_k(x), less a term that is the same for all of k's actions, and that could swamp their digits."""
        if isinstance(self.payoffs, Nonlinear):
            u = payoff_vector(self.payoffs, k, x)
            return u - self.restrict(k, u).mean()
        table, others = _table(self.payoffs, k, x)
        return _against(table - self.restrict(k, table).max(axis=0), others)
