"""The constants of the inertial folk theorem, and starts near equilibria and near points that are not."""

from collections.abc import Callable, Sequence

import numpy as np

from gdcheck import Case, Draw, NotApplicable, expectation, opponents, own_axis_first, payoff_vector
from gdcheck.formulas import basin_losses, other_actions, payoff_range
from gdcheck.generators import (
    WELL_POSED,
    coarse,
    draw_face,
    draw_gaps,
    draw_shares,
    draw_velocity,
    inertial_case,
    pure,
    random_game,
    strongest_pull,
)
from gdcheck.generators.equilibria import basin_radius, game_with_restricted_equilibrium, game_with_strict_equilibrium
from gdcheck.maths import Array, dot, largest, minimum, positive_part, smallest, spread, stack, where
from gdcheck_properties._geometry import halved_until, metric, psi_rise, time_to_fall

Profile = Sequence[Array]


def at_restricted_equilibrium(draw: Draw) -> Case:
    """A short run, since such points can be unstable and rounding error then grows exponentially."""
    game, q = game_with_restricted_equilibrium(draw)
    return inertial_case(draw, game.payoffs, kernels=WELL_POSED, x0=q, moving=False, reach=2)


def shortfall(case: Case) -> Callable[[Array], Array]:
    """c(r): while everybody is within r of the point, its worst action earns this much less than the average."""
    k, q, kernel = case.k, case.point, case.kernels[case.k]
    table = own_axis_first(case.payoffs, k)
    leads = table - table[case.worst]
    at_point = stack([expectation(lead, opponents(q, k)) for lead in leads])
    # A Euclidean distance r is a total variation distance of at most r sqrt(m)/2.
    slope = stack([*map(spread, leads)]) * sum(np.sqrt(m) / 2 for m in opponents(case.sizes, k))

    def within(r: Array) -> Array:
        lead, roomy = at_point - r * slope, q[k] > r
        light = where(roomy, 1 / metric(kernel, where(roomy, q[k] - r, 1)), 0)
        heavy = 1 / metric(kernel, minimum(q[k] + r, 1))
        return (dot(positive_part(lead), light) - dot(positive_part(-lead), heavy)) / heavy.sum(axis=0)

    return within


def _planted_point(draw: Draw) -> tuple[Array, Profile, int, int]:
    """In half of the cases the opponents are indifferent, so that it is the player who has to leave."""
    game = random_game(draw)
    k = draw.choice("player", range(len(game.sizes)))
    a = draw.choice("worst action", range(game.sizes[k]))
    shares = [(draw_shares(draw, m, near_faces=False) + 1 / m) / 2 for m in game.sizes]
    q = list(draw_face(draw, shares))
    pair, better = [a, a - 1], np.arange(game.sizes[k]) != a
    q[k][pair] = shares[k][pair]
    q[k] /= q[k].sum(axis=0)
    u = payoff_vector(game.payoffs, k, q)
    runner_up = u[better & (q[k][:, 0, 0] > 0)].min(axis=0)
    own_axis_first(game.payoffs, k)[a] += runner_up - u[a] - draw_gaps(draw, "gap", ()) * game.unit
    game.payoffs[opponents(range(len(q)), k)] *= draw.chance("opponents care", 0.5)
    return game.payoffs, q, k, a


def _point_of_given_game(draw: Draw) -> tuple[Array, Profile, int, int]:
    """A player mixes a best and a worst reply to a pure profile, near which the opponents play."""
    payoffs = random_game(draw).payoffs
    sizes = payoffs.shape[1:-2]
    caring = [k for k in range(len(sizes)) if payoff_range(payoffs, k).item() > 0]
    if not caring:
        raise NotApplicable("every point of the game is an equilibrium")
    k = draw.choice("player", caring)
    table = own_axis_first(payoffs, k).reshape(sizes[k], -1)
    column = draw.choice("profile", np.flatnonzero(np.ptp(table, axis=0)).tolist())
    a, b = int(table[:, column].argmin()), int(table[:, column].argmax())
    lead = table[b] - table[a]
    blur = draw.uniform("blur", 0, 1) * lead[column] / (2 * len(sizes) * max(np.ptp(lead), lead[column]))
    others = opponents(sizes, k)
    q = [
        (1 - blur) * pure(int(action), m) + blur * draw_shares(draw, m, near_faces=False)
        for action, m in zip(np.unravel_index(column, others) if others else (), others)
    ]
    weight = draw.uniform("weight", 1 / 8, 7 / 8)
    q.insert(k, weight * pure(a, sizes[k]) + (1 - weight) * pure(b, sizes[k]))
    # A share that is zero in some cases only would split the batch.
    return payoffs, [x if j == k else (x + 2.0**-100) for j, x in enumerate(q)], k, a


def off_equilibrium(draw: Draw, *, resting: bool = False) -> Case:
    """A point at which player `k` uses an action that is `worst`, and a start near it, or at rest on it.

    The run lasts until the orbit must have left the ball of `radius`. The times halve down from there, since an
    opponent may leave far sooner.
    """
    payoffs, q, k, a = _point_of_given_game(draw) if draw.game else _planted_point(draw)
    case = inertial_case(draw, payoffs, kernels=WELL_POSED, x0=q, moving=False, point=tuple(q), k=k, worst=a)
    kernel, share, within = case.kernels[k], q[k][a], shortfall(case)
    inertia = metric(kernel, share) * strongest_pull(payoffs)  # keeps the deadline within a few dozen natural periods
    r = halved_until(lambda r: inertia * r < 8 * within(r), coarse(share / 4)) * draw.pick("radius", (1, 1 / 2, 1 / 16))
    c, momentum = within(r), 0 * r
    if not resting:
        offset = r * draw.pick("offset", (1 / 2, 1 / 8, 1 / 1024))
        x0 = tuple(x + offset * (draw_shares(draw, len(x), near_faces=False) - x) for x in q)
        speeds = np.sqrt(c * r) * draw.pick("speed", (0, 1, 1 / 4), (len(q),))
        velocity = tuple(draw_velocity(draw, *start) for start in zip(case.kernels, x0, speeds))
        case, momentum = case.replace(x0=x0, velocity=velocity), metric(kernel, x0[k][a]) * velocity[k][a]
    depth = -psi_rise(kernel, case.log_x0[k][a], np.log(share - r))
    fractions = np.array([0, 1 / 64, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 7 / 8, 1])[:, None]
    return case.replace(radius=r, times=fractions * time_to_fall(depth, momentum, c, case.frictions[k]))


def basin_pull(case: Case, k: int, eps: Array) -> Array:
    """c: while everybody keeps 1 - eps on the equilibrium, each deviation earns this much less than the average."""
    kernel, deviations = case.kernels[k], other_actions(own_axis_first(case.payoffs, k), case.equilibrium[k])
    weight = 1 / (1 + len(deviations) * metric(kernel, 1 - eps) / metric(kernel, eps))
    disagreement = payoff_range(deviations[None], 0) if len(deviations) > 1 else 0
    return weight * basin_losses(case.payoffs, case.equilibrium, k, eps) - (1 - weight) * disagreement


def in_basin(draw: Draw) -> Case:
    """A slow start near a strict equilibrium, often with just too little energy to leave. The facts are equilibrium
    and eps."""
    game, profile = game_with_strict_equilibrium(draw)
    vertex = [pure(action, m) + np.zeros(draw.count) for action, m in zip(profile, game.sizes)]
    case = inertial_case(draw, game.payoffs, kernels=WELL_POSED, x0=vertex, moving=False, equilibrium=profile)
    choosers = [k for k, m in enumerate(game.sizes) if m > 1]
    widest = np.minimum(basin_radius(game.payoffs, profile), 1 / 2) * draw.pick("eps", (1 / 2, 7 / 8, 1 / 8, 1 / 64))
    eps = halved_until(
        lambda e: smallest(np.concatenate([basin_pull(case, k, e) for k in choosers])) > 0, coarse(widest)
    )
    x0, velocity, halving = list(vertex), [0 * x for x in vertex], []
    for k in choosers:
        kernel, action, c = case.kernels[k], profile[k], basin_pull(case, k, eps)
        x = eps * draw.pick("deviation", (1 / 2, 63 / 64, 1 / 16)) * draw_shares(draw, len(c))
        x0[k] = np.insert(x, action, 1 - x.sum(axis=0), axis=0)
        v = draw_velocity(draw, kernel, x0[k], 0 * eps + 1)
        climb = (metric(kernel, x) * other_actions(v, action) ** 2 / (2 * c)).sum(axis=0)
        spare = (eps - x.sum(axis=0)) * draw.pick("kinetic energy", (0, 1 / 2, 63 / 64, 1 / 16))
        velocity[k] = v * np.sqrt(spare / np.maximum(climb, 1 / largest(c) / 16))
        halving.append(largest(np.sqrt(metric(kernel, x) * x / c) * (x == largest(x))))
    # Near a vertex everything is slow, so the times and the friction are set by how long a deviation takes to halve.
    slower = coarse(np.clip(smallest(stack(halving)) * np.sqrt(strongest_pull(game.payoffs)), 1, 2**20), 1)
    motion = {"x0": tuple(x0), "velocity": tuple(velocity), "friction": case.dynamics.friction / slower}
    return case.replace(times=case.times * slower, eps=eps, **motion)
