"""*Inertial Game Dynamics*: energy, damping and convergence."""

from typing import Any

import numpy as np

from gdcheck import Bounds, Case, Draw, Potential, Solver, Trajectory, assume, at_most, equal, expectation, theorem
from gdcheck.formulas import coasting, falling, force_limit
from gdcheck.generators import inertial, inertial_case, potential_game
from gdcheck.maths import Array, dot, maximum, norm, smallest, stack
from gdcheck_properties._energy import flat_ball, near_minimiser, sloping_simplex, valley, valley_gradient, well
from gdcheck_properties._geometry import initial_velocity, metric

SLIDE = "Inertial Game Dynamics, Energy, Damping and Convergence"


def with_potential(draw: Draw, **options: Any) -> Case:
    game, potential = potential_game(draw)
    return inertial_case(draw, game.payoffs, potential=potential, **options)


def with_potential_and_friction(draw: Draw) -> Case:
    return with_potential(draw, frictionless=False)


def energy(case: Case, orbit: Trajectory) -> Array:
    return expectation(case.potential, orbit.x) + sum(dot(w, w) for w in orbit.w) / 2


def squared_speeds(state: Any) -> list[Array]:
    return [dot(w, w) for w in state.w]


def power_and_squared_speed(state: Any) -> list[Array]:
    advantages = [u - dot(x, u) for x, u in zip(state.x, state.u)]  # a velocity sums to 0, but only to rounding
    return [term for u, v, w in zip(advantages, state.v, state.w) for term in (dot(u, v), dot(w, w))]


@theorem(
    given=inertial,
    source=SLIDE,
    formula=r"\frac{1}{2} \|\dot x_k(t)\|^2 + \eta_k \int_0^t \|\dot x_k\|^2"
    r" = \frac{1}{2} \|\dot x_k(0)\|^2 + \int_0^t u_k \cdot \dot x_k",
)
def balance(case: Case, solve: Solver) -> Bounds:
    """In any game, a player's kinetic energy changes by the work of the payoffs, less what friction takes."""
    orbit = solve(case, integrate=power_and_squared_speed)
    for k, (w, w0, friction) in enumerate(zip(orbit.w, case.w0, case.frictions)):
        work, squared_speed = orbit.integrals[2 * k : 2 * k + 2]
        kept, supplied = dot(w, w) / 2 + friction * squared_speed, dot(w0, w0) / 2 + work
        yield equal(kept, supplied, f"player {k + 1}'s kinetic and dissipated energy", where=orbit.exists)


@theorem(
    given=with_potential,
    source=SLIDE,
    formula=r"E = V(x) + \frac{1}{2} \sum_k \|\dot x_k\|^2, \quad \dot E = -\sum_k \eta_k \|\dot x_k\|^2 \leq 0",
)
def dissipation(case: Case, solve: Solver) -> Bounds:
    """In a potential game the energy falls by exactly what friction takes. With no friction it is conserved."""
    orbit = solve(case, integrate=squared_speeds)
    initial = expectation(case.potential, case.x0) + sum(dot(w, w) for w in case.w0) / 2
    lost = sum(friction * integral for friction, integral in zip(case.frictions, orbit.integrals))
    yield equal(energy(case, orbit), initial - lost, "energy", where=orbit.exists)


@theorem(
    given=with_potential_and_friction,
    source=f"{SLIDE}, Proposition",
    formula=r"\eta \int_0^t \|\dot x\|^2 \leq E(0) - \min V, \quad"
    r" \eta \int_0^h (\|\dot x(t)\| - F s)_+^2\, ds \leq E(t - h) - E(t)",
)
def slowing_down(case: Case, solve: Solver) -> Bounds:
    """In a potential game with friction, an orbit that exists for all time slows to a halt: the energy is bounded
    below, and since speed builds up no faster than the force F allows, any speed must just have cost energy."""
    friction = smallest(stack(case.frictions))
    yield assume(friction > 0)
    orbit = solve(case, integrate=squared_speeds)
    e, alive = energy(case, orbit), orbit.exists
    fuel = e[:1] - smallest(case.potential)
    yield at_most(friction * sum(orbit.integrals), fuel, "eta times integrated squared speed", where=alive)

    force, speed = norm(stack([force_limit(case, k) for k in case.players])), norm(np.concatenate(orbit.w))[1:]
    h = case.times[1:] - case.times[:-1]
    run_up = h * speed / maximum(maximum(speed, force * h), 1e-100)  # min(h, speed/force)
    cost = friction * run_up * (speed**2 - speed * force * run_up + (force * run_up) ** 2 / 3)
    yield at_most(cost, e[:-1] - e[1:], "least cost of the present speed", where=alive[1:])


@theorem(
    given=near_minimiser,
    source=f"{SLIDE}, Theorem",
    formula=r"\frac{\mu}{2} |x(t) - q|^2 \leq e(t) \leq e(0), \quad e(t)\, e_2(t) + h(x(t)) - h(x(0)) \leq C e_1(t),"
    r" \quad e = E - V(q)",
)
def local_minimiser(case: Case, solve: Solver) -> Bounds:
    """With friction, an orbit that starts with little energy near a local minimiser q of a nonlinear, locally strongly
    convex potential stays near q and converges to it. Its excess energy falls like 1/t if q is interior."""
    [kernel], [eta], [x0], [w0] = case.kernels, case.frictions, case.x0, case.w0
    q, mu, r, t, used = case.minimiser, case.mu, case.radius, case.times, np.array(case.support)
    rim, e0, least = mu * r**2 / 2, well(case, x0) + dot(w0, w0) / 2, smallest(q[used])
    yield assume((eta > 0) & (e0 < rim) & (norm(x0 - q) < r) & (r < least) & (all(used) | kernel.well_posed))

    def h_rate(x: Array, w: Array) -> Array:  # h' = (x - q) . g x'; h is the Bregman divergence from q, plus a constant
        log_root_g = kernel.log_metric(np.log(x)) / 2
        return dot(np.exp(np.log(x) + log_root_g), w) - dot(q[used] * np.exp(log_root_g[used]), w[used])

    case = case.replace(payoffs=Potential(lambda x: well(case, x)))
    orbit = solve(case, integrate=lambda state: [h_rate(state.x[0], state.w[0])])
    [x], [w], [h_change] = orbit.x, orbit.w, orbit.integrals
    e = well(case, x) + dot(w, w) / 2
    yield at_most(dot(x - q, x - q) / r**2, e / rim, "squared distance from the minimiser, over the radius squared")
    yield at_most(e / rim, e0 / rim, "excess energy, over that of the rim")

    steepness = getattr(kernel, "p", 2)  # the largest -x g'/g
    braking = (3 + steepness * r / (least - r)) / (2 * eta)
    budget = (h_rate(x0, w0) + braking * e0) * coasting(eta, t)
    yield at_most((e * falling(eta, t) + h_change) / r**2, budget / r**2, "e(t) e2(t) plus the change in h, over r^2")
    if all(used):
        y = metric(kernel, least - r) / mu
        limit = e0 * (y + (np.sqrt(y) + braking) * coasting(eta, t))
        yield at_most(e * falling(eta, t) / r**2, limit / r**2, "e(t) e2(t), over r^2")


@theorem(
    given=flat_ball,
    source="Inertial Game Dynamics, The Heavy Ball with Friction, Theorem (Alvarez 2000)",
    formula=r"W = (x - q) \cdot \dot x + \frac{\eta}{2} |x - q|^2 + \frac{3 e}{2 \eta} \ \mathrm{never\ rises},"
    r" \quad t\, e(t) \leq W(0)",
)
def heavy_ball(case: Case, solve: Solver) -> Bounds:
    """A heavy ball with friction in a convex potential on Euclidean space stays a bounded distance from every
    minimiser q, and its energy e above the minimum falls like 1/t."""
    [eta], t = case.frictions, case.times
    yield assume(eta > 0)
    x, v = solve.ode(lambda x, v: (v, -valley_gradient(case, x) - eta * v), (*case.x0, *initial_velocity(case)), t)
    d = x - case.minimiser
    h, e = dot(d, d) / 2, valley(case, x) + dot(v, v) / 2
    lyapunov = dot(d, v) + eta * h + 3 * e / (2 * eta)
    yield at_most(lyapunov[1:] + (t[1:] - t[:-1]) * e[1:], lyapunov[:-1], "W, plus the energy times the last step")
    yield at_most(t * e, lyapunov[:1], "time times the excess energy")
    limit = h[:1] * np.exp(-eta * t) + lyapunov[:1] * coasting(eta, t)
    yield at_most(e * falling(eta, t) + h, limit, "e(t) e2(t) plus half the squared distance")


@theorem(
    given=sloping_simplex,
    source="Inertial Game Dynamics, The Heavy Ball with Friction",
    formula=r"\ddot x_a = u_a - \bar u - \eta \dot x_a \ \Rightarrow"
    r" \ x_a(t) = x_a(0) + \dot x_a(0) e_1(t) + (u_a - \bar u) e_2(t)",
)
def flat_ball_exits(case: Case, solve: Solver) -> Bounds:
    """The Euclidean metric has no barrier. Under constant payoffs, a share that pays less than the mean falls without
    limit, so the heavy ball leaves the simplex in finite time."""
    [eta], [x0], [v0], t = case.frictions, case.x0, initial_velocity(case), case.times
    force = case.payoffs[0] - case.payoffs[0].sum(axis=0) / len(x0)
    yield assume(force[0] < 0)
    x, _ = solve.ode(lambda x, v: (v, force - eta * v), (x0, v0), t)
    yield equal(x, x0 + v0 * coasting(eta, t) + force * falling(eta, t), "share")
    yield at_most(x[0, -1:], 0, "the worst share, at the deadline")
