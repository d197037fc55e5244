"""Any dynamics as a plain function of its own state, in float64, at many states at once."""

import functools
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from gdcheck.errors import InputError, cause_of
from gdcheck.maths.pointwise import Pointwise
from gdcheck.orbits import regimes
from gdcheck.orbits.case import Case
from gdcheck.orbits.equations import Equations, problem_of
from gdcheck.studies.newton import roots

LATER = 1.0  # the time at which the dynamics is read, since a friction r/t has no value at 0
ODD = 0.618  # a flow's times are scaled by this, so as not to hit a zero of its time dependence
_PACKAGE, _USERS_METHODS = Path(__file__).parents[1], ("start", "shares", "field", "step")


@contextmanager
def _running_users_code() -> Iterator[None]:
    """A slip in a user's dynamics is bad input, and is told by its line."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name in _USERS_METHODS]
        if not (theirs := [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)]):
            raise
        place = f"{Path(theirs[-1].filename).name}, line {theirs[-1].lineno}"
        raise InputError(f"{place}: {cause_of(error)}") from error


class Flow:
    """On the face that the case starts on. Columns are points: of everybody's shares, or of all their state arrays."""

    def __init__(self, case: Case) -> None:
        self.case, [(self.regime, _)] = case, regimes.split(case)
        self.equations = Equations(problem_of(case), self.regime, Pointwise)
        self.in_play = np.concatenate(self.regime.supports)
        with _running_users_code():
            self.shapes = [[array.shape for array in self.equations.start(k)] for k in case.players]

    @property
    def depth(self) -> int:
        """The most state arrays that a player has, and so the most steps that a force takes to reach the shares."""
        return max(*map(len, self.shapes), self.case.order)

    @functools.cached_property
    def memory(self) -> np.ndarray:
        """The entries of the state that start at a constant and are not known to be velocities, which rest at 0."""
        z = self.start(self.random_shares(2))
        return np.flatnonzero((z[:, 0] == z[:, 1]) & (self.depth > self.case.order))

    @functools.cached_property
    def usual_speeds(self) -> np.ndarray:
        """The sizes of the field's entries, or of a map's, at some starts."""
        return np.abs(self.advance(self.start(self.random_shares(2)))).ravel()

    def random_shares(self, count: int) -> np.ndarray:
        return self.normalised(np.random.default_rng(0).exponential(size=(len(self.in_play), count))[self.in_play])

    def normalised(self, weights: np.ndarray) -> np.ndarray:
        """Shares in proportion to the weights of the actions in play."""
        x = np.zeros((len(self.in_play), weights.shape[1]))
        x[self.in_play] = weights
        return np.concatenate([own / own.sum(axis=0) for own in np.split(x, np.cumsum(self.case.sizes)[:-1])])

    def with_memory(self, z: np.ndarray, memory: np.ndarray) -> np.ndarray:
        z = np.array(np.broadcast_to(z, (len(z), memory.shape[1])))
        z[self.memory] = memory
        return z

    def change(self, z: np.ndarray, h: float) -> np.ndarray:
        """Over one step of the map, or of Euler's method."""
        return self.advance(z) - z if self.case.discrete else h * self.advance(z)

    def settled(self, x: np.ndarray, h: float) -> np.ndarray:
        """The state at the shares x, with its memory as it would be had they never changed, if it settles at all."""
        z = self.start(x)
        for own in np.split(z, len(z.T), axis=1) if self.memory.size else ():
            found, _ = roots(lambda m, z=own: self.change(self.with_memory(z, m), h)[self.memory], own[self.memory])  # type: ignore[misc]
            if found.size and np.allclose(self.shares(self.with_memory(own, found)), self.shares(own), 1e-12, 0):
                own[self.memory] = found
        return z

    @_running_users_code()
    def start(self, x: np.ndarray) -> np.ndarray:
        x0 = tuple(np.split(x[:, None], np.cumsum(self.case.sizes)[:-1]))
        equations = Equations(problem_of(self.case.replace(x0=x0)), self.regime, Pointwise)
        return _joined([array for k in self.case.players for array in equations.start(k)], x.shape[1])

    @_running_users_code()
    def shares(self, z: np.ndarray) -> np.ndarray:
        return _joined(self.equations.profile(self._states(z)), z.shape[1])

    @_running_users_code()
    def advance(self, z: np.ndarray, t: float = LATER) -> np.ndarray:
        """The field or, for a map, the next state."""
        after = self.equations.advance(
            Pointwise(np.full((1, 1), t if self.case.discrete else t * ODD)), self._states(z)
        )
        return _joined([array for state in after for array in state], z.shape[1])

    @_running_users_code()
    def steps(self, z: np.ndarray, h: float, t: float = LATER) -> np.ndarray:
        """The shares after each of `depth` steps of the map, or of Euler's method. They stay put only at rest."""
        path = []
        for _ in range(self.depth):
            z = self.advance(z, t) if self.case.discrete else z + h * self.advance(z, t)
            path.append(self.shares(z))
        return np.array(path)

    def _states(self, z: np.ndarray) -> list[list[Pointwise]]:
        sizes = [int(np.prod(shape)) for own in self.shapes for shape in own]
        parts = iter(np.split(z, np.cumsum(sizes)[:-1]))
        return [[Pointwise(next(parts).reshape(*shape, 1, z.shape[1])) for shape in own] for own in self.shapes]


def _joined(arrays: Sequence[Pointwise], count: int) -> np.ndarray:
    return np.concatenate([np.broadcast_to(a.array, (*a.shape, 1, count)).reshape(-1, count) for a in arrays])
