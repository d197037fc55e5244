"""*Inertial Game Dynamics*: the isometric embedding, and well-posedness."""

import functools

import numpy as np

from gdcheck import Bounds, Case, Draw, Solver, at_least, at_most, theorem
from gdcheck.formulas import coasting, falling, force_limit
from gdcheck.generators import inertial
from gdcheck.maths import Array, maximum, norm, smallest, where


def any_inertial(draw: Draw) -> Case:
    """A quarter of the games are zero, where a small share that moves alone travels as far as the bound allows."""
    case = inertial(draw)
    return case if draw.game else case.replace(payoffs=case.payoffs * draw.chance("payoffs matter", 0.75))


def longest_path(case: Case, k: int, t: Array) -> Array:
    """The farthest that player k's embedded point can travel by time t."""
    friction = case.frictions[k]
    return norm(case.w0[k]) * coasting(friction, t) + force_limit(case, k) * falling(friction, t)


@theorem(
    given=any_inertial,
    source="Inertial Game Dynamics, Well-posedness theorem",
    formula=r"|\phi(x_k(t)) - \phi(x_k(0))| \leq \|\dot x_k(0)\| e_1(t) + F_k e_2(t)",
)
def no_escape(case: Case, solve: Solver) -> Bounds:
    """The embedded point travels a bounded distance in bounded time, so it never reaches a boundary at infinity."""
    orbit = solve(case)
    escaped = orbit.escape_time < np.inf
    escape_time, progress = where(escaped, orbit.escape_time, 0), [0 * case.times[:1]]
    for k, kernel in enumerate(case.kernels):
        start = kernel.phi(case.log_x0[k])
        travelled, limit = norm(kernel.phi(orbit.log_x[k]) - start), longest_path(case, k, case.times)
        yield at_most(travelled, limit, f"player {k + 1}'s embedded distance", where=orbit.exists, scale=norm(start))
        if not np.all(kernel.well_posed):
            progress.append(longest_path(case, k, escape_time) / smallest(kernel.distance(case.log_x0[k])))
    yield at_least(functools.reduce(maximum, progress), 1, "path length at an escape, over the distance", where=escaped)
