"""Section 5.1 and the Appendix of *Higher Order Game Dynamics*: the higher order folk theorem.

Proposition 6.2 reuses some of these checks. `slope(case)` is the least part of a payoff gap that reaches the scores:
1 for the replicator.
"""

from functools import partial
from math import factorial

import numpy as np

from gdcheck import (
    Bounds,
    Case,
    Solver,
    assume,
    at_least,
    at_most,
    equal,
    expectation,
    opponents,
    payoff_vector,
    theorem,
)
from gdcheck.formulas import against_action, basin_losses, deviation_losses, overshoot, payoff_range, push
from gdcheck.generators import strict_equilibrium
from gdcheck.maths import (
    gamma,
    largest,
    logsumexp,
    maximum,
    positive_part,
    root,
    smallest,
    spread,
    stack,
    taylor,
)
from gdcheck_properties import _folk
from gdcheck_properties._folk import choosers, gain_table, odds_drift, relative_jet, slope, spread_on


@theorem(
    given=_folk.resting_at_equilibrium,
    source="Higher Order Game Dynamics, Theorem 5.1 I (if)",
    formula=r"u_{ka}(q) = u_{kb}(q) \ \mathrm{on} \ \mathrm{supp}(q) \ \Rightarrow \ x(t) = q",
)
def stationarity(case: Case, solve: Solver) -> Bounds:
    """An orbit that starts at rest at a restricted equilibrium stays there."""
    orbit = solve(case)
    for k, q in enumerate(case.x0):
        rounding = 1e-14 * largest(abs(case.payoffs[k]))  # a user's ties may hold no better
        yield assume(spread_on(q, payoff_vector(case.payoffs, k, case.x0)) <= rounding)
        yield from (assume(bias == 0) for bias in case.jet(k)[1:])
        yield equal(orbit.x[k], q, f"shares of player {k + 1}")


@theorem(
    given=_folk.resting_off_equilibrium,
    source="Higher Order Game Dynamics, Theorem 5.1 I (only if)",
    formula=r"\mathrm{osc} \left( \log \frac{x_k(t)}{q_k} - \lambda_k u_k(q) \frac{t^n}{n!} \right)"
    r" \leq \rho \, \omega^n \frac{t^{2n}}{(2n)!} e^{\omega t}",
)
def motion(case: Case, solve: Solver) -> Bounds:
    """From rest at any other point q the orbit moves off: to leading order its log shares gain rate * u(q) * t^n/n!."""
    n, t, omega, orbit = case.order, case.times, _folk.pace(case), solve(case)
    u = [payoff_vector(case.payoffs, k, case.x0) for k in case.players]
    rho = largest(stack([case.rates[k] * spread_on(q, u[k]) for k, q in enumerate(case.x0)]))
    remainder = rho * omega**n * t ** (2 * n) / factorial(2 * n) * np.exp(omega * t)
    for k, q in enumerate(case.x0):
        yield from (assume(bias == 0) for bias in case.jet(k)[1:])
        departure = orbit.log_x[k] - case.log_x0[k] - push(case, k, u[k] - largest(u[k]), t)
        yield at_most(spread_on(q, departure), remainder, f"departure of player {k + 1} from the leading term")


@theorem(
    given=_folk.near_non_equilibrium,
    source="Higher Order Game Dynamics, Theorem 5.1 II and III",
    formula=r"\log \frac{x_{kb}}{x_{ka}}(T) \geq P(T) + \lambda_k \left( u_{kb}(q) - u_{ka}(q)"
    r" - c \, \mathrm{rms} \, |x_{-k} - q_{-k}| \right) \frac{T^n}{n!}",
)
def exit_time(case: Case, solve: Solver) -> Bounds:
    """If q uses a although b pays more, the odds of b over a grow for as long as the opponents stay near q. So every
    interior orbit leaves a fixed neighbourhood of q by a deadline, and can neither stay near q nor converge to it.
    """
    k, a, b, q, n, end = case.k, case.a, case.b, case.q, case.order, case.times[-1:]
    others, gain = opponents(case.players, k), expectation(gain_table(case), opponents(q, k))
    yield from (assume(gain > 0), assume(q[k][a] > 0))
    # Sampled times could miss an excursion, so the distance is averaged, with the weight of Taylor's remainder.
    orbit = solve(
        case.replace(times=end),
        lambda now: [n * (1 - now.t / end) ** (n - 1) / end * sum(((now.x[j] - q[j]) ** 2).sum() for j in others)],
    )
    size = sum(case.sizes[j] for j in others)
    lost = spread(gain_table(case)) / 2 * np.sqrt(size * positive_part(orbit.integrals[0]))
    odds, start = orbit.log_x[k][b] - orbit.log_x[k][a], odds_drift(case, end)
    yield at_least(odds, start + push(case, k, slope(case) * gain - lost, end), "log-odds of b over a")
    moved = maximum(q[k][a] - orbit.x[k][a], orbit.x[k][b] - q[k][b])
    due = start + push(case, k, slope(case) * gain / 2, end) >= _folk.exit_level(case)
    yield at_least(
        maximum(2 * moved / q[k][a], 2 * lost / (slope(case) * gain)), 1, "distance from q, in radii", where=due
    )


@theorem(
    given=_folk.footnote_game,
    source="Higher Order Game Dynamics, footnote 8 to Theorem 5.1 III",
    formula=r"x_2(t) = x_2(0), \quad z_1(t) = z_1(0) + \lambda_1 (x_{22} - x_{21}) \frac{t^n}{n!}",
)
def staying_without_stability(case: Case, solve: Solver) -> Bounds:
    """With U_1 = I and U_2 = 0, interior orbits stay as near ((1, 0), (1/2, 1/2)) as one likes. Yet none converges to
    it, and the least tilt of player 2 towards the second action carries player 1 away.
    """
    orbit, u = solve(case), payoff_vector(case.payoffs, 0, case.x0)
    yield assume(case.payoffs[1] == 0)
    yield equal(orbit.x[1], case.x0[1], "shares of player 2")
    expected = against_action(case.log_x0[0], 0) + push(case, 0, u[1] - u[0], case.times)
    yield equal(against_action(orbit.log_x[0], 0), expected, "relative score of player 1")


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
    for k in choosers(case):
        loss, start = slope(case) * basin_losses(case.payoffs, case.equilibrium, k, case.eps), relative_jet(case, k)
        yield assume(loss > 0)
        yield assume(logsumexp(start[0] + overshoot(start[1:], case.rates[k] * loss)) < edge)
        z = against_action(orbit.log_x[k], case.equilibrium[k])
        yield at_most(logsumexp(z), edge, f"log-odds that player {k + 1} deviates")
        yield at_most(z, taylor(start, t) - push(case, k, loss, t), f"relative score of player {k + 1}'s deviation")


@theorem(
    given=_folk.on_an_edge,
    source="Higher Order Game Dynamics, Theorem 5.1 IV and IV' (converse)",
    formula=r"\log \frac{x_{kb}}{x_{ka}}(t) = \log \frac{x_{kb}}{x_{ka}}(0)"
    r" + \lambda_k (u_{kb} - u_{ka}) \frac{t^n}{n!}",
)
def converse(case: Case, solve: Solver) -> Bounds:
    """A vertex that is not a strict equilibrium does not attract the rest states near it: on the edge towards an action
    that pays as much or more, that action never loses ground.
    """
    k, t, others = case.k, case.times, opponents(case.x0, case.k)
    gain, log_x = expectation(gain_table(case), others), solve(case).log_x[k]
    yield from (assume(gain >= 0), *(assume(x * (1 - x) == 0) for x in others))
    odds, start = log_x[case.b] - log_x[case.a], case.log_x0[k][case.b] - case.log_x0[k][case.a]
    yield at_least(odds, start + push(case, k, slope(case) * gain, t), "log-odds of b over a, from below")
    yield at_most(odds, start + push(case, k, gain, t), "log-odds of b over a, from above")


@theorem(
    given=_folk.thrown_from_strict_equilibrium,
    source="Higher Order Game Dynamics, remarks on Theorem 5.1 IV, footnote 10 and Figure 3",
    formula=r"\dot z_{kb}(0) \, T \geq \lambda_k R_k \frac{T^n}{n!} - z_{kb}(0)"
    r" \ \Rightarrow \ x_{kb}(T) \geq x_{k q_k}(T)",
)
def not_stable_in_shares(case: Case, solve: Solver) -> Bounds:
    """From order 2, a strict equilibrium is not stable in the phase space of shares. A deviation of share d, however
    small, catches up with the equilibrium action if it starts at a speed of order d log(1/d), which is small too.
    """
    k, end = case.k, case.times[-1:]
    yield assume(odds_drift(case, end) >= push(case, k, payoff_range(case.payoffs, k), end))
    log_x = solve(case.replace(times=end)).log_x[k]
    yield at_least(log_x[case.b] - log_x[case.a], 0, "log-odds of the deviation over the equilibrium action")


@theorem(
    given=_folk.near_minus_infinity,
    source="Higher Order Game Dynamics, Appendix A, and the remarks after (ZD_n)",
    formula=r"z_{ka}^{(r)}(0) \leq \delta_r \ \Rightarrow \ z_{ka}(t) \leq z_{ka}(0) + \log 2, \quad"
    r" z_{ka}^{(r)}(t) \leq P^{(r)}(t) - \lambda_k M_{ka} \frac{t^{n-r}}{(n-r)!}",
)
def stable_in_scores(case: Case, solve: Solver) -> Bounds:
    """In relative scores a strict equilibrium is asymptotically stable. Under one bound on the bias, the same for all
    nearby starts, no score rises by more than log 2, and the scores and all their derivatives tend to minus infinity.
    """
    n, t, orbit = case.order, case.times, solve(case)
    for k in choosers(case):
        loss, start = basin_losses(case.payoffs, case.equilibrium, k, case.eps), relative_jet(case, k)
        yield from (assume(loss > 0), assume(logsumexp(start[0]) < np.log(case.eps / (1 - case.eps) / 2)))
        yield from (assume(start[r] <= _folk.bias_limit(case, k, r)) for r in range(1, n))
        z = [against_action(derivative, case.equilibrium[k]) for derivative in orbit.scores[k]]
        yield at_most(z[0], start[0] + np.log(2 + 0 * t), f"relative scores of player {k + 1}")
        for r in range(n):
            most = taylor(start[r:], t) - case.rates[k] * loss * t ** (n - r) / factorial(n - r)
            yield at_most(z[r] * t**r, most * t**r, f"derivative {r} of player {k + 1}'s relative scores, times t^{r}")


@theorem(
    given=partial(strict_equilibrium, biased=False),
    source="Higher Order Game Dynamics, Proposition 5.3",
    formula=r"\log \frac{1 - x_{k q_k}}{x_{k q_k}}(t) = -c_k \frac{t^n}{n!} + O(t^{n-1}),"
    r" \quad c_k = \lambda_k \min_a (u_{k q_k} - u_{ka})(q)",
)
def two_sided_rate(case: Case, solve: Solver) -> Bounds:
    """From rest near a strict equilibrium, each deviation dies like exp(-rate * its loss there * t^n/n!), to within an
    explicit multiple of t^(n-1) in the exponent. So each player converges at the rate of their cheapest deviation.
    """
    n, t, orbit = case.order, case.times, solve(case)
    z0, straying = {k: relative_jet(case, k)[0] for k in choosers(case)}, {}
    for k in z0:  # a bound on the integral, over all time, of k's share off the equilibrium
        pull = case.rates[k] * basin_losses(case.payoffs, case.equilibrium, k, case.eps)
        yield from (assume(pull > 0), assume(logsumexp(z0[k]) < np.log(case.eps / (1 - case.eps))))
        yield from (assume(bias == 0) for bias in case.jet(k)[1:])
        straying[k] = gamma(1 + (1 + 0 * t[:1]) / n) * (np.exp(z0[k]) * root(factorial(n) / pull, n)).sum(axis=0)
    for k in z0:
        loss, least, most = deviation_losses(case.payoffs, case.equilibrium, k)
        window = case.rates[k] * sum(straying[j] for j in z0 if j != k) * t ** (n - 1) / factorial(n - 1)
        z, centre = against_action(orbit.log_x[k], case.equilibrium[k]), z0[k] - push(case, k, loss, t)
        yield at_least(z, centre - (most - loss) * window, f"relative scores of player {k + 1}, from below")
        yield at_most(z, centre + (loss - least) * window, f"relative scores of player {k + 1}, from above")
        error = logsumexp(z) + push(case, k, smallest(loss), t)
        allowed = largest(abs(z0[k])) + abs(logsumexp(z0[k])) + largest(most - least) * window
        yield at_most(abs(error), allowed, f"error of player {k + 1}'s rate")
