"""What the claims about *Inertial Game Dynamics* share: the metric in shares, and cases that suit equations in x."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gdcheck import Case, Draw, Inertial, Kernel, NotApplicable, PowerKernel, Solver, payoff_vector
from gdcheck.formulas import coasting, force_limit, relative_payoffs
from gdcheck.generators import ACTIONS, KERNELS, draw_profile, draw_sizes, even_times, inertial_case, random_game
from gdcheck.maths import Array, dot, maximum, norm, smallest
from gdcheck.maths.dual import derivative


def metric(kernel: Any, x: Array) -> Array:
    """g = theta''."""
    return np.exp(kernel.log_metric(np.log(x)))


def metric_slope(kernel: Any, x: Array) -> Array:
    """g' = theta'''."""
    return derivative(functools.partial(metric, kernel))(x)


def harmonic_average(g: Array, values: Array) -> Array:
    """The sum over b of (Theta''_h / theta''_b) values_b."""
    return dot(1 / g, values) / (1 / g).sum(axis=0)


def psi_rise(kernel: Any, log_x0: Array, log_x: Array) -> Array:
    """theta'(x) - theta'(x0). Where theta' has no closed form, a lower bound that is exact to first order."""
    if isinstance(kernel, PowerKernel):
        return kernel.psi(log_x) - kernel.psi(log_x0)
    return np.exp(kernel.log_metric(log_x) / 2) * (kernel.phi(log_x) - kernel.phi(log_x0))


def initial_velocity(case: Case) -> list[Array]:
    return list(case.velocity or [0 * x for x in case.x0])


def newtonian_orbit(
    case: Case, solve: Solver, acceleration: Callable[[int, Array, Array, Array], Array]
) -> list[Array]:
    """The shares under x_k'' = acceleration(k, x_k, x_k', u_k) - friction x_k', integrated just as it is written."""
    players, payoffs = len(case.x0), relative_payoffs(case.payoffs)

    def field(*state: Array) -> list[Array]:
        x, v = state[:players], state[players:]
        # A term common to all actions changes nothing on the simplex. Off it, a negative one makes (I-RD) unstable.
        u = [payoff_vector(payoffs, k, x) for k in case.players]
        return [*v, *(acceleration(k, x[k], v[k], u[k]) - case.frictions[k] * v[k] for k in case.players)]

    return solve.ode(field, [*case.x0, *initial_velocity(case)], case.times)[:players]


def great_circle(case: Case, k: int, t: Array) -> Array:
    """sqrt(x_k(t)) for a player who coasts along a great circle of the sphere of radius 2."""
    speed = norm(case.w0[k])
    angle = speed * coasting(case.frictions[k], t) / 2
    return np.sqrt(case.x0[k]) * np.cos(angle) + case.w0[k] / maximum(speed, 1e-100) * np.sin(angle)


def time_to_fall(depth: Array, speed: Array, pull: Array, friction: Array) -> Array:
    """A time by which speed e1(t) - pull e2(t) < -depth, since (2 + friction t) e1 <= 2t and (...) e2 >= t^2."""
    b = 2 * np.maximum(speed, 0) + friction * depth
    return 65 / 64 * (b + np.sqrt(b**2 + 8 * pull * depth)) / (2 * pull)


def halved_until(good: Callable[[Array], Array], value: Array) -> Array:
    """The value, halved in each case as often as it takes."""
    for _ in range(200):
        if (done := good(value)).all():
            break
        value = np.where(done, value, value / 2)
    return value


def kept_inside(case: Case) -> Case:
    """The run cut so short that every share keeps a quarter of its value. Near a face, equations in x lose digits."""
    horizon = case.times[-1:]
    for k, (kernel, x) in enumerate(zip(case.kernels, case.x0)):
        room, speed = smallest(3 / 4 * x * np.sqrt(metric(kernel, x))), norm(case.w0[k])
        mean_speed = (speed + np.sqrt(speed**2 + 2 * force_limit(case, k) * room)) / 2
        horizon = room / np.maximum(mean_speed, room / horizon)
    return case.replace(times=even_times(horizon, 2))


def interior_start(draw: Draw, payoffs: Array, kernels: Sequence[str] = KERNELS, **options: Any) -> Case:
    x0 = draw_profile(draw, payoffs.shape[1:-2], near_faces=False)
    return inertial_case(draw, payoffs, x0=x0, kernels=kernels, **options)


def interior_run(draw: Draw, kernels: Sequence[str] = KERNELS) -> Case:
    """Any game, on a run that stays clear of the boundary."""
    return kept_inside(interior_start(draw, random_game(draw).payoffs, kernels))


def zero_game(draw: Draw, players: Sequence[int] = (2,), actions: Sequence[int] = ACTIONS) -> Array:
    """Also what a case holds in place of a Potential, which is a function and so cannot be stored."""
    if draw.game:
        raise NotApplicable("it is about motion with no payoffs, or under a potential of its own")
    sizes = draw_sizes(draw, players, actions)
    return np.zeros((len(sizes), *sizes, 1, draw.count))


def free_motion(draw: Draw) -> Case:
    return inertial_case(draw, zero_game(draw), kernels=("Shahshahani",))


def with_blended_kernel(case: Case) -> Case:
    """The case under a kernel outside the built-in families, written as a user would write it."""
    kernel = Kernel(theta=lambda x: (case.gibbs * x - case.burg) * np.log(x))
    return case.replace(dynamics=Inertial(kernel, case.dynamics.friction))


def blended_run(draw: Draw) -> Case:
    """The facts gibbs and burg weigh the two kernels of the slides. The claim blends them."""
    small = None if draw.game else (2, 3)
    weights = {"gibbs": draw.pick("Gibbs", (1, 1 / 4, 4, 16)), "burg": draw.pick("Burg", (1, 1 / 4, 1 / 64, 0, 4))}
    case = interior_start(draw, random_game(draw, small, small).payoffs, ("log-barrier",), **weights)
    return case.replace(times=kept_inside(with_blended_kernel(case)).times)
