"""An answer beside the right one."""

import math
from dataclasses import dataclass, field

import numpy as np

from gdcheck.implementations.checks.truth import distance
from gdcheck.implementations.runner import Outcome
from gdcheck.orbits.case import Case


@dataclass
class Comparison:
    """Arrays are (all players' actions, times)."""

    case: Case
    right: np.ndarray
    allowance: np.ndarray
    observed: np.ndarray | None
    outcome: Outcome = field(default_factory=lambda: Outcome("ok"))
    decided: bool = True  # otherwise it is off, and it is not known whether its equations are the cause

    def __post_init__(self) -> None:
        self.allowance = np.broadcast_to(self.allowance + 1e-300, self.right.shape)
        self.errors = self.right * 0 + np.inf if self.observed is None else distance(self.observed, self.right)
        with np.errstate(over="ignore"):
            self.ratios = np.nan_to_num(self.errors / self.allowance, nan=np.inf, posinf=np.inf)

    @property
    def error(self) -> float:
        return math.inf if self.observed is None else float(self.errors.max())

    @property
    def forbidden_error(self) -> float:
        """The largest that is beyond its allowance."""
        return math.inf if self.observed is None else float(self.errors.max(where=self.ratios > 1, initial=0))

    @property
    def ratio(self) -> float:
        """Of the error to the allowance, where that is largest."""
        return float(self.ratios.max())

    @property
    def failed(self) -> bool:
        return self.decided and (self.ratio > 1 or self.outcome.status != "ok")


def rounded_up(allowance: np.ndarray) -> list[list[float]]:
    """To two digits, as it is stored."""
    return np.vectorize(lambda value: float(f"{1.05 * min(value, 1e300):.2g}"))(allowance).tolist()
