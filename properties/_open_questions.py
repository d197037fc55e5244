"""The generators and witnesses of open_questions.py. Planted equilibria are in 64ths, so that they are exact."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdcheck import Case, Draw, HigherOrder, Inertial, OnePopulation, opponents, own_axis_first
from gdcheck.generators import (
    ORDERS,
    WELL_POSED,
    coarse,
    draw_entries,
    draw_gaps,
    draw_mixture,
    draw_shares,
    draw_sizes,
    draw_unit,
    higher_order_case,
    inertial_case,
    pure,
    random_game,
)
from gdcheck.generators.equilibria import centred, draw_interior_point
from gdcheck.generators.fixed import fixed
from gdcheck.generators.games import game_of_our_own
from gdcheck.maths import Array, dot, smallest, softmax
from gdcheck_properties._errata import BURG, EVEN, ORDER_2, until

LURED_AND_DROPPED = fixed([[[1, -1], [0, 0]], [[0, 0], [1, 0]]], [EVEN, [1 / 16, 15 / 16]], until(8), ORDER_2)
# A win pays more than a loss costs, which makes the centre evolutionarily stable.
ROCK_PAPER_SCISSORS = fixed(
    OnePopulation([[0, -1, 2], [2, 0, -1], [-1, 2, 0]]), [1 / 2, 1 / 4, 1 / 4], until(4), ORDER_2, q=[1 / 3] * 3
)
OVERSHOOTING_STEPS = fixed(
    [[[49, -7], [-7, 1]], [[-49, 7], [7, -1]]],
    [[17 / 128, 111 / 128], [9 / 64, 55 / 64]],
    range(9),
    HigherOrder(3, rates=(1 / 2, 4)),
    q=([1 / 8, 7 / 8], [1 / 8, 7 / 8]),
)
_STAKES = np.outer([7, 448, -135], [11, -5]) / 8
LATE_COMEBACK = fixed(
    np.stack([_STAKES, -_STAKES]),
    [[1 - 2**-13, 2**-64, 2**-13], [3 / 8, 5 / 8]],
    [0, 1, 2, 3, 4, 4.375, 4.65625],
    HigherOrder(5),
    q=([7 / 16, 1 / 8, 7 / 16], [5 / 16, 11 / 16]),
)
OVERTAKEN = fixed([[513, 512, 0]], [[1 / 8, 1 / 16, 13 / 16]], until(1.75), Inertial(BURG, friction=1 / 16))


def against_pure_opponents(draw: Draw) -> Case:
    """Player 1 starts at rest, and each of the others at a pure action, which they never leave."""
    game = random_game(draw)
    x0 = [draw_shares(draw, game.sizes[0]), *(pure(draw.choice("action", range(m)), m) for m in game.sizes[1:])]
    return higher_order_case(draw, game.payoffs, x0=x0, biased=False)


def draw_near(draw: Draw, q: Array) -> Array:
    """Anywhere in the simplex, or close to q."""
    distance = draw.pick("distance", (1, 1, 1 / 2, 1 / 4, 1 / 16))
    return (1 - distance) * q + distance * draw_shares(draw, len(q))


def symmetric_stable_population(draw: Draw) -> Case:
    """One population at rest, at order 2, with a symmetric matrix and an interior evolutionarily stable state q."""
    [m] = draw_sizes(draw, 1)
    q, root = draw_interior_point(draw, m), draw.integers("root", -3, 3, (m, m))
    matrix = -np.einsum("ac...,bc...->ab...", root, root) - np.eye(m)[..., None, None] * draw_gaps(draw, "ridge", (m,))
    payoffs = OnePopulation(centred(matrix, q, q) * draw_unit(draw))
    return higher_order_case(draw, payoffs, orders=(2,), x0=[draw_near(draw, q)], biased=False, q=q)


def weakly_dominated_in_population(draw: Draw) -> Case:
    """One population at rest, whose last action q is weakly dominated by p."""
    [m] = draw_sizes(draw, 1)
    matrix, p = draw_entries(draw, "payoffs", (m, m)), draw_mixture(draw, range(m - 1), m)
    positive = draw.chance("positive gap", 0.5, (m,))
    tie = draw.choice("tie", range(m))
    positive[tie], positive[draw.choice("evidence", opponents(range(m), tie))] = False, True
    matrix[-1] = dot(p, matrix) - draw_gaps(draw, "gaps", (m,)) * positive
    payoffs = OnePopulation(matrix * draw_unit(draw))
    return higher_order_case(draw, payoffs, orders=ORDERS[1:], biased=False, p=p, q=pure(m - 1, m))


def zero_sum_with_interior_equilibrium(
    draw: Draw, orders: Sequence[int] = ORDERS[1:], reach: float | None = None
) -> Case:
    """Two players at rest. The fact q is the equilibrium."""
    q = tuple(draw_interior_point(draw, m) for m in draw_sizes(draw, 2))
    matrix = centred(draw_entries(draw, "payoffs", [len(mix) for mix in q]), *q) * draw_unit(draw)
    x0 = [draw_near(draw, mix) for mix in q]
    return higher_order_case(draw, np.stack([matrix, -matrix]), orders=orders, x0=x0, biased=False, reach=reach, q=q)


def zero_sum_in_steps(draw: Draw) -> Case:
    """The times are 24 equal steps, from much shorter than the game's own time scale to several times as long."""
    case = zero_sum_with_interior_equilibrium(draw, reach=4000)
    step = case.times[-1] * draw.pick("step", (1 / 8, 1 / 16, 1 / 32, 1 / 128, 1 / 4))
    return case.replace(times=np.arange(25)[:, None] * step)


def exit_losses(payoffs: Array, inside: Sequence[int], k: int) -> tuple[Array, Array]:
    """The least that k loses by switching from inside a face to outside: against the face, and against anything."""
    table = own_axis_first(payoffs, k)
    losses = table[: inside[k], None] - table[None, inside[k] :]
    return smallest(losses[:, :, *map(slice, opponents(inside, k))]), smallest(losses)


def closed_under_better_replies(draw: Draw) -> Case:
    """A start at rest with less than eps outside the face of each player's first `inside[k]` actions."""
    game = game_of_our_own(draw, actions=(3, 2, 4, 5))
    inside = tuple(draw.choice("inside", range(1, m + (k > 0))) for k, m in enumerate(game.sizes))
    radius = np.ones((1, draw.count))
    for k in (k for k, m in enumerate(game.sizes) if inside[k] < m):
        face = own_axis_first(game.payoffs, k)[:, *map(slice, opponents(inside, k))]
        shape = face[inside[k] :].shape[:-2]
        face[inside[k] :] = face[: inside[k]].min(axis=0) - draw_gaps(draw, "losses", shape) * game.unit
        on_face, anywhere = exit_losses(game.payoffs, inside, k)
        radius = np.minimum(radius, 1 - (1 - on_face / (on_face - np.minimum(anywhere, 0))) ** (1 / (len(inside) - 1)))
    eps = coarse(radius * draw.pick("eps", (1 / 2, 7 / 8, 63 / 64, 1 / 8)), 8)
    x0 = []
    for kept, m in zip(inside, game.sizes):
        mass = eps * draw.pick("outside", (1 / 2, 1023 / 1024, 1 / 64)) * (kept < m)
        outside = [mass * draw_shares(draw, m - kept)] if kept < m else []
        x0.append(np.concatenate([(1 - mass) * draw_shares(draw, kept), *outside]))
    return higher_order_case(draw, game.payoffs, x0=x0, biased=False, inside=inside, eps=eps)


def dominant_action(draw: Draw) -> Case:
    """Well-posed inertial dynamics with friction, often very little. Player 1's first action is strictly dominant.

    A tiny lead and a long run are what let another action overtake it.
    """
    game = game_of_our_own(draw, players=(1, 2, 3), actions=(3, 4, 2, 5))
    table = game.payoffs[0]
    table[0] = table[1:].max(axis=0) + game.unit * draw.pick("lead", (1, 1 / 16, 1 / 1024, 1 / 1024))
    x0 = [softmax(draw.uniform("scores", -3, 3, (m,))) for m in game.sizes]
    case = inertial_case(draw, game.payoffs, kernels=WELL_POSED, x0=x0, frictionless=False)
    friction = case.dynamics.friction * draw.pick("less friction", (1, 1 / 8, 1 / 64))
    return case.replace(dynamics=replace(case.dynamics, friction=friction))
