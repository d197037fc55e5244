"""Random cases that meet a theorem's hypotheses by construction.

A generator is a function from a Draw to a Case. Give one options with functools.partial, or build your own from the
parts here.
"""

from gdcheck.generators.cases import complete, higher_order_case, inertial_case
from gdcheck.generators.dominated import draw_mixture, plant_dominance, pure, strictly_dominated, weakly_dominated
from gdcheck.generators.draw import Draw
from gdcheck.generators.dynamics import ORDERS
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
    symmetric_game,
    zero_sum_game,
)
from gdcheck.generators.kernels import ILL_POSED, KERNELS, POWERS, WELL_POSED, draw_kernel, draw_velocity
from gdcheck.generators.populations import congestion_game, population_game, stable_game
from gdcheck.generators.starts import (
    coarse,
    draw_bias,
    draw_face,
    draw_parameter,
    draw_profile,
    draw_rates,
    draw_shares,
    strongest_pull,
)
from gdcheck.generators.stock import (
    congestion,
    higher_order,
    inertial,
    one_population,
    potential,
    stable,
    symmetric,
    zero_sum,
)
from gdcheck.generators.times import draw_times, even_times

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
    "complete",
    "congestion",
    "congestion_game",
    "draw_bias",
    "draw_entries",
    "draw_face",
    "draw_gaps",
    "draw_kernel",
    "draw_mixture",
    "draw_parameter",
    "draw_profile",
    "draw_rates",
    "draw_shares",
    "draw_sizes",
    "draw_times",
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
    "population_game",
    "potential",
    "potential_game",
    "pure",
    "random_game",
    "stable",
    "stable_game",
    "strict_equilibrium",
    "strictly_dominated",
    "strongest_pull",
    "symmetric",
    "symmetric_game",
    "weakly_dominated",
    "zero_sum",
    "zero_sum_game",
]
