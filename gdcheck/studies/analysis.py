"""The structure of a game, and what the theorems predict in it."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.payoffs import opponents, own_axis_first
from gdcheck.errors import InputError
from gdcheck.games import equilibria
from gdcheck.games.dominance import Domination
from gdcheck.games.ess import is_evolutionarily_stable
from gdcheck.games.game import Game
from gdcheck.games.nash import nash_equilibria
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64
from gdcheck.studies.ceilings import ceilings, eliminations
from gdcheck.studies.rest_points import RestPoint, rest_points
from gdcheck.studies.setup import Setup, pace

ORDERS = (1, 2, 3)
SHARE = 1e-6
OBSERVED_WORK, OBSERVED_STEPS = 200_000_000, 3_000  # steps times payoffs, and steps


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
    observed: float | None = None  # when a solved orbit last fell below it; None if it was not followed so far


@dataclass(frozen=True, eq=False)
class Prediction:
    dynamics: str
    order: int | None  # None unless the order is a parameter of the dynamics
    deadlines: list[Deadline]
    limit: tuple[int, ...] | None  # the profile that play is sure to converge to
    rest_points: list[RestPoint] | None  # None if the game is too large to search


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
    nash: list[list[np.ndarray]]  # of a continuum, its corners; of one population, the symmetric equilibria
    nash_components: list[int]  # the corners of one continuum have the same number
    nash_missing: str  # why the list may be incomplete
    evolutionarily_stable: list[bool | None] | None  # for one population, whether each equilibrium is
    potential: np.ndarray | None
    zero_sum: bool
    start: list[np.ndarray]
    at_rest: bool
    share: float
    predictions: list[Prediction]


def study(setups: Sequence[Setup], share: float, stage: Callable[[str], object] = str) -> Analysis:
    """Of one game and one start, under each setup's dynamics."""
    if not (isinstance(share, Real) and 1e-300 <= share < 1):
        raise InputError(f"share: must lie between 1e-300 and 1, not {share!r}")
    game, cases = setups[0].game, [setup.case for setup in setups]
    limits.require_at_most("one player's actions, in an analysis", max(game.shape), limits.ANALYSED_ACTIONS)
    stage("looking for dominated actions")
    strict, weak_first = (
        [d for d in eliminations(game.strategic_form, weak) if d.player < len(game.shape)] for weak in (False, True)
    )
    gone = {(d.player, d.action) for d in strict}
    stage("looking for equilibria")
    pure_profiles = _own(game, equilibria.pure_equilibria(game))
    strict_profiles = _own(game, equilibria.strict_equilibria(game))
    nash = nash_equilibria(game, strict)
    points = nash.in_floats()
    stable = [is_evolutionarily_stable(game, x) for [x] in nash.points] if game.one_population else None
    stage("following the dynamics")
    motions = [own for case in cases for own in (*(case.derivatives or ()), *(case.velocity or ()))]
    return Analysis(
        game,
        strictly_dominated=[d for d in strict if d.round == 1],
        weakly_dominated=[d for d in weak_first if not d.strict],
        iterated=[d for d in strict if d.round > 1],
        after_weak=[d for d in weak_first if d.strict and (d.player, d.action) not in gone],
        strict_equilibria=_basins(game, strict_profiles),
        other_pure_equilibria=[*itertools.filterfalse(set(strict_profiles).__contains__, pure_profiles)],
        nash=points,
        nash_components=nash.components,
        nash_missing=nash.missing,
        evolutionarily_stable=stable,
        potential=equilibria.potential(game),
        zero_sum=equilibria.is_zero_sum(game),
        start=[x[:, 0, 0] for x in cases[0].x0],
        at_rest=not any(map(np.any, motions)),
        share=float(share),
        predictions=[_prediction(setup, float(share), points) for setup in setups],
    )


def _own(game: Game, profiles: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Of the strategic form's profiles, those that one population can play."""
    return [own[:1] for own in profiles if own[0] == own[1]] if game.one_population else profiles


def _basins(game: Game, profiles: list[tuple[int, ...]]) -> list[Basin]:
    """As `generators.equilibria.basin_radius` for a batch, but quick for one large game with many equilibria."""
    payoffs, found = game.strategic_form.payoffs, []
    tables = [np.ascontiguousarray(own_axis_first(payoffs, k)) for k in range(len(game.shape))]
    for profile in profiles:
        played, ratio, losses = profile * (1 + game.one_population), 1.0, list[float | None]()
        for k, table in enumerate(tables):
            loss = table[played[k]] - table
            at_profile, least = (
                np.delete(own, played[k])
                for own in (loss[:, *opponents(played, k)], loss.reshape(len(loss), -1).min(1))
            )
            ratio = (at_profile / (at_profile - np.minimum(least, 0))).min(initial=ratio)
            losses.append(float(at_profile.min()) if len(at_profile) else None)
        found.append(Basin(profile, float(1 - (1 - ratio) ** (1 / max(len(played) - 1, 1))), losses))
    return found


def _prediction(setup: Setup, share: float, nash: list[list[np.ndarray]]) -> Prediction:
    case = setup.case
    soonest: dict[tuple[int, int], Deadline] = {}
    found = [Deadline(c.player, c.action, c.deadline(share), c.theorem, c.reason) for c in ceilings(setup.game, case)]
    for deadline in sorted(found, key=lambda deadline: deadline.time if deadline.time >= 0 else math.inf):
        soonest.setdefault((deadline.player, deadline.action), deadline)
    left = [[a for a in np.flatnonzero(x).tolist() if (k, a) not in soonest] for k, x in enumerate(case.x0)]
    is_sure = all(len(own) == 1 and rule.theorems() for own, rule in zip(left, case.rules))
    return Prediction(
        setup.name,
        case.order if all("order" in rule.parameters for rule in case.rules) else None,
        _observed(setup, [soonest[action] for action in sorted(soonest)], share),
        tuple(own[0] for own in left) if is_sure else None,
        rest_points(setup, nash),
    )


def _observed(setup: Setup, deadlines: list[Deadline], share: float) -> list[Deadline]:
    """The orbit is followed to the last deadline, or as far as a fixed number of steps takes it."""
    steps = min(OBSERVED_WORK // setup.game.payoffs.size, OBSERVED_STEPS)
    if not deadlines or steps < 20:
        return deadlines
    case, unit = setup.case, 1 / pace(setup.case)
    end = np.clip(np.nan_to_num([d.time for d in deadlines], nan=np.inf).max(), unit, 1e12 * unit)
    times = np.r_[0, np.geomspace(unit / 100, 1.01 * end, 1500)]
    log_x = Solver(Float64(1e-10, steps))(case.replace(times=times[:, None]), shares_only=True).log_x

    def last_fall(deadline: Deadline) -> float | None:
        excess = log_x[deadline.player][deadline.action, :, 0] - math.log(share)
        if not (above := np.flatnonzero(excess > 0)).size:
            return 0.0
        if not (excess[(i := above[-1]) + 1 :][:1] <= 0).any():
            return None
        return float(np.interp(0, excess[[i + 1, i]], times[[i + 1, i]]))

    return [replace(deadline, observed=last_fall(deadline)) for deadline in deadlines]
