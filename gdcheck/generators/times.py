"""How long a run lasts, and when it is looked at."""

import functools
from typing import NamedTuple

import numpy as np

from gdcheck.generators.draw import OPEN_HORIZON, Draw
from gdcheck.generators.starts import coarse
from gdcheck.maths import Array

OUTPUTS, SPAN = 8, "span"
PER_DOUBLING = 8  # the values of OPEN_HORIZON in one


class Span(NamedTuple):
    """Of a batch. Horizons are in doublings of 2/pace, which is about the time in which play first changes."""

    outputs: int
    shortest: int
    longest: int


_SPANS = {Span(OUTPUTS, -1, 4): 14, Span(48, 4, 12): 7, Span(128, -8, 6): 3}


def even_times(horizon: Array, outputs: int = OUTPUTS) -> Array:
    """0, and so many evenly spaced times up to the horizon, which is rounded down to read well."""
    return np.linspace(0, 1, outputs + 1)[:, None] * coarse(horizon)


def draw_times(
    draw: Draw, pace: Array, order: int = 1, *, horizon: Array | None = None, most_steps: float | None = None
) -> Array:
    """Times that increase from 0, to the horizon or else to one from the first instants to thousands of times 1/pace.

    They are even in some cases, and in others geometric, or geometric at first. With `most_steps`, they are whole.
    """
    spans = list(_SPANS)[: None if draw.sceptical else 1]
    span = draw.choice(SPAN, spans, [_SPANS[span] for span in spans])
    if horizon is None:
        horizon = _open_horizon(draw, span, order) / pace
    layouts = _layouts(span.outputs, order)
    layout = draw.integers("spacing", 0, layouts.shape[1] - 1)[0].astype(int) if draw.sceptical else [0]
    times = layouts[:, layout] * coarse(horizon)
    if most_steps is None:
        draw.choices = draw.choices._replace(open_times=times)
        return times
    steps = np.arange(min(len(times), most_steps + 1))[:, None]
    return np.minimum(np.maximum.accumulate(np.floor(times[: len(steps)]) - steps), most_steps - steps[-1]) + steps


def _open_horizon(draw: Draw, span: Span, order: int) -> Array:
    usual = span.shortest * PER_DOUBLING, (span.longest + 2 * (order == 1)) * PER_DOUBLING
    longest = (20 if order == 1 else 13) * PER_DOUBLING  # past that, float64 cannot tell when a score overtakes another
    return 2 * np.exp2(draw.integers(OPEN_HORIZON, -20 * PER_DOUBLING, longest, usual=usual) / per_doubling(order))


def per_doubling(order: int) -> float:
    """Of the time itself. Scores move like t^order, so the higher the order, the narrower the range of horizons."""
    return PER_DOUBLING * max(order / 3, 1)


@functools.cache
def _layouts(outputs: int, order: int) -> np.ndarray:
    """Fractions of the horizon, one layout in each column."""

    def layout(even: int, doublings: float) -> np.ndarray:
        first = np.exp2(np.linspace(-doublings, 0, outputs - even + 1)[:-1]) / even
        return np.concatenate([[0], coarse(first, 8 if outputs > OUTPUTS else 3), np.arange(1, even + 1) / even])

    even, deep = layout(outputs, 0), 24 / min(order, 3)
    half = 1 << (outputs // 2).bit_length() - 1
    return np.stack([even, even, layout(half, deep / 2), layout(half, deep), layout(1, 7), layout(1, deep)], axis=1)
