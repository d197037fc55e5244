"""The flow of neighbouring states, and generators for the claims about volume.

A state is (z, T z', ..., T^(n-1) z^(n-1)) for each player in turn. T is the length of the run, and z holds the scores
of the actions in play, relative to the first of them. All cases of a batch have the same actions in play.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck import Case, Draw, NotApplicable, Response, Solver, payoff_vector
from gdcheck.generators import (
    ORDERS,
    coarse,
    draw_unit,
    higher_order_case,
    one_population,
    pure,
    random_game,
    strongest_pull,
)
from gdcheck.maths import Array, determinant, dot, largest, softmax, stack, where
from gdcheck.maths.trees import repeat
from gdcheck_properties._equivalence import share_jet
from gdcheck_properties._folk import pace, paced_by_span, responding, resting_at_equilibrium, span

# A case costs two orbits per dimension, so larger games get the lower orders.
ACTIONS, USUAL_DIMENSION, LARGEST_DIMENSION = (2, 3, 4), 16, 40
SAMPLE = 16


def supports(case: Case) -> list[np.ndarray]:
    return [np.flatnonzero(x[:, 0, 0] != 0) for x in case.x0]


def dimension(case: Case) -> int:
    return case.order * sum(len(support) - 1 for support in supports(case))


def neighbours(case: Case, solve: Solver, offsets: Array, response: Any = None) -> list[Array]:
    """The orbits from the case's state plus each offset. `offsets` is (dimension, S, 1, B or 1).

    For each player: s, T s', ... on the actions in play, at times 0 and T, as an array (n, actions, S, 2, B).
    `response(case)` gives the w of (GLD_n).
    """
    # Each orbit holds a copy of its game, so they are solved a few million payoffs at a time.
    at_once = max(2**21 // (case.count * len(case.sizes) * int(np.prod(case.sizes))), 1)
    parts = [
        _neighbours(case, solve, offsets[:, i : i + at_once], response) for i in range(0, offsets.shape[1], at_once)
    ]
    return [np.concatenate(jets, axis=2) for jets in zip(*parts)]


def _neighbours(case: Case, solve: Solver, offsets: Array, response: Any) -> list[Array]:
    n, copies, count = case.order, offsets.shape[1], case.count
    many = repeat(case, copies)
    end, rows = many.times[-1:], iter(np.broadcast_to(offsets, (len(offsets), copies, 1, count)))
    x0, derivatives = [], []
    for k, support in enumerate(supports(case)):
        jet = np.array([start + 0 * end for start in many.jet(k)]) + np.zeros(copies * count)
        for r in range(n):
            for a in support[1:]:
                jet[r, a] = jet[r, a] + next(rows).reshape(1, -1) / end**r
        x0.append(softmax(jet[0]))
        derivatives.append(jet[1:] / many.rates[k])
    many = many.replace(x0=tuple(x0), derivatives=tuple(derivatives) if n > 1 else None, times=end * [[0], [1]])
    orbit = solve(responding(many, response(many)) if response else many)
    jets = orbit.scores if n > 1 else [log_x[None] for log_x in orbit.log_x]
    scaled = [stack([s[support] * end**r for r, s in enumerate(jet)]) for jet, support in zip(jets, supports(case))]
    return [jet.reshape(n, -1, 2, copies, count).swapaxes(2, 3) for jet in scaled]


def states(jets: Sequence[Array]) -> Array:
    return np.concatenate([s[1:] - s[0] for jet in jets for s in jet])


def nudge(solve: Solver) -> float:
    return solve.accuracy ** (1 / 3) / 8


def stretched(case: Case, solve: Solver, directions: Array, response: Any = None) -> Array:
    """The derivative of the time-T flow along each direction, by central differences: (dimension, S, 1, B)."""
    offsets = np.concatenate([directions, -directions], axis=1) * nudge(solve)
    ahead, behind = np.split(states(neighbours(case, solve, offsets, response))[:, :, 1:], 2, axis=1)
    return (ahead - behind) / (2 * nudge(solve))


def flow_jacobian(case: Case, solve: Solver, response: Any = None) -> Array:
    return stretched(case, solve, np.eye(dimension(case))[..., None, None], response)


def weighted_share_volume(case: Case, solve: Solver, response: Any = None) -> Array:
    """The volume in (x, x', ...) of a small cell that moves with the flow, over prod x^n, at times 0 and T: (2, B)."""
    size = dimension(case)
    offsets = np.hstack([np.zeros((size, 1)), np.eye(size), -np.eye(size)])[..., None, None] * nudge(solve)
    rows, weight = [], 1
    for scores in neighbours(case, solve, offsets, response):
        jet = np.stack(share_jet(softmax(scores[0]), list(scores[1:])))
        x = jet[0, :, :1]
        edges = (jet[:, :, 1 : size + 1] - jet[:, :, size + 1 :]) / (2 * nudge(solve) * x)
        # One share is determined by the others. Leaving out the largest keeps the determinant well conditioned.
        top = x.argmax(axis=0)
        rows += [where(top == a, edge[0], edge[a]) for edge in edges for a in range(1, len(x))]
        weight = weight / largest(x) ** case.order
    return weight * abs(determinant(np.stack(rows)))


def linearisation(case: Case) -> Array:
    """A: the Jacobian of z -> z^(n) at the restricted equilibrium where the case starts, (d, d, 1, B)."""
    q, in_play, columns = case.x0, supports(case), []
    for j, b in [(k, a) for k in case.players for a in in_play[k][1:]]:
        moved = [*q[:j], q[j][b] * (pure(b, len(q[j])) - q[j]), *q[j + 1 :]]  # payoffs are linear in x_j
        u = [case.rates[k] * payoff_vector(case.payoffs, k, moved)[in_play[k]] * int(k != j) for k in case.players]
        columns.append(np.concatenate([own[1:] - own[0] for own in u]))
    return np.stack(columns, axis=1)


def _ending(case: Case) -> Case:
    return case.replace(times=case.times[-1:])


def short_flow(draw: Draw, orders: Sequence[int] = ORDERS, reach: float = 4) -> Case:
    """A run so short that the flow's Jacobian is well conditioned."""
    game = random_game(draw, actions=None if draw.game else ACTIONS)
    free = sum(m - 1 for m in game.sizes)
    if not 0 < orders[0] * free <= LARGEST_DIMENSION:
        raise NotApplicable(f"it needs a phase space of 1 to {LARGEST_DIMENSION} dimensions")
    fitting = [n for n in orders if n * free <= (LARGEST_DIMENSION if draw.game else USUAL_DIMENSION)] or orders[:1]
    return _ending(higher_order_case(draw, game.payoffs, orders=fitting, reach=reach))


def responsive_flow(draw: Draw, orders: Sequence[int] = ORDERS, reach: float = 2) -> Case:
    """A short flow, with the facts `unit` and `bend` to shape a response."""
    case = paced_by_span(short_flow(draw, orders, reach))
    return case.replace(unit=coarse(span(case)), bend=draw.pick("bend", (1, 1 / 2, -1, 1 / 8)))


def short_flow_of_one_population(draw: Draw) -> Case:
    return _ending(one_population(draw, reach=4))


def at_mixed_equilibrium(draw: Draw, orders: Sequence[int] = ORDERS) -> Case:
    return _ending(resting_at_equilibrium(draw, mixed=True, orders=orders, actions=None if draw.game else ACTIONS))


def with_sample(draw: Draw) -> Case:
    """The sample is hashed from a seed, so that shrinking and climbing cannot arrange its points."""
    case = at_mixed_equilibrium(draw)
    rng = np.random.default_rng(draw.choice("sample", range(1024)))
    return case.replace(sample=rng.uniform(-1, 1, (dimension(case), SAMPLE, 1, 1)))


def with_fastest_mode(draw: Draw) -> Case:
    """The facts are the exponent of largest real part, and its eigenvector of A, each as (real, imaginary)."""
    case = at_mixed_equilibrium(draw)
    matrix = linearisation(case)
    values, vectors = np.linalg.eig(matrix[:, :, 0].transpose(2, 0, 1))
    exponents = values.astype(complex) ** (1 / case.order)  # the principal root lies furthest to the right
    cases, best = np.arange(len(values)), exponents.real.argmax(axis=1)
    exponent, mode = exponents[cases, best][None], vectors[cases, :, best].T[:, None]
    return case.replace(exponent=(exponent.real, exponent.imag), mode=(mode.real, mode.imag))


def crowded_equilibrium(draw: Draw) -> Case:
    """The start is a rest point of w = u - crowding * x. At order 1, enough crowding would make it an attractor."""
    if draw.game:
        raise NotApplicable("it is about games of its own making")
    case = at_mixed_equilibrium(draw, ORDERS[1:])
    crowding = coarse(strongest_pull(case.payoffs)) * draw.pick("crowding", (1, 2, 1 / 4))
    for k, q in enumerate(case.x0):
        np.moveaxis(case.payoffs[k], k, -3)[...] += crowding * q
    omega = (pace(case) ** case.order + crowding * largest(stack(case.rates))) ** (1 / case.order)
    return case.replace(crowding=crowding, times=coarse(draw.uniform("folds", 1, 3) / omega))


def pennies(draw: Draw) -> Case:
    """Matching pennies at order 1, with payoffs `unit` and `unit` + 2 `stake`."""
    stake = draw_unit(draw)
    wins = np.stack([np.eye(2), 1 - np.eye(2)])[..., None, None] * 2 * stake
    unit = stake * draw.pick("background", (1, 1 / 4, 4))
    return higher_order_case(draw, wins, orders=(1,), stake=stake, unit=unit)


def wavy(case: Case) -> Response:
    """An observable that depends on the player's own shares, and is not monotonic in the payoffs."""
    return lambda u, x: u + case.bend * case.unit / 2 * np.sin(2 * (x + u / case.unit))


def wavy_in_payoffs(case: Case) -> Response:
    return lambda u, _: u + case.bend * case.unit / 2 * np.sin(4 * u / case.unit)


def payoff_adjusted(case: Case) -> Response:
    """Maynard Smith's fitness over mean fitness, times `unit`. A fitness is `unit` plus the payoff."""
    return lambda u, x: case.unit * (case.unit + u) / (case.unit + dot(x, u))


def crowded(case: Case) -> Response:
    return lambda u, x: u - case.crowding * x
