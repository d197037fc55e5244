"""Initial shares, rates and times, and whole cases of higher order dynamics."""

import functools
from collections.abc import Sequence
from math import factorial
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import InputError
from gdcheck.formulas import payoff_range
from gdcheck.generators.draw import Draw
from gdcheck.maths import Array
from gdcheck.orbits.case import Case

ORDERS = (1, 2, 3, 4)
OUTPUTS = 8


def coarse(value: Array, bits: int = 3) -> Array:
    """Rounded down to a few binary digits, so that counterexamples read well."""
    mantissa, exponent = np.frexp(value)
    return np.ldexp(np.trunc(mantissa * 2**bits), exponent - bits)


def sizes_of(payoffs: Any) -> tuple[int, ...]:
    shape = np.shape(payoffs.matrix if isinstance(payoffs, OnePopulation) else payoffs)
    players = 1 if isinstance(payoffs, OnePopulation) or not shape else shape[0]
    if len(shape) != players + 3 or shape[-2] != 1:
        raise InputError(
            f"payoffs: shape {shape} does not end in the axes (time, case); add them with [..., None, None]"
        )
    return shape[1:-2]


def draw_shares(draw: Draw, m: int, *, near_faces: bool = True) -> Array:
    """Interior shares, (m, 1, B). With `near_faces`, in three cases of eight some are tiny, down to 1e-60."""
    weights = draw.uniform("weights", 1, 17, (m,))
    if near_faces:
        halvings = draw.pick("depth", (0, 0, 0, 0, 0, 10, 40, 200))
        weights *= np.exp2(-np.ceil(halvings * np.maximum(draw.uniform("tiny", -1, 1, (m,)), 0)))
    return weights / weights.sum(axis=0)


def draw_profile(draw: Draw, sizes: Sequence[int], *, near_faces: bool = True) -> tuple[Array, ...]:
    return tuple(draw_shares(draw, m, near_faces=near_faces) for m in sizes)


def draw_face(draw: Draw, x0: Sequence[Array]) -> tuple[Array, ...]:
    """The profile with some shares set to zero: the same ones in the whole batch, and possibly none."""
    profile = []
    for x in x0:
        kept = draw.choice("kept action", range(len(x)))
        support = [a == kept or draw.choice("in play", (True, False), (2, 1)) for a in range(len(x))]
        weights = x * np.array(support)[:, None, None]
        profile.append(weights / weights.sum(axis=0))
    return tuple(profile)


def draw_rates(draw: Draw, players: int) -> Array:
    """From 1/4 to 4, (players, 1, B)."""
    return draw.pick("rates", (1, 2, 1 / 2, 3, 3 / 2, 3 / 4, 5 / 4, 4, 1 / 4), (players,))


def strongest_pull(payoffs: Any, rates: Any = None) -> Array:
    """max rate_k R_k, or 1 in a game where no action matters. Its n-th root is the pace of the dynamics."""
    ranges = [payoff_range(payoffs, k) * (1 if rates is None else rates[k]) for k in range(len(sizes_of(payoffs)))]
    pull = functools.reduce(np.maximum, ranges)
    return np.where(pull > 0, pull, 1)


def even_times(horizon: Array, outputs: int = OUTPUTS) -> Array:
    return np.linspace(0, 1, outputs + 1)[:, None] * coarse(horizon)


def draw_bias(draw: Draw, order: int, m: int, pace: Array, rate: Array) -> Array:
    """y', y'', ... at time 0, (order - 1, m, 1, B): comparable to what payoffs do at this pace, or zero."""
    strength = draw.pick("bias strength", (0, 1, 1 / 8, 2))
    natural = [strength * coarse(pace**r / rate, 1) for r in range(1, order)]
    return draw.uniform("bias", -1, 1, (order - 1, m)) * np.reshape(natural, (order - 1, 1, 1, draw.count))


def higher_order_case(
    draw: Draw,
    payoffs: Any,
    *,
    orders: Sequence[int] = ORDERS,
    x0: Sequence[Array] | None = None,
    biased: bool | Sequence[int] = True,
    reach: float = 100,
    **facts: Any,
) -> Case:
    """Completes a game, or a OnePopulation, to a case. Other keywords become facts.

    biased: whether players may start with non-zero derivatives, or which of them may.
    reach: the run lasts until the strongest pull could have moved a score by up to this much.
    """
    sizes, order = sizes_of(payoffs), draw.choice("order", orders)
    rates = draw_rates(draw, len(sizes))
    pace = strongest_pull(payoffs, rates) ** (1 / order)
    derivatives = None
    if biased and order > 1:
        derivatives = tuple(
            draw_bias(draw, order, m, pace, rates[k]) * (biased is True or k in biased) for k, m in enumerate(sizes)
        )
    horizon = (factorial(order) * reach * 2 ** draw.uniform("horizon", -5, 0)) ** (1 / order) / pace
    shares = draw_profile(draw, sizes) if x0 is None else tuple(x0)
    return Case(payoffs, shares, even_times(horizon), HigherOrder(order, rates), derivatives, facts=facts)
