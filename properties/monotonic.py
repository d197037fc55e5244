"""Propositions 6.1 and 6.2 of *Higher Order Game Dynamics*: the results carry over to monotonic dynamics.

Each class is tried with three families of responses, which multiply a payoff gap by between sigma = `case.slope` and 1.
As in Hofbauer and Weibull, "convex" lets the better strategy of a pair be mixed, and "concave" the worse one; the paper
prints the two definitions the other way round.
"""

from collections.abc import Callable
from functools import partial, wraps

from gdcheck import (
    Bounds,
    Case,
    Claim,
    Solver,
    assume,
    at_least,
    equal,
    expectation,
    opponents,
    own_axis_first,
    payoff_vector,
    theorem,
)
from gdcheck.formulas import against_action, drift, gaps, push
from gdcheck.formulas.envelopes import envelopes
from gdcheck.formulas.weak import lasting_fraction
from gdcheck.generators import strictly_dominated
from gdcheck.maths import Array, dot, entropy, kl_divergence, largest, minimum, smallest, spread, taylor
from gdcheck_properties import _monotonic, folk
from gdcheck_properties._extinction import above_envelopes
from gdcheck_properties._folk import span
from gdcheck_properties._monotonic import CLASSES, Monotonicity, monotonic
from gdcheck_properties._weak_dominance import until_felt


def comparable(case: Case, p: Array, q: Array) -> Bounds:
    kind = CLASSES[case.monotonicity]
    yield from (assume(s * (1 - s) == 0) for s, mixed in ((p, kind.mixed_p), (q, kind.mixed_q)) if not mixed)


def dies_out(case: Case, solve: Solver, least: Array) -> Bounds:
    k, p, q = case.k, case.p, case.q
    yield from comparable(case, p, q)
    log_x, least = solve(monotonic(case)).log_x[k], drift(case, k, p - q, case.times) + least
    yield at_least(dot(p - q, log_x), least, "log-odds of p over q")
    yield at_least(kl_divergence(q, log_x), entropy(p) - entropy(q) + least, "divergence of play from q")


def extinction(case: Case, solve: Solver) -> Bounds:
    """In {name}-monotonic dynamics, {worse} strategy that {better} one strictly dominates dies like exp(-t^n)."""
    gap = smallest(gaps(case.payoffs, case.k, case.p - case.q))
    yield assume(gap > 0)
    yield from dies_out(case, solve, push(case, case.k, case.slope * gap, case.times))


def weak_extinction(case: Case, solve: Solver) -> Bounds:
    """In {name}-monotonic dynamics of order 2 or more, {worse} strategy that {better} one weakly dominates dies
    like exp(-t^(n-1)) from rest.
    """
    k, t, gap = case.k, case.times, gaps(case.payoffs, case.k, case.p - case.q)
    yield assume(smallest(gap) >= -1e-15 * largest(abs(case.payoffs[k])))  # a user's ties may hold only to rounding
    yield from (assume(bias == 0) for other in opponents(case.players, k) for bias in case.jet(other)[1:])
    first_gap = case.slope * expectation(gap, opponents(case.x0, k))
    yield from dies_out(case, solve, push(case, k, first_gap, t) * lasting_fraction(case, t))


def folk_theorem(case: Case, solve: Solver) -> Bounds:
    """In {name}-monotonic dynamics the rest points are the restricted equilibria, interior orbits leave every point
    that is not Nash, and the strict equilibria are the vertices that attract. Each batch checks one of these parts.
    """
    # From rest at q, the exit of Part III is the motion of Part I.
    part = folk.exit_time if case.part == "motion" else getattr(folk, case.part)
    yield from part.check(monotonic(case), solve)


def for_each_class(
    name: str, check: Callable[[Case, Solver], Bounds], given: Callable[..., Case], source: str, formula: str
) -> list[Claim]:
    def claim(kind: Monotonicity) -> Claim:
        @wraps(check)
        def own(case: Case, solve: Solver) -> Bounds:
            return check(case, solve)

        worse, better = ("any" if mixed else "a pure" for mixed in (kind.mixed_q, kind.mixed_p))
        own.__name__ = f"{kind.name}_{name}"
        own.__doc__ = str(check.__doc__).format(name=kind.name, worse=worse, better=better.replace("any", "a mixed"))
        latex = rf"{kind.latex}: \quad {formula}"
        return theorem(given=partial(given, kind=kind), source=source, formula=latex)(own)

    return [claim(kind) for kind in CLASSES.values()]


aggregate_extinction, convex_extinction, concave_extinction, payoff_extinction = for_each_class(
    "extinction",
    extinction,
    given=partial(_monotonic.dominated, given=strictly_dominated),
    source="Higher Order Game Dynamics, Proposition 6.1",
    formula=r"D_{KL}(q \| x_k(t)) \geq H(p) - H(q) + P(t) + \sigma \lambda_k \min D \, \frac{t^n}{n!}",
)
aggregate_weak_extinction, convex_weak_extinction, concave_weak_extinction, payoff_weak_extinction = for_each_class(
    "weak_extinction",
    weak_extinction,
    given=partial(_monotonic.dominated, given=until_felt),
    source="Higher Order Game Dynamics, Proposition 6.1 (weak dominance)",
    formula=r"D_{KL}(q \| x_k(t)) \geq H(p) - H(q) + P(t) + \sigma \lambda_k D(x(0))"
    r" \int_0^t \frac{(t-s)^{n-1}}{(n-1)!} e^{-\Lambda s^n/n!} ds",
)
aggregate_folk, convex_folk, concave_folk, payoff_folk = for_each_class(
    "folk",
    folk_theorem,
    given=_monotonic.folk_case,
    source="Higher Order Game Dynamics, Proposition 6.2",
    formula=r"z_{ka}(t) \leq \sum_{r<n} z_{ka}^{(r)}(0) \frac{t^r}{r!} - \sigma \lambda_k M_{ka} \frac{t^n}{n!}",
)


@theorem(
    given=_monotonic.ladder,
    source="Higher Order Game Dynamics, Proposition 6.1 (iterated dominance)",
    formula=r"-\log x_{ka}(t) \geq H(p) + P(t) + \lambda_k \frac{-B t^n + (B + \sigma \delta/2) (t - T)_+^n}{n!}",
)
def iterated(case: Case, solve: Solver) -> Bounds:
    """Monotonic dynamics also eliminate actions round by round, if each falls to a strategy that the class compares."""
    curves = envelopes(case, case.eliminations, (case.slope, 1))
    for e in curves:
        yield from (assume(e.gap > 0), *comparable(case, e.mixture, e.mixture - e.direction))
    yield from above_envelopes(case, solve(monotonic(case)), curves)


@theorem(
    given=_monotonic.comparable_pair,
    source="Higher Order Game Dynamics, (AM) and the four classes of Section 6",
    formula=r"(p - q) \cdot w \geq \min(\sigma \, (p - q) \cdot u, \ (p - q) \cdot u)",
)
def classes(case: Case, solve: Solver) -> Bounds:
    """The responses are aggregate-, convex-, concave- and payoff-monotonic. For the pairs that its class compares,
    each passes on at least the part sigma of a gain, and at most the whole of a loss.
    """
    yield from comparable(case, case.p, case.q)
    case, d = monotonic(case), case.p - case.q
    u = payoff_vector(case.payoffs, case.k, case.x0)
    gap, felt = dot(d, u) / span(case), dot(d, case.dynamics.response(u, case.x0[case.k])) / span(case)
    yield at_least(felt, minimum(case.slope * gap, gap), "gap in the observables, over the span of the payoffs")


@theorem(
    given=_monotonic.own_payoffs_only,
    source="Higher Order Game Dynamics, (GLD_n)",
    formula=r"z_{ka}(t) = \sum_{r<n} z_{ka}^{(r)}(0) \frac{t^r}{r!} + \lambda_k (w_{ka} - w_{k0}) \frac{t^n}{n!}",
)
def exact_rate(case: Case, solve: Solver) -> Bounds:
    """If the observables are constant, relative scores are polynomials whose leading term is the gap in w, not in u."""
    case, t = monotonic(case), case.times
    orbit = solve(case)
    for k in case.players:
        yield from (assume(spread(row) == 0) for row in own_axis_first(case.payoffs, k))
        w = case.dynamics.response(payoff_vector(case.payoffs, k, case.x0), case.x0[k])
        exact = taylor([against_action(s, 0) for s in case.jet(k)], t) + push(case, k, against_action(w, 0), t)
        z = against_action(orbit.log_x[k], 0)
        yield equal(z, exact, f"relative scores of player {k + 1}")
