"""Games with a strict equilibrium, and starts in its basin."""

import functools
from typing import Any

import numpy as np

from gdcheck.dynamics.payoffs import opponents, own_axis_first
from gdcheck.errors import NotApplicable
from gdcheck.formulas import against_action, basin_losses, deviation_losses, overshoot
from gdcheck.games.equilibria import strict_equilibria
from gdcheck.generators.draw import Draw
from gdcheck.generators.games import DrawnGame, draw_gaps, given_game, random_game
from gdcheck.generators.starts import coarse, draw_bias, draw_shares, higher_order_case
from gdcheck.maths import Array, smallest, softmax
from gdcheck.orbits.case import Case

_strict_equilibria = functools.lru_cache(8)(strict_equilibria)


def game_with_strict_equilibrium(draw: Draw) -> tuple[DrawnGame, tuple[int, ...]]:
    """In a quarter of the cases each deviation loses the same against every profile, which makes the rates exact."""
    if draw.game:
        if max(draw.game.shape) == 1 or not _strict_equilibria(draw.game):
            raise NotApplicable("the game has no strict equilibrium to converge to")
        return given_game(draw), draw.choice("equilibrium", _strict_equilibria(draw.game))
    game = random_game(draw)
    profile = tuple(draw.choice("equilibrium", range(m)) for m in game.sizes)
    varying = draw.chance("varying loss", 0.75)
    for k, m in enumerate(game.sizes):
        table, losses = own_axis_first(game.payoffs, k), draw_gaps(draw, "losses", (m,)) * game.unit
        for a in opponents(range(m), profile[k]):
            table[a] = np.where(varying, table[a], table[profile[k]] - losses[a])
            table[a, *opponents(profile, k)] = table[profile[k], *opponents(profile, k)] - losses[a]
    return game, profile


def basin_radius(payoffs: Array, profile: tuple[int, ...]) -> Array:
    """The supremum of the eps for which every deviation loses while everybody keeps 1 - eps on the profile."""
    ratios = []
    for k in np.flatnonzero(np.array(payoffs.shape[1:-2]) > 1).tolist():
        at_profile, least, _ = deviation_losses(payoffs, profile, k)
        ratios.append(smallest(at_profile / (at_profile - np.minimum(least, 0))))
    return 1 - (1 - functools.reduce(np.minimum, ratios)) ** (1 / max(len(profile) - 1, 1))


def strict_equilibrium(draw: Draw, *, biased: bool = True, **options: Any) -> Case:
    """A start in the certified basin of Theorem 5.1 IV, often at its very edge. The facts are equilibrium and eps."""
    game, profile = game_with_strict_equilibrium(draw)
    eps = coarse(basin_radius(game.payoffs, profile) * draw.pick("eps", (1 / 2, 7 / 8, 63 / 64, 1 / 8, 1 / 128)), 8)
    case = higher_order_case(draw, game.payoffs, x0=(), biased=False, equilibrium=profile, eps=eps, **options)
    x0, derivatives = [], []
    for k, m in enumerate(game.sizes):
        bias, z = np.zeros((case.order - 1, m, 1, draw.count)), np.zeros((0, 1, draw.count))
        if m > 1:
            rate = case.dynamics.rates[k]
            pull = rate * basin_losses(game.payoffs, profile, k, eps)
            bias = draw_bias(draw, case.order, m, smallest(pull) ** (1 / case.order) / 2, rate) * biased
            odds = draw.pick("odds", (1 / 2, 1023 / 1024, 1023 / 1024, 1 / 64)) * eps / (1 - eps)
            peak = overshoot([rate * against_action(y, profile[k]) for y in bias], pull)
            z = np.log(odds * draw_shares(draw, m - 1)) - peak
        x0.append(softmax(np.insert(z, profile[k], 0, axis=0)))
        derivatives.append(bias)
    return case.replace(x0=tuple(x0), derivatives=tuple(derivatives) if biased and case.order > 1 else None)
