"""Nonlinear potentials with a known minimiser, and starts near it."""

from typing import Any

import numpy as np

from gdcheck import Case, Draw
from gdcheck.generators import (
    KERNELS,
    WELL_POSED,
    coarse,
    draw_face,
    draw_profile,
    draw_shares,
    draw_unit,
    draw_velocity,
    inertial_case,
)
from gdcheck.maths import Array, dot, stack
from gdcheck_properties._geometry import halved_until, initial_velocity, interior_start, time_to_fall, zero_game


def well(case: Case, x: Array) -> Array:
    """V(x) - V(q). It is mu-strongly convex within the radius; the cubic term can make other points lower still."""
    d = x - case.minimiser
    quadratic = (case.mu + case.cubic * case.radius) * dot(d, d) + dot(case.ridge, d) ** 2
    return quadratic / 2 + case.cubic * dot(d, d**2) / 6 + dot(case.wall, d)


def near_minimiser(draw: Draw) -> Case:
    """One agent with friction, whose energy is too low to leave the ball around the minimiser of `well`.

    The minimiser may lie on a face, and the slope `wall` may press it there. The kernel is then well-posed.
    """
    payoffs = zero_game(draw, (1,), (2, 3, 4, 5))
    [m], mu = payoffs.shape[1:-2], draw_unit(draw)
    [q] = draw_face(draw, draw_profile(draw, [m], near_faces=False))
    support = tuple((q[:, 0, 0] > 0).tolist())
    radius = coarse(np.where(q > 0, q, 1).min(axis=0) / 2)
    facts: dict[str, Any] = {
        "minimiser": q,
        "support": support,
        "mu": mu,
        "radius": radius,
        "cubic": mu * draw.pick("cubic", (0, 1, 8, 32)),
        "ridge": draw.uniform("ridge", -1, 1, (m,)) * draw.pick("ridge height", (0, 1, 2)) * coarse(np.sqrt(mu), 1),
        "wall": mu * draw.pick("wall", (0, 1, 1 / 16, 4), (m,)) * (q == 0),
    }
    kernels = KERNELS if all(support) else WELL_POSED
    case = inertial_case(
        draw, payoffs, kernels=kernels, x0=[q], moving=False, frictionless=False, pace=np.sqrt(mu), **facts
    )
    rim, towards = mu * radius**2 / 2, draw_shares(draw, m, near_faces=False) - q
    height = rim * draw.pick("height", (1 / 2, 1 / 2, 1 / 16))
    x0 = q + towards * halved_until(lambda step: well(case, q + step * towards) < height, 2 / 3 * radius)
    kinetic = (rim - well(case, x0)) * draw.pick("kinetic energy", (0, 1 / 2, 63 / 64, 1 / 16))
    return case.replace(x0=(x0,), velocity=(draw_velocity(draw, case.kernels[0], x0, np.sqrt(2 * kinetic)),))


def valley(case: Case, x: Array) -> Array:
    """A convex V whose least value is 0. It is flat along every direction that the rows of the matrix miss."""
    y = stack([dot(row, x - case.minimiser) for row in case.matrix])
    return (np.log(np.cosh(y)) if case.shape == "log cosh" else y**2 / 2).sum(axis=0)


def valley_gradient(case: Case, x: Array) -> Array:
    y = stack([dot(row, x - case.minimiser) for row in case.matrix])
    return dot(np.tanh(y) if case.shape == "log cosh" else y, case.matrix)


def flat_ball(draw: Draw) -> Case:
    """A ball with friction in Euclidean space, which starts on the simplex. The case's kernel plays no part."""
    payoffs = zero_game(draw, (1,), (2, 3, 4))
    [m], rows = payoffs.shape[1:-2], draw.choice("rows", (1, 2, 3, 4))
    return interior_start(draw, payoffs, ("Shahshahani",), frictionless=False).replace(
        shape=draw.choice("shape", ("quadratic", "log cosh")),
        matrix=draw.uniform("matrix", -1, 1, (rows, m)),
        minimiser=draw.uniform("minimiser", -2, 2, (m,)),
    )


def sloping_simplex(draw: Draw) -> Case:
    """Constant payoffs, of which the first lies below the mean. The run ends when that share must be negative."""
    payoffs = zero_game(draw, (1,))
    u = payoffs[0]
    u[1:] = draw.integers("payoffs", 1, 8, (len(u) - 1,)) * draw_unit(draw)
    case = interior_start(draw, payoffs, ("Shahshahani",))
    [x0], [v0] = case.x0, initial_velocity(case)
    return case.replace(times=np.linspace(0, 1, 5)[:, None] * time_to_fall(x0[0], v0[0], u.mean(0), case.frictions[0]))
