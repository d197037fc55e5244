"""The inertial game dynamics (IGD) of *Inertial Game Dynamics*."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.dynamics.kernels import DISTANCE, AnyKernel, Frame, PowerKernel
from gdcheck.dynamics.parameters import of_player, require
from gdcheck.dynamics.payoffs import Face
from gdcheck.errors import InputError
from gdcheck.maths import Array, dot


def embedded_velocity(kernel: AnyKernel, x: Array, v: Array) -> Array:
    """w = sqrt(g(x)) v, for an interior x. If x and v are on the simplex only to rounding, they are put on it."""
    log_x = np.log(x / x.sum(axis=0))
    log_root_g = kernel.log_metric(log_x) / 2
    normal = np.exp(-log_root_g)  # along any other direction, a rounding error could be a huge speed of a tiny share
    return v / x * np.exp(log_x + log_root_g) - normal * (v.sum(axis=0) / dot(normal, normal))


@dataclass(frozen=True, eq=False)
class Inertial:
    """A heavy ball on each player's simplex, in the metric of `kernel`. Kernel and friction may be given per player."""

    kernel: Any = field(default_factory=lambda: PowerKernel(2))
    friction: Any = 0

    def __post_init__(self) -> None:
        for kernel in self.kernel if isinstance(self.kernel, tuple | list) else [self.kernel]:
            if not isinstance(kernel, AnyKernel):
                raise InputError(f"kernel: expected a PowerKernel, LogKernel or Kernel, not {kernel!r}")
        require("friction", self.friction, lambda eta: eta >= 0, "finite and not negative")

    def equations(
        self, system: Any, game: Face, x0: Sequence[Array], velocity: Sequence[Array], charts: Sequence[int]
    ) -> dict[str, list[Array]]:
        """In w = xi', the velocity of the embedded point xi = phi(x), whose length is the speed."""
        positions, w, frames = [], [], []
        for k, (x, v, chart) in enumerate(zip(x0, velocity, charts)):
            kernel, log_x = of_player(self.kernel, k), np.log(x / x.sum())
            positions.append(system.variable(kernel.coordinate(chart, log_x), ends_at_zero=chart == DISTANCE))
            w.append(system.variable(embedded_velocity(kernel, x, v)))
            frames.append(kernel.frame(chart, positions[k]))
        everyone = game.extend([frame.x for frame in frames])
        for k, frame in enumerate(frames):
            u = game.restrict(k, game.advantages(k, everyone))
            system.drive(positions[k], frame.pace * w[k])
            system.drive(w[k], self.acceleration(frame, u, w[k], of_player(self.friction, k)))
        return {"x": [frame.x for frame in frames], "w": w, "v": [frame.dx * wk for frame, wk in zip(frames, w)]}

    def acceleration(self, frame: Frame, u: Array, w: Array, friction: Array) -> Array:
        """Newton's law on the surface sum x(xi) = 1: the force, less the normal reaction, less friction."""
        weights = frame.dx**2
        reaction = (dot(weights, u) + dot(frame.ddx, w**2)) / weights.sum()
        return frame.dx * (u - reaction) - friction * w
