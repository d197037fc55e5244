"""What the theorems promise of one start: curves that shares stay under.

Dominance gives the envelopes of `gdcheck.formulas.envelopes`. The curves of a basin are read off the catalogue's own
claim, so that a study says exactly what campaigns test.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from gdcheck import limits
from gdcheck.claims import catalogue
from gdcheck.claims.bound import Assumption, Bound
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.formulas.envelopes import WEAK_ROUND, Envelope, as_eliminations, deadline, envelopes
from gdcheck.games import dominance
from gdcheck.games.equilibria import strict_equilibria
from gdcheck.games.game import Game
from gdcheck.generators.equilibria import basin_radius
from gdcheck.orbits.case import Case
from gdcheck.studies.setup import pace

LEAST_LOG = -745  # of a float64
DOMINANCE = "extinction.iterated"
# The claims about a basin, each with its name and with how the labels start of its bounds on single deviations.
BASINS = {
    "folk.strict_basin": ("Theorem 5.1 IV", "relative score"),
    "inertial_folk.strict_basin": ("the inertial folk theorem", "rise in theta'"),
}


@functools.lru_cache(8)
def eliminations(game: Game, weak_first: bool) -> list[dominance.Domination]:
    if not weak_first and all(found.strict for found in eliminations(game, True)):
        return eliminations(game, True)
    return dominance.iterated(game, weak_first)


@dataclass(frozen=True, eq=False)
class Ceiling:
    player: int
    action: int
    theorem: str
    reason: str
    log_share: Callable[[np.ndarray], np.ndarray]  # (T,) times to (T, cases)
    deadline: Callable[[float], float]  # from which it stays under a given share; infinite if none is found


@np.errstate(all="ignore")
def ceilings(game: Game, case: Case) -> list[Ceiling]:
    """For starts that share one support. On a face, the theorems apply to the game of the actions in play."""
    players, case, game = len(game.shape), _between_players(case), game.strategic_form
    theorems = set.intersection(*(set(rule.theorems()) for rule in case.rules))
    is_table = isinstance(case.payoffs, np.ndarray) and max(game.shape) <= limits.ANALYSED_ACTIONS
    if not theorems or not is_table or len({rule.order for rule in case.rules}) > 1:
        return []
    supports = [np.flatnonzero(x[:, 0, 0]) for x in case.x0]
    if tuple(map(len, supports)) != game.shape:
        case = _restricted(case, supports)
        game = Game(np.asarray(case.payoffs)[..., 0, 0])
    found = _of_dominance(game, case) if DOMINANCE in theorems else []
    for name in theorems & BASINS.keys():
        found += _of_basin(game, case, name)
    return [replace(c, action=int(supports[c.player][c.action])) for c in found if c.player < players]


def _between_players(case: Case) -> Case:
    """One population as two players who move alike, to whom the theorems apply. Any other case as it is."""
    if not isinstance(case.payoffs, OnePopulation):
        return case
    twice = {name: own and own * 2 for name, own in vars(case).items() if name in ("x0", "derivatives", "velocity")}
    payoffs = np.stack([case.payoffs.matrix, case.payoffs.matrix.swapaxes(0, 1)])
    return Case(payoffs, times=case.times, dynamics=case.rules[0], **twice)


def _restricted(case: Case, supports: Sequence[np.ndarray]) -> Case:
    """The case in the game that has only these actions."""

    def kept(vectors: tuple[np.ndarray, ...] | None) -> tuple[np.ndarray, ...] | None:
        return vectors and tuple(v if v is None else v[..., used, :, :] for v, used in zip(vectors, supports))

    payoffs = np.asarray(case.payoffs)[np.ix_(np.array(case.players), *supports)]
    return case.replace(
        payoffs=payoffs, x0=kept(case.x0), derivatives=kept(case.derivatives), velocity=kept(case.velocity)
    )


def _of_dominance(game: Game, case: Case) -> list[Ceiling]:
    def ceiling(e: Envelope, theorem: str, reason: str) -> Ceiling:
        return Ceiling(
            e.player, e.action, theorem, reason, lambda t: -e(t[:, None]), lambda x: float(deadline([e], x).max())
        )

    strict = envelopes(case, as_eliminations(eliminations(game, False)))
    found = [ceiling(e, "Theorem 4.1", f"{'iteratively' if e.round > 1 else 'strictly'} dominated") for e in strict]
    has_weak = eliminations(game, True) is not eliminations(game, False)
    if (
        has_weak
        and case.order > 1
        and not any(np.ptp(bias, axis=0).any() for k in case.players for bias in case.jet(k)[1:])
    ):
        known = {(e.player, e.action) for e in strict}
        for e in envelopes(case, as_eliminations(eliminations(game, True))):
            if (e.player, e.action) not in known:
                reason = "weakly dominated" if e.round == WEAK_ROUND else "dominated once weakly dominated actions go"
                found.append(ceiling(e, "Theorem 4.3", reason))
    return found


def _of_basin(game: Game, case: Case, name: str) -> list[Ceiling]:
    if max(game.shape) == 1:
        return []
    # Basins do not overlap, so only the nearest equilibrium can hold the start.
    for profile in sorted(strict_equilibria(game), key=lambda profile: _astray(case, profile))[:4]:
        astray, radius = _astray(case, profile), basin_radius(case.payoffs, profile).item()
        for eps in np.geomspace(astray, radius, 34)[1:-1] if 0 < astray < radius else ():
            near = case.replace(equilibrium=profile, eps=np.array([[eps]]))
            if all(np.all(part.condition) for part in _said(name, near, case.log_x0) if isinstance(part, Assumption)):
                return _Basin(near, name).ceilings()
    return []


def _astray(case: Case, profile: tuple[int, ...]) -> float:
    return max(float(np.delete(x, a, axis=0).sum(axis=0).max()) for x, a in zip(case.x0, profile))


@np.errstate(all="ignore")
def _said(name: str, case: Case, log_x: list[np.ndarray]) -> list[Bound | Assumption]:
    """What the claim would say if the orbit had these shares."""
    [claim] = catalogue.built_in(name)
    return [*claim.check(case, lambda _: SimpleNamespace(log_x=log_x))]  # type: ignore[misc]


class _Basin:
    """For each player with a choice, the claim has a bound that limits each deviation, and is monotone in it."""

    def __init__(self, case: Case, name: str) -> None:
        self.name, (self.theorem, self.label) = name, BASINS[name]
        self.case, self.choosers = case, [k for k in case.players if case.sizes[k] > 1]
        self.deviations = [(k, a) for k in self.choosers for a in range(case.sizes[k]) if a != case.equilibrium[k]]
        self.grid = np.geomspace(1e-3, 1e15, 4000) / pace(case)
        self._depths = functools.lru_cache(4)(self._least_depths)
        self._deadlines = functools.cache(self._last_times_allowed)

    def ceilings(self) -> list[Ceiling]:
        def ceiling(i: int, k: int, a: int) -> Ceiling:
            return Ceiling(
                k,
                a,
                self.theorem,
                "the start is in the basin of a strict equilibrium",
                lambda t: -self._depths(np.asarray(t, float).tobytes())[i],
                lambda share: self._deadlines(share)[i],
            )

        return [ceiling(i, *deviation) for i, deviation in enumerate(self.deviations)]

    def _allows(self, times: np.ndarray, depths: np.ndarray) -> np.ndarray:
        """Whether each deviation may have the share exp(-depth), as (deviations, times, cases)."""
        parts = np.split(-depths, np.cumsum(np.array(self.case.sizes) - 1)[:-1])
        log_x = [np.insert(part, a, 0, axis=0) for part, a in zip(parts, self.case.equilibrium)]
        said = _said(self.name, self.case.replace(times=times[:, None]), log_x)
        bounds = [part for part in said if isinstance(part, Bound) and part.label.startswith(self.label)]
        return np.concatenate([~(bound.left > bound.right) for bound in bounds])

    def _least_depths(self, packed_times: bytes) -> np.ndarray:
        times = np.frombuffer(packed_times)
        depths = np.zeros((len(self.deviations), len(times), self.case.count))
        for step in -LEAST_LOG / 2.0 ** np.arange(1, 25):
            depths += step * ~self._allows(times, depths + step)
        return depths

    def _last_times_allowed(self, share: float) -> list[float]:
        allowed = self._allows(self.grid, np.full((len(self.deviations), 1, 1), -np.log(share)))
        later = np.append(self.grid, np.inf)
        return [float(later[np.flatnonzero(row.any(axis=1)).max(initial=-1) + 1]) for row in allowed]
