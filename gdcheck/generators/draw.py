"""The randomness that generators are written over. Every case is a function of some named whole numbers.

So one generator serves for bulk sampling, for Hypothesis, and for shrinking and climbing, which edit those numbers and
therefore cannot break a hypothesis that the generator plants.
"""

import bisect
import functools
import itertools
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from gdcheck.errors import InputError
from gdcheck.games.game import Game

Option = TypeVar("Option")
FINENESS = 2**20
STRATA = 24


class Numbers(NamedTuple):
    values: np.ndarray  # (*shape, B)
    low: int
    high: int

    @property
    def simplest(self) -> int:
        return min(max(0, self.low), self.high)


class Choices(NamedTuple):
    """Everything that was drawn for a batch."""

    structure: dict[str, int]
    numbers: dict[str, Numbers]

    def of_case(self, b: int) -> "Choices":
        return Choices(
            self.structure, {name: n._replace(values=n.values[..., [b]]) for name, n in self.numbers.items()}
        )


def option_at(fraction: float, options: int, weights: Sequence[float] | None) -> int:
    """The option whose share of the interval from 0 to 1 holds this fraction."""
    if weights is None:
        return min(int(fraction * options), options - 1)
    cumulative = list(itertools.accumulate(weights[:options]))
    return bisect.bisect(cumulative, fraction * cumulative[-1], hi=len(cumulative) - 1)


class Draw:
    """Draws `count` cases at once. The first option, and the number nearest 0, are what shrinking tends to."""

    def __init__(self, count: int, game: Game | None = None) -> None:
        self.count = count
        self.game = game and game.strategic_form  # if set, the user wants the claim checked on this game
        self.choices = Choices({}, {})
        self._uses: Counter[str] = Counter()

    def choice(self, name: str, options: Sequence[Option], weights: Sequence[float] | None = None) -> Option:
        """One option for the whole batch: a size, an order, a player."""
        if not len(options):
            raise InputError(f"draw.choice({name!r}): there are no options")
        name = self._unique(name)
        self.choices.structure[name] = index = self._index(name, len(options), weights) if len(options) > 1 else 0
        return options[index]

    def integers(self, name: str, low: int, high: int, shape: Sequence[int] = ()) -> np.ndarray:
        """Whole numbers from low to high inclusive, as floats, in an array (*shape, 1, count)."""
        return self._record(name, low, high, shape).astype(float)

    def uniform(self, name: str, low: float, high: float, shape: Sequence[int] = ()) -> np.ndarray:
        """From low to high, which may be arrays, on a fine grid. Shrinks to low, or to 0 if low = -high."""
        if np.array_equal(low, np.negative(high)):
            return self._record(name, -FINENESS, FINENESS, shape) * (high / FINENESS)
        return low + self._record(name, 0, FINENESS, shape) * ((high - low) / FINENESS)

    def pick(self, name: str, values: Sequence[float], shape: Sequence[int] = ()) -> np.ndarray:
        """One of the values in each case. Repeat a value to make it likelier."""
        return np.asarray(values, float)[self._record(name, 0, len(values) - 1, shape)]

    def chance(self, name: str, probability: float, shape: Sequence[int] = ()) -> np.ndarray:
        """True with this probability, to the nearest 1/64. Shrinks to False."""
        return self._record(name, 0, 63, shape) >= 64 - round(64 * probability)

    def _record(self, name: str, low: int, high: int, shape: Sequence[int]) -> np.ndarray:
        if low > high:
            raise InputError(f"draw {name!r}: the range from {low} to {high} is empty")
        name = self._unique(name)
        values = self._numbers(name, low, high, (*shape, self.count))
        self.choices.numbers[name] = Numbers(values, low, high)
        return values[..., None, :]

    def _unique(self, name: str) -> str:
        self._uses[name] += 1
        return f"{name} #{self._uses[name]}"

    def _index(self, name: str, options: int, weights: Sequence[float] | None) -> int:
        raise NotImplementedError

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        raise NotImplementedError


@functools.lru_cache(1024)
def _strata_order(key: int, name: str, cycle: int) -> list[int]:
    return np.random.default_rng([key, zlib.crc32(name.encode()), cycle]).permutation(STRATA).tolist()


class RandomDraw(Draw):
    """In bulk, from NumPy.

    With `turn` = (key, i), this is batch i of a series whose structures form a Latin hypercube: every STRATA batches
    take each order, size and kernel in its proportion, where chance would often miss a rare one.
    """

    def __init__(
        self, rng: np.random.Generator, count: int, game: Game | None = None, turn: tuple[int, int] | None = None
    ) -> None:
        super().__init__(count, game)
        self.rng, self.turn = rng, turn

    def _index(self, name: str, options: int, weights: Sequence[float] | None) -> int:
        fraction = self.rng.random()
        if self.turn:
            cycle, place = divmod(self.turn[1], STRATA)
            fraction = (_strata_order(self.turn[0], name, cycle)[place] + fraction) / STRATA
        return option_at(fraction, options, weights)

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        return self.rng.integers(
            low, high, shape, endpoint=True, dtype=np.int32 if max(-low, high) < 2**30 else np.int64
        )


class ReplayDraw(Draw):
    """From recorded choices, cropped or padded where the structure now asks for another shape.

    With `rng`, only the structure is replayed, and the numbers are fresh.
    """

    def __init__(
        self, recorded: Choices, count: int, game: Game | None = None, rng: np.random.Generator | None = None
    ) -> None:
        super().__init__(count, game)
        self.recorded, self.fresh = recorded, rng and RandomDraw(rng, count)

    def _index(self, name: str, options: int, weights: Sequence[float] | None) -> int:
        return min(self.recorded.structure.get(name, 0), options - 1)

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        if self.fresh:
            return self.fresh._numbers(name, low, high, shape)
        values = np.zeros(shape, np.int64)
        if name in self.recorded.numbers and (old := self.recorded.numbers[name].values).size:
            while old.ndim > len(shape):  # a player has gone
                old = old[..., 0, :]
            if old.ndim == len(shape):
                common = tuple(slice(min(sizes)) for sizes in zip(old.shape[:-1], shape[:-1]))
                values[common] = old[common]
        return values.clip(low, high)
