"""The orbits of a batch, as a claim sees them."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.maths import Array


class OdeSolution(list[Array]):
    """One array per variable of `solve.ode`."""

    status: np.ndarray | None = None  # as a Trajectory's


@dataclass(eq=False)
class Trajectory:
    """Arrays end in the axes (time, case). They are NaN after an escape, and where the solver gave up.

    The dynamics' own quantities read as attributes, with one array per player: `scores[k][r]` is the r-th derivative of
    a higher order player's scores times the rate, up to a term common to all actions, and `w[k]` is an inertial
    player's sqrt(g) x'.
    """

    times: Array
    log_x: list[Array]
    escape_time: Array  # (1, B); infinite if the orbit stays inside
    status: np.ndarray  # (B,): see solvers/program.py
    end: np.ndarray  # (B,): the time reached
    quantities: Mapping[str, list[Any]] = field(default_factory=dict)  # with x, for players whose log x comes from it
    integrals: Sequence[Array] = ()
    steps: np.ndarray | None = None  # (B,): what each orbit cost the solver

    @functools.cached_property
    def x(self) -> list[Array]:
        solved = self.quantities.get("x") or [None] * len(self.log_x)
        with np.errstate(invalid="ignore"):  # as NumPy calls a NaN that has many digits
            return [np.exp(log_x) if x is None else x for x, log_x in zip(solved, self.log_x)]

    @property
    def exists(self) -> np.ndarray:
        return self.times < self.escape_time

    def __getattr__(self, name: str) -> list[Array]:
        quantities = vars(self).get("quantities", {})
        if name not in quantities:
            known = ["x", "log_x", *(own for own in quantities if own != "x"), "integrals", "escape_time", "exists"]
            raise AttributeError(f"under these dynamics an orbit has {', '.join(known)}, and no {name!r}")
        return quantities[name]
