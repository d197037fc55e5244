"""Kernels on both sides of the well-posedness boundary, and whole cases of inertial dynamics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.generators.draw import Draw
from gdcheck.generators.starts import coarse, draw_profile, even_times, sizes_of, strongest_pull
from gdcheck.maths import Array, dot, norm
from gdcheck.orbits.case import Case

WELL_POSED = ("log-barrier", "steep power", "steep logarithmic")
ILL_POSED = ("Shahshahani", "shallow power", "shallow logarithmic")
KERNELS = (*WELL_POSED, *ILL_POSED)
POWERS = ("log-barrier", "Shahshahani", "steep power", "shallow power")


def draw_kernel(draw: Draw, families: Sequence[str] = KERNELS) -> PowerKernel | LogKernel:
    """One family for the batch, with a parameter per case that comes within 1/128 of the boundary."""
    family = draw.choice("kernel", families)
    if family in ("log-barrier", "Shahshahani"):
        return PowerKernel(np.full((1, 1), 2.0 if family == "log-barrier" else 1.0))
    if family == "steep logarithmic":
        return LogKernel(1 - draw.pick("s", (0, 0, 1 / 2, 1 / 4, 3 / 4, 7 / 8, 1 / 16, 1 / 128)))
    step = draw.pick("distance from the boundary", (1 / 2, 1 / 4, 3 / 4, 1 / 8, 3 / 8, 15 / 16, 1 / 32, 1 / 256))
    if family == "shallow logarithmic":
        return LogKernel(1 + 2 * step)
    return PowerKernel(2 + 2 * step if family == "steep power" else 2 - step)


def draw_velocity(draw: Draw, kernel: Any, x: Array, speed: Array) -> Array:
    """x' of this speed, in a random direction of the embedded simplex."""
    normal = np.exp(-kernel.log_metric(np.log(x)) / 2)
    w = draw.uniform("direction", -1, 1, (len(x),))
    w = w - normal * dot(normal, w) / dot(normal, normal)
    length = norm(w)
    v = normal * w * np.where(length > 1e-6, speed, 0) / np.maximum(length, 1e-6)
    return v - normal**2 * v.sum(axis=0) / dot(normal, normal)


def inertial_case(
    draw: Draw,
    payoffs: Any,
    *,
    kernels: Sequence[str] = KERNELS,
    x0: Sequence[Array] | None = None,
    moving: bool = True,
    frictionless: bool = True,
    reach: float = 16,
    pace: Array | None = None,
    **facts: Any,
) -> Case:
    """Completes a game to a case. Other keywords become facts.

    moving, frictionless: whether players may start with a velocity, and may have no friction.
    reach: the run lasts up to reach/pace, where the pace is the root of the payoff range unless it is given.
    """
    shares = draw_profile(draw, sizes_of(payoffs)) if x0 is None else tuple(x0)
    pace = coarse(np.sqrt(strongest_pull(payoffs)) if pace is None else pace, 1)
    if draw.choice("kernel per player", (False, True), (3, 1)):
        own = tuple(draw_kernel(draw, kernels) for _ in shares)
    else:
        own = (draw_kernel(draw, kernels),) * len(shares)
    frictions = (*((0, 0) if frictionless else ()), 1, 1 / 2, 2, 1 / 4, 1 / 16)
    dynamics = Inertial(own, pace * draw.pick("friction", frictions, (len(shares),)))
    velocity = None
    if moving:
        speeds = pace * draw.pick("speed", (0, 1, 1 / 2, 1 / 8, 2), (len(shares),))
        velocity = tuple(draw_velocity(draw, kernel, x, speed) for kernel, x, speed in zip(own, shares, speeds))
    times = even_times(reach * 2 ** draw.uniform("horizon", -4, 0) / pace)
    return Case(payoffs, shares, times, dynamics, velocity=velocity, facts=facts)
