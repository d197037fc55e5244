"""Initial shares and biases, parameters, and the scale that a game sets for them."""

import functools
from collections.abc import Sequence

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.payoffs import Congestion, OnePopulation, Payoffs
from gdcheck.errors import InputError
from gdcheck.formulas import payoff_range
from gdcheck.generators.draw import AXES, Draw
from gdcheck.generators.options import counts, flag
from gdcheck.maths import Array, Operand


def coarse(value: Operand, bits: int = 3) -> Array:
    """Rounded down to a few binary digits, so that counterexamples read well."""
    mantissa, exponent = np.frexp(value)
    return np.ldexp(np.trunc(mantissa * 2**bits), exponent - bits)


def sizes_of(payoffs: Payoffs) -> tuple[int, ...]:
    if isinstance(payoffs, OnePopulation | Congestion):
        shape = np.shape(payoffs.matrix if isinstance(payoffs, OnePopulation) else payoffs.routes)
        players, sizes = 1, shape[:1]
    else:
        shape = np.shape(payoffs)  # type: ignore[arg-type]
        players, sizes = (*shape, 1)[0], shape[1:-2]
    if len(shape) < 4 or shape[-2] != 1:
        raise InputError(f"payoffs: shape {shape} does not end in the axes (time, case); {AXES}")
    if len(shape) != players + 3 or (isinstance(payoffs, OnePopulation) and shape[0] != shape[1]):
        raise InputError(
            f"payoffs: shape {shape} is not (players, m_1, ..., m_N, time, case), nor that of a square OnePopulation"
        )
    return sizes


def draw_shares(draw: Draw, m: int, *, near_faces: bool = True) -> Array:
    """Interior shares, (m, 1, B). With `near_faces`, in three cases of eight some are tiny, down to 1e-60."""
    weights = draw.uniform("weights", 1, 17, (m,))
    if flag("near_faces", near_faces):
        halvings = draw.pick("depth", (0, 0, 0, 0, 0, 10, 40, 200))
        weights *= np.exp2(-np.ceil(halvings * np.maximum(draw.uniform("tiny", -1, 1, (m,)), 0)))
    return weights / weights.sum(axis=0)


def draw_profile(draw: Draw, sizes: Sequence[int], *, near_faces: bool = True) -> tuple[Array, ...]:
    """Interior shares for each player.

    In some cases they are at the centre, or the same for players of one size, or each other's mirror image: exactly,
    or nearly. In a symmetric game such starts lie on invariant sets, and often on the separatrices of saddles.
    """
    if isinstance(sizes, int):
        raise InputError(f"sizes: list each player's number of actions, such as [{sizes}, {sizes}]")
    shares = [draw_shares(draw, m, near_faces=near_faces) for m in counts("sizes", sizes, limits.PAYOFF_ENTRIES)]
    kind = draw.pick("kind of start", (*[0] * 11, 1, 2, 2, 3, 3))
    apart = np.where(kind == 0, 1, draw.pick("off symmetry", (0, 0, 0, 0, 2**-4, 2**-10, 2**-20, 2**-30)))
    profile = []
    for x in shares:
        first = next(other for other in shares if len(other) == len(x))
        like = np.where(kind == 1, 1 / len(x), first if x is first else np.where(kind == 2, first, first[::-1]))
        profile.append(apart * x + (1 - apart) * like)
    return tuple(profile)


def draw_face(draw: Draw, x0: Sequence[Array]) -> tuple[Array, ...]:
    """The profile with some shares set to zero: the same ones in the whole batch, and possibly none."""
    profile = []
    for x in x0:
        kept = draw.choice("kept action", range(len(x)))
        support = [a == kept or draw.choice("in play", (True, False), (2, 1)) for a in range(len(x))]
        weights = x * np.array(support)[:, None, None]
        profile.append(weights / weights.sum(axis=0))
    return tuple(profile)


def draw_parameter(draw: Draw, name: str, values: Sequence[float], low: float, high: float, players: int = 0) -> Array:
    """One of some plain values or, for the sake of narrow windows, anything from low to high on a logarithmic scale.

    With `players` there is one for each, and in a quarter of the cases they all have the same.
    """
    shape = (players,) if players else ()
    drawn = draw.pick(name, values, shape)
    if draw.sceptical:
        anything = coarse(low * (high / low) ** draw.uniform(f"any {name}", 0, 1, shape), 12)
        drawn = np.where(draw.chance(f"odd {name}", 3 / 8), anything, drawn)
    return np.where(draw.chance(f"common {name}", 1 / 4), drawn[:1], drawn) if players > 1 else drawn


def draw_rates(draw: Draw, players: int) -> Array:
    """(players, 1, B): mostly from 1/4 to 4."""
    return draw_parameter(draw, "rates", (1, 2, 1 / 2, 3, 3 / 2, 3 / 4, 5 / 4, 4, 1 / 4), 1 / 8, 8, players)


def pulls(payoffs: Payoffs) -> list[Array]:
    """R_k for each player, or a bound on it."""
    if isinstance(payoffs, Congestion):
        return [(payoffs.routes * np.abs(payoffs.costs).sum(axis=1)).sum(axis=1).max(axis=0)]
    return [payoff_range(payoffs, k) for k in range(len(sizes_of(payoffs)))]


def strongest_pull(payoffs: Payoffs, rates: Array | Sequence[Array] | None = None) -> Array:
    """max rate_k R_k, or 1 in a game where no action matters. Its n-th root is the pace of the dynamics."""
    pull = functools.reduce(np.maximum, [r * (1 if rates is None else rates[k]) for k, r in enumerate(pulls(payoffs))])
    return np.where(pull > 0, pull, 1)


def draw_bias(draw: Draw, order: int, m: int, pace: Array, rate: Array) -> Array:
    """y', y'', ... at time 0, (order - 1, m, 1, B): comparable to what payoffs do at this pace, or zero."""
    strength = draw.pick("bias strength", (0, 1, 1 / 8, 2))
    natural = [strength * coarse(pace**r / rate, 1) for r in range(1, order)]
    return draw.uniform("bias", -1, 1, (order - 1, m)) * np.reshape(natural, (order - 1, 1, 1, draw.count))
