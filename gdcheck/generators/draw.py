"""The randomness that generators are written over. Every case is a function of some named whole numbers.

So one generator serves for bulk sampling, for Hypothesis, and for shrinking and climbing, which edit those numbers and
therefore cannot break a hypothesis that the generator plants.
"""

import bisect
import functools
import itertools
import math
import zlib
from collections.abc import Mapping, Sequence, Set
from numbers import Real
from typing import NamedTuple, TypeVar

import numpy as np

from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.maths import Array

Option = TypeVar("Option")
Shape = int | Sequence[int]
FINENESS = 2**20
STRATA = 24
OPEN_HORIZON = "open horizon"  # the drawn number that sets a horizon which nobody asked for. A search may lower it.
_REAL = int, float, Real  # the first two are quick to check
AXES = "add them with [..., None, None]"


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
    open_times: np.ndarray | None = None  # output times that nobody asked for, so that a search may add to them

    def of_case(self, b: int) -> "Choices":
        return self.of_cases([b])

    def of_cases(self, cases: Sequence[int] | np.ndarray) -> "Choices":
        return Choices(
            self.structure, {key: n._replace(values=n.values[..., cases]) for key, n in self.numbers.items()}
        )


def option_at(fraction: float, options: int, weights: Sequence[float] | None) -> int:
    """The option whose share of the interval from 0 to 1 holds this fraction."""
    if weights is None:
        return min(int(fraction * options), options - 1)
    cumulative = list(itertools.accumulate(weights))
    return bisect.bisect(cumulative, fraction * cumulative[-1], hi=len(cumulative) - 1)


class Draw:
    """Draws `count` cases at once. The first option, and the number nearest 0, are what shrinking tends to."""

    sceptical = False
    """Whether defaults reach as far as a campaign's do: long runs, orders above 4, large games, odd parameters."""

    def __init__(self, count: int, game: Game | None = None) -> None:
        self.count = count
        self.game = game and game.strategic_form  # if set, the user wants the claim checked on this game
        self.choices = Choices({}, {})
        self._uses: dict[str, int] = {}

    def choice(self, name: str, options: Sequence[Option], weights: Sequence[float] | None = None) -> Option:
        """One option for the whole batch: a size, an order, a player."""
        _require_options("choice", name, options)
        if weights is not None and not (
            np.shape(weights) == (len(options),) and min(weights) >= 0 and 0 < sum(weights) < math.inf
        ):
            raise _refusal("choice", name, f"give {len(options)} weights, none negative and not all 0, not {weights!r}")
        name = self._unique(name)
        self.choices.structure[name] = index = self._index(name, len(options), weights) if len(options) > 1 else 0
        return options[index]

    def integers(
        self, name: str, low: int, high: int, shape: Shape = (), usual: tuple[int, int] | None = None
    ) -> Array:
        """Whole numbers from low to high inclusive, as floats, in an array (*shape, 1, count).

        With `usual`, they are drawn from that narrower range, which only climbing and shrinking leave.
        """
        if not (_is_whole(low) and _is_whole(high)):
            raise _refusal(
                "integers", name, f"low and high are whole numbers, not {low!r} and {high!r}; use draw.uniform"
            )
        if max(-low, high) > 2**53:
            raise _refusal("integers", name, "float64 cannot hold whole numbers beyond 2**53")
        if usual and not low <= usual[0] <= usual[1] <= high:
            raise _refusal("integers", name, f"usual must be a range within {low} to {high}, not {usual!r}")
        return self._record(name, int(low), int(high), shape, usual).astype(float)

    def uniform(self, name: str, low: float | Array, high: float | Array, shape: Shape = ()) -> Array:
        """From low to high, which may be arrays, on a fine grid. Shrinks to low, or to 0 if low = -high."""
        for end in (low, high):
            if isinstance(end, np.ndarray) and end.ndim:
                if end.shape[-2:] not in ((1, 1), (1, self.count)):
                    raise _refusal("uniform", name, f"an end of shape {end.shape} lacks the axes (time, case); {AXES}")
            elif not (isinstance(end, (*_REAL, np.ndarray)) and math.isfinite(end)):
                raise _refusal("uniform", name, f"low and high are finite numbers, or arrays of a case, not {end!r}")
        if not shape:  # each entry of an end gets a number of its own
            shape = max(getattr(low, "shape", ()), getattr(high, "shape", ()), key=len)[:-2]
        mirrored = low == -high
        about_zero = mirrored if isinstance(mirrored, bool) else bool(np.all(mirrored))
        origin, width = (0, high) if about_zero else (low, high - low)
        if isinstance(width, np.ndarray) or not width:
            return origin + self._record(name, -FINENESS * about_zero, FINENESS, shape) * (width / FINENESS)
        step = math.copysign(2.0 ** math.floor(math.log2(abs(width))), width) / FINENESS  # so round values are on it
        most = math.ceil(width / step)
        values = origin + self._record(name, -most * about_zero, most, shape) * step
        return values if most * step == width else values.clip(min(low, high), max(low, high))

    def pick(self, name: str, values: Sequence[float], shape: Shape = ()) -> Array:
        """One of the values in each case. Repeat a value to make it likelier."""
        _require_options("pick", name, values)
        if not all(issubclass(kind, (*_REAL, np.bool_)) for kind in set(map(type, values))):
            raise _refusal("pick", name, "the values must be numbers; for anything else use draw.choice")
        return np.asarray(values, float)[self._record(name, 0, len(values) - 1, shape)]

    def chance(self, name: str, probability: float, shape: Shape = ()) -> Array:
        """True with this probability. Shrinks to False."""
        if not (isinstance(probability, _REAL) and (probability == 0 or 1 / FINENESS <= probability <= 1)):
            raise _refusal("chance", name, f"the probability is 0, or from 1e-6 to 1, not {probability!r}")
        parts = 64 if probability * 64 % 1 == 0 else FINENESS
        return self._record(name, 0, parts - 1, shape) >= parts - round(parts * probability)

    def _record(self, name: str, low: int, high: int, shape: Shape, usual: tuple[int, int] | None = None) -> np.ndarray:
        if low > high:
            raise InputError(f"draw {name!r}: the range from {low} to {high} is empty")
        lengths = tuple(shape) if isinstance(shape, (tuple, list, np.ndarray)) else (shape,)
        for length in lengths:
            if not isinstance(length, (int, np.integer)) or length < 0:
                raise InputError(f"draw {name!r}: the shape is a tuple of whole numbers, not {shape!r}")
        name = self._unique(name)
        values = self._numbers(name, *self._range((low, high), usual), (*lengths, self.count))
        self.choices.numbers[name] = Numbers(values, low, high)
        return values[..., None, :]

    def _range(self, whole: tuple[int, int], usual: tuple[int, int] | None) -> tuple[int, int]:
        return usual or whole

    def _unique(self, name: str) -> str:
        if not isinstance(name, str):
            raise InputError(
                f"draw: the first argument names what is drawn, as in draw.uniform('eps', 0, 1), not {name!r}"
            )
        uses = self._uses[name] = self._uses.get(name, 0) + 1
        return f"{name} #{uses}"

    def _index(self, name: str, options: int, weights: Sequence[float] | None) -> int:
        raise NotImplementedError

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        raise NotImplementedError


def _is_whole(number: object) -> bool:
    return type(number) is int or (isinstance(number, Real) and number % 1 == 0)


def _refusal(method: str, name: str, cause: str) -> InputError:
    return InputError(f"draw.{method}({name!r}): {cause}")


def _require_options(method: str, name: str, options: object) -> None:
    is_listed = isinstance(options, (tuple, list, range))
    if not is_listed and (isinstance(options, str | bytes | Set | Mapping) or not hasattr(options, "__len__")):
        raise _refusal(method, name, f"give a list to choose from, not {options!r}")
    if not len(options):  # type: ignore[arg-type]
        raise _refusal(method, name, "there are no options")


def whole_numbers(rng: np.random.Generator, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
    """From low to high inclusive. On a small array `rng.integers` spends most of its time on its arguments."""
    if max(-low, high) >= 2**30:
        return rng.integers(low, high, shape, endpoint=True)
    fractions = rng.random(shape)
    fractions *= high - low + 1
    values = fractions.astype(np.int32)
    return values + low if low else values


@functools.lru_cache(1024)
def _strata_order(key: int, name: str, cycle: int) -> list[int]:
    return np.random.default_rng([key, zlib.crc32(name.encode()), cycle]).permutation(STRATA).tolist()


class RandomDraw(Draw):
    """In bulk, from NumPy.

    With `turn` = (key, i), this is batch i of a series whose structures form a Latin hypercube: every STRATA batches
    take each order, size and kernel in its proportion, where chance would often miss a rare one.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        count: int,
        game: Game | None = None,
        turn: tuple[int, int] | None = None,
        sceptical: bool = True,
    ) -> None:
        super().__init__(count, game)
        self.rng, self.turn, self.sceptical = rng, turn, sceptical

    def _index(self, name: str, options: int, weights: Sequence[float] | None) -> int:
        fraction = self.rng.random()
        if self.turn:
            cycle, place = divmod(self.turn[1], STRATA)
            fraction = (_strata_order(self.turn[0], name, cycle)[place] + fraction) / STRATA
        return option_at(fraction, options, weights)

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        values = whole_numbers(self.rng, low, high, shape)
        # The order of the cases is free. A long orbit that came last would leave the solver's other lanes idle.
        return -np.sort(-values) if name == f"{OPEN_HORIZON} #1" else values


class ReplayDraw(Draw):
    """From recorded choices, cropped or padded where the structure now asks for another shape.

    With `rng`, only the structure is replayed, and the numbers are fresh.
    """

    sceptical = True

    def __init__(
        self, recorded: Choices, count: int, game: Game | None = None, rng: np.random.Generator | None = None
    ) -> None:
        super().__init__(count, game)
        self.recorded, self.fresh = recorded, rng and RandomDraw(rng, count)

    def _index(self, name: str, options: int, weights: Sequence[float] | None) -> int:
        recorded = self.recorded.structure  # a choice that is now made more often starts out the same each time
        return min(recorded.get(name, recorded.get(f"{name.rpartition('#')[0]}#1", 0)), options - 1)

    def _range(self, whole: tuple[int, int], usual: tuple[int, int] | None) -> tuple[int, int]:
        return usual if usual and self.fresh else whole

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        if self.fresh:
            return self.fresh._numbers(name, low, high, shape)
        if (same := self.recorded.numbers.get(name)) and (same.values.shape, same.low, same.high) == (shape, low, high):
            return same.values
        values = np.zeros(shape, np.int64)
        if name in self.recorded.numbers and (old := self.recorded.numbers[name].values).size:
            while old.ndim > len(shape):  # a player has gone
                old = old[..., 0, :]
            if old.ndim == len(shape):
                common = tuple(slice(min(sizes)) for sizes in zip(old.shape[:-1], shape[:-1]))
                values[common] = old[common]
        return values.clip(low, high)
