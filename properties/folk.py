"""Section 5.1 of *Higher Order Game Dynamics*: the higher order folk theorem."""

import numpy as np

from gdcheck import Bounds, Case, Solver, assume, at_most, theorem
from gdcheck.formulas import against_action, basin_losses, overshoot, push
from gdcheck.generators import strict_equilibrium
from gdcheck.maths import logsumexp, taylor


@theorem(
    given=strict_equilibrium,
    source="Higher Order Game Dynamics, Theorem 5.1 IV and IV', (5.2)",
    formula=r"x_{k q_k}(t) \geq 1 - \epsilon, \quad"
    r" z_{ka}(t) \leq \sum_{r<n} z_{ka}^{(r)}(0) \frac{t^r}{r!} - \lambda_k M_{ka} \frac{t^n}{n!}",
)
def strict_basin(case: Case, solve: Solver) -> Bounds:
    """An orbit that starts near a strict equilibrium with a small bias stays near it, and converges like exp(-t^n)."""
    t, edge = case.times, np.log(case.eps / (1 - case.eps))
    orbit = solve(case)
    for k, action in enumerate(case.equilibrium):
        if case.sizes[k] == 1:
            continue
        loss = basin_losses(case.payoffs, case.equilibrium, k, case.eps)
        start = [against_action(derivative, action) for derivative in case.jet(k)]
        yield assume(loss > 0)
        yield assume(logsumexp(start[0] + overshoot(start[1:], case.rates[k] * loss)) < edge)
        z = against_action(orbit.log_x[k], action)
        yield at_most(logsumexp(z), edge, f"log-odds that player {k + 1} deviates")
        yield at_most(z, taylor(start, t) - push(case, k, loss, t), f"relative score of player {k + 1}'s deviation")
