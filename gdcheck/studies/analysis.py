"""The structure of a game, and what the theorems predict in it."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.errors import InputError
from gdcheck.formulas import deviation_losses
from gdcheck.games import equilibria
from gdcheck.games.dominance import Domination
from gdcheck.games.files import load_game
from gdcheck.games.game import Game, as_game
from gdcheck.generators.equilibria import basin_radius
from gdcheck.maths import smallest
from gdcheck.studies.ceilings import ceilings, eliminations
from gdcheck.studies.setup import Setup

ORDERS = (1, 2, 3)
SHARE = 1e-6


@dataclass(frozen=True)
class Basin:
    """From rest, at every order, play converges to `profile` if each player gives it more than 1 - radius."""

    profile: tuple[int, ...]
    radius: float
    losses: list[float | None]  # of each player's cheapest deviation, which sets the rate of convergence


@dataclass(frozen=True)
class Deadline:
    """From `time` on, the action's share is below the analysis's `share`."""

    player: int
    action: int
    time: float
    theorem: str
    reason: str


@dataclass(frozen=True, eq=False)
class Prediction:
    dynamics: str
    order: int | None  # None for inertial dynamics
    deadlines: list[Deadline]
    limit: tuple[int, ...] | None  # the profile that play is sure to converge to


@dataclass(frozen=True, eq=False)
class Analysis:
    """Players and actions count from 0, as in `game.payoffs`."""

    game: Game
    strictly_dominated: list[Domination]
    weakly_dominated: list[Domination]  # and not strictly
    iterated: list[Domination]  # the strict rounds after the first
    after_weak: list[Domination]  # further actions that fall in strict rounds, once the weakly dominated ones are gone
    strict_equilibria: list[Basin]
    other_pure_equilibria: list[tuple[int, ...]]
    potential: np.ndarray | None
    zero_sum: bool
    start: list[np.ndarray]
    at_rest: bool
    share: float
    predictions: list[Prediction]


def study(setups: Sequence[Setup], share: float) -> Analysis:
    """Of one game and one start, under each setup's dynamics."""
    if not (isinstance(share, Real) and 1e-300 <= share < 1):
        raise InputError(f"share: must lie between 1e-300 and 1, not {share!r}")
    game, cases = setups[0].game, [setup.case() for setup in setups]
    strict, weak_first = eliminations(game, False), eliminations(game, True)
    gone, strict_profiles = {(d.player, d.action) for d in strict}, equilibria.strict_equilibria(game)
    return Analysis(
        game,
        strictly_dominated=[d for d in strict if d.round == 1],
        weakly_dominated=[d for d in weak_first if not d.strict],
        iterated=[d for d in strict if d.round > 1],
        after_weak=[d for d in weak_first if d.strict and (d.player, d.action) not in gone],
        strict_equilibria=[_basin(game, profile) for profile in strict_profiles],
        other_pure_equilibria=sorted(set(equilibria.pure_equilibria(game)) - set(strict_profiles)),
        potential=equilibria.potential(game),
        zero_sum=equilibria.is_zero_sum(game),
        start=[x[:, 0, 0] for x in cases[0].x0],
        at_rest=not any(np.any(motion) for case in cases for motion in case.derivatives or case.velocity or ()),
        share=float(share),
        predictions=[_prediction(setup, float(share)) for setup in setups],
    )


def setups_of(game: Any, dynamics: Any, x0: Any, derivatives: Any, velocity: Any) -> list[Setup]:
    """From the arguments of `gdcheck.analyse`."""
    game = load_game(os.fspath(game)) if isinstance(game, str | os.PathLike) else as_game(game)
    given = list(dynamics) if isinstance(dynamics, list | tuple | range) else [dynamics]
    if not given:
        raise InputError("dynamics: expected at least one order, HigherOrder or Inertial")
    each = [one if isinstance(one, HigherOrder | Inertial) else HigherOrder(one) for one in given]
    for one in each:
        if one.response if isinstance(one, HigherOrder) else not isinstance(one.kernel, PowerKernel | LogKernel):
            raise InputError("dynamics: predictions need no response, and one PowerKernel or LogKernel for all players")
    return [Setup(game, one, x0, derivatives, velocity) for one in each]


def _basin(game: Game, profile: tuple[int, ...]) -> Basin:
    payoffs = game.payoffs[..., None, None]
    losses = [
        smallest(deviation_losses(payoffs, profile, k)[0]).item() if m > 1 else None for k, m in enumerate(game.shape)
    ]
    return Basin(profile, basin_radius(payoffs, profile).item() if max(game.shape) > 1 else 1.0, losses)


def _prediction(setup: Setup, share: float) -> Prediction:
    case = setup.case()
    soonest: dict[tuple[int, int], Deadline] = {}
    found = [Deadline(c.player, c.action, c.deadline(share), c.theorem, c.reason) for c in ceilings(setup.game, case)]
    for deadline in sorted(found, key=lambda deadline: deadline.time if deadline.time >= 0 else math.inf):
        soonest.setdefault((deadline.player, deadline.action), deadline)
    left = [[a for a in np.flatnonzero(x).tolist() if (k, a) not in soonest] for k, x in enumerate(case.x0)]
    limit = tuple(actions[0] for actions in left) if all(len(actions) == 1 for actions in left) else None
    return Prediction(
        setup.name, None if case.is_inertial else case.order, [soonest[a] for a in sorted(soonest)], limit
    )
