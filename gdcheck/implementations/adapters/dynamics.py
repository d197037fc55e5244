"""Dynamics that a package has and gdcheck does not build in, as references for its adapters."""

from dataclasses import dataclass

from gdcheck.dynamics.interface import Dynamics
from gdcheck.maths import Array, positive_part


class PolicyGradient(Dynamics):
    """Gradient ascent of the mean payoff in softmax scores: QPG, of Srinivasan and others (2018)."""

    def field(self, t: Array, u: Array, x: Array) -> Array:
        ascent = x * (u - x @ u)
        return x * (ascent - x @ ascent)


class FictitiousPlay(Dynamics):
    """The shares are the counts of past best replies, with the start counted as one play."""

    def step(self, t: Array, u: Array, x: Array) -> Array:
        best = (u[:, None] >= u).prod(axis=1)
        return x + (best / best.sum() - x) / (t + 2)


@dataclass(frozen=True, eq=False)
class RegretUpdate(Dynamics):
    """Nash's map: each action gains weight in proportion to the regret of not having played it."""

    rate: float = 0.1

    def step(self, t: Array, u: Array, x: Array) -> Array:
        weights = x + self.rate * positive_part(u - x @ u)
        return weights / weights.sum()
