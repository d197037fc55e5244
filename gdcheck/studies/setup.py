"""One game under one dynamics from one start, as the options of a command describe it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from gdcheck.dynamics.names import NAME_OF, Rules, spelling
from gdcheck.dynamics.payoffs import OnePopulation, payoff_vector
from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.generators.starts import strongest_pull
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.plain import plain
from gdcheck.orbits.solve import solve_case
from gdcheck.studies import typed
from gdcheck.studies.options import Options, all_dynamics, in_terms_of_options, initial_motions

LARGEST_PULL = 1e100  # so that its products with shares, times and itself stay finite


@dataclass(frozen=True, eq=False)
class Setup:
    """The arguments of `gdcheck.solve`, but for the times. With no `x0` the start is uniform."""

    game: Game
    dynamics: Rules
    x0: Any = None
    derivatives: Any = None
    velocity: Any = None
    stored: Case | None = None  # a counterexample's, which is solved as it is. The game then only supplies labels.

    @property
    def start(self) -> Any:
        return [[Fraction(1, m)] * m for m in self.game.shape] if self.x0 is None else self.x0

    def case(self) -> Case:
        """In float64."""
        return self._case

    def exact_case(self) -> Case:
        """With the numbers as they were typed."""
        return self.stored or self._laid_out(exact=True)

    @functools.cached_property
    def _case(self) -> Case:
        case = self.stored or self._laid_out(exact=False)
        if case.count > 1:
            raise InputError("start: expected one vector of shares per player, not a batch")
        return case.replace(x0=tuple(x / x.sum() for x in case.x0))

    def _laid_out(self, exact: bool) -> Case:
        return Arguments(exact).case(self.game, self.start, [0], self.dynamics, self.derivatives, self.velocity)

    def solve(self, case: Case, tolerance: float = 1e-12, digits: int | None = None) -> Orbit:
        """This setup's case, with other times or another start."""
        return solve_case(case, tolerance, digits, stored=bool(self.stored))

    @property
    def has_fixed_start(self) -> bool:
        return self.stored is not None and _is_recording(self.stored)

    @property
    def has_table(self) -> bool:
        return isinstance(self.case().payoffs, np.ndarray | OnePopulation)

    @property
    def name(self) -> str:
        if self.has_fixed_start:
            return "the counterexample's own dynamics"
        rules = self.dynamics if isinstance(self.dynamics, tuple) else (self.dynamics,)
        return " against ".join(rule.in_words() or spelling(rule) for rule in rules)


def between_players(case: Case) -> Case:
    """One population as two players who move alike, to whom the theorems apply. Any other case as it is."""
    if not isinstance(case.payoffs, OnePopulation):
        return case
    twice = {name: own and own * 2 for name, own in vars(case).items() if name in ("x0", "derivatives", "velocity")}
    payoffs = np.stack([case.payoffs.matrix, case.payoffs.matrix.swapaxes(0, 1)])
    return Case(payoffs, times=case.times, dynamics=case.rules[0], **twice)


def pace(case: Case) -> float:
    """One over the time in which the payoffs can move a score by about 1."""
    rates = [rule.parameters.get("rates", 1) for rule in case.rules]
    if not isinstance(case.payoffs, np.ndarray | OnePopulation):  # a function's range is known only where it is tried
        pull = max(np.ptp(payoff_vector(case.payoffs, k, case.x0)) * np.max(rates[k]) for k in case.players)
        return float(pull or 1) ** (1 / case.order)
    with np.errstate(over="ignore"):
        return strongest_pull(case.payoffs, rates).item() ** (1 / case.order)


def restricted(case: Case, supports: Sequence[np.ndarray]) -> Case:
    """The case in the game that has only these actions."""

    def kept(vectors: Any) -> Any:
        return vectors and tuple(v if v is None else v[..., used, :, :] for v, used in zip(vectors, supports))

    payoffs = np.asarray(case.payoffs)[np.ix_(np.array(case.players), *supports)]
    return case.replace(
        payoffs=payoffs, x0=kept(case.x0), derivatives=kept(case.derivatives), velocity=kept(case.velocity)
    )


def read_setups(game: Game, options: Options, orders: Sequence[int] = (1,), stored: Case | None = None) -> list[Setup]:
    """One for each order, of which `orders` are the default. The options replace the parts of a `stored` case."""
    if stored and _is_recording(stored) and not options["dynamics"] and (given := [*filter(options.get, options)]):
        raise InputError(
            f"--{given[0]}: this counterexample holds a user's code as arithmetic for its own start, which cannot be "
            "changed; name the dynamics with --dynamics"
        )
    with in_terms_of_options():
        x0 = typed.per_player("--start", options["start"], game.shape) if options["start"] else None
        each = all_dynamics(options, len(game.shape), orders, stored.dynamics if stored else None)
        motions = initial_motions(options, game.shape, each)
        setups = [Setup(game, dynamics, x0, **motion) for dynamics, motion in zip(each, motions)]
        if stored:
            return [_changing(stored, setup, any(options.values())) for setup in setups]
        for case in map(Setup.case, setups):
            if not 1 / LARGEST_PULL < pace(case) ** case.order < LARGEST_PULL:
                raise InputError(f"payoff differences times rates must lie between 1e-100 and {LARGEST_PULL:g}")
    return setups


def _is_recording(stored: Case) -> bool:
    return any(type(rule) not in NAME_OF for rule in stored.rules)


def _changing(stored: Case, asked: Setup, has_options: bool) -> Setup:
    x0 = plain(stored.x0) if asked.x0 is None else asked.x0
    if has_options:
        fresh = replace(asked, dynamics=plain(asked.dynamics), x0=x0).case()
        given = {name: getattr(fresh, name) for name in ("derivatives", "velocity") if getattr(asked, name)}
        stored = stored.replace(dynamics=fresh.dynamics, x0=fresh.x0, **given)
    return replace(asked, x0=x0, stored=stored)
