"""The standard dynamics of evolutionary game theory, as in Sandholm's *Population Games and Evolutionary Dynamics*."""

from dataclasses import dataclass

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.parameters import require, require_positive
from gdcheck.maths import Array, Operand, maximum, positive_part, softmax, stack, where


class InLogarithms(Dynamics):
    """The state is y = log x, up to a common term. A share then keeps its digits however small it gets."""

    absolute_error = True

    def start(self, x: Array) -> Array:
        return np.log(x)

    def shares(self, y: Array) -> Array:
        return softmax(y)


@dataclass(frozen=True, eq=False)
class Logit(Dynamics):
    """x' = softmax(u/noise) - x."""

    noise: Operand = 1.0

    ignores_common_term = True

    def __post_init__(self) -> None:
        require_positive("noise", self.noise)

    def field(self, t: Array, u: Array, x: Array) -> Array:
        return softmax(u / self.noise) - x


@dataclass(frozen=True, eq=False)
class BNN(Dynamics):
    """Brown, von Neumann and Nash: agents switch to an action in proportion to its excess over the mean payoff."""

    ignores_common_term = True

    def field(self, t: Array, u: Array, x: Array) -> Array:
        excess = positive_part(u - x @ u)
        return excess - x * excess.sum()


@dataclass(frozen=True, eq=False)
class Smith(Dynamics):
    """Agents switch to an action in proportion to its excess over their own payoff."""

    ignores_common_term = True

    def field(self, t: Array, u: Array, x: Array) -> Array:
        if len(x) == 1:
            return 0 * x
        a, b = np.triu_indices(len(x), 1)  # each pair once, and so each kink
        gap = u[a] - u[b]
        to_a = gap * where(gap > 0, x[b], x[a])
        by_receiver = np.argsort([*a, *b], kind="stable").reshape(len(x), -1)
        return stack([to_a, -to_a]).ravel()[by_receiver].sum(axis=1)


@dataclass(frozen=True, eq=False)
class MaynardSmith(InLogarithms):
    """x' = x (u - x.u)/(x.u), the adjusted replicator dynamics."""

    needs_positive_payoffs = True

    def field(self, t: Array, u: Array, y: Array) -> Array:
        return u / (softmax(y) @ u) - 1


@dataclass(frozen=True, eq=False)
class ImitativeLogit(InLogarithms):
    """x' = softmax(log x + u/noise) - x."""

    noise: Operand = 1.0

    ignores_common_term = True

    def __post_init__(self) -> None:
        require_positive("noise", self.noise)

    def field(self, t: Array, u: Array, y: Array) -> Array:
        return np.exp(np.log(softmax(y + u / self.noise)) - np.log(softmax(y))) - 1


@dataclass(frozen=True, eq=False)
class ReplicatorMutator(Dynamics):
    """x' = Q^T (x u) - x (x.u), where a fraction `mutation` of the offspring takes an action at random."""

    mutation: Operand = 0.01

    def __post_init__(self) -> None:
        require("mutation", self.mutation, lambda rate: (rate >= 0) & (rate <= 1), "between 0 and 1")

    def field(self, t: Array, u: Array, x: Array) -> Array:
        return (1 - self.mutation) * x * u + (self.mutation / len(x) - x) * (x @ u)


@dataclass(frozen=True, eq=False)
class Projection(Dynamics):
    """The feasible velocity that is nearest to u. It jumps where a share reaches 0."""

    ignores_common_term = stops_at_zero = True

    def field(self, t: Array, u: Array, x: Array) -> Array:
        used = (x > 0) * 1
        moving = used + (1 - used) * (u >= u[:, None])  # in row a: the actions in use, and the others as good as a
        level = maximum(used @ u / used.sum(), (moving @ u / moving.sum(axis=1)).max(axis=0))
        return used * (u - level) + (1 - used) * positive_part(u - level)


@dataclass(frozen=True, eq=False)
class BestResponse(Dynamics):
    """x' = b - x, where b is the even mixture of the best replies. It jumps where they change."""

    ignores_common_term = True

    def field(self, t: Array, u: Array, x: Array) -> Array:
        best = (u[:, None] >= u).prod(axis=1)  # u.max() would break ties by the order of the actions
        return best / best.sum() - x


@dataclass(frozen=True, eq=False)
class DiscreteReplicator(InLogarithms):
    """The next shares are x u/(x.u)."""

    needs_positive_payoffs = True

    def step(self, t: Array, u: Array, y: Array) -> Array:
        return np.log(softmax(y)) + np.log(u)
