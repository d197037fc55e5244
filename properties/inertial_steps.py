"""The steps of *Inertial Game Dynamics* that are facts about derivatives. `gdcheck prove` certifies them.

It does so for the drawn families of kernels, and for any kernel whose metric is positive and decreasing.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gdcheck import (
    Bounds,
    Case,
    Dynamics,
    Solver,
    StateView,
    assume,
    at_most,
    equal,
    expectation,
    payoff_vector,
    theorem,
)
from gdcheck.generators import POWERS
from gdcheck.maths import Array, dot, total
from gdcheck_properties import _steps as cases

SLIDES = "Inertial Game Dynamics"
DAMPING = f"{SLIDES}, Energy, Damping and Convergence"


def velocity(case: Case) -> Array:
    return case.velocity[0] if case.velocity else 0 * case.x0[0]


def metric(case: Case, log_x: Array) -> Array:
    return np.exp(case.kernels[0].log_metric(log_x))


def excess_payoffs(case: Case) -> Array:
    """The first player's, over their mean with the weights 1/g."""
    u, weights = payoff_vector(case.payoffs, 0, case.x0), 1 / metric(case, case.log_x0[0])
    return u - dot(weights, u) / weights.sum(axis=0)


def kinetic_energy(state: StateView) -> Array:
    return total(w @ w for w in state.w) / 2


def friction_loss(case: Case) -> Array:
    return total(eta * (w**2).sum(axis=0) for eta, w in zip(case.frictions, case.w0))


@theorem(
    given=cases.ball,
    source=f"{SLIDES}, An Isometric Embedding into Euclidean Space, Proposition",
    formula=r"\dot \xi_a = \sqrt{\theta''(x_a)} \, \dot x_a, \quad"
    r" |\dot \xi|^2 = \textstyle\sum_a \theta''(x_a) \dot x_a^2",
)
def isometry(case: Case, solve: Solver) -> Bounds:
    """The embedded point moves at the speed that the metric gives the shares."""
    v, w = solve.rate(case, lambda state: state.x[0]), solve.rate(case, lambda state: state.w[0], 0)
    yield equal(v, velocity(case), "the initial velocity")
    yield equal(w, np.sqrt(metric(case, case.log_x0[0])) * v, "the embedded velocity")
    yield equal(dot(w, w), dot(metric(case, case.log_x0[0]), v**2), "the squared speed")


@theorem(
    given=cases.ball,
    source=f"{SLIDES}, (ID), and An Inertial Folk Theorem, I",
    formula=r"\theta''_a \ddot x_a + \tfrac12 \theta'''_a \dot x_a^2 + \eta \theta''_a \dot x_a - u_a"
    r" = \text{the same for all } a",
)
def equation_of_motion(case: Case, solve: Solver) -> Bounds:
    """The shares obey (ID). At rest they accelerate by the excess payoffs over the metric, which vanish exactly where
    all actions pay the same."""
    v, g, u = velocity(case), metric(case, case.log_x0[0]), payoff_vector(case.payoffs, 0, case.x0)
    acceleration = solve.rate(case, lambda state: state.x[0], 2)
    bending = v * solve.rate(case, lambda state: metric(case, state.log_x[0]))
    reaction = g * acceleration + bending / 2 + case.frictions[0] * g * v - u
    yield equal(reaction[1:], reaction[0], "d'Alembert's principle")
    from_rest = solve.rate(case.replace(velocity=None), lambda state: state.x[0], 2)
    yield equal(from_rest, excess_payoffs(case) / g, "at rest")


@theorem(
    given=partial(cases.ball, kernels=POWERS),
    source=f"{SLIDES}, An Inertial Folk Theorem, II to IV, and Well-posedness of the Inertial Dynamics",
    formula=r"\ddot \xi_a + \eta \dot \xi_a \leq \frac{u_a - \bar u}{\sqrt{\theta''_a}}, \quad"
    r" \frac{d^2}{dt^2} \theta'_a + \eta \frac{d}{dt} \theta'_a \leq u_a - \bar u",
)
def pull_to_the_boundary(case: Case, solve: Solver) -> Bounds:
    """Since the metric decreases, motion only ever adds to an action's fall: in the embedding and in theta', it is
    accelerated by at most its excess payoff."""
    g, eta, excess = metric(case, case.log_x0[0]), case.frictions[0], excess_payoffs(case)
    yield at_most(
        solve.rate(case, lambda state: state.w[0]) + eta * case.w0[0], excess / np.sqrt(g), "in the embedding"
    )
    push = solve.rate(case, lambda state: metric(case, state.log_x[0]) * state.v[0])
    yield at_most(push + eta * g * velocity(case), excess, "in theta'")


@theorem(
    given=cases.ball,
    source=f"{SLIDES}, Well-posedness of the Inertial Dynamics, Theorem (if)",
    formula=r"\frac{d}{dt} |\dot \xi|^2 \leq |\dot \xi|^2 + \textstyle\sum_a (u_a - u_0)^2 / \theta''_a",
)
def bounded_speed(case: Case, solve: Solver) -> Bounds:
    """In any game the squared speed grows at most exponentially, so an orbit covers a finite length in finite time."""
    u, w = payoff_vector(case.payoffs, 0, case.x0), case.w0[0]
    force = (u - u[0]) / np.sqrt(metric(case, case.log_x0[0]))
    rise, limit = solve.rate(case, lambda state: state.w[0] @ state.w[0]), dot(w, w) + dot(force, force)
    yield equal(limit - rise, ((w - force) ** 2 + 2 * case.frictions[0] * w**2).sum(axis=0), "the room to spare")
    yield at_most(rise, limit, "the squared speed")


DISSIPATION = r"\dot E = -\textstyle\sum_k \eta_k \|\dot x_k\|^2 \leq 0"


@theorem(given=cases.ball_in_a_potential_game, source=f"{DAMPING}, Proposition", formula=DISSIPATION)
def dissipation(case: Case, solve: Solver) -> Bounds:
    """In a game of common interest, the energy falls by what friction takes."""
    yield assume(case.payoffs == case.payoffs[0])
    change = solve.rate(case, lambda state: kinetic_energy(state) - expectation(case.payoffs[0], state.x))
    yield equal(-change, friction_loss(case), "the loss of energy")
    yield at_most(change, 0, "its sign")


@theorem(given=cases.ball_in_a_quadratic_potential, source=f"{DAMPING}, Theorem", formula=DISSIPATION)
def trapped_by_energy(case: Case, solve: Solver) -> Bounds:
    """In any quadratic potential the energy never rises, and is at least the potential. So a slow orbit cannot climb
    out of the well around a minimiser."""
    yield assume(case.payoffs.matrix == case.payoffs.matrix.swapaxes(0, 1))
    change = solve.rate(case, lambda state: kinetic_energy(state) - state.x[0] @ state.u[0] / 2)
    yield equal(-change, friction_loss(case), "the loss of energy")
    yield at_most(change, 0, "its sign")


@dataclass(frozen=True)
class HeavyBall(Dynamics):
    """(HBF) in the potential |b z|^2/2. It carries the shares along, unchanged."""

    position: Array
    speed: Array
    b: Array
    friction: float

    def start(self, x: Array) -> tuple[Array, ...]:
        return x, self.position, self.speed

    def field(self, t: Array, u: Array, x: Array, z: Array, v: Array) -> tuple[Array, ...]:
        return 0 * x, v, -(self.b @ z) @ self.b - self.friction * v


@theorem(
    given=cases.flat_ball,
    source=f"{SLIDES}, The Heavy Ball with Friction, Theorem (Alvarez 2000)",
    formula=r"\frac{d}{dt} \Big( x \cdot \dot x + \frac{\eta}{2} |x|^2 + \frac{3E}{2\eta} \Big) \leq -E",
)
def heavy_ball(case: Case, solve: Solver) -> Bounds:
    """In any convex quadratic potential with a minimiser at 0, a Lyapunov function falls at least as fast as the
    energy is large. So the energy has a finite integral."""
    yield assume(case.eta > 0)
    ball, eta = case.replace(dynamics=HeavyBall(case.z, case.v, case.b, case.eta)), case.eta

    def energy(state: StateView) -> Array:
        return (((case.b @ state.z[0]) ** 2).sum() + state.v[0] @ state.v[0]) / 2

    def lyapunov(state: StateView) -> Array:
        return state.z[0] @ (state.v[0] + eta * state.z[0] / 2) + 3 * energy(state) / (2 * eta)

    potential = (dot(case.z, case.b.swapaxes(0, 1)) ** 2).sum(axis=0) / 2
    fall, now = -solve.rate(ball, lyapunov), solve.rate(ball, energy, 0)
    yield equal(fall - now, potential, "the room to spare")
    yield at_most(now, fall, "the fall")
