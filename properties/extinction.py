"""Section 4 of *Higher Order Game Dynamics*: strictly dominated strategies die out."""

from functools import partial
from math import factorial
from typing import Any

import numpy as np

from gdcheck import Bounds, Case, Draw, Solver, assume, at_least, at_most, theorem
from gdcheck.formulas import drift, gaps, payoff_range, push
from gdcheck.formulas.envelopes import deadline, envelopes
from gdcheck.generators import draw_face, draw_profile, higher_order, strictly_dominated
from gdcheck.generators.ladders import EXTINCT, ladder
from gdcheck.maths import dot, entropy, kl_divergence, largest, logsumexp, minimum, smallest, spread, stack, taylor
from gdcheck_properties._extinction import above_envelopes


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


@theorem(
    given=strictly_dominated,
    source="Higher Order Game Dynamics, Theorem 4.1, (4.2)",
    formula=r"D_{KL}(q \| x_k(t)) \geq H(p) - H(q) + P(t) + \lambda_k \min D \, \frac{t^n}{n!}",
)
def divergence(case: Case, solve: Solver) -> Bounds:
    """If p beats q by a gap D > 0 against every profile, play diverges from q at least like rate * D * t^n/n!."""
    k, t, p, q = case.k, case.times, case.p, case.q
    gap = smallest(gaps(case.payoffs, k, p - q))
    yield assume(gap > 0)
    least = entropy(p) - entropy(q) + drift(case, k, p - q, t) + push(case, k, gap, t)
    yield at_least(kl_divergence(q, solve(case).log_x[k]), least, "divergence of play from q")


def any_strategy(draw: Draw) -> Case:
    """Any game, and a strategy q_k on any face for each player."""
    case = higher_order(draw)
    return case.replace(q=draw_face(draw, draw_profile(draw, case.sizes, near_faces=False)))


@theorem(
    given=any_strategy,
    source="Higher Order Game Dynamics, the remark after Corollary 4.2",
    formula=r"D_{KL}(q \| x_k(t)) \leq D_{KL}(q \| x_k(0))"
    r" + \sum_{0<r<n} \mathrm{osc}\, s_k^{(r)}(0) \frac{t^r}{r!} + \lambda_k R_k \frac{t^n}{n!}",
)
def speed_limit(case: Case, solve: Solver) -> Bounds:
    """No strategy dies out faster than exp(-t^n), so the order of Theorem 4.1 is exact. R is the range of payoffs."""
    t, orbit = case.times, solve(case)
    for k, q in enumerate(case.q):
        start = [kl_divergence(q, case.log_x0[k]), *map(spread, case.jet(k)[1:])]
        most = taylor(start, t) + push(case, k, payoff_range(case.payoffs, k), t)
        yield at_most(kl_divergence(q, orbit.log_x[k]), most, f"divergence of player {k + 1} from q")


@theorem(
    given=ladder,
    source="Higher Order Game Dynamics, Theorem 4.1, (4.2), (4.8) and (4.9)",
    formula=r"-\log x_{ka}(t) \geq H(p) + P(t)"
    r" + \lambda_k \frac{-B t^n + (B + \delta/2) (t - T)_+^n}{n!}",
)
def iterated(case: Case, solve: Solver) -> Bounds:
    """An iteratively dominated action dies out like exp(-t^n). It may gain B until a time T at which the actions of
    earlier rounds are rare, and then loses at least half its gap delta."""
    curves = envelopes(case, case.eliminations)
    yield from (assume(e.gap > 0) for e in curves)
    yield from above_envelopes(case, solve(case), curves)


@theorem(
    given=ladder,
    source="Higher Order Game Dynamics, Theorem 4.1, (4.8) and (4.9), and footnote 6",
    formula=r"L(t + h) \geq \sum_{r<n} L^{(r)}(t) \frac{h^r}{r!}"
    r" + \lambda_k (\delta - \mu (\delta + B)) \frac{h^n}{n!}, \quad L = (p - e_a) \cdot \log x_k",
)
def iterated_rate(case: Case, solve: Solver) -> Bounds:
    """Once the actions of earlier rounds are in retreat and hold at most mu, an iteratively dominated action feels its
    gap delta less mu (delta + B). As mu vanishes, the constant of Theorem 4.1 becomes the whole gap."""
    n, h, orbit = case.order, case.times[1:] - case.times[:-1], solve(case)
    retreating: dict[Any, Any] = {}  # whether the log-odds of p over the action can never fall again
    ceiling: dict[Any, Any] = {}  # what its share can then be at most
    for e in envelopes(case, case.eliminations):
        yield assume(e.gap > 0)
        k, odds = e.player, dot(e.direction, orbit.log_x[e.player])
        jet = [odds[:-1], *(dot(e.direction, s)[:-1] for s in orbit.scores[k][1:])]
        felt = e.gap - sum(ceiling[other] for other in e.earlier) * (e.gap + e.deficit)
        settled = np.all([0 * h == 0, *(retreating[other] for other in e.earlier)], axis=0)
        least = taylor(jet, h) + case.rates[k] * felt * h**n / factorial(n)
        label = f"log-odds against action {e.action + 1} of player {k + 1}"
        yield at_least(odds[1:], least, label, where=settled)
        retreating[e] = settled & (smallest(stack([felt + 0 * h, *jet[1:]])) >= 0)
        ceiling[e] = np.exp(minimum(-jet[0] - entropy(e.mixture), 0))


@theorem(
    given=partial(ladder, solvable=True),
    source="Higher Order Game Dynamics, Corollary 4.2",
    formula=r"\sum_k (1 - x_{k q_k}(t)) \leq \sum_{(k,a)} e^{-E_{ka}(t)} \to 0",
)
def dominance_solvable(case: Case, solve: Solver) -> Bounds:
    """In a dominance-solvable game every interior orbit converges to the solution q. From a time that the payoffs and
    the initial state determine, all other actions together hold less than a millionth."""
    t, curves = case.times, envelopes(case, case.eliminations)
    yield assume(len({(e.player, e.action) for e in curves}) == sum(case.sizes) - len(case.sizes))
    yield from (assume(e.gap > 0) for e in curves)
    log_x = solve(case).log_x
    astray = logsumexp(stack([log_x[e.player][e.action] for e in curves]))
    yield at_most(astray, logsumexp(stack([-e(t) for e in curves])), "log of the shares off the solution")
    late = t >= deadline(curves, EXTINCT)
    yield at_most(astray, np.log(EXTINCT), "log of the shares off the solution, at the deadline", where=late)
