"""The entries of one bound, each with an estimate of its error."""

import functools
import math
from dataclasses import dataclass, field

import numpy as np

from gdcheck.claims.bound import Bound
from gdcheck.claims.noise import underflow
from gdcheck.maths import Array

# A number is resolved if its estimated error is below this part of it. Estimates are about a thousand times too large,
# so one that is this much smaller than its error is below the real error too.
RESOLVED = 1e-3


def sides(bound: Bound) -> tuple[np.ndarray, np.ndarray]:
    return np.array(bound.left, ndmin=2, copy=None), np.array(bound.right, ndmin=2, copy=None)


def excess(bound: Bound) -> np.ndarray:
    left, right = sides(bound)
    return left - right if bound.relation == ">=" else right - left


def distance(a: Array, b: Array, unknown: float) -> np.ndarray:
    """|a - b|, which is 0 for equal infinities, and `unknown` if it is no finite number."""
    apart = np.abs(a - b)
    return apart if (known := apart < math.inf).all() else np.where(known, apart, np.where(a == b, 0, unknown))


@dataclass(eq=False)
class Entries:
    """Arrays of one shape, (..., times, cases), in the solver's own numbers."""

    bound: Bound
    room: np.ndarray
    size: np.ndarray  # of the larger side; 0 if that is infinite
    asserted: np.ndarray
    later: np.ndarray  # asserted, and after time 0
    error: np.ndarray  # how far from `room` the truth may be
    unknown: np.ndarray  # a side is not a number, or the error is so large that the entry means nothing
    shaky: Array | bool = False  # it passes, or is not asserted, only if a saturated side or comparison is right
    rounding: Array | float = 0  # the part of the error that noise has shown
    noisy: list[tuple[Bound, float]] = field(default_factory=list)  # reruns, and by how much they exaggerate

    @classmethod
    def of(cls, bound: Bound, after_start: Array | bool, least_error: float) -> "Entries":
        """The error starts as `least_error` times the size of the sides."""
        left, right = sides(bound)
        room = -np.abs(excess(bound)) if bound.relation == "=" else excess(bound)
        size = np.maximum(np.abs(left), np.abs(right))
        if not (finite := size < math.inf).all():
            size = np.where(finite, size, 0)
        scaled = size + np.abs(np.asarray(bound.scale)) if np.ndim(bound.scale) or bound.scale else size
        error = (1 + scaled) * bound.error if bound.error else scaled * least_error
        asserted = np.asarray(bound.where, bool)
        shape = np.broadcast(asserted, after_start, error).shape
        room, size, error = (a if a.shape == shape else np.broadcast_to(a, shape) for a in (room, size, error))
        asserted = np.full(shape, asserted)
        return cls(bound, room, size, asserted, asserted & after_start, error, asserted & (room != room))

    @property
    def broken(self) -> np.ndarray:
        return (self.room < -self.error) & self.asserted & ~self.unknown

    @property
    def is_in_doubt(self) -> bool:
        """Whether an entry is broken or, after time 0, has two sides that may have underflowed."""
        vanish = (self.size < underflow(np.dtype(float))) & (self.room <= self.error)
        return bool((self.broken | (self.later & vanish)).any())

    def take_in_noise(self, rerun: Bound, exaggeration: float) -> None:
        """Noise that is exaggerated can only be scaled down again where its effect is small."""
        jump = distance(excess(rerun), excess(self.bound), math.inf)
        if (is_infinite := self.room == -math.inf).any():
            # As for the logarithm of a 0: noise shows how near the side could be, and even that may clearly fail.
            noisy = Entries.of(rerun, True, 0)
            jump = np.where(is_infinite & (noisy.room < -noisy.size / 10), 0, jump)
        is_lost = jump == math.inf
        moved = jump / exaggeration
        if exaggeration > 1 and is_lost.any():
            moved = np.where(is_lost & ~self.broken, 0, moved)
        self.error, self.rounding = self.error + moved, self.rounding + moved
        self.noisy.append((rerun, exaggeration))
        if exaggeration > 1:
            is_saturated = (jump >= self.room) & (jump > self.size / 10) & (self.room >= -self.error)
            is_saturated &= (self.room > self.error) | (self.error < RESOLVED * self.size)  # else it is faint
            self.shaky = self.shaky | (self.later & (is_saturated | (self.room == math.inf) | (self.error == math.inf)))
        if rerun.where is not True:
            self.shaky = self.shaky | (np.asarray(rerun.where, bool) & ~self.asserted & (self.room < -self.error))

    def take_in_drift(self, rerun: Bound, mask: np.ndarray, unknown: float) -> np.ndarray:
        """Of a case that was solved again. Returns how far the chosen entries moved."""
        drift = np.where(mask, distance(excess(rerun), excess(self.bound), unknown), 0)
        self.error = self.error + 2 * drift
        self.noisy.append((rerun, 1 / 2))
        return drift

    def terms(self, accuracy: float) -> np.ndarray:
        """The size of what was added up to make the sides."""
        return self.size + np.abs(np.asarray(self.bound.scale)) + self.rounding / accuracy / 10

    def forget(self) -> None:
        """What was derived from an earlier estimate of the error."""
        for name in ("faint", "blind"):
            vars(self).pop(name, None)

    @functools.cached_property
    def faint(self) -> np.ndarray:
        """The entries after time 0 whose sides are both lost in their error. They hold as far as can be seen."""
        faint = self.later & (self.error > self.size * RESOLVED) & (self.room < self.error)
        return faint & ((self.bound.error is None) | (self.error == math.inf)) & ~self.unknown

    @property
    def underflows(self) -> np.ndarray:
        return self.faint & (self.room.dtype.kind == "f" and self.error < underflow(self.room.dtype))

    @functools.cached_property
    def blind(self) -> np.ndarray:
        """The faint entries that are about something too small to see: it underflows, or the other side drowns it."""
        if not self.faint.any():
            return self.faint
        blind = self.underflows | (self.error == math.inf)
        for index, side in enumerate(sides(self.bound)):
            own = sum(distance(sides(rerun)[index], side, 0) / exaggeration for rerun, exaggeration in self.noisy)
            blind = blind | ((own < RESOLVED * np.abs(side)) & (np.abs(side) < RESOLVED * self.error))
        return self.faint & blind

    @np.errstate(all="ignore")
    def margins(self) -> np.ndarray:
        """The room over the larger side, as floats: 0 if within the error, and infinite where there is none to tell.

        Against a side of 0 that ratio would always be 1, so there the larger side counts as 1 more.
        """
        left, right = sides(self.bound)
        unit = 1 if self.bound.error else (left == 0) | (right == 0)
        size = self.size + unit
        margins = np.asarray(self.room / np.where(size > 0, size, 1), float)
        np.copyto(margins, 0, where=np.abs(self.room) <= self.error)
        np.sign(margins, out=margins, where=np.isinf(margins))
        return np.where(self.asserted & ~(self.unknown | self.blind), margins, np.inf)
