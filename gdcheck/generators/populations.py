"""Random games of populations: one that plays itself, stable games and congestion games."""

import itertools

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.payoffs import Congestion, OnePopulation
from gdcheck.errors import InputError, NotApplicable
from gdcheck.games.equilibria import is_symmetric, is_zero_sum
from gdcheck.generators.draw import Draw
from gdcheck.generators.games import balance, draw_entries, draw_sizes, draw_unit, given_game
from gdcheck.generators.options import Counts, counts
from gdcheck.maths import Array


def population_game(draw: Draw, players: Counts = None, actions: Counts = None) -> OnePopulation:
    """Any matrix. Some are symmetric, antisymmetric, or cyclic like rock-paper-scissors."""
    if players is not None and set(counts("players", players, limits.PLAYERS)) != {1}:
        raise InputError("players: one population is 1 player; for more, use generators.symmetric")
    if draw.game:
        if not is_symmetric(draw.game):
            raise NotApplicable("one population can play only a symmetric game of two players")
        return OnePopulation(given_game(draw, 2, actions).payoffs[0])
    [m] = draw_sizes(draw, 1, actions)
    limits.require_at_most("actions: payoff entries", m * m, limits.PAYOFF_ENTRIES)
    matrix, turns = draw_entries(draw, "payoffs", (m, m)), np.arange(m)
    matrix = np.where(draw.chance("cyclic", 3 / 16), matrix[0][turns - turns[:, None]], matrix)
    matrix += matrix.swapaxes(0, 1) * draw.pick("kind of game", (0, 0, 0, 0, 0, 1, -1, -1))
    balance(draw, matrix, (0, 1))
    return OnePopulation(matrix * draw_unit(draw))


def stable_game(draw: Draw, players: Counts = None, actions: Counts = None) -> OnePopulation | Array:
    """(y - x) . (u(y) - u(x)) <= 0 for all x and y (Hofbauer and Sandholm, 2009). One population, by default.

    A quarter of the matrices are null stable, and half strictly stable. Several players are always null stable: each
    pair plays a zero-sum game.
    """
    if draw.game:
        return _given_stable_game(draw, players, actions)
    sizes = draw_sizes(draw, 1 if players is None else players, actions)
    if len(sizes) > 1:
        payoffs = np.zeros((len(sizes), *sizes, 1, draw.count))
        for k, m in enumerate(sizes):
            np.moveaxis(payoffs[k], k, -3)[...] += draw_entries(draw, "own payoffs", (m,))
        for j, k in itertools.combinations(range(len(sizes)), 2):
            stakes = draw_entries(draw, "payoffs", [m if i in (j, k) else 1 for i, m in enumerate(sizes)])
            payoffs[j], payoffs[k] = payoffs[j] + stakes, payoffs[k] - stakes
        return payoffs * draw_unit(draw)
    [m] = sizes
    limits.require_at_most("actions: payoff entries", m * m, limits.PAYOFF_ENTRIES)
    turning, root = draw_entries(draw, "payoffs", (m, m)), draw.integers("root", -2, 2, (m, min(m, 4)))
    ridge = draw.pick("ridge", (1, 0, 1 / 16, -1))  # -1 stands for no curvature at all
    curvature = (np.einsum("ac...,bc...->ab...", root, root) / 4 + np.eye(m)[..., None, None] * ridge) * (ridge >= 0)
    own = draw_entries(draw, "own payoffs", (m, 1)) * draw.chance("tilted", 1 / 2)
    matrix = turning - turning.swapaxes(0, 1) - curvature
    balance(draw, matrix, (0, 1))
    return OnePopulation((matrix + own + draw_entries(draw, "common payoffs", (1, m))) * draw_unit(draw))


def _given_stable_game(draw: Draw, players: Counts, actions: Counts) -> OnePopulation | Array:
    assert draw.game
    wanted = (1, 2) if players is None else counts("players", players, limits.PLAYERS)
    if 1 in wanted and is_symmetric(draw.game):
        form = np.diff(np.diff(draw.game.payoffs[0], axis=0), axis=1)
        if (np.linalg.eigvalsh(form + form.T) <= 1e-14 * np.abs(form).sum()).all():
            return population_game(draw, 1, actions)
    if 2 in wanted and len(draw.game.shape) == 2 and is_zero_sum(draw.game):
        return given_game(draw, 2, actions).payoffs
    raise NotApplicable("the game is neither a stable game of one population nor a zero-sum game of two")


def congestion_game(draw: Draw, players: Counts = None, actions: Counts = None) -> Congestion | Array:
    """Routes over links whose costs rise with their loads, as polynomials of degree 1 to 4.

    One population, unless told otherwise. Each of several players takes a whole route, which is a load of 1.
    """
    if draw.game:
        raise NotApplicable("it is about congestion games of its own making")
    sizes = draw_sizes(draw, 1 if players is None else players, actions, equal=True)
    m, shared = sizes[0], draw.choice("shared links", (0, 1, 2, 3))
    limits.require_at_most("actions: routes x links", m * m, limits.PAYOFF_ENTRIES)
    own = np.broadcast_to(np.eye(m)[..., None, None], (m, m, 1, draw.count))
    routes = np.concatenate([own, draw.chance("uses link", 1 / 2, (m, shared))], axis=1)
    terms = (m + shared, 1 + draw.choice("degree", (1, 2, 4)))
    costs = np.abs(draw_entries(draw, "costs", terms)) * ~draw.chance("term left out", 1 / 4, terms) * draw_unit(draw)
    if len(sizes) == 1:
        return Congestion(routes, costs)
    taken = routes[np.indices(sizes)]
    loads = taken.sum(axis=0)
    return -(taken * sum(costs[:, j] * loads**j for j in range(terms[1]))).sum(axis=-3)
