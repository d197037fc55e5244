"""Kernels on both sides of the well-posedness boundary, and velocities in their metrics."""

import difflib
from collections.abc import Sequence

import numpy as np

from gdcheck.dynamics.kernels import AnyKernel, LogKernel, PowerKernel
from gdcheck.dynamics.names import named_kernel
from gdcheck.errors import InputError
from gdcheck.generators.draw import Draw
from gdcheck.generators.options import listed
from gdcheck.generators.starts import draw_parameter
from gdcheck.maths import Array, dot, norm

Kernels = str | AnyKernel | Sequence[str | AnyKernel]
WELL_POSED = ("log-barrier", "steep power", "steep logarithmic")
ILL_POSED = ("Shahshahani", "shallow power", "shallow logarithmic")
KERNELS = (*WELL_POSED, *ILL_POSED)
POWERS = ("log-barrier", "Shahshahani", "steep power", "shallow power")


def draw_kernel(draw: Draw, families: Kernels = KERNELS) -> AnyKernel:
    """One family for the batch, with a parameter per case that comes within 1/128 of the boundary.

    A kernel, or its name as on the command line, is a family of one.
    """
    family = draw.choice("kernel", [*map(_family, listed("kernels", families))])
    if not isinstance(family, str):
        return family
    if family in ("log-barrier", "Shahshahani"):
        return PowerKernel(np.full((1, 1), 2.0 if family == "log-barrier" else 1.0))
    if family == "steep logarithmic":
        return LogKernel(
            1 - draw_parameter(draw, "s", (0, 0, 1 / 2, 1 / 4, 3 / 4, 7 / 8, 1 / 16, 1 / 128), 1 / 32, 31 / 32)
        )
    steps = (1 / 2, 1 / 4, 3 / 4, 1 / 8, 3 / 8, 15 / 16, 1 / 32, 1 / 256)
    step = draw_parameter(draw, "distance from the boundary", steps, 1 / 32, 127 / 128)
    if family == "shallow logarithmic":
        return LogKernel(1 + 2 * step)
    return PowerKernel(2 + 2 * step if family == "steep power" else 2 - step)


def _family(given: object) -> str | AnyKernel:
    if given in KERNELS:
        return str(given)
    if isinstance(given, str):
        words = given.strip().lower().replace("-", " ").replace("_", " ")
        if words in KERNELS:
            return words
        try:
            given = named_kernel(given)
        except InputError as error:
            near = difflib.get_close_matches(words, [family for family in KERNELS if " " in family], 1)
            advice = (
                f"; or did you mean {near[0]!r}?" if near else "; or WELL_POSED or ILL_POSED, from gdcheck.generators"
            )
            raise InputError(f"{error}{advice}") from None
    if not isinstance(given, AnyKernel):
        raise InputError(
            f"kernels: inertial dynamics need a PowerKernel, a LogKernel or the name of one, not {given!r}"
        )
    if isinstance(given, PowerKernel | LogKernel):
        [value] = vars(given).values()
        return type(given)(np.atleast_2d(np.asarray(value, float)))
    return given


def draw_velocity(draw: Draw, kernel: AnyKernel, x: Array, speed: Array) -> Array:
    """x' of this speed, in a random direction of the embedded simplex."""
    normal = np.exp(-kernel.log_metric(np.log(x)) / 2)
    w = draw.uniform("direction", -1, 1, (len(x),))
    w = w - normal * dot(normal, w) / dot(normal, normal)
    length = norm(w)
    v = normal * w * np.where(length > 1e-6, speed, 0) / np.maximum(length, 1e-6)
    is_largest = np.arange(len(x))[:, None, None] == x.argmax(axis=0)  # only there is a rounding error harmless
    return np.where(is_largest, -(v * ~is_largest).sum(axis=0), v)
