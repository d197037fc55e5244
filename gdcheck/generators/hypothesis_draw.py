"""The Draw that Hypothesis supplies: one case at a time, with its edge cases, targeting and shrinking."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from gdcheck.games.game import Game
from gdcheck.generators.draw import Draw, option_at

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
