"""The Draws that Hypothesis supplies: of one case for a strategy, and of a whole batch for a campaign."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from gdcheck.games.game import Game
from gdcheck.generators.draw import FINENESS, Draw, ReplayDraw, option_at, whole_numbers

# Hypothesis mixes in constants from whichever modules happen to be loaded. None lies this far out, so a seed gives the
# same cases in every worker.
_OFFSET = 7_654_321_987_654_321
# Larger arrays come from a drawn seed: entry by entry they would overrun Hypothesis's buffer.
_MOST_ENTRIES = 18


class HypothesisDraw(Draw):
    def __init__(self, draw: Callable[[st.SearchStrategy[Any]], Any], game: Game | None = None) -> None:
        super().__init__(1, game)
        self._random = draw(st.randoms(use_true_random=False))  # Hypothesis controls it, and it is quicker than `draw`

    def _up_to(self, most: int) -> int:
        """Both ends of a wide range are drawn far more often than by chance."""
        ends = most // 8 if most > 63 else 0
        return min(max(self._random.randint(_OFFSET, _OFFSET + most + 2 * ends) - _OFFSET - ends, 0), most)

    def _index(self, name: str, options: int, weights: Sequence[float] | None) -> int:
        return self._up_to(options - 1) if weights is None else option_at(self._up_to(63) / 64, options, weights)

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        if math.prod(shape) > _MOST_ENTRIES:
            seed = self._random.randint(_OFFSET, _OFFSET + 2**20) - _OFFSET
            ranks = np.random.default_rng(seed).integers(0, high - low, shape, endpoint=True) * (seed > 0)
        else:
            ranks = np.array([self._up_to(high - low) for _ in range(math.prod(shape))], np.int64).reshape(shape)
        return _by_simplicity(ranks, low, high)


def _by_simplicity(ranks: np.ndarray, low: int, high: int) -> np.ndarray:
    """The numbers from low to high in the order 0, 1, -1, 2, -2, ..."""
    if low >= 0 or high <= 0:
        return low + ranks if low >= 0 else high - ranks
    both = min(-low, high)
    alternating = np.where(ranks % 2, (ranks + 1) // 2, -(ranks // 2))
    return np.where(ranks <= 2 * both, alternating, (ranks - both) * (1 if high > both else -1))


class PatternProbe(HypothesisDraw):
    """Hypothesis picks the structure of a batch, and the style of its numbers."""

    sceptical = True

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        return np.full(shape, high)

    def batch(self, count: int) -> "PatternDraw":
        seed, order, digits, special = (self._up_to(most) for most in (2**30, 6, 5, FINENESS))
        return PatternDraw(self, count, np.random.default_rng(seed), (7 - order) / 8, 5 + digits, special / FINENESS)


class PatternDraw(ReplayDraw):
    """A batch full of coincidences, which independent numbers would never give.

    Each array of each case has a pattern with probability `order`. It is then round, to at most so many binary
    `digits`; made of special values; constant; or a copy of an earlier array, as it is, mirrored or negated.
    """

    def __init__(self, probe: Draw, count: int, rng: np.random.Generator, order: float, digits: int, special: float):
        super().__init__(probe.choices, count, probe.game, rng)
        self.rng, self.order, self.digits = rng, order, digits
        own = rng.random(count)  # a value that differs from case to case, and recurs within each
        self.special = np.stack(np.broadcast_arrays(own, own, own, 1 - own, 0, 1 / 2, 1, special))
        self.earlier: dict[tuple[int, int, tuple[int, ...]], np.ndarray] = {}

    def _numbers(self, name: str, low: int, high: int, shape: tuple[int, ...]) -> np.ndarray:
        rng, simplest = self.rng, min(max(0, low), high)
        free, cases = whole_numbers(rng, low, high, shape).astype(np.int64), np.arange(self.count)
        digits, constant, pattern = rng.random((3, self.count))
        cut = np.maximum((high - low).bit_length() - 1 - (digits * self.digits).astype(int), 0)
        rounded = simplest + (free - simplest + (1 << cut >> 1) >> cut << cut)
        rounded = np.minimum(np.maximum(rounded, low), high)
        special = low + np.rint(self.special * (high - low)).astype(np.int64)
        copy = self.earlier.get((low, high, shape), rounded)
        is_square = len(shape) > 2 and shape[-2] == shape[-3]
        patterns = [
            rounded,
            simplest,
            special[whole_numbers(rng, 0, len(special) - 1, shape), cases],
            special[(constant * len(special)).astype(int), cases],
            copy,
            copy[::-1] if len(shape) > 1 else copy,
            np.maximum(free, free.swapaxes(-2, -3)) if is_square else low + high - copy,
        ]
        chosen = (pattern * (len(patterns) / self.order)).astype(int)
        self.earlier[low, high, shape] = numbers = np.choose(chosen, [*patterns, free], mode="clip")
        return numbers
