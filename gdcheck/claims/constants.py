"""The least constant that each case needs, for a claim that asks with `best_constant`."""

from typing import NamedTuple

import numpy as np

from gdcheck.claims.entries import RESOLVED, distance, sides
from gdcheck.claims.evaluation import Evaluation, in_any_entry


class Constants(NamedTuple):
    """(B,)."""

    values: np.ndarray  # -inf if the right side is nowhere positive
    rows: np.ndarray  # where each is needed, counted back from the last time: -1, -2, ...
    unknown: np.ndarray  # a side is not a number


def constants(first: Evaluation, noisy: list[Evaluation], exaggeration: float, count: int) -> Constants:
    """Each ratio is taken at the low end of its error, or a search would climb towards 0/0 and report the rounding."""
    found = Constants(np.full(count, -np.inf), np.full(count, -1), np.zeros(count, bool))
    for index, ratio in enumerate(first.ratios):
        left, right = sides(ratio.bound)
        left_error, right_error = (
            sum(distance(sides(rerun.ratios[index].bound)[i], side, np.inf) for rerun in noisy) / exaggeration
            for i, side in enumerate((left, right))
        )
        asked = np.asarray(ratio.bound.where, bool)
        counts = asked & (right_error < RESOLVED * right) & (left == left)
        divisor = np.where(counts, right, 1)
        least = np.asarray((left - left_error - np.abs(left) * right_error / divisor) / divisor, float)
        least = np.where(counts & (least == least), np.minimum(least, np.finfo(float).max), -np.inf)
        by_row = least.reshape(-1, *least.shape[-2:]).max(axis=0, initial=-np.inf)
        is_sharper = by_row.max(axis=0) > found.values
        found = Constants(
            np.maximum(found.values, by_row.max(axis=0)),
            np.where(is_sharper, by_row.argmax(axis=0) - len(by_row), found.rows),
            found.unknown | in_any_entry(asked & ((right != right) | ((right > 0) & (left != left))), count),
        )
    return found
