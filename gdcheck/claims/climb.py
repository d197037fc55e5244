"""A search that climbs on the margin, for failures that are too rare to draw.

It is an evolution strategy on the numbers that a case was generated from, so every case keeps the claim's hypotheses.
"""

from collections.abc import Callable

import numpy as np

from gdcheck.claims.batches import CheckedBatch
from gdcheck.claims.effort import steps_taken
from gdcheck.games.game import Game
from gdcheck.generators.draw import OPEN_HORIZON, Choices, Draw, ReplayDraw

PARENTS, PATIENCE = 24, 10
STEPS_PER_GENERATION = 20_000  # one of longer orbits counts as several


def climb(
    check: Callable[[Draw], list[CheckedBatch]],
    rng: np.random.Generator,
    start: CheckedBatch,
    generations: int,
    children: int,
    game: Game | None,
    late: bool = False,
) -> None:
    """From the tightest cases of a batch, until a violation or until the margin stops falling.

    Most bounds are tight in the first instants, which would draw every climb there. A `late` one stays away from them.
    """
    arrays = start.choices.numbers
    if not (arrays and start.has_slope):
        return
    rows = [array.values[..., 0].size for array in arrays.values()]
    low, high = (np.repeat([array[side] for array in arrays.values()], rows)[:, None] for side in (1, 2))
    is_horizon = np.repeat([name.startswith(OPEN_HORIZON) for name in arrays], rows)[:, None]
    low = np.where(is_horizon & late, 0, low)
    (genes, margins), stalled = _population([start], late), 0
    while generations > 0 and np.any(margins < np.inf):  # an identity, for one, shows no way down
        fittest = np.argsort(margins, kind="stable")[:PARENTS]
        genes, margins = genes[:, fittest], margins[fittest]
        offspring = _offspring(rng, genes, high - low, children).clip(low, high)
        numbers = {
            name: array._replace(values=part.reshape(*array.values.shape[:-1], children))
            for (name, array), part in zip(arrays.items(), np.split(offspring, np.cumsum(rows)))
        }
        batches = check(ReplayDraw(Choices(start.choices.structure, numbers), children, game))
        if batches[-1].violation or any(_layout(batch) != _layout(start) for batch in batches):
            return
        generations -= 1 + sum(map(steps_taken, batches)) // STEPS_PER_GENERATION
        born, their_margins = _population(batches, late)
        # Below 1e-12 a gain is rounding error, which a tight theorem has plenty of.
        gain = 1e-12 + abs(margins[0]) / 1000
        stalled = 0 if np.any(their_margins < margins[0] - gain) else stalled + 1
        if stalled == PATIENCE:
            return
        # Children come first, so that they replace parents of equal margin and the search drifts across plateaus.
        genes, margins = np.hstack([born, genes]), np.concatenate([their_margins, margins])


def height(batch: CheckedBatch, late: bool) -> np.ndarray:
    """What a climb lowers in each case: the least margin, at all times or at the last.

    One that is 0 to within its error is left out. It is a tie or a rest point, and shows no way down.
    """
    if not batch.screening or batch.screening.constants:
        return batch.objective
    least = np.full(len(batch.outcomes), np.inf)
    for entries in batch.screening.entries:
        margins = np.where(entries.later, entries.margins(), np.inf)[..., -1 if late else None :, :]
        margins = np.where(margins > 0, margins, np.inf)
        least = np.minimum(least, margins.min(axis=tuple(range(margins.ndim - 1)), initial=np.inf))
    return np.where(np.isnan(batch.objective), np.nan, least)


def _layout(batch: CheckedBatch) -> list[tuple[int, ...]]:
    return [array.values.shape[:-1] for array in batch.choices.numbers.values()]


def _population(batches: list[CheckedBatch], late: bool) -> tuple[np.ndarray, np.ndarray]:
    """All the numbers of each case, as a column, and its margin."""
    genes = [
        np.concatenate([n.values.reshape(-1, n.values.shape[-1]) for n in batch.choices.numbers.values()])
        for batch in batches
    ]
    return np.hstack(genes), np.concatenate(
        [np.broadcast_to(height(b, late), g.shape[1]) for b, g in zip(batches, genes)]
    )


def _offspring(rng: np.random.Generator, parents: np.ndarray, span: np.ndarray, count: int) -> np.ndarray:
    """Crossover, a step along the difference of two parents, and mutations of every size and frequency.

    Half the children get the step alone: it follows a narrow valley, which any other change would leave.
    """
    shape, disturbed = (len(parents), count), rng.random(count) < 0.5
    a = parents[:, (parents.shape[1] * rng.random(count) ** 2).astype(int)]  # the fittest come first
    b, c = (parents[:, rng.integers(parents.shape[1], size=count)] for _ in range(2))
    children = np.where(disturbed & (rng.random(shape) < 0.5), b, a)
    children = children + (b - c) * np.where(
        disturbed, rng.choice([0, 0, 0.3, 0.7], count), rng.uniform(0.3, 1.2, count)
    )
    mutated = disturbed & (rng.random(shape) < len(parents) ** -rng.random(count))
    step = rng.standard_normal(shape) * np.maximum(span * 10 ** rng.uniform(-3.5, 0, count), 0.5)
    return np.rint(children + mutated * step).astype(np.int64)
