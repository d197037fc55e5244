"""The limit theorems of both works, as they state them. The other families hold their finite forms, with constants."""

from functools import partial
from typing import Any

import numpy as np

from gdcheck import (
    Bounds,
    Case,
    Draw,
    Potential,
    Solver,
    assume,
    generators,
    refuted,
    tends_to,
    theorem,
)
from gdcheck.formulas import gaps
from gdcheck.generators import (
    WELL_POSED,
    strict_equilibrium,
    strictly_dominated,
    weakly_dominated,
)
from gdcheck.generators.ladders import ladder
from gdcheck.maths import Array, kl_divergence, largest, smallest
from gdcheck_properties import _energy, _inertial_folk, _monotonic
from gdcheck_properties._geometry import initial_velocity

PAPER, SLIDES = "Higher Order Game Dynamics", "Inertial Game Dynamics"
EXTINCTION = r"D_{KL}(q \| x_k(t)) \to \infty"
SMALL: dict[str, Any] = {
    "players": (2, 3),
    "actions": (2, 3),
}  # since each case runs for long


def becomes_extinct(case: Case, solve: Solver) -> Bounds:
    yield tends_to(kl_divergence(case.q, solve(case).log_x[case.k]), np.inf, "divergence of play from q")


def weakly_dominated_from_rest(case: Case) -> Bounds:
    gap = gaps(case.payoffs, case.k, case.p - case.q)
    rounding = 1e-15 * largest(abs(case.payoffs[case.k]))  # a user's ties may hold only this closely
    yield from map(assume, (smallest(gap) >= -rounding, largest(gap) > 0, case.derivatives is None))


def reaches(case: Case, x: list[Array]) -> Bounds:
    yield from (tends_to(x[k][a], 1, f"player {k + 1}'s share of q") for k, a in enumerate(case.equilibrium))


@theorem(given=partial(strictly_dominated, **SMALL), source=f"{PAPER}, Theorem 4.1", formula=EXTINCTION)
def dominated(case: Case, solve: Solver) -> Bounds:
    """Along any interior orbit, a strictly dominated strategy becomes extinct."""
    yield assume(smallest(gaps(case.payoffs, case.k, case.p - case.q)) > 0)
    yield from becomes_extinct(case, solve)


@theorem(given=partial(ladder, **SMALL), source=f"{PAPER}, Theorem 4.1 and Corollary 4.2", formula=r"x_{ka}(t) \to 0")
def iterated(case: Case, solve: Solver) -> Bounds:
    """Along any interior orbit, iteratively dominated actions become extinct. So in a dominance-solvable game the
    dynamics converge to the rational solution."""
    x = solve(case).x
    yield from (tends_to(x[k][a], 0, "share of an eliminated action") for _, k, a, _ in case.eliminations)


@theorem(
    given=partial(weakly_dominated, orders=(2, 3, 4), biased=False, **SMALL),
    source=f"{PAPER}, Theorem 4.3",
    formula=EXTINCTION,
)
def weak_dominance(case: Case, solve: Solver) -> Bounds:
    """From order 2, along an interior orbit that starts at rest, a weakly dominated strategy becomes extinct."""
    yield from weakly_dominated_from_rest(case)
    yield assume(case.order >= 2)
    yield from becomes_extinct(case, solve)


@refuted(
    witness=partial(weakly_dominated, orders=(1,), **SMALL),
    source=f"{PAPER}, the paragraph before Theorem 4.3, which says that it fails",
    formula=EXTINCTION,
    corrected="limits.weak_dominance",
)
def weak_dominance_at_order_one(case: Case, solve: Solver) -> Bounds:
    """At order 1 too, a weakly dominated strategy becomes extinct. It need not: the evidence against it can fade."""
    yield from weakly_dominated_from_rest(case)
    yield from becomes_extinct(case, solve)


@theorem(given=partial(strict_equilibrium, **SMALL), source=f"{PAPER}, Theorem 5.1 IV", formula=r"x(t) \to q")
def strict_equilibrium_attracts(case: Case, solve: Solver) -> Bounds:
    """An orbit that starts close enough to a strict equilibrium, and slowly enough, converges to it."""
    yield from reaches(case, solve(case).x)


def dominated_within_a_class(draw: Draw) -> Case:
    kind = draw.choice("class", [*_monotonic.CLASSES.values()])
    return _monotonic.dominated(draw, partial(strictly_dominated, **SMALL), kind)


@theorem(
    given=dominated_within_a_class,
    source=f"{PAPER}, Proposition 6.1",
    formula=EXTINCTION,
)
def monotonic(case: Case, solve: Solver) -> Bounds:
    """Monotonic dynamics of any order eliminate the dominated strategies that their class compares."""
    yield from becomes_extinct(_monotonic.monotonic(case), solve)


@theorem(given=_energy.flat_ball, source=f"{SLIDES}, Theorem (Alvarez 2000)", formula=r"V(x(t)) \to \min V")
def heavy_ball(case: Case, solve: Solver) -> Bounds:
    """If V is convex and has a minimiser, the heavy ball with friction converges to one."""
    [eta], start = case.frictions, (*case.x0, *initial_velocity(case))
    x, _ = solve.ode(lambda x, v: (v, -_energy.valley_gradient(case, x) - eta * v), start, case.times)
    yield tends_to(_energy.valley(case, x), 0, "potential above its minimum")


def damped_descent(draw: Draw) -> Case:
    game, _ = generators.potential_game(draw, (1, 2), (2, 3))
    x0 = generators.draw_profile(draw, game.sizes, near_faces=False)
    return generators.inertial_case(draw, game.payoffs, kernels=WELL_POSED, x0=x0, frictionless=False)


@theorem(
    given=damped_descent,
    source=f"{SLIDES}, Energy, Damping and Convergence, Proposition",
    formula=r"\dot x(t) \to 0",
)
def slowing_down(case: Case, solve: Solver) -> Bounds:
    """With a potential and friction, the velocity of an orbit that exists for all time tends to 0."""
    yield from (assume(friction > 0) for friction in case.frictions)
    orbit = solve(case)
    for k, (kernel, w, log_x) in enumerate(zip(case.kernels, orbit.w, orbit.log_x)):
        yield tends_to(w * np.exp(kernel.log_metric(log_x) / -2), 0, f"player {k + 1}'s velocity")


@theorem(
    given=_energy.near_minimiser, source=f"{SLIDES}, Energy, Damping and Convergence, Theorem", formula=r"x(t) \to q"
)
def local_minimiser(case: Case, solve: Solver) -> Bounds:
    """With friction, an orbit that starts close enough to a non-degenerate local minimiser q, with little kinetic
    energy, converges to q."""
    [x] = solve(case.replace(payoffs=Potential(lambda x: _energy.well(case, x)))).x
    yield tends_to(x, case.minimiser, "shares")


def resting_near_a_strict_equilibrium(draw: Draw) -> Case:
    game, profile = generators.game_with_strict_equilibrium(draw, **SMALL)
    eps = generators.coarse(np.minimum(generators.basin_radius(game.payoffs, profile), 1 / 2) / 2)
    x0 = [
        (1 - eps / 2) * generators.pure(action, m) + eps / 2 * generators.draw_shares(draw, m, near_faces=False)
        for action, m in zip(profile, game.sizes)
    ]
    facts = {"equilibrium": profile, "eps": eps}
    return generators.inertial_case(draw, game.payoffs, kernels=WELL_POSED, x0=x0, moving=False, **facts)


@theorem(
    given=resting_near_a_strict_equilibrium, source=f"{SLIDES}, An Inertial Folk Theorem, IV", formula=r"x(t) \to q"
)
def inertial_strict_equilibrium(case: Case, solve: Solver) -> Bounds:
    """An inertial orbit that starts close enough to a strict equilibrium, with low enough speed, converges to it."""
    yield assume(case.velocity is None)
    for k in (k for k in case.players if case.sizes[k] > 1):
        is_close = case.x0[k][case.equilibrium[k]] > 1 - case.eps
        yield assume(is_close & (_inertial_folk.basin_pull(case, k, case.eps) > 0))
    yield from reaches(case, solve(case).x)
