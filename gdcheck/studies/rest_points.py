"""Rest points of any dynamics: shares from which play that starts at rest never moves."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gdcheck.games.restricted import faces, restricted_equilibria
from gdcheck.maths.trees import map_arrays
from gdcheck.studies.flow import LATER, Flow
from gdcheck.studies.setup import Setup, pace
from gdcheck.studies.stability import stability

MOST_ACTIONS, MOST_POINTS, MOST_SEARCHES = 40, 100, 50
SEEDS, NEWTON_STEPS = 24, 40
STILL = 1e-10  # the relative change of a share in one natural unit of time
Residual = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class RestPoint:
    shares: list[np.ndarray]
    stability: str
    eigenvalues: list[complex]  # of a map, its multipliers; the leading one first


def rest_points(setup: Setup, equilibria: Sequence[list[np.ndarray]]) -> list[RestPoint] | None:
    """None if the game is too large. The equilibria and restricted equilibria are tried, and others searched for."""
    if sum(setup.game.shape) > MOST_ACTIONS:
        return None
    search = _Search(setup)
    known = [np.concatenate(x).astype(float) for x in (*equilibria, *restricted_equilibria(setup.game))]
    for x in known[: 3 * MOST_POINTS]:
        search.consider(x[:, None])
    for flow in search.faces():
        for x in search.roots(flow, known).T:
            search.consider(x[:, None])
    return search.found


def is_at_rest(setup: Setup) -> bool:
    case = setup.case()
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


class _Search:
    def __init__(self, setup: Setup) -> None:
        uniform = tuple(np.full((m, 1, 1), 1 / m) for m in setup.game.shape)
        self.game, self.whole = setup.game, Flow(setup.case().replace(x0=uniform, derivatives=None, velocity=None))
        self.h, self.kept = 0.5 / pace(self.whole.case), _keeps_faces(self.whole)
        self.cuts = np.cumsum(self.game.shape)[:-1]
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
        if len(self.found) >= MOST_POINTS or any(
            np.abs(x - other).max() < 1e-6 and self.flow(other) is flow for other in known
        ):
            return
        if (z := self._state_at_rest(flow, x)) is not None:
            self.found.append(
                RestPoint(np.split(x[:, 0], self.cuts), *stability(self.game, flow, self.whole, z, self.h))
            )

    def _state_at_rest(self, flow: Flow, x: np.ndarray) -> np.ndarray | None:
        """The start itself or, if the state remembers the past, the start with that memory settled."""
        z = flow.start(x)
        if np.abs(_motion(flow, z, self.h)).max(initial=0) < STILL:
            return z
        if flow.depth == flow.case.order:
            return None
        memory = np.eye(len(z))[:, (z == flow.start(self._seeds(flow, 2))).all(axis=1)]
        if not memory.size:
            return None

        def with_memory(offsets: np.ndarray) -> np.ndarray:
            return np.r_[
                _motion(flow, z + memory @ offsets, self.h),
                flow.shares(z + memory @ offsets) - x,
                self._drift(flow, z + memory @ offsets),
            ]

        offsets, _ = _newton(with_memory, np.zeros((len(memory.T), 1)), np.inf)
        return z + memory @ offsets if offsets.size else None

    def _drift(self, flow: Flow, z: np.ndarray) -> np.ndarray:
        """The motion one step later, which a memory cannot be set to hide as well."""
        return _motion(flow, flow.advance(z) if flow.case.discrete else z + self.h * flow.advance(z), self.h)

    def faces(self) -> list[Flow]:
        """Dynamics that do not move without a difference in payoffs are searched only in the interior."""
        case, seeds = self.whole.case, self._seeds(self.whole, 2)
        level = Flow(case.replace(payoffs=map_arrays(np.ones_like, case.payoffs)))
        if not self.kept.any() or np.abs(_motion(level, level.start(seeds), self.h)).max() < STILL:
            return [self.whole]
        supports = itertools.islice(faces(self.game.shape), MOST_SEARCHES)
        marks = (
            np.concatenate([np.bincount(own, minlength=m) for own, m in zip(face, self.game.shape)])
            for face in supports
        )
        return [*dict.fromkeys([self.whole, *(self.flow(mark[:, None]) for mark in marks)])]

    def _seeds(self, flow: Flow, count: int) -> np.ndarray:
        return self._normalised(
            np.random.default_rng(0).exponential(size=(len(self.kept), count)) * flow.in_play[:, None]
        )

    def _normalised(self, weights: np.ndarray) -> np.ndarray:
        return np.concatenate([own / own.sum(axis=0) for own in np.split(weights, self.cuts)])

    @np.errstate(all="ignore")
    def roots(self, flow: Flow, known: list[np.ndarray]) -> np.ndarray:
        """Isolated rest points, by Newton's method in the logarithms of the shares."""
        free = flow.in_play.sum() - len(self.game.shape)
        near = [(x + 0.01) * flow.in_play for x in known if not x[~flow.in_play].any()][:SEEDS]
        seeds = np.c_[self._seeds(flow, SEEDS), np.reshape(near, (-1, len(self.kept))).T][flow.in_play]

        def shares(logs: np.ndarray) -> np.ndarray:
            weights = np.zeros((len(self.kept), logs.shape[1]))
            weights[flow.in_play] = np.exp(logs)
            return self._normalised(weights)

        def motion(logs: np.ndarray) -> np.ndarray:
            return _motion(flow, flow.start(shares(logs)), self.h)

        logs, ranks = _newton(motion, np.log(seeds), 2 if free else 0)
        x = shares(logs)
        # Where a share can reach 0, its logarithm need not settle. Near an equilibrium, that is the one found.
        settled = ranks >= free - ((x < 1e-6) & ~self.kept[:, None]).sum(axis=0)
        tried = [
            np.abs(x - point[:, None]).max(axis=0) < 1e-3 for point in (np.concatenate(p.shares) for p in self.found)
        ]
        return x[:, settled & ((ranks >= free) | ~np.any(tried, axis=0))]


@np.errstate(all="ignore")
def _newton(residual: Residual, points: np.ndarray, longest: float) -> tuple[np.ndarray, np.ndarray]:
    """The roots that these columns lead to, and the rank of the Jacobian at each."""
    n, roots, ranks = len(points), [points[:, :0]], [np.zeros(0)]
    for _ in range(NEWTON_STEPS if longest else 0):
        nudged = points[:, :, None] + 1e-6 * np.c_[np.zeros(n), np.eye(n)][:, None]
        values = residual(nudged.reshape(n, -1)).reshape(-1, len(points.T), n + 1).transpose(1, 0, 2)
        alive = np.isfinite(values).all(axis=(1, 2))
        points, errors, slopes = (
            points[:, alive],
            values[alive, :, :1],
            np.diff(values[alive][..., [[0, j + 1] for j in range(n)]])[..., 0] / 1e-6,
        )
        done = np.abs(errors).max(axis=(1, 2)) < STILL / 100
        roots.append(points[:, done])
        ranks.append((np.linalg.svd(slopes[done], compute_uv=False) > 1e-5).sum(axis=1))
        step = (np.linalg.pinv(slopes, rcond=1e-5) @ errors)[..., 0].T
        length = np.abs(step).max(axis=0)
        going = ~done & (length > 1e-13)
        if not going.any():
            break
        points = (points - step * np.minimum(1, longest / length))[:, going]
    return np.hstack(roots), np.concatenate(ranks)
