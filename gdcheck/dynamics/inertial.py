"""The inertial game dynamics (IGD) of *Inertial Game Dynamics*."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdcheck.dynamics.interface import Dynamics, State
from gdcheck.dynamics.kernels import DISTANCE, AnyKernel, Frame, Kernel, LogKernel, PowerKernel
from gdcheck.dynamics.parameters import PER_PLAYER, listed, require_not_negative
from gdcheck.errors import InputError
from gdcheck.maths import Array, dot
from gdcheck.maths.symbolic import Symbolic


def embedded_velocity(kernel: AnyKernel, x: Array, v: Array) -> Array:
    """w = sqrt(g(x)) v, for an interior x. If x and v are on the simplex only to rounding, they are put on it."""
    log_x = np.log(x / x.sum(axis=0))
    log_root_g = kernel.log_metric(log_x) / 2
    normal = np.exp(-log_root_g)  # along any other direction, a rounding error could be a huge speed of a tiny share
    return v / x * np.exp(log_x + log_root_g) - normal * (v.sum(axis=0) / dot(normal, normal))


@dataclass(frozen=True, eq=False)
class Inertial(Dynamics):
    """A heavy ball on each player's simplex, in the metric of `kernel`. Kernel and friction may be given per player.

    The state is the kernel's coordinate c, and the velocity w of the embedded point phi(x), whose length is the speed.
    """

    kernel: Any = dataclasses.field(default=PowerKernel(2), metadata=PER_PLAYER)
    friction: ArrayLike = dataclasses.field(default=0, metadata=PER_PLAYER)

    order, motion, out_of_play = 2, "velocity", 0
    escapes = ignores_common_term = absolute_error = True

    def __post_init__(self) -> None:
        for kernel in self.kernel if isinstance(self.kernel, tuple | list) else [self.kernel]:
            if not isinstance(kernel, AnyKernel):
                raise InputError(f"kernel: expected a PowerKernel, LogKernel or Kernel, not {kernel!r}")
        require_not_negative("friction", self.friction)

    def start(self, x: Array, velocity: Array | None = None) -> State:
        w = 0 * x if velocity is None else embedded_velocity(self.kernel, x, velocity)
        return self.kernel.coordinate(self._chart, np.log(x)), w

    def shares(self, c: Array, w: Array) -> Array:
        return self.kernel.frame(self._chart, c).x

    def field(self, t: Array, u: Array, c: Array, w: Array) -> State:
        frame = self.kernel.frame(self._chart, c)
        return frame.pace * w, self.acceleration(frame, u, w, self.friction)

    def acceleration(self, frame: Frame, u: Array, w: Array, friction: Any) -> Array:
        """Newton's law on the surface sum x(xi) = 1: the force, less the normal reaction, less friction."""
        weights = frame.dx**2
        # A common term changes nothing. Left in, its rounding pushes a share near 1 off the surface, like t^2.
        u = Symbolic.owner(weights).coerce(u).centred(weights)
        reaction = (dot(weights, u) + dot(frame.ddx, w**2)) / weights.sum()
        return frame.dx * (u - reaction) - friction * w

    def keeps_faces(self, actions: int) -> bool:
        return True

    def chart(self) -> Array | int:
        return self.kernel.chart()

    @property
    def ends_at_zero(self) -> bool:
        return self._chart == DISTANCE

    def quantities(self, *state: Array) -> dict[str, Array]:
        return {"w": state[1]}

    def derived(self, *state: Array) -> dict[str, Array]:
        return {"v": self.kernel.frame(self._chart, state[0]).dx * state[1]}

    def theorems(self) -> tuple[str, ...]:
        is_known = type(self) is Inertial and isinstance(self.kernel, PowerKernel | LogKernel)
        return ("inertial_folk.strict_basin",) if is_known and np.all(self.kernel.well_posed) else ()

    def in_words(self) -> str:
        if type(self) is not Inertial or not isinstance(kernel := self.kernel, PowerKernel | LogKernel):
            return ""
        kind = f"power {listed(kernel.p)}" if isinstance(kernel, PowerKernel) else f"log kernel {listed(kernel.s)}"
        return f"inertial dynamics ({kind}, friction {listed(self.friction)})"

    def features(self) -> dict[str, Any]:
        if isinstance(self.kernel, Kernel):
            return {"kernel": "the user's"}
        family = "power" if isinstance(self.kernel, PowerKernel) else "logarithmic"
        return {"kernel": np.where(self.kernel.well_posed, f"{family}, well-posed", f"{family}, ill-posed")}
