"""What each action pays against a profile of shares."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gdcheck.maths import Array, dot, stack
from gdcheck.maths.dual import gradient
from gdcheck.maths.symbolic import Symbolic

Response = Callable[[Array, Array], Array]


@dataclass(frozen=True, eq=False)
class OnePopulation:
    """One population that plays itself: action a pays (matrix @ x)[a]."""

    matrix: Array


@dataclass(frozen=True, eq=False)
class Potential:
    """Action a of player k pays -dV/dx_ka, for V = function(x_1, ..., x_N), written with NumPy."""

    function: Callable[..., Array]

    def payoff_vector(self, k: int, x: Sequence[Array]) -> Array:
        return -gradient(lambda own: self.function(*x[:k], own, *x[k + 1 :]), x[k])


Payoffs = Array | OnePopulation | Potential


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


def opponents(values: Sequence[Array], k: int) -> list[Array]:
    return [value for player, value in enumerate(values) if player != k]


def own_axis_first(payoffs: Array, k: int) -> Array:
    """Player k's tensor, indexed [own action][opponents' actions]."""
    return payoffs[k].transpose(k, *opponents(range(payoffs.ndim - 1), k))


def payoff_vector(payoffs: Payoffs, k: int, x: Sequence[Array]) -> Array:
    """u_k(x), one entry per action."""
    if isinstance(payoffs, Potential):
        return payoffs.payoff_vector(k, x)
    return _against(*_table(payoffs, k, x))


def _table(payoffs: Payoffs, k: int, x: Sequence[Array]) -> tuple[Array, Sequence[Array]]:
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

    def extend(self, vectors: Sequence[Symbolic]) -> list[Array]:
        """Each player's vector, with zeros for the actions not in play."""
        return [
            vector
            if all(support)
            else stack([vector[sum(support[:a])] if used else 0 for a, used in enumerate(support)])
            for vector, support in zip(vectors, self.supports)
        ]

    def advantages(self, k: int, x: Sequence[Array], rate: Array = 1, response: Response | None = None) -> Array:
        """rate * u_k(x), or rate * response(u_k(x), x_k), less a term that is the same for all of k's actions.

        No dynamics feels that term, and without it a large constant in the payoffs would swamp the scores' digits.
        """
        if response is None and not isinstance(self.payoffs, Potential):
            table, others = _table(self.payoffs, k, x)
            return _against(rate * (table - self.restrict(k, table).max(axis=0)), others)
        u = payoff_vector(self.payoffs, k, x)
        w = u if response is None else 0 * u + response(u, x[k])
        return rate * (w - self.restrict(k, w).mean())
