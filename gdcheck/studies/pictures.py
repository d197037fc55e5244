"""What the pictures of `gdcheck orbit` show beside the orbit: the theorems' bounds, other orbits, and rest points."""

import contextlib
from dataclasses import dataclass, field

import numpy as np

from gdcheck.errors import SolverError
from gdcheck.games.game import Game
from gdcheck.games.nash import nash_equilibria
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.plotting import MOST_POINTS
from gdcheck.studies.ceilings import ceilings, eliminations
from gdcheck.studies.rest_points import MOST_ACTIONS, RestPoint, rest_points
from gdcheck.studies.runs import Run

Shares = list[np.ndarray]  # of each player


@dataclass(frozen=True, eq=False)
class Panel:
    """One column of a picture."""

    game: Game
    dynamics: str
    orbit: Orbit
    discrete: bool
    bounds: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)  # by player and action
    others: list[Shares] = field(default_factory=list)  # orbits from other starts, at rest
    equilibria: list[Shares] = field(default_factory=list)
    continua: list[tuple[int, int]] = field(default_factory=list)  # pairs of equilibria with only equilibria between
    rest_points: list[RestPoint] = field(default_factory=list)


def over_time(run: Run) -> Panel:
    t = np.linspace(0, float(run.orbit.times[-1]), 400)
    least: dict[tuple[int, int], np.ndarray] = {}
    for ceiling in ceilings(run.setup.game, run.setup.case):
        action = ceiling.player, ceiling.action
        least[action] = np.fmin(least.get(action, np.inf), ceiling.log_share(t)[:, 0])
    # A bound above 1 says nothing.
    bounds = {action: (t, np.exp(np.where(logs < 0, logs, np.nan))) for action, logs in least.items() if logs.min() < 0}
    return Panel(run.setup.game, run.setup.name, run.orbit, run.setup.case.discrete, bounds)


def portrait(run: Run) -> Panel:
    setup, game, case = run.setup, run.setup.game, run.setup.case
    times = np.asarray(run.orbit.times[:: -(-len(run.orbit.times) // MOST_POINTS)], float)[:, None]
    others = []
    for x0 in [] if setup.has_fixed_start else _spread_of_starts(game.shape):
        start = tuple(x[:, None, None] for x in x0)
        with contextlib.suppress(SolverError):  # one that cannot be followed is left out of the background
            others.append(
                setup.solve(case.replace(x0=start, times=times, derivatives=None, velocity=None), 1e-9).shares
            )
    if sum(game.shape) > MOST_ACTIONS or not setup.has_table:
        return Panel(game, setup.name, run.orbit, case.discrete, others=others)
    nash = nash_equilibria(game, eliminations(game.strategic_form, False))
    equilibria = nash.in_floats()
    resting = [] if setup.has_fixed_start else rest_points(setup, equilibria) or []
    return Panel(game, setup.name, run.orbit, case.discrete, {}, others, equilibria, nash.segments, resting)


def _spread_of_starts(shape: tuple[int, ...]) -> list[Shares]:
    """All over a game's square or triangle, and else at random, unless the game is large."""
    if shape == (2, 2):
        levels = [np.array([share, 1 - share]) for share in np.linspace(0.1, 0.9, 4)]
        return [[x, y] for x in levels for y in levels]
    if shape == (3,):
        return [[(np.array([i, j, 4 - i - j]) + 0.3) / 4.9] for i in range(5) for j in range(5 - i)]
    if shape == (2,):
        return [[np.array([share, 1 - share])] for share in np.linspace(0.03, 0.97, 12)]
    rng = np.random.default_rng(0)
    return [[rng.dirichlet([2] * m) for m in shape] for _ in range(4 if sum(shape) <= MOST_ACTIONS else 0)]
