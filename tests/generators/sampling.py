"""The same generator through each source of randomness, as lists of single cases."""

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings

from gdcheck import strategies
from gdcheck.generators.draw import RandomDraw
from gdcheck.orbits.plain import plain


class CornerDraw(RandomDraw):
    """Every number at an end of its range or at its simplest, which is where shrinking and climbing go."""

    def _numbers(self, name, low, high, shape):
        corners = np.array([low, high, min(max(0, low), high)])
        together = self.rng.integers(3, size=shape[-1])
        return corners[np.where(np.arange(shape[-1]) % 2, together, self.rng.integers(3, size=shape))]


def in_bulk(generator, batches=25, count=4, kind=RandomDraw):
    drawn = [generator(kind(np.random.default_rng(i), count)) for i in range(batches)]
    return [plain(batch, b) for batch in drawn for b in range(count)]


def at_corners(generator):
    return in_bulk(generator, 20, kind=CornerDraw)


def examples(strategy, count):
    found = []

    @seed(0)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(value):
        found.append(value)

    collect()
    return found


def through_hypothesis(generator, count=40):
    return examples(strategies.from_generator(generator), count)


SOURCES = [in_bulk, at_corners, through_hypothesis]
