"""The orbits of a batch, as a claim sees them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdcheck.errors import NotApplicable
from gdcheck.maths import Array


@dataclass(eq=False)
class Trajectory:
    """Arrays end in the axes (time, case). They are NaN after an escape, and where the solver gave up."""

    times: Array
    log_x: list[Array]
    escape_time: Array  # (1, B); infinite if the orbit stays inside
    status: np.ndarray  # (B,): see solvers/program.py
    end: np.ndarray  # (B,): the time reached
    motion: list[Array] | None = None  # `scores` or `w`, if the solver knows more than shares
    integrals: Sequence[Array] = ()

    @functools.cached_property
    def x(self) -> list[Array]:
        return [np.exp(log_x) for log_x in self.log_x]

    @property
    def exists(self) -> np.ndarray:
        return self.times < self.escape_time

    @property
    def scores(self) -> list[Array]:
        """Higher order: scores[k][r] is the r-th derivative of s_k = rate * y_k, up to a term common to all actions."""
        if self.motion is None:
            raise NotApplicable("it needs velocities, and only shares are given")
        return self.motion

    @property
    def w(self) -> list[Array]:
        """Inertial: w[k] = sqrt(g) x_k', whose length is player k's speed."""
        return self.scores
