"""One game under one dynamics from one start."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from gdcheck.dynamics.names import NAME_OF, Rules, spelling
from gdcheck.dynamics.payoffs import OnePopulation, payoff_vector
from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.generators.starts import strongest_pull
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.solve import solve_case

PerPlayer = ArrayLike | Sequence[object]


@dataclass(frozen=True, eq=False)
class Setup:
    """The arguments of `gdcheck.solve`, but for the times. With no `x0` the start is uniform."""

    game: Game
    dynamics: Rules
    x0: PerPlayer | None = None
    derivatives: PerPlayer | None = None
    velocity: PerPlayer | None = None
    stored: Case | None = None  # a counterexample's, which is solved as it is. The game then only supplies labels.

    @property
    def start(self) -> PerPlayer:
        return [[Fraction(1, m)] * m for m in self.game.shape] if self.x0 is None else self.x0

    @functools.cached_property
    def case(self) -> Case:
        """In float64."""
        case = self.stored or self._laid_out(exact=False)
        if case.count > 1:
            raise InputError("start: expected one vector of shares per player, not a batch")
        return case.replace(x0=tuple(x / x.sum() for x in case.x0))

    def exact_case(self) -> Case:
        """With the numbers as they were typed."""
        return self.stored or self._laid_out(exact=True)

    def _laid_out(self, exact: bool) -> Case:
        return Arguments(exact).case(self.game, self.start, [0], self.dynamics, self.derivatives, self.velocity)

    def solve(self, case: Case, tolerance: float = 1e-12, digits: int | None = None) -> Orbit:
        """This setup's case, with other times or another start."""
        return solve_case(case, tolerance, digits, stored=bool(self.stored))

    @property
    def has_fixed_start(self) -> bool:
        return self.stored is not None and holds_users_code(self.stored)

    @property
    def has_table(self) -> bool:
        return isinstance(self.case.payoffs, np.ndarray | OnePopulation)

    @property
    def name(self) -> str:
        if self.has_fixed_start:
            return "the counterexample's own dynamics"
        rules = self.dynamics if isinstance(self.dynamics, tuple) else (self.dynamics,)
        return " against ".join(rule.in_words() or spelling(rule) for rule in rules)


def pace(case: Case) -> float:
    """One over the time in which the payoffs can move a score by about 1."""
    rates = [rule.parameters.get("rates", 1) for rule in case.rules]
    if not isinstance(case.payoffs, np.ndarray | OnePopulation):  # a function's range is known only where it is tried
        pull = max(np.ptp(payoff_vector(case.payoffs, k, case.x0)) * np.max(rates[k]) for k in case.players)
        return float(pull or 1) ** (1 / case.order)
    with np.errstate(over="ignore"):
        return strongest_pull(case.payoffs, rates).item() ** (1 / case.order)


def holds_users_code(stored: Case) -> bool:
    return any(type(rule) not in NAME_OF for rule in stored.rules)
