"""Random cases that meet a theorem's hypotheses by construction.

A generator is a function from a Draw to a Case. Give one options with functools.partial, or build your own from the
parts here.
"""

from collections.abc import Sequence
from typing import Any

from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.games.equilibria import is_symmetric
from gdcheck.generators.dominated import draw_mixture, plant_dominance, pure, strictly_dominated, weakly_dominated
from gdcheck.generators.draw import Draw
from gdcheck.generators.equilibria import basin_radius, game_with_strict_equilibrium, strict_equilibrium
from gdcheck.generators.fixed import fixed
from gdcheck.generators.games import (
    ACTIONS,
    PLAYERS,
    DrawnGame,
    draw_entries,
    draw_gaps,
    draw_sizes,
    draw_unit,
    potential_game,
    random_game,
    zero_sum_game,
)
from gdcheck.generators.kernels import (
    ILL_POSED,
    KERNELS,
    POWERS,
    WELL_POSED,
    draw_kernel,
    draw_velocity,
    inertial_case,
)
from gdcheck.generators.starts import (
    ORDERS,
    coarse,
    draw_bias,
    draw_face,
    draw_profile,
    draw_rates,
    draw_shares,
    even_times,
    higher_order_case,
    strongest_pull,
)
from gdcheck.orbits.case import Case

__all__ = [
    "ACTIONS",
    "ILL_POSED",
    "KERNELS",
    "ORDERS",
    "PLAYERS",
    "POWERS",
    "WELL_POSED",
    "Draw",
    "DrawnGame",
    "basin_radius",
    "coarse",
    "draw_bias",
    "draw_entries",
    "draw_face",
    "draw_gaps",
    "draw_kernel",
    "draw_mixture",
    "draw_profile",
    "draw_rates",
    "draw_shares",
    "draw_sizes",
    "draw_unit",
    "draw_velocity",
    "even_times",
    "fixed",
    "game_with_strict_equilibrium",
    "higher_order",
    "higher_order_case",
    "inertial",
    "inertial_case",
    "one_population",
    "plant_dominance",
    "potential_game",
    "pure",
    "random_game",
    "strict_equilibrium",
    "strictly_dominated",
    "strongest_pull",
    "weakly_dominated",
    "zero_sum_game",
]


def higher_order(
    draw: Draw, *, players: Sequence[int] = PLAYERS, actions: Sequence[int] = ACTIONS, **options: Any
) -> Case:
    """Higher order dynamics in any game. The options are those of `higher_order_case`."""
    return higher_order_case(draw, random_game(draw, players, actions).payoffs, **options)


def inertial(draw: Draw, *, players: Sequence[int] = PLAYERS, actions: Sequence[int] = ACTIONS, **options: Any) -> Case:
    """Inertial dynamics in any game. The options are those of `inertial_case`."""
    return inertial_case(draw, random_game(draw, players, actions).payoffs, **options)


def one_population(draw: Draw, *, actions: Sequence[int] = ACTIONS, **options: Any) -> Case:
    """Higher order dynamics of one population. The user's game, if there is one, must be symmetric."""
    if draw.game and is_symmetric(draw.game):
        return higher_order_case(draw, OnePopulation(draw.game.payoffs[0, ..., None, None].copy()), **options)
    [m] = draw_sizes(draw, (1,), actions)
    return higher_order_case(draw, OnePopulation(draw_entries(draw, "payoffs", (m, m)) * draw_unit(draw)), **options)
