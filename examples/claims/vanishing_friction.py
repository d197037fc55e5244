from dataclasses import dataclass
from functools import partial

import numpy as np

from gdcheck import Dynamics, at_least, conjecture, generators
from gdcheck.formulas import gaps
from gdcheck.maths import dot, smallest, softmax


@dataclass(frozen=True)
class Accelerated(Dynamics):
    r: float

    def start(self, x):
        return np.log(x), 0 * x

    def shares(self, y, v):
        return softmax(y)

    def field(self, t, u, y, v):
        return v, u - self.r / t * v


@conjecture(given=partial(generators.strictly_dominated, dynamics=lambda draw: Accelerated(draw.uniform("r", 0.5, 4))))
def quadratic_extinction(case, solve):
    """True: with friction r/t, the log-odds of p over a dominated q gain at least gap * t^2/(2(r + 1))."""
    odds = dot(case.p - case.q, solve(case).log_x[case.k])
    gap = smallest(gaps(case.payoffs, case.k, case.p - case.q))
    return at_least(odds - odds[:1], gap * case.times**2 / (2 * (case.r + 1)))
