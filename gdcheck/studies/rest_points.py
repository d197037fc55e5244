"""Rest points of any dynamics: shares from which play that starts at rest never moves."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdcheck.games.restricted import faces, restricted_equilibria
from gdcheck.maths.trees import map_arrays
from gdcheck.studies.flow import LATER, Flow
from gdcheck.studies.newton import roots
from gdcheck.studies.setup import Setup, pace
from gdcheck.studies.stability import stability

MOST_ACTIONS, MOST_PAYOFFS, MOST_SEARCHES = 40, 50_000, 50
POINTS_TIMES_ACTIONS = 600  # leaves room for every rest point of the replicator dynamics in a 4x4 game
SEEDS, SEEDED_PAYOFFS = 24, 100_000  # of each of two kinds; a large game has fewer
STILL = 1e-10  # the relative change of a share in one natural unit of time


@dataclass(frozen=True, eq=False)
class RestPoint:
    shares: list[np.ndarray]
    stability: str
    eigenvalues: list[complex]  # of a map, its multipliers; the leading one first


def rest_points(setup: Setup, equilibria: Sequence[list[np.ndarray]]) -> list[RestPoint] | None:
    """None if the game is too large. The equilibria and restricted equilibria are tried, and others searched for."""
    if sum(setup.game.shape) > MOST_ACTIONS or setup.game.payoffs.size > MOST_PAYOFFS:
        return None
    finder = _Finder(setup)
    known = [np.concatenate(x).astype(float) for x in (*equilibria, *restricted_equilibria(setup.game))]
    for x in known[: 3 * finder.room]:
        finder.consider(x[:, None])
    for flow in finder.faces() if len(finder.found) < finder.room else ():
        for x in finder.search(flow, known).T:
            finder.consider(x[:, None])
    return finder.found


def is_at_rest(setup: Setup) -> bool:
    case = setup.case
    flow, x = Flow(case), np.concatenate(case.x0)[:, 0]
    return bool(np.abs(_motion(flow, flow.start(x), 1 / pace(case))).max() < 1e-14)


def _motion(flow: Flow, z: np.ndarray, h: float) -> np.ndarray:
    """How the shares change in a few steps, now and later. In proportion, where a share cannot reach 0."""
    x, after = flow.shares(z), np.concatenate([flow.steps(z, h), flow.steps(z, h, 3 * LATER)[-1:]])
    with np.errstate(all="ignore"):
        change = np.where(_keeps_faces(flow)[:, None], np.log(after / x), after - x)
    return change[:, flow.in_play].reshape(-1, z.shape[1])


def _keeps_faces(flow: Flow) -> np.ndarray:
    return np.repeat([rule.keeps_faces(m) for rule, m in zip(flow.case.rules, flow.case.sizes)], flow.case.sizes)


class _Finder:
    def __init__(self, setup: Setup) -> None:
        uniform = tuple(np.full((m, 1, 1), 1 / m) for m in setup.game.shape)
        self.game, self.whole = setup.game, Flow(setup.case.replace(x0=uniform, derivatives=None, velocity=None))
        self.h, self.kept = 0.5 / pace(self.whole.case), _keeps_faces(self.whole)
        self.cuts = np.cumsum(self.game.shape)[:-1]
        self.room = POINTS_TIMES_ACTIONS // sum(self.game.shape)
        self.found: list[RestPoint] = []
        self._flows: dict[bytes, Flow] = {}

    def flow(self, x: np.ndarray) -> Flow:
        used = (x[:, 0] > 0) | ~self.kept
        if used.tobytes() not in self._flows:
            x0 = tuple(own / own.sum() for own in np.split(used[:, None, None], self.cuts))
            self._flows[used.tobytes()] = Flow(self.whole.case.replace(x0=x0))
        return self._flows[used.tobytes()]

    def consider(self, x: np.ndarray) -> None:
        flow, known = self.flow(x), (np.concatenate(point.shares)[:, None] for point in self.found)
        if len(self.found) >= self.room or any(
            np.abs(x - other).max() < 1e-6 and self.flow(other) is flow for other in known
        ):
            return
        for z in [flow.settled(x, self.h), flow.start(x)][: 1 + bool(flow.memory.size)]:
            if flow.in_play.sum() == len(self.game.shape) or np.abs(_motion(flow, z, self.h)).max() < STILL:
                verdict = stability(self.game, flow, self.whole, z, self.h)
                self.found.append(RestPoint(np.split(x[:, 0], self.cuts), *verdict))
                return

    def faces(self) -> list[Flow]:
        """Dynamics that do not move without a difference in payoffs are searched only in the interior."""
        level = Flow(self.whole.case.replace(payoffs=map_arrays(np.ones_like, self.whole.case.payoffs)))
        if not self.kept.any() or np.abs(_motion(level, level.start(level.random_shares(2)), self.h)).max() < STILL:
            return [self.whole]
        flows = [self.whole]
        for face in itertools.islice(faces(self.game.shape), MOST_SEARCHES):
            used = np.concatenate([np.bincount(own, minlength=m) for own, m in zip(face, self.game.shape)])
            flows.append(self.flow(used[:, None]))
        return [*dict.fromkeys(flows)]

    @np.errstate(all="ignore")
    def search(self, flow: Flow, known: list[np.ndarray]) -> np.ndarray:
        """Isolated rest points, as columns. The unknowns are the logarithms of the shares, and any memory."""
        n, count = flow.in_play.sum(), min(SEEDS, SEEDED_PAYOFFS // self.game.payoffs.size)
        near = [x[flow.in_play] + 0.01 for x in known if not x[~flow.in_play].any()][:count]
        seeds = np.c_[flow.random_shares(count), flow.normalised(np.reshape(near, (-1, n)).T)]

        def motion(unknowns: np.ndarray) -> np.ndarray:
            z = flow.with_memory(flow.start(flow.normalised(np.exp(unknowns[:n]))), unknowns[n:])
            return np.r_[_motion(flow, z, self.h), flow.change(z, self.h)[flow.memory] if flow.memory.size else z[:0]]

        found, ranks = roots(motion, np.r_[np.log(seeds[flow.in_play]), flow.start(seeds)[flow.memory]], 2)
        x, free = flow.normalised(np.exp(found[:n])), len(found) - len(self.game.shape)
        # Where a share can reach 0, its logarithm need not settle. Near an equilibrium, that is the one found.
        vanishing = ((x < 1e-3) & ~self.kept[:, None]).sum(axis=0)
        is_known = [np.abs(x - np.concatenate(point.shares)[:, None]).max(axis=0) < 1e-3 for point in self.found]
        return x[:, (ranks >= free) | ((ranks >= free - vanishing) & ~np.any(is_known, axis=0))]
