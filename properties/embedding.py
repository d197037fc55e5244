"""*Inertial Game Dynamics*: the isometric embedding, and well-posedness."""

import functools
from typing import Any

import numpy as np

from gdcheck import Bounds, Case, Solver, assume, at_least, at_most, equal, payoff_vector, theorem
from gdcheck.formulas import coasting, falling, force_limit, relative_payoffs
from gdcheck.generators import inertial
from gdcheck.maths import Array, dot, maximum, minimum, norm, smallest, where
from gdcheck_properties._embedding import any_inertial, resistance, sliding_down_an_edge, thrown_at_the_boundary
from gdcheck_properties._geometry import free_motion, great_circle, harmonic_average, interior_run, metric, metric_slope

EMBEDDING = "Inertial Game Dynamics, An Isometric Embedding into Euclidean Space"
WELL_POSEDNESS = "Inertial Game Dynamics, Well-posedness of the Inertial Dynamics"


def embedded_velocities(state: Any) -> list[Array]:
    return state.w


def longest_path(case: Case, k: int, t: Array) -> Array:
    """The farthest that player k's embedded point can travel by time t."""
    friction = case.frictions[k]
    return norm(case.w0[k]) * coasting(friction, t) + force_limit(case, k) * falling(friction, t)


@theorem(
    given=interior_run,
    source=f"{EMBEDDING}, Proposition",
    formula=r"\phi(x(t)) - \phi(x(0)) = \int_0^t \sqrt{\theta''(x)}\, \dot x, \quad"
    r" |\dot \xi|^2 = \sum_a \theta''(x_a) \dot x_a^2",
)
def isometry(case: Case, solve: Solver) -> Bounds:
    """The map xi = phi(x), with phi' = sqrt(theta''), is an isometry: the Euclidean speed of the embedded point is the
    speed of the shares in the Hessian metric."""

    def integrands(state: Any) -> list[Array]:
        g = [metric(kernel, x) for kernel, x in zip(case.kernels, state.x)]
        return [y for gk, v, w in zip(g, state.v, state.w) for y in (np.sqrt(gk) * v, dot(gk, v**2), dot(w, w))]

    orbit = solve(case, integrate=integrands)
    for k, kernel in enumerate(case.kernels):
        moved, riemannian, euclidean = orbit.integrals[3 * k : 3 * k + 3]
        yield equal(kernel.phi(orbit.log_x[k]), kernel.phi(case.log_x0[k]) + moved, f"player {k + 1}'s embedded point")
        yield equal(euclidean, riemannian, f"player {k + 1}'s integrated squared speed")


@theorem(
    given=functools.partial(inertial, kernels=("log-barrier", "Shahshahani"), reach=4),
    source=f"{EMBEDDING}, Examples 1 and 2",
    formula=r"\theta'' = 1/x: \ \sum_a \xi_a^2 = 4, \qquad \theta'' = 1/x^2: \ \sum_a e^{\xi_a} = 1",
)
def surfaces(case: Case, solve: Solver) -> Bounds:
    """The Shahshahani simplex is an orthant of the sphere of radius 2, and the log-barrier simplex is the surface
    sum exp(xi) = 1. A point that moves with the embedded velocity never leaves its surface."""
    orbit = solve(case, integrate=embedded_velocities)
    for k, (kernel, moved) in enumerate(zip(case.kernels, orbit.integrals)):
        yield assume((kernel.p == 1) | (kernel.p == 2))
        on_sphere, on_surface = (np.sqrt(case.x0[k]) + moved / 2) ** 2, np.exp(case.log_x0[k] + moved)
        total = where(kernel.p == 1, on_sphere, on_surface).sum(axis=0)
        yield equal(total, 1, f"sum of the inverse of phi over player {k + 1}'s actions", where=orbit.exists)


@theorem(
    given=interior_run,
    source=WELL_POSEDNESS,
    formula=r"\ddot \xi_a = \frac{1}{\sqrt{\theta''_a}} \left( u_a - \sum_b \frac{\Theta''_h}{\theta''_b} u_b"
    r" + \frac{1}{2} \sum_b \Theta''_h \frac{\theta'''_b}{(\theta''_b)^2} \dot \xi_b^2 \right) - \eta \dot \xi_a",
)
def equation(case: Case, solve: Solver) -> Bounds:
    """In the embedded variables the dynamics are Newton's law on a surface, whose reaction grows with the squared
    velocities xi'^2."""
    n, payoffs = len(case.x0), relative_payoffs(case.payoffs)

    def field(*state: Array) -> list[Array]:  # x = phi^-1(xi) is carried along, so that no inverse is needed
        x, w, v, acceleration = state[:n], state[2 * n :], [], []
        for k, kernel in enumerate(case.kernels):
            g, u = metric(kernel, x[k]), payoff_vector(payoffs, k, x)
            reaction = harmonic_average(g, metric_slope(kernel, x[k]) / g * w[k] ** 2) / 2
            v.append(w[k] / np.sqrt(g))
            acceleration.append((u - harmonic_average(g, u) + reaction) / np.sqrt(g) - case.frictions[k] * w[k])
        return [*v, *w, *acceleration]

    start = [kernel.phi(log_x) for kernel, log_x in zip(case.kernels, case.log_x0)]
    xi = solve.ode(field, [*case.x0, *start, *case.w0], case.times)[n : 2 * n]
    for k, log_x in enumerate(solve(case).log_x):
        yield equal(case.kernels[k].phi(log_x), xi[k], f"player {k + 1}'s embedded point")


@theorem(
    given=any_inertial,
    source=f"{WELL_POSEDNESS}, Theorem (if)",
    formula=r"\|\dot x_k(t)\| \leq \|\dot x_k(0)\| e^{-\eta_k t} + F_k e_1(t)",
)
def speed_limit(case: Case, solve: Solver) -> Bounds:
    """In any game and with any kernel, a player gains speed no faster than under a constant force F. So speed cannot
    blow up, and an orbit can end only by reaching the boundary."""
    orbit, t = solve(case), case.times
    for k, (w, w0, eta) in enumerate(zip(orbit.w, case.w0, case.frictions)):
        limit = norm(w0) * np.exp(-eta * t) + force_limit(case, k) * coasting(eta, t)
        yield at_most(norm(w), limit, f"player {k + 1}'s speed", where=orbit.exists)


@theorem(
    given=any_inertial,
    source=f"{WELL_POSEDNESS}, Theorem (if)",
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
        yield at_most(travelled, limit, f"player {k + 1}'s embedded distance", where=orbit.exists)
        if not np.all(kernel.well_posed):
            progress.append(longest_path(case, k, escape_time) / smallest(kernel.distance(case.log_x0[k])))
    yield at_least(functools.reduce(maximum, progress), 1, "path length at an escape, over the distance", where=escaped)


@theorem(
    given=thrown_at_the_boundary,
    source=f"{WELL_POSEDNESS}, Theorem (only if)",
    formula=r"d = \phi(x_a(0)) - \phi(0), \ -\dot \xi_a(0) = W \geq 2 \eta d + 2 \sqrt{A d}"
    r" \ \Rightarrow \ T_{\mathrm{escape}} \leq 2 d/W",
)
def escape(case: Case, solve: Solver) -> Bounds:
    """If the boundary is at a finite distance, then in every game and against any friction some orbit reaches it in
    finite time: one whose share falls fast enough."""
    k, a, t = case.k, case.a, case.times
    kernel, eta, speed, push = case.kernels[k], case.frictions[k], -case.w0[k][a], resistance(case)
    distance = kernel.distance(case.log_x0[k][a])
    yield assume((distance > 0) & (speed >= 2 * eta * distance + 2 * np.sqrt(push * distance)))
    yield assume(t[-1:] * speed > 2 * distance)
    orbit = solve(case)
    ceiling = 1 - (speed * coasting(eta, t) - push * falling(eta, t)) / distance
    left = kernel.distance(orbit.log_x[k][a]) / distance
    yield at_most(left, ceiling, "part of the distance that is left", where=orbit.exists)
    yield at_most(minimum(orbit.escape_time, t[-1:]) * speed / distance, 2, "escape time, in units of d/W")


@theorem(
    given=free_motion,
    source="Inertial Game Dynamics, Examples (the Shahshahani simplex)",
    formula=r"\|\dot x(0)\| e_1(T_{\mathrm{escape}}) = \min_a 2\, \mathrm{atan2}"
    r" \left( \sqrt{x_a(0)}, -\dot \xi_a(0)/|\dot \xi(0)| \right)",
)
def escape_time(case: Case, solve: Solver) -> Bounds:
    """With the Shahshahani metric and no payoffs, the orbit escapes exactly when a player's great circle first meets
    the edge of the orthant, and never if friction stops everybody sooner."""
    escape = solve(case).escape_time
    end = minimum(escape, case.times[-1:])
    nearest = smallest(np.concatenate([great_circle(case, k, end) for k in case.players]))
    yield at_least(nearest, 0, "least root of a share on the great circles, at the end")
    yield equal(nearest, 0, "least root of a share on the great circles, at the escape", where=escape < np.inf)
    for k, (w0, eta) in enumerate(zip(case.w0, case.frictions)):  # a circle that has left the orthant comes back to it
        yield at_most(norm(w0) * coasting(eta, end), np.pi, f"length of player {k + 1}'s arc")


@theorem(
    given=sliding_down_an_edge,
    source=f"{WELL_POSEDNESS}, Theorem",
    formula=r"W e_1(t) \leq \phi(x_a(0)) - \phi(x_a(t)) \leq \|\dot x(0)\| e_1(t), \quad W = -\dot \xi_a(0)",
)
def borderline(case: Case, solve: Solver) -> Bounds:
    """For kernels on either side of the borderline, a share that falls freely from below a half reaches zero just when
    it has covered the distance phi(x) - phi(0). If that is infinite the orbit goes on, however small the share gets."""
    k, a, t = case.k, case.a, case.times
    kernel, eta, log_x0 = case.kernels[k], case.frictions[k], case.log_x0[k][a]
    slowest, fastest = -case.w0[k][a], norm(case.w0[k])
    yield assume((slowest > 0) & (2 * case.x0[k][a] < 1 + 1e-12))
    orbit = solve(case)
    end, escaped = minimum(orbit.escape_time, t[-1:]), orbit.escape_time < np.inf
    if np.all(kernel.well_posed):
        fallen = kernel.phi(log_x0) - kernel.phi(orbit.log_x[k][a])
        yield equal(end, t[-1:], "time for which the orbit exists")
    else:
        distance = kernel.distance(log_x0)
        fallen = distance - kernel.distance(orbit.log_x[k][a])
        yield at_most(slowest * coasting(eta, end) / distance, 1, "least path by the end, over the distance")
        yield at_least(fastest * coasting(eta, end) / distance, 1, "longest path, over the distance", where=escaped)
    # Just past the borderline, even log x overflows a little before the escape. The bounds above cover that stretch.
    seen = orbit.exists & (orbit.log_x[k][a] > -1e300)
    yield at_least(fallen, slowest * coasting(eta, t), "fall of the embedded share", where=seen)
    yield at_most(fallen, fastest * coasting(eta, t), "fall of the embedded share", where=seen)
