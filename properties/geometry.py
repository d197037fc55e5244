"""*Inertial Game Dynamics*: Hessian metrics on the simplex, and the equations of motion that they give.

The solver works in the embedded velocity and never sees these equations. Each is integrated here in shares, as the
slides print it, and must give the solver's orbit.
"""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from gdcheck import Bounds, Case, Draw, Kernel, PowerKernel, Solver, at_least, at_most, equal, payoff_vector, theorem
from gdcheck.formulas import coasting, relative_payoffs
from gdcheck.generators import higher_order, inertial_case
from gdcheck.maths import Array, dot, stack
from gdcheck.maths.dual import derivative
from gdcheck_properties._geometry import (
    blended_run,
    free_motion,
    great_circle,
    harmonic_average,
    interior_run,
    interior_start,
    kept_inside,
    metric,
    metric_slope,
    newtonian_orbit,
    with_blended_kernel,
    zero_game,
)

SIMPLEX = "Inertial Game Dynamics, The Heavy Ball with Friction on the Simplex"


def any_point(draw: Draw) -> Case:
    return inertial_case(draw, zero_game(draw, (1,), (2, 3, 4)), moving=False)


def any_share(draw: Draw) -> Case:
    """Here a time stands for the share exp(-t), which goes down to 1e-14."""
    case = any_point(draw)
    return case.replace(times=2 * case.times)


def free_motion_on_an_edge(draw: Draw) -> Case:
    return kept_inside(interior_start(draw, zero_game(draw, actions=(2,))))


def christoffel(kernel: Any, x: Array) -> Array:
    """Gamma^a_aa. The other symbols are zero."""
    return metric_slope(kernel, x) / (2 * metric(kernel, x))


def same_shares(case: Case, solve: Solver, printed: list[Array]) -> Bounds:
    for k, x in enumerate(solve(case).x):
        yield equal(x / case.x0[k], printed[k] / case.x0[k], f"growth of player {k + 1}'s shares")


@theorem(
    given=any_share,
    source="Inertial Game Dynamics, Hessian Riemannian Metrics",
    formula=r"\theta''(x) > 0, \quad \theta'''(x) < 0, \quad"
    r" \theta'(x) - \theta'(1) \leq \frac{1}{4} \theta''(1) \log x",
)
def kernel_axioms(case: Case, solve: Solver) -> Bounds:
    """The power and the logarithmic kernels are kernels: on (0, 1] the metric is positive and decreasing, and its
    integral theta' falls to minus infinity at least as fast as a logarithm."""
    [kernel], log_x, zero = case.kernels, -case.times, 0 * case.times[:1]
    yield at_least(-derivative(kernel.log_metric)(log_x), 0, "-x theta'''/theta''")
    _, psi = solve.ode(lambda y, _: (-1, -np.exp(y + kernel.log_metric(y))), (zero, zero), case.times)
    yield at_most(psi / metric(kernel, zero + 1), log_x / 4, "(theta'(x) - theta'(1))/theta''(1)")
    if isinstance(kernel, PowerKernel):
        yield equal(kernel.psi(log_x), psi, "theta'(x) - theta'(1) in closed form")


@theorem(
    given=any_point,
    source=SIMPLEX,
    formula=r"\frac{1}{2} \sum_l g^{-1}_{kl} (\partial_i g_{lj} + \partial_j g_{li} - \partial_l g_{ij})"
    r" = \frac{\theta'''(x_k)}{2 \theta''(x_k)} \delta_{ijk}",
)
def christoffel_symbols(case: Case, solve: Solver) -> Bounds:
    """The Levi-Civita connection of a Hessian metric has the symbols theta'''/(2 theta'') where all three indices
    agree, and no others."""
    [kernel], [x], actions = case.kernels, case.x0, range(case.sizes[0])
    delta = np.eye(len(x), dtype=int)[..., None, None]
    # d[i][a, b] is x_i times the i-th partial derivative of g_ab; the factor keeps it finite at tiny shares.
    d = [delta * derivative(lambda h, i=i: metric(kernel, x + h * delta[i] * x[i]))(0 * x) for i in actions]  # type: ignore[misc]
    g, closed_form, triples = metric(kernel, x), christoffel(kernel, x), list(product(actions, repeat=3))
    symbols = [
        (d[i][k, j] / g[k] / x[i] + d[j][k, i] / g[k] / x[j] - d[k][i, j] / g[k] / x[k]) / 2 for i, j, k in triples
    ]
    yield equal(stack(symbols), stack([closed_form[k] * int(i == j == k) for i, j, k in triples]), "Christoffel symbol")


@theorem(
    given=interior_run,
    source=f"{SIMPLEX} (d'Alembert's principle)",
    formula=r"\theta''_a \left( \ddot x_a + \Gamma^a_{aa} \dot x_a^2 + \eta \dot x_a \right) - u_a"
    r" \ \mathrm{is\ the\ same\ for\ all}\ a",
)
def projection(case: Case, solve: Solver) -> Bounds:
    """The orbit obeys the covariant heavy ball equation up to a reaction that is normal to the simplex: every action's
    momentum theta'' x' receives the same impulse beyond what payoffs, curvature and friction give it."""

    def forces(state: Any) -> list[Array]:
        return [
            u + metric(kernel, x) * (christoffel(kernel, x) * v - friction) * v
            for kernel, friction, x, v, u in zip(case.kernels, case.frictions, state.x, state.v, state.u)
        ]

    orbit = solve(case, integrate=forces)
    for k, kernel in enumerate(case.kernels):
        start = np.sqrt(metric(kernel, case.x0[k])) * case.w0[k]
        reaction = np.sqrt(metric(kernel, orbit.x[k])) * orbit.w[k] - start - orbit.integrals[k]
        yield equal(reaction, reaction[0], f"impulse of the reaction on player {k + 1}")


def inertial_equation(case: Case, solve: Solver, kernels: list[Any]) -> Bounds:
    def acceleration(k: int, x: Array, v: Array, u: Array) -> Array:
        g, bending = metric(kernels[k], x), metric_slope(kernels[k], x) * v**2
        return (u - harmonic_average(g, u)) / g - (bending - harmonic_average(g, bending)) / (2 * g)

    return same_shares(case, solve, newtonian_orbit(case, solve, acceleration))


@theorem(
    given=interior_run,
    source="Inertial Game Dynamics, (ID) and (IGD)",
    formula=r"\ddot x_a = \frac{1}{\theta''_a} \left[ u_a - \sum_b \frac{\Theta''_h}{\theta''_b} u_b \right]"
    r" - \frac{1}{2 \theta''_a} \left[ \theta'''_a \dot x_a^2"
    r" - \sum_b \frac{\Theta''_h}{\theta''_b} \theta'''_b \dot x_b^2 \right] - \eta \dot x_a",
)
def inertial_dynamics(case: Case, solve: Solver) -> Bounds:
    """In shares, the acceleration is a driving force, less a constraint force, less friction; both forces are taken
    relative to their average with the weights 1/theta''."""
    return inertial_equation(case, solve, case.kernels)


@theorem(
    given=blended_run,
    source="Inertial Game Dynamics, (ID) and (IGD)",
    formula=r"\theta(x) = \alpha x \log x - \beta \log x \ \Rightarrow \ \theta''(x) = \alpha/x + \beta/x^2"
    r" \ \mathrm{in\ (IGD)}",
)
def custom_kernel(case: Case, solve: Solver) -> Bounds:
    """The same equation holds for a kernel that is given only as a function theta, here a blend of the Gibbs and Burg
    kernels, whose metric is the same blend of the Shahshahani and log-barrier metrics."""
    blend = Kernel(metric=lambda x: (case.gibbs + case.burg / x) / x)
    return inertial_equation(with_blended_kernel(case), solve, [blend] * len(case.x0))


@theorem(
    given=partial(interior_run, kernels=("Shahshahani",)),
    source="Inertial Game Dynamics, (I-RD)",
    formula=r"\ddot x_a = x_a \left( u_a - \sum_b x_b u_b \right) + \frac{1}{2} x_a"
    r" \left( \frac{\dot x_a^2}{x_a^2} - \sum_b \frac{\dot x_b^2}{x_b} \right) - \eta \dot x_a",
)
def inertial_replicator(case: Case, solve: Solver) -> Bounds:
    """The Gibbs kernel x log x gives the inertial replicator dynamics. Its velocity term is half that of the second
    order replicator dynamics."""

    def acceleration(k: int, x: Array, v: Array, u: Array) -> Array:
        return x * (u - dot(x, u)) + x * ((v / x) ** 2 - dot(v, v / x)) / 2

    return same_shares(case, solve, newtonian_orbit(case, solve, acceleration))


@theorem(
    given=partial(interior_run, kernels=("log-barrier",)),
    source="Inertial Game Dynamics, (I-LD)",
    formula=r"\ddot x_a = x_a^2 \left( u_a - r^{-2} \sum_b x_b^2 u_b \right) + x_a^2"
    r" \left( \frac{\dot x_a^2}{x_a^3} - r^{-2} \sum_b \frac{\dot x_b^2}{x_b} \right) - \eta \dot x_a",
)
def inertial_log_barrier(case: Case, solve: Solver) -> Bounds:
    """The Burg kernel -log x gives the inertial log-barrier dynamics, where r^2 is the sum of the squared shares."""

    def acceleration(k: int, x: Array, v: Array, u: Array) -> Array:
        return x**2 * (u - dot(x**2, u) / dot(x, x)) + x**2 * (v**2 / x**3 - dot(v, v / x) / dot(x, x))

    return same_shares(case, solve, newtonian_orbit(case, solve, acceleration))


@theorem(
    given=partial(higher_order, orders=(1,), reach=4),
    source="Inertial Game Dynamics, The Folk Theorem of Evolutionary Game Theory, (RD_1)",
    formula=r"\dot x_a = \frac{1}{\theta''_a} \left[ u_a - \sum_b \frac{\Theta''_h}{\theta''_b} u_b \right]"
    r" = x_a \left[ u_a - \sum_b x_b u_b \right], \quad \theta'' = 1/x",
)
def replicator_gradient(case: Case, solve: Solver) -> Bounds:
    """First order gradient ascent of the payoffs in the Shahshahani metric is the replicator dynamics."""
    shahshahani = Kernel(metric=lambda x: 1 / x)
    payoffs = relative_payoffs(case.payoffs)

    def relative_gradients(*log_x: Array) -> list[Array]:
        x = [np.exp(y) for y in log_x]
        g, u = [*map(shahshahani.g, x)], [payoff_vector(payoffs, k, x) for k in case.players]
        return [case.rates[k] * (u[k] - harmonic_average(g[k], u[k])) / (g[k] * x[k]) for k in case.players]

    ascent = solve.ode(relative_gradients, case.log_x0, case.times)
    for k, log_x in enumerate(solve(case).log_x):
        yield equal(log_x, ascent[k], f"player {k + 1}'s log share")


@theorem(
    given=free_motion_on_an_edge,
    source="Inertial Game Dynamics, Covariant Differentiation",
    formula=r"\left| \int_{x(0)}^{x(t)} \sqrt{\theta''(y) + \theta''(1 - y)}\, dy \right| = \|\dot x(0)\| e_1(t)",
)
def geodesics(case: Case, solve: Solver) -> Bounds:
    """With no payoffs a player follows a geodesic, at a speed that only friction changes. With two actions this fixes
    the arc length that is covered, and so the orbit."""
    for k, x in enumerate(solve(case).x):
        kernel, w = case.kernels[k], case.w0[k][0]
        # The arc from x(0) to each x(t) is measured as s runs from 0 to 1.
        start, moved = case.x0[k][0], (x[0] - case.x0[k][0])[:, None]

        def arc(s: Array, _: Array, kernel: Any = kernel, start: Array = start, moved: Array = moved) -> Any:
            y = start + s * moved
            return 1, moved * np.sqrt(metric(kernel, y) + metric(kernel, 1 - y))

        _, length = solve.ode(arc, (0 * start, 0 * moved), 0 * start + 1)
        signed_speed = w * np.sqrt(1 + metric(kernel, 1 - start) / metric(kernel, start))
        yield equal(
            length[:, 0], signed_speed * coasting(case.frictions[k], case.times), f"player {k + 1}'s arc length"
        )


@theorem(
    given=free_motion,
    source="Inertial Game Dynamics, An Isometric Embedding into Euclidean Space, Example 1",
    formula=r"\sqrt{x(t)} = \sqrt{x(0)} \cos \frac{s}{2} + \frac{\dot \xi(0)}{|\dot \xi(0)|} \sin \frac{s}{2},"
    r" \quad s = \|\dot x(0)\| e_1(t)",
)
def great_circles(case: Case, solve: Solver) -> Bounds:
    """The geodesics of the Shahshahani metric are the great circles of the sphere on which 2 sqrt(x) lies."""
    orbit = solve(case)
    for k, x in enumerate(orbit.x):
        yield equal(
            np.sqrt(x), great_circle(case, k, case.times), f"root of player {k + 1}'s share", where=orbit.exists
        )
