"""The generators of the certified steps. Their sizes are those that `gdcheck prove` covers within seconds.

The steps are about the first player, which loses nothing, since the sizes come in every order that matters to them.
Hypotheses hold exactly: payoffs and strategies are short binary fractions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck import Case, Draw, Inertial, OnePopulation
from gdcheck.formulas import gaps
from gdcheck.generators import (
    KERNELS,
    DrawnGame,
    complete,
    draw_entries,
    draw_face,
    draw_gaps,
    draw_kernel,
    draw_mixture,
    draw_shares,
    plant_dominance,
)
from gdcheck.generators.equilibria import centred, draw_interior_point
from gdcheck.maths import Array, dot, largest, smallest

SIZES = ((2, 2), (3, 2), (2, 3), (3, 3), (2, 2, 2), (3, 2, 2), (4, 4))
ORDERS = (1, 2, 3)
Sizes = Sequence[tuple[int, ...]]


def table(draw: Draw, sizes: Sizes = SIZES) -> Array:
    chosen = draw.choice("sizes", sizes)
    return draw_entries(draw, "payoffs", (len(chosen), *chosen))


def state(draw: Draw, payoffs: Any, orders: Sequence[int] = ORDERS, **options: Any) -> Case:
    """No orbit is solved, so no times are drawn."""
    return complete(draw, payoffs, orders=orders, times=[0, 1], **options)


def any_state(draw: Draw, sizes: Sizes = SIZES, orders: Sequence[int] = ORDERS) -> Case:
    return state(draw, table(draw, sizes), orders)


def on_a_face(draw: Draw) -> Case:
    case = state(draw, table(draw, SIZES[:2]))
    return case.replace(x0=draw_face(draw, case.x0))


def strategy(draw: Draw, m: int) -> Array:
    return draw_mixture(draw, range(m), m)


def dominated(draw: Draw, weakly: bool = False, orders: Sequence[int] = ORDERS) -> Case:
    """p pays at least c more than q: against every profile or, if `weakly`, against everybody's first action."""
    payoffs = table(draw)
    planted = draw_gaps(draw, "gaps", payoffs.shape[2:-2])
    if weakly:
        planted = planted * draw.chance("positive gap", 0.75, payoffs.shape[2:-2])
    facts = plant_dominance(draw, DrawnGame(payoffs, 1), 0, planted, mixed_p=True, mixed_q=True)
    c = first(planted) if weakly else smallest(planted)
    return state(draw, payoffs, orders, p=facts["p"], q=facts["q"], c=c)


def with_evidence(draw: Draw) -> Case:
    case = dominated(draw, weakly=True)
    return case.replace(eps=first(profiles(case.x0[1:])) * draw.pick("eps", (1 / 2, 1023 / 1024, 1 / 16)))


def with_removed_actions(draw: Draw) -> Case:
    """The gap is at least c while no opponent plays the last action, and at least -b always."""
    payoffs = table(draw)
    p, q = (strategy(draw, payoffs.shape[1]) for _ in range(2))
    found = gaps(payoffs, 0, p - q)
    return state(draw, payoffs, p=p, q=q, c=smallest(surviving(found)), b=-smallest(found))


def near_a_point(draw: Draw) -> Case:
    """Each profile of the opponents is at least r times as likely as under the profile q."""
    case = any_state(draw)
    q = tuple(strategy(draw, m) for m in case.sizes[1:])
    least = smallest(profiles(case.x0[1:]) / np.maximum(profiles(q), 2.0**-500))
    return case.replace(q=q, r=least * draw.pick("r", (1023 / 1024, 1 / 2)), b=-smallest(losses(case)[0]))


def near_a_vertex(draw: Draw) -> Case:
    """A deviation's loss is within b of that at the vertex, which is played with probability 1 - eps or more."""
    case = any_state(draw)
    b = largest(np.stack([abs(loss - first(loss)) for loss in losses(case)]))
    return case.replace(b=b, eps=1 - first(profiles(case.x0[1:])) * draw.pick("eps", (1023 / 1024, 1 / 2)))


def near_a_face(draw: Draw) -> Case:
    """Of the opponents' first `inside` actions, played with probability 1 - eps or more. There a loss is c or more."""
    case = any_state(draw)
    inside = tuple(draw.choice("inside", range(1, m)) for m in case.sizes[1:])
    loss, face = losses(case)[-1], tuple(map(slice, inside))
    kept = profiles(case.x0[1:])[face].sum(axis=tuple(range(len(inside)))) * draw.pick("eps", (1023 / 1024, 1 / 2))
    return case.replace(inside=inside, c=smallest(loss[face]), b=-smallest(loss), eps=1 - kept)


def with_scores(draw: Draw) -> Case:
    case = any_state(draw, [(m,) for m in range(2, 6)], [2])
    return case.replace(z=draw.uniform("z", -8, 8, (case.sizes[0] - 1,)))


def with_another_state(draw: Draw, orders: Sequence[int] = ORDERS) -> Case:
    """Other shares, and a change to a derivative of the scores, for the first player."""
    case = any_state(draw, SIZES[:5], orders)
    m = case.sizes[0]
    return case.replace(
        other=draw_mixture(draw, range(m), m) / 2 + draw_interior_point(draw, m) / 2,
        change=draw_entries(draw, "change", (m,)),
    )


def with_a_strategy(draw: Draw, positive: bool = False) -> Case:
    payoffs = table(draw, SIZES[:5])
    return state(draw, payoffs + 6 * positive, p=strategy(draw, payoffs.shape[1]))


def zero_sum(draw: Draw) -> Case:
    matrix = table(draw, SIZES[:4])[0]
    q = tuple(draw_interior_point(draw, m) for m in matrix.shape[:2])
    matrix = centred(matrix, *q)
    return state(draw, np.stack([matrix, -matrix]), [1, 2], q=q)


def symmetric_matrix(draw: Draw, actions: Sequence[int]) -> Array:
    m = draw.choice("actions", actions)
    matrix = draw_entries(draw, "payoffs", (m, m))
    return matrix + matrix.swapaxes(0, 1)


def symmetric_population(draw: Draw) -> Case:
    matrix = symmetric_matrix(draw, [2, 3, 4])
    q, m = draw_interior_point(draw, len(matrix)), strategy(draw, len(matrix)) - strategy(draw, len(matrix))
    return state(draw, OnePopulation(centred(matrix, q, q)), [2], q=q, m=m)


def dominated_in_a_population(draw: Draw) -> Case:
    m = draw.choice("actions", [2, 3, 4])
    matrix = draw_entries(draw, "payoffs", (1, m, m))
    planted = draw_gaps(draw, "gaps", (m,)) * draw.chance("positive gap", 0.75, (m,))
    p = draw_mixture(draw, range(1, m), m)
    matrix[0, 0] = dot(p, matrix[0]) - planted
    return state(draw, OnePopulation(matrix[0]), p=p)


def ball(draw: Draw, payoffs: Any = None, kernels: Sequence[str] = KERNELS) -> Case:
    """One kernel for everybody, which keeps the number of its coordinates' combinations small."""
    payoffs = table(draw, ((2,), (3,), (2, 2), (3, 2))) if payoffs is None else payoffs
    players = 1 if isinstance(payoffs, OnePopulation) else len(payoffs)
    dynamics = Inertial(draw_kernel(draw, kernels), draw.pick("friction", (1, 0, 1 / 4, 2), (players,)))
    return complete(draw, payoffs, dynamics=dynamics, near_faces=False, times=[0, 1])


def ball_in_a_potential_game(draw: Draw) -> Case:
    common = table(draw, ((2, 2), (3, 2), (2, 2, 2)))
    return ball(draw, np.stack([common[0]] * len(common)))


def ball_in_a_quadratic_potential(draw: Draw) -> Case:
    return ball(draw, OnePopulation(symmetric_matrix(draw, [2, 3])))


def flat_ball(draw: Draw) -> Case:
    """The game is not played: the ball is at z in R^m, with velocity v, in the potential |b z|^2/2."""
    m = draw.choice("dimension", [1, 2, 3, 4])
    shapes = {"z": (m,), "v": (m,), "b": (m, m)}
    facts: dict[str, Any] = {name: draw_entries(draw, name, shape) for name, shape in shapes.items()}
    facts |= {"eta": draw_gaps(draw, "eta", ()), "dimension": m}
    return Case(np.zeros((1, 2, 1, 1)), (draw_shares(draw, 2),), np.arange(2.0)[:, None], "replicator", facts=facts)


def first(tensor: Array) -> Array:
    """Its entry for everybody's first action."""
    return tensor[(0,) * (tensor.ndim - 2)]


def surviving(tensor: Array) -> Array:
    """Without anybody's last action."""
    return tensor[(slice(-1),) * (tensor.ndim - 2)]


def profiles(x: Sequence[Array]) -> Array:
    """The probability of each pure profile."""
    return x[0] if len(x) == 1 else np.stack([share * profiles(x[1:]) for share in x[0]])


def losses(case: Case) -> Array:
    """What the first player's first action pays more than each other one, against each pure profile."""
    return case.payoffs[0, :1] - case.payoffs[0, 1:]
