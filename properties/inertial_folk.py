"""*Inertial Game Dynamics*: the inertial folk theorem. Kernels are well-posed, and friction may be zero."""

from functools import partial
from typing import Any

import numpy as np

from gdcheck import Bounds, Case, Solver, assume, at_least, at_most, equal, payoff_vector, theorem
from gdcheck.formulas import coasting, falling, other_actions
from gdcheck.maths import Array, dot, largest, positive_part, stack
from gdcheck_properties._geometry import initial_velocity, metric, psi_rise
from gdcheck_properties._inertial_folk import (
    at_restricted_equilibrium,
    basin_pull,
    in_basin,
    off_equilibrium,
    shortfall,
)

THEOREM = "Inertial Game Dynamics, An Inertial Folk Theorem"


@theorem(
    given=at_restricted_equilibrium,
    source=f"{THEOREM}, I (if)",
    formula=r"u_{ka}(q) = u_{kb}(q) \ \mathrm{on\ supp}\ q_k, \ x(0) = q, \ \dot x(0) = 0 \ \Rightarrow \ x(t) = q",
)
def stationarity(case: Case, solve: Solver) -> Bounds:
    """An orbit that starts at rest at a restricted equilibrium stays there, even if an unused action pays more."""
    for k, q in enumerate(case.x0):
        u = payoff_vector(case.payoffs, k, case.x0)
        yield assume(abs(q * (u - dot(q, u))) <= 1e-12 * largest(abs(case.payoffs)))
    yield assume(case.velocity is None)
    for k, x in enumerate(solve(case).x):
        yield equal(x, case.x0[k], f"player {k + 1}'s share")


def driven_out(case: Case, solve: Solver) -> Bounds:
    """Within the ball, psi(x_a)'' + eta psi(x_a)' <= -c for psi = theta'. So the ball is left by the last time."""
    k, a, q, r, t = case.k, case.worst, case.point, case.radius, case.times
    kernel, eta, x0, c = case.kernels[k], case.frictions[k], case.x0[k][a], shortfall(case)(r)
    momentum = metric(kernel, x0) * initial_velocity(case)[k][a]
    ceiling = momentum * coasting(eta, t) - c * falling(eta, t)
    yield assume((c > 0) & (r < q[k][a]) & (ceiling[-1:] < psi_rise(kernel, np.log(x0), np.log(q[k][a] - r))))

    def offsets_and_speeds(state: Any) -> list[Array]:
        return [dot(y, y) for x, v, centre in zip(state.x, state.v, q) for y in ((x - centre) / r, v / r)]

    # An orbit could leave and return between two output times. Agmon's inequality bounds its distance at all times.
    orbit = solve(case, integrate=offsets_and_speeds)
    start = stack([dot(x - centre, x - centre) / r**2 for x, centre in zip(case.x0, q)])
    farthest = largest(start + 2 * np.sqrt(positive_part(stack(orbit.integrals[::2]) * stack(orbit.integrals[1::2]))))
    rise, unit = psi_rise(kernel, np.log(x0), orbit.log_x[k][a]), metric(kernel, x0) * r
    yield at_most(rise / unit, ceiling / unit, "rise in theta' of the worst action", where=farthest < 1)
    yield at_least(farthest[-1:], 1, "bound on the squared distance reached, over the radius squared")


@theorem(
    given=partial(off_equilibrium, resting=True),
    source=f"{THEOREM}, I (only if)",
    formula=r"x(0) = q, \ \dot x(0) = 0 \ \Rightarrow \ \theta'(x_{ka}(t)) \leq \theta'(q_{ka}) - c\, e_2(t)",
)
def motion(case: Case, solve: Solver) -> Bounds:
    """An orbit that starts at rest at any other point moves: the share of the worst action in use falls."""
    return driven_out(case, solve)


@theorem(
    given=off_equilibrium,
    source=f"{THEOREM}, II and III",
    formula=r"\theta'(x_{ka}(t)) \leq \theta'(x_{ka}(0)) + \theta''_{ka} \dot x_{ka}(0) e_1(t) - c\, e_2(t)"
    r" \ \mathrm{while}\ |x - q| \leq r",
)
def exit_time(case: Case, solve: Solver) -> Bounds:
    """Every interior orbit leaves a small ball around a point that is not a restricted equilibrium, by an explicit
    deadline. So no orbit converges to such a point or stays near it."""
    return driven_out(case, solve)


@theorem(
    given=in_basin,
    source=f"{THEOREM}, IV",
    formula=r"x_{ka}(t) \leq x_{ka}(0) + \frac{\dot \xi_{ka}(0)_+^2}{2 c_{ka}}, \quad \theta'(x_{ka}(t))"
    r" \leq \theta'(x_{ka}(0)) + \theta''_{ka} \dot x_{ka}(0) e_1(t) - c_{ka} e_2(t)",
)
def strict_basin(case: Case, solve: Solver) -> Bounds:
    """An orbit that starts slowly near a strict equilibrium stays near it and converges to it, with or without
    friction: no deviation climbs higher than its kinetic energy allows, and theta' of each falls without limit."""
    orbit, t = solve(case), case.times
    for k, action in enumerate(case.equilibrium):
        if case.sizes[k] == 1:
            continue
        kernel, eta, c = case.kernels[k], case.frictions[k], basin_pull(case, k, case.eps)
        x0, w0, log_x = (other_actions(vector, action) for vector in (case.x0[k], case.w0[k], orbit.log_x[k]))
        peak = x0 + positive_part(w0) ** 2 / (2 * c)
        yield assume((c > 0) & (peak.sum(axis=0) < case.eps) & (2 * case.eps < 1))
        yield at_most(log_x, np.log(peak), f"log share of player {k + 1}'s deviation")
        g = metric(kernel, x0)
        ceiling = np.sqrt(g) * w0 * coasting(eta, t) - c * falling(eta, t)
        rise = psi_rise(kernel, np.log(x0), log_x)
        yield at_most(rise, ceiling, f"rise in theta' of player {k + 1}'s deviation")
