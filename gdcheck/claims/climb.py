"""A search that climbs on the margin, for failures that are too rare to draw.

It is an evolution strategy on the numbers that a case was generated from, so every case keeps the claim's hypotheses.
"""

import numpy as np

from gdcheck.claims.batches import BatchChecker, CheckedBatch
from gdcheck.claims.search import Report
from gdcheck.generators.draw import Choices, ReplayDraw

PARENTS, CHILDREN, PATIENCE = 24, 192, 10


def climb(
    checker: BatchChecker, rng: np.random.Generator, start: CheckedBatch, generations: int, report: Report
) -> None:
    """From the tightest cases of a batch, until a violation or until the margin stops falling."""
    arrays = start.choices.numbers
    if not (arrays and start.has_slope):
        return
    rows = [array.values[..., 0].size for array in arrays.values()]
    low, high = (np.repeat([array[side] for array in arrays.values()], rows)[:, None] for side in (1, 2))
    genes = np.concatenate([array.values.reshape(n, array.values.shape[-1]) for array, n in zip(arrays.values(), rows)])
    margins, stalled = np.broadcast_to(start.objective, genes.shape[1]), 0
    for _ in range(generations):
        fittest = np.argsort(margins, kind="stable")[:PARENTS]
        genes, margins = genes[:, fittest], margins[fittest]
        children = _offspring(rng, genes, high - low).clip(low, high)
        numbers = {
            name: array._replace(values=part.reshape(*array.values.shape[:-1], CHILDREN))
            for (name, array), part in zip(arrays.items(), np.split(children, np.cumsum(rows)))
        }
        checked = checker.check(ReplayDraw(Choices(start.choices.structure, numbers), CHILDREN, checker.game))
        report(checked)
        # Below 1e-12 a gain is rounding error, which a tight theorem has plenty of.
        stalled = 0 if np.any(checked.objective < margins[0] - 1e-12 - abs(margins[0]) / 1000) else stalled + 1
        if checked.violation or stalled == PATIENCE:
            return
        # Children come first, so that they replace parents of equal margin and the search drifts across plateaus.
        genes = np.hstack([children, genes])
        margins = np.concatenate([np.broadcast_to(checked.objective, CHILDREN), margins])


def _offspring(rng: np.random.Generator, parents: np.ndarray, span: np.ndarray) -> np.ndarray:
    """Crossover, a step along the difference of two parents, and mutations of every size and frequency.

    Half the children get the step alone: it follows a narrow valley, which any other change would leave.
    """
    shape, disturbed = (len(parents), CHILDREN), rng.random(CHILDREN) < 0.5
    a = parents[:, (parents.shape[1] * rng.random(CHILDREN) ** 2).astype(int)]  # the fittest come first
    b, c = (parents[:, rng.integers(parents.shape[1], size=CHILDREN)] for _ in range(2))
    children = np.where(disturbed & (rng.random(shape) < 0.5), b, a)
    children = children + (b - c) * np.where(
        disturbed, rng.choice([0, 0, 0.3, 0.7], CHILDREN), rng.uniform(0.3, 1.2, CHILDREN)
    )
    mutated = disturbed & (rng.random(shape) < len(parents) ** -rng.random(CHILDREN))
    step = rng.standard_normal(shape) * np.maximum(span * 10 ** rng.uniform(-3.5, 0, CHILDREN), 0.5)
    return np.rint(children + mutated * step).astype(np.int64)
