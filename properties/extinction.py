"""Section 4 of *Higher Order Game Dynamics*: strictly dominated strategies die out."""

from gdcheck import Bounds, Case, Solver, assume, at_least, at_most, theorem
from gdcheck.formulas import drift, gaps, push
from gdcheck.generators import strictly_dominated
from gdcheck.maths import dot, largest, smallest


@theorem(
    given=strictly_dominated,
    source="Higher Order Game Dynamics, Theorem 4.1, (4.3) and (4.6)",
    formula=r"P(t) + \lambda_k \min D \, \frac{t^n}{n!} \leq (p - q) \cdot \log x_k(t)"
    r" \leq P(t) + \lambda_k \max D \, \frac{t^n}{n!}",
)
def strict(case: Case, solve: Solver) -> Bounds:
    """If p beats q by a gap D > 0 against every profile, the log-odds of p over q grow like rate * D * t^n/n!."""
    k, t, d = case.k, case.times, case.p - case.q
    gap = gaps(case.payoffs, k, d)
    yield assume(smallest(gap) > 0)
    odds, start = dot(d, solve(case).log_x[k]), drift(case, k, d, t)
    yield at_least(odds, start + push(case, k, smallest(gap), t), "log-odds of p over q, against the least gap")
    yield at_most(odds, start + push(case, k, largest(gap), t), "log-odds of p over q, against the largest gap")
