"""*Inertial Game Dynamics*: energy, damping and convergence."""

from typing import Any

from gdcheck import Bounds, Case, Solver, equal, theorem
from gdcheck.generators import inertial
from gdcheck.maths import Array, dot


def power_and_squared_speed(state: Any) -> list[Array]:
    return [term for u, v, w in zip(state.u, state.v, state.w) for term in (dot(u, v), dot(w, w))]


@theorem(
    given=inertial,
    source="Inertial Game Dynamics, Energy, Damping and Convergence",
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
