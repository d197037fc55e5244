"""Theorem 4.3 of *Higher Order Game Dynamics* and its remarks: from rest, weakly dominated strategies die out too."""

from gdcheck import Bounds, Case, Solver, assume, at_least, expectation, opponents, theorem
from gdcheck.formulas import drift, gaps, push
from gdcheck.formulas.weak import lasting_fraction
from gdcheck.generators import weakly_dominated
from gdcheck.maths import dot, largest, smallest


@theorem(
    given=weakly_dominated,
    source="Higher Order Game Dynamics, Theorem 4.3",
    formula=r"(p - q) \cdot \log x_k(t) \geq P(t) + \lambda_k D(x(0))"
    r" \int_0^t \frac{(t-s)^{n-1}}{(n-1)!} e^{-\Lambda s^n/n!} ds",
)
def rate(case: Case, solve: Solver) -> Bounds:
    """If p weakly dominates q and the opponents start at rest, the log-odds of p over q grow at least like t^(n-1)."""
    k, t, d = case.k, case.times, case.p - case.q
    gap = gaps(case.payoffs, k, d)
    yield assume(smallest(gap) >= -1e-15 * largest(abs(case.payoffs[k])))  # a user's ties may hold only to rounding
    yield from (assume(bias == 0) for other in opponents(case.players, k) for bias in case.jet(other)[1:])
    first_gap = expectation(gap, opponents(case.x0, k))
    least = drift(case, k, d, t) + push(case, k, first_gap, t) * lasting_fraction(case, t)
    yield at_least(dot(d, solve(case).log_x[k]), least, "log-odds of p over q")
