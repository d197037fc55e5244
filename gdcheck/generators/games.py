"""Random games. Payoffs are dyadic fractions, so that planted ties and gaps are exact in float64."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gdcheck.errors import NotApplicable
from gdcheck.games.equilibria import is_zero_sum, potential
from gdcheck.generators.draw import Draw
from gdcheck.maths import Array

PLAYERS, ACTIONS = (2, 3, 4), (2, 3, 4, 5, 6)
# Faults tend to show in small games already, and those are the cheapest, so they are drawn most.
_PLAYER_WEIGHTS, _ACTION_WEIGHTS = (6, 3, 1), (8, 6, 3, 2, 1)
_SCALE_EXPONENTS = (*[0] * 12, *(sign * e for e in range(1, 11) for sign in (1, -1)))
_SHIFTS = (*[0] * 8, -1, 1, -4, 4, -8, -16, 64, -64, 1024, -1024)


class DrawnGame(NamedTuple):
    payoffs: Array  # (players, m_1, ..., m_N, 1, B)
    unit: Array  # (1, B): the scale of the payoffs, for planting gaps

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.payoffs.shape[1:-2]


def draw_sizes(draw: Draw, players: Sequence[int] = PLAYERS, actions: Sequence[int] = ACTIONS) -> tuple[int, ...]:
    count = draw.choice("players", players, _PLAYER_WEIGHTS if len(players) <= len(PLAYERS) else None)
    weights = _ACTION_WEIGHTS if len(actions) <= len(ACTIONS) else None
    return tuple(draw.choice("actions", actions, weights) for _ in range(count))


def draw_unit(draw: Draw) -> Array:
    """A power of two from 1/1024 to 1024."""
    return 2 ** draw.pick("scale", _SCALE_EXPONENTS)


def draw_entries(draw: Draw, name: str, shape: Sequence[int]) -> Array:
    """Between -5 and 5: whole numbers with many ties in some cases, and finely spread in others."""
    grain = draw.pick(f"{name} grain", (1, 4, 1024, 1024))
    return np.trunc(draw.integers(name, -5119, 5119, shape) * (grain / 1024)) / grain


def draw_gaps(draw: Draw, name: str, shape: Sequence[int]) -> Array:
    """Positive, from 1/256 to 4."""
    return draw.integers(name, 1, 4, shape) * draw.pick(f"{name} size", (1, 1, 1, 1 / 4, 1 / 16, 1 / 256))


def given_game(draw: Draw) -> DrawnGame:
    assert draw.game is not None
    return DrawnGame(draw.game.payoffs[..., None, None].copy(), np.full((1, 1), np.ptp(draw.game.payoffs) or 1.0))


def random_game(draw: Draw, players: Sequence[int] = PLAYERS, actions: Sequence[int] = ACTIONS) -> DrawnGame:
    """Any game: not square, with ties, negative or shifted, at any scale. The user's game, if there is one."""
    if draw.game:
        return given_game(draw)
    sizes = draw_sizes(draw, players, actions)
    return _scaled_and_shifted(draw, draw_entries(draw, "payoffs", (len(sizes), *sizes)))


def zero_sum_game(draw: Draw, players: Sequence[int] = PLAYERS, actions: Sequence[int] = ACTIONS) -> DrawnGame:
    if draw.game and not is_zero_sum(draw.game):
        raise NotApplicable("the game is not zero-sum")
    game = random_game(draw, players, actions)
    if not draw.game:
        game.payoffs[-1] = -game.payoffs[:-1].sum(axis=0)
    return game


def potential_game(
    draw: Draw, players: Sequence[int] = PLAYERS, actions: Sequence[int] = ACTIONS
) -> tuple[DrawnGame, Array]:
    """A game and its potential V, (m_1, ..., m_N, 1, B): u_k = -V + a term that ignores k's own action."""
    if draw.game:
        found = potential(draw.game)
        if found is None:
            raise NotApplicable("the game has no potential")
        return given_game(draw), -found[..., None, None]
    sizes = draw_sizes(draw, players, actions)
    v = draw_entries(draw, "potential", sizes)
    rest = [draw_entries(draw, "payoffs", (*sizes[:k], 1, *sizes[k + 1 :])) for k in range(len(sizes))]
    game = _scaled_and_shifted(draw, np.stack([term - v for term in rest]))
    return game, v * game.unit


def _scaled_and_shifted(draw: Draw, payoffs: Array) -> DrawnGame:
    unit = draw_unit(draw)
    payoffs += draw.pick("shift", _SHIFTS)
    payoffs *= unit
    return DrawnGame(payoffs, unit)
